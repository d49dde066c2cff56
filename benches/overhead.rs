//! The crate's own time for a cached call: the GL functions that a pass uses are made to do nothing.
//!
//! It wraps libEGL as the tests do, and so needs Linux and a C compiler.

#[path = "support/timing.rs"]
mod timing;

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use glarray::{Border, Context, Kernel, Result, Tier};

type GetAddress = unsafe extern "C" fn(*const c_char) -> *const c_void;

/// A name, the calls that it makes, and how to make them.
type Call<'a> = (&'a str, usize, &'a dyn Fn() -> Result<()>);

static REAL_LOADER: OnceLock<GetAddress> = OnceLock::new();
static IS_MUTED: AtomicBool = AtomicBool::new(false);
static ERROR_CHECKS: AtomicUsize = AtomicUsize::new(0);

macro_rules! mutable {
    ($($name:ident($($arg:ident: $ty:ty),*);)*) => {
        unsafe extern "C" fn get_address(name: *const c_char) -> *const c_void {
            // SAFETY: callers pass a C string.
            let (text, real) = unsafe { (CStr::from_ptr(name), REAL_LOADER.get().expect("it is set first")(name)) };
            match text.to_str() {
                $(Ok(stringify!($name)) => {
                    static REAL: OnceLock<extern "C" fn($($ty),*) -> u32> = OnceLock::new();
                    extern "C" fn stand_in($($arg: $ty),*) -> u32 {
                        if !IS_MUTED.load(Relaxed) {
                            return REAL.get().expect("it is set first")($($arg),*);
                        }
                        if stringify!($name) == "glGetError" {
                            ERROR_CHECKS.fetch_add(1, Relaxed);
                        }
                        0
                    }
                    // SAFETY: the function has these parameters, and callers ignore a result that it lacks.
                    REAL.get_or_init(|| unsafe { std::mem::transmute_copy(&real) });
                    stand_in as *const c_void
                })*
                _ => real,
            }
        }
    };
}
mutable! {
    glUseProgram(a: u32);
    glUniform4uiv(a: i32, b: i32, c: usize);
    glUniform4fv(a: i32, b: i32, c: usize);
    glActiveTexture(a: u32);
    glBindTexture(a: u32, b: u32);
    glBindImageTexture(a: u32, b: u32, c: i32, d: u8, e: i32, f: u32, g: u32);
    glBindFramebuffer(a: u32, b: u32);
    glViewport(a: i32, b: i32, c: i32, d: i32);
    glDrawArrays(a: u32, b: i32, c: i32);
    glDispatchCompute(a: u32, b: u32, c: u32);
    glMemoryBarrier(a: u32);
    glFlush();
    glFinish();
    glGetError();
}

fn wrap_egl(wrapper: &Path) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/support/driver/shim.c");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-o"]).args([wrapper, &source]).arg("-l:libEGL.so.1");
    assert!(cc.status().expect("there is a C compiler").success());
    // SAFETY: the libraries are libEGL and its wrapper, whose symbols have these types; neither is unloaded.
    unsafe {
        let [real, wrapper] = [Path::new("libEGL.so.1"), wrapper]
            .map(|path| Box::leak(Box::new(libloading::Library::new(path).unwrap())));
        REAL_LOADER.get_or_init(|| *real.get(b"eglGetProcAddress\0").unwrap());
        **wrapper.get::<*mut GetAddress>(b"glarray_test_loader\0").unwrap() = get_address;
    }
}

fn main() -> Result<()> {
    let wrapper = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libmuted.so");
    wrap_egl(&wrapper);
    println!("| Call | Microseconds | glGetError in 1,000 calls |\n|---|--:|--:|");
    let best = Context::new()?.info().tier;
    for tier in [Tier::Es31, Tier::Es3, Tier::Es2].into_iter().filter(|&tier| tier <= best) {
        let ctx = Context::builder().egl_library(&wrapper).tier(tier).build()?;
        let (a, m) =
            (ctx.upload(&timing::values(1024))?, ctx.upload_shaped(&timing::values(256), &[16, 16])?);
        let kernel = Kernel::builder().input::<f32>("x").uniform::<f32>("k").body("k*x").build(&ctx)?;
        let step = ctx.expr("u(0,1) + u(1,0)");
        let calls: [Call; 9] = [
            ("map", 1, &|| ctx.map(&a, "x*2.0")?.eval()),
            ("zip", 1, &|| ctx.zip(&a, &a, "x*y")?.eval()),
            ("kernel call", 1, &|| kernel.call().arg("x", &a).arg("k", 2.0).run::<f32>()?.eval()),
            ("stencil", 1, &|| ctx.stencil(&m, "x(0,1) + x(1,0)", Border::Clamp)?.eval()),
            ("slice", 1, &|| m.slice(1, 1..)?.eval()),
            ("correlate 3x3", 1, &|| ctx.correlate(&m, &[0.11; 9], &[3, 3], Border::Clamp)?.eval()),
            ("sum_axis", 1, &|| ctx.sum_axis(&m, 0)?.eval()),
            ("matmul", 1, &|| ctx.matmul(&m, &m)?.eval()),
            ("step of iterate", 100, &|| step.iterate("u", &m, 100).map(drop)),
        ];
        for (name, count, call) in calls {
            let name = format!("{name}, {tier}");
            if timing::is_selected(&name) {
                call()?;
                IS_MUTED.store(true, Relaxed);
                let time = timing::milliseconds(|| call().expect("the call runs"), || {});
                ERROR_CHECKS.store(0, Relaxed);
                (0..1000 / count).try_for_each(|_| call())?;
                IS_MUTED.store(false, Relaxed);
                println!("| {name} | {:.2} | {} |", 1e3 * time / count as f64, ERROR_CHECKS.load(Relaxed));
            }
        }
    }
    // SAFETY: the library is libEGL.
    let egl =
        unsafe { khronos_egl::DynamicInstance::<khronos_egl::EGL1_4>::load_required() }.expect("it loads");
    let time = timing::milliseconds(|| _ = std::hint::black_box(egl.get_current_context()), || {});
    println!("| libEGL's eglGetCurrentContext, which each row includes | {:.2} | |", 1e3 * time);
    Ok(())
}

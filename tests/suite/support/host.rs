//! An app's own GL context, in as unhelpful a state as it can be put.

use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::sync::LazyLock;

use glarray::{Context, ContextBuilder, Result, Tier};
use glow::HasContext;
use khronos_egl as egl;

use super::driver;

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_4>> = LazyLock::new(|| {
    let path = std::env::var_os("GLARRAY_EGL_LIBRARY").unwrap_or("libEGL.so.1".into());
    // SAFETY: the library is libEGL.
    unsafe { egl::DynamicInstance::<egl::EGL1_4>::load_required_from_filename(path) }.unwrap()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Es,
    Core,
    Compatibility,
}

/// Current from when it is made.
pub struct Host {
    display: egl::Display,
    context: egl::Context,
    pub gl: glow::Context,
}

/// Each query that the context answers, with its index if it has one, and the answer.
pub type Snapshot = BTreeMap<(&'static str, u32, u32), [i32; 4]>;

fn address(name: &str) -> *const c_void {
    driver::address(&CString::new(name).unwrap())
}

pub fn is_any_current() -> bool {
    EGL.get_current_context().is_some()
}

impl Host {
    /// `None` for desktop GL under ANGLE, which is ES alone.
    pub fn new(api: Api) -> Option<Self> {
        Self::sharing(api, None)
    }

    pub fn sharing(api: Api, other: Option<&Self>) -> Option<Self> {
        // The crate finds a display that works, and leaves it initialised.
        let (ctx, none) = (Context::new().unwrap(), |display| EGL.make_current(display, None, None, None));
        EGL.get_current_display().map(none);
        ctx.finish().unwrap();
        let (display, is_angle) = (EGL.get_current_display().unwrap(), ctx.info().renderer.contains("ANGLE"));
        let es = [egl::CONTEXT_CLIENT_VERSION, if ctx.info().tier == Tier::Es2 { 2 } else { 3 }];
        drop(ctx);
        let desktop = |profile| {
            [
                [egl::CONTEXT_MAJOR_VERSION, 3],
                [egl::CONTEXT_MINOR_VERSION, 3],
                [egl::CONTEXT_OPENGL_PROFILE_MASK, profile],
            ]
            .concat()
        };
        let (name, bit, attributes) = match api {
            Api::Es => (egl::OPENGL_ES_API, egl::OPENGL_ES2_BIT, es.to_vec()),
            _ if is_angle => return None,
            Api::Core => (egl::OPENGL_API, egl::OPENGL_BIT, desktop(egl::CONTEXT_OPENGL_CORE_PROFILE_BIT)),
            Api::Compatibility => {
                (egl::OPENGL_API, egl::OPENGL_BIT, desktop(egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT))
            }
        };
        let config =
            EGL.choose_first_config(display, &[egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, bit, egl::NONE]);
        EGL.bind_api(name).unwrap();
        let context = EGL
            .create_context(
                display,
                config.unwrap().unwrap(),
                other.map(|other| other.context),
                &[&attributes[..], &[egl::NONE]].concat(),
            )
            .unwrap();
        EGL.make_current(display, None, None, Some(context)).unwrap();
        // SAFETY: the context is current.
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| driver::function(name)) };
        Some(Self { display, context, gl })
    }

    pub fn is_current(&self) -> bool {
        EGL.get_current_context() == Some(self.context)
    }

    pub fn make_current(&self, is_current: bool) {
        EGL.make_current(self.display, None, None, is_current.then_some(self.context)).unwrap();
    }

    /// A context inside this one, on the faulty driver.
    pub fn guest(&self, builder: ContextBuilder) -> Result<Context> {
        // SAFETY: the loader is the context's, and the library is never unloaded.
        unsafe { builder.build_from_loader(address) }
    }

    pub fn reaches(&self, es: (u32, u32), desktop: (u32, u32)) -> bool {
        let version = self.gl.version();
        (version.major, version.minor) >= if version.is_embedded { es } else { desktop }
    }

    pub fn errors(&self) -> Vec<u32> {
        // SAFETY: the context is current.
        std::iter::from_fn(|| Some(unsafe { self.gl.get_error() }).filter(|&code| code != 0)).collect()
    }

    /// Runs `test` on a context inside this one, and checks that its state is the same afterwards.
    pub fn check_guest(&self, builder: ContextBuilder, test: impl FnOnce(&Context) -> Result<()>) {
        self.turn_hostile();
        let before = self.snapshot();
        test(&self.guest(builder).unwrap()).unwrap();
        assert_eq!(driver::take_complaints(), [""; 0]);
        self.assert_unchanged(&before);
    }

    #[track_caller]
    pub fn assert_unchanged(&self, before: &Snapshot) {
        assert!(self.is_current());
        assert_eq!(self.errors(), [0; 0]);
        let after = self.snapshot();
        let changed: Vec<_> =
            before.iter().filter(|(query, found)| after.get(query) != Some(found)).collect();
        assert!(changed.is_empty() && after.len() == before.len(), "{changed:x?}");
    }

    /// Asks for every name that there could be, so that this owes nothing to the crate's own list.
    pub fn snapshot(&self) -> Snapshot {
        // The clock and free memory change by themselves, and llvmpipe crashes on the device's identity.
        const LEFT_OUT: [u32; 11] =
            [glow::TIMESTAMP, 0x9049, 0x904A, 0x904B, 0x87FB, 0x87FC, 0x87FD, 0x9597, 0x9598, 0x9599, 0x959A];
        type Get = extern "C" fn(u32, *mut i32);
        type GetAt = extern "C" fn(u32, u32, *mut i32);
        let (gl, mut snapshot, mut answer) = (&self.gl, Snapshot::new(), vec![0; 4096]);
        let mut ask = |query, get: &dyn Fn(*mut i32)| {
            answer[..4].fill(0);
            get(answer.as_mut_ptr());
            self.errors()
                .is_empty()
                .then(|| snapshot.insert(query, answer[..4].try_into().unwrap()))
                .is_some()
        };
        // SAFETY: the functions have these types, no answer is longer than the buffer, and a name
        // that does not exist only raises an error.
        unsafe {
            [glow::DEBUG_OUTPUT, glow::DEBUG_OUTPUT_SYNCHRONOUS]
                .into_iter()
                .for_each(|switch| gl.disable(switch));
            self.errors();
            let get: Get = driver::function(c"glGetIntegerv");
            for name in (0x0B00..0x0E00)
                .chain(0x2A00..0x3008)
                .chain(0x8000..0x9700)
                .filter(|name| !LEFT_OUT.contains(name))
            {
                ask(("state", name, 0), &|answer| get(name, answer));
                if self.reaches((3, 0), (3, 0)) {
                    let get_at: GetAt = driver::function(c"glGetIntegeri_v");
                    (0..4)
                        .take_while(|&index| {
                            ask(("indexed", name, index), &|answer| get_at(name, index, answer))
                        })
                        .count();
                }
            }
            let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32;
            for unit in 0..8 {
                gl.active_texture(glow::TEXTURE0 + unit);
                for name in [glow::TEXTURE_BINDING_2D, glow::TEXTURE_BINDING_2D_ARRAY, glow::SAMPLER_BINDING]
                {
                    ask(("unit", name, unit), &|answer| get(name, answer));
                }
                let [get_attribute, get_pointer]: [GetAt; 2] =
                    [c"glGetVertexAttribiv", c"glGetVertexAttribPointerv"].map(|name| driver::function(name));
                for name in [0x8622, 0x8623, 0x8624, 0x8625, 0x886A, 0x889F, 0x88FE] {
                    ask(("attribute", name, unit), &|answer| get_attribute(unit, name, answer));
                }
                ask(("pointer", 0, unit), &|answer| {
                    get_pointer(unit, glow::VERTEX_ATTRIB_ARRAY_POINTER, answer)
                });
            }
            gl.active_texture(active);
            [glow::DEBUG_OUTPUT, glow::DEBUG_OUTPUT_SYNCHRONOUS]
                .into_iter()
                .for_each(|switch| gl.enable(switch));
        }
        self.errors();
        snapshot
    }

    /// Sets whatever the context has of this; the rest only raises errors.
    fn turn_hostile(&self) {
        let (gl, is_es3, is_desktop) =
            (&self.gl, self.reaches((3, 0), (3, 0)), !self.gl.version().is_embedded);
        // SAFETY: no call reads host memory but through a slice, and each function is called only
        // where it exists.
        unsafe {
            let switches = [
                glow::BLEND,
                glow::CULL_FACE,
                glow::DEPTH_TEST,
                glow::STENCIL_TEST,
                glow::DITHER,
                glow::SCISSOR_TEST,
                glow::RASTERIZER_DISCARD,
                glow::SAMPLE_ALPHA_TO_COVERAGE,
                glow::SAMPLE_COVERAGE,
                glow::SAMPLE_MASK,
                glow::COLOR_LOGIC_OP,
                glow::FRAMEBUFFER_SRGB,
                glow::POLYGON_SMOOTH,
                glow::CLIP_DISTANCE0,
                0x0BC0,
            ];
            switches.into_iter().for_each(|switch| gl.enable(switch));
            gl.blend_func(glow::ZERO, glow::ONE);
            gl.cull_face(glow::FRONT_AND_BACK);
            gl.depth_func(glow::NEVER);
            gl.stencil_func(glow::NEVER, 0, 0);
            gl.color_mask(false, true, false, false);
            gl.scissor(1, 2, 0, 0);
            gl.viewport(3, 4, 5, 6);
            gl.clear_color(0.25, 0.5, 0.75, 1.0);
            for name in (glow::UNPACK_SWAP_BYTES..=glow::UNPACK_SKIP_PIXELS)
                .chain(glow::PACK_SWAP_BYTES..=glow::PACK_SKIP_PIXELS)
            {
                gl.pixel_store_i32(name, 3);
            }
            for (name, value) in [
                (glow::PACK_ALIGNMENT, 8),
                (glow::UNPACK_ALIGNMENT, 8),
                (glow::UNPACK_IMAGE_HEIGHT, 9),
                (glow::UNPACK_SKIP_IMAGES, 2),
                (0x8758, 1),
                (0x93A4, 1),
            ] {
                gl.pixel_store_i32(name, value);
            }
            let texture = || gl.create_texture().ok();
            for unit in (0..8).chain([5]) {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, texture());
                gl.bind_texture(glow::TEXTURE_2D_ARRAY, texture());
                if is_es3 {
                    // Its default filter makes every texture with one level incomplete.
                    gl.bind_sampler(unit, gl.create_sampler().ok());
                }
            }
            if is_es3 {
                gl.bind_vertex_array(gl.create_vertex_array().ok());
                gl.vertex_attrib_divisor(0, 1);
            }
            let targets = [
                glow::ARRAY_BUFFER,
                glow::PIXEL_PACK_BUFFER,
                glow::PIXEL_UNPACK_BUFFER,
                glow::SHADER_STORAGE_BUFFER,
            ];
            for target in targets.into_iter().chain([glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER]) {
                gl.bind_buffer(target, gl.create_buffer().ok());
                gl.buffer_data_size(target, 64, glow::STATIC_DRAW);
            }
            for index in 0..2 {
                gl.vertex_attrib_pointer_f32(index, 3, glow::SHORT, true, 10, 4);
            }
            gl.enable_vertex_attrib_array(1);
            gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
            for target in [glow::FRAMEBUFFER, glow::READ_FRAMEBUFFER] {
                gl.bind_framebuffer(target, gl.create_framebuffer().ok());
            }
            self.use_own_program();
            if self.reaches((3, 1), (4, 3)) {
                gl.bind_texture(glow::TEXTURE_2D, texture());
                gl.tex_storage_2d(glow::TEXTURE_2D, 2, glow::R32F, 4, 4);
                let image = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
                for index in 0..4 {
                    gl.bind_image_texture(index, image, 1, false, 0, glow::READ_ONLY, glow::R32F);
                    let buffer = gl.get_parameter_buffer(glow::SHADER_STORAGE_BUFFER_BINDING);
                    gl.bind_buffer_range(glow::SHADER_STORAGE_BUFFER, index, buffer, 0, 16);
                }
            }
            if self.reaches((3, 2), (3, 0)) {
                gl.disable_draw_buffer(glow::BLEND, 2);
                gl.color_mask_draw_buffer(1, true, false, true, false);
            }
            if is_desktop {
                driver::function::<extern "C" fn(u32, f32)>(c"glPixelTransferf")(0x0D14, 0.5);
                driver::function::<extern "C" fn(u32, u32)>(c"glClampColor")(0x891B, 1);
                gl.bind_buffer(glow::QUERY_BUFFER, gl.create_buffer().ok());
                gl.polygon_mode(glow::FRONT_AND_BACK, glow::POINT);
                gl.polygon_mode(glow::BACK, glow::LINE);
                driver::function::<extern "C" fn(u32)>(c"glLogicOp")(glow::INVERT);
                driver::function::<extern "C" fn(u32, u32)>(c"glClampColor")(glow::CLAMP_READ_COLOR, 1);
                driver::function::<extern "C" fn(u32, f32)>(c"glAlphaFunc")(glow::NEVER, 0.0);
            }
            if self.reaches((9, 9), (4, 5)) {
                driver::function::<extern "C" fn(u32, f32, f32, f32, f32)>(c"glViewportIndexedf")(
                    1, 7.0, 8.0, 9.0, 10.0,
                );
                gl.disable_draw_buffer(glow::SCISSOR_TEST, 2);
                driver::function::<extern "C" fn(u32, u32)>(c"glClipControl")(
                    glow::UPPER_LEFT,
                    glow::ZERO_TO_ONE,
                );
            }
        }
        self.errors();
    }

    /// With transform feedback running, where there is any.
    pub fn use_own_program(&self) {
        let gl = &self.gl;
        // SAFETY: glow passes each string with its length.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, body) in
                [(glow::VERTEX_SHADER, "gl_Position = vec4(0.0);"), (glow::FRAGMENT_SHADER, "")]
            {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, &format!("#version 100\nvoid main() {{ {body} }}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            let has_feedback = self.reaches((3, 0), (4, 0));
            if has_feedback {
                gl.transform_feedback_varyings(program, &["gl_Position"], glow::INTERLEAVED_ATTRIBS);
            }
            gl.link_program(program);
            assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
            gl.use_program(Some(program));
            if has_feedback {
                gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, gl.create_buffer().ok());
                gl.buffer_data_size(glow::TRANSFORM_FEEDBACK_BUFFER, 64, glow::STATIC_DRAW);
                gl.begin_transform_feedback(glow::POINTS);
            }
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.is_current() {
            self.make_current(false);
        }
        EGL.destroy_context(self.display, self.context).unwrap();
    }
}

//! GL functions that glow lacks, or would look for under the wrong name.
//!
//! A non-null address proves nothing, so each name is chosen by version and extension.

use std::ffi::{c_char, c_void};

use super::{Loader, Version};

/// Each entry is a field, the function's name, what decides its suffix, and its signature.
macro_rules! extras {
    ($($field:ident = $name:literal by $suffix:ident: fn($($arg:ty),*) $(-> $result:ty)?;)*) => {
        /// `None` where the context lacks the function.
        pub(super) struct Extras {
            $(pub $field: Option<unsafe extern "system" fn($($arg),*) $(-> $result)?>,)*
        }

        impl Extras {
            /// # Safety
            ///
            /// `loader` must give the functions of a context of this version.
            pub unsafe fn load(version: Version, loader: Loader) -> Self {
                Self {$(
                    // SAFETY: the address is null, or that of a function with this signature.
                    $field: unsafe {
                        let address = address($name, $suffix(version), loader);
                        std::mem::transmute::<*const c_void, Option<unsafe extern "system" fn($($arg),*) $(-> $result)?>>(address)
                    },
                )*}
            }
        }
    };
}

extras! {
    reset_status = "glGetGraphicsResetStatus" by robustness: fn() -> u32;
    get_shader_source = "glGetShaderSource" by always: fn(u32, i32, *mut i32, *mut c_char);
    get_attribute = "glGetVertexAttribiv" by always: fn(u32, u32, *mut i32);
    get_attribute_pointer = "glGetVertexAttribPointerv" by always: fn(u32, u32, *mut usize);
    attribute_pointer = "glVertexAttribPointer" by always: fn(u32, i32, u32, u8, i32, usize);
    attribute_divisor = "glVertexAttribDivisor" by instancing: fn(u32, u32);
    is_vertex_array = "glIsVertexArray" by es3: fn(u32) -> u8;
    bind_buffer_range = "glBindBufferRange" by es3: fn(u32, u32, u32, isize, isize);
    get_indexed_integers = "glGetIntegeri_v" by es3: fn(u32, u32, *mut i32);
    is_enabled_at = "glIsEnabledi" by indexed_switches: fn(u32, u32) -> u8;
    enable_at = "glEnablei" by indexed_switches: fn(u32, u32);
    disable_at = "glDisablei" by indexed_switches: fn(u32, u32);
    color_mask_at = "glColorMaski" by indexed_targets: fn(u32, u8, u8, u8, u8);
    get_indexed_floats = "glGetFloati_v" by viewport_array: fn(u32, u32, *mut f32);
    viewport_at = "glViewportIndexedfv" by viewport_array: fn(u32, *const f32);
    scissor_at = "glScissorIndexedv" by viewport_array: fn(u32, *const i32);
    clip_control = "glClipControl" by clip_control: fn(u32, u32);
    clamp_color = "glClampColor" by desktop: fn(u32, u32);
    polygon_mode = "glPolygonMode" by polygon_modes: fn(u32, u32);
    pixel_transfer = "glPixelTransferf" by desktop: fn(u32, f32);
    buffer_storage = "glBufferStorage" by buffer_storage: fn(u32, isize, *const c_void, u32);
    gen_queries = "glGenQueries" by timers: fn(i32, *mut u32);
    delete_queries = "glDeleteQueries" by timers: fn(i32, *const u32);
    begin_query = "glBeginQuery" by timers: fn(u32, u32);
    end_query = "glEndQuery" by timers: fn(u32);
    get_query = "glGetQueryiv" by timers: fn(u32, u32, *mut i32);
    get_query_result = "glGetQueryObjectui64v" by timers: fn(u32, u32, *mut u64);
}

type Suffix = Option<&'static str>;

#[inline(never)]
fn address(name: &str, suffix: Suffix, loader: Loader) -> *const c_void {
    suffix.map_or(std::ptr::null(), |suffix| loader(&format!("{name}{suffix}")))
}

/// No suffix if the function `is_core`, or else that of the first of these extensions that exists.
fn suffix(version: Version, is_core: bool, extensions: &[(&str, &'static str)]) -> Suffix {
    is_core.then_some("").or_else(|| extensions.iter().find(|each| version.has(each.0)).map(|each| each.1))
}

fn always(_: Version) -> Suffix {
    Some("")
}

fn desktop(version: Version) -> Suffix {
    version.is_desktop().then_some("")
}

fn es3(version: Version) -> Suffix {
    version.reaches((3, 0), (3, 0)).then_some("")
}

fn robustness(version: Version) -> Suffix {
    let khr = ("GL_KHR_robustness", if version.is_desktop() { "" } else { "KHR" });
    suffix(
        version,
        version.reaches((3, 2), (4, 5)),
        &[khr, ("GL_EXT_robustness", "EXT"), ("GL_ARB_robustness", "ARB")],
    )
}

fn instancing(version: Version) -> Suffix {
    let extensions = [
        ("GL_EXT_instanced_arrays", "EXT"),
        ("GL_ANGLE_instanced_arrays", "ANGLE"),
        ("GL_NV_instanced_arrays", "NV"),
    ];
    suffix(version, version.reaches((3, 0), (3, 3)), &extensions)
}

fn indexed_targets(version: Version) -> Suffix {
    let extensions = [("GL_OES_draw_buffers_indexed", "OES"), ("GL_EXT_draw_buffers_indexed", "EXT")];
    es3(version).and(suffix(version, version.reaches((3, 2), (3, 0)), &extensions))
}

fn viewport_array(version: Version) -> Suffix {
    let extensions =
        [("GL_ARB_viewport_array", ""), ("GL_OES_viewport_array", "OES"), ("GL_NV_viewport_array", "NV")];
    es3(version).and(suffix(version, version.reaches(Version::NEVER, (4, 1)), &extensions))
}

fn indexed_switches(version: Version) -> Suffix {
    indexed_targets(version).or(viewport_array(version))
}

fn clip_control(version: Version) -> Suffix {
    let extensions = [("GL_ARB_clip_control", ""), ("GL_EXT_clip_control", "EXT")];
    suffix(version, version.reaches(Version::NEVER, (4, 5)), &extensions)
}

fn timers(version: Version) -> Suffix {
    suffix(version, version.is_desktop(), &[("GL_EXT_disjoint_timer_query", "EXT")])
}

fn polygon_modes(version: Version) -> Suffix {
    suffix(version, version.is_desktop(), &[("GL_NV_polygon_mode", "NV"), ("GL_ANGLE_polygon_mode", "ANGLE")])
}

fn buffer_storage(version: Version) -> Suffix {
    let extensions = [("GL_ARB_buffer_storage", ""), ("GL_EXT_buffer_storage", "EXT")];
    es3(version).and(suffix(version, version.reaches(Version::NEVER, (4, 4)), &extensions))
}

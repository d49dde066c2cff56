//! What a driver says that it can do.

use glow::HasContext;

use super::{Extras, Loader, Version};
use crate::error::{Error, Result};
use crate::tier::Tier;

#[derive(Clone, Debug)]
pub(crate) struct Caps {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    /// The highest tier.
    pub tier: Tier,
    pub max_texture_size: usize,
    /// Layers in an array texture, from `Es3`.
    pub layers: usize,
    /// Textures that one shader can read.
    pub texture_units: usize,
    /// Four-component uniforms in one shader.
    pub uniform_vectors: usize,
    /// Textures that one draw or dispatch can write, from `Es3`.
    pub targets: usize,
    /// Invocations in a work group, on `Es31`.
    pub invocations: usize,
    /// Bytes in a storage buffer, on `Es31`.
    pub storage_bytes: usize,
    /// Whether buffers can stay mapped while the GPU uses them.
    pub has_persistent_mappings: bool,
    pub claims_float_targets: bool,
    pub has_timers: bool,
    pub reports_resets: bool,
    /// Viewports that have an index, or none.
    pub(super) viewports: u32,
    pub(super) has_immutable_textures: bool,
    /// Whether framebuffers for drawing and for reading are bound separately.
    pub(super) has_read_framebuffer: bool,
    /// Whether it is desktop GL's compatibility profile.
    pub(super) has_fixed_functions: bool,
}

impl Caps {
    pub fn is_software(&self) -> bool {
        let renderer = self.renderer.to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "swrast", "software", "basic render"]
            .iter()
            .any(|name| renderer.contains(name))
    }

    /// The most bytes to ask for in one texture. Software drivers refuse more whatever they have.
    pub fn texture_bytes(&self) -> u64 {
        if self.is_software() { 1 << 30 } else { u64::MAX }
    }

    /// How many trips all of a shader's loops may make before the driver silently ends them.
    pub fn loop_trips(&self) -> u64 {
        let mesa =
            self.version.split("Mesa ").nth(1).and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        if self.renderer.contains("llvmpipe") && mesa.is_none_or(|major| major < 25) {
            65_535
        } else {
            u64::MAX
        }
    }
}

/// # Safety
///
/// A context must be current, and `loader` must give its functions.
pub(super) unsafe fn load(loader: Loader) -> Result<(Box<glow::Context>, Extras, Caps)> {
    // glow panics without a version string, so ask for one first.
    // SAFETY: a non-null `glGetString` has this signature.
    let get_string: Option<unsafe extern "system" fn(u32) -> *const u8> =
        unsafe { std::mem::transmute(loader("glGetString")) };
    // SAFETY: the context is current.
    if get_string.is_none_or(|get_string| unsafe { get_string(glow::VERSION) }.is_null()) {
        return Err(Error::NoDevice("the loader gave no GL functions, or no GL context is current".into()));
    }
    // SAFETY: the context is current and answers `glGetString`.
    let gl = Box::new(unsafe { glow::Context::from_loader_function(&mut *loader) });
    let version = Version(&gl);
    // SAFETY: each name below is asked for only at a version that has it, and gives one integer.
    let limit = |name: u32| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;
    // SAFETY: every version has these strings.
    let [renderer, vendor, version_text] =
        [glow::RENDERER, glow::VENDOR, glow::VERSION].map(|name| unsafe { gl.get_parameter_string(name) });
    let mut viewport = [0; 2];
    // SAFETY: this query gives two integers.
    unsafe { gl.get_parameter_i32_slice(glow::MAX_VIEWPORT_DIMS, &mut viewport) };

    let tier = match () {
        () if version.reaches((3, 1), (4, 3)) => Tier::Es31,
        () if version.reaches((3, 0), (3, 3)) => Tier::Es3,
        () if version.reaches((2, 0), Version::NEVER) => Tier::Es2,
        () => {
            return Err(Error::Unsupported(format!(
                "{renderer} gives GL version {version_text}; the least is OpenGL ES 2.0, or desktop OpenGL 3.3"
            )));
        }
    };
    // SAFETY: the caller vouches for the loader.
    let extras = unsafe { Extras::load(version, loader) };
    let blits = ["GL_ANGLE_framebuffer_blit", "GL_NV_framebuffer_blit", "GL_APPLE_framebuffer_multisample"];
    let compatibility = glow::CONTEXT_COMPATIBILITY_PROFILE_BIT as usize;
    let mut caps = Caps {
        renderer,
        vendor,
        version: version_text,
        tier,
        max_texture_size: limit(glow::MAX_TEXTURE_SIZE).min(viewport[0].min(viewport[1]) as usize),
        layers: if tier >= Tier::Es3 { limit(glow::MAX_ARRAY_TEXTURE_LAYERS) } else { 1 },
        texture_units: limit(glow::MAX_TEXTURE_IMAGE_UNITS),
        uniform_vectors: match version.is_desktop() {
            true => limit(glow::MAX_FRAGMENT_UNIFORM_COMPONENTS) / 4,
            false => limit(glow::MAX_FRAGMENT_UNIFORM_VECTORS),
        },
        targets: if tier >= Tier::Es3 { limit(glow::MAX_DRAW_BUFFERS) } else { 1 },
        invocations: 0,
        storage_bytes: 0,
        has_persistent_mappings: extras.buffer_storage.is_some(),
        claims_float_targets: version.reaches((3, 2), (3, 0)) || version.has("GL_EXT_color_buffer_float"),
        has_timers: extras.get_query_result.is_some(),
        reports_resets: extras.reset_status.is_some()
            && limit(glow::RESET_NOTIFICATION_STRATEGY) == glow::LOSE_CONTEXT_ON_RESET as usize,
        viewports: extras.viewport_at.map_or(0, |_| limit(glow::MAX_VIEWPORTS) as u32),
        has_immutable_textures: version.reaches((3, 0), (4, 2)),
        has_read_framebuffer: tier >= Tier::Es3 || blits.iter().any(|name| version.has(name)),
        has_fixed_functions: version.is_desktop() && limit(glow::CONTEXT_PROFILE_MASK) & compatibility != 0,
    };
    if tier == Tier::Es31 {
        caps.texture_units = caps.texture_units.min(limit(glow::MAX_COMPUTE_TEXTURE_IMAGE_UNITS));
        caps.uniform_vectors = caps.uniform_vectors.min(limit(glow::MAX_COMPUTE_UNIFORM_COMPONENTS) / 4);
        caps.targets = caps.targets.min(limit(glow::MAX_COMPUTE_IMAGE_UNIFORMS));
        caps.storage_bytes = limit(glow::MAX_SHADER_STORAGE_BLOCK_SIZE);
        caps.invocations = limit(glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    }
    Ok((gl, extras, caps))
}

//! Which GL state each kind of work changes or depends on.

use super::state::{State, Value};
use crate::gl::{Current, Version};
use crate::tier::Tier;

const PACK_INVERT_MESA: u32 = 0x8758;
const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;
const ALPHA_TEST: u32 = 0x0BC0;
const POLYGON_STIPPLE: u32 = 0x0B42;
const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;
/// Each channel's scale, and then each one's bias and the switch for colour maps.
const PIXEL_SCALES: [u32; 4] = [0x0D14, 0x0D18, 0x0D1A, 0x0D1C];
const PIXEL_OFFSETS: [u32; 5] = [0x0D15, 0x0D19, 0x0D1B, 0x0D1D, 0x0D10];

/// A part of the context's state that the crate is about to change or depend on.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::gl) enum Part {
    Program,
    Framebuffers,
    /// Whatever could stop or alter a fragment, and the viewport.
    Drawing,
    Vertices,
    Scissor,
    ClearColor,
    /// How pixels lie in host memory.
    Transfers,
    TextureUnit(u32),
    ImageUnit(u32),
    StorageBuffer(u32),
    /// Whether colours are encoded for an sRGB target.
    SrgbWrites,
    /// Where the results of queries go.
    QueryResults,
}

impl Current<'_> {
    /// Each state, and the value that the crate needs it to keep, unless the crate sets it itself.
    pub(super) fn states_of(&self, part: Part) -> Vec<(State, Option<Value>)> {
        let (caps, extras, version) = (&self.context.caps, &self.context.extras, Version(self.gl));
        let is_es3 = caps.tier >= Tier::Es3;
        let mut states = Vec::new();
        let mut add = |exists: bool, state: State, needed: Option<i64>| {
            states.extend(exists.then(|| (state, needed.map(|needed| state.filled(needed)))));
        };
        // Setting one viewport or scissor box without an index sets them all.
        let viewports = || (0..caps.viewports).map(Some).chain((caps.viewports == 0).then_some(None));
        match part {
            Part::Program => {
                add(is_es3, State::FeedbackRuns, Some(0));
                add(true, State::Program, None);
            }
            Part::Framebuffers => {
                add(
                    caps.has_read_framebuffer,
                    State::Framebuffer(glow::READ_FRAMEBUFFER, glow::READ_FRAMEBUFFER_BINDING),
                    None,
                );
                add(true, State::Framebuffer(glow::FRAMEBUFFER, glow::FRAMEBUFFER_BINDING), None);
            }
            Part::Drawing => {
                let clips = version.is_desktop()
                    || version.has("GL_EXT_clip_cull_distance")
                    || version.has("GL_APPLE_clip_distance");
                let switches = [
                    (true, &[glow::CULL_FACE, glow::DITHER, glow::DEPTH_TEST, glow::STENCIL_TEST][..]),
                    (true, &[glow::SAMPLE_ALPHA_TO_COVERAGE, glow::SAMPLE_COVERAGE]),
                    (is_es3, &[glow::RASTERIZER_DISCARD]),
                    (version.reaches((3, 1), (3, 2)), &[glow::SAMPLE_MASK]),
                    (version.is_desktop(), &[glow::COLOR_LOGIC_OP, glow::POLYGON_SMOOTH]),
                    (caps.has_fixed_functions, &[ALPHA_TEST, POLYGON_STIPPLE]),
                    (clips, &std::array::from_fn::<_, 8, _>(|plane| glow::CLIP_DISTANCE0 + plane as u32)),
                ];
                for (exists, switches) in switches {
                    switches.iter().for_each(|&switch| add(exists, State::Switch(switch, None), Some(0)));
                }
                let indexed = extras.color_mask_at.map_or(0, |_| caps.targets as u32);
                for target in (0..indexed).map(Some).chain((indexed == 0).then_some(None)) {
                    add(true, State::Switch(glow::BLEND, target), Some(0));
                    add(true, State::ColorMask(target), Some(1));
                }
                add(true, State::Switch(glow::SCISSOR_TEST, viewports().next().flatten()), Some(0));
                viewports().for_each(|index| add(true, State::Viewport(index), None));
                add(
                    caps.has_fixed_functions,
                    State::Clamp(CLAMP_FRAGMENT_COLOR),
                    Some(glow::FIXED_ONLY.into()),
                );
                add(extras.polygon_mode.is_some(), State::PolygonMode, Some(glow::FILL.into()));
                add(extras.clip_control.is_some(), State::ClipOrigin, Some(glow::LOWER_LEFT.into()));
            }
            Part::Vertices => {
                add(true, State::Buffer(glow::ARRAY_BUFFER, glow::ARRAY_BUFFER_BINDING), None);
                add(is_es3, State::VertexArray, None);
                add(!is_es3, State::FirstAttribute, None);
                add(!is_es3 && extras.attribute_divisor.is_some(), State::FirstDivisor, Some(0));
            }
            Part::Scissor => viewports().for_each(|index| {
                add(true, State::Switch(glow::SCISSOR_TEST, index), None);
                add(true, State::ScissorBox(index), None);
            }),
            Part::ClearColor => add(true, State::ClearColor, Some(0)),
            Part::Transfers => {
                let has_buffers = is_es3 || version.has("GL_NV_pixel_buffer_object");
                add(
                    has_buffers,
                    State::Buffer(glow::PIXEL_PACK_BUFFER, glow::PIXEL_PACK_BUFFER_BINDING),
                    Some(0),
                );
                add(
                    has_buffers,
                    State::Buffer(glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_UNPACK_BUFFER_BINDING),
                    Some(0),
                );
                let unpacking = [glow::UNPACK_ROW_LENGTH, glow::UNPACK_SKIP_ROWS, glow::UNPACK_SKIP_PIXELS];
                let packing = [glow::PACK_ROW_LENGTH, glow::PACK_SKIP_ROWS, glow::PACK_SKIP_PIXELS];
                let parameters = [
                    (true, &[glow::PACK_ALIGNMENT, glow::UNPACK_ALIGNMENT][..], 4),
                    (is_es3 || version.has("GL_EXT_unpack_subimage"), &unpacking, 0),
                    (is_es3 || version.has("GL_NV_pack_subimage"), &packing, 0),
                    (is_es3, &[glow::UNPACK_IMAGE_HEIGHT, glow::UNPACK_SKIP_IMAGES], 0),
                    (version.is_desktop(), &[glow::PACK_SWAP_BYTES, glow::UNPACK_SWAP_BYTES], 0),
                    (version.has("GL_MESA_pack_invert"), &[PACK_INVERT_MESA], 0),
                    (version.has("GL_ANGLE_pack_reverse_row_order"), &[PACK_REVERSE_ROW_ORDER_ANGLE], 0),
                ];
                for (exists, names, needed) in parameters {
                    names.iter().for_each(|&name| add(exists, State::PixelStore(name), Some(needed)));
                }
                for (names, needed) in [(&PIXEL_SCALES[..], 1f32), (&PIXEL_OFFSETS, 0.0)] {
                    names.iter().for_each(|&name| {
                        add(
                            caps.has_fixed_functions,
                            State::PixelTransfer(name),
                            Some(needed.to_bits().into()),
                        )
                    });
                }
                add(
                    version.is_desktop(),
                    State::Clamp(glow::CLAMP_READ_COLOR),
                    Some(glow::FIXED_ONLY.into()),
                );
            }
            Part::TextureUnit(unit) => {
                add(true, State::ActiveUnit, None);
                add(true, State::Texture(unit, glow::TEXTURE_2D, glow::TEXTURE_BINDING_2D), None);
                add(
                    is_es3,
                    State::Texture(unit, glow::TEXTURE_2D_ARRAY, glow::TEXTURE_BINDING_2D_ARRAY),
                    None,
                );
                add(is_es3, State::Sampler(unit), Some(0));
            }
            Part::QueryResults => {
                let has_buffer =
                    version.reaches(Version::NEVER, (4, 4)) || version.has("GL_ARB_query_buffer_object");
                add(has_buffer, State::Buffer(glow::QUERY_BUFFER, glow::QUERY_BUFFER_BINDING), Some(0));
            }
            Part::StorageBuffer(index) => {
                add(
                    true,
                    State::Buffer(glow::SHADER_STORAGE_BUFFER, glow::SHADER_STORAGE_BUFFER_BINDING),
                    None,
                );
                add(true, State::StorageBuffer(index), None);
            }
            Part::ImageUnit(unit) => add(true, State::Image(unit), None),
            Part::SrgbWrites => {
                add(self.controls_srgb_writes(), State::Switch(glow::FRAMEBUFFER_SRGB, None), Some(0))
            }
        }
        states
    }

    pub(in crate::gl) fn controls_srgb_writes(&self) -> bool {
        Version(self.gl).is_desktop() || Version(self.gl).has("GL_EXT_sRGB_write_control")
    }
}

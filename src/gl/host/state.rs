//! Reading and setting one piece of GL state.

use std::num::NonZeroU32;

use glow::HasContext;

use crate::gl::{Current, Version};

/// The numbers that make up a state; floats by their bits. The rest are zero.
pub(super) type Value = [i64; 7];

/// A state is named only where the context has it. An index is a draw buffer's or a viewport's.
#[derive(Clone, Copy)]
pub(super) enum State {
    Switch(u32, Option<u32>),
    PixelStore(u32),
    ColorMask(Option<u32>),
    Viewport(Option<u32>),
    ScissorBox(Option<u32>),
    ClearColor,
    /// For front faces, and for back faces if that differs.
    PolygonMode,
    ClipOrigin,
    Clamp(u32),
    /// A scale, bias or switch of the compatibility profile, as a float.
    PixelTransfer(u32),
    /// Whether transform feedback is active and not paused.
    FeedbackRuns,
    Program,
    /// A target, and the name to ask for its binding by; likewise for the next two.
    Framebuffer(u32, u32),
    Buffer(u32, u32),
    /// On the unit that comes first.
    Texture(u32, u32, u32),
    Sampler(u32),
    Image(u32),
    StorageBuffer(u32),
    ActiveUnit,
    VertexArray,
    /// Vertex attribute 0, where there are no vertex arrays.
    FirstAttribute,
    FirstDivisor,
}

const IMAGE_BINDING: [u32; 6] = [
    glow::IMAGE_BINDING_NAME,
    glow::IMAGE_BINDING_LEVEL,
    glow::IMAGE_BINDING_LAYERED,
    glow::IMAGE_BINDING_LAYER,
    glow::IMAGE_BINDING_ACCESS,
    glow::IMAGE_BINDING_FORMAT,
];
const ATTRIBUTE: [u32; 6] = [
    glow::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING,
    glow::VERTEX_ATTRIB_ARRAY_SIZE,
    glow::VERTEX_ATTRIB_ARRAY_TYPE,
    glow::VERTEX_ATTRIB_ARRAY_NORMALIZED,
    glow::VERTEX_ATTRIB_ARRAY_STRIDE,
    glow::VERTEX_ATTRIB_ARRAY_ENABLED,
];

fn value(numbers: impl IntoIterator<Item = impl Into<i64>>) -> Value {
    let mut numbers = numbers.into_iter();
    std::array::from_fn(|_| numbers.next().map_or(0, Into::into))
}

impl State {
    /// The value that has `number` in each of its places.
    pub fn filled(self, number: i64) -> Value {
        value(std::iter::repeat_n(number, if matches!(self, Self::ColorMask(_)) { 4 } else { 1 }))
    }

    pub fn get(self, current: &Current) -> Value {
        let (gl, extras) = (current.gl, &current.context.extras);
        // SAFETY: no query writes more than four numbers, and the context has each state.
        unsafe {
            let integers = |name: u32, index: Option<u32>| {
                let mut numbers = [0; 4];
                match index.zip(extras.get_indexed_integers) {
                    Some((index, get)) => get(name, index, numbers.as_mut_ptr()),
                    None => gl.get_parameter_i32_slice(name, &mut numbers),
                }
                numbers
            };
            let floats = |name: u32, index: Option<u32>| {
                let mut numbers = [0.0; 4];
                match index.zip(extras.get_indexed_floats) {
                    Some((index, get)) => get(name, index, numbers.as_mut_ptr()),
                    None => gl.get_parameter_f32_slice(name, &mut numbers),
                }
                value(numbers.map(f32::to_bits))
            };
            let attribute = |name: u32| {
                let mut number = 0;
                extras.get_attribute.inspect(|get| get(0, name, &mut number));
                i64::from(number)
            };
            let one = |name: u32| value([integers(name, None)[0]]);
            let on_unit = |unit: u32, name: u32| {
                gl.active_texture(glow::TEXTURE0 + unit);
                one(name)
            };
            match self {
                Self::Switch(name, index) => match index.zip(extras.is_enabled_at) {
                    Some((index, is_enabled)) => value([is_enabled(name, index)]),
                    None => value([gl.is_enabled(name)]),
                },
                Self::PixelStore(name) | Self::Framebuffer(_, name) | Self::Buffer(_, name) => one(name),
                Self::ColorMask(index) => value(integers(glow::COLOR_WRITEMASK, index)),
                Self::Viewport(index) => floats(glow::VIEWPORT, index),
                Self::ScissorBox(index) => value(integers(glow::SCISSOR_BOX, index)),
                Self::ClearColor => floats(glow::COLOR_CLEAR_VALUE, None),
                Self::PolygonMode => {
                    let [front, back, ..] = integers(glow::POLYGON_MODE, None);
                    value([front, if back == front { 0 } else { back }])
                }
                Self::ClipOrigin => one(glow::CLIP_ORIGIN),
                Self::Clamp(name) => one(name),
                Self::PixelTransfer(name) => floats(name, None),
                Self::FeedbackRuns => {
                    let version = Version(gl);
                    let can_tell =
                        version.reaches((3, 0), (4, 0)) || version.has("GL_ARB_transform_feedback2");
                    let is = |name: u32| integers(name, None)[0] != 0;
                    let runs = can_tell
                        && is(glow::TRANSFORM_FEEDBACK_ACTIVE)
                        && !is(glow::TRANSFORM_FEEDBACK_PAUSED);
                    value([runs])
                }
                Self::Program => one(glow::CURRENT_PROGRAM),
                Self::Texture(unit, _, name) => on_unit(unit, name),
                Self::Sampler(unit) => on_unit(unit, glow::SAMPLER_BINDING),
                Self::Image(unit) => value(IMAGE_BINDING.map(|name| integers(name, Some(unit))[0])),
                Self::StorageBuffer(index) => {
                    let names = [
                        glow::SHADER_STORAGE_BUFFER_BINDING,
                        glow::SHADER_STORAGE_BUFFER_START,
                        glow::SHADER_STORAGE_BUFFER_SIZE,
                    ];
                    value(names.map(|name| gl.get_parameter_indexed_i64(name, index)))
                }
                Self::ActiveUnit => one(glow::ACTIVE_TEXTURE),
                Self::VertexArray => one(glow::VERTEX_ARRAY_BINDING),
                Self::FirstAttribute => {
                    let mut pointer = 0;
                    extras
                        .get_attribute_pointer
                        .inspect(|get| get(0, glow::VERTEX_ATTRIB_ARRAY_POINTER, &mut pointer));
                    value(ATTRIBUTE.map(attribute).into_iter().chain([pointer as i64]))
                }
                Self::FirstDivisor => value([attribute(glow::VERTEX_ATTRIB_ARRAY_DIVISOR)]),
            }
        }
    }

    pub fn set(self, current: &Current, value: Value) {
        let (gl, extras) = (current.gl, &current.context.extras);
        let [a, b, c, d, e, f, _] = value.map(|number| number as i32);
        let (name, floats) =
            (NonZeroU32::new(a as u32), [a, b, c, d].map(|bits| f32::from_bits(bits as u32)));
        // SAFETY: the value is a default or was read from this context. So the one pointer, an
        // attribute's, is the app's own.
        unsafe {
            match self {
                Self::Switch(switch, index) => {
                    match index.zip(if a == 0 { extras.disable_at } else { extras.enable_at }) {
                        Some((index, turn)) => turn(switch, index),
                        None if a == 0 => gl.disable(switch),
                        None => gl.enable(switch),
                    }
                }
                Self::PixelStore(parameter) => gl.pixel_store_i32(parameter, a),
                Self::ColorMask(index) => match index.zip(extras.color_mask_at) {
                    Some((index, set)) => set(index, a as u8, b as u8, c as u8, d as u8),
                    None => gl.color_mask(a != 0, b != 0, c != 0, d != 0),
                },
                Self::Viewport(index) => {
                    match (index.zip(extras.viewport_at), floats.map(|side| side as i32)) {
                        (Some((index, set)), _) => set(index, floats.as_ptr()),
                        (None, [x, y, width, height]) => gl.viewport(x, y, width, height),
                    }
                }
                Self::ScissorBox(index) => match index.zip(extras.scissor_at) {
                    Some((index, set)) => set(index, [a, b, c, d].as_ptr()),
                    None => gl.scissor(a, b, c, d),
                },
                Self::ClearColor => gl.clear_color(floats[0], floats[1], floats[2], floats[3]),
                Self::PolygonMode => extras.polygon_mode.into_iter().for_each(|set| {
                    set(glow::FRONT_AND_BACK, a as u32);
                    if b != 0 {
                        set(glow::BACK, b as u32);
                    }
                }),
                Self::PixelTransfer(name) => {
                    extras.pixel_transfer.into_iter().for_each(|set| set(name, floats[0]))
                }
                Self::ClipOrigin => extras.clip_control.into_iter().for_each(|set| {
                    set(a as u32, gl.get_parameter_i32(glow::CLIP_DEPTH_MODE) as u32);
                }),
                Self::Clamp(name) => extras.clamp_color.into_iter().for_each(|set| set(name, a as u32)),
                Self::FeedbackRuns if a == 0 => gl.pause_transform_feedback(),
                Self::FeedbackRuns => gl.resume_transform_feedback(),
                Self::Program => gl.use_program(name.map(glow::NativeProgram)),
                Self::Framebuffer(target, _) => {
                    gl.bind_framebuffer(target, name.map(glow::NativeFramebuffer))
                }
                Self::Buffer(target, _) => gl.bind_buffer(target, name.map(glow::NativeBuffer)),
                Self::Texture(unit, target, _) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    gl.bind_texture(target, name.map(glow::NativeTexture));
                }
                Self::Sampler(unit) => gl.bind_sampler(unit, name.map(glow::NativeSampler)),
                Self::Image(unit) => {
                    // Mesa starts an ES image unit at a format that only desktop GL may be given.
                    let format = if f as u32 == glow::R8 && !Version(gl).is_desktop() {
                        glow::R32UI
                    } else {
                        f as u32
                    };
                    gl.bind_image_texture(
                        unit,
                        name.map(glow::NativeTexture),
                        b,
                        c != 0,
                        d,
                        e as u32,
                        format,
                    );
                }
                Self::StorageBuffer(index) => {
                    match (name.map(glow::NativeBuffer), extras.bind_buffer_range.filter(|_| value[2] > 0)) {
                        (Some(_), Some(bind)) => bind(
                            glow::SHADER_STORAGE_BUFFER,
                            index,
                            a as u32,
                            value[1] as isize,
                            value[2] as isize,
                        ),
                        (whole, _) => gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, index, whole),
                    }
                }
                Self::ActiveUnit => gl.active_texture(a as u32),
                Self::VertexArray => gl.bind_vertex_array(name.map(glow::NativeVertexArray)),
                Self::FirstAttribute => {
                    gl.bind_buffer(glow::ARRAY_BUFFER, name.map(glow::NativeBuffer));
                    extras
                        .attribute_pointer
                        .inspect(|set| set(0, b, c as u32, d as u8, e, value[6] as usize));
                    if f == 0 { gl.disable_vertex_attrib_array(0) } else { gl.enable_vertex_attrib_array(0) }
                }
                Self::FirstDivisor => extras.attribute_divisor.into_iter().for_each(|set| set(0, a as u32)),
            }
        }
    }
}

//! Finds what a device really does. Drivers claim precision that their hardware lacks.
//!
//! A healthy device runs one small pass. A second runs only if that one fails.

use std::rc::Rc;

use super::{Argument, Array, Device, HostBytes, Job};
use crate::element::Stored;
use crate::error::{Error, Result};
use crate::gl::Gl;
use crate::lang::Source;
use crate::layout::{Extent, Format};
use crate::shape::Shape;

/// Past the 2048 columns that a half float can count.
const COLUMNS: usize = 2304;

pub(super) struct Verdict {
    pub has_exact_floats: bool,
    pub has_nan_and_infinity: bool,
}

pub(super) fn renders_floats(gl: &Gl) -> Result<bool> {
    let gl = gl.current()?;
    let texture = gl.create_textures(Extent::one_texel(Format::Rgba32f), 1)?.remove(0);
    let bound = gl.bind_target(texture.first_layer());
    gl.delete_texture(texture);
    match bound {
        Err(Error::Unsupported(_)) => Ok(false),
        bound => bound.map(|()| true),
    }
}

pub(super) fn run(device: &Rc<Device>) -> Result<Verdict> {
    const SPECIAL: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    // Every exponent and, in RGBA8, every byte in every channel, with a last bit that must survive.
    let finite = (0..COLUMNS as u32).map(|k| {
        let (sign, exponent, byte) = (k >> 8 & 1, 1 + k % 254, k & 0xff);
        f32::from_bits(sign << 31 | exponent << 23 | (byte * 0x01_0101) & 0x7f_ffff)
    });
    let input: Vec<f32> = SPECIAL.into_iter().chain(finite).collect();
    // One is added only where the sum is exact, since GLSL leaves the rounding mode open.
    let adds = |x: f32| (2.0..8_388_608.0).contains(&x.abs()) && x < 0.0;
    let body = "isnan(x) ? -1.0 : x <= -2.0 && x > -8388608.0 ? x + 1.0 : _opaque(x)";
    let expected = input.iter().map(|&x| {
        if x.is_nan() {
            -1.0
        } else if adds(x) {
            x + 1.0
        } else {
            x
        }
    });
    let agrees: Vec<bool> =
        map(device, &input, COLUMNS, body)?.into_iter().zip(expected).map(|(a, b)| a == b).collect();
    let (special, finite) = agrees.split_at(SPECIAL.len());
    let verdict = Verdict {
        has_exact_floats: !finite.contains(&false),
        has_nan_and_infinity: !special.contains(&false),
    };

    let bytes: Vec<u8> = (0..1024).map(|k: u32| (k / 4) as u8).collect();
    if !verdict.has_exact_floats
        && !map(device, &bytes, 64, "255 - x")?.into_iter().eq(bytes.iter().map(|byte| !byte))
    {
        let renderer = &device.info.renderer;
        return Err(Error::Unsupported(format!(
            "{renderer} does not carry bytes through an RGBA8 texture unchanged"
        )));
    }
    Ok(verdict)
}

/// Maps `input`, laid out with `pitch` elements in a row if textures can be that wide.
fn map<T: Stored + bytemuck::Pod>(
    device: &Rc<Device>,
    input: &[T],
    pitch: usize,
    body: &'static str,
) -> Result<Vec<T>> {
    let side = device.storage.max_side;
    let input = &input[..input.len().min(side * side)];
    let layout =
        device.storage.in_one_page(T::TYPE, input.len(), pitch.min(side)).expect("the input is cut to fit");
    let array = Array::upload_as(
        device,
        Shape::new(&[input.len()])?,
        layout,
        HostBytes::Dense(bytemuck::cast_slice(input)),
    )?;
    let (shape, args) = (array.shape, vec![("x", Argument::Array(array))]);
    let result = Job::internal(device, Source::internal(body, &[]), args, shape, T::TYPE)?.defer(device)?;
    let mut output = input.to_vec();
    result.read(bytemuck::cast_slice_mut(&mut output))?;
    Ok(output)
}

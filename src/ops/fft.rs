//! Fourier transforms: mixed-radix Stockham passes, and Bluestein's convolution for other lengths.

use std::f64::consts::PI;

use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{ElementType, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::{Argument, Array, Job};
use crate::shape::Shape;

const COMPLEX: ElementType = <[f32; 2]>::TYPE;
const MAX_RADIX: usize = 8;

/// The sign of the exponent.
const FORWARD: f64 = -1.0;
const INVERSE: f64 = 1.0;

impl Context {
    /// The discrete Fourier transform along `axis`, of complex numbers held as `[re, im]`.
    /// Unscaled, as `numpy.fft.fft`, and O(n log n) for every length.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let impulse = ctx.upload(&[[1.0f32, 0.0], [0.0, 0.0], [0.0, 0.0]])?;
    /// assert_eq!(ctx.fft(&impulse, 0)?.to_vec()?, [[1.0, 0.0]; 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis.
    pub fn fft(&self, array: &GpuArray<[f32; 2]>, axis: usize) -> Result<GpuArray<[f32; 2]>> {
        self.transform("fft", array, axis, FORWARD)
    }

    /// The inverse of [`fft`](Self::fft), scaled by one over the length.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let level = ctx.upload(&[[8.0f32, 0.0], [0.0, 0.0]])?;
    /// assert_eq!(ctx.ifft(&level, 0)?.to_vec()?, [[4.0, 0.0]; 2]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis.
    pub fn ifft(&self, array: &GpuArray<[f32; 2]>, axis: usize) -> Result<GpuArray<[f32; 2]>> {
        self.transform("ifft", array, axis, INVERSE)
    }

    fn transform(
        &self,
        operation: &'static str,
        array: &GpuArray<[f32; 2]>,
        axis: usize,
        sign: f64,
    ) -> Result<GpuArray<[f32; 2]>> {
        let array = self.own(operation, array)?;
        array.shape.check_axis(operation, axis)?;
        let lines = array.view(Shape::new(&array.shape.around(axis))?);
        let transformed = match radices(lines.shape[1]) {
            _ if array.len() == 0 => lines,
            Some(_) => self.stockham(lines, sign)?,
            None => self.bluestein(&lines, sign)?,
        };
        Ok(GpuArray::new(transformed.view(array.shape)))
    }

    /// For a length that has [`radices`].
    fn stockham(&self, mut lines: Array, sign: f64) -> Result<Array> {
        let (shape, mut done) = (lines.shape, 1);
        for radix in radices(shape[1]).into_iter().flatten() {
            let joined = done * radix;
            let args = vec![
                ("x", (&lines).into()),
                ("radix", Argument::Fixed(radix)),
                ("done", Argument::Size(done)),
                ("joined", Argument::Size(joined)),
                ("stride", Argument::Size(shape[1] / radix)),
                ("turn", float(sign * 2.0 * PI / joined as f64)),
                ("scale", float(if sign == INVERSE { 1.0 / radix as f64 } else { 1.0 })),
            ];
            let job = Job::internal(
                &self.device,
                Source::internal(include_str!("../../shaders/fft.glsl"), &[]),
                args,
                shape,
                COMPLEX,
            )?;
            (lines, done) = (job.rereading().defer(&self.device)?.evaluated()?, joined);
        }
        Ok(lines)
    }

    /// The transform as a convolution with a chirp, which is done at a power of two.
    fn bluestein(&self, lines: &Array, sign: f64) -> Result<Array> {
        let (shape, length) = (lines.shape, lines.shape[1]);
        let padded = shape.with_axis(1, (2 * length - 1).next_power_of_two())?;
        let count = || ("length", Argument::Count(length));
        let args = vec![
            count(),
            ("bits", Argument::Count(length.ilog2() as usize + 1)),
            ("turn", float(sign * PI / length as f64)),
        ];
        let chirp =
            self.compute(include_str!("../../shaders/chirp.glsl"), args, &[length], COMPLEX)?.evaluated()?;

        let body = "int j = _min(i, padded - i); j < length ? chirp.at(j) * vec2(1.0, -1.0) : vec2(0.0)";
        let args = vec![("chirp", (&chirp).into()), count(), ("padded", Argument::Count(padded[1]))];
        let response = self.stockham(self.compute(body, args, &[1, padded[1], 1], COMPLEX)?, FORWARD)?;

        // Multiplies each line by the first `length` of `factors`, and cuts or pads it to `shape`.
        let times = |lines: &Array, factors: &Array, length: usize, scale: f64, shape: Shape| {
            let body = "coord(1) < length
                ? scale * _complex_product(x.at(coord(0), coord(1), coord(2)), factors.at(coord(1))) : vec2(0.0)";
            let args = vec![
                ("x", lines.into()),
                ("factors", factors.into()),
                ("length", Argument::Count(length)),
                ("scale", float(scale)),
            ];
            self.compute(body, args, &shape, COMPLEX)
        };
        let spectrum = self.stockham(times(lines, &chirp, length, 1.0, padded)?, FORWARD)?;
        let convolved = self.stockham(times(&spectrum, &response, padded[1], 1.0, padded)?, INVERSE)?;
        times(&convolved, &chirp, length, if sign == INVERSE { 1.0 / length as f64 } else { 1.0 }, shape)
    }
}

fn float(value: f64) -> Argument {
    Argument::Value((value as f32).constant())
}

/// The factors of `length`, if none need be larger than [`MAX_RADIX`].
fn radices(mut length: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    while length > 1 {
        let radix = (2..=MAX_RADIX).rfind(|radix| length.is_multiple_of(*radix))?;
        radices.push(radix);
        length /= radix;
    }
    Some(radices)
}

//! Linear filters. Each is written out as a stencil, and runs as a user's would.

use std::fmt::Write;

use crate::array::GpuArray;
use crate::border::Border;
use crate::context::Context;
use crate::element::{Component, ElementType, Linear};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::{Argument, Array};
use crate::scalar::{Scalar, Type};
use crate::shape::{MAX_RANK, Shape};

/// The most weights in one filter: 127 x 127 fits.
const MAX_WEIGHTS: usize = 1 << 14;

/// Up to this many weights are uniforms of one flat sum. More are read from a texture, in loops.
const MAX_WRITTEN_WEIGHTS: usize = 50;

/// A Gaussian is cut off at this many standard deviations, as in SciPy.
const GAUSSIAN_REACH: f64 = 4.0;

impl Context {
    /// The weighted sum of each element's neighbourhood, as `scipy.ndimage.correlate` gives it.
    ///
    /// `weights` is row-major, and `shape` has a length for each axis of the array. Along an axis
    /// of `n` weights, number `n / 2` falls on the element itself. The sum is taken in `f32` and
    /// then rounded to `T`, saturating. Elements under a weight of zero are ignored, even NaN.
    ///
    /// ```
    /// # use glarray::Border;
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 2.0, 4.0, 8.0], &[1, 4])?;
    /// let slope = ctx.correlate(&m, &[-0.5, 0.0, 0.5], &[1, 3], Border::Clamp)?;
    /// assert_eq!(slope.to_vec()?, [0.5, 1.5, 3.0, 2.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if `shape` does not match the weights or the array's rank,
    /// [`Error::Argument`] for a weight that is not finite, and [`Error::Limit`] past 16,384 weights.
    pub fn correlate<T: Linear>(
        &self,
        array: &GpuArray<T>,
        weights: &[f32],
        shape: &[usize],
        border: Border,
    ) -> Result<GpuArray<T>> {
        let array = self.own("correlate", array)?;
        let filter = Filter::new("correlate", &array, weights, shape)?;
        self.filtered(array, &filter, border, T::TYPE).map(GpuArray::new)
    }

    /// As [`correlate`](Self::correlate) with the outer product of one list of weights for each
    /// axis, in a pass for each. `&[1.0]` leaves an axis alone. Only the last pass rounds to `T`.
    ///
    /// ```
    /// # use glarray::Border;
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[0i16, 0, 1, 0, 0, 1], &[2, 3])?;
    /// let sobel = ctx.correlate_separable(&m, &[&[1.0, 2.0, 1.0], &[-1.0, 0.0, 1.0]], Border::Clamp)?;
    /// assert_eq!(sobel.to_vec()?, [0, 4, 4, 0, 4, 4]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As `correlate`, and [`Error::Shape`] unless there is one list for each axis.
    pub fn correlate_separable<T: Linear>(
        &self,
        array: &GpuArray<T>,
        weights: &[&[f32]],
        border: Border,
    ) -> Result<GpuArray<T>> {
        self.separable("correlate_separable", array, weights, border)
    }

    /// Blurs an array of one or two axes, as `scipy.ndimage.gaussian_filter` does.
    ///
    /// ```
    /// # use glarray::{Border, Rgba8};
    /// # let ctx = glarray::Context::new()?;
    /// let flat = ctx.full(&[8, 8], Rgba8([10, 20, 30, 255]))?;
    /// assert_eq!(ctx.gaussian_blur(&flat, 1.5, Border::Reflect)?.to_vec()?, flat.to_vec()?);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`gaussian_blur_axes`](Self::gaussian_blur_axes), and [`Error::Shape`] for more axes,
    /// where a picture's channels could not be told from a volume's depth.
    pub fn gaussian_blur<T: Linear>(
        &self,
        array: &GpuArray<T>,
        sigma: f32,
        border: Border,
    ) -> Result<GpuArray<T>> {
        match [sigma; 2].get(..array.shape().len()) {
            Some(sigmas) => self.gaussian_blur_axes(array, sigmas, border),
            None => {
                let problem = format!(
                    "shape {:?} has more than two axes; use `gaussian_blur_axes`, with `&[sigma, sigma, 0.0]` for a picture",
                    array.shape()
                );
                Err(Error::shape("gaussian_blur", problem))
            }
        }
    }

    /// Blurs with a standard deviation, in elements, for each axis. Zero leaves an axis alone.
    ///
    /// ```
    /// # use glarray::Border;
    /// # let ctx = glarray::Context::new()?;
    /// let rgb = ctx.upload_shaped(&[[9u8, 0, 200]; 4].concat(), &[2, 2, 3])?;
    /// assert_eq!(ctx.gaussian_blur_axes(&rgb, &[2.0, 2.0, 0.0], Border::Clamp)?.to_vec()?, rgb.to_vec()?);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] unless there is one for each axis, and [`Error::Argument`] unless each is
    /// from 0 to 2,000.
    pub fn gaussian_blur_axes<T: Linear>(
        &self,
        array: &GpuArray<T>,
        sigmas: &[f32],
        border: Border,
    ) -> Result<GpuArray<T>> {
        let weights = sigmas.iter().map(|&sigma| gaussian(sigma)).collect::<Result<Vec<_>>>()?;
        self.separable("gaussian_blur", array, &weights.iter().map(Vec::as_slice).collect::<Vec<_>>(), border)
    }

    fn separable<T: Linear>(
        &self,
        operation: &'static str,
        array: &GpuArray<T>,
        weights: &[&[f32]],
        mut border: Border,
    ) -> Result<GpuArray<T>> {
        let (mut array, rank) = (self.own(operation, array)?, array.shape().len());
        if weights.len() != rank {
            let problem = format!("shape {:?} has {rank} axes, but {} are given", array.shape, weights.len());
            return Err(Error::shape(operation, problem));
        }
        let mut filters = Vec::new();
        for (axis, weights) in weights.iter().enumerate().filter(|(_, weights)| **weights != [1.0]) {
            let shape: Vec<usize> = (0..rank).map(|k| if k == axis { weights.len() } else { 1 }).collect();
            filters.push(Filter::new(operation, &array, weights, &shape)?);
        }
        let between = ElementType::holding(real_type(T::TYPE));
        for (pass, filter) in filters.iter().enumerate() {
            let element = if pass + 1 == filters.len() { T::TYPE } else { between };
            let next_border = border
                .scaled(array.element(), filter.weights.iter().map(|&weight| f64::from(weight)).sum())?;
            (array, border) = (self.filtered(array, filter, border, element)?, next_border);
        }
        Ok(GpuArray::new(array))
    }

    fn filtered(&self, array: Array, filter: &Filter, border: Border, element: ElementType) -> Result<Array> {
        let (shape, real) = (array.shape, real_type(element));
        if filter.stretch(&shape) > array.reach() {
            let half = |half: &Filter| {
                self.filtered(array.clone(), half, border, ElementType::holding(real))?.evaluated()
            };
            let [a, b] = filter.halves()?;
            let args = vec![("a", (&half(&a)?).into()), ("b", (&half(&b)?).into())];
            let substitutions = [("REAL", real.name()), ("RESULT", result_of_total(element))];
            let sum = Source::internal("REAL total = a + b; return RESULT;", &substitutions);
            return self.compute(sum, args, &shape, element);
        }
        let is_written =
            filter.weights.iter().filter(|&&weight| weight != 0.0).count() <= MAX_WRITTEN_WEIGHTS;
        let key = [element.component as usize, element.width, is_written.into()].into_iter();
        let source = self.device.text(key.chain(filter.numbers(is_written)), || {
            let sum = if is_written { filter.written_sum() } else { filter.looped_sum(real) };
            format!("{real} total;\n{sum}\nreturn {};", result_of_total(element))
        });
        let mut call = self.call(filter.operation, Source::user(&source)).with("x", Argument::Array(array));
        if !is_written {
            call = call.arg("weights", self.upload(&filter.quads())?);
        }
        call.shape(&shape).border(border).run_untyped(element)
    }
}

/// The type in which weighted sums of `element` are taken.
pub(super) fn real_type(element: ElementType) -> Type {
    Type::new(Scalar::Float, element.width)
}

/// Source that rounds such a sum, `total`, to `element`.
pub(super) fn result_of_total(element: ElementType) -> &'static str {
    match element.component {
        Component::I32 => "int(roundEven(total))",
        Component::U32 => "uint(roundEven(total))",
        _ => "total",
    }
}

fn gaussian(sigma: f32) -> Result<Vec<f32>> {
    if !(0.0..=2000.0).contains(&sigma) {
        return Err(Error::argument("sigma", format!("is {sigma}, but must be from 0 to 2000")));
    }
    let sigma = f64::from(sigma);
    let radius = (GAUSSIAN_REACH * sigma + 0.5) as i32;
    let height = |k: i32| if k == 0 { 1.0 } else { (-0.5 * (f64::from(k) / sigma).powi(2)).exp() };
    let total: f64 = (-radius..=radius).map(height).sum();
    Ok((-radius..=radius).map(|k| (height(k) / total) as f32).collect())
}

/// Weights that are known to suit an array.
struct Filter<'a> {
    operation: &'static str,
    weights: &'a [f32],
    shape: Shape,
    /// Along each axis, how far the first weight is from the element itself.
    first: [isize; MAX_RANK],
}

impl<'a> Filter<'a> {
    fn new(operation: &'static str, array: &Array, weights: &'a [f32], shape: &[usize]) -> Result<Self> {
        let shape = Shape::new(shape)?;
        if shape.rank() != array.shape.rank() || shape.rank() == 0 || shape.count() == 0 {
            let problem = format!(
                "weights of shape {shape:?} do not suit shape {:?}; give one or more along each axis",
                array.shape
            );
            return Err(Error::shape(operation, problem));
        }
        if weights.len() != shape.count() {
            let problem = format!("shape {shape:?} needs {} weights, not {}", shape.count(), weights.len());
            return Err(Error::shape(operation, problem));
        }
        if weights.len() > MAX_WEIGHTS {
            return Err(Error::Limit(format!(
                "{operation}: there are {} weights; the limit is {MAX_WEIGHTS}",
                weights.len()
            )));
        }
        match weights.iter().position(|weight| !weight.is_finite()) {
            Some(index) => {
                Err(Error::argument("weights", format!("holds {} at index {index}", weights[index])))
            }
            None => {
                let first =
                    std::array::from_fn(|axis| shape.get(axis).map_or(0, |length| -(*length as isize / 2)));
                Ok(Self { operation, weights, shape, first })
            }
        }
    }

    /// How far apart the first and last elements under the filter are, in an array of this shape.
    fn stretch(&self, array: &Shape) -> usize {
        let along = |axis: usize| (self.shape[axis].min(array[axis]).max(1) - 1) * array.around(axis)[2];
        (0..array.rank()).map(along).sum()
    }

    /// Two filters that add up to this one, for a filter of several weights.
    fn halves(&self) -> Result<[Self; 2]> {
        let axis = self.shape.iter().take_while(|&&length| length == 1).count();
        let [_, length, stride] = self.shape.around(axis);
        let part = |start: usize, end: usize| {
            let (weights, mut first) = (&self.weights[start * stride..end * stride], self.first);
            first[axis] += start as isize;
            self.shape.with_axis(axis, end - start).map(|shape| Self { weights, shape, first, ..*self })
        };
        Ok([part(0, length / 2)?, part(length / 2, length)?])
    }

    /// All that the source of its sum depends on.
    fn numbers(&self, is_written: bool) -> impl Iterator<Item = usize> {
        let axes = self.shape.iter().zip(self.first).flat_map(|(&length, first)| [length, first as usize]);
        let terms = (if is_written { self.weights } else { &[] }).iter().enumerate();
        let terms = terms.filter(|(_, weight)| **weight != 0.0);
        let terms = terms.flat_map(|(index, weight)| [index, weight.to_bits() as usize]);
        [self.shape.rank()].into_iter().chain(axes).chain(terms)
    }

    /// Adds a term to `total` for each weight. Literals become uniforms, so weights that differ
    /// only in value share a program.
    fn written_sum(&self) -> String {
        let mut source = String::new();
        for (index, weight) in self.weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let offset = |axis: usize| {
                let (length, stride) = (self.shape[axis], self.shape[axis + 1..].iter().product::<usize>());
                ((index / stride % length) as isize + self.first[axis]).to_string()
            };
            let offsets: Vec<String> = (0..self.shape.rank()).map(offset).collect();
            let assign = if source.is_empty() { "=" } else { "+=" };
            write!(source, "total {assign} {weight:e} * x({});", offsets.join(","))
                .expect("a string takes any text");
        }
        source
    }

    /// The axis whose weights are packed four to an element: the last that has more than one.
    fn packed_axis(&self) -> usize {
        self.shape.iter().rposition(|&length| length > 1).unwrap_or(0)
    }

    /// The weights in fours, each row padded with zeros.
    fn quads(&self) -> Vec<[f32; 4]> {
        let quads = self.weights.chunks(self.shape[self.packed_axis()]).flat_map(|row| row.chunks(4));
        quads.map(|quad| std::array::from_fn(|k| quad.get(k).copied().unwrap_or(0.0))).collect()
    }

    /// Adds to `total` in a loop for each axis, reading `weights`, which holds [`Self::quads`].
    /// Each row is summed on its own, which keeps rounding errors down.
    fn looped_sum(&self, real: Type) -> String {
        let (packed, rank) = (self.packed_axis(), self.shape.rank());
        let count =
            |axis: usize| if axis == packed { self.shape[axis].div_ceil(4) } else { self.shape[axis] };
        let head = |axis: usize| format!("for (int k{axis} = 0; k{axis} < {}; k{axis}++) ", count(axis));
        let quad =
            (1..=packed).fold("k0".to_owned(), |index, axis| format!("({index})*{} + k{axis}", count(axis)));
        let term = |lane: usize| {
            let offset = |axis: usize| match axis.cmp(&packed) {
                std::cmp::Ordering::Less => format!("k{axis} + {}", self.first[axis]),
                std::cmp::Ordering::Equal => format!("4*k{axis} + {lane} + {}", self.first[axis]),
                std::cmp::Ordering::Greater => self.first[axis].to_string(),
            };
            format!(
                "(bool(w[{lane}]) ? w[{lane}] * x({}) : {real}(false))",
                (0..rank).map(offset).collect::<Vec<_>>().join(", ")
            )
        };
        let (outer, terms): (String, Vec<String>) =
            ((0..packed).map(head).collect(), (0..4).map(term).collect());
        format!(
            "{outer}{{ {real} line; {}{{ vec4 w = weights.at({quad}); line += {}; }} total += line; }}",
            head(packed),
            terms.join(" + ")
        )
    }
}

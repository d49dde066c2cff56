//! Histograms, in one of three ways: by atomic additions; by comparing each element's bin with
//! every bin; or by sorting short runs of the data and searching each for the bins' edges.

use std::ops::RangeInclusive;

use super::compare::sort_rows;
use super::fold::{Reducer, fold_axis};
use super::reduce::PAIR;
use super::search::{search_steps, searching};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{ElementType, Number, Stored};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::layout::MAX_LANES;
use crate::pass::Merge;
use crate::runtime::{Argument, Array, HostBytes, Job, NamedArguments};
use crate::scalar::{Scalar, Type};
use crate::shape::{MAX_LEN, Shape};

const MAX_BINS: usize = 1 << 24;

/// Comparing costs in proportion to the bins. Past this many, sorting is quicker.
const MAX_COMPARED_BINS: usize = 2048;
/// Past this, the counts of all runs could be more than an array holds.
const MAX_COMPARED_LEN: usize = MAX_LEN / 16;
/// The most elements that are compared for one count, which is a byte, in whole texels.
const COMPARED_RUN: usize = 252;
/// The shortest sorted run. A run is at least as long as the list of edges, so searching costs no more
/// than sorting.
const MIN_RUN: usize = 256;
/// Atomic additions to one word wait for each other. So each stretch of this many elements uses one of
/// several copies of the bins, up to this many counters in all.
const STRETCH_BITS: usize = 13;
const MAX_COUNTERS: usize = 1 << 14;

impl Context {
    /// Counts the elements in each of `bins` equal parts of `range`, as `numpy.histogram` does.
    ///
    /// A bin holds its lower edge, and the last holds both. Other elements, and NaN, are not
    /// counted. Edges are computed in `f64`, and elements are compared with them exactly.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[0.0f32, 0.9, 1.0, 2.0, 7.0])?;
    /// assert_eq!(ctx.histogram(&a, 2, 0.0..=2.0)?.to_vec()?, [2, 2]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] unless there are 1 to 2^24 bins, and the range is finite and in order.
    pub fn histogram<T: Number>(
        &self,
        array: &GpuArray<T>,
        bins: usize,
        range: RangeInclusive<f64>,
    ) -> Result<GpuArray<u32>> {
        let array = self.own("histogram", array)?;
        let (lo, hi) = checked_range(bins, range)?;
        let keys = edge_keys(bins, lo, hi, T::TYPE.component.scalar());
        let bytes = HostBytes::Dense(bytemuck::cast_slice(&keys));
        let edges = Array::upload(&self.device, ElementType::holding(PAIR), Shape::new(&[bins + 1])?, bytes)?;
        if array.len() == 0 {
            return self.zeros(&[bins]);
        }
        let counts = match self.device.holds_words(bins) {
            true => self.count_atomically(&array, &edges, [lo, hi])?,
            false if bins <= MAX_COMPARED_BINS && array.len() <= MAX_COMPARED_LEN => {
                self.count_by_comparing(&array, &edges, [lo, hi])?
            }
            false => self.count_in_sorted_runs(&array, &edges)?,
        };
        Ok(GpuArray::new(counts))
    }

    fn count_atomically(&self, array: &Array, edges: &Array, range: [f64; 2]) -> Result<Array> {
        let bins = edges.len() - 1;
        let copies = (MAX_COUNTERS / bins).min(array.len() >> STRETCH_BITS).max(1);
        let body =
            "INPUT v = x; BIN return uvec2(is_counted ? (i >> stretch_bits) % copies * bins + bin : -1, 1);";
        let (source, mut args) = binning(body, array, edges, range);
        args.extend([("copies", Argument::Count(copies)), ("stretch_bits", Argument::Fixed(STRETCH_BITS))]);
        let counts = self.merged(source, args, [&array.shape, &[copies, bins]], Merge::Add)?;
        fold_axis(&counts, 0, &Reducer::sum(u32::TYPE.value()), u32::TYPE)
    }

    fn count_by_comparing(&self, array: &Array, edges: &Array, range: [f64; 2]) -> Result<Array> {
        let (device, len, bins) = (&self.device, array.len(), edges.len() - 1);
        let lanes = |element| device.storage.packing(element).lanes();
        // Runs lie within texture rows, so the loop over one needs no division.
        let run = COMPARED_RUN.min(len.next_multiple_of(MAX_LANES));
        let runs =
            (2 * len.isqrt()).min(device.info.max_texture_size * lanes(u16::TYPE)).div_euclid(run).max(1);
        let rows = len.div_ceil(runs * run);
        let body = "INPUT v = x.at(i); BIN return i < len && is_counted ? bin : 0xffff;";
        let (source, mut args) = binning(body, array, edges, range);
        args.push(("len", Argument::Count(len)));
        let places = self.compute(source, args, &[rows, runs * run], u16::TYPE)?.evaluated()?;

        // Each texel of counts fetches the whole run, so it is filled with as many bytes as it holds.
        let (packed, counter, element) = match lanes(u32::TYPE) {
            1 => (1, "float", u8::TYPE),
            _ => (4, "uint", u32::TYPE),
        };
        let (words, packed) =
            (bins.div_ceil(packed).next_multiple_of(MAX_LANES), ("packed", Argument::Fixed(packed)));
        let source = Source::internal(include_str!("../../shaders/count.glsl"), &[("COUNTS", counter)]);
        let args = vec![("bins", (&places).into()), ("quads", Argument::Count(run / 4)), packed.clone()];
        let job = Job::internal(device, source, args, Shape::new(&[rows, runs, words])?, element)?;
        let counts = job.rereading().defer(device)?.evaluated()?.view(Shape::new(&[rows * runs, words])?);

        let args = vec![("x", (&counts).into()), packed];
        let body = "x.at(row, col / packed) >> 8 * (col % packed) & 255";
        let counts = self.compute(body, args, &[rows * runs, bins], u8::TYPE)?;
        fold_axis(&counts, 0, &Reducer::sum(u32::TYPE.value()), u32::TYPE)
    }

    fn count_in_sorted_runs(&self, array: &Array, edges: &Array) -> Result<Array> {
        let (len, bins) = (array.len(), edges.len() - 1);
        let run = (bins + 1).next_power_of_two().max(MIN_RUN).min(len);
        let (runs, count) = (len.div_ceil(run), || ("len", Argument::Count(len)));
        let keys = self.compute(
            "i < len ? _order(x.at(i)) : 0xffffffffu",
            vec![("x", array.into()), count()],
            &[runs, run],
            u32::TYPE,
        )?;

        // An edge's second word is 1 if it is above every key.
        let body =
            "uint edge = edges.at(col).x; bool is_beyond = edges.at(col).y == 1u; SEARCH return found;";
        let body = searching(body, "min(run, len - row*run)", "(is_beyond || keys.at(row, at) < edge)");
        let args = vec![
            ("keys", (&sort_rows(keys)?).into()),
            ("edges", edges.into()),
            ("run", Argument::Count(run)),
            count(),
            search_steps(run),
        ];
        let below = self.compute(body, args, &[runs, bins + 1], i32::TYPE)?.evaluated()?;
        let below = fold_axis(&below, 0, &Reducer::sum(Type::INT), i32::TYPE)?;
        self.compute("below.at(i + 1) - below.at(i)", vec![("below", (&below).into())], &[bins], u32::TYPE)
    }
}

/// A kernel over `x` in which `BIN` finds the `bin` of an element `v`, and whether it `is_counted`.
fn binning(body: &'static str, array: &Array, edges: &Array, [lo, hi]: [f64; 2]) -> (Source, NamedArguments) {
    let bins = edges.len() - 1;
    let width = (hi - lo) / bins as f64;
    // `found` is how many edges are at or below the element. Where float arithmetic can name the
    // nearest edge, one comparison settles it.
    let is_coarse = width > lo.abs().max(hi.abs()) / 65_536.0 && (1e-30..1e30).contains(&width);
    let nearest = "int at = _saturate(float(v)*line.x + line.y, 0, bins); int found = at + int(IS_BEFORE);";
    let bin = "uint key = _order(v); FIND int bin = found - 1;
               bool is_counted = found > 0 && found <= bins && !_is_unordered(v);";
    let mut source = searching(body, "bins + 1", "edges.at(at).y == 0u && edges.at(at).x <= key");
    let find = if is_coarse { nearest } else { "SEARCH" };
    source
        .substitutions
        .splice(..0, [("INPUT", array.element().value().name()), ("BIN", bin), ("FIND", find)]);
    let args = vec![
        ("x", array.into()),
        ("edges", edges.into()),
        ("line", Argument::Value([1.0 / width, -lo / width].map(|value| value as f32).constant())),
        ("bins", Argument::Count(bins)),
        search_steps(bins + 1),
    ];
    (source, args)
}

fn checked_range(bins: usize, range: RangeInclusive<f64>) -> Result<(f64, f64)> {
    let (lo, hi) = range.into_inner();
    if !(1..=MAX_BINS).contains(&bins) {
        return Err(Error::argument("bins", format!("is {bins}, but must be from 1 to {MAX_BINS}")));
    }
    if !(hi - lo).is_finite() || lo > hi {
        return Err(Error::argument("range", format!("is {lo}..={hi}, but must be finite and in order")));
    }
    Ok(if lo == hi { (lo - 0.5, hi + 0.5) } else { (lo, hi) })
}

/// For each edge, the least sort key that is past the bins before it, as two 32-bit words.
fn edge_keys(bins: usize, lo: f64, hi: f64, scalar: Scalar) -> Vec<u32> {
    let edges = (0..bins).map(|bin| lo + bin as f64 * ((hi - lo) / bins as f64)).chain([hi.next_up()]);
    edges.map(|edge| least_key_from(edge, scalar)).flat_map(|key| [key as u32, (key >> 32) as u32]).collect()
}

/// The `_order` key of the least value that is at least `edge`; 2^32 if there is none.
fn least_key_from(edge: f64, scalar: Scalar) -> u64 {
    const MIDDLE: u32 = 1 << 31;
    if scalar != Scalar::Float {
        let zero = if scalar == Scalar::Int { f64::from(MIDDLE) } else { 0.0 };
        return ((edge.ceil() + zero) as u64).min(1 << 32);
    }
    let nearest = edge as f32;
    let least = if f64::from(nearest) < edge { nearest.next_up() } else { nearest };
    let size = least.abs().to_bits();
    (if least < 0.0 { MIDDLE - size } else { MIDDLE + size }).into()
}

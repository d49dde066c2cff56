//! Histograms: by atomic additions, or else sort short
//! runs of the data, search each for the bins' edges, and add up the runs.

use std::ops::RangeInclusive;

use super::fold::{Reducer, fold_axis};
use super::reduce::PAIR;
use super::sort::{search, search_steps, sort_rows};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{ElementType, Number, Stored};
use crate::error::{Error, Result};
use crate::pass::Merge;
use crate::runtime::{Argument, Array, HostBytes};
use crate::scalar::{Scalar, Type};
use crate::shape::Shape;

const MAX_BINS: usize = 1 << 24;

/// The shortest run. A run is at least as long as the list of edges, so searching costs no more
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
            true => self.count_atomically(&array, &edges, lo, hi)?,
            false => self.count_in_sorted_runs(&array, &edges)?,
        };
        Ok(GpuArray::new(counts))
    }

    fn count_atomically(&self, array: &Array, edges: &Array, lo: f64, hi: f64) -> Result<Array> {
        let bins = edges.len() - 1;
        let copies = (MAX_COUNTERS / bins).min(array.len() >> STRETCH_BITS).max(1);
        let width = (hi - lo) / bins as f64;
        // `found` is how many edges are at or below the element. Where float arithmetic can name the
        // nearest edge, one comparison settles it.
        let is_coarse = width > lo.abs().max(hi.abs()) / 65_536.0 && (1e-30..1e30).contains(&width);
        let reached = "edges.at(at).y == 0u && edges.at(at).x <= key";
        let find = match is_coarse {
            true => format!(
                "int at = _saturate(float(x)*line.x + line.y, 0, bins); int found = at + int({reached});"
            ),
            false => search("bins + 1", reached),
        };
        let body = format!(
            "uint key = _order(x); {find} bool is_counted = found > 0 && found <= bins && !_is_unordered(x);
             return uvec2(is_counted ? (i >> {STRETCH_BITS}) % copies * bins + found - 1 : -1, 1);"
        );
        let args = vec![
            ("x", array.into()),
            ("edges", edges.into()),
            ("line", Argument::Value([1.0 / width, -lo / width].map(|value| value as f32).constant())),
            ("bins", Argument::Count(bins)),
            ("copies", Argument::Count(copies)),
            search_steps(bins + 1),
        ];
        let counts = self.merged(body, args, [&array.shape, &[copies, bins]], Merge::Add)?;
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
        let body = "uint edge = edges.at(col).x; bool is_beyond = edges.at(col).y == 1u;".to_owned()
            + &search("min(run, len - row*run)", "(is_beyond || keys.at(row, at) < edge)")
            + "return found;";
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

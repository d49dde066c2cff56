//! Radix sort, for the tier with scattered writes. It gives what the sorting network gives.

use super::fold::Reducer;
use super::scan::scan;
use crate::context::Context;
use crate::element::Stored;
use crate::error::Result;
use crate::pass::Merge;
use crate::runtime::{Argument, Array, BufferShader};
use crate::scalar::{Scalar, Type};

/// As in `shaders/radix.comp`.
const MAX_DIGIT_BITS: usize = 8;
/// The keys that one invocation walks. More allow wider digits, and fewer allow more invocations.
const CHUNKS: [usize; 2] = [256, 2048];
/// The network makes fewer calls for fewer keys, and for shorter rows fewer passes.
const MIN_KEYS: usize = 1 << 12;
const MIN_LENGTH: usize = 32;
/// A stage costs about as much as this many passes of the network.
const PASSES_PER_STAGE: usize = 3;

macro_rules! stage {
    ($moves:literal, $has_positions:literal) => {
        BufferShader {
            name: "radix",
            source: concat!(
                "#version 310 es\n#define MOVES ",
                $moves,
                "\n#define HAS_POSITIONS ",
                $has_positions,
                "\n",
                include_str!("../../shaders/radix.comp")
            ),
        }
    };
}
const COUNT: BufferShader = stage!(0, 0);
/// Without positions, and with them.
const MOVE: [BufferShader; 2] = [stage!(1, 0), stage!(1, 1)];

/// Where the first key of each digit in each chunk goes, from the running counts of a row's chunks
/// and, in `totals`, the running counts of its digits.
const PLACES: &str = "
    int line = coord(0), chunk = coord(1), digit = coord(2);
    uint lesser = digit > 0 ? totals.at(line, 0, digit - 1) : 0u;
    uint earlier = chunk > 0 ? counts.at(line, chunk - 1, digit) : 0u;
    return uvec2(i, uint(line * length) + lesser + earlier);";

/// Rows of `uint` keys, each in order.
pub(super) struct Sorted {
    pub keys: Array,
    /// Where in its row each key was, if that was asked for.
    pub positions: Option<Array>,
}

/// How rows of keys are divided.
struct Schedule {
    /// In a row.
    chunks: usize,
    /// Keys in a chunk.
    chunk: usize,
    digit_bits: usize,
}

impl Schedule {
    fn new(shape: &[usize], bits: usize) -> Self {
        let chunks = shape[1].div_ceil((2 * (shape[0] * shape[1]).isqrt()).clamp(CHUNKS[0], CHUNKS[1]));
        let chunk = shape[1].div_ceil(chunks);
        // A chunk's counts must be few beside its keys.
        let stages =
            bits.div_ceil((chunk.next_power_of_two().ilog2() as usize - 3).min(MAX_DIGIT_BITS)).max(1);
        Self { chunks, chunk, digit_bits: bits.div_ceil(stages).max(2) }
    }
}

impl Context {
    /// Whether rows of this shape are best sorted by [`Self::radix_sort`].
    pub(super) fn suits_radix_sort(&self, shape: &[usize], bits: usize, has_positions: bool) -> bool {
        let (len, levels) = (shape[0] * shape[1], shape[1].next_power_of_two().ilog2() as usize);
        let stages = || bits.div_ceil(Schedule::new(shape, bits).digit_bits);
        shape[1] >= MIN_LENGTH
            && len >= MIN_KEYS
            && self.device.indexes_private_arrays()
            && PASSES_PER_STAGE * stages() <= (levels - 2) * (levels - 1) / 2
            && self.device.holds_words(len << usize::from(has_positions))
    }

    /// Sorts the rows of `uint` keys with two axes, of which only the low `bits` differ.
    pub(super) fn radix_sort(&self, keys: &Array, bits: usize, has_positions: bool) -> Result<Sorted> {
        let (shape, len, sum) = (keys.shape, keys.len(), Reducer::sum(Type::new(Scalar::Uint, 1)));
        let words = || self.device.words(len << usize::from(has_positions));
        let (mut from, mut to) = (words()?, words()?);
        self.write("uvec2(i, x)", vec![("x", keys.into())], &shape, &from, Merge::Store)?;
        if has_positions {
            self.write(
                "uvec2(len + i, col)",
                vec![("len", Argument::Count(len))],
                &shape,
                &from,
                Merge::Store,
            )?;
        }
        let Schedule { chunks, chunk, digit_bits } = Schedule::new(&shape, bits);
        let table_shape = [shape[0], chunks, 1 << digit_bits];
        let table = self.device.words(table_shape.iter().product())?;
        for shift in (0..bits).step_by(digit_bits) {
            let (words, invocations) =
                ([shape[1], chunks, chunk, shift, len, 1 << digit_bits], shape[0] * chunks);
            COUNT.run(&[&table, &from], words, invocations, chunk)?;
            let counts = scan(&table.to_array(0, &table_shape)?, 1, &sum, u32::TYPE)?;
            let totals = scan(&super::slice::slice(&counts, 1, chunks - 1, 1)?, 2, &sum, u32::TYPE)?;
            let args = vec![
                ("counts", (&counts).into()),
                ("totals", (&totals).into()),
                ("length", Argument::Count(shape[1])),
            ];
            self.write(PLACES, args, &table_shape, &table, Merge::Store)?;
            MOVE[usize::from(has_positions)].run(&[&to, &from, &table], words, invocations, chunk)?;
            (from, to) = (to, from);
        }
        drop((to, table));
        Ok(Sorted {
            keys: from.to_array(0, &shape)?,
            positions: has_positions.then(|| from.to_array(len, &shape)).transpose()?,
        })
    }
}

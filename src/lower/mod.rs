//! Turns kernels into a [`Graph`]: for a whole pass, or alone to learn their cost and bounds.

mod address;
mod cost;
mod fetch;
mod lanes;
mod looping;
mod reach;
mod step;
mod study;
mod texel;
mod trace;

pub(crate) use cost::Cost;
pub(crate) use fetch::Sampler;
pub(crate) use reach::{Part, Reach, Run};
pub(crate) use study::{Profile, Study};

use self::fetch::WindowedFetch;
use self::lanes::Lanes;
use crate::error::Result;
use crate::ir::{Graph, Kind, Range, SizeFacts, Val};
use crate::layout::Format;
use crate::pass::{Pass, Word};
use crate::scalar::{Op, Scalar};
use crate::tier::Tier;

/// A pass as a graph.
pub(crate) struct Lowered {
    pub graph: Graph,
    /// The format of each target.
    pub targets: Vec<Format>,
    /// For each texel of the block, row by row, the four channels written to each target. For
    /// scattered writes, each lane's place and value, twice.
    pub texels: Vec<[Val; 4]>,
    pub samplers: Vec<Sampler>,
    windowed: Vec<WindowedFetch>,
    /// The nodes that the texels depend on, in order.
    pub live: Vec<Val>,
}

/// A pass being lowered.
struct Lowering<'a> {
    pass: &'a Pass,
    tier: Tier,
    /// The value of each of the pass's sizes.
    sizes: Vec<Val>,
    /// The column and row of the invocation's block, which is within the target.
    texel: [Val; 2],
    /// Each window of each input.
    samplers: Vec<Sampler>,
    windowed: Vec<WindowedFetch>,
    /// For the step being traced, pairs of a coordinate and a size that it is known to be below.
    inside: rustc_hash::FxHashSet<(Val, Val)>,
    /// Each step's results at the indices where it has been computed, by the loop open at the time.
    computed: rustc_hash::FxHashMap<(usize, Lanes, Option<usize>), Vec<Lanes>>,
}

pub(crate) fn lower(pass: &Pass, tier: Tier) -> Result<Lowered> {
    let mut graph = Graph::default();
    graph.is_emulated = tier == Tier::Es2;
    let g = &mut graph;
    let sizes = (pass.sizes.iter())
        .map(|size| {
            let value = word(g, size.value, Scalar::Int);
            if g.bits(value).is_none() {
                let log2 = size.log2.map(|log2| word(g, log2, Scalar::Int));
                g.declare_size(value, SizeFacts { remainder: Some(size.remainder.into()), log2 });
            }
            value
        })
        .collect();
    let texel = [0, 1].map(|axis| {
        g.leaf(Kind::Coord(axis), Scalar::Int, Range::new(0, i64::from(pass.extent[axis]).max(2) - 1))
    });
    let (samplers, (windowed, inside, computed)) = (Sampler::all_of(pass), Default::default());
    let mut lowering = Lowering { pass, tier, sizes, texel, samplers, windowed, inside, computed };

    let root = pass.steps.len() - 1;
    let packing = pass.targets[0].1;
    let (span, lanes) = (packing.span() as i64, packing.lanes());
    let (pitch, len) = (lowering.size(pass.pitch), lowering.size(pass.steps[root].dims.len));
    let (first_row, [columns, rows]) = (word(g, pass.first_row, Scalar::Int), pass.block);
    let mut columns_of_lanes = Vec::new();
    let index = Lanes::from_fn(columns * rows * lanes, |lane| {
        let (cell, lane) = (lane / lanes, lane % lanes);
        let [x, y] = [(0, cell % columns), (1, cell / columns)].map(|(axis, offset)| {
            let first = g.with_int(Op::Mul, texel[axis], pass.block[axis] as i64);
            g.with_int(Op::Add, first, offset as i64)
        });
        let element = g.with_int(Op::Div, x, span);
        let first_column = g.with_int(Op::Mul, element, lanes as i64);
        let column = g.with_int(Op::Add, first_column, lane as i64);
        columns_of_lanes.push(column);
        let y = g.apply(Op::Add, &[y, first_row]);
        g.join(y, pitch, column, len)
    });
    let results = lowering.step(g, root, index)?;

    let part = g.with_int(Op::Rem, texel[0], span);
    let outputs = &pass.steps[root].code.0.signature.outputs;
    let mut texels = Vec::new();
    for lane in pass.merge.iter().flat_map(|_| 0..index.len()) {
        let [is_in_row, is_in_array] =
            [[columns_of_lanes[lane], pitch], [index[lane], len]].map(|pair| g.apply(Op::Less, &pair));
        let (is_element, nowhere) = (g.and(is_in_row, is_in_array), g.constant(Scalar::Uint, u32::MAX));
        let place = g.select(is_element, results[0][lane], nowhere);
        texels.push([place, results[1][lane], place, results[1][lane]]);
    }
    for cell in (0..columns * rows).filter(|_| pass.merge.is_none()) {
        for &(output, packing) in &pass.targets {
            let first: usize = outputs.elements().take(output).map(|element| element.width).sum();
            let components = &results[first..first + packing.element.width];
            texels.push(texel::encode(g, packing, components, cell * lanes, part));
        }
    }
    let live = graph.live(texels.concat());
    let Lowering { samplers, windowed, .. } = lowering;
    let targets = pass.targets.iter().map(|target| target.1.format).collect();
    Ok(Lowered { graph, targets, texels, samplers, windowed, live })
}

fn word(g: &mut Graph, word: Word, ty: Scalar) -> Val {
    match word {
        Word::Const(bits) => g.constant(ty, bits),
        Word::Uniform(index) => g.leaf(Kind::Uniform(index as usize), ty, Range::full(ty)),
        Word::Count { index, least, most } => {
            g.leaf(Kind::Uniform(index as usize), ty, Range::new(least.into(), most.into()))
        }
    }
}

//! Describes a job, and whatever fuses into it, as a [`Pass`] and the words that go with it.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::array::Node;
use super::pool::Pooled;
use super::{Argument, Array, Job};
use crate::border::Border;
use crate::error::Result;
use crate::gl::Texture;
use crate::info::DeviceInfo;
use crate::lang::Reads;
use crate::layout::{Extent, Layout, MAX_LANES};
use crate::lower::{Profile, Study};
use crate::pass::*;
use crate::scalar::Constant;
use crate::shape::{MAX_LEN, Shape};
use crate::tier::Tier;

/// Axes up to this long are printed in place, which turns their index arithmetic into constants.
const MAX_FIXED_AXIS: usize = 4;

/// The least bound given to a loop on `Es2`, so that short loops share one program.
const MIN_ES2_TRIPS: u32 = 4;

/// A pass, ready to run.
pub(super) struct Plan {
    pub pass: Pass,
    pub words: SmallVec<[u32; 32]>,
    /// One for each of the pass's inputs.
    pub sources: SmallVec<[Bound; 2]>,
    /// The arrays that are computed within the pass.
    pub fused: Vec<Rc<Node>>,
    /// How far from the border, along each axis counted from the last, the pass needs care.
    pub margins: [usize; crate::shape::MAX_RANK],
}

/// An input's textures.
pub(super) struct Bound {
    pub textures: Rc<Pooled>,
    /// The texture behind each window, if there are several to choose from.
    pub windows: Vec<usize>,
}

impl Bound {
    pub fn window(&self, window: usize) -> &Texture {
        &self.textures[self.windows.get(window).copied().unwrap_or(0)]
    }
}

struct Planner {
    plan: Plan,
    tier: Tier,
    units: usize,
    target: Extent,
    prints_literals: bool,
    /// On a weak device, so that their values can prove the work right.
    prints_scalars: bool,
    /// The length that each of the pass's sizes stands for, and whether it is printed in place.
    lengths: SmallVec<[(usize, bool); 8]>,
    origins: SmallVec<[(*const Node, Origin); 3]>,
}

/// Plans the pass that writes `outputs` of `job`. Runs any pending input that does not fuse.
pub(super) fn plan(
    job: &Job,
    outputs: &[(usize, Layout)],
    info: &DeviceInfo,
    prints_literals: bool,
) -> Result<Plan> {
    let (layout, words) = (outputs[0].1, smallvec![0; FIXED_WORDS]);
    let plan = Plan {
        pass: Pass::default(),
        words,
        sources: SmallVec::new(),
        fused: Vec::new(),
        margins: Default::default(),
    };
    let (target, tier, prints_scalars) =
        (paged_for(&layout, info.tier).extent(), info.tier, !info.has_exact_floats);
    let mut planner = Planner {
        plan,
        tier,
        units: info.max_inputs,
        target,
        prints_literals,
        prints_scalars,
        lengths: SmallVec::new(),
        origins: SmallVec::new(),
    };
    planner.plan.pass.pitch = planner.size(layout.pitch, false);
    planner.plan.pass.extent =
        [(target.width, 1 << 16), (target.height, 1 << 26)].map(|(side, most)| planner.bound(side).min(most));
    if tier == Tier::Es31 && layout.paging.layers > 1 {
        planner.plan.pass.is_layered = true;
        planner.plan.words[LAYER_SHIFT_WORD] = layout.paging.rows.ilog2();
    }
    if paged_for(&layout, tier).is_paged() {
        let most = planner.bound(layout.whole().height).min(MAX_LEN as u32);
        planner.plan.pass.first_row = Word::Count { index: FIRST_ROW_WORD as u32, least: 0, most };
    }
    planner.plan.pass.targets = outputs.iter().map(|(output, layout)| (*output, layout.packing)).collect();
    planner.job(job, layout.pitch, true)?;
    Ok(planner.plan)
}

/// The layout with the pages that this tier writes one at a time.
pub(super) fn paged_for(layout: &Layout, tier: Tier) -> Layout {
    if tier == Tier::Es31 { layout.with_layers_joined() } else { *layout }
}

impl Planner {
    fn push(&mut self, bits: u32) -> u32 {
        self.plan.words.push(bits);
        self.plan.words.len() as u32 - 1
    }

    /// What a shader may assume as the most of a value. Only `Es2` gains from a close bound.
    fn bound(&self, value: usize) -> u32 {
        let any = i32::MAX as u32;
        if self.tier == Tier::Es2 { value.max(256).next_power_of_two().min(any as usize) as u32 } else { any }
    }

    fn count(&mut self, value: usize, least: u8) -> Word {
        Word::Count { index: self.push(value as u32), least, most: self.bound(value) }
    }

    fn size(&mut self, length: usize, may_fix: bool) -> SizeId {
        let key = (length, may_fix && length <= MAX_FIXED_AXIS);
        if let Some(id) = self.lengths.iter().position(|&known| known == key) {
            return id as SizeId;
        }
        let value = if key.1 { Word::Const(length as u32) } else { self.count(length, 1) };
        // Shifts are no cheaper than division where both are made of floats.
        let log2 = (length.is_power_of_two() && !key.1 && self.tier != Tier::Es2).then(|| Word::Count {
            index: self.push(length.ilog2()),
            least: 0,
            most: 31,
        });
        self.lengths.push(key);
        self.plan.pass.sizes.push(Size { value, remainder: (length % MAX_LANES) as u8, log2 });
        self.lengths.len() as SizeId - 1
    }

    fn dims(&mut self, shape: &Shape, pitch: usize) -> Dims {
        let rank = shape.rank();
        let mut dims =
            Dims { rank: rank as u8, len: self.size(shape.count().max(1), false), ..Dims::default() };
        for (axis, &length) in shape.iter().enumerate() {
            // Nothing is divided by the first axis, so it shapes the program only by being absent.
            dims.sizes[axis] = self.size(length.max(1), axis > 0 || (length == 1 && rank > 1));
        }
        dims.line = (1..rank.saturating_sub(1))
            .rfind(|&axis| shape[axis..].iter().product::<usize>() == pitch && shape[rank - 1] != pitch)
            .map(|axis| (axis as u8, self.size(pitch, false)));
        dims
    }

    fn value(&mut self, value: &Constant, is_fixed: bool) -> [Word; 4] {
        let mut words = [Word::Const(0); 4];
        for (word, &bits) in words.iter_mut().zip(value.components()) {
            *word = if is_fixed { Word::Const(bits) } else { Word::Uniform(self.push(bits)) };
        }
        words
    }

    /// Adds the step for `job`, whose result has or would have this pitch.
    fn job(&mut self, job: &Job, pitch: usize, is_aligned: bool) -> Result<usize> {
        let mut step = self.step(&job.study, &job.profile);
        step.is_aligned = is_aligned;
        step.dims = self.dims(&job.shape, pitch);
        step.border = match job.border {
            None => BorderRule::Unchecked,
            Some(Border::Clamp) => BorderRule::Clamp,
            Some(Border::Wrap) => BorderRule::Wrap,
            Some(Border::Reflect) => BorderRule::Reflect,
            Some(Border::Mirror) => BorderRule::Mirror,
            Some(Border::Constant(_) | Border::Color(_)) => BorderRule::Fill,
        };
        let edge = job.study.code.source.edge.as_ref().map(|edge| edge.0);
        if let Some(width) = edge {
            step.edge_width = self.count(width, 0);
        }
        if is_aligned {
            for (margin, &reach) in self.plan.margins.iter_mut().zip(&job.profile.reach) {
                *margin = reach.max(edge.unwrap_or(0)).max(*margin);
            }
        }
        for (param, arg) in job.args.iter().enumerate() {
            step.args.push(match arg {
                Argument::Array(array) => {
                    self.array(job, array, &job.study.code.usage.reads[param], is_aligned)?
                }
                Argument::Value(value) => {
                    Arg::Value(self.value(value, self.prints_scalars || job.study.pins_param(param)))
                }
                Argument::Fixed(value) => Arg::Scalar(Word::Const(*value as u32)),
                Argument::Count(value) => Arg::Scalar(self.count(*value, 0)),
                Argument::Size(length) => Arg::Size(self.size(*length, true)),
                Argument::Combiner(study) => {
                    Arg::Combiner(Box::new(self.step(study, &*study.profile(&|_| None)?)))
                }
            });
        }
        self.plan.pass.steps.push(step);
        Ok(self.plan.pass.steps.len() - 1)
    }

    /// A step with no arguments or position yet.
    fn step(&mut self, study: &Study, profile: &Profile) -> Step {
        let literals = (study.code.usage.literals.iter().enumerate())
            .map(|(index, literal)| match self.prints_literals || study.pins_literal(index) {
                true => Word::Const(literal.to_bits()),
                false => Word::Uniform(self.push(literal.to_bits())),
            })
            .collect();
        let loops = (profile.loops.iter())
            .map(|&(trips, counter)| match self.tier {
                Tier::Es2 => {
                    let counter = counter.max(1 << 8).checked_next_power_of_two().unwrap_or(u32::MAX);
                    LoopBounds { trips: Word::Const(trips.max(MIN_ES2_TRIPS).next_power_of_two()), counter }
                }
                _ => LoopBounds { trips: self.count(trips as usize, 0), counter: u32::MAX },
            })
            .collect();
        Step {
            code: CodeRef(study.code.clone()),
            dims: Dims::default(),
            args: Vec::with_capacity(study.code.signature.params.len()),
            literals,
            loops,
            border: BorderRule::Unchecked,
            edge_width: Word::Const(0),
            is_aligned: false,
        }
    }

    fn array(&mut self, reader: &Job, array: &Array, reads: &Reads, is_aligned: bool) -> Result<Arg> {
        let (is_positional, is_gathered) =
            (reads.in_place || reads.as_neighbour, reads.as_neighbour || reads.by_index);
        if !is_positional && !is_gathered {
            return Ok(Arg::Value([Word::Const(0); 4]));
        }
        let is_broadcast = is_positional && array.len() != reader.shape.count();
        let stretched =
            (array.shape.iter().enumerate()).map(|(axis, &length)| u8::from(length == 1) << axis).sum();
        let fill =
            reader.border.filter(|_| is_gathered).map(|border| border.fill(array.element())).transpose()?;
        let fill = fill
            .flatten()
            .map_or([Word::Const(0); 4], |fill| fill.map(|bits| Word::Uniform(self.push(bits))));

        let pending = array.pending().filter(|job| reader.fuses(array, job, reads, is_aligned));
        let known =
            self.origins.iter().rfind(|known| known.0 == Rc::as_ptr(&array.node)).map(|known| known.1);
        let origin = match (known, pending) {
            (Some(origin @ Origin::Input(_)), _) | (Some(origin), Some(_)) => origin,
            (_, Some(job)) => {
                let is_aligned = is_aligned && !is_gathered && job.shape == reader.shape;
                self.plan.fused.push(array.node.clone());
                Origin::Step(self.job(&job, array.pitch(), is_aligned)?)
            }
            (_, None) => self.input(array)?,
        };
        if known != Some(origin) {
            self.origins.push((Rc::as_ptr(&array.node), origin));
        }
        let dims = self.dims(&array.shape, array.pitch());
        Ok(Arg::Array(ArrayArg { origin, dims, stretched: is_broadcast.then_some(stretched), fill }))
    }

    fn input(&mut self, array: &Array) -> Result<Origin> {
        let (textures, layout) =
            (array.textures()?.expect("an empty array is never read"), &array.node.layout);
        let extent = textures[0].extent;
        let [bounds, _] = [extent.width, extent.rows()].map(|side| match self.tier {
            Tier::Es2 => self.push((1.0 / side as f32).to_bits()),
            _ => self.push(side as u32 - 1),
        });
        let covers_target = [extent.width >= self.target.width, extent.rows() >= self.target.height];
        let pitch = self.size(array.pitch(), false);
        // Then a short array, such as one value for each colour, is known to lie in its first row.
        if let Word::Count { least, .. } = &mut self.plan.pass.sizes[usize::from(pitch)].value {
            *least = array.pitch().min(MAX_FIXED_AXIS) as u8;
        }
        let layer_shift = (extent.layers > 1).then(|| Word::Count {
            index: self.push(extent.height.ilog2()),
            least: 0,
            most: 16,
        });
        let windows = (textures.len() > 1).then(|| {
            let first_rows = self.plan.words.len();
            self.plan.words.resize(first_rows + self.units, 0);
            Windows { count: 1, first_rows: first_rows as u32, most_rows: self.bound(layout.whole().height) }
        });
        let packing = layout.packing;
        self.plan.pass.inputs.push(Input { packing, pitch, bounds, covers_target, layer_shift, windows });
        self.plan.sources.push(Bound { textures, windows: Vec::new() });
        Ok(Origin::Input(self.plan.sources.len() - 1))
    }
}

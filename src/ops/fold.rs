//! The one generator behind every reduction: a schedule of passes of `shaders/fold.glsl`.
//!
//! The schedule depends only on the array's layout, never on whether its elements are pending, so
//! fusion changes no bit of a result.

use std::rc::Rc;

use crate::element::ElementType;
use crate::error::Result;
use crate::lang::Source;
use crate::layout::MAX_LANES;
use crate::lower::Study;
use crate::runtime::{Argument, Array, Job, NamedArguments};
use crate::scalar::Constant;
use crate::shape::Shape;

/// Elements in one round's tree, and the most rounds in a pass.
const LEAVES: usize = 16;
const MAX_ROUNDS: usize = 4;
const FAN_IN: usize = LEAVES * MAX_ROUNDS;

/// The fan-in where an array is so large that elements which far apart would need too many textures.
const NARROW_FAN_IN: usize = 4;
/// Rows shorter than this are combined as one long run rather than column by column.
const MIN_COLUMNS: usize = 16;

/// What a reduction does. The texts are expressions of the kernel language.
#[derive(Clone)]
pub(super) struct Reducer {
    /// Also gives the type of partial results.
    pub identity: Constant,
    /// A partial result from an element `v` and its `index`.
    pub lift: &'static str,
    /// A partial result from two, `a` and `b`. It may call `user`.
    pub combine: &'static str,
    /// A quicker `combine` for the pass that reads the elements, where `a` always comes before `b`.
    pub first_combine: Option<&'static str>,
    /// The result from the last partial one, `total`, of `count` elements.
    pub finish: &'static str,
    pub user: Option<Rc<Study>>,
}

impl Reducer {
    pub fn new(identity: Constant, combine: &'static str) -> Self {
        Self { identity, lift: "PARTIAL(v)", combine, first_combine: None, finish: "total", user: None }
    }

    pub fn partial(&self) -> ElementType {
        ElementType::holding(self.identity.ty)
    }

    /// Fills in a kernel that reads `input`, and adds the arguments `identity` and `user`.
    #[track_caller]
    pub fn bind(
        &self,
        kernel: &'static str,
        input: &Array,
        is_last: bool,
        args: &mut NamedArguments,
    ) -> Source {
        args.push(("identity", Argument::Value(self.identity)));
        args.extend(self.user.clone().map(|user| ("user", Argument::Combiner(user))));
        let substitutions = [
            ("LIFT", self.lift),
            ("COMBINE", self.first_combine.unwrap_or(self.combine)),
            ("FINISH", if is_last { self.finish } else { "total" }),
            ("PARTIAL", self.identity.ty.name()),
            ("INPUT", input.element().value().name()),
        ];
        Source::internal(kernel, &substitutions)
    }

    /// The same reduction, of its own partial results.
    pub fn of_partials(&self) -> Self {
        Self { lift: "v", first_combine: None, ..self.clone() }
    }
}

/// One pass, from `[batches, length, inner]` to `[batches, parts, width]`.
struct Fold {
    batches: usize,
    length: usize,
    inner: usize,
    parts: usize,
    width: usize,
    /// Whether part `p` takes rows `p`, `p + parts`, and so on, rather than a block of them.
    is_interleaved: bool,
    /// For a whole array, the elements in its last row.
    tail: Option<usize>,
    /// If the program is to be the same for every length, the leaves of its tree.
    generic_leaves: Option<usize>,
}

/// The array that the last pass writes, and how many elements each of its own stands for.
#[derive(Clone, Copy)]
struct Goal {
    shape: Shape,
    element: ElementType,
    count: usize,
}

impl Fold {
    fn job(&self, input: &Array, reducer: &Reducer, goal: Option<Goal>) -> Result<Job> {
        let &Self { batches, length, inner, parts, width, is_interleaved, tail, generic_leaves } = self;
        let is_generic = generic_leaves.is_some();
        let each = length.div_ceil(parts);
        let rounds = each.div_ceil(LEAVES);
        // Where one invocation reads along a row, each round must start on a whole texel.
        let unit = if rounds > 1 && parts == 1 { MAX_LANES } else { 1 };
        let leaves = generic_leaves.unwrap_or_else(|| each.div_ceil(rounds).next_multiple_of(unit));
        let flag = |value: bool| Argument::Fixed(value.into());
        let mut args = vec![
            ("x", Argument::Array(input.view(Shape::new(&[batches, length, inner])?))),
            ("length", if is_generic { Argument::Count(length) } else { Argument::Size(length) }),
            ("inner", Argument::Count(inner)),
            ("tail", Argument::Count(tail.unwrap_or(0))),
            ("count", Argument::Count(goal.map_or(0, |goal| goal.count))),
            ("width", Argument::Size(width)),
            ("parts", Argument::Size(parts)),
            ("spread", if is_interleaved { Argument::Fixed(1) } else { Argument::Count(rounds * leaves) }),
            ("stride", if is_interleaved { Argument::Size(parts) } else { Argument::Fixed(1) }),
            ("rounds", if is_generic || rounds > 1 { Argument::Count(rounds) } else { Argument::Fixed(1) }),
            ("leaves", Argument::Fixed(leaves)),
            ("is_batched", flag(batches > 1)),
            ("is_split", flag(parts > 1 || tail.is_some())),
            ("is_flat", flag(tail.is_some())),
        ];
        let source = reducer.bind(include_str!("../../shaders/fold.glsl"), input, goal.is_some(), &mut args);
        let (shape, element) = match goal {
            Some(goal) => (goal.shape, goal.element),
            None => (Shape::new(&[batches * parts * width])?, reducer.partial()),
        };
        // Wide partial results have fewer lanes than their input, whose texels a block then shares.
        let lanes = |element| input.device().storage.packing(element).lanes();
        let columns =
            if inner > 1 || parts > 1 { (lanes(input.element()) / lanes(element)).clamp(1, 2) } else { 1 };
        Ok(Job::internal(input.device(), source, args, shape, element)?.in_blocks([columns, 1]))
    }
}

/// How many elements one result combines, if the usual number would lie over `stretch` of the input.
fn fan_in(input: &Array, stretch: usize) -> usize {
    if stretch <= input.reach() { FAN_IN } else { NARROW_FAN_IN }
}

/// Combines the texture rows of a non-empty array, 64 to one. Gives a flat array of partial results.
pub(super) fn fold_rows(input: &Array, reducer: &Reducer) -> Result<Array> {
    let (inner, length) = (input.pitch(), input.len().div_ceil(input.pitch()));
    let fan_in = fan_in(input, FAN_IN * inner);
    let (parts, width) = (length.div_ceil(fan_in), inner.next_multiple_of(MAX_LANES));
    let tail = Some(input.len() - (length - 1) * inner);
    let generic_leaves = Some(LEAVES.min(fan_in));
    let fold = Fold { batches: 1, length, inner, parts, width, is_interleaved: false, tail, generic_leaves };
    // Narrow rows let the next pass combine as many as it can, and keep its program the same.
    let len = parts * width;
    let pitch = match len {
        ..=FAN_IN => 2 * MAX_LANES,
        _ => len.div_ceil(FAN_IN).next_power_of_two().min(len.isqrt().next_power_of_two()).max(MIN_COLUMNS),
    };
    fold.job(input, reducer, None)?.defer_with_pitch(input.device(), pitch)?.evaluated()
}

/// Reduces a non-empty array to one of `element`, with no axes.
pub(super) fn fold_all(input: &Array, reducer: &Reducer, element: ElementType) -> Result<Array> {
    let (mut partials, reducer) = (fold_rows(input, reducer)?, reducer.of_partials());
    while partials.len() > FAN_IN {
        partials = fold_rows(&partials, &reducer)?;
    }
    let length = partials.len();
    let last = Fold {
        batches: 1,
        length,
        inner: 1,
        parts: 1,
        width: 1,
        is_interleaved: true,
        tail: None,
        generic_leaves: Some(LEAVES),
    };
    let goal = Goal { shape: Shape::SCALAR, element, count: input.len() };
    last.job(&partials, &reducer, Some(goal))?.defer(input.device())?.evaluated()
}

/// Reduces one axis of a non-empty array away.
pub(super) fn fold_axis(
    input: &Array,
    axis: usize,
    reducer: &Reducer,
    element: ElementType,
) -> Result<Array> {
    let [batches, count, columns] = input.shape.around(axis);
    let goal = Goal { shape: input.shape.without_axis(axis)?, element, count };
    let is_interleaved = columns < MIN_COLUMNS;
    let (mut input, mut reducer, mut length, mut inner) = (input.clone(), reducer.clone(), count, columns);
    loop {
        let mut fold = Fold {
            batches,
            length,
            inner,
            parts: 1,
            width: columns,
            is_interleaved,
            tail: None,
            generic_leaves: None,
        };
        let fan_in = fan_in(&input, inner * if is_interleaved { length } else { length.min(FAN_IN) });
        if length <= fan_in {
            return fold.job(&input, &reducer, Some(goal))?.defer(input.device())?.evaluated();
        }
        // Whichever axis the lanes of a texel run along is padded to whole texels.
        fold.parts = length.div_ceil(fan_in);
        let padded = if is_interleaved { &mut fold.parts } else { &mut fold.width };
        *padded = padded.next_multiple_of(MAX_LANES);
        input = fold.job(&input, &reducer, None)?.defer(input.device())?.evaluated()?;
        (reducer, length, inner) = (reducer.of_partials(), fold.parts, fold.width);
    }
}

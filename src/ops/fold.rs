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

/// Elements in one round's tree, and the usual rounds in a pass.
const LEAVES: usize = 16;
const ROUNDS: usize = 4;
const FAN_IN: usize = LEAVES * ROUNDS;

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
    /// As in the kernel.
    across: usize,
    along: usize,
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
        let &Self {
            batches,
            length,
            inner,
            parts,
            width,
            is_interleaved,
            across,
            along,
            tail,
            generic_leaves,
        } = self;
        let is_generic = generic_leaves.is_some();
        let each = length.div_ceil(parts * along) * along * across;
        let rounds = each.div_ceil(LEAVES);
        // Where one invocation reads along a row, each round must start on a whole texel.
        let unit = if rounds > 1 && parts == 1 { MAX_LANES } else { along };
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
            (
                "spread",
                if is_interleaved { Argument::Fixed(1) } else { Argument::Count(rounds * leaves / across) },
            ),
            ("stride", if is_interleaved { Argument::Size(parts) } else { Argument::Fixed(1) }),
            ("rounds", if is_generic || rounds > 1 { Argument::Count(rounds) } else { Argument::Fixed(1) }),
            ("leaves", Argument::Fixed(leaves)),
            ("across", Argument::Fixed(across)),
            ("along", Argument::Fixed(along)),
            ("is_batched", flag(batches > 1)),
            ("is_split", flag(parts > 1 || tail.is_some())),
            ("is_flat", flag(tail.is_some())),
        ];
        let source = reducer.bind(include_str!("../../shaders/fold.glsl"), input, goal.is_some(), &mut args);
        let (shape, element) = match goal {
            Some(goal) => (goal.shape, goal.element),
            None => (Shape::new(&[batches * parts * width])?, reducer.partial()),
        };
        // Where no result can use a whole texel, a block of them can.
        let columns = if inner > 1 && across == 1 { lanes_for_one(input, element).min(2) } else { 1 };
        Ok(Job::internal(input.device(), source, args, shape, element)?.in_blocks([columns, 1]))
    }
}

/// The lanes of the input's texels for each lane of a result's.
fn lanes_for_one(input: &Array, result: ElementType) -> usize {
    let lanes = |element| input.device().storage.packing(element).lanes();
    (lanes(input.element()) / lanes(result)).max(1)
}

/// How many elements one result combines, if the `usual` number would lie over `stretch` of the input.
fn fan_in(input: &Array, usual: usize, stretch: usize) -> usize {
    if stretch <= input.reach() { usual } else { NARROW_FAN_IN }
}

/// Combines the texture rows of a non-empty array, some tens to one. Gives a flat array of partial results.
pub(super) fn fold_rows(input: &Array, reducer: &Reducer) -> Result<Array> {
    let (inner, length) = (input.pitch(), input.len().div_ceil(input.pitch()));
    let across = lanes_for_one(input, reducer.partial());
    // Partial results are to take a small part of the memory of the narrowest input, which may be
    // behind a pending map.
    let usual = if across == 1 && reducer.partial().bytes() == 8 { 2 * FAN_IN } else { FAN_IN };
    let fan_in = fan_in(input, usual, usual * inner);
    let (parts, width) = (length.div_ceil(fan_in), inner.div_ceil(across).next_multiple_of(MAX_LANES));
    let (tail, generic_leaves) =
        (Some(input.len() - (length - 1) * inner), Some(LEAVES.min(fan_in * across)));
    let fold = Fold {
        batches: 1,
        length,
        inner,
        parts,
        width,
        is_interleaved: false,
        across,
        along: 1,
        tail,
        generic_leaves,
    };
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
        across: 1,
        along: 1,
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
            across: 1,
            along: 1,
            tail: None,
            generic_leaves: None,
        };
        let fan_in = fan_in(&input, FAN_IN, inner * if is_interleaved { length } else { length.min(FAN_IN) });
        if length <= fan_in {
            return fold.job(&input, &reducer, Some(goal))?.defer(input.device())?.evaluated();
        }
        fold.along = if inner == 1 { lanes_for_one(&input, reducer.partial()) } else { 1 };
        // Partial results are to take a small part of the input's memory, however wide they are.
        let widening = (reducer.partial().bytes() / input.element().bytes() / 4).max(1);
        fold.parts = length.div_ceil(if fan_in == FAN_IN { FAN_IN * widening } else { fan_in });
        // Whichever axis the lanes of a texel run along is padded to whole texels.
        let padded = if is_interleaved { &mut fold.parts } else { &mut fold.width };
        *padded = padded.next_multiple_of(MAX_LANES);
        input = fold.job(&input, &reducer, None)?.defer(input.device())?.evaluated()?;
        (reducer, length, inner) = (reducer.of_partials(), fold.parts, fold.width);
    }
}

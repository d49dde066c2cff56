//! The description of a pass: everything that its shader's text depends on, and nothing else.
//!
//! Lengths, scalars and literals appear only as positions in a separate list of 32-bit words, so a
//! [`Pass`] is the key of its own cached program.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use smallvec::SmallVec;

use crate::lang::Code;
use crate::layout::Packing;
use crate::shape::MAX_RANK;

/// The first words of every pass: the left and bottom of what to write, in blocks, and its right
/// and top, in texels.
pub(crate) const REGION_WORDS: usize = 4;
/// The next words: the first row of the page that is written, and for a layered pass the base-2
/// logarithm of the rows in a layer.
pub(crate) const FIRST_ROW_WORD: usize = REGION_WORDS;
pub(crate) const LAYER_SHIFT_WORD: usize = REGION_WORDS + 1;
pub(crate) const FIXED_WORDS: usize = REGION_WORDS + 2;

/// The most texels of one target that an invocation writes.
pub(crate) const MAX_BLOCK_TEXELS: usize = 16;

/// A 32-bit value in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// Printed in place.
    Const(u32),
    /// The word at this index.
    Uniform(u32),
    /// The word at `index`, an `int` from `least` to `most`.
    Count { index: u32, least: u8, most: u32 },
}

/// Every call hashes its pass, which is mostly words. So each is hashed in one step.
impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match *self {
            Self::Const(bits) => u64::from(bits),
            Self::Uniform(index) => 1 << 63 | u64::from(index),
            Self::Count { index, most, .. } => u64::from(most) << 32 | u64::from(index),
        });
    }
}

impl Default for Word {
    fn default() -> Self {
        Self::Const(0)
    }
}

/// A positive length that indices are joined and split by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    pub value: Word,
    /// The length modulo the number of lanes.
    pub remainder: u8,
    /// The base-2 logarithm, for a power of two.
    pub log2: Option<Word>,
}

/// A position in [`Pass::sizes`]. Equal lengths share one, which is how layouts are seen to match.
pub(crate) type SizeId = u16;

/// A shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Dims {
    pub rank: u8,
    pub sizes: [SizeId; MAX_RANK],
    pub len: SizeId,
    /// Where several trailing axes fill a texture row: the first of them, and their product.
    pub line: Option<(u8, SizeId)>,
}

impl Dims {
    pub fn axes(&self) -> &[SizeId] {
        &self.sizes[..self.rank.into()]
    }
}

/// A stored array that the pass reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub packing: Packing,
    pub pitch: SizeId,
    /// The first of two words that keep reads inside the texture: its last column and row, or on
    /// `Es2` the reciprocals of its width and height.
    pub bounds: u32,
    /// Whether it is at least as wide, and as high, as the target.
    pub covers_target: [bool; 2],
    /// For array textures, the base-2 logarithm of the rows in a layer.
    pub layer_shift: Option<Word>,
    /// For an array of several textures.
    pub windows: Option<Windows>,
}

/// The textures of one input that are bound, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Windows {
    pub count: usize,
    /// The first of the words that give each one's first row.
    pub first_rows: u32,
    /// A bound on those rows.
    pub most_rows: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Input(usize),
    /// An earlier step, computed on the spot: fusion.
    Step(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ArrayArg {
    pub origin: Origin,
    pub dims: Dims,
    /// If the array is broadcast, a bit for each of its axes that has length 1.
    pub stretched: Option<u8>,
    /// The stored form of the element outside the array, for [`BorderRule::Fill`].
    pub fill: [Word; 4],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    /// An `int`.
    Scalar(Word),
    Value([Word; 4]),
    Size(SizeId),
    Array(ArrayArg),
    Combiner(Box<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BorderRule {
    Clamp,
    Wrap,
    Reflect,
    Mirror,
    Fill,
    /// The kernel ignores whatever it reads outside. For the crate's own kernels.
    Unchecked,
}

/// What a scattered write does with the word that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Merge {
    Store,
    Add,
    Max,
}

/// A kernel, compared by identity.
#[derive(Clone, Debug)]
pub(crate) struct CodeRef(pub Rc<Code>);

impl PartialEq for CodeRef {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CodeRef {}

impl Hash for CodeRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

/// Bounds on a loop whose head is not constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LoopBounds {
    pub trips: Word,
    /// The counter's greatest magnitude.
    pub counter: u32,
}

/// One kernel with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub code: CodeRef,
    pub dims: Dims,
    pub args: Vec<Arg>,
    pub literals: SmallVec<[Word; 2]>,
    pub loops: Vec<LoopBounds>,
    pub border: BorderRule,
    pub edge_width: Word,
    /// Whether the step has the target's shape and is computed at the target's position.
    pub is_aligned: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pass {
    pub sizes: SmallVec<[Size; 6]>,
    pub inputs: SmallVec<[Input; 2]>,
    /// The last gives the pass's results.
    pub steps: Vec<Step>,
    /// Which of the last step's outputs are written, and how. All have the same lanes and span.
    pub targets: SmallVec<[(usize, Packing); 1]>,
    pub pitch: SizeId,
    /// The columns and rows of texels that an invocation writes. More than one needs a dispatch,
    /// and lets the texels share their fetches.
    pub block: [usize; 2],
    /// The work group size of a dispatch.
    pub group: Option<[usize; 2]>,
    /// Bounds on the targets' width and height.
    pub extent: [u32; 2],
    /// The first row of the page that is written.
    pub first_row: Word,
    /// Whether a dispatch writes all the layers of its targets, as if they were one tall page.
    pub is_layered: bool,
    /// If set, no texture is written. Each element is a place in a buffer and a value for it.
    pub merge: Option<Merge>,
    /// A bit for each axis along which aligned steps are known to stay off the border and the edge.
    pub interior: u8,
}

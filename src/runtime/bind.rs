//! A kernel bound to its arguments: checked at once, and run when its result is needed.

use std::rc::Rc;

use super::array::Contents;
use super::fusion::Footprint;
use super::{Array, Device, Words};
use crate::border::Border;
use crate::element::{ElementType, Stored};
use crate::error::Result;
use crate::lang::{Outputs, Param, ParamKind, Reads, Signature, Source};
use crate::layout::Layout;
use crate::lower::{Profile, Study};
use crate::pass::Merge;
use crate::scalar::{Constant, Type};
use crate::shape::Shape;

#[derive(Clone)]
pub(crate) enum Argument {
    Array(Array),
    /// A uniform.
    Value(Constant),
    /// An `int` that is printed in place. Each value makes a program of its own.
    Fixed(usize),
    /// An `int` uniform that is known not to be negative.
    Count(usize),
    /// A positive `int` that the kernel joins or splits indices by.
    Size(usize),
    Combiner(Rc<Study>),
}

pub(crate) type NamedArguments = Vec<(&'static str, Argument)>;

impl From<&Array> for Argument {
    fn from(array: &Array) -> Self {
        Self::Array(array.clone())
    }
}

impl Argument {
    pub fn kind(&self) -> ParamKind {
        match self {
            Self::Array(array) => ParamKind::Array(array.element()),
            Self::Value(value) => ParamKind::Value(value.ty),
            Self::Fixed(_) | Self::Count(_) | Self::Size(_) => ParamKind::Value(Type::INT),
            Self::Combiner(study) => {
                ParamKind::Combiner(study.code.signature.params[0].kind.element().value())
            }
        }
    }

    fn constant(&self) -> Option<Constant> {
        match *self {
            Self::Value(value) => Some(value),
            Self::Fixed(n) | Self::Count(n) | Self::Size(n) => Some(Constant::splat(Type::INT, n as u32)),
            Self::Array(_) | Self::Combiner(_) => None,
        }
    }
}

pub(crate) struct Job {
    /// The call that a user's kernel came through.
    operation: Option<&'static str>,
    pub(super) study: Rc<Study>,
    /// One for each of the kernel's parameters, of its type.
    pub(super) args: Vec<Argument>,
    pub(super) shape: Shape,
    /// The element of the first output.
    element: ElementType,
    /// `None` for the crate's own kernels, which ignore what they read outside an array.
    pub(super) border: Option<Border>,
    /// Whether its reads by index take each element about once, so that fusing repeats no work.
    pub(super) reads_once: bool,
    /// The texels that an invocation should write, on the tier that can write several.
    pub(super) block: [usize; 2],
    pub(super) profile: Rc<Profile>,
    pub(super) footprint: Footprint,
}

impl Job {
    fn new(study: Rc<Study>, args: Vec<Argument>, shape: Shape) -> Result<Self> {
        let profile = study.profile(&|param| args[param].constant())?;
        let element = study.code.signature.outputs.elements().next().expect("a bound kernel has an output");
        Ok(Self {
            operation: None,
            study,
            args,
            shape,
            element,
            border: None,
            reads_once: true,
            block: [1, 1],
            profile,
            footprint: Footprint::default(),
        })
    }

    /// One of the crate's own kernels. Its author answers for the shapes.
    pub fn internal(
        device: &Device,
        source: Source,
        args: NamedArguments,
        shape: Shape,
        output: ElementType,
    ) -> Result<Self> {
        Self::internal_as(device, source, args, shape, output, |element| element)
    }

    /// As [`Self::internal`], for a kernel that only moves elements. It sees them as integers, so
    /// it changes no bit and decodes nothing.
    pub fn moving(
        device: &Device,
        source: Source,
        args: NamedArguments,
        shape: Shape,
        output: ElementType,
    ) -> Result<Self> {
        Self::internal_as(device, source, args, shape, output, |element| {
            if element.component == output.component { element.raw() } else { element }
        })
    }

    fn internal_as(
        device: &Device,
        source: Source,
        args: NamedArguments,
        shape: Shape,
        element: ElementType,
        seen_as: impl Fn(ElementType) -> ElementType,
    ) -> Result<Self> {
        let param = |(name, arg): &(&'static str, Argument)| match arg.kind() {
            ParamKind::Array(element) => {
                Param { name: (*name).into(), kind: ParamKind::Array(seen_as(element)) }
            }
            kind => Param { name: (*name).into(), kind },
        };
        let signature = Signature {
            params: args.iter().map(param).collect(),
            outputs: Outputs::Returned(seen_as(element)),
        };
        let args = args.into_iter().map(|(_, arg)| arg).collect();
        Ok(Self { element, ..Self::new(device.kernel(source, signature)?, args, shape)? })
    }

    /// The same elements in another layout, pending.
    #[track_caller]
    pub(super) fn copy(array: &Array, layout: Layout) -> Result<Array> {
        let (device, args) = (array.device(), vec![("x", array.into())]);
        Self::moving(device, Source::internal("x", &[]), args, array.shape, array.element())?
            .defer_as(device, layout)
    }

    /// What a profile calls it.
    pub(super) fn name(&self) -> &'static str {
        self.operation.unwrap_or_else(|| self.study.code.source.algorithm())
    }

    /// Marks one of the crate's own kernels as reading some elements many times.
    pub fn rereading(self) -> Self {
        Self { reads_once: false, ..self }
    }

    /// Has each invocation compute this many columns and rows of texels, so that they share their
    /// reads. This holds where the tier allows, and for several rows only if the result's rows are
    /// its texture's.
    pub fn in_blocks(self, block: [usize; 2]) -> Self {
        Self { block, ..self }
    }

    /// A user's kernel. `shape` is the result's, if the user set it.
    pub fn checked(
        operation: &'static str,
        study: Rc<Study>,
        args: Vec<Argument>,
        shape: Option<Shape>,
        border: Border,
    ) -> Result<Self> {
        let mut job = Self {
            operation: Some(operation),
            border: Some(border),
            reads_once: false,
            ..Self::new(study, args, Shape::SCALAR)?
        };
        job.shape = job.result_shape(operation, shape)?;
        job.check_reads(operation)?;
        Ok(job)
    }

    /// Each array argument, with its name and how it is read.
    pub(super) fn arrays(&self) -> impl Iterator<Item = (&Array, &str, &Reads)> {
        let code = &self.study.code;
        self.args.iter().enumerate().filter_map(|(param, arg)| match arg {
            Argument::Array(array) => {
                Some((array, &*code.signature.params[param].name, &code.usage.reads[param]))
            }
            _ => None,
        })
    }

    /// The layout for an output. Element-wise work keeps its input's, so that texels line up.
    fn layout(&self, device: &Device, element: ElementType) -> Layout {
        let len = self.shape.count();
        let is_plain = |(array, _, reads): (&Array, &str, &Reads)| {
            !reads.as_neighbour && !reads.by_index && (array.len() == len || array.len() == 1)
        };
        let model = self.arrays().find(|(array, _, reads)| reads.in_place && array.len() == len);
        (model.filter(|_| self.arrays().all(is_plain)))
            .and_then(|(array, ..)| device.storage.compact_with_pitch(element, len, array.pitch()))
            .unwrap_or_else(|| device.storage.layout(element, &self.shape))
    }

    /// The result of a kernel with one output. It is computed when something needs it.
    pub fn defer(self, device: &Rc<Device>) -> Result<Array> {
        let layout = self.layout(device, self.element);
        self.defer_as(device, layout)
    }

    /// As [`Self::defer`], with `pitch` elements in a texture row if that fits one page.
    pub fn defer_with_pitch(self, device: &Rc<Device>, pitch: usize) -> Result<Array> {
        match device.storage.in_one_page(self.element, self.shape.count(), pitch) {
            Some(layout) => self.defer_as(device, layout),
            None => self.defer(device),
        }
    }

    fn defer_as(mut self, device: &Rc<Device>, layout: Layout) -> Result<Array> {
        let shape = self.shape;
        if layout.len == 0 {
            return Ok(Array::new(device, shape, layout, Contents::Empty));
        }
        self.bound_footprint(device)?;
        let may_be_refused = self.may_be_refused(device);
        let array = Array::new(device, shape, layout, Contents::Pending(Rc::new(self)));
        if may_be_refused {
            array.eval()?;
        }
        Ok(array)
    }

    /// Runs a kernel whose result is a `uvec2`: a place in `words`, and a value to merge into it. A
    /// place past their end is skipped.
    pub fn scatter(mut self, device: &Rc<Device>, words: &Words, merge: Merge) -> Result<()> {
        self.bound_footprint(device)?;
        device.execute_scattered(&self, self.layout(device, u32::TYPE), words, merge)
    }

    /// Computes every output now.
    pub fn run_all(mut self, device: &Rc<Device>) -> Result<Vec<Array>> {
        let outputs = &self.study.code.signature.outputs;
        let layouts: Vec<Layout> = outputs.elements().map(|element| self.layout(device, element)).collect();
        let mut contents = vec![Contents::Empty; layouts.len()];
        let mut waiting: Vec<(usize, Layout)> =
            layouts.iter().copied().enumerate().filter(|output| output.1.len > 0).collect();
        self.bound_footprint(device)?;
        // Outputs share a pass if the same texel of each holds the same elements.
        while let Some(&(_, first)) = waiting.first() {
            let geometry = |layout: &Layout| (layout.pitch, layout.packing.lanes(), layout.packing.span());
            let alike = waiting.extract_if(.., |output| geometry(&output.1) == geometry(&first));
            let group: Vec<(usize, Layout)> = alike.take(device.info.max_outputs).collect();
            for (textures, (output, _)) in device.execute(&self, &group)?.into_iter().zip(group) {
                contents[output] = Contents::Stored(Rc::new(textures));
            }
        }
        Ok(layouts
            .into_iter()
            .zip(contents)
            .map(|(layout, contents)| Array::new(device, self.shape, layout, contents))
            .collect())
    }
}

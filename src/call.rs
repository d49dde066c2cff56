//! One call of an expression or a kernel.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use crate::argument::Arg;
use crate::array::GpuArray;
use crate::border::Border;
use crate::element::{Element, ElementType};
use crate::error::{Error, Result};
#[cfg(doc)]
use crate::kernel::Kernel;
use crate::lang::{self, Param, Signature, Source};
use crate::runtime::{Argument, Array, Device, Job};
use crate::shape::Shape;

/// An expression or a kernel, collecting its arguments.
///
/// Made by [`Context::expr`](crate::Context::expr) and [`Kernel::call`]. Mistakes are reported by
/// the method that runs it.
#[derive(Clone)]
#[must_use = "a call does nothing until `run`"]
pub struct Call {
    pub(crate) operation: &'static str,
    callee: Callee,
    args: Given,
    shape: Option<Result<Shape>>,
    border: Border,
}

#[derive(Clone)]
pub(crate) enum Callee {
    /// Its parameters are whatever is passed.
    Expression(Rc<Device>, Source),
    Kernel(Rc<dyn Declared>),
}

/// Arguments as a call collects them.
pub(crate) type Given = Vec<(Cow<'static, str>, Argument)>;

/// A kernel whose parameters were declared before the call.
pub(crate) trait Declared {
    fn device(&self) -> &Rc<Device>;
    /// The outputs that have names.
    fn outputs(&self) -> &[(String, ElementType)];
    fn run(&self, args: Given, shape: Option<Shape>, border: Border, element: ElementType) -> Result<Array>;
    /// Gives each of the outputs that have names, of which there must be some.
    fn run_all(&self, args: Given, shape: Option<Shape>, border: Border) -> Result<Vec<Array>>;
}

impl Call {
    pub(crate) fn new(operation: &'static str, callee: Callee) -> Self {
        Self { operation, callee, args: Vec::new(), shape: None, border: Border::default() }
    }

    /// Passes an array, a scalar or a vector under this name. An array is taken as it is now.
    pub fn arg(self, name: &str, value: impl Arg) -> Self {
        self.with(name.to_owned(), value.pass().0)
    }

    pub(crate) fn with(mut self, name: impl Into<Cow<'static, str>>, value: Argument) -> Self {
        self.args.push((name.into(), value));
        self
    }

    /// Sets the result's shape. Without this, it is the broadcast of the arrays that are read in
    /// place or as neighbours.
    pub fn shape(mut self, shape: &[usize]) -> Self {
        self.shape = Some(Shape::new(shape));
        self
    }

    /// Sets what reads outside an array give. The default is [`Border::Clamp`].
    pub fn border(mut self, border: Border) -> Self {
        self.border = border;
        self
    }

    /// Checks the call and gives its result, which is computed when something needs it.
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, [`Error::Argument`] for an argument that is
    /// missing, unknown, repeated or mistyped, and [`Error::Shape`] if shapes do not broadcast.
    pub fn run<T: Element>(self) -> Result<GpuArray<T>> {
        self.run_untyped(T::TYPE).map(GpuArray::new)
    }

    pub(crate) fn run_untyped(self, element: ElementType) -> Result<Array> {
        let Self { operation, border, .. } = self;
        let shape = self.shape.clone().transpose()?;
        self.check_devices()?;
        match self.callee {
            Callee::Expression(device, source) => {
                let (params, args) =
                    self.args.into_iter().map(|(name, arg)| (Param { name, kind: arg.kind() }, arg)).unzip();
                let study =
                    device.kernel(source, Signature { params, outputs: lang::Outputs::Returned(element) })?;
                Job::checked(operation, study, args, shape, border)?.defer(&device)
            }
            Callee::Kernel(kernel) => kernel.run(self.args, shape, border, element),
        }
    }

    /// Runs the call `steps` times, passing `start` as `name` and then each result in its place.
    ///
    /// Two textures take turns, so a step allocates, compiles and reads back nothing. The steps are
    /// submitted now; the host waits only as much as keeps the driver's queue bounded.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let start = ctx.upload(&[1, 0, 0, 0])?;
    /// let pascal = ctx.expr("u + u(-1)").border(glarray::Border::Constant(0.0)).iterate("u", &start, 3)?;
    /// assert_eq!(pascal.to_vec()?, [1, 3, 3, 1]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), even for no steps, and [`Error::Shape`] if the result's shape is not
    /// that of `start`.
    pub fn iterate<T: Element>(&self, name: &str, start: &GpuArray<T>, steps: usize) -> Result<GpuArray<T>> {
        // What is the same in every step is computed once.
        for (_, arg) in &self.args {
            if let Argument::Array(array) = arg {
                array.eval()?;
            }
        }
        let call = Self { shape: self.shape.clone().or(Some(Shape::new(start.shape()))), ..self.clone() };
        let step = |state: GpuArray<T>| call.clone().arg(name, state).run::<T>();
        let mut state = step(start.clone())?;
        if state.shape() != start.shape() {
            let problem =
                format!("`{name}` has shape {:?}, but the result has {:?}", start.shape(), state.shape());
            return Err(Error::shape("iterate", problem));
        }
        if steps == 0 {
            return Ok(start.clone());
        }
        for _ in 1..steps {
            state.eval()?;
            state = step(state)?;
        }
        state.eval()?;
        Ok(state)
    }

    /// Runs the call now, and gives the GLSL ES that was generated for it, with any pending work
    /// that fused into it. A stencil has two shaders, for its interior and its rim.
    ///
    /// For a kernel with several outputs, see [`PassProfile::shaders`](crate::PassProfile::shaders).
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let source = ctx.expr("sqrt(x)").arg("x", &ctx.upload(&[4.0f32])?).generated_source::<f32>()?;
    /// assert!(source.starts_with("#version") && source.contains("sqrt("));
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and [`Error::Shape`] for an empty result, which needs no shader.
    pub fn generated_source<T: Element>(self) -> Result<String> {
        let (device, operation) = (self.device().clone(), self.operation);
        let (_, mut profile) = device.profile(|| self.run_untyped(T::TYPE)?.eval())?;
        let pass = profile
            .passes
            .pop()
            .ok_or_else(|| Error::shape(operation, "the result is empty, so no shader runs"))?;
        Ok(pass.shaders.join("\n"))
    }

    /// Runs a kernel that has named outputs. They share one pass where the device allows.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and [`Error::Argument`] if no output is named.
    pub fn run_all(self) -> Result<Outputs> {
        self.check_devices()?;
        match &self.callee {
            Callee::Kernel(kernel) if !kernel.outputs().is_empty() => {
                let arrays = kernel.run_all(self.args, self.shape.transpose()?, self.border)?;
                Ok(Outputs(kernel.outputs().iter().map(|(name, _)| name.clone()).zip(arrays).collect()))
            }
            _ => Err(Error::argument(
                "run_all",
                "needs a kernel with named outputs; use `run` for a returned value",
            )),
        }
    }

    fn device(&self) -> &Rc<Device> {
        match &self.callee {
            Callee::Expression(device, _) => device,
            Callee::Kernel(kernel) => kernel.device(),
        }
    }

    fn check_devices(&self) -> Result<()> {
        let device = self.device();
        self.args.iter().try_for_each(|(name, arg)| match arg {
            Argument::Array(array) => {
                array.check_device(device, || format!("the array `{name}` given to `{}`", self.operation))
            }
            _ => Ok(()),
        })
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.args.iter().map(|(name, _)| name).collect();
        f.debug_struct("Call").field("args", &names).field("border", &self.border).finish_non_exhaustive()
    }
}

/// The results of [`Call::run_all`], by name.
#[derive(Clone)]
pub struct Outputs(Vec<(String, Array)>);

impl Outputs {
    /// The output with this name.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if there is none, or it has another element type.
    pub fn take<T: Element>(&self, name: &str) -> Result<GpuArray<T>> {
        let Some((_, array)) = self.0.iter().find(|output| output.0 == name) else {
            return Err(Error::argument(name, format!("is not an output; the outputs are {self:?}")));
        };
        if array.element() != T::TYPE {
            return Err(Error::argument(
                name,
                format!("is an output of {}, not of {}", array.element(), T::TYPE),
            ));
        }
        Ok(GpuArray::new(array.clone()))
    }
}

impl fmt::Debug for Outputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}

//! A user's kernel: declared once, checked once, and called many times.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::argument::Uniform;
use crate::border::Border;
use crate::call::{Call, Callee, Declared, Given};
use crate::context::Context;
use crate::element::{Element, ElementType};
use crate::error::{Error, Result};
use crate::lang::{self, Outputs, Param, ParamKind, Signature, Source, Text};
use crate::lower::Study;
use crate::runtime::{Argument, Array, Device, Fragment, Job};
use crate::shape::{MAX_LEN, Shape};

const OPERATION: &str = "kernel call";

/// A function that is run for each element of its result, with typed, named arguments.
///
/// ```
/// use glarray::{Context, GpuArray, Kernel};
///
/// let ctx = Context::new()?;
/// let polynomial = Kernel::builder()
///     .input::<f32>("x")
///     .input::<f32>("coefficients")
///     .uniform::<i32>("degree")
///     .body(
///         "float sum = 0.0;
///          for (int k = degree; k >= 0; k--) sum = sum * x + coefficients.at(k);
///          return sum;",
///     )
///     .build(&ctx)?;
/// let y: GpuArray<f32> = polynomial
///     .call()
///     .arg("x", &ctx.upload(&[0.0f32, 1.0, 2.0])?)
///     .arg("coefficients", &ctx.upload(&[1.0f32, 0.0, 3.0])?)
///     .arg("degree", 2)
///     .run()?;
/// assert_eq!(y.to_vec()?, [1.0, 4.0, 13.0]);
/// # Ok::<(), glarray::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel(Rc<Built>);

struct Built {
    device: Rc<Device>,
    signature: Signature,
    /// Each parameter's position, by name.
    positions: FxHashMap<Cow<'static, str>, usize>,
    form: Form,
}

enum Form {
    /// The source, and its checked form for each result type that has been asked for.
    Body(Source, RefCell<Vec<(ElementType, Rc<Study>)>>),
    Fragment(Fragment),
}

/// Declares a [`Kernel`]. Mistakes are reported by [`build`](Self::build).
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to get the kernel"]
pub struct KernelBuilder {
    params: Vec<Param>,
    outputs: Vec<(String, ElementType)>,
    functions: Vec<Text>,
    body: Option<Text>,
    edge: Option<(usize, Text)>,
    fragment: Option<Text>,
}

impl KernelBuilder {
    /// Declares an array argument.
    pub fn input<T: Element>(self, name: &str) -> Self {
        self.param(name, ParamKind::Array(T::TYPE))
    }

    /// Declares a scalar or vector argument. A new value compiles nothing.
    pub fn uniform<T: Uniform>(self, name: &str) -> Self {
        self.param(name, ParamKind::Value(T::TYPE))
    }

    fn param(mut self, name: &str, kind: ParamKind) -> Self {
        self.params.push(Param { name: name.to_owned().into(), kind });
        self
    }

    /// Declares an output that the body assigns by name, in place of returning a value.
    ///
    /// ```
    /// # use glarray::{Context, Kernel};
    /// # let ctx = Context::new()?;
    /// let split = Kernel::builder()
    ///     .input::<f32>("x")
    ///     .output::<i32>("whole")
    ///     .output::<f32>("rest")
    ///     .body("whole = int(x); rest = x - float(whole);")
    ///     .build(&ctx)?;
    /// let parts = split.call().arg("x", &ctx.upload(&[2.5f32])?).run_all()?;
    /// assert_eq!(parts.take::<i32>("whole")?.item()?, 2);
    /// assert_eq!(parts.take::<f32>("rest")?.item()?, 0.5);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    pub fn output<T: Element>(mut self, name: &str) -> Self {
        self.outputs.push((name.to_owned(), T::TYPE));
        self
    }

    /// Adds helper functions and constants. Each call adds to those before.
    pub fn functions(mut self, source: &str) -> Self {
        self.functions.push(Text::new("functions", source));
        self
    }

    /// Sets what is run for each element: an expression, or statements.
    pub fn body(mut self, source: &str) -> Self {
        self.body = Some(Text::new("body", source));
        self
    }

    /// Sets another body for the outer ring of the result, `width` cells wide along every axis.
    pub fn edge(mut self, width: usize, source: &str) -> Self {
        self.edge = Some((width.min(MAX_LEN), Text::new("edge", source)));
        self
    }

    /// In place of a body, sets a whole GLSL ES 1.00 or 3.00 fragment shader.
    ///
    /// The driver compiles it as it is, so the numerical contract does not cover it. Inputs are
    /// its `sampler2D` uniforms, and it gets the varying `vec2 tex_coord`, from 0 to 1 with row 0
    /// at `y = 0`. Inputs and the result have two axes, and hold [`Rgba8`](crate::Rgba8) or, where
    /// [`has_float_targets`](crate::DeviceInfo::has_float_targets), `[f32; 4]`. The result has the
    /// shape of the first input, unless [`Call::shape`] sets it.
    ///
    /// ```
    /// # use glarray::{Context, GpuArray, Kernel, Rgba8};
    /// # let ctx = Context::new()?;
    /// let swap = Kernel::builder()
    ///     .input::<Rgba8>("picture")
    ///     .fragment(
    ///         "precision mediump float;
    ///          uniform sampler2D picture;
    ///          varying vec2 tex_coord;
    ///          void main() { gl_FragColor = texture2D(picture, tex_coord).bgra; }",
    ///     )
    ///     .build(&ctx)?;
    /// let pixel = ctx.upload_shaped(&[Rgba8([1, 2, 3, 4])], &[1, 1])?;
    /// let swapped: GpuArray<Rgba8> = swap.call().arg("picture", &pixel).run()?;
    /// assert_eq!(swapped.item()?, Rgba8([3, 2, 1, 4]));
    /// # Ok::<(), glarray::Error>(())
    /// ```
    pub fn fragment(mut self, source: &str) -> Self {
        self.fragment = Some(Text::new("fragment", source));
        self
    }

    /// Checks the kernel, and ties it to a context.
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, and [`Error::Argument`] for a bad or repeated
    /// name, or unless exactly one of `body` and `fragment` is set.
    pub fn build(self, ctx: &Context) -> Result<Kernel> {
        let Self { params, outputs, functions, edge, .. } = self;
        let is_plain = functions.is_empty() && edge.is_none() && outputs.len() <= 1;
        let outputs = if outputs.is_empty() { Outputs::Undecided } else { Outputs::Named(outputs) };
        let (device, signature) = (ctx.device.clone(), Signature { params, outputs });
        let form = match (self.body, self.fragment) {
            (Some(body), None) => {
                let source = Source { functions, body, edge, ..Source::user("") };
                device.kernel(source.clone(), signature.clone())?;
                Form::Body(source, RefCell::default())
            }
            (None, Some(text)) if is_plain => {
                lang::check_names(&signature)?;
                Form::Fragment(Fragment::new(&device, text, &signature.params)?)
            }
            (None, None) => {
                return Err(Error::argument(
                    "body",
                    "is missing; a kernel needs `.body(..)` or `.fragment(..)`",
                ));
            }
            (_, Some(_)) => {
                let problem = "is a whole shader with one output; it takes no `body`, `functions` or `edge`";
                return Err(Error::argument("fragment", problem));
            }
        };
        let positions = signature.params.iter().map(|param| param.name.clone()).zip(0..).collect();
        Ok(Kernel(Rc::new(Built { device, signature, positions, form })))
    }
}

impl Kernel {
    /// Starts declaring a kernel.
    pub fn builder() -> KernelBuilder {
        KernelBuilder::default()
    }

    /// Starts a call, on the context that the kernel was built for.
    pub fn call(&self) -> Call {
        Call::new(OPERATION, Callee::Kernel(self.0.clone()))
    }
}

impl Declared for Built {
    fn device(&self) -> &Rc<Device> {
        &self.device
    }

    fn outputs(&self) -> &[(String, ElementType)] {
        self.signature.outputs.named()
    }

    fn run(&self, args: Given, shape: Option<Shape>, border: Border, element: ElementType) -> Result<Array> {
        match self.outputs() {
            [(name, declared)] if *declared != element => {
                return Err(Error::argument(name, format!("is an output of {declared}, not of {element}")));
            }
            [_, _, ..] => {
                return Err(Error::argument("run", "gives one array; use `run_all` for several outputs"));
            }
            _ => {}
        }
        self.start(args, shape, border, element, |job| job.defer(self.device()), |array| array)
    }

    fn run_all(&self, args: Given, shape: Option<Shape>, border: Border) -> Result<Vec<Array>> {
        self.start(
            args,
            shape,
            border,
            self.outputs()[0].1,
            |job| job.run_all(self.device()),
            |array| vec![array],
        )
    }
}

impl Built {
    /// Puts named arguments in the order of the parameters.
    fn match_args(&self, given: Given) -> Result<Vec<Argument>> {
        let params = &self.signature.params;
        let mut args = vec![None; params.len()];
        for (name, arg) in given {
            let Some(&index) = self.positions.get(&*name) else {
                return Err(Error::argument(&name, format!("is not an argument of this kernel, {self:?}")));
            };
            let (wanted, found) = (params[index].kind, arg.kind());
            if wanted != found {
                return Err(Error::argument(
                    &name,
                    format!("is declared as {}, but was given {}", describe(wanted), describe(found)),
                ));
            }
            if args[index].replace(arg).is_some() {
                return Err(Error::argument(&name, "is given twice"));
            }
        }
        let missing = |Param { name, kind }: &Param| {
            Error::argument(name, format!("is missing; pass {} with `.arg`", describe(*kind)))
        };
        args.into_iter().zip(params).map(|(arg, param)| arg.ok_or_else(|| missing(param))).collect()
    }

    /// Binds a body and hands it to `finish`, or draws a fragment shader and hands that to `drawn`.
    fn start<R>(
        &self,
        args: Given,
        shape: Option<Shape>,
        border: Border,
        element: ElementType,
        finish: impl FnOnce(Job) -> Result<R>,
        drawn: impl FnOnce(Array) -> R,
    ) -> Result<R> {
        let args = self.match_args(args)?;
        let Built { device, signature, form, .. } = self;
        let (source, studies) = match form {
            Form::Body(source, studies) => (source, studies),
            Form::Fragment(fragment) => {
                return fragment.run(device, &signature.params, &args, shape, element).map(drawn);
            }
        };
        let known = studies.borrow().iter().find(|known| known.0 == element).map(|known| known.1.clone());
        let study = match known {
            Some(study) => study,
            None => {
                let mut signature = signature.clone();
                if signature.outputs == Outputs::Undecided {
                    signature.outputs = Outputs::Returned(element);
                }
                let study = device.kernel(source.clone(), signature)?;
                studies.borrow_mut().push((element, study.clone()));
                study
            }
        };
        finish(Job::checked(OPERATION, study, args, shape, border)?)
    }
}

fn describe(kind: ParamKind) -> String {
    match kind {
        ParamKind::Array(element) => format!("an array of {element}"),
        other => format!("a uniform {}", other.element()),
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Built {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.signature.params.iter().map(|param| &*param.name).collect();
        write!(f, "Kernel({})", names.join(", "))
    }
}

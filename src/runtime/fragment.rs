//! A user's whole fragment shader, given to the driver as it is.

use std::cell::Cell;
use std::rc::Rc;

use super::array::Contents;
use super::pace::seconds_for_each;
use super::programs::Linked;
use super::{Argument, Array, Device, Job};
use crate::element::{Component, ElementType};
use crate::error::{Error, Result};
use crate::gl::{Current, Output, Stages, Texture, Work};
use crate::lang::{Param, ParamKind, Span, Text};
use crate::layout::{Layout, Rect};
use crate::shape::Shape;
use crate::tier::Tier;

const OPERATION: &str = "fragment";
/// A picture up to this size is drawn without timing the shader first.
const UNTIMED_TEXELS: usize = 1 << 12;

pub(crate) struct Fragment {
    text: Text,
    is_es3: bool,
    /// The time for one texel. The crate cannot count this shader's operations, so it is timed.
    seconds: Cell<Option<f64>>,
}

impl Fragment {
    /// Compiles the shader, and checks its uniforms against `params`.
    pub fn new(device: &Rc<Device>, text: Text, params: &[Param]) -> Result<Self> {
        text.check_length()?;
        if !device.info.has_exact_floats {
            log::warn!(
                "{} computes in low precision, whatever a fragment shader declares",
                device.info.renderer
            );
        }
        let version = text
            .content
            .lines()
            .find_map(|line| line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("version"));
        let is_es3 = version.is_some_and(|version| !version.trim_start().starts_with("100"));
        if is_es3 && device.info.tier == Tier::Es2 {
            return Err(Error::Unsupported(
                "a fragment shader in GLSL ES 3.00 needs tier es3; this context is on es2".into(),
            ));
        }
        for param in params {
            if let ParamKind::Array(element) = param.kind {
                check_element(device, element, &param.name)?;
            }
        }
        let fragment =
            Self { text: Text::new(text.part, &for_driver(&text.content)), is_es3, seconds: Cell::new(None) };
        let linked = fragment.link(device, &device.gl.current()?)?;
        for uniform in linked.program.uniforms.iter().filter(|uniform| !uniform.name.starts_with("gl_")) {
            let wanted = match uniform.ty {
                _ if uniform.len > 1 => "an array, which a kernel cannot set".to_owned(),
                Some(ty) => format!("a {ty}; declare it with `.uniform` of that type"),
                None if uniform.is_sampler => "a sampler2D; declare it with `.input`".to_owned(),
                None => "of a type that a kernel cannot set".to_owned(),
            };
            let is_declared =
                params.iter().filter(|param| param.name == uniform.name).any(|param| match param.kind {
                    ParamKind::Value(ty) => uniform.ty == Some(ty) && uniform.len == 1,
                    _ => uniform.is_sampler && uniform.len == 1,
                });
            if !is_declared {
                return Err(Error::argument(&uniform.name, format!("in the fragment shader is {wanted}")));
            }
        }
        Ok(fragment)
    }

    fn link(&self, device: &Device, gl: &Current) -> Result<Rc<Linked>> {
        device
            .link(gl, Stages::Fragment(&self.text.content, self.is_es3))?
            .map_err(|log| self.rejection(&log))
    }

    /// Sets each line of the driver's log under the line of source that it names.
    fn rejection(&self, log: &str) -> Error {
        let source = &self.text.content;
        let mut offset = 0;
        let lines: Vec<Span> = (source.split_inclusive('\n'))
            .map(|line| {
                offset += line.len();
                let start = offset - line.trim_start().len();
                Span { text: 0, start, end: start + line.trim().len() }
            })
            .collect();
        let place = |entry: &str| lines.get(line_number(entry)?.checked_sub(1)?).copied();
        let mut message = "the driver rejected the fragment shader:".to_owned();
        for entry in log.lines().map(str::trim).filter(|entry| !entry.is_empty()) {
            message += &format!("\n{entry}");
            if let Some(span) = place(entry) {
                message += &format!("\n  | {}", &source[span.start..span.end]);
            }
        }
        let hint = "the shader is GLSL ES 1.00 or 3.00 as the driver reads it, and is given `vec2 tex_coord`";
        self.text.error(log.lines().find_map(place).unwrap_or_default().fault(message, hint))
    }

    /// Draws the shader over a new array. `args` has one entry of the right kind for each of `params`.
    pub fn run(
        &self,
        device: &Rc<Device>,
        params: &[Param],
        args: &[Argument],
        shape: Option<Shape>,
        element: ElementType,
    ) -> Result<Array> {
        check_element(device, element, "the result")?;
        let mut inputs = Vec::new();
        for (param, arg) in params.iter().zip(args) {
            if let Argument::Array(array) = arg {
                inputs.push((&*param.name, as_picture(OPERATION, array, &param.name)?));
            }
        }
        let shape = shape.or(inputs.first().map(|input| input.1.shape));
        let shape = shape.ok_or_else(|| {
            Error::shape(OPERATION, "there is no input, so set the result's shape with `.shape(..)`")
        })?;
        let layout = picture_layout(OPERATION, device, element, shape, "the result")?;
        if layout.len == 0 {
            return Ok(Array::new(device, shape, layout, Contents::Empty));
        }
        let textures = (inputs.iter())
            .map(|(name, array)| {
                array.textures()?.ok_or_else(|| Error::shape(OPERATION, format!("`{name}` is empty")))
            })
            .collect::<Result<Vec<_>>>()?;
        let target = device.allocate(&layout)?;

        let gl = device.gl.current()?;
        let linked = self.link(device, &gl)?;
        gl.use_program(&linked.program)?;
        let mut bound: Vec<&Texture> = Vec::new();
        for ((name, _), textures) in inputs.iter().zip(&textures) {
            if let Some(sampler) = linked.program.uniform(name) {
                gl.set_sampler(sampler, bound.len());
                bound.push(&textures[0]);
            }
        }
        for (param, arg) in params.iter().zip(args) {
            if let (Some(uniform), Argument::Value(value)) = (linked.program.uniform(&param.name), arg) {
                gl.set_constant(uniform, value);
            }
        }
        let (targets, region) = (&[target[0].first_layer()], layout.whole());
        let work = Work {
            inputs: &bound,
            output: Output::Layers(targets),
            region,
            group: None,
            viewport: Some(region),
        };
        let per_texel = device.pace.operations_in(self.seconds_for_a_texel(&gl, work)?);
        // A discarded fragment must not show what the pooled texture held, nor look like a lost draw.
        if self.text.content.contains("discard") {
            gl.clear(targets[0])?;
            linked.is_proven.set(true);
        }
        let _pass = device.start_pass(OPERATION, shape, 1);
        device.submit(&gl, &linked, work, per_texel, |_| {})?;
        // No specification asks for this, but softpipe's dispatches otherwise read stale texels.
        gl.barrier();
        device.end_pass(&gl, std::slice::from_ref(&target))?;
        Ok(Array::new(device, shape, layout, Contents::Stored(Rc::new(target))))
    }

    /// Times the first large picture's middle rows. Zero until there has been one.
    fn seconds_for_a_texel(&self, gl: &Current, work: Work) -> Result<f64> {
        let whole = work.region;
        if self.seconds.get().is_none() && whole.texels() > UNTIMED_TEXELS {
            let draw = |height| {
                gl.run(Work { region: Rect { y: (whole.height - height) / 2, height, ..whole }, ..work })
            };
            self.seconds.set(Some(seconds_for_each(gl, [1, whole.height], draw)? / whole.width as f64));
        }
        Ok(self.seconds.get().unwrap_or(0.0))
    }
}

/// GLSL wants `#version` on the very first line, which a Rust raw string seldom gives it. Blank
/// lines before it are moved after it, so that later lines keep their numbers.
fn for_driver(source: &str) -> String {
    let text = source.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    match text.split_once('\n').filter(|_| text.starts_with("#version")) {
        Some((version, rest)) => {
            let skipped = source[..source.len() - text.len()].matches('\n').count();
            format!("{version}\n{}{rest}", "\n".repeat(skipped))
        }
        None => source.trim_start_matches('\u{feff}').to_owned(),
    }
}

/// The line in a log entry such as Mesa's `0:7(2): error`, ANGLE's `ERROR: 0:7:` or NVIDIA's `0(7) :`.
fn line_number(entry: &str) -> Option<usize> {
    entry.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).nth(1)?.parse().ok()
}

pub(super) fn check_element(device: &Device, element: ElementType, name: &str) -> Result<()> {
    match (element.component, element.width) {
        (Component::Unorm8, _) => Ok(()),
        (Component::F32, 4) if device.info.has_float_targets => Ok(()),
        (Component::F32, 4) => Err(Error::Unsupported(format!(
            "`{name}` holds [f32; 4], which can be a picture only on a device and tier with float targets"
        ))),
        _ => Err(Error::argument(
            name,
            format!("holds {element}, but a fragment shader works on Rgba8 or [f32; 4]"),
        )),
    }
}

/// One element to a texel and one row to a row.
pub(super) fn picture_layout(
    operation: &'static str,
    device: &Device,
    element: ElementType,
    shape: Shape,
    name: &str,
) -> Result<Layout> {
    let &[_, columns] = &shape[..] else {
        return Err(Error::shape(
            operation,
            format!("`{name}` has shape {shape:?}, but a picture needs two axes"),
        ));
    };
    device.storage.in_one_page(element, shape.count(), columns.max(1)).ok_or_else(|| {
        let side = device.storage.max_side;
        Error::Limit(format!(
            "`{name}` has shape {shape:?}, but a picture must fit one texture, of up to {side} x {side} texels"
        ))
    })
}

/// The array in its [`picture_layout`], copied if it is laid out otherwise.
pub(super) fn as_picture(operation: &'static str, array: &Array, name: &str) -> Result<Array> {
    let layout = picture_layout(operation, array.device(), array.element(), array.shape, name)?;
    if layout == array.node.layout { Ok(array.clone()) } else { Job::copy(array, layout) }
}

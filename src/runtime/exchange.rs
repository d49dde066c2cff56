//! Copies between arrays and an app's own textures.

use std::rc::Rc;

use super::array::Contents;
use super::fragment::{as_picture, check_element, picture_layout};
use super::programs::Linked;
use super::{Array, Device};
use crate::element::{ElementType, Rgba8, Stored};
use crate::error::{Error, Result};
use crate::gl::{Current, Output, Stages, Texture, Work};
use crate::layout::{Layout, Rect};
use crate::scalar::{Scalar, Type};
use crate::shape::Shape;
use crate::tier::Tier;

const BODY: &str = include_str!("../../shaders/copy.frag");
/// What `BODY` needs before it in GLSL ES 1.00, whose colours are only mediump, and in 3.00.
const HEADERS: [&str; 2] = [
    concat!(
        include_str!("../../shaders/es2/precision.glsl"),
        "#define IN varying\n#define SAMPLE texture2D\n#define COLOR gl_FragColor\n"
    ),
    "#version 300 es\nprecision highp float;\nprecision highp sampler2D;\n\
     #define IN in\n#define SAMPLE texture\nout vec4 COLOR;\n",
];
const OPERATIONS_PER_TEXEL: u64 = 128;

/// As `steps` in the shader.
#[derive(Default)]
struct Steps {
    undoes_decoding: bool,
    undoes_encoding: bool,
    writes_bytes: bool,
}

impl Device {
    pub fn import_texture(self: &Rc<Self>, name: u32, shape: Shape, element: ElementType) -> Result<Array> {
        const OPERATION: &str = "import_texture";
        let layout = self.exchanged_layout(OPERATION, shape, element)?;
        let gl = self.gl.current()?;
        let foreign = gl.lend_texture(OPERATION, name, layout.extent())?;
        let (target, _pass) = (self.allocate(&layout)?, self.start_pass(OPERATION, shape, 1));
        let steps = Steps {
            undoes_decoding: foreign.decodes,
            writes_bytes: element == Rgba8::TYPE,
            ..Steps::default()
        };
        self.copy(&gl, &foreign.texture, &target[0], layout.whole(), steps)?;
        self.end_pass(&gl, std::slice::from_ref(&target))?;
        Ok(Array::new(self, shape, layout, Contents::Stored(Rc::new(target))))
    }

    pub fn export_texture(self: &Rc<Self>, array: &Array, name: u32) -> Result<()> {
        const OPERATION: &str = "copy_to_texture";
        let layout = self.exchanged_layout(OPERATION, array.shape, array.element())?;
        let gl = self.gl.current()?;
        let foreign = gl.lend_texture(OPERATION, name, layout.extent())?;
        gl.bind_target(foreign.texture.first_layer()).map_err(|error| match error {
            Error::Unsupported(_) => {
                Error::argument("texture", format!("is {name}, which this device cannot draw to"))
            }
            other => other,
        })?;
        let writes_bytes = gl.may_truncate_bytes() && !foreign.encodes;
        let source = as_picture(OPERATION, array, "the array")?.textures()?.expect("the array is not empty");
        let _pass = self.start_pass(OPERATION, array.shape, 1);
        // A first run is checked by writing and reading its target, which must be the crate's own.
        if !self.copier(&gl)?.is_proven.get() {
            let scratch = picture_layout(OPERATION, self, Rgba8::TYPE, Shape::new(&[1, 1])?, "a pixel")?;
            self.copy(&gl, &source[0], &self.allocate(&scratch)?[0], scratch.whole(), Steps::default())?;
        }
        let steps = Steps { undoes_encoding: foreign.encodes, writes_bytes, ..Steps::default() };
        self.copy(&gl, &source[0], &foreign.texture, layout.whole(), steps)?;
        self.end_pass::<Texture>(&gl, &[])?;
        // No array is left to report a failure later.
        gl.check("copying to a texture")?;
        source.check_written()
    }

    fn exchanged_layout(
        &self,
        operation: &'static str,
        shape: Shape,
        element: ElementType,
    ) -> Result<Layout> {
        check_element(self, element, "the array")?;
        let layout = picture_layout(operation, self, element, shape, "the array")?;
        match layout.len {
            0 => Err(Error::shape(operation, format!("shape {shape:?} is empty"))),
            _ => Ok(layout),
        }
    }

    fn copier(&self, gl: &Current) -> Result<Rc<Linked>> {
        let is_es3 = self.info.tier > Tier::Es2;
        self.link(gl, Stages::Fragment(&[HEADERS[usize::from(is_es3)], BODY].concat(), is_es3))?
            .map_err(Error::Driver)
    }

    fn copy(&self, gl: &Current, from: &Texture, to: &Texture, region: Rect, steps: Steps) -> Result<()> {
        let linked = self.copier(gl)?;
        gl.use_program(&linked.program)?;
        if let Some(uniform) = linked.program.uniform("steps") {
            let steps = [steps.undoes_decoding, steps.undoes_encoding, steps.writes_bytes].map(u32::from);
            gl.set_uniform(uniform, Type::new(Scalar::Bool, 3), &steps);
        }
        let targets = [to.first_layer()];
        let work = Work {
            inputs: &[from],
            output: Output::Layers(&targets),
            region,
            group: None,
            viewport: Some(region),
        };
        self.submit(gl, &linked, work, OPERATIONS_PER_TEXEL, |_| {})?;
        gl.barrier();
        Ok(())
    }
}

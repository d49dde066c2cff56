//! Hand-written compute shaders, for schedules that a pass cannot express, such as shared memory.

use std::rc::Rc;

use super::array::Contents;
use super::{Array, Device, Words};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::gl::{Buffer, Current, Output, Stages, Texture, Work};
use crate::glsl::UNIFORMS;
use crate::layout::{Layout, Rect};
use crate::scalar::{Scalar, Type};
use crate::shape::Shape;

/// A shader that reads texture units from 0, writes image 0, and takes two `uvec4` in its uniform
/// array: its own words, then the column and row at which the dispatch starts.
pub(crate) struct ComputeShader {
    /// What a profile calls it.
    pub name: &'static str,
    pub source: &'static str,
    /// The columns and rows of texels that a work group covers.
    pub tile: [usize; 2],
}

/// A shader over storage buffers, in work groups of 64, whose invocations each walk some words. Its
/// uniform array is four words of its own, the first invocation and the end of them, and two more.
pub(crate) struct BufferShader {
    pub name: &'static str,
    pub source: &'static str,
}

impl BufferShader {
    /// The operations for each word that is walked, which may go anywhere in memory.
    const OPERATIONS_PER_WORD: u64 = 600;

    /// The shader writes the first of `buffers`, and sets its header.
    pub fn run(
        &self,
        buffers: &[&Words],
        words: [usize; 6],
        invocations: usize,
        walked: usize,
    ) -> Result<()> {
        buffers[1..].iter().try_for_each(|words| words.0.check_written())?;
        let (device, [a, b, c, d, e, f]) = (buffers[0].0.device(), words.map(|word| word as u32));
        let (gl, bound): (_, Vec<&Buffer>) =
            (device.gl.current()?, buffers.iter().map(|words| &*words.0).collect());
        let region = Rect { x: 0, y: 0, width: invocations, height: 1 };
        let work = Work {
            inputs: &[],
            output: Output::Buffers(&bound),
            region,
            group: Some([64, 1]),
            viewport: None,
        };
        let _pass = device.start_pass(self.name, Shape::new(&[invocations])?, 1);
        let words = |piece: Rect| [[a, b, c, d], [piece.x as u32, (piece.x + piece.width) as u32, e, f]];
        device.dispatch(&gl, self.source, work, Self::OPERATIONS_PER_WORD * walked as u64, words)?;
        device.end_pass(&gl, std::slice::from_ref(&buffers[0].0))
    }
}

impl Device {
    /// Whether tiles in shared memory, for work groups of 256, are known to beat plain fetches here.
    /// They lose tenfold on llvmpipe, and most mobile GPUs have no fast shared memory.
    pub fn gains_from_shared_memory(&self) -> bool {
        self.group.is_some() && self.gl.caps.invocations >= 256 && self.info.renderer.contains("NVIDIA")
    }

    /// Whether invocations can write to their own arrays at different indices. softpipe silently
    /// uses one index for several.
    pub fn indexes_private_arrays(&self) -> bool {
        !self.info.renderer.contains("softpipe")
    }

    /// `words` gives the uniform array for each piece of the work.
    fn dispatch(
        self: &Rc<Self>,
        gl: &Current,
        source: &str,
        work: Work,
        per_texel: u64,
        words: impl Fn(Rect) -> [[u32; 4]; 2],
    ) -> Result<()> {
        if self.pace.needs_measuring(per_texel.saturating_mul(work.region.texels() as u64)) {
            self.measure_pace(gl)?;
        }
        let linked = self.link(gl, Stages::Compute(source))?.map_err(Error::Driver)?;
        gl.use_program(&linked.program)?;
        self.submit(gl, &linked, work, per_texel, |piece| {
            if let Some(uniform) = linked.program.uniform(UNIFORMS) {
                gl.set_uniform(uniform, Type::new(Scalar::Uint, 4), words(piece).as_flattened());
            }
        })
    }
}

impl ComputeShader {
    /// Runs the shader over a new matrix. Gives `None`, having done nothing, unless that and every
    /// input has its rows on the rows of one page. A texel takes `per_texel` operations.
    pub fn run(
        &self,
        inputs: &[&Array],
        words: [u32; 4],
        shape: Shape,
        element: ElementType,
        per_texel: u64,
    ) -> Result<Option<Array>> {
        let device = inputs[0].device();
        let layout = device.storage.layout(element, &shape);
        let is_plain = |shape: &Shape, layout: &Layout| {
            shape.rank() == 2 && shape[1] == layout.pitch && !layout.is_paged()
        };
        if !is_plain(&shape, &layout)
            || !inputs.iter().all(|input| is_plain(&input.shape, &input.node.layout))
        {
            return Ok(None);
        }
        let textures =
            inputs.iter().filter_map(|input| input.textures().transpose()).collect::<Result<Vec<_>>>()?;
        let (gl, target) = (device.gl.current()?, device.allocate(&layout)?);
        let (inputs, targets): (Vec<&Texture>, _) =
            (textures.iter().map(|textures| &textures[0]).collect(), [target[0].first_layer()]);
        let work = Work {
            inputs: &inputs,
            output: Output::Layers(&targets),
            region: layout.whole(),
            group: Some(self.tile),
            viewport: None,
        };
        let _pass = device.start_pass(self.name, shape, 1);
        device.dispatch(&gl, self.source, work, per_texel, |piece| {
            [words, [piece.x as u32, piece.y as u32, 0, 0]]
        })?;
        device.end_pass(&gl, std::slice::from_ref(&target))?;
        Ok(Some(Array::new(device, shape, layout, Contents::Stored(Rc::new(target)))))
    }
}

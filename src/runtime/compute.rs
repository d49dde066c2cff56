//! Hand-written compute shaders, for schedules that a pass cannot express, such as shared memory.

use std::rc::Rc;

use super::array::Contents;
use super::{Array, Device};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::gl::{Stages, Texture, Work};
use crate::glsl::UNIFORMS;
use crate::layout::Layout;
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

impl Device {
    /// Whether tiles in shared memory, for work groups of 256, are known to beat plain fetches here.
    /// They lose tenfold on llvmpipe, and most mobile GPUs have no fast shared memory.
    pub fn gains_from_shared_memory(&self) -> bool {
        self.group.is_some() && self.gl.caps.invocations >= 256 && self.info.renderer.contains("NVIDIA")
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
        let (gl, target, region) = (device.gl.current()?, device.allocate(&layout)?, layout.whole());
        if device.pace.needs_measuring(per_texel.saturating_mul(region.texels() as u64)) {
            device.measure_pace(&gl)?;
        }
        let linked = device.link(&gl, Stages::Compute(self.source))?.map_err(Error::Driver)?;
        gl.use_program(&linked.program)?;
        let inputs: Vec<&Texture> = textures.iter().map(|textures| &textures[0]).collect();
        let targets = &[target[0].first_layer()];
        let work = Work { inputs: &inputs, targets, region, group: Some(self.tile), viewport: None };
        let _pass = device.start_pass(self.name, shape, 1);
        device.submit(&gl, &linked, work, per_texel, |piece| {
            if let Some(uniform) = linked.program.uniform(UNIFORMS) {
                let words = [words, [piece.x as u32, piece.y as u32, 0, 0]];
                gl.set_uniform(uniform, Type::new(Scalar::Uint, 4), words.as_flattened());
            }
        })?;
        device.end_pass(&gl, std::slice::from_ref(&target))?;
        Ok(Some(Array::new(device, shape, layout, Contents::Stored(Rc::new(target)))))
    }
}

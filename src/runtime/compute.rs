//! Hand-written compute shaders, for schedules that a pass cannot express, such as shared memory.

use std::rc::Rc;

use super::array::Contents;
use super::execute::run_proven;
use super::{Array, Device};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::gl::{Stages, Texture, Work};
use crate::glsl::UNIFORMS;
use crate::scalar::{Scalar, Type};
use crate::shape::Shape;

/// A shader that reads texture units from 0, writes image 0, and takes one `uvec4` in its uniform array.
pub(crate) struct ComputeShader {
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
    /// input has its rows on texture rows.
    pub fn run(
        &self,
        inputs: &[&Array],
        words: [u32; 4],
        shape: Shape,
        element: ElementType,
    ) -> Result<Option<Array>> {
        let device = inputs[0].device();
        let layout = device.storage.layout(element, &shape)?;
        let is_plain = |shape: &Shape, pitch: usize| shape.rank() == 2 && shape[1] == pitch;
        if !is_plain(&shape, layout.pitch)
            || !inputs.iter().all(|input| is_plain(&input.shape, input.pitch()))
        {
            return Ok(None);
        }
        let textures =
            inputs.iter().filter_map(|input| input.texture().transpose()).collect::<Result<Vec<_>>>()?;
        let (gl, target) = (device.gl.current()?, device.allocate(layout.extent())?);
        let linked = device.link(&gl, Stages::Compute(self.source))?.map_err(Error::Driver)?;
        gl.use_program(&linked.program);
        if let Some(uniform) = linked.program.uniform(UNIFORMS) {
            gl.set_uniform(uniform, Type::new(Scalar::Uint, 4), &words);
        }
        let inputs: Vec<&Texture> = textures.iter().map(|texture| &***texture).collect();
        run_proven(
            &gl,
            &linked,
            Work {
                inputs: &inputs,
                targets: &[&target],
                region: target.extent.whole(),
                group: Some(self.tile),
            },
        )?;
        device.end_pass(&gl)?;
        Ok(Some(Array::new(device, shape, layout, Contents::Stored(Rc::new(target)))))
    }
}

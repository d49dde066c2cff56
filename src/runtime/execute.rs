//! Runs a job's pass.

use std::rc::Rc;

use super::interior::{Region, regions};
use super::plan::{Plan, plan};
use super::pool::Pooled;
use super::programs::{Linked, Runnable, Shortage};
use super::{Device, Job, precision};
use crate::error::{Error, Result};
use crate::gl::{Current, Texture, Work};
use crate::glsl::UNIFORMS;
use crate::layout::{Layout, Rect};
use crate::pass::REGION_WORDS;
use crate::scalar::{Scalar, Type};
use crate::tier::Tier;

/// Queued passes are handed to the GPU this often, so that it does not sit idle.
const PASSES_PER_FLUSH: u64 = 32;
/// The host waits this often, which bounds the driver's queue.
const PASSES_PER_WAIT: u64 = 1024;

impl Device {
    /// The most outputs that one pass writes.
    pub(super) fn max_targets(&self) -> usize {
        if self.info.tier == Tier::Es2 { 1 } else { self.gl.caps.targets }
    }

    /// Computes some of a job's outputs, which have one geometry, into new textures.
    pub(super) fn execute(self: &Rc<Self>, job: &Job, outputs: &[(usize, Layout)]) -> Result<Vec<Pooled>> {
        while job.trips() > self.loop_trips {
            if !job.store_largest_input()? {
                return Err(Error::Unsupported(format!(
                    "the kernel's loops may make {} trips for each element, but {} silently ends them after {}; \
                     split the work into several calls, or use Mesa 25 or later",
                    job.trips(),
                    self.info.renderer,
                    self.loop_trips,
                )));
            }
        }
        let gl = self.gl.current()?;
        let mut prints_literals = false;
        loop {
            let mut plan = plan(job, outputs, &self.info, prints_literals)?;
            let targets =
                outputs.iter().map(|output| self.allocate(output.1.extent())).collect::<Result<Vec<_>>>()?;
            match self.run_regions(&gl, job, &mut plan, &outputs[0].1, &targets)? {
                Ok(()) => {
                    plan.fused.iter().for_each(|node| node.was_fused.set(true));
                    self.end_pass(&gl)?;
                    return Ok(targets);
                }
                Err(Shortage::Uniforms(_)) if !prints_literals => prints_literals = true,
                Err(shortage) => {
                    drop(targets);
                    if !job.store_largest_input()? {
                        return Err(self.shortage_error(shortage));
                    }
                }
            }
        }
    }

    fn shortage_error(&self, shortage: Shortage) -> Error {
        Error::Limit(match shortage {
            Shortage::Textures(needed) => {
                format!(
                    "the kernel reads {needed} arrays; the limit on this device is {}",
                    self.info.max_inputs
                )
            }
            Shortage::Uniforms(needed) => format!(
                "the kernel's scalars and sizes need {needed} uniform values; the limit on this device is {}",
                self.max_uniform_slots()
            ),
        })
    }

    fn run_regions(
        &self,
        gl: &Current,
        job: &Job,
        plan: &mut Plan,
        layout: &Layout,
        targets: &[Pooled],
    ) -> Result<Result<(), Shortage>> {
        let targets: Vec<&Texture> = targets.iter().map(|target| &**target).collect();
        for Region { rect: region, interior, block, group } in regions(job, layout, &plan.margins, self.group)
        {
            (plan.pass.interior, plan.pass.block, plan.pass.group) = (interior, block, group);
            let corners =
                [region.x / block[0], region.y / block[1], region.x + region.width, region.y + region.height];
            plan.words[..REGION_WORDS].copy_from_slice(&corners.map(|value| value as u32));
            let runnable = match self.runnable(gl, &plan.pass)? {
                Ok(runnable) => runnable,
                Err(shortage) => return Ok(Err(shortage)),
            };
            let inputs: Vec<&Texture> = runnable.units.iter().map(|&input| &**plan.textures[input]).collect();
            if !self.info.has_exact_floats {
                precision::check_textures(
                    inputs.iter().chain(&targets).map(|texture| texture.extent),
                    &self.info,
                )?;
            }
            let group = group.map(|group| [0, 1].map(|axis| group[axis] * block[axis]));
            self.set_words(gl, &runnable, &plan.words);
            run_proven(gl, &runnable.linked, Work { inputs: &inputs, targets: &targets, region, group })?;
        }
        Ok(Ok(()))
    }

    fn set_words(&self, gl: &Current, runnable: &Runnable, words: &[u32]) {
        let program = &runnable.linked.program;
        gl.use_program(program);
        if let Some(uniform) = program.uniform(UNIFORMS) {
            let bits: Vec<u32> =
                runnable.slots.iter().take(4 * uniform.len).map(|slot| slot.bits(words)).collect();
            let scalar = if self.info.tier == Tier::Es2 { Scalar::Float } else { Scalar::Uint };
            gl.set_uniform(uniform, Type::new(scalar, 4), &bits);
        }
    }

    pub(super) fn end_pass(&self, gl: &Current) -> Result<()> {
        self.count(|stats| stats.passes += 1);
        match self.stats().passes {
            passes if passes % PASSES_PER_WAIT == 0 => return gl.finish(),
            passes if passes % PASSES_PER_FLUSH == 0 => gl.flush(),
            _ => {}
        }
        Ok(())
    }
}

/// Runs the program in use. Some drivers link a program that they cannot run, and then skip its
/// draws with no error; so a first run must be seen to overwrite a marked texel.
pub(super) fn run_proven(gl: &Current, linked: &Linked, work: Work) -> Result<()> {
    if linked.is_proven.get() {
        return gl.run(work);
    }
    let (target, texel) = (work.targets[0], Rect { width: 1, height: 1, ..work.region });
    let channels = target.extent.format.texel_bytes() / 4;
    // The right result may equal one mark, but not both.
    for mark in [[0x5a3c_96e1_u32; 4], [0x2b7d_41c8; 4]] {
        let mut found = [0u32; 4];
        gl.write_texels(target, texel, bytemuck::cast_slice(&mark[..channels]));
        gl.run(work)?;
        gl.read_texels(target, texel, bytemuck::cast_slice_mut(&mut found[..channels]))?;
        gl.check("running a new program")?;
        if found[..channels] != mark[..channels] {
            linked.is_proven.set(true);
            return Ok(());
        }
    }
    Err(Error::Driver(
        "it dropped a pass without reporting an error; the kernel may be too large for the device".into(),
    ))
}

//! Runs a job's pass: region by region, page by page, and tile by tile.

use std::rc::Rc;

use smallvec::SmallVec;

use super::interior::{Region, regions};
use super::plan::{Plan, paged_for, plan};
use super::pool::Pooled;
use super::programs::{Runnable, Shortage};
use super::windows::Tiler;
use super::{Device, Job, Words, precision};
use crate::error::{Error, Result};
use crate::gl::{Current, Layer, Output, Texture, Work};
use crate::glsl::UNIFORMS;
use crate::layout::{Layout, Rect};
use crate::pass::{FIRST_ROW_WORD, Merge, REGION_WORDS};
use crate::scalar::{Scalar, Type};
use crate::tier::Tier;

#[derive(Clone, Copy)]
enum Target<'a> {
    Textures(&'a [Pooled]),
    Words(&'a Words),
}

/// Why a pass did not run.
pub(super) enum Stop {
    /// A smaller pass might.
    Short(Shortage),
    Failed(Error),
}

impl From<Shortage> for Stop {
    fn from(shortage: Shortage) -> Self {
        Self::Short(shortage)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Device {
    /// Computes some of a job's outputs, which have one geometry, into new textures.
    pub(super) fn execute(self: &Rc<Self>, job: &Job, outputs: &[(usize, Layout)]) -> Result<Vec<Pooled>> {
        self.with_plan(job, outputs, |gl, plan| {
            let targets =
                outputs.iter().map(|output| self.allocate(&output.1)).collect::<Result<Vec<_>>>()?;
            self.run_regions(gl, job, plan, &outputs[0].1, Target::Textures(&targets))?;
            self.end_pass(gl, &targets)?;
            Ok(targets)
        })
    }

    /// Runs a job whose elements are places in `words` and values for them, with the lanes of `layout`.
    pub(super) fn execute_scattered(
        self: &Rc<Self>,
        job: &Job,
        layout: Layout,
        words: &Words,
        merge: Merge,
    ) -> Result<()> {
        words.0.check_written()?;
        self.with_plan(job, &[(0, layout)], |gl, plan| {
            // Additions cannot be run again. A pass of one region and tile stops only at its start.
            (plan.pass.merge, plan.margins) = (Some(merge), Default::default());
            let has_tiles = plan.pass.inputs.iter().any(|input| input.windows.is_some());
            match self.run_regions(gl, job, plan, &layout, Target::Words(words)) {
                Err(Stop::Short(shortage)) if has_tiles && merge == Merge::Add => {
                    Err(self.shortage_error(shortage).into())
                }
                ran => ran.and_then(|()| Ok(self.end_pass(gl, std::slice::from_ref(&words.0))?)),
            }
        })
    }

    /// Calls `run` with smaller and smaller plans for the job, until the device can hold one.
    fn with_plan<T>(
        self: &Rc<Self>,
        job: &Job,
        outputs: &[(usize, Layout)],
        run: impl Fn(&Current, &mut Plan) -> Result<T, Stop>,
    ) -> Result<T> {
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
            match run(&gl, &mut plan) {
                Ok(result) => {
                    plan.fused.iter().for_each(|node| node.was_fused.set(true));
                    return Ok(result);
                }
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Short(Shortage::Uniforms(_))) if !prints_literals => prints_literals = true,
                Err(Stop::Short(shortage)) => {
                    if !job.store_largest_input()? {
                        return Err(self.shortage_error(shortage));
                    }
                }
            }
        }
    }

    fn shortage_error(&self, shortage: Shortage) -> Error {
        let (units, side) = (self.info.max_inputs, self.info.max_texture_size);
        Error::Limit(match shortage {
            Shortage::Textures(needed) => {
                format!("the kernel reads {needed} arrays; the limit on this device is {units}")
            }
            Shortage::Pages(needed) => format!(
                "the operation reads at random from {needed} textures of up to {side} x {side} texels; the limit \
                 on this device is {units}, so work on a slice at a time"
            ),
            Shortage::Uniforms(needed) => format!(
                "the kernel's scalars and sizes need {needed} uniform values; the limit on this device is {}",
                self.info.max_uniforms
            ),
        })
    }

    fn run_regions(
        self: &Rc<Self>,
        gl: &Current,
        job: &Job,
        plan: &mut Plan,
        layout: &Layout,
        target: Target,
    ) -> Result<(), Stop> {
        let _pass = self.start_pass(job.name(), job.shape, plan.pass.steps.len());
        for Region { rect, interior, block, group } in regions(job, layout, &plan.margins, self.group) {
            (plan.pass.interior, plan.pass.block, plan.pass.group) = (interior, block, group);
            let reach = self.reach(&plan.pass)?;
            let mut tiler = reach
                .as_deref()
                .map(|reach| Tiler::new(reach, plan, layout.paging.textures, self.info.max_inputs));
            for page in paged_for(layout, self.info.tier).pages_under(rect) {
                plan.words[FIRST_ROW_WORD] = page.first_row as u32;
                let (layers, buffers): (SmallVec<[Layer; 1]>, _);
                let output = match target {
                    Target::Textures(targets) => {
                        layers = targets.iter().map(|target| target.layer(&page)).collect();
                        Output::Layers(&layers)
                    }
                    Target::Words(words) => {
                        buffers = [&*words.0];
                        Output::Buffers(&buffers)
                    }
                };
                let Some(tiler) = &mut tiler else {
                    self.run_tile(gl, plan, output, page.rect, rect.texels())?;
                    continue;
                };
                for tile in tiler.cut(plan, page.rect)? {
                    tiler.open(plan, &tile);
                    self.run_tile(gl, plan, output, tile.rect, rect.texels())?;
                }
            }
        }
        Ok(())
    }

    /// The tile is part of a region of `region_texels`.
    fn run_tile(
        self: &Rc<Self>,
        gl: &Current,
        plan: &mut Plan,
        output: Output,
        tile: Rect,
        region_texels: usize,
    ) -> Result<(), Stop> {
        let Plan { pass, words, sources, .. } = plan;
        let (mut runnable, block) = (self.runnable(gl, pass)?, pass.block);
        let per_texel = runnable.cost.operations(words).div_ceil((block[0] * block[1]) as u64);
        if self.pace.needs_measuring(per_texel.saturating_mul(region_texels as u64)) {
            self.measure_pace(gl)?;
            runnable = self.runnable(gl, pass)?;
        }
        let inputs: SmallVec<[&Texture; 8]> =
            runnable.units.iter().map(|unit| sources[unit.input].window(unit.window)).collect();
        if let (Output::Layers(targets), false) = (output, self.info.has_exact_floats) {
            let textures = inputs.iter().copied().chain(targets.iter().map(|target| target.texture));
            precision::check_textures(textures.map(|texture| texture.extent), &self.info)?;
        }
        let group = pass.group.map(|group| [0, 1].map(|axis| group[axis] * block[axis]));
        gl.use_program(&runnable.linked.program)?;
        let work = Work { inputs: &inputs, output, region: tile, group, viewport: None };
        Ok(self.submit(gl, &runnable.linked, work, per_texel, |Rect { x, y, width, height }| {
            words[..REGION_WORDS]
                .copy_from_slice(&[x / block[0], y / block[1], x + width, y + height].map(|n| n as u32));
            self.set_words(gl, &runnable, words);
        })?)
    }

    fn set_words(&self, gl: &Current, runnable: &Runnable, words: &[u32]) {
        if let Some(uniform) = runnable.linked.program.uniform(UNIFORMS) {
            let bits: SmallVec<[u32; 64]> =
                runnable.slots.iter().take(4 * uniform.len).map(|slot| slot.bits(words)).collect();
            let scalar = if self.info.tier == Tier::Es2 { Scalar::Float } else { Scalar::Uint };
            gl.set_uniform(uniform, Type::new(scalar, 4), &bits);
        }
    }
}

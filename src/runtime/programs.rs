//! The program cache. A pass finds its shader by its description, and a shader finds its program
//! by its text, so passes that differ only in what they do not use compile once.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::cache::remember;
use super::execute::Stop;
use super::{Device, precision};
use crate::error::{Error, Result};
use crate::gl::{Current, Program, Stages};
use crate::glsl::{self, Slot};
use crate::lower::{Cost, Reach, Sampler, lower};
use crate::pass::Pass;
use crate::tier::Tier;

/// Past either bound, that part of the cache starts again.
const MAX_PROGRAMS: usize = 512;
const MAX_PASSES: usize = 2048;

pub(super) struct Linked {
    pub program: Program,
    pub source: Rc<str>,
    /// Whether a run has been seen to write its target.
    pub is_proven: Cell<bool>,
}

/// A pass's program and what to bind for it.
pub(super) struct Runnable {
    pub linked: Rc<Linked>,
    pub slots: Vec<Slot>,
    pub units: Vec<Sampler>,
    pub cost: Cost,
}

/// What a pass needs more of than the device has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shortage {
    Textures(usize),
    /// Units for the textures of paged arrays.
    Pages(usize),
    Uniforms(usize),
}

#[derive(Default)]
pub(super) struct Programs {
    by_pass: FxHashMap<Pass, Result<Rc<Runnable>, Shortage>>,
    by_source: FxHashMap<Rc<str>, Rc<Linked>>,
    reaches: FxHashMap<Pass, Rc<Reach>>,
}

impl Programs {
    pub fn clear(&mut self, gl: &Current) {
        self.by_pass.clear();
        for (_, linked) in self.by_source.drain() {
            gl.delete_program(&linked.program);
        }
    }
}

impl Device {
    /// The result must be used before the next call, which may empty the cache.
    pub(super) fn runnable(&self, gl: &Current, pass: &Pass) -> Result<Rc<Runnable>, Stop> {
        if let Some(known) = self.programs.borrow().by_pass.get(pass) {
            return Ok(known.clone()?);
        }
        let made = self.generate(gl, pass)?;
        remember(&mut self.programs.borrow_mut().by_pass, MAX_PASSES, pass.clone(), made.clone());
        Ok(made?)
    }

    /// What the pass can read of its inputs that have several textures, if any does.
    pub(super) fn reach(&self, pass: &Pass) -> Result<Option<Rc<Reach>>> {
        if pass.inputs.iter().all(|input| input.windows.is_none()) {
            return Ok(None);
        }
        let mut pass = pass.clone();
        pass.inputs.iter_mut().flat_map(|input| &mut input.windows).for_each(|windows| windows.count = 1);
        let reaches = &mut self.programs.borrow_mut().reaches;
        if let Some(known) = reaches.get(&pass) {
            return Ok(Some(known.clone()));
        }
        let reach = Rc::new(Reach::new(&lower(&pass, self.info.tier)?));
        remember(reaches, MAX_PASSES, pass, reach.clone());
        Ok(Some(reach))
    }

    fn generate(&self, gl: &Current, pass: &Pass) -> Result<Result<Rc<Runnable>, Shortage>> {
        let lowered = lower(pass, self.info.tier)?;
        if !self.info.has_exact_floats {
            precision::check_graph(&lowered, &self.info)?;
        }
        let glsl::Shader { source, slots, units } = glsl::print(&lowered, pass, self.info.tier);
        if units.len() > self.info.max_inputs {
            return Ok(Err(Shortage::Textures(units.len())));
        }
        if slots.len() > self.info.max_uniforms {
            return Ok(Err(Shortage::Uniforms(slots.len())));
        }
        let stages = match self.info.tier {
            Tier::Es31 => Stages::Compute(&source),
            tier => Stages::Fragment(&source, tier == Tier::Es3),
        };
        let linked = self.link(gl, stages)?.map_err(|log| {
            Error::Driver(format!(
                "it could not compile a generated shader, which may be too large for the device:\n{log}"
            ))
        })?;
        gl.use_program(&linked.program)?;
        for unit in 0..units.len() {
            if let Some(sampler) = linked.program.uniform(&glsl::sampler_name(unit)) {
                gl.set_sampler(sampler, unit);
            }
        }
        Ok(Ok(Rc::new(Runnable { linked, slots, units, cost: Cost::new(&lowered, pass.merge.is_some()) })))
    }

    /// The program for some source. The inner error is the driver's log.
    pub(super) fn link(&self, gl: &Current, stages: Stages) -> Result<Result<Rc<Linked>, String>> {
        let (Stages::Compute(source) | Stages::Fragment(source, _)) = stages;
        let mut programs = self.programs.borrow_mut();
        if let Some(linked) = programs.by_source.get(source) {
            return Ok(Ok(linked.clone()));
        }
        log::trace!("compiling:\n{source}");
        let start = Instant::now();
        let compiled = gl.compile(stages)?;
        let (lines, time) = (source.lines().count(), start.elapsed().as_millis());
        let linked = compiled.map(|program| {
            self.count(|stats| stats.programs_compiled += 1);
            if programs.by_source.len() >= MAX_PROGRAMS {
                programs.clear(gl);
            }
            let linked = Rc::new(Linked { program, source: source.into(), is_proven: Cell::new(false) });
            programs.by_source.insert(linked.source.clone(), linked.clone());
            linked
        });
        log::debug!("compiled a shader of {lines} lines in {time} ms");
        Ok(linked)
    }
}

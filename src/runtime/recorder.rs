//! Records passes while a profile is being taken.

use std::cell::RefCell;
use std::rc::Rc;

use super::Device;
use super::programs::Linked;
use crate::error::Result;
use crate::gl::{Current, Timer};
use crate::profile::{PassProfile, Profile};
use crate::shape::Shape;

struct Record {
    pass: PassProfile,
    /// One for each run, unless some run could not be timed.
    timers: Vec<Timer>,
}

#[derive(Default)]
pub(super) struct Recorder(RefCell<Option<Recording>>);

#[derive(Default)]
pub(super) struct Recording {
    done: Vec<Record>,
    /// The passes that have started and not ended, innermost last.
    open: Vec<Record>,
}

/// While it lives, runs count towards one pass.
pub(super) struct OpenPass<'a>(&'a Recorder);

impl Drop for OpenPass<'_> {
    fn drop(&mut self) {
        if let Some(Recording { done, open }) = &mut *self.0.0.borrow_mut() {
            done.extend(open.pop().filter(|record| record.pass.runs > 0));
        }
    }
}

impl Recorder {
    /// Takes the recording away, or gives it back.
    pub fn swap(&self, recording: Option<Recording>) -> Option<Recording> {
        self.0.replace(recording)
    }

    /// Calls `run`, which is one draw or dispatch of this program.
    pub fn record<T>(&self, gl: &Current, linked: &Linked, run: impl FnOnce() -> T) -> T {
        let mut recording = self.0.borrow_mut();
        let Some(Record { pass, timers }) =
            recording.as_mut().and_then(|recording| recording.open.last_mut())
        else {
            return run();
        };
        pass.runs += 1;
        if !pass.shaders.iter().any(|known| **known == *linked.source) {
            pass.shaders.push(linked.source.to_string());
        }
        let (result, timer) = gl.timed(run);
        timers.extend(timer);
        result
    }
}

/// Ends a recording, even when the profiled work panics.
struct Session<'a> {
    device: &'a Device,
    /// The profile that this one is inside, which does not get its passes.
    outer: Option<Option<Recording>>,
}

impl Session<'_> {
    fn end(&mut self) -> Result<Profile> {
        let recording =
            self.outer.take().and_then(|outer| self.device.recorder.swap(outer)).unwrap_or_default();
        let gl = self.device.gl.current()?;
        let timed = |Record { pass, timers }| {
            let is_timed = Vec::len(&timers) == pass.runs;
            PassProfile { gpu_time: Some(gl.read_timers(timers)).filter(|_| is_timed), ..pass }
        };
        let mut passes: Vec<PassProfile> = recording.done.into_iter().map(timed).collect();
        if gl.was_clock_disturbed() {
            passes.iter_mut().for_each(|pass| pass.gpu_time = None);
        }
        gl.check("running passes").map(|()| Profile { passes })
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if self.outer.is_some() {
            let _ = self.end();
        }
    }
}

impl Device {
    pub(super) fn start_pass(&self, name: &'static str, shape: Shape, kernels: usize) -> OpenPass<'_> {
        if let Some(recording) = &mut *self.recorder.0.borrow_mut() {
            let pass = PassProfile {
                name,
                shape: shape.to_vec(),
                kernels,
                runs: 0,
                gpu_time: None,
                shaders: Vec::new(),
            };
            recording.open.push(Record { pass, timers: Vec::new() });
        }
        OpenPass(&self.recorder)
    }

    pub fn profile<T>(self: &Rc<Self>, work: impl FnOnce() -> Result<T>) -> Result<(T, Profile)> {
        self.gl.current()?.was_clock_disturbed();
        let mut session =
            Session { device: self, outer: Some(self.recorder.swap(Some(Recording::default()))) };
        let result = work()?;
        Ok((result, session.end()?))
    }
}

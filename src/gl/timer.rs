//! Timing work on the GPU's own clock.

use std::time::Duration;

use glow::HasContext;

use super::host::Part;
use super::{Current, Version};

/// Set when something, such as a change of clock speed, made the timings meaningless.
const GPU_DISJOINT: u32 = 0x8FBB;

/// A query of one context. It must be given back with [`Current::read_timers`].
pub(crate) struct Timer(u32);

impl Current<'_> {
    /// `None` without timers, or while the app is timing something itself.
    pub fn start_timer(&self) -> Option<Timer> {
        let (extras, mut running, mut name) = (&self.context.extras, 0, 0);
        // SAFETY: the functions exist only with timers, and each writes at most one number.
        unsafe {
            extras.get_query?(glow::TIME_ELAPSED, glow::CURRENT_QUERY, &mut running);
            extras.gen_queries.filter(|_| running == 0)?(1, &mut name);
            extras.begin_query?(glow::TIME_ELAPSED, name);
        }
        Some(Timer(name))
    }

    pub fn stop_timer(&self, _: &Timer) {
        // SAFETY: a timer is running.
        self.context.extras.end_query.inspect(|end| unsafe { end(glow::TIME_ELAPSED) });
    }

    /// Waits for the timed work, and gives the total.
    pub fn read_timers(&self, timers: Vec<Timer>) -> Duration {
        let extras = &self.context.extras;
        self.borrow(Part::QueryResults);
        let read = |Timer(name)| {
            let mut nanoseconds = 0;
            // SAFETY: the query is this context's and has ended, and its result is one number.
            unsafe {
                extras.get_query_result.inspect(|get| get(name, glow::QUERY_RESULT, &mut nanoseconds));
                extras.delete_queries.inspect(|delete| delete(1, &name));
            }
            Duration::from_nanos(nanoseconds)
        };
        timers.into_iter().map(read).sum()
    }

    /// Whether timings since the last call are meaningless.
    pub fn was_clock_disturbed(&self) -> bool {
        // SAFETY: the extension has this query, which gives one integer.
        Version(self.gl).has("GL_EXT_disjoint_timer_query")
            && unsafe { self.gl.get_parameter_i32(GPU_DISJOINT) } != 0
    }
}

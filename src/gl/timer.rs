//! Timing work on the GPU's own clock.

use std::time::{Duration, Instant};

use glow::HasContext;

use super::host::Part;
use super::{Current, Version};

/// Set when something, such as a change of clock speed, made the timings meaningless.
const GPU_DISJOINT: u32 = 0x8FBB;

/// The timing of some work. It must be given back with [`Current::read_timers`].
pub(crate) enum Timer {
    Query(u32),
    /// A software driver's work is timed on the host, since llvmpipe's queries miss its dispatches.
    Host(Duration),
}

impl Current<'_> {
    /// The timer is `None` if the driver has none, or while the app is timing something itself.
    pub fn timed<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Timer>) {
        if self.context.caps.is_software() {
            // SAFETY: the call has no arguments.
            let wait = || unsafe { self.gl.finish() };
            wait();
            let (start, result) = (Instant::now(), work());
            wait();
            return (result, Some(Timer::Host(start.elapsed())));
        }
        let (query, result) = (self.begin_query(), work());
        // SAFETY: a query is running.
        query.and(self.context.extras.end_query).inspect(|end| unsafe { end(glow::TIME_ELAPSED) });
        (result, query.map(Timer::Query))
    }

    fn begin_query(&self) -> Option<u32> {
        let (extras, mut running, mut name) = (&self.context.extras, 0, 0);
        // SAFETY: the functions exist only with timers, and each writes at most one number.
        unsafe {
            extras.get_query?(glow::TIME_ELAPSED, glow::CURRENT_QUERY, &mut running);
            extras.gen_queries.filter(|_| running == 0)?(1, &mut name);
            extras.begin_query?(glow::TIME_ELAPSED, name);
        }
        Some(name)
    }

    /// Waits for the timed work, and gives the total.
    pub fn read_timers(&self, timers: Vec<Timer>) -> Duration {
        self.borrow(Part::QueryResults);
        let (extras, mut nanoseconds) = (&self.context.extras, 0);
        let read = |timer| match timer {
            Timer::Host(time) => time,
            // SAFETY: the query is this context's and has ended, and its result is one number.
            Timer::Query(name) => unsafe {
                extras.get_query_result.inspect(|get| get(name, glow::QUERY_RESULT, &mut nanoseconds));
                extras.delete_queries.inspect(|delete| delete(1, &name));
                Duration::from_nanos(nanoseconds)
            },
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

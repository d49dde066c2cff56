//! Holds the process's exit until other threads are out of the driver.
//!
//! Drivers free their global state in exit handlers, and crash if a thread is still using it.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// Neither side waits for ever, since each may be what the other is waiting for.
const PATIENCE: Duration = Duration::from_secs(5);

/// Each takes a few bytes for good, however many threads come and go.
const MAX_HANDLERS: usize = 1 << 14;

static IS_EXITING: AtomicBool = AtomicBool::new(false);
static HANDLERS: AtomicUsize = AtomicUsize::new(0);
static VISITORS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// This thread's share of `VISITORS`.
    static OWN_VISITORS: Cell<usize> = const { Cell::new(0) };
    static VISITS: Cell<u64> = const { Cell::new(0) };
    static IS_THE_ONE_EXITING: Cell<bool> = const { Cell::new(false) };
}

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A stay inside the driver.
pub(super) struct Visit(());

impl Visit {
    pub fn start() -> Result<Self> {
        VISITORS.fetch_add(1, SeqCst);
        let (visit, is_nested) = (Self(()), OWN_VISITORS.replace(OWN_VISITORS.get() + 1) > 0);
        if is_nested || !IS_EXITING.load(SeqCst) || IS_THE_ONE_EXITING.get() {
            return Ok(visit);
        }
        drop(visit);
        std::thread::sleep(PATIENCE);
        Err(Error::Driver("the process is exiting".into()))
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        // The last handler to be added runs first, and drivers add theirs as they warm up.
        let visits = VISITS.replace(VISITS.get() + 1) + 1;
        if visits.is_power_of_two()
            && HANDLERS.fetch_add(1, SeqCst) < MAX_HANDLERS
            && !IS_EXITING.load(SeqCst)
        {
            atexit(wait_for_visitors);
        }
        OWN_VISITORS.set(OWN_VISITORS.get() - 1);
        VISITORS.fetch_sub(1, SeqCst);
    }
}

extern "C" fn wait_for_visitors() {
    if !IS_EXITING.swap(true, SeqCst) {
        IS_THE_ONE_EXITING.set(true);
        let start = Instant::now();
        while VISITORS.load(SeqCst) > OWN_VISITORS.get() && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

//! Collects the crate's log records.
//!
//! If `GLARRAY_TEST_SHADERS` names a folder, each generated GLSL ES 1.00 shader is saved there for
//! `scripts/test` to validate.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use log::{Level, LevelFilter, Log, Metadata, Record};

thread_local! {
    static RECORDS: RefCell<Vec<(Level, String)>> = const { RefCell::new(Vec::new()) };
    static PANICS: Cell<bool> = const { Cell::new(false) };
}

struct Collector;

impl Log for Collector {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        assert!(!PANICS.take(), "the logger was told to panic");
        let text = record.args().to_string();
        if let Some(folder) = std::env::var_os("GLARRAY_TEST_SHADERS")
            && let Some(source) = text.strip_prefix("compiling:\n")
            && source.contains("#define ONE")
        {
            let mut hasher = DefaultHasher::new();
            source.hash(&mut hasher);
            std::fs::write(Path::new(&folder).join(format!("{:016x}.frag", hasher.finish())), source)
                .unwrap();
        }
        let _ = RECORDS.try_with(|records| {
            let records = &mut *records.borrow_mut();
            records.drain(..records.len().saturating_sub(20));
            records.push((record.level(), text));
        });
    }

    fn flush(&self) {}
}

pub fn start() {
    log::set_logger(&Collector).unwrap();
    log::set_max_level(LevelFilter::Trace);
}

/// The latest records on this thread since the last call.
pub fn take_all() -> Vec<String> {
    RECORDS.take().into_iter().map(|record| record.1).collect()
}

pub fn take_warnings() -> Vec<String> {
    RECORDS.take().into_iter().filter(|record| record.0 <= Level::Warn).map(|record| record.1).collect()
}

pub fn panic_at_next_record() {
    PANICS.set(true);
}

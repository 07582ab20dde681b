//! Catches what the renderer logs. Each test has its own thread, and so its own list.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

thread_local!(static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Catcher;

impl Log for Catcher {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn
    }

    fn log(&self, record: &Record) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// The warnings of this thread since the last call. The first call starts the catching.
pub fn take_warnings() -> Vec<String> {
    log::set_max_level(LevelFilter::Warn);
    let _ = log::set_logger(&Catcher);
    WARNINGS.take()
}

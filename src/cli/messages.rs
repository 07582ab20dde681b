//! Sends our own log messages to standard error.

use std::io::Write;

use log::{Level, Metadata, Record};

struct Messages;

pub fn start() {
    // It fails only if a logger is already set, which then does the job.
    let _ = log::set_logger(&Messages);
    log::set_max_level(log::LevelFilter::Info);
}

impl log::Log for Messages {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_PKG_NAME"))
    }

    fn log(&self, record: &Record) {
        let prefix = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        if self.enabled(record.metadata()) {
            // A closed standard error must not end the program.
            let _ = writeln!(std::io::stderr(), "{prefix}{}", record.args());
        }
    }

    fn flush(&self) {}
}

//! Shows how far a long job is, on standard error.

use std::{
    io::IsTerminal,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

/// A terminal gets a bar. A log file or a pipe gets a line now and then.
pub fn show<T>(job: impl FnOnce(&ProgressBar) -> T) -> T {
    let style =
        ProgressStyle::with_template("{msg:12} {wide_bar} {percent:>3}%, {eta} left").expect("it is well formed");
    let bar = &ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while !std::io::stderr().is_terminal()
                && done.recv_timeout(Duration::from_secs(10)) == Err(RecvTimeoutError::Timeout)
            {
                match bar.length().and_then(|length| (100 * bar.position()).checked_div(length)) {
                    Some(percent) => log::info!("{}: {percent}%, {} left", bar.message(), HumanDuration(bar.eta())),
                    None => log::info!("{}", bar.message()),
                }
            }
        });
        let _working = working;
        job(bar)
    })
}

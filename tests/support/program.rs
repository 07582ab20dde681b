//! The real `vrlab`, running under validation.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Child, Command},
};

use tempfile::TempDir;

use super::{PLAIN_SETTINGS, eventually, stats, validation};

pub const BINARY: &str = env!("CARGO_BIN_EXE_vrlab");

pub struct Program {
    child: Child,
    folder: TempDir,
}

impl Program {
    pub fn command(args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(PLAIN_SETTINGS.iter().flat_map(|setting| ["--set", setting])).args(args);
        command
    }

    /// Runs it in an empty folder, in which `rows` looks for `stats.csv`.
    pub fn start(command: &mut Command) -> Self {
        Self::start_unvalidated(command.envs(validation::ENVIRONMENT))
    }

    pub fn start_unvalidated(command: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        let output = File::create(folder.path().join("output")).unwrap();
        command.current_dir(&folder).env("XDG_CONFIG_HOME", folder.path());
        let child = command.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap();
        Self { child, folder }
    }

    /// In its working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn has_thread(&self, name: &str) -> bool {
        let mut threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap().flatten();
        threads.any(|thread| fs::read_to_string(thread.path().join("comm")).is_ok_and(|found| found.trim() == name))
    }

    /// Standard output and standard error so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy_owned(fs::read(self.path("output")).unwrap())
    }

    pub fn rows(&self) -> Vec<stats::Row> {
        stats::read(&self.folder.path().join("stats.csv"))
    }

    fn newest_row(&self) -> Option<stats::Row> {
        stats::newest(&self.folder.path().join("stats.csv"))
    }

    /// Waits until the newest frame is as `wanted`.
    #[track_caller]
    pub fn await_row(&mut self, wanted: impl Fn(&stats::Row) -> bool) -> stats::Row {
        eventually(|| {
            assert_eq!(self.child.try_wait().unwrap(), None, "it has ended:\n{}", self.output());
            let newest = self.newest_row();
            newest.clone().filter(&wanted).ok_or(format!("the newest row is {newest:?}\n{}", self.output()))
        })
    }

    #[track_caller]
    pub fn await_frames(&mut self, more: u64) -> stats::Row {
        let drawn = self.newest_row().map_or(0, |row| row.frame + 1);
        self.await_row(|row| row.frame + 1 >= drawn + more)
    }

    pub fn has_loaded(&self, library: &str) -> bool {
        fs::read_to_string(format!("/proc/{}/maps", self.child.id())).unwrap().contains(library)
    }

    pub fn heap_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// As on a busy machine, it hears of what happened meanwhile only afterwards.
    pub fn frozen(&self, meanwhile: impl FnOnce()) {
        frozen(self.child.id(), meanwhile);
    }

    pub fn press_ctrl_c(&self) {
        signal("INT", self.child.id());
    }

    /// Waits for it to end by itself with `status` and no complaint. Returns its output.
    #[track_caller]
    pub fn ends_with(&mut self, status: i32) -> String {
        let ended = eventually(|| self.child.try_wait().unwrap().ok_or(format!("it runs on:\n{}", self.output())));
        let output = self.output();
        assert_eq!(ended.code(), Some(status), "{output}");
        assert!(!output.contains("panicked") && !output.contains("did not shut down"), "{output}");
        validation::assert_silent(&output);
        output
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

pub fn frozen<T>(process: u32, meanwhile: impl FnOnce() -> T) -> T {
    signal("STOP", process);
    let result = meanwhile();
    signal("CONT", process);
    result
}

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {process}")).status().unwrap().success());
}

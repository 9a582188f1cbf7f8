//! Runs programs directly, with no shell, and with none of the user's settings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use crate::Result;

/// A path in this project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn command(program: impl AsRef<OsStr>, cwd: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(cwd).stdin(Stdio::null()).env_clear();
    command.env("PATH", env::var_os("PATH").unwrap_or_default());
    command.env("HOME", project("target/bench/scratch")).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

pub trait Run {
    /// The program's output, if it ends with `status`.
    fn expect_status(&mut self, status: i32) -> Result<String>;

    fn run(&mut self) -> Result<String> {
        self.expect_status(0)
    }
}

impl Run for Command {
    fn expect_status(&mut self, status: i32) -> Result<String> {
        let output = self.output().map_err(|cause| format!("cannot run {:?}: {cause}", self.get_program()))?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        ensure!(
            output.status.code() == Some(status),
            "{:?} {:?} ended with {}, not {status}:\n{stdout}{}",
            self.get_program(),
            self.get_args().collect::<Vec<_>>(),
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(stdout.trim_end().to_owned())
    }
}

pub fn git_command(cwd: &Path, args: &[&str]) -> Command {
    let mut git = command("git", cwd);
    git.args(args);
    git
}

pub fn git(cwd: &Path, args: &[&str]) -> Result<String> {
    git_command(cwd, args).run()
}

/// The records of a `-z` listing.
pub fn records(output: &str) -> Vec<String> {
    output.split_terminator('\0').map(String::from).collect()
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Works through `items` on up to `width` threads and keeps their order. One item starts no thread.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    width: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let work_through = |share: &[T]| share.iter().map(&work).collect::<Result<Vec<R>>>();
    if items.len() <= 1 {
        return work_through(items);
    }
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(width));
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| work_through(share))).collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(thread.join().map_err(|_| "a worker panicked")??);
        }
        Ok(results)
    })
}

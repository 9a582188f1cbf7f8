//! The command line.

mod commands;
mod output;
mod upkeep;

use std::process::Command;

use crate::fixture::*;

fn command(cwd: &Repo, args: &[&str]) -> Command {
    let mut command = cwd.command(BINARY);
    command.args(args);
    command
}

struct Printed {
    stdout: String,
    stderr: String,
}

#[track_caller]
fn run_command(command: &mut Command, status: i32) -> Printed {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{stdout}{stderr}");
    Printed { stdout, stderr }
}

/// Runs the CLI and checks its exit status.
#[track_caller]
fn run(cwd: &Repo, args: &[&str], status: i32) -> Printed {
    run_command(&mut command(cwd, args), status)
}

#[track_caller]
fn run_json(cwd: &Repo, args: &[&str], status: i32) -> Value {
    serde_json::from_str(&run(cwd, &[&["--json"], args].concat(), status).stdout).unwrap()
}

#[track_caller]
fn create(repo: &Repo, args: &[&str]) -> Task {
    Task::reported(&repo.world, run_json(repo, &[&["create"], args].concat(), 0))
}

/// Tasks that each write their name to `a.txt`.
fn rivals<const N: usize>(repo: &Repo, names: [&str; N]) -> [Task; N] {
    names.map(|name| {
        let task = create(repo, &[name]);
        task.write("a.txt", name);
        task
    })
}

/// A repository whose verify gate stops at the barrier, with the task `t` ready to merge.
fn gated() -> (Repo, Barrier, Task) {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    repo.world.save_config(format!("[repos.{:?}]\nverifyCommand = {:?}\n", repo.path, barrier.program));
    let [task] = rivals(&repo, ["t"]);
    (repo, barrier, task)
}

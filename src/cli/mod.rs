//! The door for people: the same methods as the daemon's, in this process.

mod args;
mod doctor;
mod lookup;
mod print;
mod tables;
mod tail;
mod tidier;

use clap::{CommandFactory, Parser};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::api::{Caller, RawPath};
use crate::engine::{Call, Engine, Role};
use crate::error::{IoContext, Result};
use crate::sys::Cancel;
use crate::{methods, rpc};
use args::{Cli, Command, QueueCommand};
use print::{Exit, Printer};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let printer = Printer { json: cli.json };
    let done = |()| Exit::Success;
    let outcome = match &cli.command {
        Command::Serve => {
            rpc::serve();
            Ok(Exit::Success)
        }
        Command::Tidy => tidier::run().map(done),
        Command::Doctor => Ok(doctor::run(&printer)),
        Command::Log { follow, lines } => tail::run(*lines, *follow).map(done),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "dsh-worktrees", &mut script);
            print::out(String::from_utf8_lossy(&script));
            Ok(Exit::Success)
        }
        _ => run(&cli, &printer),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| printer.error(&error)) as u8)
}

fn run(cli: &Cli, printer: &Printer) -> Result<Exit> {
    let engine = Engine::start(Role::Command, Value::Null)?;
    let folder = cli.directory.clone().unwrap_or_else(|| ".".into());
    let cwd = std::path::absolute(&folder).during("find", &folder)?.into();
    let caller = Caller { session_id: cli.session.clone(), cwd, ..Caller::default() };
    let call = Call::new(&engine, caller, cancel_on_signal(), None)?;
    let before = engine.store.read()?;
    let mut exit = Exit::Success;
    let requests = requests(&call, &cli.command)?;
    let is_listing = matches!(cli.command, Command::List | Command::Status { .. } | Command::Restore { id: None });
    for (method, params) in requests {
        let result = printer.while_working(|| methods::call(&call, method, params));
        exit = exit.max(result.map_or_else(|error| printer.error(&error), |result| printer.result(method, &result)));
        if call.git.cancel.is_set() {
            exit = exit.max(Exit::Failure);
            break;
        }
    }
    tidier::leave(&engine, !is_listing && !Arc::ptr_eq(&before, &engine.store.read()?))?;
    Ok(exit)
}

/// The first Ctrl-C cancels, so that work is rolled back. The second ends the process.
fn cancel_on_signal() -> Cancel {
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS {
        let _ = signal_hook::flag::register_conditional_default(*signal, signalled.clone());
        let _ = signal_hook::flag::register(*signal, signalled.clone());
    }
    Cancel::when(move || signalled.load(Ordering::SeqCst))
}

fn requests(call: &Call, command: &Command) -> Result<Vec<(&'static str, Value)>> {
    let paths = |paths: &[PathBuf]| paths.iter().map(|path| RawPath::from(path.as_path())).collect::<Vec<_>>();
    let on_job = |action, job: &str, accept| {
        Ok(json!({ "action": action, "job_id": lookup::job(call, job)?, "accept": paths(accept) }))
    };
    Ok(vec![match command {
        Command::Create { name, base, into, carry } => (
            "worktree_create",
            json!({ "task": name, "base_ref": base, "integration_branch": into, "carry_changes": carry }),
        ),
        Command::Status { task } => ("worktree_status", json!({ "worktree_id": lookup::task(call, task)? })),
        Command::Merge { tasks, message, no_wait, exclude, accept, cleanup, sync } => {
            let (exclude, accept) = (paths(exclude), paths(accept));
            let merge = |task: &String| {
                let id = lookup::task(call, task)?;
                Ok((
                    "worktree_merge",
                    json!({ "worktree_id": id, "message": message, "wait": !no_wait, "exclude": exclude, "accept": accept, "cleanup": cleanup, "sync": sync }),
                ))
            };
            return tasks.iter().map(merge).collect();
        }
        Command::Queue { action } => {
            let params: Result<Value> = match action {
                None | Some(QueueCommand::List) => Ok(json!({ "action": "list" })),
                Some(QueueCommand::Resolve { job, accept }) => on_job("resolve", job, accept),
                Some(QueueCommand::Retry { job }) => on_job("retry", job, &[]),
                Some(QueueCommand::Cancel { job }) => on_job("cancel", job, &[]),
            };
            ("worktree_queue", params?)
        }
        Command::Cleanup { task, merged, keep_branch, force, acknowledge } => {
            let id = task.as_ref().map(|task| lookup::task(call, task)).transpose()?;
            (
                "worktree_cleanup",
                json!({ "worktree_id": id, "merged": merged, "keep_branch": keep_branch, "force": force, "acknowledge": acknowledge }),
            )
        }
        Command::Restore { id: None } => ("trash_list", json!({})),
        Command::Restore { id: Some(id) } => ("worktree_create", json!({ "restore": lookup::removed(call, id)? })),
        _ => ("worktree_list", json!({ "include_scenes": true })),
    }])
}

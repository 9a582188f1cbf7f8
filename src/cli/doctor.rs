//! `dsh-worktrees doctor`: checks git, the home, the configuration and the state.

use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;

use super::print::{Exit, Printer, colour_of, out};
use super::tables::align;
use crate::api::text::{count, some_of};
use crate::api::{RawPath, TaskState};
use crate::config::{self, Config};
use crate::engine::Engine;
use crate::error::{IoContext, Result};
use crate::log::Log;
use crate::store::Store;
use crate::sys::fs::{children, create_private_dir};
use crate::sys::platform::disk_space;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: &'static str,
    detail: String,
}

fn check(name: &'static str, outcome: Result<String>) -> Check {
    match outcome {
        Ok(detail) => Check { name, status: "ok", detail },
        Err(error) => Check { name, status: "error", detail: error.to_string() },
    }
}

pub fn run(printer: &Printer) -> Exit {
    let loaded = Config::load(Value::Null);
    let file = RawPath::from(config::file_path());
    let described = if file.exists() { file.to_string() } else { format!("the defaults, as there is no {file}") };
    let configuration = check("configuration", loaded.as_ref().map(|_| described).map_err(Clone::clone));
    let config = loaded.unwrap_or_default();
    let log = Log::new(config::log_path(), config.log_level);
    let mut checks = vec![
        check("git", Engine::find_git(&config, &log).map(|git| format!("version {}", git.version))),
        check("home", writable(&config::data_dir())),
        configuration,
        check("worktrees", writable(&config.worktree_root)),
    ];
    checks.extend(state(&config, &Store::new(&config, log)));
    let is_well = checks.iter().all(|check| check.status != "error");
    if printer.json {
        out(json!({ "ok": is_well, "checks": checks }));
    } else {
        let row = |check: Check| {
            vec![colour_of(check.status).apply_to(check.status).to_string(), check.name.into(), check.detail]
        };
        out(align(&checks.into_iter().map(row).collect::<Vec<_>>()));
    }
    if is_well { Exit::Success } else { Exit::Failure }
}

fn writable(folder: &Path) -> Result<String> {
    create_private_dir(folder)?;
    tempfile::tempfile_in(folder)
        .and_then(|mut file| std::io::Write::write_all(&mut file, b"probe"))
        .during("write in", folder)?;
    let free = disk_space(folder).map_or(0, |(free, _)| free);
    Ok(format!("{}, with {} free", RawPath::from(folder), indicatif::HumanBytes(free)))
}

fn state(config: &Config, store: &Store) -> Vec<Check> {
    let state = match store.read() {
        Ok(state) => state,
        Err(error) => return vec![check("state", Err(error))],
    };
    let open = state.jobs.iter().filter(|job| job.is_open()).count();
    let summary = format!(
        "{}: {}, {}",
        RawPath::from(&*config.state_path),
        count(state.tasks.len(), "task"),
        count(open, "open job")
    );
    let orphans =
        state.ready_tasks().filter(|task| task.state() == TaskState::Orphaned).map(|task| task.id.to_string());
    let conflicts = state.jobs.iter().filter(|job| job.conflict().is_some()).map(|job| job.id.to_string());
    let set_aside = children(store.folder()).into_iter().map(|path| RawPath::from(path).to_string());
    let warnings = [
        ("orphaned, so bring back their folders or clean them up", orphans.collect::<Vec<_>>()),
        ("conflicts that hold up their queue, so resolve, retry or cancel them", conflicts.collect()),
        (
            "damaged state files were set aside, and can be deleted",
            set_aside.filter(|path| path.contains(".corrupt-")).collect(),
        ),
    ];
    let warn = |(what, items): (&str, Vec<String>)| Check {
        name: "state",
        status: "warning",
        detail: format!("{what}: {}", some_of(items)),
    };
    [check("state", Ok(summary))]
        .into_iter()
        .chain(warnings.into_iter().filter(|(_, items)| !items.is_empty()).map(warn))
        .collect()
}

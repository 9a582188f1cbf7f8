//! Work that no call asks for: mending what dead processes left, running their jobs, and tidying.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::api::TaskState;
use crate::checkout::command::logs_folder;
use crate::checkout::settle::settle;
use crate::engine::Engine;
use crate::error::Result;
use crate::git::Place;
use crate::queue::{recover, runner, verify};
use crate::store::{Job, JobState, Lane, Phase, Task};
use crate::sys::fs::{age, children, remove_tree};

use crate::tasks::{cleanup, create, restore};

const HOUR: Duration = Duration::from_secs(3600);
/// The command logs that are kept, beyond those of the last day.
const COMMAND_LOGS: usize = 200;

/// Runs before each call. It costs next to nothing unless some intent is open.
/// A free lock is what shows that an intent's owner has died, so living processes are not disturbed.
pub fn catch_up(engine: &Arc<Engine>) -> Result<()> {
    let state = engine.store.read()?;
    let is_open_intent = |job: &Job| {
        matches!(job.state, JobState::Collecting | JobState::Applying { .. }) || recover::has_dropped_scene(engine, job)
    };
    if state.tasks.iter().any(|task| task.phase != Phase::Ready) || state.jobs.iter().any(is_open_intent) {
        mend(engine)?;
    }
    lanes_with_work(engine)?.iter().for_each(|lane| runner::nudge(engine, lane));
    Ok(())
}

fn mend(engine: &Engine) -> Result<()> {
    // Calls in other processes wait too, so that none sees the mending half done.
    let Ok(_recovering) = engine.store.locks.recovery() else { return Ok(()) };
    let state = engine.store.read()?;
    let log = |mended: Result<()>| drop(mended.inspect_err(|error| engine.log.event("recover").fail(error)));
    for task in state.tasks.iter().filter(|task| task.phase != Phase::Ready) {
        log(mend_task(engine, task));
    }
    for job in &state.jobs {
        match job.state {
            JobState::Collecting => log(recover::collecting(engine, job)),
            JobState::Applying { .. } => log(mend_lane(engine, &job.lane)),
            _ if recover::has_dropped_scene(engine, job) => log(mend_lane(engine, &job.lane)),
            _ => {}
        }
    }
    Ok(())
}

pub fn lanes_with_work(engine: &Engine) -> Result<Vec<Lane>> {
    let state = engine.store.read()?;
    let lanes: HashSet<&Lane> = state.jobs.iter().filter(|job| !job.is_settled()).map(|job| &job.lane).collect();
    Ok(lanes.into_iter().filter(|lane| runner::next(&state, lane).is_some()).cloned().collect())
}

fn mend_task(engine: &Engine, seen: &Task) -> Result<()> {
    let Some(lock) = engine.store.locks.idle_task(&seen.id)? else { return Ok(()) };
    let Some(mut task) = engine.store.read()?.tasks.iter().find(|task| task.id == seen.id).cloned() else {
        return Ok(());
    };
    let event = task.event(engine, "recover");
    let repo = cleanup::open_if_there(&engine.git, &task.repo)?;
    let (repo, lock) = (repo.as_ref(), &lock);
    let mended = match task.phase {
        Phase::Ready => return Ok(()),
        Phase::Creating => create::roll_back(engine, repo, &task, lock).map(|()| "create"),
        Phase::Removing { keep_branch } => cleanup::conclude(engine, repo, &task, keep_branch, lock).map(|_| "cleanup"),
        Phase::Restoring { .. } => restore::conclude(engine, repo, &mut task, lock).map(|()| "restore"),
    }?;
    event.field("interrupted", mended).end("ok");
    Ok(())
}

fn mend_lane(engine: &Engine, lane: &Lane) -> Result<()> {
    let Some(lock) = engine.store.locks.lane(lane, Duration::ZERO, &engine.stop)? else { return Ok(()) };
    engine.store.read()?.jobs_in(lane).try_for_each(|job| recover::turn(engine, job, &lock))
}

/// For a daemon that has just started.
pub fn begin(engine: &Arc<Engine>) {
    let _ = catch_up(engine);
    for task in engine
        .store
        .read()
        .iter()
        .flat_map(|state| state.ready_tasks())
        .filter(|task| task.state() == TaskState::Orphaned)
    {
        task.event(engine, "task").field("path", &task.place.path).end("orphaned");
    }
    engine.later("tidy", Duration::from_millis(300), tidy_hourly);
}

pub fn after_removal(engine: &Arc<Engine>, place: &Place) {
    let root = place.path.clone();
    engine.aside(move |engine| engine.scanner.forget(&root));
    engine.later("purge", Duration::from_millis(100), tidy);
}

fn tidy_hourly(engine: &Arc<Engine>) {
    tidy(engine);
    engine.later("tidy", HOUR, tidy_hourly);
}

pub fn tidy(engine: &Arc<Engine>) {
    let chores = [verify::retire_idle(engine), engine.trash.purge(&engine.git, &engine.store), engine.spares.tidy()];
    for error in chores.iter().filter_map(|done| done.as_ref().err()).filter(|_| !engine.stop.is_set()) {
        engine.log.event("tidy").fail(error);
    }
    engine.store.locks.tidy();
    let is_old = |path: &&std::path::PathBuf| age(path).is_some_and(|age| age > 24 * HOUR);
    let mut logs = children(&logs_folder());
    logs.sort_by_cached_key(|log| age(log));
    for stale in children(&engine.git.scratch).iter().chain(logs.iter().skip(COMMAND_LOGS)).filter(is_old) {
        let _ = std::fs::remove_file(stale).or_else(|_| remove_tree(stale));
    }
}

/// What a daemon would have done after a create, for those that a CLI command made.
pub fn settle_new_tasks(engine: &Engine) -> Result<()> {
    let is_new = |task: &&Task| age(&task.place.admin.join("gitdir")).is_some_and(|age| age < Duration::from_secs(60));
    for task in engine.store.read()?.ready_tasks().filter(is_new) {
        let _ = engine.git.open(&task.repo).and_then(|repo| settle(&task.worktree(&repo)?));
    }
    Ok(())
}

//! `worktree_create`: write the intent, make the worktree, write the outcome.

use jiff::Timestamp;

use super::base::{self, Base};
use super::{carry, integration, naming, restore, warm_up};
use crate::api::{Branch, CreateParams, CreateResult, Created, TaskId, random_id};
use crate::checkout::command::{Site, Step};
use crate::checkout::provision::provision;
use crate::checkout::{make, unmake};
use crate::engine::{Call, Engine};
use crate::error::{Code, Result};
use crate::git::{Head, Place, Repo, Worktree};
use crate::store::{Carried, Phase, Task, TaskLock};

use crate::{bail, fault};

pub fn create(call: &Call, params: CreateParams) -> Result<CreateResult> {
    call.require_write()?;
    if let Some(id) = &params.restore {
        let CreateParams {
            task: None,
            repo_path: None,
            base_ref: None,
            integration_branch: None,
            carry_changes: false,
            ..
        } = params
        else {
            bail!(InvalidParams, "`restore` brings a task back as it was, so it takes no other argument.");
        };
        return restore::restore(call, id);
    }
    let engine = &call.engine;
    let event = engine.log.event("create");
    let name = naming::check_name(params.task.as_deref())?;
    if [&params.origin, &params.correlation_id].into_iter().flatten().any(|tag| tag.len() > 1000) {
        bail!(InvalidParams, "`origin` and `correlation_id` may have 1000 bytes at most.");
    }
    let into = params.integration_branch.as_deref().map(integration::parse_branch).transpose()?;
    let (repo, place) = call.locate(params.repo_path.as_ref())?;
    let source = repo.worktree(&place)?;
    let base_ref = params.base_ref.as_deref().unwrap_or(&engine.config.default_base_ref);
    let base = base::resolve(call, &*engine.store.read()?, &source, base_ref, into.as_ref())?;
    let carried = if params.carry_changes { carry::snapshot(call, &source, &base.commit)? } else { None };

    let id = TaskId(random_id("wt"));
    let lock = call.lock_task(&id)?;
    let mut task = reserve(call, &source, Draft { id, name, base, into, carried, params: &params })?;
    let mut notes = Vec::new();
    let setup = match build(call, &source, &mut task, &mut notes) {
        Err(error) if error.code != Code::SetupFailed => Err(error),
        setup => publish(engine, &mut task).map(|()| setup),
    };
    let setup = setup.inspect_err(|_| drop(roll_back(engine, Some(&repo.uninterrupted()), &task, &lock)))?;
    drop(lock);
    warm_up::after_create(call, &task);
    let event =
        event.field("repo", &task.repo.root).field("task", name).field("id", &task.id).field("branch", &task.branch);
    event.end(if setup.is_ok() { "ok" } else { "setup_failed" });
    if let Err(mut error) = setup {
        error.message += &format!("\nThe worktree {} stays for inspection at {}.", task.id, task.place.path);
        return Err(error.with("worktree_id", &task.id).with("path", &task.place.path));
    }
    notes.extend(notes_on_base(&repo, &task)?);
    Ok(CreateResult::Created(task.created(notes)))
}

struct Draft<'a> {
    id: TaskId,
    name: &'a str,
    base: Base,
    into: Option<Branch>,
    carried: Option<Carried>,
    params: &'a CreateParams,
}

/// Takes the task's name, folder and room under the cap, for all processes at once.
fn reserve(call: &Call, source: &Worktree, draft: Draft) -> Result<Task> {
    let (engine, repo, session) = (&call.engine, source.repo, &call.caller.session_id);
    let Draft { id, name, base, into, carried, params } = draft;
    let named = into.clone().or(base.integration.clone());
    let spent = if named.is_none() { integration::spent(&*engine.store.read()?, repo, session, &base)? } else { None };
    engine.store.update(|state| {
        // An orchestrator tells its tasks apart by that id, and reuses their names.
        if params.correlation_id.is_none() {
            naming::require_new_name(state, repo, session, name)?;
        }
        naming::require_capacity(state, &engine.config)?;
        let (branch, path) = naming::allocate(state, &engine.config, repo, session, name)?;
        if let Some(into) = &into {
            integration::adopt(state, &engine.config, repo, into)?;
        }
        let integration = named.map_or_else(|| integration::choose(state, repo, session, &base, spent.as_ref()), Ok)?;
        let task = Task {
            place: Place { path, admin: repo.at.admin_for(&id) },
            id,
            name: name.into(),
            session: session.clone(),
            repo: repo.at.clone(),
            branch,
            base_commit: base.commit,
            source: source.place.clone(),
            source_ref: base.source_ref,
            integration,
            phase: Phase::Creating,
            landed: false,
            created_at: Timestamp::now(),
            port_base: state.free_port_base(),
            provisions: Default::default(),
            carried,
            sync: None,
            origin: params.origin.clone(),
            correlation_id: params.correlation_id.clone(),
        };
        state.tasks.push(task.clone());
        Ok(task)
    })
}

fn build(call: &Call, source: &Worktree, task: &mut Task, notes: &mut Vec<String>) -> Result<()> {
    fault::point("create.reserved");
    let start = task.start().clone();
    source.repo.move_branch(&task.branch, None, Some(&start))?;
    fault::point("create.branched");
    furnish(call, source, task, &Head { branch: Some(task.branch.clone()), tip: Some(start) }, notes)
}

/// Checks `head` out in the task's place, copies the local files and runs the setup command.
pub(super) fn furnish(
    call: &Call,
    source: &Worktree,
    task: &mut Task,
    head: &Head,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (engine, repo) = (&call.engine, source.repo);
    make(&engine.spares, &engine.store.locks, source, &task.place, head)?;
    task.provisions = provision(&engine.scanner, source, &repo.worktree(&task.place)?, notes)?;
    fault::point("create.provisioned");
    let commands = &engine.config.repo([&repo.at.root, source.path()]);
    let (id, path, port_base) = (&task.id, &task.place.path, task.port_base);
    Site { repo, commands, id, path, source: source.path(), port_base, log_name: id }.run(Step::Setup)
}

pub(super) fn publish(engine: &Engine, task: &mut Task) -> Result<()> {
    task.phase = Phase::Ready;
    if task.place.admin.is_dir() {
        task.save_copy()?;
    }
    engine.store.update(|state| state.task_mut(&task.id).map(|record| *record = task.clone()))?;
    fault::point("create.published");
    Ok(())
}

/// Undoes a create that nobody was told about. `repo` is `None` if the repository is gone.
pub fn roll_back(engine: &Engine, repo: Option<&Repo>, task: &Task, _: &TaskLock) -> Result<()> {
    unmake(&engine.store.locks, &task.repo, &task.place)?;

    if let Some(repo) = repo {
        repo.clear_stale_lock(&task.branch.to_ref());
        if repo.tip(&task.branch)?.as_ref() == Some(task.start()) {
            repo.move_branch(&task.branch, Some(task.start()), None)?;
        }
    }
    engine.forget_task(task)
}

fn notes_on_base(repo: &Repo, task: &Task) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if task.carried.is_none() {
        notes.push("It starts from a commit, so any uncommitted edits of yours are not in it.".into());
    }
    if let Some(landed) = repo.tip(&task.integration)?
        && !repo.contains(&task.base_commit, &landed)?
    {
        notes.push(format!(
            "Its base lacks tasks that have already landed on {}. base_ref: \"integration\" starts from them.",
            task.integration
        ));
    }
    Ok(notes)
}

impl Task {
    pub(super) fn created(&self, notes: Vec<String>) -> Created {
        let carried = self.carried.as_ref().map(|carried| (carried.files.clone(), carried.files_total));
        let (carried, carried_total) = carried.unwrap_or_default();
        Created { info: self.info(), copied: self.provisions.copied_paths(), carried, carried_total, notes }
    }
}

//! Finds a task its own branch and folder, and its room under the cap.

use crate::api::text::quoted;
use crate::api::{Branch, RawPath, TaskState};
use crate::bail;
use crate::checkout::layout::{numbered, repo_folder, session_folder, slug};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::store::State;
use crate::sys::fs::exists;

const NAME_LIMIT: usize = 1000;

pub fn check_name(name: Option<&str>) -> Result<&str> {
    match name {
        Some(name) if name.chars().count() > NAME_LIMIT => {
            bail!(InvalidParams, "`task` is longer than {NAME_LIMIT} characters. Give it a short name.")
        }
        Some(name) if !name.trim().is_empty() => Ok(name),
        _ => bail!(InvalidParams, "`task` is missing or blank. Give the task a short name, or pass `restore` alone."),
    }
}

pub fn require_capacity(state: &State, config: &Config) -> Result<()> {
    let active = state.tasks.iter().filter(|task| task.state() == TaskState::Active).count();
    if active >= config.max_worktrees.get() {
        bail!(
            LimitReached,
            "There are {active} active task worktrees, which is the limit (maxWorktrees). Merge or clean one up, then try again."
        );
    }
    Ok(())
}

pub fn require_new_name(state: &State, repo: &Repo, session: &str, name: &str) -> Result<()> {
    let mut tasks = state.tasks.iter().filter(|task| task.repo.common == repo.at.common);
    if let Some(task) = tasks.find(|task| task.session == session && task.name == name) {
        let error = crate::error!(
            TaskExists,
            "This session already has the task {}, as {} at {}. Use that one, clean it up, or choose another name.",
            quoted(name),
            task.id,
            task.place.path
        );
        return Err(error.with("worktree_id", &task.id));
    }
    Ok(())
}

/// An existing branch or folder is never reused.
pub fn allocate(state: &State, config: &Config, repo: &Repo, session: &str, name: &str) -> Result<(Branch, RawPath)> {
    let session = session_folder(session);
    let folder = config.worktree_root.join(repo_folder(&repo.at)).join(&session);
    for slug in numbered(&slug(name)) {
        let (branch, path) =
            (Branch(format!("{}{session}/{slug}", Branch::NAMESPACE)), RawPath::from(folder.join(slug)));
        if !is_recorded(state, repo, &branch) && !exists(&path) && is_free(repo, &branch)? {
            return Ok((branch, path));
        }
    }
    unreachable!("there is always another number")
}

/// Case is ignored, as some file systems ignore it.
pub fn is_recorded(state: &State, repo: &Repo, branch: &Branch) -> bool {
    let branch = branch.to_lowercase();
    state.tasks.iter().any(|task| task.repo.common == repo.at.common && task.branch.to_lowercase() == branch)
}

/// Fails if no name beside it could be free either.
pub fn is_free(repo: &Repo, branch: &Branch) -> Result<bool> {
    match repo.branch_in_the_way(branch)? {
        Some(above) if above.len() < branch.len() => require_room_for(repo, branch).map(|()| false),
        Some(_) => Ok(false),
        None => Ok(repo.tip(branch)?.is_none()),
    }
}

pub fn require_room_for(repo: &Repo, branch: &Branch) -> Result<()> {
    match repo.branch_in_the_way(branch)? {
        Some(other) => bail!(
            BadRef,
            "git cannot create the branch {branch} while {} exists. Rename that one with `git branch -m`, then try again.",
            other.to_ref()
        ),
        None => Ok(()),
    }
}

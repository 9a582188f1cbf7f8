//! Commits what was left uncommitted in a checkout, after one full scan.

use std::path::Component;

use super::guard;
use crate::api::text::{shell_word, some_of};
use crate::api::{Collected, LIST_LIMIT, Oid, RawPath};
use crate::checkout::Scan;
use crate::checkout::provision::changed_copies;
use crate::engine::Engine;
use crate::error::Result;
use crate::git::{FileStatus, Head, Repo, Worktree};
use crate::queue::conflict::{self, Standing};
use crate::store::{Choices, Provisions, Task, TaskLock};
use crate::{bail, error, fault};

/// Returns the tip of the task's branch, with all its work on it.
pub fn collect(engine: &Engine, repo: &Repo, task: &Task, choices: &Choices, _: &TaskLock) -> Result<(Oid, Collected)> {
    let worktree = task.worktree(repo)?;
    let standing = task.sync.as_ref().map(|sync| conflict::standing(&worktree, sync)).transpose()?;
    let sync = task.sync.as_ref().filter(|_| standing != Some(Standing::Abandoned));
    let other = sync.filter(|_| standing == Some(Standing::Open)).map(|sync| &sync.theirs);
    let message = match other {
        Some(_) => &task.sync_message(),
        None => choices.message.as_ref().unwrap_or(&task.name),
    };
    let commit = Commit { worktree: &worktree, provisions: &task.provisions, choices, message, other };
    let (tip, mut work) = commit.make(engine, |scan| {
        if other.is_none() {
            require_no_operation(&worktree, scan)?;
        }
        require_own_branch(repo, task, &scan.head)?;
        match sync {
            Some(sync) => conflict::require_resolved(&worktree, sync, scan, &choices.accept),
            None if engine.config.auto_collect => Ok(()),
            None => require_nothing_to_collect(task, scan.changes.iter().filter(|change| !commit.is_left_out(change))),
        }
    })?;
    fault::point("merge.collected");
    if task.sync.is_some() {
        engine.store.update(|state| state.task_mut(&task.id).map(|task| task.sync = None))?;
    }
    work.stashes = repo.stashes_on(&task.branch)?;
    Ok((tip, work))
}

/// The commit of all that is uncommitted in a checkout.
pub struct Commit<'a> {
    pub worktree: &'a Worktree<'a>,

    pub provisions: &'a Provisions,
    pub choices: &'a Choices,
    pub message: &'a str,
    /// The other parent, when this concludes a merge.
    pub other: Option<&'a Oid>,
}

impl Commit<'_> {
    fn is_left_out(&self, change: &FileStatus) -> bool {
        self.provisions.hides(change) || change.path.is_within_any(&self.choices.exclude)
    }

    /// `check` may refuse what the scan shows, before anything is staged.
    pub fn make(&self, engine: &Engine, check: impl Fn(&Scan) -> Result<()>) -> Result<(Oid, Collected)> {
        let stage = |scan: &Scan| check(scan).and_then(|()| self.stage(scan));
        engine.scanner.scan_and_commit(self.worktree, stage, |scan, excluded| self.commit(scan, &excluded))
    }

    fn commit(&self, scan: &Scan, excluded: &[FileStatus]) -> Result<(Oid, Collected)> {
        let Self { worktree, other, .. } = *self;
        let (parent, excluded) = (scan.head.commit()?, Vec::from_iter(excluded));
        let mut commit = parent.clone();
        if scan.changes.len() > excluded.len() || other.is_some() {
            // What is staged and left out stays staged, so the commit is made from a copy of the index.
            let scratch = excluded.iter().any(|change| change.is_staged()).then(|| worktree.scratch()).transpose()?;
            scratch.as_ref().map(|scratch| scratch.leave_out(parent, &excluded)).transpose()?;
            let from = scratch.as_ref().map_or(worktree, |scratch| &scratch.worktree);
            commit = from.commit_index(&scan.head, other, self.message)?;
        }
        let mut work = self.describe_left_out(scan, &excluded);
        work.collected = worktree.repo.paths_between(parent, &commit)?;
        work.collected_total = work.collected.len();
        work.collected.truncate(LIST_LIMIT);
        Ok((commit, work))
    }

    /// Returns the changes that it left out.
    fn stage(&self, scan: &Scan) -> Result<Vec<FileStatus>> {
        // What the other side brings was judged when it was committed there, and cannot be left out of a merge.
        let parent = scan.head.commit()?;
        let incoming =
            self.other.map(|other| self.worktree.repo.paths_between(parent, other)).transpose()?.unwrap_or_default();
        let is_own = |change: &FileStatus| !change.is_unmerged() && incoming.binary_search(&change.path).is_err();
        let (excluded, included): (Vec<_>, Vec<_>) =
            scan.changes.iter().partition(|change| is_own(change) && self.is_left_out(change));
        let judged = included
            .iter()
            .copied()
            .filter(|change| is_own(change) && !change.path.is_within_any(&self.choices.accept));
        let advice = "Leave them out with `exclude` (or ignore or delete them); only if they belong in the repository, name them in `accept`.";
        guard::refuse(guard::objections(self.worktree, judged)?, advice)?;
        self.worktree.stage(included)?;
        Ok(excluded.into_iter().cloned().collect())
    }

    fn describe_left_out(&self, scan: &Scan, excluded: &[&FileStatus]) -> Collected {
        let excluded = excluded.iter().map(|change| change.path.clone()).filter(|path| !self.provisions.is_copy(path));
        let kinds = [
            ("as excluded", excluded.collect()),
            (
                "as changed copies of local files, which are never committed",
                changed_copies(self.worktree.path(), self.provisions),
            ),
            ("as git is told to overlook them (assume-unchanged or skip-worktree)", scan.hidden.clone()),
            ("as uncommitted changes inside submodules", scan.dirty_submodules.clone()),
        ];
        let mut work = Collected::default();
        for (why, paths) in kinds.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            work.notes.push(format!("Left out {why}: {}", some_of(&paths)));
            work.left_out.extend(paths);
        }
        work.left_out_total = work.left_out.len();
        work.left_out.truncate(LIST_LIMIT);
        work
    }
}

/// Checks what a caller said about a commit in the checkout at `root`, and spells its paths as git does.
pub fn choices(root: &RawPath, message: Option<String>, exclude: &[RawPath], accept: &[RawPath]) -> Result<Choices> {
    if message.as_ref().is_some_and(|message| message.contains('\0')) {
        bail!(InvalidParams, "`message` has a NUL character, which git cannot store. Remove it.");
    }
    let relative = |key: &str, path: &RawPath| {
        let parts = path.strip_prefix(root).unwrap_or(path).components().filter(|part| *part != Component::CurDir);
        let inner = parts
            .map(|part| matches!(part, Component::Normal(_)).then_some(part))
            .collect::<Option<std::path::PathBuf>>();
        let inner = inner.filter(|_| (1..=4096).contains(&path.bytes().len())).map(RawPath::from);
        inner.ok_or_else(|| {
            error!(
                InvalidParams,
                "`{key}` has \"{path}\", which is not a path inside the worktree. Give paths relative to it."
            )
        })
    };
    Ok(Choices {
        message: message.filter(|message| !message.trim().is_empty()),
        exclude: exclude.iter().map(|path| relative("exclude", path)).collect::<Result<_>>()?,
        accept: accept.iter().map(|path| relative("accept", path)).collect::<Result<_>>()?,
    })
}

/// A mistyped exclusion would commit the very file that was to stay out.
pub fn require_exclusions_exist(worktree: &Worktree, choices: &Choices) -> Result<()> {
    let absent: Vec<_> =
        choices.exclude.iter().filter(|path| !crate::sys::fs::exists(&worktree.path().join(path))).collect();
    if absent.is_empty() {
        return Ok(());
    }
    let deleted = worktree.status(Some(&absent.iter().copied().cloned().collect()))?.changes;
    match absent.iter().find(|path| !deleted.iter().any(|change| change.path.is_within(path))) {
        Some(path) => bail!(
            InvalidParams,
            "`exclude` has {path}, and the worktree has no such file or folder. Give exact paths; patterns are not expanded."
        ),
        None => Ok(()),
    }
}

pub fn require_no_operation(worktree: &Worktree, scan: &Scan) -> Result<()> {
    let folder = worktree.path();
    if let Some(operation) = worktree.operation()? {
        let end = if operation == "bisect" { "reset" } else { "--abort" };
        bail!(
            OperationInProgress,
            "A git {operation} is stopped in {folder}. Finish it, or end it with `git {operation} {end}`, then try again. Nothing was committed."
        );
    }
    let unmerged: Vec<_> =
        scan.changes.iter().filter(|change| change.is_unmerged()).map(|change| &change.path).collect();
    if !unmerged.is_empty() {
        bail!(
            OperationInProgress,
            "{folder} has unmerged files: {}. Fix them and `git add` them, then try again. Nothing was committed.",
            some_of(unmerged)
        );
    }
    Ok(())
}

fn require_own_branch(repo: &Repo, task: &Task, head: &Head) -> Result<()> {
    if head.branch.as_ref() == Some(&task.branch) && head.tip.is_some() {
        return Ok(());
    }
    let git = format!("git -C {}", shell_word(&task.place.path.to_string_lossy()));
    let branch = shell_word(&task.branch);
    let mend = match (&head.tip, repo.tip(&task.branch)?) {
        (Some(at), Some(tip)) if !repo.contains(at, &tip)? => {
            format!("{git} switch {branch} && {git} merge --no-edit {at}")
        }
        (Some(_), _) => format!("{git} switch -C {branch}"),
        (None, Some(_)) => format!("{git} switch {branch}"),
        (None, None) => format!("{git} branch {branch} {}", task.start()),
    };
    let now = head.branch.as_ref().map_or("a detached HEAD".into(), |other| format!("the branch {other}"));
    bail!(
        HeadMoved,
        "The worktree of {} is on {now}, not at the tip of its own branch {}. Nothing was committed. To bring its work back there, run `{mend}`, then try again.",
        task.id,
        task.branch
    )
}

fn require_nothing_to_collect<'a>(task: &Task, changes: impl Iterator<Item = &'a FileStatus>) -> Result<()> {
    let files: Vec<_> = changes.map(|change| &change.path).collect();
    if files.is_empty() {
        return Ok(());
    }
    let error = error!(
        DirtyNotCollected,
        "{} has uncommitted changes and autoCollect is off: {}. Commit them, or name them in `exclude`.",
        task.id,
        some_of(&files)
    );
    Err(error.with("files", files))
}

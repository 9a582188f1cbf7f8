//! One job's turn: make the merge commit, test it, write the intent, move the branch, write the outcome.

use std::sync::Arc;

use super::{scene, verify};
use crate::api::Oid;
use crate::api::text::quoted;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::git::{Git, Repo, TreeMerge};
use crate::log::Event;
use crate::store::{Conflict, Job, JobState, LaneLock};
use crate::sys::Cancel;
use crate::{bail, error, fault};

/// How often to start over because somebody else moved the branch meanwhile.
const ATTEMPTS: usize = 5;

/// A job that this process has marked as applying.
pub struct Landing<'a> {
    pub engine: &'a Arc<Engine>,
    pub lock: &'a LaneLock,
    pub job: &'a Job,
    /// The task's pinned commit, or the merge that somebody made in the scene.
    commit: Oid,
    resolving: Option<Conflict>,
    event: Event<'a>,
}

pub enum Prepared {
    Commit(Oid),
    Conflict(Conflict),
}

impl<'a> Landing<'a> {
    /// `None` if the job was cancelled just now.
    pub fn begin(
        engine: &'a Arc<Engine>,
        lock: &'a LaneLock,
        job: &'a Job,
        commit: &Oid,
        resolving: Option<Conflict>,
    ) -> Result<Option<Self>> {
        let event = job.event(engine, if resolving.is_some() { "resolve" } else { "merge" });
        let is_ours = engine.store.update(|state| {
            let Some(record) = state.job_mut(&job.id).ok().filter(|record| record.state == job.state) else {
                return Ok(false);
            };
            record.state = JobState::Applying { commit: commit.clone(), landing: None, resolving: resolving.clone() };
            Ok(true)
        })?;
        fault::point("merge.applying");
        Ok(is_ours.then(|| Self { engine, lock, job, commit: commit.clone(), resolving, event }))
    }

    /// Records the outcome. Returns the error, if that sent a resolution back to its scene.
    pub fn run(self, cancel: &Cancel) -> Result<Option<Error>> {
        let outcome = self.git(cancel).open(&self.job.lane.repo).and_then(|repo| self.integrate(&repo));
        let is_cancelled = self.engine.store.read()?.job(&self.job.id)?.cancel_requested;
        let (state, setback) = match (outcome, self.resolving.clone()) {
            (Ok(JobState::Conflicted { .. }) | Err(_), _) if is_cancelled => (JobState::Cancelled, None),
            (Ok(state), _) => (state, None),
            // The gate's verdict is final. Anything else can be mended, and the resolution is still good.
            (Err(error), Some(conflict)) if error.code != Code::VerifyFailed => {
                (JobState::Conflicted { conflict }, Some(error))
            }
            // This process is ending. Another will run it.
            (Err(error), None) if error.code == Code::Cancelled => {
                (JobState::Queued { commit: self.commit.clone() }, None)
            }
            (Err(error), _) => (JobState::Failed { error }, None),
        };
        finish(self.engine, self.job, state, self.resolving.is_some(), self.event, self.lock)?;
        Ok(setback)
    }

    fn git(&self, cancel: &Cancel) -> Git {
        let (engine, id, cancel) = (self.engine.clone(), self.job.id.clone(), cancel.clone());
        let is_called_off = move || {
            let is_requested =
                || engine.store.read().is_ok_and(|state| state.job(&id).is_ok_and(|job| job.cancel_requested));
            cancel.is_set() || is_requested()
        };
        let git = self.job.terms.as_ref().map_or(self.engine.git.clone(), |terms| self.engine.git_with(&terms.rights));
        Git { cancel: Cancel::when(is_called_off), ..git }
    }

    fn integrate(&self, repo: &Repo) -> Result<JobState> {
        let (job, theirs) = (self.job, &self.commit);
        for _ in 0..ATTEMPTS {
            let tip = repo.tip(&job.lane.branch)?;
            let ours = tip.as_ref().unwrap_or(&job.base_commit);
            if *theirs == job.base_commit || repo.contains(ours, theirs)? {
                return Ok(JobState::NoChanges);
            }
            let commit = match self.prepare(repo, ours)? {
                Prepared::Commit(commit) => commit,
                Prepared::Conflict(conflict) => return Ok(JobState::Conflicted { conflict }),
            };
            fault::point("merge.committed");
            verify::verify(self, repo, &commit)?;
            self.write_intent(&commit)?;
            fault::point("merge.intended");
            let repo = repo.uninterrupted();
            let moved = self.move_branch(&repo, tip.as_ref(), &commit);
            // git is the truth: a hook that runs afterwards can fail a move that happened.
            match (moved, repo.tip(&job.lane.branch)?) {
                (_, Some(now)) if repo.contains(&now, &commit)? => {
                    fault::point("merge.moved");
                    return Ok(JobState::Succeeded { commit });
                }
                (Err(error), now) if now == tip => return Err(error),
                _ => {}
            }
        }
        bail!(
            GitFailed,
            "Something else kept moving {} during the merge. Retry it when that has stopped.",
            job.lane.branch
        )
    }

    fn prepare(&self, repo: &Repo, ours: &Oid) -> Result<Prepared> {
        let theirs = &self.commit;
        if self.resolving.is_some() && repo.contains(theirs, ours)? {
            return Ok(Prepared::Commit(theirs.clone()));
        }
        // Hooks need a checkout to run in.
        let needs_checkout = repo.git.rights.run_hooks;
        let mut tree = if needs_checkout { None } else { repo.merge_by_tree_rule(ours, theirs)? };
        if tree.is_none()
            && !needs_checkout
            && !repo.only_a_checkout_merges_right()
            && let TreeMerge::Clean(merged) = repo.merge_in_memory(ours, theirs)?
        {
            tree = Some(merged);
        }
        match tree {
            Some(tree) => repo.commit(&tree, &[ours, theirs], &message(self.job)).map(Prepared::Commit),
            None => scene::merge(self, repo, ours, theirs),
        }
    }

    /// The last moment at which the job can be cancelled.
    fn write_intent(&self, commit: &Oid) -> Result<()> {
        self.engine.store.update(|state| match state.job_mut(&self.job.id)? {
            Job { cancel_requested: false, state: JobState::Applying { landing, .. }, .. } => {
                *landing = Some(commit.clone());
                Ok(())
            }
            _ => Err(Cancel::error()),
        })
    }

    /// A branch that is checked out moves with its files, or the reviewer's next commit would undo the merge.
    fn move_branch(&self, repo: &Repo, from: Option<&Oid>, to: &Oid) -> Result<()> {
        let branch = &self.job.lane.branch;
        let blocked = |place: &crate::git::Place, why: &str| {
            error!(
                IntegrationCheckoutDirty,
                "{branch} is checked out at {}, and {why} Then retry the merge.", place.path
            )
            .with("path", &place.path)
        };
        match &repo.checkouts_of(branch)?[..] {
            [] => repo.move_ref(&branch.to_ref(), from, Some(to), Some(&self.lock.file)),
            [place, _, ..] => Err(blocked(place, "in another worktree too. Switch one of them to another branch.")),
            [place] if !place.is_linked_back() => {
                Err(blocked(place, "that folder is gone. Bring it back, or run `git worktree remove` on it."))
            }
            [place] => {
                let review = repo.worktree(place)?;
                if let Some(operation) = review.operation()? {
                    return Err(blocked(place, &format!("a git {operation} is under way there. Finish or end it.")));
                }
                repo.clear_stale_lock(&branch.to_ref());
                review.fast_forward(to, &self.lock.file).map_err(|cause| match cause.code {
                    Code::GitFailed => blocked(
                        place,
                        &format!("git cannot update its files. Commit or move what is in the way. {}\n", cause.message),
                    ),
                    _ => cause,
                })
            }
        }
    }
}

pub fn message(job: &Job) -> String {
    let subject = job.choices.message.as_deref().and_then(|message| message.trim().lines().next());
    let subject = subject.map(|subject| format!(": {subject}")).unwrap_or_default();
    format!("Merge task {}{subject}\n\nWorktree-Task: {}\nWorktree-Job: {}", quoted(&job.task_name), job.task, job.id)
}

/// Writes the outcome of a turn. A scene that nobody was told about goes first, unless it now holds a conflict.
pub fn finish(
    engine: &Engine,
    job: &Job,
    state: JobState,
    was_shown: bool,
    event: Event,
    lock: &LaneLock,
) -> Result<()> {
    let keeps_scene = was_shown || matches!(state, JobState::Conflicted { .. });
    if !keeps_scene {
        scene::discard_unseen(engine, &job.id, lock)?;
    }
    engine.store.update(|all| {
        let record = all.job_mut(&job.id)?;
        record.state = state.clone();
        record.cancel_requested = false;
        record.scene = record.scene.take().filter(|_| keeps_scene);
        let landed = match &state {
            JobState::Succeeded { commit } => {
                all.integration_mut(&job.lane).landed = Some(commit.clone());
                true
            }
            JobState::Conflicted { .. } | JobState::Failed { .. } => false,
            _ => return Ok(()),
        };
        all.tasks.iter_mut().filter(|task| task.id == job.task).for_each(|task| task.landed = landed);
        Ok(())
    })?;
    fault::point("merge.finished");
    match &state {
        JobState::Succeeded { commit } => event.field("commit", commit.short()).end("succeeded"),
        JobState::Conflicted { conflict } => {
            event.field("files", conflict.files.len()).field("scene", &conflict.path).end("conflicted")
        }
        JobState::Failed { error } => event.field("state", "failed").fail(error),
        _ => event.end(Job { state, ..job.clone() }.merge_state()),
    }
    Ok(())
}

//! Text for merge results.

use super::{Lines, Text, count, quoted};
use crate::api::*;

pub fn scene_hint(job: &JobId) -> String {
    format!(
        "Fix the files there (subagent_in_worktree with this job_id puts a child in that folder), then use worktree_queue {{action: \"resolve\", job_id: \"{job}\"}}. \
         Later merges wait until it is resolved, retried or cancelled."
    )
}

pub fn sync_hint(task: &TaskId) -> String {
    format!("Fix the files in the task's own worktree, then use worktree_merge {{worktree_id: \"{task}\"}}.")
}

impl MergeResult {
    pub fn summary(&self) -> String {
        let task = format!("{} {}", self.worktree_id, quoted(&self.task));
        let branch = self.integration_branch.to_string();
        let (from, into) = if self.sync { (branch, task) } else { (task, branch) };
        let outcome = match self.state {
            MergeState::Succeeded => {
                let commit = self.integrated_commit.as_ref().map_or("", Oid::short);
                format!("merged {from} into {into} as {commit}")
            }
            MergeState::NoChanges => format!("{from} has nothing new for {into}"),
            MergeState::Conflicted => format!("{from} conflicts with {into}"),
            MergeState::Queued => {
                let ahead = match &self.blocked_by {
                    Some(blocker) => format!("the conflict of {} [{}]", blocker.job_id, blocker.code),
                    None => count(self.queued_ahead.unwrap_or(0), "job"),
                };
                format!("{from} waits behind {ahead}, and merges into {into} by itself when its turn comes")
            }
            MergeState::Applying => format!("{from} is being merged into {into}"),
            MergeState::Failed | MergeState::Cancelled => {
                format!("{from} was not merged into {into}; its work is kept")
            }
        };
        format!("{} ({}): {outcome}.", self.state, self.job_id)
    }
}

impl Text for MergeResult {
    fn text(&self) -> String {
        let mut out = Lines::default();
        out.line(self.summary());
        if let Some(error) = &self.error {
            out.line(error.to_string());
        }
        if let Some(conflict) = &self.conflict {
            out.list(&format!("Conflicts in {}", conflict.integration_worktree), &conflict.conflict_files);
            out.line(&conflict.resolution_hint);
        }
        out.list_of("Committed", &self.work.collected, self.work.collected_total);
        out.lines(&self.work.notes);
        out.stashes(&self.work.stashes);
        if !self.take_steps.is_empty() {
            out.list_of("It includes your uncommitted changes to", &self.carried, self.carried_total);
            out.line("git will not merge it over your own copy of them. To take the branch, run:");
            out.lines(&self.take_steps);
        }
        if let Some(id) = &self.scene_restore_id {
            out.line(format!("The edited conflict folder is in the trash, with the restore id {id}."));
        }
        if let Some(cleanup) = &self.cleanup {
            out.line(cleanup.text());
        }
        out.rows(&self.released, |job| format!("Then {}", job.text()));
        out.finish()
    }
}

impl Text for QueueResult {
    fn text(&self) -> String {
        let jobs = match self {
            Self::Job(job) => return job.text(),
            Self::Jobs { jobs } => jobs,
        };
        let is_open = |job: &&MergeResult| {
            !job.sync && matches!(job.state, MergeState::Queued | MergeState::Applying | MergeState::Conflicted)
        };
        let (open, finished): (Vec<_>, Vec<_>) = jobs.iter().partition(is_open);
        let mut out = Lines::default();
        out.line(format!("{}, {} finished.", count(open.len(), "open job"), finished.len()));
        out.rows(&open, |job| format!("- {}", job.text()));
        out.rows(&finished[finished.len().saturating_sub(10)..], |job| match &job.error {
            Some(error) => format!("- {} [{}]", job.summary(), error.code),
            None => format!("- {}", job.summary()),
        });
        out.finish()
    }
}

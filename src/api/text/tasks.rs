//! Text for the results about tasks.

use super::{Lines, Text, count, quoted, some_of};
use crate::api::*;

impl Text for CreateResult {
    fn text(&self) -> String {
        let (verb, Created { info, copied, carried, carried_total, notes }) = match self {
            Self::Created(created) => ("Created", created),
            Self::Restored(created) => ("Restored", created),
            Self::RestoredFolder { id, path } => return format!("Restored {id} as a plain git worktree at {path}"),
        };
        let mut out = Lines::default();
        out.line(format!("{verb} worktree {} for {} at {}", info.id, quoted(&info.task), info.path));
        let base = info.base_commit.short();
        out.line(format!("Branch {}, from {base}. It merges into {}.", info.branch, info.integration_branch));
        out.list("Copied, and never committed", copied);
        out.list_of("Carried from your uncommitted changes", carried, *carried_total);
        out.lines(notes);
        out.finish()
    }
}

impl Text for Listing {
    fn text(&self) -> String {
        let mut out = Lines::default();
        out.line(format!("{} in {}", count(self.worktrees.len(), "task worktree"), self.repo_root));
        out.rows(&self.worktrees, task_row);
        let QueueCounts { queued, applying, conflicted } = self.queue;
        if queued + applying + conflicted > 0 {
            out.line(format!("Queue: {queued} queued, {applying} applying, {conflicted} conflicted"));
        }
        out.rows(&self.scenes, |scene| {
            format!("Conflict of {} at {}: {}", scene.job_id, scene.path, some_of(&scene.conflict_files))
        });
        let others = self.others.iter().map(|other| match &other.branch {
            Some(branch) => format!("{} ({branch})", other.path),
            None => other.path.to_string(),
        });
        out.list("Other worktrees", &others.collect::<Vec<_>>());
        out.finish()
    }
}

pub fn task_row(row: &TaskRow) -> String {
    let mut marks = vec![row.info.state.to_string()];
    marks.extend(row.dirty.then(|| "dirty".into()));
    marks.extend((row.ahead > 0).then(|| format!("{} ahead", row.ahead)));
    marks.extend(row.busy.then(|| "child running".into()));
    marks.extend(row.job.iter().map(|job| format!("{} {}", job.job_id, job.state)));
    if !row.overlaps.is_empty() {
        marks.push(format!("overlaps {}", some_of(row.overlaps.iter().map(|overlap| &overlap.worktree_id))));
    }
    marks.extend(row.error.iter().map(ToString::to_string));
    format!("- {} {}: {}; {}", row.info.id, quoted(&row.info.task), marks.join(", "), row.info.path)
}

fn change_list(changes: &[Change]) -> Vec<String> {
    changes.iter().map(|change| format!("{} {}", change.status.trim(), change.path)).collect()
}

impl Text for Status {
    fn text(&self) -> String {
        let info = &self.info;
        let standing = match (self.merged, self.ahead) {
            (true, _) => "nothing left to merge".into(),
            (false, ahead) => format!("{} ahead of {}", count(ahead, "commit"), info.integration_branch),
        };
        let mut out = Lines::default();
        out.line(format!("{} {} is {}, {standing}; {}", info.id, quoted(&info.task), info.state, info.path));
        out.list("Uncommitted", &change_list(&self.changes));
        out.list("Would conflict now (a sync brings that into the task)", &self.forecast.conflicts);
        out.rows(&self.forecast.overlaps, |overlap| {
            format!("Also changed by {} {}: {}", overlap.worktree_id, quoted(&overlap.task), some_of(&overlap.files))
        });
        if let Some(job) = &self.job {
            out.line(format!("Last merge: {}", job.summary()));
        }
        out.stashes(&self.stashes);
        out.lines(&self.notes);
        out.finish()
    }
}

impl TrashEntry {
    /// What was kept, for how long, and how to get it back. Empty when commits hold it all.
    pub fn describe_saved(&self, out: &mut Lines) {
        if self.merged && self.saved_total == 0 {
            return;
        }
        out.list_of("Saved in the trash", &self.saved, self.saved_total);
        if let (false, Some(rescue_ref)) = (self.merged, &self.rescue_ref) {
            out.line(format!("Its commits are kept under {rescue_ref}."));
        }
        let until = self.kept_until.strftime("%F %R UTC");
        out.line(format!("Until {until}, {} brings it back.", super::restore_call(&self.restore_id)));
    }
}

impl Text for CleanupResult {
    fn text(&self) -> String {
        let mut out = Lines::default();
        out.rows(&self.removed, |removed| {
            let branch = match &removed.entry.branch {
                Some(branch) if !removed.branch_deleted => format!(", keeping its branch {branch}"),
                _ => " and its branch".into(),
            };
            let mut out = Lines::default();
            out.line(format!("Removed {} {}{branch}.", removed.worktree_id, quoted(&removed.entry.task)));
            removed.entry.describe_saved(&mut out);
            out.stashes(&removed.stashes);
            out.finish()
        });
        out.rows(&self.skipped, |kept| {
            format!("Kept {} {}: [{}] {}", kept.worktree_id, quoted(&kept.task), kept.code, kept.reason)
        });
        if self.removed.is_empty() && self.skipped.is_empty() {
            out.line("This session has no task worktrees.");
        }
        out.finish()
    }
}

impl Text for TrashListing {
    fn text(&self) -> String {
        let mut out = Lines::default();
        out.line(format!("{} can be restored.", count(self.entries.len(), "worktree")));
        out.rows(&self.entries, |entry| {
            format!("- {} {}, until {}", entry.restore_id, quoted(&entry.task), entry.kept_until.strftime("%F"))
        });
        out.finish()
    }
}

impl Text for Lease {
    fn text(&self) -> String {
        format!("Leased {}", self.path)
    }
}

impl Text for Released {
    fn text(&self) -> String {
        if self.released { "The lease has ended." } else { "No such lease is held." }.into()
    }
}

impl Text for CheckoutChanges {
    fn text(&self) -> String {
        match self.changes.len() {
            0 => "Nothing is uncommitted.".into(),
            _ => format!("Uncommitted: {}", some_of(change_list(&self.changes))),
        }
    }
}

impl Text for Diff {
    fn text(&self) -> String {
        format!("A patch of {}", count(self.patch.lines().count(), "line"))
    }
}

//! A job as callers see it.

use crate::api::text::{scene_hint, shell_word, sync_hint};
use crate::api::{Blocker, ConflictInfo, MergeResult, MergeState, Oid};
use crate::error::Code;
use crate::store::{Cleanup, Job, JobState, State};

pub fn report(state: &State, job: &Job) -> MergeResult {
    let mut result = MergeResult {
        state: job.merge_state(),
        job_id: job.id.clone(),
        worktree_id: job.task.clone(),
        task: job.task_name.clone(),
        repo_root: job.lane.repo.root.clone(),
        integration_branch: job.lane.branch.clone(),
        sync: job.sync,
        work: job.work.clone(),
        integrated_commit: None,
        review_command: None,
        conflict: None,
        queued_ahead: None,
        blocked_by: None,
        error: None,
        cleanup: if let Cleanup::Done(cleanup) = &job.cleanup { Some(cleanup.clone()) } else { None },
        scene_restore_id: job.scene_restore_id.clone(),
        carried: Vec::new(),
        carried_total: 0,
        take_steps: Vec::new(),
        released: Vec::new(),
    };
    match &job.state {
        JobState::Succeeded { commit } => {
            result.integrated_commit = Some(commit.clone());
            if !job.sync {
                describe_landing(job, &mut result);
            }
        }
        JobState::Conflicted { conflict } => {
            let resolution_hint = if job.sync { sync_hint(&job.task) } else { scene_hint(&job.id) };
            result.conflict = Some(ConflictInfo {
                conflict_files: conflict.paths(),
                integration_worktree: conflict.path.clone(),
                resolution_hint,
            });
        }
        JobState::Failed { error } => result.error = Some(error.clone()),
        _ if result.state == MergeState::Queued => {
            let ahead = state.jobs_in(&job.lane).take_while(|other| other.id != job.id);
            result.queued_ahead = Some(ahead.filter(|other| other.is_open()).count());
            let holder = state.jobs_in(&job.lane).find(|other| other.conflict().is_some());
            result.blocked_by = holder.map(|holder| Blocker { code: Code::ActiveJobExists, job_id: holder.id.clone() });
        }
        _ => {}
    }
    result
}

fn describe_landing(job: &Job, result: &mut MergeResult) {
    let (root, branch) = (shell_word(&job.lane.repo.root.to_string_lossy()), &job.lane.branch);
    let range = shell_word(&format!("{}...{branch}", job.base_commit.short()));
    result.review_command = Some(format!("git -C {root} diff {range}"));
    if let Some(carried) = &job.carried {
        (result.carried, result.carried_total) = (carried.files.clone(), carried.files_total);
        result.take_steps = take_steps(&carried.commit, &shell_word(branch));
    }
}

/// Moving the user's branch to the snapshot, with their files left alone, makes their copy committed.
fn take_steps(snapshot: &Oid, branch: &str) -> Vec<String> {
    vec![
        format!("if git merge-base --is-ancestor HEAD {snapshot}; then git reset --quiet {snapshot}; fi"),
        format!("git merge --autostash --no-edit {branch}"),
    ]
}

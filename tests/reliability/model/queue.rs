//! The model's merge queue.

use serde_json::{Value, json};

use super::{Job, Model, SHARED_FILE};
use crate::run::one_in;
use crate::support::text;

impl Model<'_> {
    pub(super) fn merge(&mut self) -> Option<()> {
        let position = self.any_task()?;
        let (work, cleanup) = (self.live[position].clone(), one_in(&mut self.rng, 3));
        let params = work.task.with(json!({"cleanup": cleanup, "wait": !one_in(&mut self.rng, 4)}));
        let result = self.daemon.ok("worktree_merge", params);
        if let Some(job) = self.queue.iter_mut().find(|job| job.task_id == work.task.id) {
            assert_eq!(result["job_id"], job.result["job_id"], "asking again is to return the unfinished job");
            job.cleanup |= cleanup;
        } else {
            self.live[position].staged.clear();
            self.queue.push_back(Job { result: result.clone(), task_id: work.task.id, pinned: work.files, cleanup });
            if self.queue.len() > 1 {
                assert_eq!(result["blocked_by"]["job_id"], self.queue[0].result["job_id"], "{result:#}");
                self.run.saw("merge: queued");
            } else {
                self.follow_queue();
            }
        }
        Some(())
    }

    /// Lands the jobs up to the first that must conflict.
    fn follow_queue(&mut self) {
        while let Some(job) = self.queue.front() {
            let base = self.live[self.position_of(&job.task_id)].landed.get(SHARED_FILE);
            if job.pinned.get(SHARED_FILE) != base && self.integrated.get(SHARED_FILE) != base {
                self.queue[0].result = self.daemon.await_job(&job.result, "conflicted");
                self.run.saw("merge: conflicted");
                return;
            }
            self.land_first();
        }
    }

    fn land_first(&mut self) {
        let job = self.queue.pop_front().unwrap();
        let position = self.position_of(&job.task_id);
        let work = &mut self.live[position];
        let state = if job.pinned == work.landed { "no_changes" } else { "succeeded" };
        let result = self.daemon.await_job(&job.result, state);
        let changed = job.pinned.clone().into_iter().filter(|(path, content)| work.landed.get(path) != Some(content));
        self.integrated.extend(changed);
        (work.landed, work.has_had_a_turn) = (job.pinned, true);
        self.run.saw(format!("merge: {state}"));
        self.follow_cleanup(&job.task_id, job.cleanup, &result);
    }

    /// A task that was edited while its job waited must stay.
    fn follow_cleanup(&mut self, task_id: &str, asked: bool, result: &Value) {
        let removed = result["cleanup"]["removed"].get(0);
        assert_eq!(removed.is_some(), asked && self.live[self.position_of(task_id)].is_merged(), "{result:#}");
        self.run.saw_if(asked && removed.is_none(), "cleanup after a merge: skipped");
        removed.inspect(|removed| self.move_to_trash(removed));
    }

    /// Fixes the scene in the task's favour, then resolves, retries or cancels.
    pub(super) fn end_conflict(&mut self) -> Option<()> {
        let job = self.queue.front()?;
        let (position, action) = (self.position_of(&job.task_id), self.rng.choice(["resolve", "retry", "cancel"])?);
        let fix = job.pinned[SHARED_FILE].clone();
        self.repo.world.at(text(&job.result["integration_worktree"])).write(SHARED_FILE, &fix);
        let result = self.daemon.ok("worktree_queue", json!({"action": action, "job_id": job.result["job_id"]}));
        self.run.saw(format!("conflict: {action}"));

        if action == "resolve" {
            self.land_first();
        } else {
            let job = self.queue.pop_front().unwrap();
            if action == "retry" {
                self.live[position].staged.clear();
                self.queue.push_back(Job { pinned: self.live[position].files.clone(), ..job });
            }
            let scene = self.daemon.ok("worktree_create", json!({"restore": result["scene_restore_id"]}));
            assert_eq!(self.repo.world.at(text(&scene["path"])).read(SHARED_FILE), fix);
        }
        self.follow_queue();
        Some(())
    }
}

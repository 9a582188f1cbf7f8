//! The model's cleanup, trash and restore.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Model, Trashed};
use crate::calendar::{DAY, let_days_pass};
use crate::health::row_with;
use crate::support::text;

impl Model<'_> {
    pub(super) fn clean_up(&mut self) -> Option<()> {
        let position = self.any_task()?;
        let (force, acknowledge) =
            self.rng.choice([(false, false), (true, false), (false, true), (true, true), (true, true)])?;
        let work = &self.live[position];
        let params = work.task.with(json!({"force": force, "acknowledge": acknowledge}));
        let refusal = match (self.has_job(work), work.is_merged() || force && acknowledge) {
            (true, _) => "active_job_exists",
            (false, false) => "unmerged_work",
            (false, true) => {
                self.move_to_trash(&self.daemon.ok("worktree_cleanup", params)["removed"][0]);
                return Some(());
            }
        };
        self.daemon.refused("worktree_cleanup", params, refusal);
        self.run.saw(format!("cleanup: {refusal}"));
        Some(())
    }

    /// A task that was never merged stays. One whose merge brought nothing may go or stay.
    pub(super) fn sweep(&mut self) -> Option<()> {
        let result = self.daemon.ok("worktree_cleanup", json!({"merged": true}));
        for work in &self.live {
            let is_removed = row_with(&result["removed"], "worktree_id", &work.task.id).is_some();
            let may_go = work.is_merged() && work.has_had_a_turn && !self.has_job(work);
            assert!(is_removed == may_go || may_go && work.landed.is_empty(), "{}: {result:#}", work.task.id);
        }
        result["removed"].as_array()?.iter().for_each(|removed| self.move_to_trash(removed));
        Some(())
    }

    pub(super) fn move_to_trash(&mut self, removed: &Value) {
        let work = self.live.remove(self.position_of(text(&removed["worktree_id"])));
        assert_eq!(removed["merged"], work.is_merged(), "{removed:#}");
        assert!(!work.task.path.exists());
        self.run.saw(format!("removed: {}", work.verdict()));
        self.trash.push(Trashed { work, kept_until: text(&removed["kept_until"]).parse().unwrap() });
    }

    pub(super) fn restore_any(&mut self) -> Option<()> {
        let position = self.rng.choice(0..self.trash.len())?;
        let Trashed { work, .. } = self.trash.remove(position);
        assert_eq!(self.daemon.restore(&work.task.id).path, work.task.path);
        work.check();
        self.run.saw(format!("restored: {}", work.verdict()));
        self.live.push(work);
        Some(())
    }

    pub(super) fn restore_everything(&mut self) {
        while self.restore_any().is_some() {
            self.daemon.force_cleanup(&self.live.pop().unwrap().task);
        }
        self.repo.git(&["fsck", "--no-dangling"]);
    }

    pub(super) fn let_a_day_pass(&mut self) -> Option<()> {
        self.daemon.close();
        let_days_pass(&self.repo.world, 1);
        self.daemon.restart();
        self.trash.retain_mut(|trashed| {
            trashed.kept_until -= DAY;
            let is_promised = trashed.kept_until > Timestamp::now();
            self.run.saw_if(!is_promised, "expired");
            is_promised
        });
        Some(())
    }
}

//! What agents and users do without the tools.

use super::{INTEGRATION, Model, SHARED_FILE};

impl Model<'_> {
    pub(super) fn write(&mut self) -> Option<()> {
        let position = self.any_task()?;
        self.write_in(position);
        Some(())
    }

    /// Returns the path and the content.
    fn write_in(&mut self, position: usize) -> (String, String) {
        let content = self.unique();
        let work = &mut self.live[position];
        let path = match self.rng.usize(..4) {
            0 | 1 => SHARED_FILE.to_owned(),
            number => format!("{}/{number}", work.task.id),
        };
        work.task.write(&path, &content);
        work.files.insert(path.clone(), content.clone());
        (path, content)
    }

    pub(super) fn write_ignored(&mut self) -> Option<()> {
        let (position, content) = (self.any_task()?, self.unique());
        let (work, path) = (&mut self.live[position], self.rng.choice(["run.log", "build/deep/notes"])?);
        work.task.write(path, &content);
        work.ignored.insert(path.into(), content);
        Some(())
    }

    pub(super) fn stage_and_overwrite(&mut self) -> Option<()> {
        let (position, newer) = (self.any_task()?, self.unique());
        let (path, staged) = self.write_in(position);
        let work = &mut self.live[position];
        work.task.git(&["add", &path]);
        work.task.write(&path, &newer);
        work.staged.insert(path.clone(), staged);
        work.files.insert(path, newer);
        Some(())
    }

    pub(super) fn commit(&mut self) -> Option<()> {
        let position = self.any_task()?;
        let work = &mut self.live[position];
        (!work.task.status().is_empty()).then(|| {
            work.task.commit("By the agent");
            work.staged.clear();
        })
    }

    pub(super) fn collect_garbage(&mut self) -> Option<()> {
        self.repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
        Some(())
    }

    /// What had landed is unmerged work again, in live tasks and in the trash.
    pub(super) fn delete_integration_branch(&mut self) -> Option<()> {
        (self.queue.is_empty() && self.integrated.len() > 1).then(|| {
            self.repo.git(&["branch", "-D", INTEGRATION]);
            self.integrated.clear();
            let trashed = self.trash.iter_mut().map(|trashed| &mut trashed.work);
            self.live.iter_mut().chain(trashed).for_each(|work| work.landed.clear());
        })
    }
}

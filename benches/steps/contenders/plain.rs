//! git's everyday commands, with its default settings.

use std::path::PathBuf;

use super::{AT_ONCE, Contender, Scene, Setup, Status, Task, scripts, text_of};
use crate::Result;
use crate::process::{Run, git, side_by_side};
use crate::world::{INTEGRATION, World};

pub struct Plain {
    world: World,
    setup: Setup,
}

impl Plain {
    pub fn start(world: World, setup: Setup) -> Result<Self> {
        world.git(&["branch", INTEGRATION])?;
        Ok(Self { world, setup })
    }

    /// Commits the tasks' work and checks the integration branch out, to merge them there.
    fn prepare_merge(&self, tasks: &[Task]) -> Result<PathBuf> {
        side_by_side(tasks, AT_ONCE, |task| {
            git(&task.path, &["add", "-A"])?;
            git(&task.path, &["commit", "-qm", "Work"])
        })?;
        let checkout = self.world.home.join("merging");
        self.world.git(&["worktree", "add", "-q", &text_of(&checkout), INTEGRATION])?;
        Ok(checkout)
    }
}

impl Contender for Plain {
    fn create(&mut self, names: &[String]) -> Result<Vec<Task>> {
        let tasks: Vec<Task> = names.iter().map(|name| scripts::task_in(&self.world, name)).collect();
        scripts::add_worktrees(&self.world, &tasks)?;
        scripts::provision(&self.world, self.setup, &tasks)?;
        Ok(tasks)
    }

    fn status(&mut self, task: &Task) -> Result<Status> {
        scripts::status(task)
    }

    fn list(&mut self, tasks: &[Task]) -> Result<Vec<(PathBuf, bool)>> {
        tasks.iter().map(scripts::dirty_flag).collect()
    }

    fn merge(&mut self, tasks: &[Task]) -> Result {
        let checkout = self.prepare_merge(tasks)?;
        for task in tasks {
            scripts::merge_command(&checkout, task).run()?;
        }
        self.world.git(&["worktree", "remove", &text_of(&checkout)]).map(drop)
    }

    fn merge_to_scene(&mut self, task: &Task) -> Result<Scene> {
        let path = self.prepare_merge(std::slice::from_ref(task))?;
        scripts::merge_command(&path, task).expect_status(1)?;
        Ok(Scene { path, job: task.id.clone() })
    }

    fn drop_scene(&mut self, scene: &Scene) -> Result {
        scripts::remove_scene(&self.world, &scene.path)
    }

    fn cleanup(&mut self, tasks: &[Task]) -> Result {
        for task in tasks {
            self.world.git(&["worktree", "remove", &text_of(&task.path)])?;
        }
        scripts::delete_branches(&self.world, tasks)
    }
}

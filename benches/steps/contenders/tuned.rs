//! The fastest script we know: a pooled checkout, git's caches, plumbing, and deletion left for later.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::{AT_ONCE, Contender, Scene, Setup, Status, Task, scripts, text_of};
use crate::process::{Run, cores, git, git_command, side_by_side};
use crate::world::{INTEGRATION, World};
use crate::{Result, quiet};

pub struct Tuned {
    world: World,
    setup: Setup,
    pooled: Option<PathBuf>,
    trash: Vec<PathBuf>,
}

impl Tuned {
    pub fn start(world: World, setup: Setup, fsync: bool) -> Result<Self> {
        world.configure(&[("checkout.workers", "0"), ("core.untrackedCache", "true")])?;
        if fsync {
            world.configure(&[("core.fsync", "objects,reference"), ("core.fsyncMethod", "batch")])?;
        }
        world.git(&["branch", INTEGRATION])?;
        Ok(Self { world, setup, pooled: None, trash: Vec::new() })
    }

    fn claim(&self, pooled: &Path, path: &Path, checkout: &[&str]) -> Result {
        self.world.git(&["worktree", "move", &text_of(pooled), &text_of(path)])?;
        git_command(path, &["checkout", "-q"]).args(checkout).run().map(drop)
    }

    fn merge_tree(&self, commit: &str) -> std::process::Command {
        git_command(&self.world.repo, &["merge-tree", "--write-tree", INTEGRATION, commit])
    }
}

fn collect(task: &Task) -> Result<String> {
    git(&task.path, &["add", "-A"])?;
    let tree = git(&task.path, &["write-tree"])?;
    let commit = git(&task.path, &["commit-tree", &tree, "-p", "HEAD", "-m", "Work"])?;
    git(&task.path, &["update-ref", "HEAD", &commit])?;
    Ok(commit)
}

impl Contender for Tuned {
    fn create(&mut self, names: &[String]) -> Result<Vec<Task>> {
        let tasks: Vec<Task> = names.iter().map(|name| scripts::task_in(&self.world, name)).collect();
        match (&tasks[..], self.pooled.take_if(|_| names.len() == 1)) {
            ([task], Some(pooled)) => self.claim(&pooled, &task.path, &["-b", &task.branch, "main"])?,
            _ => scripts::add_worktrees(&self.world, &tasks)?,
        }
        scripts::provision(&self.world, self.setup, &tasks)?;
        Ok(tasks)
    }

    fn status(&mut self, task: &Task) -> Result<Status> {
        scripts::status(task)
    }

    fn list(&mut self, tasks: &[Task]) -> Result<Vec<(PathBuf, bool)>> {
        side_by_side(tasks, cores(), scripts::dirty_flag)
    }

    fn merge(&mut self, tasks: &[Task]) -> Result {
        for commit in side_by_side(tasks, AT_ONCE, collect)? {
            let tree = self.merge_tree(&commit).run()?;
            let merge = self.world.git(&["commit-tree", &tree, "-p", INTEGRATION, "-p", &commit, "-m", "Merge"])?;
            self.world.git(&["update-ref", &format!("refs/heads/{INTEGRATION}"), &merge])?;
        }
        Ok(())
    }

    fn merge_to_scene(&mut self, task: &Task) -> Result<Scene> {
        self.merge_tree(&collect(task)?).expect_status(1)?;
        let (pooled, path) = (self.pooled.take().ok_or("the pool is empty")?, self.world.home.join("scene"));
        self.claim(&pooled, &path, &["--detach", INTEGRATION])?;
        scripts::merge_command(&path, task).expect_status(1)?;
        Ok(Scene { path, job: task.id.clone() })
    }

    fn drop_scene(&mut self, scene: &Scene) -> Result {
        scripts::remove_scene(&self.world, &scene.path)
    }

    fn cleanup(&mut self, tasks: &[Task]) -> Result {
        self.trash.extend(side_by_side(tasks, AT_ONCE, |task| {
            ensure!(scripts::changes(&task.path)?.is_empty(), "{} has uncommitted work", task.id);
            let trashed = task.path.with_extension("trash");
            fs::rename(&task.path, &trashed)?;
            Ok(trashed)
        })?);
        self.world.git(&["worktree", "prune"])?;
        scripts::delete_branches(&self.world, tasks)
    }

    fn stock_spare(&mut self) -> Result {
        if self.setup.spares && self.pooled.is_none() {
            let path = self.world.home.join("pooled");
            self.world.git(&["worktree", "add", "-q", "--detach", &text_of(&path)])?;
            quiet::outlast_second_of(SystemTime::now());
            scripts::changes(&path)?;
            self.pooled = Some(path);
        }
        Ok(())
    }

    fn finish_background(&mut self) -> Result<Instant> {
        side_by_side(&std::mem::take(&mut self.trash), AT_ONCE, |trashed| Ok(fs::remove_dir_all(trashed)?))?;
        quiet::wait_for_rest()
    }
}

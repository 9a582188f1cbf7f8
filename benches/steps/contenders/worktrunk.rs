//! worktrunk, with hooks and prompts off and JSON output.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{AT_ONCE, Contender, Scene, Setup, Status, Task, scripts};
use crate::process::{Run, command, git, side_by_side};
use crate::world::{INTEGRATION, World};
use crate::{Result, inputs};

const CONFIG: &str = "worktree-path = '../home/{{ branch }}'\n[list]\njson-schema = 1\n";
const MERGE: [&str; 4] = ["merge", "--no-remove", "--no-hooks", INTEGRATION];

pub struct Worktrunk {
    program: PathBuf,
    world: World,
    setup: Setup,
}

impl Worktrunk {
    pub fn start(world: World, setup: Setup) -> Result<Self> {
        fs::write(world.home.join("worktrunk.toml"), CONFIG)?;
        world.git(&["branch", INTEGRATION])?;
        // It deletes a task's branch only if that has reached the default branch.
        world.configure(&[("worktrunk.default-branch", INTEGRATION)])?;
        Ok(Self { program: inputs::worktrunk()?, world, setup })
    }

    fn wt(&self, cwd: &Path, args: &[&str]) -> Command {
        let mut wt = command(&self.program, cwd);
        wt.arg("--yes").arg("--config").arg(self.world.home.join("worktrunk.toml")).args(args);
        wt
    }

    fn rows(&self, cwd: &Path, args: &[&str]) -> Result<Vec<Value>> {
        Ok(serde_json::from_str(&self.wt(cwd, args).arg("--format=json").run()?)?)
    }

    fn add(&self, task: &Task) -> Result {
        let switch =
            |flags| self.wt(&self.world.repo, &["switch", &task.branch, "--no-cd", "--no-hooks"]).args(flags).run();
        let create: &[&str] = &["--create", "--base", "main"];
        // git can trip over another worktree that is half added, before or after it has made the branch.
        switch(create).or_else(|_| switch(&[])).or_else(|_| switch(create))?;
        if self.setup.packages {
            self.wt(&task.path, &["step", "copy-ignored"]).run()?;
        }
        Ok(())
    }
}

fn is_dirty(row: &Value) -> bool {
    ["staged", "modified", "untracked", "renamed", "deleted"].iter().any(|flag| row["working_tree"][flag] == true)
}

impl Contender for Worktrunk {
    fn create(&mut self, names: &[String]) -> Result<Vec<Task>> {
        let tasks: Vec<Task> = names.iter().map(|name| scripts::task_in(&self.world, name)).collect();
        side_by_side(&tasks, AT_ONCE, |task| self.add(task))?;
        Ok(tasks)
    }

    fn status(&mut self, task: &Task) -> Result<Status> {
        let row = self.rows(&task.path, &["list", "statusline"])?.pop().unwrap_or_default();
        let ahead = row["main"]["ahead"].as_u64().ok_or_else(|| format!("no count of commits in {row}"))? as usize;
        Ok(Status { dirty: is_dirty(&row), ahead, ..Status::default() })
    }

    fn list(&mut self, _: &[Task]) -> Result<Vec<(PathBuf, bool)>> {
        let rows = self.rows(&self.world.repo, &["list"])?;
        let tasks = rows.iter().filter(|row| row["is_main"] == false);
        Ok(tasks.map(|row| (row["path"].as_str().unwrap_or_default().into(), is_dirty(row))).collect())
    }

    /// Merges take turns, since each must fast-forward the branch. The commits before them need not.
    fn merge(&mut self, tasks: &[Task]) -> Result {
        if tasks.len() > 1 {
            side_by_side(tasks, AT_ONCE, |task| self.wt(&task.path, &["step", "commit", "--no-hooks"]).run())?;
        }
        tasks.iter().try_for_each(|task| self.wt(&task.path, &MERGE).run().map(drop))
    }

    /// It makes no scene: its rebase stops in the task's own worktree.
    fn merge_to_scene(&mut self, task: &Task) -> Result<Scene> {
        self.wt(&task.path, &MERGE).expect_status(1)?;
        Ok(Scene { path: task.path.clone(), job: task.id.clone() })
    }

    fn drop_scene(&mut self, scene: &Scene) -> Result {
        git(&scene.path, &["rebase", "--abort"]).map(drop)
    }

    fn cleanup(&mut self, tasks: &[Task]) -> Result {
        let branches = tasks.iter().map(|task| &task.branch);
        self.wt(&self.world.repo, &["remove", "--no-hooks"]).args(branches).run().map(drop)
    }
}

//! What the plain and the tuned git script have in common.

use std::path::{Path, PathBuf};

use super::{AT_ONCE, Setup, Status, Task, text_of};
use crate::Result;
use crate::process::{Run, command, git, git_command, records, side_by_side};
use crate::world::{INTEGRATION, World};

pub fn task_in(world: &World, name: &str) -> Task {
    Task { id: name.into(), path: world.home.join(name), branch: name.into(), integration: INTEGRATION.into() }
}

pub fn add_worktrees(world: &World, tasks: &[Task]) -> Result {
    let add = |task: &Task, flag| world.git(&["worktree", "add", "-q", flag, "-b", &task.branch, &text_of(&task.path)]);
    if let [task] = tasks {
        return add(task, "--checkout").map(drop);
    }
    // git's worktree records are not safe to write side by side. The checkouts are.
    tasks.iter().try_for_each(|task| add(task, "--no-checkout").map(drop))?;
    side_by_side(tasks, AT_ONCE, |task| git(&task.path, &["reset", "-q", "--hard"])).map(drop)
}

pub fn provision(world: &World, setup: Setup, tasks: &[Task]) -> Result {
    for task in tasks.iter().filter(|_| setup.packages) {
        command("cp", &world.repo).args(["-a", "node_modules"]).arg(&task.path).run()?;
    }
    Ok(())
}

pub fn changes(checkout: &Path) -> Result<Vec<String>> {
    Ok(records(&git(checkout, &["status", "--porcelain", "-z"])?))
}

pub fn status(task: &Task) -> Result<Status> {
    let changes = changes(&task.path)?;
    let ahead = git(&task.path, &["rev-list", "--count", &format!("{INTEGRATION}..HEAD")])?.parse()?;
    let total = changes.len();
    Ok(Status { dirty: total > 0, ahead, changes: Some((changes, total)), ..Status::default() })
}

pub fn dirty_flag(task: &Task) -> Result<(PathBuf, bool)> {
    Ok((task.path.clone(), !changes(&task.path)?.is_empty()))
}

pub fn merge_command(checkout: &Path, task: &Task) -> std::process::Command {
    git_command(checkout, &["merge", "-q", "--no-ff", "-m", "Merge", &task.branch])
}

pub fn remove_scene(world: &World, scene: &Path) -> Result {
    world.git(&["worktree", "remove", "--force", &text_of(scene)]).map(drop)
}

pub fn delete_branches(world: &World, tasks: &[Task]) -> Result {
    git_command(&world.repo, &["branch", "-qD"]).args(tasks.iter().map(|task| &task.branch)).run().map(drop)
}

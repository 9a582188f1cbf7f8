//! Asks git whether each timed result is right. Nothing here writes an index, which would help a later step.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::os::unix::MetadataExt;

use crate::Result;
use crate::contenders::{Scene, Status, Task};
use crate::process::{Run, command, cores, git, git_command, records, side_by_side};
use crate::world::World;

pub fn same<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Result {
    ensure!(found == expected, "wrong {what}: found {found:?}, expected {expected:?}");
    Ok(())
}

/// What a sandboxed agent runs: it cannot refresh the index.
pub fn changes(checkout: &Path) -> Result<Vec<String>> {
    Ok(records(&git(checkout, &["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"])?))
}

fn is_registered(world: &World, task: &Task) -> Result<bool> {
    let listing = records(&world.git(&["worktree", "list", "--porcelain", "-z"])?);
    Ok(listing.contains(&format!("worktree {}", task.path.display())))
}

pub fn created(world: &World, task: &Task) -> Result {
    ensure!(is_registered(world, task)?, "git does not know {}", task.path.display());
    same("branch", &git(&task.path, &["branch", "--show-current"])?, &task.branch)?;
    same("base", git(&task.path, &["rev-parse", "HEAD"])?, world.git(&["rev-parse", "main"])?)?;
    same("changes in a new task", changes(&task.path)?, Vec::new())
}

pub fn provisioned(world: &World, task: &Task) -> Result {
    let copy = task.path.join("node_modules");
    command("diff", &world.repo).args(["-rq", "node_modules"]).arg(&copy).run()?;
    for entry in walkdir::WalkDir::new(copy) {
        let metadata = entry?.metadata()?;
        ensure!(metadata.is_dir() || metadata.nlink() == 1, "node_modules was linked, not copied");
    }
    Ok(())
}

pub fn status(task: &Task, status: &Status) -> Result {
    let expected = changes(&task.path)?;
    ensure!(status.dirty && !expected.is_empty(), "an edited task is not dirty: {status:?}");
    let ahead = git(&task.path, &["rev-list", "--count", &format!("{}..HEAD", task.integration)])?;
    same("count of commits ahead", status.ahead, ahead.parse()?)?;
    let Some((listed, total)) = &status.changes else { return Ok(()) };
    same("count of changes", *total, expected.len())?;
    let (listed, expected): (BTreeSet<_>, BTreeSet<_>) = (listed.iter().collect(), expected.iter().collect());
    same("changes that git does not show", listed.difference(&expected).count(), 0)?;
    ensure!(listed.len() >= expected.len().min(200), "only {} of {total} changes are listed", listed.len());
    Ok(())
}

pub fn listed(tasks: &[Task], flags: Vec<(PathBuf, bool)>) -> Result {
    let expected = side_by_side(tasks, cores(), |task| Ok((task.path.clone(), !changes(&task.path)?.is_empty())))?;
    same("dirty flags", BTreeSet::from_iter(flags), BTreeSet::from_iter(expected))
}

/// The integration branch went on from `before` and changed `files` alone.
pub fn landed(world: &World, integration: &str, before: &str, files: &[String]) -> Result {
    world.git(&["merge-base", "--is-ancestor", before, integration])?;
    let changed = records(&world.git(&["diff-tree", "-r", "-z", "--name-only", before, integration])?);
    same("files landed", BTreeSet::from_iter(&changed), BTreeSet::from_iter(files))
}

pub fn merged(world: &World, task: &Task, before: &str, files: &[String]) -> Result {
    landed(world, &task.integration, before, files)?;
    world.git(&["merge-base", "--is-ancestor", &task.branch, &task.integration])?;
    same("changes after a merge", changes(&task.path)?, Vec::new())?;
    let differing = records(&world.git(&["diff-tree", "-r", "-z", "--name-only", &task.branch, &task.integration])?);
    same("file that landed with other content", differing.iter().find(|file| files.contains(file)), None)
}

pub fn conflicted(scene: &Scene, file: &str) -> Result {
    let mut unmerged = changes(&scene.path)?;
    unmerged.retain(|line| line.starts_with("UU"));
    same("conflicts", unmerged, vec![format!("UU {file}")])?;
    let text = fs::read_to_string(scene.path.join(file))?;
    ensure!(
        ["<<<<<<<", "A rival's line", "A task's line"].iter().all(|part| text.contains(part)),
        "no markers in {file}"
    );
    Ok(())
}

/// The files that would conflict if the task's uncommitted work were merged now.
pub fn real_conflicts(world: &World, task: &Task) -> Result<Vec<String>> {
    let index = world.home.join("forecast.index");
    let git = |args: &[&str]| git_command(&task.path, args).env("GIT_INDEX_FILE", &index).run();
    git(&["read-tree", "HEAD"])?;
    git(&["add", "-A"])?;
    let commit = git(&["commit-tree", &git(&["write-tree"])?, "-p", "HEAD", "-m", "Work"])?;
    let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &task.integration, &commit];
    Ok(records(&git_command(&world.repo, &merge).expect_status(1)?).split_off(1))
}

pub fn removed(world: &World, task: &Task) -> Result {
    ensure!(!task.path.exists() && !is_registered(world, task)?, "{} is still there", task.path.display());
    same("branch after cleanup", world.git(&["branch", "--list", &task.branch])?.as_str(), "")
}

//! A conflict as git left it, in a scene or in a task, and whether it has been resolved since.

use bstr::ByteSlice;
use std::collections::HashMap;

use crate::api::text::some_of;
use crate::api::{Oid, RawPath};
use crate::checkout::Scan;
use crate::checkout::settle::settle_if_due;
use crate::error;
use crate::error::Result;
use crate::git::Worktree;
use crate::store::{Conflict, ConflictFile};
use crate::sys::fs::Stamp;

/// Merges `theirs` into a checkout of `ours`, up to the commit. With no files in the result it was clean.
pub fn start(worktree: &Worktree, ours: &Oid, theirs: &Oid, message: &str) -> Result<Conflict> {
    settle_if_due(worktree)?;
    worktree.start_merge(theirs, message)?;
    let index = worktree.index()?;
    let describe = |path: RawPath| {
        let sides = index.stages(&path).filter(|side| !side.is_base_of_conflict() && !side.is_submodule());
        let has_markers = has_closing_marker(&read(worktree, &path), theirs);
        ConflictFile {
            versions: sides.map(|side| side.oid()).collect(),
            has_markers,
            stamp: stamp(worktree, &path),
            path,
        }
    };
    let files = index.unmerged().into_iter().map(describe).collect();
    Ok(Conflict {
        path: worktree.path().clone(),
        ours: ours.clone(),
        theirs: theirs.clone(),
        files,
        index: Some(index.stamp),
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Open,
    /// Somebody committed the merge there.
    Committed,
    /// Somebody aborted it.
    Abandoned,
}

pub fn standing(worktree: &Worktree, conflict: &Conflict) -> Result<Standing> {
    let is_open = worktree.merge_head().as_ref() == Some(&conflict.theirs);
    let head = worktree.head()?.tip;
    if !head.map_or(Ok(false), |head| worktree.repo.contains(&head, &conflict.theirs))? {
        return Ok(if is_open { Standing::Open } else { Standing::Abandoned });
    }
    if is_open {
        // We were stopped between the commit and this.
        worktree.forget_merge()?;
    }
    Ok(Standing::Committed)
}

pub fn is_untouched(worktree: &Worktree, conflict: &Conflict, scan: &Scan) -> bool {
    scan.head.tip.as_ref() == Some(&conflict.ours)
        && Stamp::of(&worktree.index_path) == conflict.index
        && conflict.files.iter().all(|file| stamp(worktree, &file.path) == file.stamp)
        && scan.changes.iter().all(|change| change.is_unmerged() || !change.needs_staging())
}

pub fn require_resolved(worktree: &Worktree, conflict: &Conflict, scan: &Scan, accept: &[RawPath]) -> Result<()> {
    let recorded: HashMap<&RawPath, &ConflictFile> = conflict.files.iter().map(|file| (&file.path, file)).collect();
    let (mut marked, mut undecided) = (Vec::new(), Vec::new());
    for file in &conflict.files {
        if has_new_markers(worktree, file, &conflict.theirs, file.path.is_within_any(accept))? {
            marked.push(&file.path);
        }
    }
    for change in &scan.changes {
        let (path, file) = (&change.path, recorded.get(&change.path));
        // A marked file may have been moved or copied.
        if file.is_none() && has_closing_marker(&read(worktree, path), &conflict.theirs) {
            marked.push(path);
        } else if change.is_unmerged() && !path.is_within_any(accept) {
            let now = stamp(worktree, path);
            let is_undecided = match file {
                Some(file) => !file.has_markers && now == file.stamp,
                // We were killed before we could record the conflict.
                None => {
                    now.zip(worktree.merge_stamp()).is_some_and(|(file, merge)| file.changed_at() <= merge.changed_at())
                }
            };
            undecided.extend(is_undecided.then_some(path));
        }
    }
    let mut problems = Vec::new();
    if !marked.is_empty() {
        problems.push(format!("Conflict markers remain in {}. Edit them out.", some_of(&marked)));
    }
    if !undecided.is_empty() {
        problems.push(format!("These conflicts have no markers, and nobody has decided them: {}. Edit or delete each, or name it in `accept` to take it as it is.", some_of(&undecided)));
    }
    if problems.is_empty() {
        return Ok(());
    }
    let error = error!(UnresolvedConflicts, "{} They are in {}.", problems.join(" "), conflict.path);
    Err(error.with("conflict_files", [marked, undecided].concat()))
}

fn stamp(worktree: &Worktree, path: &RawPath) -> Option<Stamp> {
    worktree.path().join(path).symlink_metadata().ok().as_ref().map(Stamp::from)
}

/// Empty for anything but a plain file.
fn read(worktree: &Worktree, path: &RawPath) -> Vec<u8> {
    let file = worktree.path().join(path);
    let is_plain = file.symlink_metadata().is_ok_and(|found| found.is_file());
    is_plain.then(|| std::fs::read(file).ok()).flatten().unwrap_or_default()
}

/// git closes each conflict with the name of the commit, which no earlier content can hold.
fn has_closing_marker(content: &[u8], theirs: &Oid) -> bool {
    content.contains_str(format!("> {theirs}"))
}

fn marker_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.lines().map(<[u8]>::trim_ascii_end).filter(|line| {
        let Some(first @ (b'<' | b'>' | b'|' | b'=')) = line.first() else { return false };
        let run = line.iter().take_while(|byte| *byte == first).count();
        if *first == b'=' {
            run == 7 && line.len() == 7
        } else {
            run >= 7 && line.get(run).is_none_or(|next| *next == b' ')
        }
    })
}

/// Lines that a parent already had do not count. A lone `=======` may be a heading, so `accept` lets it pass.
fn has_new_markers(worktree: &Worktree, file: &ConflictFile, theirs: &Oid, is_accepted: bool) -> Result<bool> {
    let content = read(worktree, &file.path);
    if has_closing_marker(&content, theirs) {
        return Ok(true);
    }
    let mut lines: Vec<&[u8]> = marker_lines(&content).filter(|line| !(is_accepted && line[0] == b'=')).collect();
    for version in file.versions.iter().filter(|_| file.has_markers) {
        if !lines.is_empty() {
            for known in marker_lines(&worktree.repo.blob(version)?) {
                lines.iter().position(|line| *line == known).map(|at| lines.swap_remove(at));
            }
        }
    }
    Ok(file.has_markers && !lines.is_empty())
}

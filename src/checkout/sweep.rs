//! One pass over a checkout that finds every path on which git could have something to say.
//! It judges nothing: git does, and need look at these paths alone.

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, fstat, open, openat, statat};
use rustix::io::Errno;
use std::collections::BTreeSet;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use super::headcounts::Headcounts;
use crate::api::RawPath;
use crate::error::{IoContext, Result};
use crate::git::{Index, IndexEntry};
use crate::sys::parallel_map_beside;
use crate::sys::platform::file_clock;

/// A folder that has tracked files at or below it.
pub struct Folder<'a> {
    pub path: &'a [u8],
    children: Vec<Child<'a>>,
}

/// A name and its entry. A folder has none.
type Child<'a> = (&'a [u8], Option<IndexEntry<'a>>);

/// Parents come before their children.
pub fn folders(index: &Index) -> Vec<Folder<'_>> {
    let mut folders = vec![Folder { path: b"", children: Vec::new() }];
    // The index is sorted, so each folder's entries are together. Each item is a folder and where its names start.
    let mut open = vec![(0, 0)];
    for entry in index.entries() {
        let is_inside = |folder: &[u8]| entry.path.starts_with(folder) && entry.path.get(folder.len()) == Some(&b'/');
        while open.len() > 1 && !is_inside(folders[open[open.len() - 1].0].path) {
            open.pop();
        }
        let (mut at, mut start) = open[open.len() - 1];
        while let Some(length) = entry.path[start..].iter().position(|byte| *byte == b'/') {
            folders[at].children.push((&entry.path[start..start + length], None));
            folders.push(Folder { path: &entry.path[..start + length], children: Vec::new() });
            (at, start) = (folders.len() - 1, start + length + 1);
            open.push((at, start));
        }
        folders[at].children.push((&entry.path[start..], Some(entry)));
    }
    folders
}

/// The paths that the index does not vouch for: changed, missing or unknown to it.
/// An unknown folder is one path, and is not entered.
pub fn sweep(root: &Path, index: &Index, folders: &[Folder]) -> Result<BTreeSet<RawPath>> {
    Ok(sweep_beside(root, index, folders, None, || ())?.0)
}

/// The same, while this thread runs `first`. Every file and folder is looked at, but a folder that
/// `headcounts` shows to have no room for an unknown name is not listed.
pub fn sweep_beside<F>(
    root: &Path,
    index: &Index,
    folders: &[Folder],
    headcounts: Option<&Headcounts>,
    first: impl FnOnce() -> F,
) -> Result<(BTreeSet<RawPath>, F)> {
    let top = open(root, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).during("open", root)?;
    let started = file_clock();
    let visit = |folder: &Folder| {
        sweep_folder(&top, folder, index, headcounts, started).unwrap_or_else(|_| vec![folder.path.into()])
    };
    let (found, first) = parallel_map_beside(folders, 64, visit, first);
    Ok((outermost(found.into_iter().flatten().collect()), first))
}

fn sweep_folder(
    top: &OwnedFd,
    folder: &Folder,
    index: &Index,
    headcounts: Option<&Headcounts>,
    started: Duration,
) -> rustix::io::Result<Vec<RawPath>> {
    let path = if folder.path.is_empty() { b"." } else { folder.path };
    let opened = match openat(top, path, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) {
        // Whoever lists its parent reports that.
        Err(Errno::NOENT) => return Ok(Vec::new()),
        opened => opened?,
    };
    let Some(headcounts) = headcounts else { return Ok(list(Dir::new(opened)?, folder, index)?.0) };
    let stat = fstat(&opened)?;
    let is_unchanged = |(name, entry): &Child| is_as_indexed(opened.as_fd(), *name, *entry, index);
    if headcounts.get(&stat) == Some(folder.children.len()) && folder.children.iter().all(is_unchanged) {
        return Ok(Vec::new());
    }
    let (suspects, names) = list(Dir::new(opened)?, folder, index)?;
    headcounts.note(&stat, names, started);
    Ok(suspects)
}

fn is_as_indexed(folder: BorrowedFd, name: impl rustix::path::Arg, entry: Option<IndexEntry>, index: &Index) -> bool {
    statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|file| match entry {
        Some(entry) => entry.vouches_for(&file, index),
        None => FileType::from_raw_mode(file.st_mode).is_dir(),
    })
}

/// The suspects in one folder, and how many names it has.
fn list(mut listing: Dir, folder: &Folder, index: &Index) -> rustix::io::Result<(Vec<RawPath>, usize)> {
    let mut children = folder.children.clone();
    children.sort_by_key(|(name, _)| *name);
    children.dedup_by_key(|(name, _)| *name);
    let mut is_seen = vec![false; children.len()];
    let (mut suspects, mut names) = (Vec::new(), 0);
    while let Some(found) = listing.read() {
        let found = found?;
        let name = found.file_name().to_bytes();
        if name == b"." || name == b".." || name == b".git" && folder.path.is_empty() {
            continue;
        }
        names += 1;
        let opened = listing.fd()?;
        let is_vouched_for = children.binary_search_by_key(&name, |(name, _)| name).is_ok_and(|at| {
            is_seen[at] = true;
            match (children[at].1, found.file_type()) {
                (None, kind) if kind != FileType::Unknown => kind.is_dir(),
                (entry, _) => is_as_indexed(opened, found.file_name(), entry, index),
            }
        });
        if !is_vouched_for {
            suspects.push(RawPath::from(folder.path).child(name));
        }
    }
    let missing = children
        .iter()
        .zip(is_seen)
        .filter(|((_, entry), is_seen)| !is_seen && !entry.is_some_and(|entry| entry.may_be_absent()));
    suspects.extend(missing.map(|((name, _), _)| RawPath::from(folder.path).child(name)));
    Ok((suspects, names))
}

pub fn covers(paths: &BTreeSet<RawPath>, path: &RawPath) -> bool {
    paths.contains(path) || paths.contains(&RawPath::default()) || path.folders().any(|folder| paths.contains(&folder))
}

/// Without the paths that lie inside another.
pub fn outermost(paths: BTreeSet<RawPath>) -> BTreeSet<RawPath> {
    paths.iter().filter(|path| !path.folders().any(|folder| paths.contains(&folder))).cloned().collect()
}

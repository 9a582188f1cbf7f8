//! `git write-tree` in process. git would rewrite the whole index just to note the result.

use git2::{ObjectFormat, ObjectType};
use gix_index::entry::Flags;
use gix_index::extension::Tree;
use gix_index::{Entry, State};
use std::io::Write;

use super::{Index, Limit, Worktree};
use crate::api::Oid;
use crate::error::Result;
use crate::sys::map_on_threads;

/// The trees that git has not noted, with their content.
struct NewTrees {
    format: ObjectFormat,
    trees: Vec<(git2::Oid, Vec<u8>)>,
}

impl NewTrees {
    fn add(&mut self, tree: Vec<u8>) -> Result<git2::Oid, git2::Error> {
        let id = git2::Oid::hash_object_ext(ObjectType::Tree, &tree, self.format)?;
        self.trees.push((id, tree));
        Ok(id)
    }
}

impl Index {
    /// The tree that the index stands for. That object need not exist. `None` during a conflict.
    pub fn tree(&self) -> Option<Oid> {
        self.build().ok().map(|(root, _)| root)
    }

    fn build(&self) -> Result<(Oid, NewTrees), git2::Error> {
        let is_sha1 = self.state.object_hash() == gix_hash::Kind::Sha1;
        let format = if is_sha1 { ObjectFormat::Sha1 } else { ObjectFormat::Sha256 };
        let mut new = NewTrees { format, trees: Vec::new() };
        let root = folder(&self.state, self.state.entries(), 0, self.state.tree(), &mut new)?;
        Ok((root.map_or_else(|| new.add(Vec::new()), Ok)?.into(), new))
    }
}

/// `entries` are those of one folder, whose names start at `start`. An index is sorted as trees are.
/// git notes the trees of folders that have not changed, in `known`. `None` for an empty folder.
fn folder(
    state: &State,
    mut entries: &[Entry],
    start: usize,
    known: Option<&Tree>,
    new: &mut NewTrees,
) -> Result<Option<git2::Oid>, git2::Error> {
    if let Some(known) = known.filter(|known| known.num_entries == Some(entries.len() as u32)) {
        return git2::Oid::from_bytes(known.id.as_bytes()).map(Some);
    }
    let mut tree = Vec::new();
    while let Some(first) = entries.first() {
        let path: &[u8] = first.path(state);
        let name = path[start..].split(|byte| *byte == b'/').next().unwrap_or_default();
        let inside = start + name.len() + 1;
        // A sparse index has whole folders as entries, with a slash at the end.
        let (mode, id, count) = if inside >= path.len() {
            if first.stage_raw() != 0 {
                return Err(git2::Error::from_str("unmerged"));
            }
            let id = git2::Oid::from_bytes(first.id.as_bytes())?;
            (first.mode.bits(), (!first.flags.contains(Flags::INTENT_TO_ADD)).then_some(id), 1)
        } else {
            let count = entries.partition_point(|entry| entry.path(state).starts_with(&path[..inside]));
            let known = known.and_then(|known| known.children.iter().find(|child| child.name.as_slice() == name));
            (0o40000, folder(state, &entries[..count], inside, known, new)?, count)
        };
        if let Some(id) = id {
            let _ = write!(tree, "{mode:o} ");
            tree.extend([name, b"\0", id.as_bytes()].concat());
        }
        entries = &entries[count..];
    }
    if tree.is_empty() { Ok(None) } else { new.add(tree).map(Some) }
}

/// `write` is the quicker for a tree that exists, but it holds a lock until a new one is synced.
fn store(objects: &git2::Odb, id: git2::Oid, tree: &[u8]) -> Result<(), git2::Error> {
    if objects.exists_ext(id, git2::OdbLookupFlags::NO_REFRESH) {
        return objects.write(ObjectType::Tree, tree).map(drop);
    }
    let mut writer = objects.writer(tree.len(), ObjectType::Tree)?;
    writer.write_all(tree).map_err(|cause| git2::Error::from_str(&cause.to_string()))?;
    writer.finalize().map(drop)
}

impl Worktree<'_> {
    pub(super) fn write_tree(&self) -> Result<Oid> {
        let index = self.index()?;
        let by_library = |library: &git2::Repository| {
            let objects = library.odb()?;
            let (root, NewTrees { trees, .. }) = index.build()?;
            // Each is synced, and the disk takes several syncs in the time of one.
            let written = map_on_threads(&trees, trees.len().div_ceil(2), |(id, tree)| store(&objects, *id, tree));
            written.into_iter().collect::<Result<(), _>>().map(|()| root)
        };
        match self.objects.is_none().then(|| self.repo.write_shortcut(by_library)).flatten() {
            Some(tree) => Ok(tree),
            None => self.command()?.arg("write-tree").limit(Limit::Merge).oid(),
        }
    }
}

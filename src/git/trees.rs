//! Comparing and merging trees in process. Equal subtrees are skipped, so the cost follows the change.

use git2::{Error, ObjectType, Repository};
use std::collections::BTreeMap;

use super::{Repo, records};
use crate::api::{Oid, RawPath};
use crate::error::Result;

const TREE: i32 = 0o040000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Added,
    Changed,
    Deleted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TreeChange {
    pub path: RawPath,
    pub edit: Edit,
}

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    mode: i32,
    id: git2::Oid,
}

fn subtree(entry: Option<Entry>) -> Option<git2::Oid> {
    entry.filter(|entry| entry.mode == TREE).map(|entry| entry.id)
}

/// Each name in any of the trees, with its entry in each.
fn side_by_side<const N: usize>(
    library: &Repository,
    trees: [Option<git2::Oid>; N],
) -> Result<BTreeMap<Vec<u8>, [Option<Entry>; N]>, Error> {
    let mut names = BTreeMap::new();
    for (side, tree) in trees.into_iter().enumerate() {
        let Some(tree) = tree else { continue };
        for entry in &library.find_tree(tree)? {
            let found = Entry { mode: entry.filemode(), id: entry.id() };
            names.entry(entry.name_bytes().to_vec()).or_insert([None; N])[side] = Some(found);
        }
    }
    Ok(names)
}

fn root(library: &Repository, treeish: &Oid) -> Result<Option<git2::Oid>, Error> {
    Ok(Some(library.find_object(treeish.raw()?, None)?.peel(ObjectType::Tree)?.id()))
}

fn diff(
    library: &Repository,
    folder: &RawPath,
    trees: [Option<git2::Oid>; 2],
    changes: &mut Vec<TreeChange>,
) -> Result<(), Error> {
    if trees[0] == trees[1] {
        return Ok(());
    }
    for (name, sides) in side_by_side(library, trees)?.into_iter().filter(|(_, [old, new])| old != new) {
        let path = folder.child(&name);
        diff(library, &path, sides.map(subtree), changes)?;
        let edit = match sides.map(|side| side.is_some_and(|entry| entry.mode != TREE)) {
            [false, false] => continue,
            [false, true] => Edit::Added,
            [true, true] => Edit::Changed,
            [true, false] => Edit::Deleted,
        };
        changes.push(TreeChange { path, edit });
    }
    Ok(())
}

/// The tree rule: where one side equals the base, take the other; where both changed a folder, look
/// inside; leave all else to git. That includes one change made on both sides, which may be half of
/// a rename. No file is then changed twice, so no driver, attribute or rename can matter.
/// The result is `None` for an empty tree.
fn merge(library: &Repository, trees: [Option<git2::Oid>; 3]) -> Result<Option<git2::Oid>, Error> {
    let mut merged = library.treebuilder(None)?;
    for (name, sides @ [base, ours, theirs]) in side_by_side(library, trees)? {
        let entry = match sides.map(subtree) {
            _ if ours == base => theirs,
            _ if theirs == base => ours,
            folders @ [base_folder, Some(_), Some(_)] if base_folder.is_some() || base.is_none() => {
                merge(library, folders)?.map(|id| Entry { mode: TREE, id })
            }
            _ => return Err(Error::from_str("changed on both sides")),
        };
        if let Some(Entry { mode, id }) = entry {
            merged.insert(name, id, mode)?;
        }
    }
    if merged.is_empty() { Ok(None) } else { merged.write().map(Some) }
}

impl Repo {
    /// The files that differ between two commits or trees, sorted, with no rename detection.
    pub fn changes_between(&self, old: &Oid, new: &Oid) -> Result<Vec<TreeChange>> {
        if old == new {
            return Ok(Vec::new());
        }
        let mut changes = Vec::new();
        let quick = self.shortcut(|library| {
            diff(library, &RawPath::default(), [root(library, old)?, root(library, new)?], &mut changes)
        });
        if quick.is_none() {
            let command = self.command()?.args(["diff-tree", "-r", "-z", "--name-status", "--no-renames"]);
            let listing = command.args(["--ignore-submodules=none", old, new]).bytes()?;
            let change = |[status, path]: &[&[u8]; 2]| {
                let edit = match *status {
                    b"A" => Edit::Added,
                    b"D" => Edit::Deleted,
                    _ => Edit::Changed,
                };
                TreeChange { path: (*path).into(), edit }
            };
            changes = records(&listing).collect::<Vec<_>>().as_chunks().0.iter().map(change).collect();
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    pub fn paths_between(&self, old: &Oid, new: &Oid) -> Result<Vec<RawPath>> {
        Ok(self.changes_between(old, new)?.into_iter().map(|change| change.path).collect())
    }

    /// The merged tree, when the tree rule decides it.
    pub fn merge_by_tree_rule(&self, ours: &Oid, theirs: &Oid) -> Result<Option<Oid>> {
        let [base] = &self.merge_bases(ours, theirs)?[..] else { return Ok(None) };
        if base == ours {
            return self.tree_of(theirs).map(Some);
        }
        let merged = self.write_shortcut(|library| {
            merge(library, [root(library, base)?, root(library, ours)?, root(library, theirs)?])
        });
        Ok(merged.flatten().map(Oid::from))
    }
}

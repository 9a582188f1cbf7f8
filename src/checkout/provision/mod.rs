//! Gives a new worktree what its commit lacks: the source's local files, and its submodules.

mod select;

pub use select::is_instruction_file;

use std::fs;
use std::path::Path;
use walkdir::os::unix::MetadataExt;

use super::Scanner;
use super::caches::is_cache;
use super::copy::Copier;
use crate::api::{RawPath, digest};
use crate::error::{IoContext, Result};
use crate::git::{Place, Worktree};
use crate::store::{Copied, Provisions, Submodule};
use crate::sys::fs::{exists, parent, walk};

/// Adds to `notes` what could not be provided.
pub fn provision(
    scanner: &Scanner,
    source: &Worktree,
    target: &Worktree,
    notes: &mut Vec<String>,
) -> Result<Provisions> {
    let mut provisions = Provisions::default();
    // A bare repository has nothing to give.
    if !source.index_path.exists() || source.place.path == source.place.admin || !source.place.exists() {
        return Ok(provisions);
    }
    fill_submodules(source, target, &RawPath::default(), &mut provisions.submodules, notes)?;
    let copier = Copier::new(source.path(), target.path(), &target.repo.git.cancel);
    for path in select::local_files(scanner, source, target)? {
        let copy = target.path().join(&path);
        // The task's commit may have a file or a link where the source has a folder.
        let is_obstacle =
            |folder: RawPath| target.path().join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
        if exists(&copy) || path.folders().any(is_obstacle) {
            continue;
        }
        fs::create_dir_all(parent(&copy)).during("create", parent(&copy))?;
        copier.copy(&path)?;
        provisions.copies.push(Copied { path, fingerprint: (!is_cache(&copy)).then(|| fingerprint(&copy)) });
    }
    Ok(provisions)
}

/// A copy has its source's time, which is past, so any edit shows.
fn fingerprint(path: &Path) -> String {
    let describe = |entry: walkdir::DirEntry| {
        let file = entry.metadata().ok().filter(|found| !found.is_dir())?;
        let name = entry.path().strip_prefix(path).ok()?.to_owned();
        Some((name, file.len(), file.mode(), file.ino(), file.mtime(), file.mtime_nsec()))
    };
    let mut files: Vec<_> = walk(path).flatten().filter_map(describe).collect();
    files.sort();
    digest(format!("{files:?}"))
}

/// The copies in the checkout at `root` that are still there and no longer as we made them.
pub fn changed_copies(root: &Path, provisions: &Provisions) -> Vec<RawPath> {
    let has_changed = |copy: &&Copied| {
        let path = root.join(&copy.path);
        copy.fingerprint.as_ref().is_some_and(|then| exists(&path) && fingerprint(&path) != *then)
    };
    provisions.copies.iter().filter(has_changed).map(|copy| copy.path.clone()).collect()
}

/// Also moves those that are filled already to the commit that the index names.
pub fn fill_submodules(
    source: &Worktree,
    target: &Worktree,
    prefix: &RawPath,
    filled: &mut Vec<Submodule>,
    notes: &mut Vec<String>,
) -> Result<()> {
    if !target.path().join(".gitmodules").is_file() {
        return Ok(());
    }
    let index = target.index()?;
    for entry in index.entries().filter(|entry| entry.is_submodule() && !entry.may_be_absent()) {
        let (path, commit) = (RawPath::from(entry.path), entry.oid());
        let (Some((original, at)), Some(name)) = (source.nested(&path)?, target.submodule_name(&path)?) else {
            continue;
        };
        let full_path = prefix.child(path.bytes());
        if !original.has_object(&commit)? {
            notes.push(format!("The submodule {full_path} was not filled: the source lacks its commit {commit}, and nothing is fetched."));
            continue;
        }
        let place = Place {
            path: target.path().join(&path).into(),
            admin: target.place.admin.join("modules").join(name).into(),
        };
        let replica = original.replicate(&place, &commit)?;
        fill_submodules(&original.worktree(&at)?, &replica.worktree(&place)?, &full_path, filled, notes)?;
        filled.retain(|known| known.path != full_path);
        filled.push(Submodule { path: full_path, commit });
    }
    Ok(())
}

//! The one loss check: what would go with a worktree, if it went for good.

use super::caches::{is_cache, repositories_in};
use super::provision::changed_copies;
use super::{Scanner, Thoroughness};
use crate::api::text::some_of;
use crate::api::{Oid, RawPath};
use crate::error::{Code, Result};
use crate::git::{Anchors, Place, Repo, Worktree};
use crate::store::Provisions;

#[derive(Default)]
pub struct Holdings {
    /// Why git cannot say what the folder holds. All of it then counts as work.
    pub unreadable: Option<String>,
    /// Work that is in no commit of this repository.
    pub uncommitted: Vec<RawPath>,
    /// Not work, yet not to be had elsewhere: ignored files, and copies of ours that were changed.
    pub leftovers: Vec<RawPath>,
    /// Whether these commits are safe elsewhere is for the caller to say.
    pub anchors: Anchors,
    pub head: Option<Oid>,
    pub operation: Option<&'static str>,
    /// Paths whose staged content only the index refers to.
    pub staged: Vec<RawPath>,
}

impl Holdings {
    pub fn has_unfinished_work(&self) -> bool {
        self.unreadable.is_some() || !self.uncommitted.is_empty() || self.operation.is_some()
    }

    /// What a removal would take, in words: `commits` that are not safe elsewhere, and the unfinished work.
    pub fn describe(&self, commits: &[String]) -> String {
        let files = &self.uncommitted;
        let parts = [
            (!commits.is_empty()).then(|| format!("commits ({})", some_of(commits))),
            (!files.is_empty()).then(|| format!("uncommitted changes ({})", some_of(files))),
            self.unreadable.as_ref().map(|why| format!("a folder that git cannot read ({why})")),
            self.operation.map(|operation| format!("a stopped git {operation}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// The folder, git's record of it and the repository may each be gone.
/// A quick scan is enough, as the trash deletes nothing before a full one.
pub fn inspect(scanner: &Scanner, repo: Option<&Repo>, place: &Place, provisions: &Provisions) -> Result<Holdings> {
    let Some(repo) = repo.filter(|_| place.admin.is_dir()) else {
        let unreadable = place.has_folder().then(|| "git's record of it is gone".into());
        return Ok(Holdings { unreadable, ..Holdings::default() });
    };
    let worktree = repo.worktree(place)?;
    let (anchors, head) = (repo.anchors(&place.admin)?, worktree.head()?.tip);
    let mut holdings = Holdings { anchors, head, ..Holdings::default() };
    if place.has_folder() {
        match look_at_files(scanner, &worktree, provisions, &mut holdings) {
            Ok(()) => return Ok(holdings),
            Err(error) if error.code == Code::Cancelled => return Err(error),
            // A broken filter or index must not make a worktree impossible to remove.
            Err(error) => holdings.unreadable = Some(error.message),
        }
    }
    let nowhere = repo.git.temporary_folder()?;
    let index = repo.unregistered(nowhere.path(), &worktree.index_path);
    if let Some(head) = holdings.head.as_ref().filter(|_| worktree.index().is_ok()) {
        holdings.staged = index.staged_since(head)?;
        holdings.uncommitted = holdings.staged.clone();
    }
    Ok(holdings)
}

fn look_at_files(
    scanner: &Scanner,
    worktree: &Worktree,
    provisions: &Provisions,
    holdings: &mut Holdings,
) -> Result<()> {
    let place = &worktree.place;
    holdings.operation = worktree.operation()?;
    let scan = scanner.scan(worktree, Thoroughness::Quick)?;
    holdings.staged =
        scan.changes.iter().filter(|change| change.is_staged()).map(|change| change.path.clone()).collect();
    holdings.uncommitted = scan.work(provisions).map(|change| change.path.clone()).chain(scan.hidden.clone()).collect();

    let changed = changed_copies(&place.path, provisions);
    let is_spent = |path: &&RawPath| provisions.is_copy(path) || is_cache(&place.path.join(path));
    holdings.leftovers = scan.ignored.iter().filter(|path| !is_spent(path)).chain(&changed).cloned().collect();

    // A repository inside an unchanged copy is still in the source.
    let searched = scan
        .ignored
        .iter()
        .filter(|path| !provisions.is_copy(path) || is_cache(&place.path.join(path)))
        .chain(&changed);
    let clones = searched.flat_map(|path| repositories_in(&place.path.join(path)));
    let clones = clones.filter_map(|clone| clone.strip_prefix(&place.path).ok().map(RawPath::from));
    for path in clones.chain(scan.submodules.clone()) {
        let known = provisions.submodules.iter().find(|filled| filled.path == path).map(|filled| &filled.commit);
        match holds_own_work(worktree, &path, known) {
            Ok(false) if scan.submodules.contains(&path) => {}
            Ok(false) => holdings.leftovers.extend((!path.is_within_any(&holdings.leftovers)).then_some(path)),
            Err(error) if error.is_stop() => return Err(error),
            Ok(true) | Err(_) => holdings.uncommitted.push(path),
        }
    }
    holdings.uncommitted.sort();
    holdings.uncommitted.dedup();
    Ok(())
}

fn holds_own_work(outer: &Worktree, path: &RawPath, known: Option<&Oid>) -> Result<bool> {
    let Some((repo, place)) = outer.nested(path)? else { return Ok(false) };
    Ok(repo.has_unshared_commits(known)? || !repo.worktree(&place)?.status(None)?.changes.is_empty())
}

//! Repositories inside a checkout: submodules, and clones that somebody made there.

use std::fs;
use std::path::Path;

use super::{Place, Repo, RepoRef, Worktree};
use crate::api::{Oid, RawPath};
use crate::error::{IoContext, Result};
use crate::sys::fs::{copy_file, create_private_dir, parent, walk};

impl Worktree<'_> {
    /// The repository at `path`, to look at. The filters that its own configuration names never run.
    pub fn nested(&self, path: &RawPath) -> Result<Option<(Repo, Place)>> {
        let Some(place) = Place::claimed_at(&self.path().join(path)) else { return Ok(None) };
        let at = RepoRef { root: place.path.clone(), common: place.common().into() };
        if !place.admin.join("HEAD").exists() {
            return Ok(None);
        }
        Ok(Some((Repo { is_nested: true, ..self.repo.git.open(&at)? }, place)))
    }

    /// The name that `.gitmodules` gives the submodule at `path`.
    pub fn submodule_name(&self, path: &RawPath) -> Result<Option<String>> {
        let command = self.command()?.args(["config", "-z", "--no-includes", "--file=.gitmodules", "--get-regexp"]);
        let listing = command.arg(r"^submodule\..*\.path$").optional_line()?.unwrap_or_default();
        let mut entries = listing.split('\0').filter_map(|entry| entry.split_once('\n'));
        let key = entries.find(|(_, value)| value.as_bytes() == path.bytes()).map(|(key, _)| key);
        let name = key.and_then(|key| key.strip_prefix("submodule.")?.strip_suffix(".path"));
        let stays_inside =
            |name: &&str| Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)));
        Ok(name.filter(stays_inside).map(String::from))
    }
}

impl Repo {
    /// Whether it has commits or a stash that its remotes lack, apart from `known` and before.
    pub fn has_unshared_commits(&self, known: Option<&Oid>) -> Result<bool> {
        let command = self.command()?.args(["rev-list", "--max-count=1", "--ignore-missing"]);
        let command = command.args(["--exclude=refs/tags/*", "--all", "--not", "--remotes"]).args(known);
        Ok(!command.arg("--").line()?.is_empty())
    }

    /// Makes `place` a repository of its own at `commit`, with this one's objects and origin. No transport is used.
    pub fn replicate(&self, place: &Place, commit: &Oid) -> Result<Repo> {
        let format = if self.settings.is_sha256() { "--object-format=sha256" } else { "--object-format=sha1" };
        let is_new = !place.admin.exists();
        if is_new {
            // git would move the repository that a planted `.git` file points to.
            let _ = fs::remove_file(place.path.join(".git"));
            create_private_dir(parent(&place.admin))?;
            let init = self.git.bare_command().args(["init", "--quiet", "--template=", format, "--separate-git-dir"]);
            init.arg(&place.admin).arg(&place.path).run()?;
        }
        for store in ["objects", "lfs/objects"] {
            link_objects(&self.at.common.join(store), &place.admin.join(store))?;
        }
        if self.at.common.join("shallow").exists() {
            copy_file(&self.at.common.join("shallow"), &place.admin.join("shallow"))
                .during("write in", &place.admin)?;
        }
        let replica = self.git.open(&RepoRef { root: place.path.clone(), common: place.admin.clone() })?;
        if let Some(url) = self.settings.get("remote.origin.url").filter(|_| is_new) {
            replica.command()?.args(["remote", "add", "--", "origin", url]).run()?;
        }
        let worktree = replica.worktree(place)?;
        worktree.detach_head(commit)?;
        worktree.check_out(commit)?;
        Ok(replica)
    }
}

/// As a local `git clone` does. Objects never change, and unlike alternates, links survive the source's gc.
fn link_objects(from: &Path, to: &Path) -> Result<()> {
    for entry in walk(from).flatten() {
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target).during("create", &target)?;
        } else if entry.file_type().is_file() && !target.exists() {
            fs::hard_link(entry.path(), &target)
                .or_else(|_| copy_file(entry.path(), &target))
                .during("write", &target)?;
        }
    }
    Ok(())
}

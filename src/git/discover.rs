//! Finds the repository that contains a path.

use bstr::ByteSlice;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Git, Place, RepoRef, configure_library};
use crate::api::RawPath;
use crate::error::{Code, Result};
use crate::sys::fs::{parent, resolve};
use crate::{bail, error};

pub struct Discovered {
    pub repo: RepoRef,
    /// The checkout that contains the path. In a bare repository both are its git directory.
    pub place: Place,
    /// Whether the repository, too, says that this checkout is one of its own.
    /// A `.git` file alone is a claim that anyone who can write the folder can make.
    pub is_acknowledged: bool,
}

/// `path` has its links resolved.
pub fn discover(git: &Git, path: &Path) -> Result<Discovered> {
    let folder = if path.is_file() { parent(path) } else { path };
    if !folder.is_dir() {
        bail!(NotARepository, "{} does not exist. Name a folder inside a git repository.", RawPath::from(path));
    }
    let [admin, common] = by_library(folder).map_or_else(|| by_git(git, folder), Ok)?.map(|dir| resolve(&dir));
    let top = folder.ancestors().find(|top| linked_git_dir(top).as_ref() == Some(&admin));
    let root = main_checkout(git, &common)?;
    let is_acknowledged = match top {
        None => folder.starts_with(&common),
        Some(top) if admin == common => root.as_deref() == Some(top),
        Some(top) => parent(&admin) == common.join("worktrees") && linked_checkout(&admin).as_deref() == Some(top),
    };
    // With --separate-git-dir, only the checkout knows that it is the main one.
    let root = root.or(top.filter(|_| admin == common).map(PathBuf::from)).unwrap_or_else(|| common.clone());
    let place = Place { path: top.unwrap_or(&admin).into(), admin: admin.as_path().into() };
    Ok(Discovered { repo: RepoRef { root: root.into(), common: common.into() }, place, is_acknowledged })
}

fn by_library(folder: &Path) -> Option<[PathBuf; 2]> {
    configure_library();
    let library = git2::Repository::discover(folder).ok()?;
    Some([library.path().into(), library.commondir().into()])
}

fn by_git(git: &Git, folder: &Path) -> Result<[PathBuf; 2]> {
    let ask = |question| {
        let command = git.bare_command().current_dir(folder);
        let answer = command.args(["rev-parse", "--path-format=absolute", question]).bytes().map_err(|cause| {
            let folder = RawPath::from(folder);
            match cause.code {
                Code::GitFailed if cause.message.contains("not a git repository") => {
                    error!(
                        NotARepository,
                        "{folder} is not in a git repository. Pass repo_path, or run `git init` and commit."
                    )
                }
                Code::GitFailed => error!(NotARepository, "git cannot open {folder}. {}", cause.message),
                _ => cause,
            }
        })?;
        Ok(RawPath::from(answer.strip_suffix(b"\n").unwrap_or(&answer)).to_path_buf())
    };
    Ok([ask("--git-dir")?, ask("--git-common-dir")?])
}

fn main_checkout(git: &Git, common: &Path) -> Result<Option<PathBuf>> {
    let settings = super::Settings::load(git, common, common)?;
    let root = settings.get("core.worktree").map_or(parent(common).into(), |root| resolve(&common.join(root)));
    Ok((!settings.is_on("core.bare") && linked_git_dir(&root).as_deref() == Some(common)).then_some(root))
}

fn read_path(file: &Path, prefix: &[u8]) -> Option<PathBuf> {
    let text = fs::read(file).ok()?;
    let path = text.strip_prefix(prefix)?.trim_end_with(|c| c == '\n' || c == '\r');
    Some(parent(file).join(RawPath::from(path)))
}

/// The git directory that a checkout says it has.
pub(super) fn linked_git_dir(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    let git_dir = if dot_git.is_dir() { dot_git } else { read_path(&dot_git, b"gitdir: ")? };
    Some(resolve(&git_dir))
}

/// The checkout that a linked worktree's git directory says it has.
pub(super) fn linked_checkout(admin: &Path) -> Option<PathBuf> {
    read_path(&admin.join("gitdir"), b"").map(|dot_git| resolve(parent(&dot_git)))
}

impl Place {
    /// The checkout at `path`, going by its own word.
    pub fn claimed_at(path: &Path) -> Option<Self> {
        linked_git_dir(path).map(|admin| Self { path: path.into(), admin: admin.into() })
    }

    pub fn common(&self) -> PathBuf {
        read_path(&self.admin.join("commondir"), b"").map_or(self.admin.to_path_buf(), |common| resolve(&common))
    }
}

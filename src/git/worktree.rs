//! One checkout: its HEAD, what is under way in it, and filling it with files.

use bstr::ByteSlice;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::command::GitCommand;
use super::{Limit, Place, Repo, Settings};
use crate::api::{Branch, Oid, RawPath};
use crate::error;
use crate::error::Result;
use crate::sys::cores;

#[derive(Clone)]
pub struct Worktree<'r> {
    pub repo: &'r Repo,
    pub place: Place,
    pub settings: Arc<Settings>,
    pub index_path: PathBuf,
    /// Where new objects go, when they are not to stay.
    pub(super) objects: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<Branch>,
    /// `None` on a branch with no commits.
    pub tip: Option<Oid>,
}

impl Head {
    pub fn commit(&self) -> Result<&Oid> {
        let unborn =
            || error!(NoCommits, "The checked-out branch has no commits. Make a first commit, then try again.");
        self.tip.as_ref().ok_or_else(unborn)
    }
}

impl Repo {
    pub fn worktree(&self, place: &Place) -> Result<Worktree<'_>> {
        let settings = match self.settings.varies_by_worktree() {
            true => Settings::load(&self.git, &place.admin, &self.at.common)?,
            false => self.settings.clone(),
        };
        Ok(Worktree {
            repo: self,
            place: place.clone(),
            settings,
            index_path: place.admin.join("index"),
            objects: None,
        })
    }

    /// Files and an index that git has no record of: a spare, or something in the trash.
    pub fn unregistered(&self, files: &Path, index: &Path) -> Worktree<'_> {
        let place = Place { path: files.into(), admin: self.at.common.clone() };
        Worktree { repo: self, place, settings: self.settings.clone(), index_path: index.into(), objects: None }
    }

    /// The HEAD of the checkout whose git directory is `admin`. Its folder need not exist.
    pub fn head_at(&self, admin: &Path) -> Result<Head> {
        let text = match std::fs::read(admin.join("HEAD")).ok().filter(|_| self.settings.has_ref_files()) {
            Some(text) => text.trim().to_str_lossy().into_owned(),
            None => {
                let git = || self.command_in(&self.settings, admin, &self.git.scratch);
                match git()?.args(["symbolic-ref", "--quiet", "HEAD"]).optional_line()? {
                    Some(name) => format!("ref: {name}"),
                    None => git()?.args(["rev-parse", "--verify", "HEAD"]).line()?,
                }
            }
        };
        Ok(match text.strip_prefix("ref: ") {
            Some(name) => Head { branch: Branch::from_ref(name), tip: self.read_ref(name)? },
            None => Head { branch: None, tip: as_oid(&text) },
        })
    }
}

/// Text from a file that an agent may have written, so it is checked before it reaches a command line.
pub(super) fn as_oid(text: &str) -> Option<Oid> {
    let is_oid = matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_oid && text.bytes().any(|byte| byte != b'0')).then(|| Oid(text.to_owned()))
}

impl Worktree<'_> {
    pub fn path(&self) -> &RawPath {
        &self.place.path
    }

    pub(super) fn command(&self) -> Result<GitCommand<'_>> {
        let Place { path, admin } = &self.place;
        let mut command = self.repo.command_in(&self.settings, admin, path)?.current_dir(path);
        command = command.env("GIT_WORK_TREE", path);
        if self.index_path != admin.join("index") {
            // The shared half of a split index would land in a git directory that is not this index's.
            command = command.env("GIT_INDEX_FILE", &self.index_path).config("core.splitIndex=false");
        }
        if let Some(objects) = &self.objects {
            command = command.env("GIT_OBJECT_DIRECTORY", objects).config("core.fsync=none");
        }
        Ok(command)
    }

    pub fn head(&self) -> Result<Head> {
        self.repo.head_at(&self.place.admin)
    }

    pub fn detach_head(&self, commit: &Oid) -> Result<()> {
        self.command()?.args(["update-ref", "--no-deref", "HEAD", commit]).run()
    }

    pub fn attach_head(&self, branch: &Branch) -> Result<()> {
        self.command()?.args(["symbolic-ref", "HEAD", &branch.to_ref()]).run()
    }

    /// The commit that `revision` names here, and the full name of its ref if it is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<(Oid, Option<String>)>> {
        if revision.starts_with('-') || revision.contains('\0') {
            return Ok(None);
        }
        let parse = |option: &[&str], revision: &str| {
            let command = self.command()?.args(["rev-parse", "--verify", "--quiet"]).args(option);
            let output = command.args(["--end-of-options", revision]).verdict(&[0, 1, 128])?;
            Ok(output.status.success().then(|| output.stdout.trim().to_str_lossy().into_owned()))
        };
        let Some(commit) = parse(&[], &format!("{revision}^{{commit}}"))?.and_then(|line| as_oid(&line)) else {
            return Ok(None);
        };
        let name: Result<_> = parse(&["--symbolic-full-name"], revision);
        Ok(Some((commit, name?.filter(|name| name.starts_with("refs/")))))
    }

    /// The git command that was started here and not finished.
    pub fn operation(&self) -> Result<Option<&'static str>> {
        const MARKS: [(&str, &str); 8] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply/applying", "am"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("sequencer", "cherry-pick"),
            ("BISECT_START", "bisect"),
        ];
        for (mark, operation) in MARKS {
            let is_ref = !self.settings.has_ref_files() && matches!(mark, "CHERRY_PICK_HEAD" | "REVERT_HEAD");
            if self.place.admin.join(mark).exists() || is_ref && self.resolve(mark)?.is_some() {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    /// Makes the tracked files those of `commit`, whatever they were. HEAD stays.
    pub fn check_out(&self, commit: &Oid) -> Result<()> {
        self.read_tree(&["--reset", commit])
    }

    /// Writes only the files that differ between two commits. HEAD stays.
    pub fn switch_files(&self, from: &Oid, to: &Oid) -> Result<()> {
        self.read_tree(&["-m", from, to])
    }

    fn read_tree(&self, arguments: &[&str]) -> Result<()> {
        static RUNNING: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
        let running = RUNNING.clone();
        let mut command = self.command()?.limit(Limit::Checkout).ending_with_us();
        // Workers repeat some of each other's work, which pays only while a core is idle.
        let others = Arc::strong_count(&running) - 2;
        if self.settings.get("checkout.workers").is_none() && others < cores() {
            // Each gets a fixed share of the files, and few shares come out uneven.
            let workers = if cores() == 1 { 1 } else { cores().max(4) };
            command = command.config(&format!("checkout.workers={workers}"));
        }
        command.args(["read-tree", "-u"]).args(arguments).run()
    }

    pub fn run_hook(&self, name: &str, arguments: &[&str]) -> Result<()> {
        if !self.repo.git.rights.run_hooks {
            return Ok(());
        }
        self.command()?.args(["hook", "run", "--ignore-missing", name, "--"]).args(arguments).limit(Limit::Merge).run()
    }
}

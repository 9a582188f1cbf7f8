//! Files and plain git in one checkout, as a user or an agent would use them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::World;

#[derive(Clone)]
pub struct Repo {
    pub world: World,
    pub path: PathBuf,
}

impl Repo {
    pub(super) fn new(world: World, path: PathBuf) -> Self {
        Self { world, path }
    }

    pub fn join(&self, file: impl AsRef<Path>) -> PathBuf {
        self.path.join(file)
    }

    /// Writes a file, making its folders.
    #[track_caller]
    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes an executable shell script and returns its path.
    pub fn script(&self, file: &str, body: &str) -> String {
        self.write(file, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.join(file), fs::Permissions::from_mode(0o755)).unwrap();
        self.join(file).to_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn read(&self, file: impl AsRef<Path>) -> String {
        let path = self.join(file);
        match fs::read_to_string(&path) {
            Ok(content) => content,
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    /// Whether the name exists, even as a dangling link.
    pub fn has(&self, file: impl AsRef<Path>) -> bool {
        self.join(file).symlink_metadata().is_ok()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.world.command(program);
        command.current_dir(&self.path).env("GIT_EDITOR", "true");
        command
    }

    pub fn try_git(&self, args: &[&str]) -> Output {
        self.command("git").args(args).output().unwrap()
    }

    /// Runs git, which must succeed, and returns its output without the last newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        stdout_of(self.command("git").args(args))
    }

    /// Runs a shell script that stops at its first failure and must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        stdout_of(self.command("sh").args(["-ec", script]))
    }

    /// Commits everything and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.rev("HEAD")
    }

    #[track_caller]
    pub fn rev(&self, revision: &str) -> String {
        self.git(&["rev-parse", "--verify", revision])
    }

    pub fn try_rev(&self, revision: &str) -> Option<String> {
        let output = self.try_git(&["rev-parse", "--verify", "-q", revision]);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// A file's exact content at a revision, or `None` when it is not there.
    pub fn show(&self, revision: &str, file: &str) -> Option<String> {
        let output = self.try_git(&["cat-file", "blob", &format!("{revision}:{file}")]);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    pub fn lines(&self, args: &[&str]) -> Vec<String> {
        self.git(args).lines().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn files(&self, revision: &str) -> Vec<String> {
        self.lines(&["ls-tree", "-r", "--name-only", revision])
    }

    pub fn branches(&self) -> Vec<String> {
        self.lines(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])
    }

    /// The paths of all the repository's worktrees, the main one first.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let listing = self.git(&["worktree", "list", "--porcelain", "-z"]);
        listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from).collect()
    }

    /// The lines of a short status, read without touching the index.
    pub fn status(&self) -> Vec<String> {
        self.lines(&["--no-optional-locks", "status", "--porcelain", "-uall", "--no-renames"])
    }

    pub fn is_ancestor(&self, ancestor: &str, descendant: &str) -> bool {
        self.try_git(&["merge-base", "--is-ancestor", ancestor, descendant]).status.success()
    }
}

#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => panic!("cannot run {command:?}: {error}"),
    };
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    stdout.strip_suffix('\n').unwrap_or(&stdout).to_owned()
}

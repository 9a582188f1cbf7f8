//! The one way to run git.

use bstr::ByteSlice;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use super::{Git, Repo, Settings};
use crate::api::{Oid, text::tail};
use crate::error::{Error, Result};
use crate::sys::process::{self, Ended};
use crate::sys::{Backoff, FileLock, platform};
use crate::{bail, error};

/// Set when we are started from a hook or an alias, and they would point git elsewhere.
pub const INHERITED_VARIABLES: [&str; 21] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_CONFIG",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_REPLACE_REF_BASE",
    "GIT_ATTR_SOURCE",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_DATE",
];

const ENVIRONMENT: [(&str, &str); 9] = [
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_EDITOR", "true"),
    // A read must not make the agent's own git command fail on index.lock.
    ("GIT_OPTIONAL_LOCKS", "0"),
    // No transport. Unlike protocol.allow, the user's configuration cannot override these.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ADVICE", "0"),
    ("GIT_LFS_SET_LOCKABLE_READONLY", "0"),
    // A few of git's messages are matched.
    ("LANGUAGE", "en"),
];

const CONFIGURATION: [&str; 13] = [
    // An agent may have written the program.
    "core.fsmonitor=false",
    // It would hide edits.
    "core.ignoreStat=false",
    "core.fsync=committed,reference",
    // Nothing is resolved, stashed or packed behind the user's back.
    "rerere.enabled=false",
    "merge.autoStash=false",
    "gc.auto=0",
    "maintenance.auto=false",
    // git would otherwise run inside submodules, under their configuration.
    "submodule.recurse=false",
    "diff.ignoreSubmodules=dirty",
    "status.submoduleSummary=false",
    // LFS has its own transport. With nowhere to ask, it uses local objects or names the missing one.
    "lfs.url=file:///dev/null",
    "lfs.remote.searchall=false",
    "lfs.transfer.maxretries=1",
];

/// How long to outlast another git that holds a lock file we need.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Limit {
    Short,
    Merge,
    Checkout,
}

#[must_use]
pub(super) struct GitCommand<'a> {
    git: &'a Git,
    command: Command,
    arguments: Vec<OsString>,
    input: Option<Vec<u8>>,
    lock: Option<&'a FileLock>,
    limit: Limit,
}

impl Git {
    /// git outside any repository, with none of our overrides.
    pub(super) fn bare_command(&self) -> GitCommand<'_> {
        let mut command = Command::new("git");
        for name in INHERITED_VARIABLES {
            command.env_remove(name);
        }
        command.envs(ENVIRONMENT).current_dir("/").stdout(Stdio::piped()).stderr(Stdio::piped());
        GitCommand { git: self, command, arguments: Vec::new(), input: None, lock: None, limit: Limit::Short }
    }
}

impl Repo {
    /// For refs and objects.
    pub(super) fn command(&self) -> Result<GitCommand<'_>> {
        let cwd = if self.at.root.is_dir() { &self.at.root } else { &self.at.common };
        Ok(self.command_in(&self.settings, &self.at.common, &self.git.scratch)?.current_dir(cwd))
    }

    /// Programs named by the repository's own configuration may write in `writable` alone.
    pub(super) fn command_in(&self, settings: &Settings, git_dir: &Path, writable: &Path) -> Result<GitCommand<'_>> {
        let mut git = self.git.bare_command().env("GIT_DIR", git_dir);
        if git_dir != &*self.at.common {
            git = git.env("GIT_COMMON_DIR", &self.at.common);
        }
        git = CONFIGURATION.iter().fold(git, |git, setting| git.config(setting));
        // A job may have run for minutes, and an agent may have named a new program meanwhile.
        let may_be_edited = self.git.rights.sandbox.is_some() || self.is_nested;
        let reloaded = may_be_edited.then(|| settings.reload(&self.git, &self.at.common)).transpose()?;
        for (number, (key, value)) in
            self.overrides(reloaded.as_deref().unwrap_or(settings), writable)?.into_iter().enumerate()
        {
            // Unlike -c, this takes a key that has "=" in it.
            let name = format!("GIT_OVERRIDE_{number}");
            git.command.arg(format!("--config-env={key}={name}")).env(name, value);
        }
        Ok(git)
    }
}

impl<'a> GitCommand<'a> {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.arguments.push(argument.as_ref().into());
        self
    }

    pub fn args(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        arguments.into_iter().fold(self, Self::arg)
    }

    pub fn config(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn current_dir(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    pub fn limit(mut self, limit: Limit) -> Self {
        self.limit = limit;
        self
    }

    /// git outlives us if we are killed. As its stdin, `lock` stays held until git is done too.
    pub fn holding(mut self, lock: Option<&'a FileLock>) -> Self {
        self.lock = lock;
        self
    }

    /// For work that recovery throws away. Left running, git would put files back where those were removed.
    pub fn ending_with_us(mut self) -> Self {
        platform::end_with_this_process(&mut self.command);
        self
    }

    /// The output, when the exit status is one of `verdicts`.
    pub fn verdict(mut self, verdicts: &[i32]) -> Result<Output> {
        self.command.args(&self.arguments);
        let (started, mut backoff) = (Instant::now(), Backoff::default());
        loop {
            let output = self.attempt()?;
            if output.status.code().is_some_and(|code| verdicts.contains(&code)) {
                return Ok(output);
            }
            if started.elapsed() > LOCK_PATIENCE || !is_contention(&output.stderr) {
                return Err(failure(&self.name(), &output));
            }
            backoff.sleep();
        }
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.verdict(&[0])?.stdout)
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn line(self) -> Result<String> {
        Ok(self.bytes()?.trim_end().to_str_lossy().into_owned())
    }

    pub fn oid(self) -> Result<Oid> {
        self.line().map(Oid)
    }

    /// For commands that say "there is none" by exit status 1.
    pub fn optional_line(self) -> Result<Option<String>> {
        let output = self.verdict(&[0, 1])?;
        Ok(output.status.success().then(|| output.stdout.trim_end().to_str_lossy().into_owned()))
    }

    fn name(&self) -> String {
        let verb = self.arguments.iter().find(|word| !word.as_encoded_bytes().starts_with(b"-"));
        format!("git {}", verb.map_or_else(Default::default, |verb| verb.to_string_lossy()))
    }

    fn attempt(&mut self) -> Result<Output> {
        let git = self.git;
        git.cancel.check()?;
        let (timeout, key) = match self.limit {
            Limit::Short => (git.short_timeout, "gitTimeoutMs"),
            Limit::Merge => (git.merge_timeout, "mergeTimeoutMs"),
            Limit::Checkout => (git.checkout_timeout, "checkoutTimeoutMs"),
        };
        self.command.stdin(match (&self.input, self.lock) {
            (Some(_), _) => Stdio::piped(),
            (None, Some(lock)) => lock.share()?.into(),
            (None, None) => Stdio::null(),
        });
        let event = git.log.is_verbose().then(|| {
            let folder = self.command.get_current_dir().unwrap_or(Path::new("")).display();
            git.log.event("git").debug().field("args", self.arguments.join(" ".as_ref()).display()).field("in", folder)
        });
        let ended = process::run(&mut self.command, self.input.as_deref().unwrap_or_default(), timeout, &git.cancel);
        if let Some(event) = event {
            match &ended {
                Ok(Ended::Exited(output)) => event.end(format!("exit={}", output.status.code().unwrap_or(-1))),
                _ => event.end("stopped"),
            }
        }
        match ended {
            Ok(Ended::Exited(output)) => Ok(output),
            Ok(Ended::Cancelled) => Err(crate::sys::Cancel::error()),
            Ok(Ended::TimedOut(stderr)) => bail!(
                Timeout,
                "{} was stopped after {} ms. A filter, hook or signer may be hanging; if it is only slow, raise {key}. {}",
                self.name(),
                timeout.as_millis(),
                tail(&stderr, 1000)
            ),
            Err(cause) => Err(self.not_started(&cause)),
        }
    }

    fn not_started(&self, cause: &std::io::Error) -> Error {
        match self.command.get_current_dir().filter(|folder| !folder.is_dir()) {
            Some(folder) => error!(NotFound, "The folder {folder:?} is gone. Bring it back and try again."),
            None if cause.kind() == ErrorKind::NotFound => {
                error!(UnsupportedGit, "git was not found. Put git 2.39 or later on PATH.")
            }
            None => error!(IoError, "Could not start {}: {cause}. Try again when that is mended.", self.name()),
        }
    }
}

pub(super) fn failure(name: &str, output: &Output) -> Error {
    let said = tail(&[&output.stdout[..], &output.stderr].concat(), 2000);
    let advice = if said.contains("promisor") || said.contains("Smudge error") {
        "Content is missing locally, and nothing is ever downloaded. Fetch it yourself (git fetch, or git lfs fetch)"
    } else {
        "Mend that"
    };
    error!(GitFailed, "{name} failed ({}): {said}\n{advice}, then try again.", output.status)
}

/// Another git holds a lock, or is halfway through adding or removing some other worktree.
fn is_contention(stderr: &[u8]) -> bool {
    const SIGNS: [&str; 5] =
        [".lock': File exists", "/commondir: ", "cannot lock references", "fatal: Invalid path '", "' for writing"];
    SIGNS.iter().any(|sign| stderr.contains_str(sign))
}

//! Runs the user's setup and verify commands. They run code that agents wrote.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Command;

use crate::api::RawPath;
use crate::api::text::tail;
use crate::config::{RepoConfig, data_dir};
use crate::error::{Code, Error, IoContext, Result};
use crate::git::Repo;
use crate::sys::Cancel;
use crate::sys::fs::{in_folder_of, private_file};
use crate::sys::process::{self, Ended};

const TAIL_BYTES: u64 = 4000;
/// Ends the command's process group when our end of its stdin closes: when it is done, or we are killed.
const LIFELINE: &str = r#"exec 3<&0 </dev/null; ( (read -r _ <&3; kill -KILL 0) & ); exec "$@" 3<&-"#;

#[derive(Clone, Copy)]
pub enum Step {
    Setup,
    Verify,
}

/// A checkout in which the commands can run.
pub struct Site<'a> {
    pub repo: &'a Repo,
    pub commands: &'a RepoConfig,
    pub id: &'a str,
    pub path: &'a RawPath,
    pub source: &'a RawPath,
    pub port_base: u16,
    /// Names the file that gets the output.
    pub log_name: &'a str,
}

pub fn logs_folder() -> std::path::PathBuf {
    data_dir().join("commands")
}

impl Site<'_> {
    /// Does nothing if the user has set no command for `step`.
    pub fn run(&self, step: Step) -> Result<()> {
        let (name, script, code) = match step {
            Step::Setup => ("setup", &self.commands.setup_command, Code::SetupFailed),
            Step::Verify => ("verify", &self.commands.verify_command, Code::VerifyFailed),
        };
        let Some(script) = script.as_ref().filter(|script| !script.trim().is_empty()) else { return Ok(()) };
        let git = &self.repo.git;
        let event = git.log.event(name).field("repo", &self.repo.at.root).field("task", self.id);
        let wrapper = if self.commands.sandbox { git.rights.wrapper(self.path) } else { Vec::new() };
        let log_path = logs_folder().join(format!("{}-{name}.log", self.log_name));
        let timeout = self.commands.command_timeout_ms.duration();
        let ended = self.spawn(&wrapper, script, &log_path).during(&format!("run {name}Command in"), self.path)?;
        let outcome = match ended {
            Ended::Exited(output) if output.status.success() => {
                event.end("ok");
                return Ok(());
            }
            Ended::Exited(output) => format!("failed ({})", output.status),
            Ended::TimedOut(_) => {
                format!("timed out after {} ms (commandTimeoutMs) and was stopped", timeout.as_millis())
            }
            Ended::Cancelled => {
                event.end("cancelled");
                return Err(Cancel::error());
            }
        };
        let (output, log_path) = (read_tail(&log_path).unwrap_or_default(), RawPath::from(log_path));
        let mut message = format!("{name}Command {outcome}. Its output, in {log_path}, ends:\n{output}");
        let denials = ["read-only file system", "permission denied", "not permitted", "eacces", "erofs", "sandbox"];
        if !wrapper.is_empty() && denials.iter().any(|sign| output.to_lowercase().contains(sign)) {
            message += &format!(
                "\nIt ran in the session's sandbox, which can write only in that checkout. If it needs more, such as a \
                 package cache, the user can set `sandbox = false` under [repos.\"{}\"] in the configuration.",
                self.repo.at.root
            );
        }
        event.field("log", &log_path).end("failed");
        Err(Error::new(code, message).with("log_path", log_path))
    }

    fn spawn(&self, wrapper: &[String], script: &str, log_path: &Path) -> std::io::Result<Ended> {
        let log = in_folder_of(log_path, || private_file().write(true).truncate(true).open(log_path))?;
        let (lifeline, _held) = std::io::pipe()?;
        let mut command = Command::new("sh");
        command.args(["-c", LIFELINE, "sh"]).args(wrapper).args(["sh", "-c", script]).current_dir(self.path);
        for name in self.repo.git.rights.secrets().chain(crate::git::INHERITED_VARIABLES.map(Into::into)) {
            command.env_remove(name);
        }
        command
            .env("DSH_WORKTREE_ID", self.id)
            .env("DSH_WORKTREE_PATH", self.path)
            .env("DSH_WORKTREE_SOURCE", self.source)
            .env("DSH_WORKTREE_PORT_BASE", self.port_base.to_string())
            .stdin(lifeline)
            .stdout(log.try_clone()?)
            .stderr(log);
        process::run(&mut command, &[], self.commands.command_timeout_ms.duration(), &self.repo.git.cancel)
    }
}

fn read_tail(path: &Path) -> std::io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut end = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut end)?;
    Ok(tail(&end, end.len()))
}

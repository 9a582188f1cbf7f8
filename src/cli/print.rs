//! Results and errors, for a terminal or for a program. Colour and progress appear on a terminal only.

use console::{Style, style};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use super::tables;
use crate::api::text::CHILD_HINT;
use crate::error::{Code, Error};
use crate::rpc::error_object;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
    Conflict = 3,
    Refusal = 4,
}

/// Texts are written once, for agents. These are the same steps as a person types them.
const IN_CLI_TERMS: [(&str, &str); 17] = [
    (CHILD_HINT, ""),
    ("worktree_queue {action: \"resolve\", job_id: \"", "`dsh-worktrees queue resolve "),
    ("worktree_merge {worktree_id: \"", "`dsh-worktrees merge "),
    ("worktree_create {restore: \"", "`dsh-worktrees restore "),
    ("\"}", "`"),
    ("worktree_queue with action \"list\"", "`dsh-worktrees queue`"),
    ("worktree_queue", "`dsh-worktrees queue`"),
    ("worktree_list", "`dsh-worktrees list`"),
    ("worktree_merge", "`dsh-worktrees merge`"),
    ("force: true and acknowledge: true", "--force --acknowledge"),
    ("sync: true", "--sync"),
    ("base_ref: \"integration\"", "--base integration"),
    ("base_ref", "--base"),
    ("carry_changes", "--carry"),
    ("integration_branch", "--into"),
    ("Pass repo_path", "Pass -C"),
    ("`exclude`", "--exclude"),
];

fn in_cli_terms(text: &str) -> String {
    IN_CLI_TERMS
        .iter()
        .fold(text.replace("`accept`", "--accept"), |text, (agents, people)| text.replace(agents, people))
}

/// A closed pipe, as after `| head`, is not an error.
pub fn out(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub fn colour_of(state: &str) -> Style {
    match state {
        "succeeded" | "merged" | "ok" => Style::new().green(),
        "conflicted" | "queued" | "applying" | "warning" => Style::new().yellow(),
        "failed" | "orphaned" | "error" => Style::new().red(),
        _ => Style::new(),
    }
}

pub struct Printer {
    pub json: bool,
}

impl Printer {
    /// Shows a spinner if `work` takes long enough to be noticed.
    pub fn while_working<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.json || !std::io::stderr().is_terminal() {
            return work();
        }
        let (done, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let is_slow =
                    |wait| finished.recv_timeout(Duration::from_millis(wait)) == Err(mpsc::RecvTimeoutError::Timeout);
                if is_slow(200) {
                    let look = ProgressStyle::with_template("{spinner} Working ({elapsed})")
                        .unwrap_or_else(|_| ProgressStyle::default_spinner());
                    let spinner = ProgressBar::new_spinner().with_style(look);
                    while is_slow(80) {
                        spinner.tick();
                    }
                    spinner.finish_and_clear();
                }
            });
            let _done = done;
            work()
        })
    }

    pub fn result(&self, method: &str, result: &Value) -> Exit {
        let state = result["state"].as_str().filter(|_| result["job_id"].is_string()).unwrap_or_default();
        if self.json {
            out(result);
        } else if let Some(table) = tables::render(method, result) {
            out(table);
        } else {
            let text = in_cli_terms(result["text"].as_str().unwrap_or_default());
            out(format!("{}{}", colour_of(state).bold().apply_to(state), &text[state.len()..]));
            if let Some(command) = result["review_command"].as_str() {
                out(format!("Review it with: {}", style(crate::api::text::inert(command)).cyan()));
            }
        }
        match state {
            "conflicted" => Exit::Conflict,
            "failed" => Exit::Failure,
            _ => Exit::Success,
        }
    }

    pub fn error(&self, error: &Error) -> Exit {
        if self.json {
            out(json!({ "error": error_object(error) }));
        } else {
            let label = style(format!("error[{}]:", error.code)).for_stderr().red().bold();
            let _ = writeln!(std::io::stderr(), "{label} {}", in_cli_terms(&error.message));
        }
        match error.code {
            Code::InvalidParams => Exit::Usage,
            code if code.is_refusal() => Exit::Refusal,
            _ => Exit::Failure,
        }
    }
}

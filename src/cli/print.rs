//! Results and errors, for a terminal or for a program. Colour and progress appear on a terminal only.

use console::{Style, style};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use super::tables;
use crate::api::text::restore_call;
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

/// Messages are written once, in the tools' terms.
const GLOSSARY: [(&str, &str); 11] = [
    ("worktree_list", "`dsh-worktrees list`"),
    ("worktree_merge", "`dsh-worktrees merge`"),
    ("worktree_queue", "`dsh-worktrees queue`"),
    ("force: true and acknowledge: true", "--force --acknowledge"),
    ("sync: true", "--sync"),
    ("base_ref", "--base"),
    ("carry_changes", "--carry"),
    ("integration_branch", "--into"),
    ("repo_path", "-C"),
    ("`exclude`", "--exclude"),
    ("`accept`", "--accept"),
];

/// A line to follow `message`. The message itself may quote users' text, so it is never rewritten.
fn glossary(message: &str) -> Option<String> {
    let used = GLOSSARY.iter().filter(|(term, _)| message.contains(term));
    let used: Vec<_> = used.map(|(term, typed)| format!("{typed} for {term}")).collect();
    (!used.is_empty()).then(|| format!("Here, type {}.", used.join(", ")))
}

/// Swaps the next steps that `result` spells as tool calls for commands. Each holds one of its own random ids.
fn with_commands(mut text: String, result: &Value) -> String {
    let id = |key: &str| result[key].as_str().unwrap_or_default();
    if let Some(hint) = result["resolution_hint"].as_str() {
        let step = if result["sync"] == true {
            format!("merge {}", id("worktree_id"))
        } else {
            format!("queue resolve {}", id("job_id"))
        };
        text = text.replace(hint, &format!("Fix the files there, then run `dsh-worktrees {step}`."));
    }
    if let Some(id) = result["restore_id"].as_str() {
        text = text.replace(&restore_call(id), &format!("`dsh-worktrees restore {id}`"));
    }
    let lists = ["released", "removed"].into_iter().filter_map(|key| result[key].as_array()).flatten();
    lists.chain(result.get("cleanup")).fold(text, with_commands)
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
            let text = with_commands(result["text"].as_str().unwrap_or_default().into(), result);
            out(format!("{}{}", colour_of(state).bold().apply_to(state), &text[state.len()..]));
            let notes = result["notes"].as_array().filter(|_| method == "worktree_create").into_iter().flatten();
            let advice: String = notes.chain([&result["error"]["message"]]).filter_map(Value::as_str).collect();
            glossary(&advice).into_iter().for_each(out);
            if let Some(command) = result["review_command"].as_str() {
                out(format!("Review it with: {}", style(crate::api::text::inert(command)).cyan()));
            }
        }
        match state {
            "conflicted" => Exit::Conflict,
            "failed" => Exit::Failure,
            "cancelled" if method == "worktree_merge" => Exit::Failure,
            _ => Exit::Success,
        }
    }

    pub fn error(&self, error: &Error) -> Exit {
        if self.json {
            out(json!({ "error": error_object(error) }));
        } else {
            let label = style(format!("error[{}]:", error.code)).for_stderr().red().bold();
            let terms = glossary(&error.message).map(|line| format!("\n{line}")).unwrap_or_default();
            let _ = writeln!(std::io::stderr(), "{label} {}{terms}", error.message);
        }
        match error.code {
            Code::InvalidParams => Exit::Usage,
            code if code.is_refusal() => Exit::Refusal,
            _ => Exit::Failure,
        }
    }
}

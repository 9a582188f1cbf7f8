//! The short text that a model reads for each result, and the means to keep users' text inert.

mod merges;
mod tasks;

use std::fmt::Display;

pub use merges::{scene_hint, sync_hint};
pub(super) use tasks::task_row;

pub fn restore_call(id: &str) -> String {
    format!("worktree_create {{restore: \"{id}\"}}")
}

pub trait Text {
    fn text(&self) -> String;
}

/// Characters that end a line, drive a terminal or reorder what is shown.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with unsafe characters spelled out.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// A name as someone typed it, in quotes that it cannot close.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", inert(&name.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// The last `limit` bytes of a program's output, with its lines kept.
pub fn tail(output: &[u8], limit: usize) -> String {
    let end = String::from_utf8_lossy(&output[output.len().saturating_sub(limit)..]);
    let plain = console::strip_ansi_codes(end.trim()).replace('\t', "  ");
    plain.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// One word of a command that a person may paste into a shell.
pub fn shell_word(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    some_of_total(&items, items.len())
}

/// The first few of `total` items, and how many more there are.
pub fn some_of_total(items: &[impl Display], total: usize) -> String {
    let shown: Vec<String> = items.iter().take(20).map(ToString::to_string).collect();
    match total.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Builds a text line by line.
#[derive(Default)]
pub struct Lines(Vec<String>);

impl Lines {
    pub fn line(&mut self, line: impl Into<String>) {
        self.0.push(line.into());
    }

    pub fn lines(&mut self, lines: &[String]) {
        self.0.extend_from_slice(lines);
    }

    /// `label: a, b, c`, or nothing for an empty list.
    pub fn list(&mut self, label: &str, items: &[impl Display]) {
        self.list_of(label, items, items.len());
    }

    pub fn list_of(&mut self, label: &str, items: &[impl Display], total: usize) {
        if total > 0 {
            self.line(format!("{label}: {}", some_of_total(items, total)));
        }
    }

    /// One line for each of the first rows.
    pub fn rows<T>(&mut self, rows: &[T], describe: impl Fn(&T) -> String) {
        const SHOWN: usize = 100;
        self.0.extend(rows.iter().take(SHOWN).map(describe));
        if rows.len() > SHOWN {
            self.line(format!("and {} more", rows.len() - SHOWN));
        }
    }

    fn stashes(&mut self, stashes: &[String]) {
        self.list("Stashed on this task's branch, not merged, and still in `git stash list`", stashes);
    }

    pub fn finish(self) -> String {
        self.0.join("\n")
    }
}

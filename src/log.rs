//! The log that developers tail: one line for each thing that happened, shared by all processes.

use std::fmt::{Display, Write as _};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::api::text::{inert, quoted};
use crate::error::{Error, Result};
use crate::sys::FileLock;
use crate::sys::fs::{in_folder_of, private_file, with_suffix};

/// At this size the file becomes `daemon.log.1`, replacing the one before.
const ROTATE_AT: u64 = 5 << 20;
const FIELD_LIMIT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Debug,
}

#[derive(Clone)]
pub struct Log {
    path: PathBuf,
    level: Level,
}

impl Log {
    pub fn new(path: PathBuf, level: Level) -> Self {
        Self { path, level }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_verbose(&self) -> bool {
        self.level == Level::Debug
    }

    /// Starts the line, and the clock, for something that is about to happen.
    pub fn event(&self, what: &'static str) -> Event<'_> {
        Event { log: self, what, level: Level::Info, started: Instant::now(), fields: String::new() }
    }

    /// Opening for each line follows another process's rotation, and appends do not interleave.
    fn append(&self, line: &str) -> std::io::Result<()> {
        let mut file = in_folder_of(&self.path, || private_file().append(true).open(&self.path))?;
        file.write_all(line.as_bytes())?;
        if file.metadata()?.len() >= ROTATE_AT
            && let Ok(Some(_rotating)) = FileLock::try_take(&with_suffix(&self.path, ".lock"))
            && self.path.metadata()?.len() >= ROTATE_AT
        {
            fs::rename(&self.path, with_suffix(&self.path, ".1"))?;
            private_file().append(true).open(&self.path)?;
        }
        Ok(())
    }
}

#[must_use]
pub struct Event<'a> {
    log: &'a Log,
    what: &'static str,
    level: Level,
    started: Instant,
    fields: String,
}

impl Event<'_> {
    pub fn debug(mut self) -> Self {
        self.level = Level::Debug;
        self
    }

    pub fn field(mut self, key: &str, value: impl Display) -> Self {
        let value: String = value.to_string().chars().take(FIELD_LIMIT).collect();
        let is_bare = !value.is_empty() && !value.contains([' ', '"', '=']);
        let _ = write!(self.fields, " {key}={}", if is_bare { inert(&value) } else { quoted(&value) });
        self
    }

    pub fn end(self, outcome: impl Display) {
        let label = if self.level == Level::Debug { "DEBUG" } else { "INFO " };
        self.write(label, outcome);
    }

    pub fn fail(mut self, error: &Error) {
        self.level = Level::Info;
        self.field("reason", &error.message).write("WARN ", error.code);
    }

    pub fn result<T>(self, result: &Result<T>) {
        match result {
            Ok(_) => self.end("ok"),
            Err(error) => self.fail(error),
        }
    }

    fn write(self, label: &str, outcome: impl Display) {
        if self.level <= self.log.level {
            let now = jiff::ZonedDateTime::now();
            let (time, took) = (now.strftime("%FT%T%.3f%:z"), self.started.elapsed().as_millis());
            // A log that cannot be written must not stop the work.
            let _ = self.log.append(&format!("{time} {label} {} {outcome}{} took={took}ms\n", self.what, self.fields));
        }
    }
}

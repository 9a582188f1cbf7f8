//! The state file, which is the index to what git holds, and the locks that let processes share it.

mod job;
mod locks;
mod project;
mod rebuild;
mod state;
mod task;

pub use job::*;
pub use locks::{LaneLock, Locks, TaskLock};
pub use project::*;
pub use state::*;
pub use task::*;

use serde::Deserialize;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use crate::api::RawPath;
use crate::bail;
use crate::config::Config;
use crate::error::{IoContext, Result};
use crate::log::Log;
use crate::sys::fs::{Stamp, parent, with_suffix, write_atomic};
use crate::sys::{FileLock, locked};

pub struct Store {
    pub locks: Locks,
    path: PathBuf,
    worktree_root: PathBuf,
    job_history: usize,
    log: Log,
    /// Threads queue here, as all who wait for a lock file must start over each time that it is released.
    writers: Mutex<()>,
    last_read: Mutex<Option<Snapshot>>,
    written: Condvar,
}

struct Snapshot {
    state: Arc<State>,
    /// The file is kept open, so that no later one can have its inode and pass for it.
    file: Option<(File, Stamp)>,
}

enum Loaded {
    Whole(Arc<State>),
    Missing,
    Damaged(String),
}

impl Store {
    pub fn new(config: &Config, log: Log) -> Self {
        Self {
            locks: Locks::beside(&config.state_path),
            path: config.state_path.to_path_buf(),
            worktree_root: config.worktree_root.to_path_buf(),
            job_history: config.retain_job_history,
            log,
            writers: Mutex::default(),
            last_read: Mutex::default(),
            written: Condvar::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        parent(&self.path)
    }

    /// The state now, whichever process wrote it.
    pub fn read(&self) -> Result<Arc<State>> {
        match self.load()? {
            Loaded::Whole(state) => Ok(state),
            _ => self.load_or_rebuild(&self.locks.state()?),
        }
    }

    /// Lock, read again, change, write. Nothing is written if `change` fails or changes nothing.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let _turn = locked(&self.writers);
        let lock = self.locks.state()?;
        let before = self.load_or_rebuild(&lock)?;
        let mut state = State::clone(&before);
        let outcome = change(&mut state)?;
        if state != *before {
            state.prune(self.job_history, |job| self.locks.is_awaited(job));
            self.write(state, &lock)?;
        }
        Ok(outcome)
    }

    /// Returns when this process has written a state other than `seen`, or soon, to look at other processes.
    pub fn pause(&self, seen: &Arc<State>) {
        self.pause_for(seen, Duration::from_millis(20));
    }

    pub fn pause_for(&self, seen: &Arc<State>, longest: Duration) {
        let is_same = |last: &mut Option<Snapshot>| last.as_ref().is_some_and(|last| Arc::ptr_eq(&last.state, seen));
        drop(self.written.wait_timeout_while(locked(&self.last_read), longest, is_same));
    }

    fn write(&self, state: State, _: &FileLock) -> Result<Arc<State>> {
        write_atomic(&self.path, &serde_json::to_vec(&state).during("encode", &self.path)?)?;
        let state = Arc::new(state);
        *locked(&self.last_read) = Some(Snapshot { state: state.clone(), file: self.open()? });
        self.written.notify_all();
        Ok(state)
    }

    fn open(&self) -> Result<Option<(File, Stamp)>> {
        match File::open(&self.path).and_then(|file| Ok((Stamp::from(&file.metadata()?), file))) {
            Ok((stamp, file)) => Ok(Some((file, stamp))),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).during("read", &self.path),
        }
    }

    fn load(&self) -> Result<Loaded> {
        let mut last_read = locked(&self.last_read);
        if let Some(last) = &*last_read
            && last.file.as_ref().map(|(_, stamp)| *stamp) == Stamp::of(&self.path)
        {
            return Ok(Loaded::Whole(last.state.clone()));
        }
        let Some((mut file, stamp)) = self.open()? else { return Ok(Loaded::Missing) };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).during("read", &self.path)?;
        let loaded = self.parse(&bytes)?;
        if let Loaded::Whole(state) = &loaded {
            *last_read = Some(Snapshot { state: state.clone(), file: Some((file, stamp)) });
        }
        Ok(loaded)
    }

    fn parse(&self, bytes: &[u8]) -> Result<Loaded> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u64,
        }
        let problem = match serde_json::from_slice::<State>(bytes) {
            Ok(state) if state.format == FORMAT && state.version == FORMAT_VERSION => {
                return Ok(Loaded::Whole(state.into()));
            }
            Ok(_) => "it has another format".to_owned(),
            Err(error) => error.to_string(),
        };
        match serde_json::from_slice(bytes) {
            Ok(Header { format, version }) if format == FORMAT && version > FORMAT_VERSION => bail!(
                StateTooNew,
                "{} has format version {version}, and this release reads {FORMAT_VERSION}. It was left alone. Upgrade dsh-worktrees.",
                RawPath::from(self.path.as_path())
            ),
            _ => Ok(Loaded::Damaged(problem)),
        }
    }

    fn load_or_rebuild(&self, lock: &FileLock) -> Result<Arc<State>> {
        let event = self.log.event("state");
        let event = match self.load()? {
            Loaded::Whole(state) => return Ok(state),
            Loaded::Missing => None,
            Loaded::Damaged(problem) => {
                let date = jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%S%.3fZ");
                let aside = with_suffix(&self.path, &format!(".corrupt-{date}"));
                fs::rename(&self.path, &aside).during("set aside", &self.path)?;
                Some(event.field("problem", problem).field("set_aside", aside.display()))
            }
        };
        let state = rebuild::from_worktrees(&self.worktree_root);
        if event.is_none() && state.tasks.is_empty() {
            let state = Arc::new(state);
            *locked(&self.last_read) = Some(Snapshot { state: state.clone(), file: None });
            return Ok(state);
        }
        event.unwrap_or_else(|| self.log.event("state")).field("tasks", state.tasks.len()).end("rebuilt");
        self.write(state, lock)
    }
}

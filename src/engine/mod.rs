//! What all calls of one process share, and the context of a single call.

mod arrivals;
mod background;
mod call;
mod gate;
mod runners;

pub use arrivals::Arrival;
pub use call::{Call, child_is_working};

use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use crate::api::JobId;
use crate::checkout::{Scanner, Spares, Trash};
use crate::config::{self, Config};
use crate::error::Result;
use crate::git::{Git, Rights, Version};
use crate::log::Log;
use crate::store::{Store, Task};
use crate::sys::{Cancel, FileLock};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `serve`: watches files, makes spares and works in the background.
    Daemon,
    /// One CLI command. It does only what its user waits for.
    Command,
    /// What a command leaves behind to do the rest.
    Tidier,
}

pub struct Engine {
    pub role: Role,
    pub config: Config,
    pub log: Log,
    pub store: Store,
    pub scanner: Scanner,
    pub spares: Spares,
    pub trash: Trash,
    /// For work that no caller asked for.
    pub git: Git,
    pub background: background::Background,
    pub arrivals: Arc<arrivals::Arrivals>,
    pub runners: runners::Runners,
    /// The job that a CLI command waits for. It runs none that come after it.
    pub goal: Mutex<Option<JobId>>,
    pub leases: Mutex<HashMap<String, FileLock>>,

    /// No more calls will come.
    pub closing: Cancel,
    /// Everything that runs is to stop.
    pub stop: Cancel,
    listener: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Engine {
    /// `row` is the plugin's configuration, or null.
    pub fn start(role: Role, row: Value) -> Result<Arc<Self>> {
        let config = Config::load(row)?;
        let log = Log::new(config::log_path(), config.log_level);
        let git = Self::find_git(&config, &log)?;
        let store = Store::new(&config, log.clone());
        store.read()?;
        Ok(Arc::new(Self {
            role,
            scanner: if role == Role::Daemon && config.watch { Scanner::watching() } else { Scanner::default() },
            spares: Spares::new(&config, store.locks.clone()),
            trash: Trash::new(&config, store.locks.clone()),
            config,
            log,
            store,
            background: Default::default(),
            arrivals: Default::default(),
            runners: Default::default(),
            goal: Default::default(),
            leases: Default::default(),

            closing: Cancel::default(),
            stop: git.cancel.clone(),
            git,
            listener: OnceLock::new(),
        }))
    }

    pub fn find_git(config: &Config, log: &Log) -> Result<Git> {
        let mut git = Git {
            version: Version::default(),
            short_timeout: config.git_timeout_ms.duration(),
            merge_timeout: config.merge_timeout_ms.duration(),
            checkout_timeout: config.checkout_timeout_ms.duration(),
            rights: Rights::none(),
            cancel: Cancel::default(),
            log: log.clone(),
            scratch: config::data_dir().join("tmp"),
        };
        git.version = Version::detect(&git)?;
        Ok(git)
    }

    /// git with a caller's rights, for work that goes on after the call.
    pub fn git_with(&self, rights: &Rights) -> Git {
        Git { rights: rights.clone(), ..self.git.clone() }
    }

    /// Drops the record of a task that is gone.
    pub fn forget_task(&self, task: &Task) -> Result<()> {
        self.store.update(|state| {
            state.tasks.retain(|other| other.id != task.id);
            Ok(())
        })?;
        self.remove_empty_parents(&task.place.path)
    }

    /// An orphan's are kept, so that its folder can come back.
    pub fn remove_empty_parents(&self, path: &Path) -> Result<()> {
        let (state, root) = (self.store.read()?, &*self.config.worktree_root);
        let is_used = |folder: &&Path| state.tasks.iter().any(|task| task.place.path.starts_with(folder));
        let top = path.ancestors().find(is_used).filter(|used| used.starts_with(root));
        crate::sys::fs::remove_empty_parents(path, top.unwrap_or(root));
        Ok(())
    }

    pub fn on_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        let _ = self.listener.set(Box::new(listener));
    }

    pub fn announce_change(&self) {
        if let Some(listener) = self.listener.get() {
            listener();
        }
    }

    /// In a daemon, runs `work` at once and at normal priority, as a call may soon wait for it.
    pub fn aside(self: &Arc<Self>, work: impl FnOnce(&Self) + Send + 'static) {
        if self.role == Role::Daemon {
            let engine = self.clone();
            std::thread::spawn(move || work(&engine));
        }
    }

    /// In a daemon, runs `work` at low priority once `delay` has passed with no other request for `name`.
    pub fn later(
        self: &Arc<Self>,
        name: &str,
        delay: std::time::Duration,
        work: impl FnOnce(&Arc<Self>) + Send + 'static,
    ) {
        if self.role == Role::Daemon {
            let engine = self.clone();
            self.background.schedule(name, delay, Box::new(move || work(&engine)));
        }
    }
}

//! One call: who makes it, with what rights, and how it is stopped.

use std::sync::{Arc, Mutex};

use super::{Arrival, Engine, Role};
use crate::api::Caller;
use crate::error::Result;
use crate::git::{Git, Rights};
use crate::store::TaskLock;
use crate::sys::{Cancel, locked};
use crate::{bail, error};

pub struct Call {
    pub engine: Arc<Engine>,
    pub caller: Caller,
    pub git: Git,
    arrival: Mutex<Option<Arrival>>,
}

impl Call {
    pub fn new(engine: &Arc<Engine>, caller: Caller, cancel: Cancel, arrival: Option<Arrival>) -> Result<Self> {
        if caller.session_id.is_empty() || caller.session_id.len() > 1000 {
            bail!(InvalidParams, "The session id must have 1 to 1000 bytes.");
        }
        if !caller.cwd.is_absolute() {
            bail!(InvalidParams, "`caller.cwd` must be a full path, not {}.", caller.cwd);
        }
        if caller.sandbox.as_ref().is_some_and(|sandbox| sandbox.argv.is_empty()) {
            bail!(InvalidParams, "`caller.sandbox.argv` is empty. Leave `sandbox` out for a caller that has none.");
        }
        let run_hooks = engine.config.run_hooks;
        let rights = Rights { run_hooks, sandbox: caller.sandbox.clone(), secret_env: caller.secret_env.clone() };
        let git = Git { rights, cancel, ..engine.git.clone() };
        Ok(Self { engine: engine.clone(), caller, git, arrival: Mutex::new(arrival) })
    }

    /// Someone at the CLI, who may name any repository they can reach.
    pub fn is_person(&self) -> bool {
        self.engine.role != Role::Daemon
    }

    pub fn require_write(&self) -> Result<()> {
        if self.caller.read_only {
            bail!(ReadOnly, "This session is read-only, so it may only look. Ask the user to allow writes.");
        }
        Ok(())
    }

    /// Waits for the merges sent before this one. Later ones wait until the result is dropped.
    pub fn take_turn(&self) -> Option<Arrival> {
        locked(&self.arrival).take().inspect(Arrival::wait_for_turn)
    }

    pub fn lock_task(&self, id: &str) -> Result<TaskLock> {
        self.engine.lock_task(id, &self.git)
    }
}

impl Engine {
    pub fn lock_task(&self, id: &str, git: &Git) -> Result<TaskLock> {
        let lock = self.store.locks.task(id, git.merge_timeout, &git.cancel)?;
        lock.ok_or_else(|| error!(TaskBusy, "Another call is still working on {id}. Try again when it has finished."))
    }

    /// Refuses while a child agent other than `except` works in the checkout of this task or job.
    pub fn require_no_child(&self, id: &str, except: Option<&str>) -> Result<()> {
        match self.store.locks.lease_holder(id) {
            Some(holder) if Some(holder.as_str()) != except => Err(child_is_working(id).with("holder", holder)),
            _ => Ok(()),
        }
    }
}

pub fn child_is_working(id: &str) -> error::Error {
    error!(TaskBusy, "A child agent is still working in the folder of {id}. Wait for it or stop it, then try again.")
}

//! Requests run on threads of their own, yet merges must enter the queue in the order they were sent.

use std::collections::BTreeSet;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use crate::sys::locked;

/// An earlier merge that is stuck on its task's lock does not hold the others for longer.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Arrivals {
    waiting: Mutex<BTreeSet<u64>>,
    left: Condvar,
}

/// A place in line, given up when dropped.
pub struct Arrival {
    line: Arc<Arrivals>,
    number: u64,
}

impl Arrivals {
    pub fn join(self: &Arc<Self>) -> Arrival {
        let mut waiting = locked(&self.waiting);
        let number = waiting.last().map_or(0, |last| last + 1);
        waiting.insert(number);
        Arrival { line: self.clone(), number }
    }
}

impl Arrival {
    pub fn wait_for_turn(&self) {
        let is_behind = |waiting: &mut BTreeSet<u64>| waiting.first() != Some(&self.number);
        drop(self.line.left.wait_timeout_while(locked(&self.line.waiting), PATIENCE, is_behind));
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        locked(&self.line.waiting).remove(&self.number);
        self.line.left.notify_all();
    }
}

//! One low-priority thread for chores. It sleeps until one is due.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::sys::{locked, platform};

type Chore = Box<dyn FnOnce() + Send>;

pub struct Background {
    chores: Sender<(String, Instant, Chore)>,
    busy: Arc<Mutex<()>>,
}

impl Default for Background {
    fn default() -> Self {
        let (chores, incoming) = channel();
        let busy = Arc::<Mutex<()>>::default();
        let theirs = busy.clone();
        std::thread::spawn(move || work(&incoming, &theirs));
        Self { chores, busy }
    }
}

impl Background {
    /// Replaces a chore of the same name that has not started.
    pub(super) fn schedule(&self, name: &str, delay: Duration, chore: Chore) {
        let _ = self.chores.send((name.to_owned(), Instant::now() + delay, chore));
    }

    pub fn is_busy(&self) -> bool {
        self.busy.try_lock().is_err()
    }
}

fn work(incoming: &Receiver<(String, Instant, Chore)>, busy: &Mutex<()>) {
    platform::lower_thread_priority();
    let mut pending: HashMap<String, (Instant, Chore)> = HashMap::new();
    loop {
        let next = pending.iter().map(|(name, (due, _))| (*due, name.clone())).min();
        let received = match &next {
            Some((due, _)) => incoming.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => incoming.recv().map_err(Into::into),
        };
        match received {
            Ok((name, due, chore)) => drop(pending.insert(name, (due, chore))),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                if let Some((_, chore)) = next.and_then(|(_, name)| pending.remove(&name)) {
                    let _busy = locked(busy);
                    let _ = catch_unwind(AssertUnwindSafe(chore));
                }
            }
        }
    }
}

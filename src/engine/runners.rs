//! Keeps to one thread for each lane that has work, without missing work that comes as it ends.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::store::Lane;
use crate::sys::locked;

enum Runner {
    Running {
        look_again: bool,
    },
    /// It could not even record an outcome. Those who wait are told why.
    Failed(Error),
}

#[derive(Default)]
pub struct Runners(Mutex<HashMap<Lane, Runner>>);

impl Runners {
    /// True if the caller is to start the thread.
    pub fn claim(&self, lane: &Lane) -> bool {
        let mut runners = locked(&self.0);
        let is_running = matches!(runners.get(lane), Some(Runner::Running { .. }));
        runners.insert(lane.clone(), Runner::Running { look_again: is_running });
        !is_running
    }

    /// True if the thread may end.
    pub fn retire(&self, lane: &Lane, outcome: Result<()>) -> bool {
        let mut runners = locked(&self.0);
        match (runners.remove(lane), outcome) {
            (Some(Runner::Running { look_again: true }), _) => {
                runners.insert(lane.clone(), Runner::Running { look_again: false });
                return false;
            }
            (_, Err(error)) => drop(runners.insert(lane.clone(), Runner::Failed(error))),
            _ => {}
        }
        true
    }

    pub fn check(&self, lane: &Lane) -> Result<()> {
        match locked(&self.0).get(lane) {
            Some(Runner::Failed(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    pub fn are_idle(&self) -> bool {
        locked(&self.0).values().all(|runner| matches!(runner, Runner::Failed(_)))
    }
}

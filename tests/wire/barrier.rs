//! A program that blocks until the test lets it go, so that no test depends on timing.

use std::fs;

use rustix::process::{Pid, test_kill_process};

use crate::support::{Repo, World, wait_until};

/// Whoever waits at it also goes when the world's folder is deleted, so a failed test leaves no process.
pub struct Barrier {
    folder: Repo,
    /// A script that waits, then runs its arguments, if any.
    pub program: String,
}

impl Barrier {
    pub fn closed(world: &World) -> Self {
        let folder = world.at("barrier");
        let path = folder.path.display();
        let body = format!("echo $$ >> {path}/arrivals\nwhile [ -e {path}/closed ]; do sleep 0.05; done\nexec \"$@\"");
        let program = folder.script("wait", &body);
        folder.write("arrivals", "").write("closed", "");
        Self { folder, program }
    }

    pub fn open(&self) {
        fs::remove_file(self.folder.join("closed")).unwrap();
    }

    /// The ids of all processes that have come to it.
    pub fn arrivals(&self) -> Vec<i32> {
        self.folder.read("arrivals").lines().map(|line| line.parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn await_arrival(&self) {
        wait_until("a process reaches the barrier", || !self.arrivals().is_empty());
    }

    /// With the barrier still closed, only a signal can have ended them.
    #[track_caller]
    pub fn await_all_killed(&self) {
        wait_until("the processes at the barrier are ended", || !self.arrivals().into_iter().any(is_running));
    }
}

fn is_running(pid: i32) -> bool {
    // In a container with no init, nothing reaps an orphan.
    let is_zombie = fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    test_kill_process(Pid::from_raw(pid).unwrap()).is_ok() && !is_zombie
}

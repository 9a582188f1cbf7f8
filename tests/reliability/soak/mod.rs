//! Random `kill -9`s over several daemons, while many tasks work on one repository.

mod agent;

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::health::{assert_sound_and_tidy, set, steps};
use crate::run::Run;
use crate::snapshot::{CheckoutSnapshot, files_under};
use crate::support::{Daemon, Reply, Repo, World, wait_until};
use agent::{Agent, Ledger, SHARED_FILE};

const DAEMONS: usize = 4;
const TASKS: usize = 16;

/// The kills go on past the run's size until all of these have happened.
const MUST_HAPPEN: [&str; 6] = [
    "reply lost: worktree_create",
    "reply lost: worktree_merge",
    "merge acknowledged",
    "merge interrupted",
    "conflict resolved",
    "unmerged work restored",
];

struct Fleet<'a> {
    run: &'a Run,
    world: World,
    daemons: Vec<Mutex<Arc<Daemon>>>,
    replies: AtomicUsize,
    stopping: AtomicBool,
}

impl Fleet<'_> {
    /// Calls any daemon. `None` when it was killed before it answered.
    fn call(&self, rng: &mut Rng, method: &str, params: Value) -> Option<Reply> {
        let daemon = Arc::clone(&rng.choice(&self.daemons).unwrap().lock().unwrap());
        let reply = daemon.try_wait(daemon.send(method, params));
        match reply {
            Some(_) => drop(self.replies.fetch_add(1, SeqCst)),
            None => self.run.saw(format!("reply lost: {method}")),
        }
        reply
    }

    /// Replies set the pace, so that a slow machine gets as much work done between kills as a fast one.
    fn kill_one(&self, rng: &mut Rng, has_failed: impl Fn() -> bool) {
        let due = self.replies.load(SeqCst) + rng.usize(..8);
        wait_until("some call is answered", || self.replies.load(SeqCst) >= due || has_failed());
        thread::sleep(Duration::from_micros(rng.u64(..40_000)));
        let mut daemon = rng.choice(&self.daemons).unwrap().lock().unwrap();
        daemon.kill();
        *daemon = Arc::new(daemon.twin());
        self.run.saw("kill -9");
    }
}

#[test]
fn random_kills_lose_nothing_and_land_nothing_twice() {
    let run = Run::new(40);
    let rng = &mut run.rng();
    let repo = World::new().repo("app");
    repo.write(SHARED_FILE, "").commit("Share a file");
    repo.sh("echo staged > a.txt; git add a.txt; echo unstaged > a.txt; echo untracked > mine");
    let users_checkout = CheckoutSnapshot::exact(&repo);

    let daemons = (0..DAEMONS).map(|_| Mutex::new(Arc::new(repo.world.daemon(&repo)))).collect();
    let fleet = Fleet { run: &run, world: repo.world.clone(), daemons, replies: 0.into(), stopping: false.into() };
    let ledgers: Vec<Ledger> = thread::scope(|scope| {
        let agents = (0..TASKS).map(|number| Agent::new(&fleet, number, rng.fork()));
        let agents: Vec<_> = agents.map(|agent| scope.spawn(|| agent.work())).collect();
        let has_failed = || agents.iter().any(|agent| agent.is_finished());
        let has_enough = || run.count("kill -9") >= run.size && MUST_HAPPEN.iter().all(|case| run.count(case) > 0);
        let killer = || {
            while !has_failed() && !has_enough() && run.count("kill -9") < run.size + 1000 {
                fleet.kill_one(rng, has_failed);
            }
        };
        // The agents must be told to stop even if this fails, or the scope would never end.
        let killing = std::panic::catch_unwind(std::panic::AssertUnwindSafe(killer));
        fleet.stopping.store(true, SeqCst);
        let ledgers = agents.into_iter().map(|agent| agent.join().expect("an agent failed")).collect();
        killing.map(|()| ledgers).expect("the kills stalled")
    });
    drop(fleet);

    assert_each_edit_landed_once(&repo, &ledgers);
    let daemon = repo.world.daemon(&repo);
    let list = daemon.list();
    assert_eq!((&list["worktrees"], &list["scenes"]), (&json!([]), &json!([])));
    assert_eq!(list["queue"], json!({"queued": 0, "applying": 0, "conflicted": 0}));
    // A kill may have stopped the purge halfway, and the next process is to finish that.
    let is_examined = |record: &PathBuf| fs::read_to_string(record).is_ok_and(|text| !text.contains(r#""bytes":null"#));
    let is_record = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "json");
    wait_until("the purge has caught up", || {
        files_under(&repo.world.state_folder().join("trash"))
            .into_iter()
            .filter(is_record)
            .all(|record| is_examined(&record))
    });
    drop(daemon);
    assert_sound_and_tidy(&repo, 1);
    assert_eq!(CheckoutSnapshot::exact(&repo), users_checkout);
    run.assert_saw(MUST_HAPPEN);
}

/// Each round of an agent wrote one file, so each is to be one step of the branch.
fn assert_each_edit_landed_once(repo: &Repo, ledgers: &[Ledger]) {
    let branch = agent::INTEGRATION;
    let (steps, files) = (steps(repo, branch), ledgers.iter().flat_map(|ledger| &ledger.files));
    for commit in ledgers.iter().flat_map(|ledger| &ledger.acknowledged) {
        assert!(steps.contains(commit), "the acknowledged merge {commit} is missing");
    }
    for file in files.clone() {
        assert_eq!(repo.show(branch, file).as_ref(), Some(file), "an edit is lost");
    }
    assert_eq!(steps.len(), files.count(), "a merge landed twice");
    let shared_lines = ledgers.iter().flat_map(|ledger| &ledger.shared_lines).map(String::as_str);
    assert_eq!(set(repo.show(branch, SHARED_FILE).unwrap().lines()), set(shared_lines));
}

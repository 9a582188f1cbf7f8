//! Kills the daemon at each fault point that an operation passes, starts it again and checks the result against git.

mod housekeeping;
mod merges;
mod pauses;
mod tasks;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::panic::catch_unwind;
use std::path::Path;

use serde_json::{Value, json};

use crate::health::{assert_sound_and_tidy, set};
use crate::run::Run;
use crate::snapshot::{CheckoutSnapshot, files_under};
use crate::support::{Daemon, Launch, Repo, Task, World, column, text, wait_until};

const FAULT: &str = "DSH_WORKTREES_FAULT";
const TRACE: &str = "DSH_WORKTREES_FAULT_TRACE";

/// A name, and what sets the stage for the operation.
type Scenario = (&'static str, fn(&mut Stage) -> Operation);

struct Operation {
    method: &'static str,
    params: Value,
    /// Tells when work that goes on after the reply is over. Without it, that work's points are left to other scenarios.
    background_done: Option<Box<dyn Fn() -> bool>>,
    /// Checks what a new daemon has made of it, and brings the operation to its end. Says if the killed one took effect.
    check: Box<dyn FnOnce(&Daemon) -> bool>,
}

impl Operation {
    fn new(method: &'static str, params: Value, check: impl FnOnce(&Daemon) -> bool + 'static) -> Self {
        Self { method, params, background_done: None, check: Box::new(check) }
    }
}

/// A repository in which the user has uncommitted work, and the way to start its daemons.
struct Stage {
    repo: Repo,
    launch: Launch,
    /// How many are to be there at the end: the user's own and the verify gate's.
    checkouts: usize,
}

impl Stage {
    fn new() -> Self {
        let repo = World::new().repo("app");
        repo.write(".gitignore", "*.log\n.env\n").write(".worktreeinclude", ".env\n").commit("Ignore");
        repo.sh("echo staged > b.txt; git add b.txt; echo unstaged > b.txt; echo untracked > mine; echo A=1 > .env");
        Self { launch: repo.world.launch(&repo).config(json!({"spares": 0})), repo, checkouts: 1 }
    }

    fn configure(&mut self, keys: Value) {
        self.launch = self.launch.clone().config(keys);
    }

    fn set_commands(&mut self, commands: Value) {
        self.checkouts += usize::from(commands["verifyCommand"].is_string());
        self.configure(json!({"repos": {self.repo.path.to_str().unwrap(): commands}}));
    }

    fn daemon(&self) -> Daemon {
        self.launch.clone().start()
    }
}

/// A task with the uncommitted file `<name>.txt`, which holds its name.
fn working(daemon: &Daemon, name: &str) -> Task {
    let task = daemon.create(name);
    task.write(format!("{name}.txt"), name);
    task
}

/// The run's size is the number of scenarios in which each point is tried, at most.
#[test]
fn a_kill_at_any_point_is_recovered_from() {
    let run = Run::new(2);
    let rng = &mut run.rng();
    let mut passing: BTreeMap<String, Vec<Scenario>> = BTreeMap::new();
    for scenario in [&tasks::SCENARIOS[..], &merges::SCENARIOS, &housekeeping::SCENARIOS].concat() {
        points_passed_by(scenario).into_iter().for_each(|point| passing.entry(point).or_default().push(scenario));
    }
    assert_eq!(set(passing.keys().cloned()), points_in_source(), "every fault point needs a scenario that reaches it");

    let mut failures = Vec::new();
    for (point, scenarios) in passing {
        for scenario in rng.choose_multiple(scenarios, run.size) {
            let Ok(took_effect) = catch_unwind(|| kill_and_recover(scenario, &point)) else {
                failures.push(format!("{}: killed at {point}", scenario.0));
                continue;
            };
            let area = point.split('.').next().unwrap();
            run.saw(format!("killed in {area}: {}", if took_effect { "done" } else { "not done" }));
            run.saw("kill -9");
        }
        run.saw("fault point");
    }
    assert!(failures.is_empty(), "no recovery from {failures:#?}");
    for area in ["create", "merge", "resolve", "cleanup", "restore"] {
        run.assert_saw([format!("killed in {area}: done"), format!("killed in {area}: not done")]);
    }
}

fn points_in_source() -> BTreeSet<String> {
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let source: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    set(source.split("fault::point(\"").skip(1).map(|rest| rest.split_once('"').unwrap().0.to_owned()))
}

fn points_passed_by((name, prepare): Scenario) -> BTreeSet<String> {
    eprintln!("{name}: traced");
    let mut stage = Stage::new();
    let operation = prepare(&mut stage);
    let trace = stage.repo.world.root.join("trace");
    let daemon = stage.launch.clone().env(TRACE, &trace).start();
    daemon.ok(operation.method, operation.params);
    if let Some(is_done) = &operation.background_done {
        wait_until("the background work is over", is_done);
    }
    drop(daemon);
    assert!((operation.check)(&stage.daemon()), "it had no effect even without a kill");

    let is_background = |point: &str| point.starts_with("spare.") || point.starts_with("purge.");
    let trace = fs::read_to_string(trace).unwrap();
    set(trace.lines().filter(|point| operation.background_done.is_some() || !is_background(point)).map(str::to_owned))
}

fn kill_and_recover((name, prepare): Scenario, point: &str) -> bool {
    eprintln!("{name}: killed at {point}");
    let mut stage = Stage::new();
    let operation = prepare(&mut stage);
    let users_checkout = CheckoutSnapshot::exact(&stage.repo);

    let doomed = stage.launch.clone().env(FAULT, point).start();
    let reply = doomed.try_wait(doomed.send(operation.method, operation.params));
    // No request has the id 0, so this waits for the process to end.
    doomed.try_wait(0);
    assert_eq!(doomed.close().signal(), Some(9));

    let daemon = stage.daemon();
    let took_effect = (operation.check)(&daemon);
    assert!(took_effect || reply.is_none(), "what was reported as done is missing: {reply:?}");
    use_again_and_remove_all(daemon);
    assert_sound_and_tidy(&stage.repo, stage.checkouts);
    assert_eq!(CheckoutSnapshot::exact(&stage.repo), users_checkout);
    took_effect
}

fn use_again_and_remove_all(daemon: Daemon) {
    let next = working(&daemon, "next");
    assert_eq!((next.read(".env"), next.status()), ("A=1\n".into(), vec!["?? next.txt".to_owned()]));
    daemon.merge(&next, "succeeded");

    let list = daemon.list();
    assert_eq!(list["scenes"], json!([]));
    for id in column(&list["worktrees"], "id") {
        daemon.ok("worktree_cleanup", json!({"worktree_id": id, "force": true, "acknowledge": true}));
    }
    let session_folder = Path::new(text(&next.created["path"])).parent().unwrap();
    let left: Vec<_> = session_folder.read_dir().into_iter().flatten().collect();
    assert!(left.is_empty(), "folders are left: {left:?}");
}

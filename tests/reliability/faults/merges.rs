//! A killed merge has landed once and says so, or has not and can be done again.

use serde_json::{Value, json};

use super::{Operation, Scenario, Stage, working};
use crate::health::{row_with, steps};
use crate::support::{Daemon, Repo, Task, text};

pub const SCENARIOS: [Scenario; 11] = [
    ("merge into a new branch", |stage| merge(working(&stage.daemon(), "t"), json!({}), 1)),
    ("merge with cleanup", |stage| merge(second_task(stage), json!({"cleanup": true}), 2)),
    ("merge through the verify gate", |stage| {
        stage.set_commands(json!({"setupCommand": "touch setup.log", "verifyCommand": "test -e setup.log"}));
        merge(working(&stage.daemon(), "t"), json!({}), 1)
    }),
    ("merge under a review checkout", merge_under_review),
    ("merge into a conflict", |stage| {
        let task = in_conflict(stage);
        Operation::new("worktree_merge", task.named(), move |daemon| {
            let (job, took_effect) = conclude(daemon, &task, "conflicted", 1);
            finish_conflict(daemon, &task, &job);
            took_effect
        })
    }),
    ("resolve", resolve),
    ("resolve through the verify gate", |stage| {
        stage.set_commands(json!({"verifyCommand": "true"}));
        resolve(stage)
    }),
    ("cancel a conflict", |stage| drop_scene(stage, "cancel")),
    ("retry a conflict", |stage| drop_scene(stage, "retry")),
    ("sync", |stage| sync(second_task(stage), "succeeded")),
    ("sync into a conflict", |stage| sync(in_conflict(stage), "conflicted")),
];

/// A working task, started before another one landed its change to `a.txt`.
fn second_task(stage: &Stage) -> Task {
    let daemon = stage.daemon();
    let (first, task) = (daemon.create("first"), working(&daemon, "t"));
    first.write("a.txt", "first\n");
    daemon.merge(&first, "succeeded");
    task
}

fn in_conflict(stage: &Stage) -> Task {
    let task = second_task(stage);
    task.write("a.txt", "second\n");
    task
}

fn main_checkout(daemon: &Daemon) -> Repo {
    daemon.world.at("app")
}

#[track_caller]
fn assert_steps(daemon: &Daemon, task: &Task, count: usize) {
    assert_eq!(steps(&main_checkout(daemon), &task.integration).len(), count);
}

/// The task's job, once it has run if it was to. A merge killed before it was queued has none.
fn settled_job(daemon: &Daemon, task: &Task) -> Option<Value> {
    let job = row_with(&daemon.jobs(), "worktree_id", &task.id).cloned()?;
    Some(daemon.ok("job_wait", json!({"job_id": job["job_id"]})))
}

/// Takes the killed merge to `state`, at which the branch is to have `steps`. Also says whether it got there by itself.
fn conclude(daemon: &Daemon, task: &Task, state: &str, steps: usize) -> (Value, bool) {
    let outcome = match settled_job(daemon, task) {
        Some(job) if job["state"] == state => (job, true),
        unfinished => {
            assert_steps(daemon, task, steps - usize::from(state == "succeeded"));
            let Some(job) = unfinished else { return (daemon.merge(task, state), false) };
            assert_eq!((&job["state"], &job["error"]["code"]), (&json!("failed"), &json!("interrupted")), "{job:#}");
            (daemon.queue("retry", &job, state), false)
        }
    };
    assert_steps(daemon, task, steps);
    outcome
}

#[track_caller]
fn assert_landed(daemon: &Daemon, task: &Task, job: &Value, steps: usize) {
    let repo = main_checkout(daemon);
    assert_eq!(job["integrated_commit"], repo.rev(&task.integration), "{job:#}");
    assert_eq!(repo.show(&task.integration, "t.txt").unwrap(), "t");
    assert_steps(daemon, task, steps);
}

fn merge(task: Task, params: Value, steps: usize) -> Operation {
    task.write("run.log", "ignored");
    Operation::new("worktree_merge", task.with(params.clone()), move |daemon| {
        let (job, took_effect) = conclude(daemon, &task, "succeeded", steps);
        assert_landed(daemon, &task, &job, steps);
        if took_effect && params["cleanup"] == true {
            assert_eq!(row_with(&daemon.list()["worktrees"], "id", &task.id), None, "the cleanup was forgotten");
        }
        if !task.path.exists() {
            daemon.restore(&task.id);
        }
        assert_eq!((task.read("run.log"), task.status()), ("ignored".into(), vec![]));
        daemon.merge(&task, "no_changes");
        took_effect
    })
}

fn merge_under_review(stage: &mut Stage) -> Operation {
    let task = second_task(stage);
    stage.repo.git(&["worktree", "add", "-q", "../review", &task.integration]);
    stage.checkouts += 1;
    let review = stage.repo.world.at("review");
    review.write("b.txt", "the reviewer's edit");
    let Operation { method, params, check, .. } = merge(task, json!({}), 2);
    Operation::new(method, params, move |daemon| {
        let took_effect = check(daemon);
        assert_eq!(review.status(), [" M b.txt"], "the checkout has not moved with its branch");
        assert_eq!(review.read("b.txt"), "the reviewer's edit");
        took_effect
    })
}

fn scene_of(daemon: &Daemon, job: &Value) -> Repo {
    daemon.world.at(text(&job["integration_worktree"]))
}

fn finish_conflict(daemon: &Daemon, task: &Task, job: &Value) {
    let scene = scene_of(daemon, job);
    assert_eq!(scene.status(), ["UU a.txt", "A  t.txt"]);
    scene.write("a.txt", "both\n");
    assert_landed(daemon, task, &daemon.queue("resolve", job, "succeeded"), 2);
}

/// A conflict whose file has been fixed in the scene.
fn fixed_scene(stage: &Stage) -> (Task, Value, Repo) {
    let (task, daemon) = (in_conflict(stage), stage.daemon());
    let job = daemon.merge(&task, "conflicted");
    let scene = scene_of(&daemon, &job);
    scene.write("a.txt", "both\n");
    (task, job, scene)
}

fn resolve(stage: &mut Stage) -> Operation {
    let (task, job, scene) = fixed_scene(stage);
    Operation::new("worktree_queue", json!({"action": "resolve", "job_id": job["job_id"]}), move |daemon| {
        let mut job = settled_job(daemon, &task).unwrap();
        let took_effect = job["state"] == "succeeded";
        if !took_effect {
            assert_eq!(job["state"], "conflicted", "{job:#}");
            assert_steps(daemon, &task, 1);
            job = daemon.queue("resolve", &job, "succeeded");
        }
        assert_landed(daemon, &task, &job, 2);
        assert_eq!(task.show(&task.integration, "a.txt").unwrap(), "both\n");
        assert!(!scene.path.exists(), "the scene is left");
        took_effect
    })
}

/// The fix is to be still in the scene, or in the trash.
fn drop_scene(stage: &Stage, action: &str) -> Operation {
    let (task, job, scene) = fixed_scene(stage);
    Operation::new("worktree_queue", json!({"action": action, "job_id": job["job_id"]}), move |daemon| {
        let job = settled_job(daemon, &task).unwrap();
        assert_steps(daemon, &task, 1);
        if scene.path.exists() {
            assert_eq!((text(&job["state"]), scene.read("a.txt").as_str()), ("conflicted", "both\n"));
            assert_landed(daemon, &task, &daemon.queue("resolve", &job, "succeeded"), 2);
            return false;
        }
        let trashed = row_with(&daemon.ok("trash_list", json!({}))["entries"], "kind", "scene").unwrap().clone();
        let job = match text(&job["state"]) {
            "conflicted" => job,
            "cancelled" => daemon.merge(&task, "conflicted"),
            _ => conclude(daemon, &task, "conflicted", 1).0,
        };
        finish_conflict(daemon, &task, &job);
        let restored =
            daemon.world.at(text(&daemon.ok("worktree_create", json!({"restore": trashed["restore_id"]}))["path"]));
        assert_eq!(restored.read("a.txt"), "both\n");
        task.git(&["worktree", "remove", "--force", restored.path.to_str().unwrap()]);
        true
    })
}

fn sync(task: Task, state: &'static str) -> Operation {
    Operation::new("worktree_merge", task.with(json!({"sync": true})), move |daemon| {
        settled_job(daemon, &task);
        let took_effect = task.read("a.txt").contains("first");
        if !took_effect {
            daemon.merge_with(&task, json!({"sync": true}), state);
        }
        assert_eq!(task.read("a.txt").contains("second"), state == "conflicted");
        task.write("a.txt", "both\n");
        assert_landed(daemon, &task, &daemon.merge(&task, "succeeded"), 2);
        took_effect
    })
}

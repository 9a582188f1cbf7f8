//! One daemon is held still at each point of a merge while others come and go.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::merges::SCENARIOS;
use super::{FAULT, Stage, points_passed_by, working};
use crate::health::steps;
use crate::run::Run;
use crate::support::{Daemon, Task, column, text, wait_until};

const POINTS_THAT_HOLD_THE_BRANCH: [&str; 4] = ["merge.applying", "merge.committed", "merge.intended", "merge.moved"];

struct PausedMerge {
    daemon: Daemon,
    task: Task,
    request: u64,
    pause_file: PathBuf,
}

impl PausedMerge {
    fn at(stage: &Stage, point: &str) -> Self {
        eprintln!("paused at {point}");
        let pause_file = stage.repo.world.root.join("paused");
        let daemon = stage.launch.clone().env(FAULT, format!("{point}:pause:{}", pause_file.display())).start();
        let task = working(&daemon, "t");
        let request = daemon.send("worktree_merge", task.named());
        wait_until("the merge is paused", || pause_file.exists());
        Self { daemon, task, request, pause_file }
    }

    /// Lets it go on until `is_done`. The daemon stops again each time it comes to the point.
    fn resume_until(&self, what: &str, is_done: impl Fn() -> bool) {
        wait_until(what, || fs::remove_file(&self.pause_file).is_err() && is_done());
    }
}

#[test]
fn a_starting_daemon_leaves_a_running_merge_alone() {
    let run = Run::new(100);
    for point in run.rng().choose_multiple(points_passed_by(SCENARIOS[0]), run.size) {
        let stage = Stage::new();
        let merge = PausedMerge::at(&stage, &point);
        let newcomer = stage.daemon();
        newcomer.list();
        let jobs = newcomer.jobs();
        column(&jobs, "state").iter().for_each(|state| run.saw(format!("the newcomer saw: {state}")));
        drop(newcomer);

        merge.resume_until("the merge ends", || merge.daemon.has_replied(merge.request));
        let result = merge.daemon.wait(merge.request).unwrap();
        assert_eq!(result["state"], "succeeded", "{result:#}");
        assert_eq!(steps(&stage.repo, &merge.task.integration), [text(&result["integrated_commit"])]);
    }
    run.assert_saw(["the newcomer saw: applying"]);
}

#[test]
fn a_job_queued_by_a_process_that_has_gone_still_runs() {
    let run = Run::new(100);
    for point in run.rng().choose_multiple(POINTS_THAT_HOLD_THE_BRANCH, run.size) {
        for kill_the_holder in [false, true] {
            let stage = Stage::new();
            let merge = PausedMerge::at(&stage, point);
            let gone = stage.daemon();
            let task = working(&gone, "behind");
            gone.merge_with(&task, json!({"wait": false, "cleanup": true}), "queued");
            gone.kill();

            // Nobody asks for the job, and the new daemon gets no call at all.
            let _successor = kill_the_holder.then(|| {
                merge.daemon.kill();
                stage.daemon()
            });
            merge.resume_until("the job has run", || !task.path.exists());
            assert_eq!(stage.repo.show(&task.integration, "behind.txt").unwrap(), "behind");
            merge.daemon.kill();
            run.saw(if kill_the_holder { "run by a new daemon" } else { "run by the daemon ahead" });
        }
    }
    run.assert_saw(["run by a new daemon", "run by the daemon ahead"]);
}

//! Random tool calls and edits against a simple model. Every byte written in a task is to be in its worktree,
//! on the integration branch, or restorable for as long as the cleanup result promised.

mod edits;
mod queue;
mod removals;

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::health::set;
use crate::run::Run;
use crate::support::{Daemon, Repo, Task, World, column};

const STEPS_OF_A_WORLD: usize = 120;
const MAX_TASKS: usize = 4;
const INTEGRATION: &str = "review";

/// The one file that tasks compete for. Each other name belongs to one task.
const SHARED_FILE: &str = "a.txt";

/// Path to content. No content is written twice.
type Files = BTreeMap<String, String>;

#[derive(Clone)]
struct Work {
    task: Task,
    /// What a merge would bring.
    files: Files,
    /// The same, when it last landed.
    landed: Files,
    /// Content that only the index has.
    staged: Files,
    ignored: Files,
    has_had_a_turn: bool,
}

struct Job {
    result: Value,
    task_id: String,
    pinned: Files,
    cleanup: bool,
}

struct Trashed {
    work: Work,
    /// As promised, and moved back with each day that passes.
    kept_until: Timestamp,
}

struct Model<'a> {
    run: &'a Run,
    rng: Rng,
    repo: Repo,
    daemon: Daemon,
    live: Vec<Work>,
    trash: Vec<Trashed>,
    /// Between steps, the first job is a conflict and the others wait for it.
    queue: VecDeque<Job>,
    integrated: Files,
}

/// Gives `None` when the step is not possible now.
type Step = fn(&mut Model) -> Option<()>;

/// With how often each is chosen.
const STEPS: [(&str, usize, Step); 13] = [
    ("create", 5, |model| model.create()),
    ("write", 9, |model| model.write()),
    ("write an ignored file", 3, |model| model.write_ignored()),
    ("stage and overwrite", 2, |model| model.stage_and_overwrite()),
    ("commit", 2, |model| model.commit()),
    ("merge", 7, |model| model.merge()),
    ("end a conflict", 2, |model| model.end_conflict()),
    ("clean up", 4, |model| model.clean_up()),
    ("sweep", 1, |model| model.sweep()),
    ("restore", 3, |model| model.restore_any()),
    ("collect garbage", 1, |model| model.collect_garbage()),
    ("delete the integration branch", 1, |model| model.delete_integration_branch()),
    ("let a day pass", 1, |model| model.let_a_day_pass()),
];

const OUTCOMES: [&str; 13] = [
    "merge: succeeded",
    "merge: no_changes",
    "merge: conflicted",
    "merge: queued",
    "conflict: resolve",
    "conflict: cancel",
    "cleanup: unmerged_work",
    "cleanup: active_job_exists",
    "removed: merged",
    "removed: unmerged",
    "restored: merged",
    "restored: unmerged",
    "expired",
];

#[test]
fn random_calls_lose_no_byte() {
    let run = Run::new(480);
    let mut rng = run.rng();
    let steps: Vec<_> = STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1)).collect();
    for world in 0..run.size.div_ceil(STEPS_OF_A_WORLD) {
        let mut model = Model::new(&run, rng.fork());
        let mut taken = 0;
        while taken < STEPS_OF_A_WORLD {
            let (name, _, step) = rng.choice(&steps).unwrap();
            eprintln!("world {world}, step {taken}: {name}");
            if step(&mut model).is_some() {
                run.saw(format!("step: {name}"));
                model.check();
                taken += 1;
            }
        }
        model.restore_everything();
    }
    run.assert_saw(STEPS.map(|(name, ..)| format!("step: {name}")));
    run.assert_saw(OUTCOMES);
}

impl<'a> Model<'a> {
    fn new(run: &'a Run, rng: Rng) -> Self {
        let repo = World::new().repo("app");
        repo.write(".gitignore", "*.log\nbuild/\n").commit("Ignore");
        let daemon = repo.world.launch(&repo).config(json!({"trashDays": 3})).start();
        let (live, trash, queue, integrated) = Default::default();
        Self { run, rng, repo, daemon, live, trash, queue, integrated }
    }

    fn create(&mut self) -> Option<()> {
        (self.live.len() < MAX_TASKS).then(|| {
            let name = self.unique();
            let task = self.daemon.create_with(json!({"task": name, "integration_branch": INTEGRATION}));
            let (files, landed, staged, ignored) = Default::default();
            self.live.push(Work { task, files, landed, staged, ignored, has_had_a_turn: false });
        })
    }

    fn unique(&mut self) -> String {
        format!("{:016x}", self.rng.u64(..))
    }

    /// A position in `live`.
    fn any_task(&mut self) -> Option<usize> {
        self.rng.choice(0..self.live.len())
    }

    fn position_of(&self, id: &str) -> usize {
        self.live.iter().position(|work| work.task.id == id).unwrap()
    }

    fn has_job(&self, work: &Work) -> bool {
        self.queue.iter().any(|job| job.task_id == work.task.id)
    }

    fn check(&self) {
        let list = self.daemon.list();
        assert_eq!(set(column(&list["worktrees"], "id")), set(self.live.iter().map(|work| work.task.id.as_str())));
        let (conflicted, queued) = (self.queue.len().min(1), self.queue.len().saturating_sub(1));
        assert_eq!(list["queue"], json!({"queued": queued, "applying": 0, "conflicted": conflicted}));
        self.live.iter().for_each(Work::check);

        // All written content is one line of hexadecimal digits.
        let on_branch = self.repo.try_git(&["grep", "-E", "^[0-9a-f]{16}$", INTEGRATION, "--"]).stdout;
        let expected = self.integrated.iter().map(|(path, content)| format!("{INTEGRATION}:{path}:{content}"));
        assert_eq!(set(String::from_utf8(on_branch).unwrap().lines().map(str::to_owned)), set(expected));
    }
}

impl Work {
    fn is_merged(&self) -> bool {
        self.files == self.landed
    }

    fn verdict(&self) -> &'static str {
        if self.is_merged() { "merged" } else { "unmerged" }
    }

    fn check(&self) {
        for (path, content) in self.files.iter().chain(&self.ignored) {
            assert_eq!(&self.task.read(path), content, "{path} in {}", self.task.id);
        }
        for (path, content) in &self.staged {
            assert_eq!(self.task.show("", path).as_ref(), Some(content), "the staged {path} in {}", self.task.id);
        }
    }
}

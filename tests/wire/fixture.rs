//! The usual starting point of a test, and the names that every topic imports.

use std::fmt::Display;
use std::ops::Deref;

pub use serde_json::{Value, json};

pub use crate::barrier::Barrier;
pub use crate::snapshot::{CheckoutSnapshot, Footprint, files_under};
pub use crate::support::*;

/// One repository, and a daemon that session `s1` calls from it.
pub struct Fixture {
    pub daemon: Daemon,
    pub repo: Repo,
}

impl Deref for Fixture {
    type Target = Daemon;

    fn deref(&self) -> &Daemon {
        &self.daemon
    }
}

/// Two tasks that changed `a.txt`: "first\n" has landed and "second\n" is stopped in a scene.
pub struct Conflict {
    pub task: Task,
    pub job: Value,
    pub scene: Repo,
    /// The integration branch's commit while the conflict holds it.
    pub tip: String,
}

pub fn new_repo() -> Repo {
    World::new().repo("app")
}

/// A new repository that has committed this `.gitignore`.
pub fn repo_ignoring(patterns: &str) -> Repo {
    let repo = new_repo();
    repo.write(".gitignore", patterns).commit("Ignore");
    repo
}

/// A launch whose configuration gives the repository these commands.
pub fn launch_with_commands(repo: &Repo, commands: Value) -> Launch {
    repo.world.launch(repo).config(json!({"repos": {repo.path.to_str().unwrap(): commands}}))
}

impl Fixture {
    pub fn new() -> Self {
        Self::on(new_repo())
    }

    pub fn on(repo: Repo) -> Self {
        Self::configured(repo, json!({}))
    }

    pub fn with_config(config: Value) -> Self {
        Self::configured(new_repo(), config)
    }

    pub fn configured(repo: Repo, config: Value) -> Self {
        Self { daemon: repo.world.launch(&repo).config(config).start(), repo }
    }

    pub fn with_commands(repo: Repo, commands: Value) -> Self {
        Self { daemon: launch_with_commands(&repo, commands).start(), repo }
    }

    /// A task with one uncommitted file.
    #[track_caller]
    pub fn editing(&self, name: &str, file: &str, content: &str) -> Task {
        let task = self.create(name);
        task.write(file, content);
        task
    }

    /// A task with the uncommitted file `<name>.txt`, which holds its name.
    #[track_caller]
    pub fn working(&self, name: &str) -> Task {
        self.editing(name, &format!("{name}.txt"), name)
    }

    /// A `working` task that has been merged.
    #[track_caller]
    pub fn landed(&self, name: &str) -> Task {
        let task = self.working(name);
        self.merge(&task, "succeeded");
        task
    }

    /// Runs one script in each of two tasks and lands the first. Returns the second, not yet merged.
    #[track_caller]
    pub fn diverge(&self, first_script: &str, second_script: &str) -> Task {
        let (first, second) = (self.create("first"), self.create("second"));
        first.sh(first_script);
        second.sh(second_script);
        self.merge(&first, "succeeded");
        second
    }

    #[track_caller]
    pub fn conflict(&self) -> Conflict {
        self.conflict_between("echo first > a.txt", "echo second > a.txt")
    }

    #[track_caller]
    pub fn conflict_between(&self, first_script: &str, second_script: &str) -> Conflict {
        let task = self.diverge(first_script, second_script);
        let tip = self.repo.rev(&task.integration);
        let job = self.merge(&task, "conflicted");
        Conflict { scene: self.scene_of(&job), task, job, tip }
    }

    #[track_caller]
    pub fn scene_of(&self, job: &Value) -> Repo {
        self.world.at(text(&job["integration_worktree"]))
    }

    /// A file's content on the task's integration branch.
    pub fn integrated(&self, task: &Task, file: &str) -> Option<String> {
        self.repo.show(&task.integration, file)
    }

    #[track_caller]
    pub fn assert_integrated(&self, task: &Task, file: &str, content: &str) {
        assert_eq!(self.integrated(task, file).as_deref(), Some(content), "{file} on {}", task.integration);
    }

    /// The first-parent steps that the task's integration branch has made since `main`, oldest first.
    pub fn steps(&self, task: &Task) -> Vec<String> {
        if self.repo.try_rev(&task.integration).is_none() {
            return Vec::new();
        }
        self.repo.lines(&["rev-list", "--first-parent", "--reverse", &format!("main..{}", task.integration)])
    }

    /// The task's row in `worktree_list`.
    #[track_caller]
    pub fn row(&self, task: &Task) -> Value {
        row_with(&self.list()["worktrees"], "id", &task.id).clone()
    }

    /// Merges a task, which must fail, and returns the result's `error`.
    #[track_caller]
    pub fn merge_error(&self, task: &Task) -> Value {
        self.merge(task, "failed")["error"].take()
    }

    /// Checks that `resolve` is refused with `code`.
    #[track_caller]
    pub fn resolve_refused(&self, job: &Value, code: &str) -> RpcError {
        self.refused("worktree_queue", json!({"action": "resolve", "job_id": job["job_id"]}), code)
    }

    /// Checks that no task, task folder, branch or worktree record exists.
    #[track_caller]
    pub fn assert_no_task_left(&self) {
        assert_eq!(self.list()["worktrees"], json!([]));
        assert_eq!(self.repo.branches(), ["main"]);
        assert_eq!(self.repo.worktrees().len(), 1);
        assert_eq!(Footprint::of(&self.repo).task_folders, Vec::<std::path::PathBuf>::new());
    }
}

#[track_caller]
pub fn rows(list: &Value) -> &[Value] {
    let Value::Array(rows) = list else { panic!("not a list: {list}") };
    rows
}

#[track_caller]
pub fn row_with<'a>(list: &'a Value, field: &str, wanted: &str) -> &'a Value {
    match rows(list).iter().find(|row| row[field] == wanted) {
        Some(row) => row,
        None => panic!("no row has {field} = {wanted:?}: {list:#}"),
    }
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

#[track_caller]
pub fn assert_mentions(whole: impl Display, parts: &[&str]) {
    let whole = whole.to_string();
    for part in parts {
        assert!(whole.contains(part), "{part:?} is missing from: {whole}");
    }
}

/// Checks that `actual` has each of `expected`'s fields, with the same value.
#[track_caller]
pub fn assert_fields(actual: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&actual[field], value, "{field} in {actual:#}");
    }
}

/// Names the row of a table-driven test in the output of a failure.
pub fn case(name: impl Display) {
    eprintln!("case: {name}");
}

/// Adds a new repository with one commit as the submodule `lib`, and returns that checkout.
pub fn add_submodule(repo: &Repo) -> Repo {
    repo.world.repo("library");
    repo.sh("git -c protocol.file.allow=always submodule -q add ../library lib");
    repo.commit("Add lib");
    repo.world.at(repo.join("lib"))
}

/// Whether an optional program works here. When it does not, the test is reported as skipped.
pub fn can_run(argv: &[&str]) -> bool {
    let output = World::new().command(argv[0]).args(&argv[1..]).output();
    let works = output.is_ok_and(|output| output.status.success());
    if !works {
        skip(&format!("`{}` does not work on this machine", argv.join(" ")));
    }
    works
}

/// A cancelled merge answers with the error, or with its job in that state.
#[track_caller]
pub fn assert_cancelled(reply: Reply) {
    match reply {
        Ok(result) => assert_eq!(result["state"], "cancelled", "{result:#}"),
        Err(error) => assert_eq!(error.code, "cancelled", "{error:?}"),
    }
}

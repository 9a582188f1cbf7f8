//! Status, and the dirty flag in a list, equal `git status` right after any edit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::edits::{
    EDITS, Edit, add_file, any_file, commit_random_tree, folder, free_path, regular_file, repo_with_drivers,
};
use crate::health::{row_with, set};
use crate::run::{Deck, Run, one_in};
use crate::support::{Daemon, Repo, Task, text};

const PATTERNS: [&str; 7] = ["", "*.txt\n", "src/\n", "lib\n", "*\n!a\n!*/\n", "deep/\n/b\n", "!*.txt\n"];

/// Changes that leave the files alone, or reach them in ways that a watcher could miss.
const SLY_EDITS: [(&str, Edit); 17] = [
    ("change .gitignore", |repo, rng| ignore(repo, ".gitignore", rng)),
    ("change a nested .gitignore", |repo, rng| ignore(repo, folder(repo, rng)?.join(".gitignore"), rng)),
    ("change info/exclude", |repo, rng| ignore(repo, repo.world.root.join("app/.git/info/exclude"), rng)),
    ("change the global ignore file", |repo, rng| ignore(repo, repo.world.home.join(".config/git/ignore"), rng)),
    ("change core.fileMode", |repo, rng| git(repo, &["config", "core.fileMode", &rng.bool().to_string()])),
    ("git add", |repo, rng| git(repo, &["add", "-f", any_file(repo, rng)?.to_str()?])),
    ("git add -N", |repo, _| git(repo, &["add", "-N", "."])),
    ("git rm --cached", |repo, rng| git(repo, &["rm", "-f", "--cached", any_file(repo, rng)?.to_str()?])),
    ("git commit", |repo, _| git(repo, &["add", "-A"]).and(git(repo, &["commit", "--allow-empty", "-m", "Work"]))),
    ("git reset --soft", |repo, _| git(repo, &["reset", "--soft", "HEAD^"])),
    ("git reset --hard", |repo, _| git(repo, &["reset", "--hard", "main"]).and(git(repo, &["clean", "-fd"]))),
    ("git stash", |repo, _| git(repo, &["reset"]).and(git(repo, &["stash", "-u"]))),
    ("undo the unstaged edits", |repo, _| git(repo, &["checkout", "."])),
    ("write the same content again", |repo, rng| {
        let file = regular_file(repo, rng)?;
        fs::write(&file, fs::read(&file).unwrap()).ok()
    }),
    ("move a folder in from outside", |repo, rng| {
        let outside = repo.world.at(format!("outside-{}", rng.u64(..)));
        outside.write("new/er/a", "from outside\n".repeat(9));
        fs::rename(&outside.path, free_path(repo, rng)?).ok()
    }),
    ("move a folder out", |repo, rng| {
        fs::rename(folder(repo, rng)?, repo.world.root.join(format!("outside-{}", rng.u64(..)))).ok()
    }),
    ("replace a folder by its copy", |repo, rng| {
        repo.world.at(folder(repo, rng)?).sh("cp -RP . ~/copy; cd ..; rm -r \"$OLDPWD\"; mv ~/copy \"$OLDPWD\"");
        Some(())
    }),
];

fn ignore(repo: &Repo, file: impl AsRef<std::path::Path>, rng: &mut Rng) -> Option<()> {
    repo.write(file, rng.choice(PATTERNS)?);
    Some(())
}

fn git(repo: &Repo, args: &[&str]) -> Option<()> {
    repo.try_git(&[&["--literal-pathspecs"], args].concat()).status.success().then_some(())
}

#[test]
fn status_equals_git_status_with_the_watcher_on() {
    follow_edits(true);
}

#[test]
fn status_equals_git_status_with_the_watcher_off() {
    follow_edits(false);
}

fn follow_edits(watch: bool) {
    const STEPS_OF_A_TASK: usize = 40;
    let run = Run::new(240);
    let (rng, edits) = (&mut run.rng(), [&EDITS[..], &SLY_EDITS].concat());
    let mut deck = Deck::of(&edits);
    let repo = repo_with_drivers();
    let daemon = repo.world.launch(&repo).config(json!({"watch": watch})).start();
    for number in 0..run.size.div_ceil(STEPS_OF_A_TASK) {
        commit_random_tree(&repo, rng);
        let task = daemon.create_with(json!({"task": "t", "integration_branch": format!("review-{number}")}));
        let (flood_step, merge_step) = (rng.usize(1..STEPS_OF_A_TASK), rng.usize(1..STEPS_OF_A_TASK));
        let mut last = BTreeSet::new();
        for step in 0..STEPS_OF_A_TASK {
            eprintln!("task {number}, step {step}");
            let mut edit = |rng: &mut Rng| {
                let (name, edit) = deck.deal(rng);
                if (0..5).any(|_| edit(&task, rng).is_some()) {
                    eprintln!("  {name}");
                    run.saw(name);
                }
            };
            if step == flood_step {
                after_a_flood(&daemon, &task, || (0..3).for_each(|_| edit(rng)));
                run.saw("flood");
            } else if step == merge_step {
                add_file(&task, rng);
                let result = daemon.ok("worktree_merge", task.named());
                run.saw(format!("our own merge: {}", text(&result["state"])));
                if result["state"] == "conflicted" {
                    daemon.queue("cancel", &result, "cancelled");
                }
            } else {
                (0..if one_in(rng, 4) { 3 } else { 1 }).for_each(|_| edit(rng));
            }
            let mut now = compare_with_git(&daemon, &task, rng.bool());
            run.saw(if now.is_empty() { "clean" } else { "dirty" });
            run.saw(if now == last { "the same answer as before" } else { "a new answer" });
            // From a clean checkout, the next edit is all that the daemon has to go by.
            if one_in(rng, 4) {
                task.commit("Work");
                now = compare_with_git(&daemon, &task, rng.bool());
            }
            last = now;
        }
        daemon.force_cleanup(&task);
    }
    run.assert_saw(edits.iter().map(|(name, _)| name));
    run.assert_saw(["clean", "dirty", "a new answer", "flood", "our own merge: succeeded"]);
}

/// Asks the daemon before git, so that no time passes after the edit. Either call may be the first to see it.
fn compare_with_git(daemon: &Daemon, task: &Task, list_first: bool) -> BTreeSet<String> {
    let early_list = list_first.then(|| daemon.list());
    let status = daemon.status(task);
    let list = early_list.unwrap_or_else(|| daemon.list());

    let listing = task.git(&["--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames"]);
    let expected = set(listing.split_terminator('\0').map(str::to_owned));
    let changes = status["changes"].as_array().unwrap().iter();
    assert_eq!(set(changes.map(|change| format!("{} {}", text(&change["status"]), text(&change["path"])))), expected);
    assert_eq!(status["changes_total"], expected.len());
    assert_eq!(status["head"], task.rev("HEAD"));
    assert_eq!(status["dirty"], !expected.is_empty());
    assert_eq!(row_with(&list["worktrees"], "id", &task.id).unwrap()["dirty"], !expected.is_empty(), "{list:#}");
    expected
}

/// Overflows the kernel's event queue while the daemon is stopped, so that the events of `edit` are dropped.
fn after_a_flood(daemon: &Daemon, task: &Task, edit: impl FnOnce()) {
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events");
    let limit = limit.map_or(16_384, |limit| limit.trim().parse().unwrap());
    let pid = Pid::from_raw(daemon.pid().try_into().unwrap()).unwrap();
    // Two files, as the kernel folds an event into the one before it if they are alike.
    let paths = ["flood-1", "flood-2"].map(|name| task.join(name));
    let mut files = paths.each_ref().map(|path| File::create(path).unwrap());

    kill_process(pid, Signal::STOP).unwrap();
    for _ in 0..limit {
        files.iter_mut().for_each(|file| file.write_all(b"~").unwrap());
    }
    paths.iter().for_each(|path| fs::remove_file(path).unwrap());
    edit();
    kill_process(pid, Signal::CONT).unwrap();
}

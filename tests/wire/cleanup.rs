//! `worktree_cleanup`: what counts as merged, the double confirmation and the sweep.

use crate::fixture::*;

#[test]
fn merged_work_goes_without_ceremony() {
    let f = Fixture::new();
    let (merged, untouched) = (f.landed("merged"), f.create("untouched"));
    for task in [&merged, &untouched] {
        let removed = f.cleanup(task);
        assert_fields(&removed, json!({"worktree_id": task.id, "merged": true, "branch_deleted": true, "saved": []}));
        assert!(!task.path.exists());
        f.refused("worktree_status", task.named(), "not_found");
    }
    assert_eq!(f.repo.branches(), [&merged.integration, "main"]);
    assert_eq!(f.repo.worktrees().len(), 1);
    assert_eq!(f.list()["worktrees"], json!([]));
}

#[test]
fn unmerged_work_needs_both_confirmations() {
    let f = Fixture::new();
    let task = f.working("t");
    let commit = task.commit("Precious work");
    task.write("draft.txt", "draft");
    let before = (CheckoutSnapshot::of(&task), Footprint::of(&f.repo));

    for arguments in [json!({}), json!({"force": true}), json!({"acknowledge": true}), json!({"keep_branch": true})] {
        let error = f.refused("worktree_cleanup", task.with(arguments), "unmerged_work");
        assert_mentions(&error.message, &["Precious work", "draft.txt", "force", "acknowledge"]);
        assert_mentions(&error.data["commits"], &[&commit[..7]]);
        assert_mentions(&error.data["files"], &["draft.txt"]);
    }
    assert_eq!((CheckoutSnapshot::of(&task), Footprint::of(&f.repo)), before);

    assert_eq!(f.force_cleanup(&task)["merged"], false);
    f.assert_no_task_left();
}

#[test]
fn work_after_a_merge_or_on_a_deleted_integration_branch_is_unmerged() {
    let scripts = [
        "git commit -q --allow-empty -m Again; echo 1 > more; git add more; git commit -qm More",
        "echo 1 > more",
        "git branch -D dsh-wt/integration/s1",
        "git branch -f dsh-wt/integration/s1 main",
    ];
    for script in scripts {
        case(script);
        let f = Fixture::new();
        let task = f.landed("t");
        task.sh(script);
        assert_eq!(f.status(&task)["merged"], false);
        f.refused("worktree_cleanup", task.named(), "unmerged_work");
        assert_eq!(f.ok("worktree_cleanup", json!({"merged": true}))["removed"], json!([]));
    }
}

#[test]
fn another_tasks_branch_does_not_make_work_merged() {
    let f = Fixture::new();
    let task = f.working("t");
    task.commit("Work");
    f.create_with(json!({"task": "on top", "base_ref": task.branch}));
    f.refused("worktree_cleanup", task.named(), "unmerged_work");
}

/// Ways to take `$branch` into `main` by hand, after `main` has moved on.
const BY_HAND: [&str; 3] = [
    "git merge -q --no-edit $branch",
    "git merge -q --squash $branch; git commit -qm Squash",
    "git switch -qc copy $branch; git rebase -q main; git switch -q main; git merge -q copy; git branch -qd copy",
];

fn take_by_hand(repo: &Repo, branch: &str, way: &str) {
    case(way);
    repo.write("before.txt", "x").commit("Before");
    repo.sh(&format!("branch={branch}; {way}"));
    repo.write("after.txt", "x").commit("After");
}

#[test]
fn a_task_taken_into_main_by_hand_counts_as_merged() {
    for way in BY_HAND {
        let f = Fixture::new();
        let task = f.working("t");
        task.commit("One");
        task.write("a.txt", "edited\n").commit("Two");
        take_by_hand(&f.repo, &task.branch, way);
        assert_eq!(f.status(&task)["merged"], true);
        assert_eq!(f.cleanup(&task)["merged"], true);
    }
}

#[test]
fn ten_tasks_taken_into_main_by_hand_count_as_merged() {
    for way in BY_HAND {
        let f = Fixture::new();
        let tasks: Vec<_> = (0..10).map(|number| f.landed(&format!("t{number}"))).collect();
        take_by_hand(&f.repo, &tasks[0].integration, way);
        f.repo.git(&["branch", "-D", &tasks[0].integration]);

        let swept = f.ok("worktree_cleanup", json!({"merged": true}));
        assert_eq!(rows(&swept["removed"]).len(), 10, "{swept:#}");
        f.assert_no_task_left();
    }
}

#[test]
fn a_task_only_partly_taken_by_hand_is_unmerged() {
    let f = Fixture::new();
    let task = f.working("t");
    let taken = task.commit("Taken");
    task.write("rest.txt", "rest").commit("Left");
    take_by_hand(&f.repo, &taken, BY_HAND[1]);
    f.refused("worktree_cleanup", task.named(), "unmerged_work");
}

#[test]
fn the_sweep_takes_only_the_callers_merged_tasks_and_says_why_others_stay() {
    let f = Fixture::new();
    let foreign = f.create_with(json!({"task": "foreign", "caller": {"session_id": "s2"}}));
    foreign.write("foreign.txt", "x");
    f.merge(&foreign, "succeeded");
    let (merged, locked, leased, dirty) =
        (f.landed("merged"), f.landed("locked"), f.landed("leased"), f.working("dirty"));
    locked.git(&["worktree", "lock", "."]);
    f.ok("lease_acquire", leased.with(json!({"holder": "child"})));
    let conflicted = f.conflict().task;
    let new = f.create("new");

    let swept = f.ok("worktree_cleanup", json!({"merged": true}));
    assert_eq!(sorted(column(&swept["removed"], "task")), ["first", "merged"]);
    assert!(!merged.path.exists() && foreign.has("foreign.txt"));
    for task in [&locked, &leased, &dirty, &conflicted, &new] {
        let reason = text(&row_with(&swept["skipped"], "worktree_id", &task.id)["reason"]);
        assert!(!reason.is_empty() && task.has("a.txt"));
    }
    for (task, code) in [(&leased, "task_busy"), (&dirty, "unmerged_work"), (&conflicted, "active_job_exists")] {
        assert_eq!(row_with(&swept["skipped"], "worktree_id", &task.id)["code"], code);
    }
    assert_mentions(&row_with(&swept["skipped"], "worktree_id", &locked.id)["reason"], &["lock"]);
}

#[test]
fn a_branch_that_the_user_has_checked_out_is_not_deleted_under_them() {
    let f = Fixture::new();
    let task = f.landed("t");
    let tip = task.rev("HEAD");
    f.repo.git(&["switch", "-q", "--ignore-other-worktrees", &task.branch]);
    assert_eq!(f.cleanup(&task)["branch_deleted"], false);
    assert_eq!(f.repo.rev("HEAD"), tip);
}

//! The user's own checkouts: untouched, unless one has the integration branch checked out for review.

use crate::fixture::*;

fn review_in_linked_worktree(f: &Fixture, task: &Task) -> Repo {
    f.repo.git(&["worktree", "add", "-q", "../review", &task.integration]);
    f.world.at("review")
}

#[test]
fn the_main_checkout_is_byte_for_byte_the_same_after_clean_conflicted_and_killed_merges() {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    repo.sh("echo stashed > a.txt; git stash -q; echo staged > a.txt; git add a.txt; echo unstaged > a.txt
        echo untracked > clean.txt; touch b.txt");
    let before = CheckoutSnapshot::exact(&repo);
    let verify = format!("test ! -e killed.txt || {}", barrier.program);
    let mut f = Fixture::with_commands(repo, json!({"verifyCommand": verify}));

    f.landed("clean");
    let Conflict { job, scene, .. } = f.conflict();
    assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");

    let killed = f.working("killed");
    f.send("worktree_merge", killed.named());
    barrier.await_arrival();
    f.kill();
    barrier.open();
    f.daemon.restart();
    f.ok("worktree_cleanup", json!({"merged": true}));
    f.force_cleanup(&killed);
    assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
}

#[test]
fn a_review_checkout_moves_with_the_branch_and_keeps_the_reviewers_files() {
    for in_main_checkout in [true, false] {
        case(format!("in the main checkout: {in_main_checkout}"));
        let f = Fixture::on(repo_ignoring("*.log\n"));
        let next = f.working("next");
        let first = f.landed("first");
        let review = if in_main_checkout {
            f.repo.git(&["switch", "-q", &first.integration]);
            f.repo.clone()
        } else {
            review_in_linked_worktree(&f, &first)
        };
        review
            .sh("echo staged > a.txt; git add a.txt; echo edited > b.txt; echo ignored > run.log; echo 1 > untracked");

        let merged = f.merge(&next, "succeeded");
        assert_eq!(review.status(), ["M  a.txt", " M b.txt", "?? untracked"]);
        review.commit("Review");
        assert_eq!(review.rev("HEAD^"), text(&merged["integrated_commit"]));
        f.assert_integrated(&next, "next.txt", "next");
        f.assert_integrated(&next, "b.txt", "edited\n");
        assert_eq!(review.read("run.log"), "ignored\n");
    }
}

#[test]
fn a_review_checkout_that_cannot_move_fails_the_merge_until_it_can() {
    let obstacles = [
        ("echo mine > a.txt", "git checkout -q a.txt"),
        ("echo mine > next.txt", "rm next.txt"),
        ("echo mine > run.log", "rm run.log"),
        ("git rebase -q --exec false HEAD^ || true", "git rebase --abort"),
        (
            "git commit -q --allow-empty -m 1; git commit -q --allow-empty -m 2; git bisect start HEAD main",
            "git bisect reset",
        ),
    ];
    for (obstacle, remedy) in obstacles {
        case(obstacle);
        let f = Fixture::on(repo_ignoring("*.log\n"));
        let review = review_in_linked_worktree(&f, &f.landed("first"));
        let next = f.working("next");
        next.sh("echo next > a.txt; echo next > run.log; git add -f run.log");
        review.sh(obstacle);
        let before = (CheckoutSnapshot::of(&review), f.repo.rev(&next.integration));

        let failed = f.merge(&next, "failed");
        assert_eq!(failed["error"]["code"], "integration_checkout_dirty");
        assert_mentions(&failed["error"]["message"], &[review.path.to_str().unwrap()]);
        assert_eq!((CheckoutSnapshot::of(&review), f.repo.rev(&next.integration)), before);

        review.sh(remedy);
        f.queue("retry", &failed, "succeeded");
        assert_eq!(review.read("a.txt"), "next\n");
    }
}

#[test]
fn a_resolve_that_cannot_move_the_review_checkout_keeps_the_scene() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    let review = review_in_linked_worktree(&f, &task);
    review.write("a.txt", "mine\n");
    scene.write("a.txt", "both\n");

    f.resolve_refused(&job, "integration_checkout_dirty");
    assert_eq!(f.repo.rev(&task.integration), tip);
    assert_eq!((review.read("a.txt"), scene.read("a.txt")), ("mine\n".into(), "both\n".into()));

    review.git(&["checkout", "-q", "a.txt"]);
    f.queue("resolve", &job, "succeeded");
    assert_eq!(review.read("a.txt"), "both\n");
}

#[test]
fn a_worktree_of_the_users_that_is_away_for_a_while_is_not_pruned() {
    let f = Fixture::new();
    f.repo.sh("git worktree add -q -b side ../linked; mv ../linked ../away");
    let Conflict { task, job, .. } = f.conflict();
    f.queue("cancel", &job, "cancelled");
    f.force_cleanup(&task);
    assert_eq!(f.repo.sh("mv ../away ../linked; git -C ../linked branch --show-current"), "side");
}

//! A merge gets the verdict, the tree and the conflict that `git merge` gets.

use serde_json::Value;

use crate::health::set;
use crate::history::{Turn, play};
use crate::run::Run;
use crate::snapshot::CheckoutSnapshot;
use crate::support::{Repo, strings, text};

#[test]
fn generated_histories_merge_as_git_merges_them() {
    let run = Run::new(12);
    play(&run, |turn| {
        let work = tree_of_everything(turn.task);
        let result = turn.merge();
        assert_eq!(turn.task.rev("HEAD^{tree}"), work, "the collect differs from `git add -A`");
        run.saw(format!("verdict: {}", compare_with_git(turn, &result)));
        let bases = turn.task.lines(&["merge-base", "--all", &turn.tip, "HEAD"]);
        run.saw_if(bases.len() > 1, "several merge bases");
        result
    });
    run.assert_saw([
        "verdict: clean",
        "verdict: clean, with merged content",
        "verdict: conflict",
        "several merge bases",
    ]);
}

fn tree_of_everything(checkout: &Repo) -> String {
    checkout.sh("export GIT_INDEX_FILE=~/scratch-index; git read-tree HEAD; git add -A; git write-tree")
}

/// Runs `git merge` in a checkout of the old tip and names the kind of verdict.
fn compare_with_git(turn: &Turn, result: &Value) -> &'static str {
    let Turn { repo, task, tip, .. } = turn;
    let (theirs, oracle) = (task.rev("HEAD"), oracle_at(repo, tip));
    let exit = oracle.try_git(&["merge", "--no-ff", "--no-commit", &theirs]).status.code();
    let new_tip = repo.try_rev(&task.integration).unwrap_or(tip.clone());
    let (state, verdict) = match exit {
        Some(0) if oracle.try_rev("MERGE_HEAD").is_none() => ("no_changes", "nothing to merge"),
        Some(0) => {
            assert_eq!(result["integrated_commit"], new_tip, "{result:#}");
            assert_eq!(repo.rev(&format!("{new_tip}^{{tree}}")), oracle.git(&["write-tree"]), "the trees differ");
            assert_eq!(repo.lines(&["rev-parse", &format!("{new_tip}^@")]), [tip.as_str(), &theirs]);
            let unlike_both_parents = repo.git(&["diff-tree", "-c", "-r", "--no-commit-id", "--name-only", &new_tip]);
            ("succeeded", if unlike_both_parents.is_empty() { "clean" } else { "clean, with merged content" })
        }
        Some(1) => ("conflicted", "conflict"),
        // Some versions of git abort on an assertion in rare merges.
        _ => ("failed", "git itself fails"),
    };
    assert_eq!(result["state"], state, "{result:#}");
    assert_eq!(new_tip != *tip, state == "succeeded");
    if state == "conflicted" {
        let unmerged = oracle.git(&["diff", "-z", "--name-only", "--diff-filter=U"]);
        assert_eq!(set(strings(&result["conflict_files"])), set(unmerged.split_terminator('\0')));
        let scene = repo.world.at(text(&result["integration_worktree"]));
        assert_eq!(CheckoutSnapshot::of(&scene), CheckoutSnapshot::of(&oracle), "the scene is not as git leaves it");
    }
    verdict
}

fn oracle_at(repo: &Repo, commit: &str) -> Repo {
    let oracle = repo.world.at("oracle");
    if oracle.path.exists() {
        std::fs::remove_dir_all(&oracle.path).unwrap();
    }
    repo.git(&["worktree", "add", "-q", "--force", "--detach", "../oracle", commit]);
    oracle
}

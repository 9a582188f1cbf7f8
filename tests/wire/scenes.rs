//! Conflict scenes and `resolve`.

use crate::fixture::*;

#[test]
fn a_conflict_is_kept_as_git_left_it() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } =
        f.conflict_between("echo first > a.txt", "echo second > a.txt; echo new > new.txt");

    assert_eq!(strings(&job["conflict_files"]), ["a.txt"]);
    assert_mentions(&job["resolution_hint"], &["resolve"]);
    assert_mentions(&job["text"], &["a.txt", text(&job["job_id"]), scene.path.to_str().unwrap()]);
    assert_mentions(scene.read("a.txt"), &["<<<<<<< ", "first\n=======\nsecond\n>>>>>>> "]);
    assert_eq!(scene.status(), ["UU a.txt", "A  new.txt"]);
    assert_eq!(scene.git(&["branch", "--show-current"]), "");
    assert_eq!(scene.lines(&["rev-parse", "HEAD", "MERGE_HEAD"]), [tip.clone(), task.rev("HEAD")]);
    assert_eq!(f.repo.rev(&task.integration), tip);
    assert_eq!(task.read("a.txt"), "second\n");
}

#[test]
fn resolve_commits_the_scene_moves_the_branch_and_removes_the_scene() {
    let mut f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    scene.write("a.txt", "both\n").write("helper.txt", "needed by the fix\n");
    f.daemon.restart();

    let result = f.queue("resolve", &job, "succeeded");
    assert_fields(
        &result,
        json!({"job_id": job["job_id"], "integrated_commit": f.repo.rev(&task.integration), "released": []}),
    );
    assert_eq!(f.repo.lines(&["rev-parse", &format!("{}^@", task.integration)]), [tip, task.rev("HEAD")]);
    f.assert_integrated(&task, "a.txt", "both\n");
    f.assert_integrated(&task, "helper.txt", "needed by the fix\n");
    assert!(!scene.path.exists() && !f.repo.worktrees().contains(&scene.path));
    assert_eq!(f.status(&task)["merged"], true);
}

#[test]
fn resolve_takes_the_commit_that_the_user_made() {
    let f = Fixture::new();
    let Conflict { task, job, scene, .. } = f.conflict();
    let theirs = scene.write("a.txt", "both\n").commit("Resolved by hand");
    f.queue("resolve", &job, "succeeded");
    assert_eq!(f.repo.rev(&task.integration), theirs);
}

#[test]
fn resolve_refuses_while_new_markers_remain() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    for step in ["true", "echo more >> a.txt", "git add a.txt", "git commit -qm Markers"] {
        case(step);
        scene.sh(step);
        let before = CheckoutSnapshot::of(&scene);
        assert_mentions(f.resolve_refused(&job, "unresolved_conflicts").message, &["a.txt"]);
        assert_eq!(CheckoutSnapshot::of(&scene), before);
        assert_eq!(f.repo.rev(&task.integration), tip);
    }
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");
    f.assert_integrated(&task, "a.txt", "both\n");
}

#[test]
fn markers_are_found_in_any_size_and_line_ending() {
    for (attributes, newline) in [("a.txt conflict-marker-size=12\n", r"\n"), ("a.txt -text\n", r"\r\n")] {
        case(attributes);
        let f = Fixture::new();
        f.repo.write(".gitattributes", attributes).sh(&format!("printf 'a{newline}' > a.txt"));
        f.repo.commit("Attributes");
        let write = |side| format!("printf '{side}{newline}' > a.txt");
        let Conflict { job, scene, .. } = f.conflict_between(&write("first"), &write("second"));
        scene.git(&["add", "a.txt"]);
        f.resolve_refused(&job, "unresolved_conflicts");
    }
}

#[test]
fn marker_like_lines_that_a_parent_had_do_not_count() {
    let example = "Title\n=======\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n\n\n\n";
    let f = Fixture::new();
    f.repo.write("a.txt", example).commit("Explain markers");
    let Conflict { task, job, scene, .. } = f.conflict_between("echo first >> a.txt", "echo second >> a.txt");
    scene.git(&["add", "a.txt"]);
    f.resolve_refused(&job, "unresolved_conflicts");

    let resolved = format!("{example}both\n");
    scene.write("a.txt", &resolved);
    f.queue("resolve", &job, "succeeded");
    f.assert_integrated(&task, "a.txt", &resolved);
}

#[test]
fn a_conflict_without_markers_must_be_touched_staged_or_accepted() {
    let binary = (r"printf 'first\0' > a.txt", r"printf 'second\0' > a.txt");
    let modify_delete = ("rm a.txt", "echo second > a.txt");
    let cases = [
        (binary, "echo chosen > a.txt", vec![], Some("chosen\n")),
        (binary, "git add a.txt", vec![], Some("first\0")),
        (binary, "true", vec!["a.txt"], Some("first\0")),
        (modify_delete, "rm a.txt", vec![], None),
        (modify_delete, "true", vec!["a.txt"], Some("second\n")),
    ];
    for ((first, second), decision, accept, expected) in cases {
        case(format!("{first}, then {decision} and accept {accept:?}"));
        let f = Fixture::new();
        let Conflict { task, job, scene, .. } = f.conflict_between(first, second);
        assert_mentions(f.resolve_refused(&job, "unresolved_conflicts").message, &["a.txt", "accept"]);

        scene.sh(decision);
        let result = f.ok("worktree_queue", json!({"action": "resolve", "job_id": job["job_id"], "accept": accept}));
        assert_eq!(result["state"], "succeeded");
        assert_eq!(f.integrated(&task, "a.txt").as_deref(), expected);
    }
}

#[test]
fn a_scene_whose_merge_was_aborted_does_not_pass_for_resolved() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    scene.git(&["merge", "--abort"]);
    let error = f.call("worktree_queue", json!({"action": "resolve", "job_id": job["job_id"]})).unwrap_err();
    assert_mentions(error.message.to_lowercase(), &["retry"]);
    assert_eq!(f.repo.rev(&task.integration), tip);
}

#[test]
fn a_deleted_scene_is_made_again_by_retry() {
    let f = Fixture::new();
    let Conflict { job, scene, .. } = f.conflict();
    std::fs::remove_dir_all(&scene.path).unwrap();
    let again = f.queue("retry", &job, "conflicted");
    assert_eq!(f.scene_of(&again).status(), ["UU a.txt"]);
}

#[test]
fn a_secret_dropped_in_a_scene_is_not_committed() {
    let f = Fixture::new();
    let Conflict { job, scene, .. } = f.conflict();
    scene.write("a.txt", "both\n").write(".env", "A=1");
    assert_mentions(f.resolve_refused(&job, "collect_refused").message, &[".env"]);
}

#[test]
fn a_commit_made_on_the_branch_meanwhile_survives_resolve() {
    let f = Fixture::new();
    let Conflict { task, job, scene, .. } = f.conflict();
    f.repo.git(&["switch", "-q", &task.integration]);
    let theirs = f.repo.write("review.txt", "note").commit("Review");
    f.repo.git(&["switch", "-q", "main"]);
    scene.write("a.txt", "both\n");

    let reply = f.call("worktree_queue", json!({"action": "resolve", "job_id": job["job_id"]}));
    assert!(f.repo.is_ancestor(&theirs, &task.integration));
    f.assert_integrated(&task, "review.txt", "note");
    match reply {
        Ok(result) if result["state"] == "succeeded" => f.assert_integrated(&task, "a.txt", "both\n"),
        _ => assert_eq!(scene.read("a.txt"), "both\n"),
    }
}

#[test]
fn a_recorded_resolution_is_not_replayed() {
    let f = Fixture::new();
    f.repo.sh("git config rerere.enabled true; git config rerere.autoUpdate true
        git switch -qc one; echo first > a.txt; git commit -qam One
        git switch -qc two main; echo second > a.txt; git commit -qam Two
        git merge one || echo remembered > a.txt; git commit -qam Both; git switch -q main");
    assert_mentions(f.conflict().scene.read("a.txt"), &["<<<<<<<"]);
}

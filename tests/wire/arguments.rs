//! Bad arguments get a code and a message that names them, and change nothing.

use crate::fixture::*;

#[test]
fn unknown_missing_and_mistyped_arguments_are_named() {
    let f = Fixture::new();
    let task = f.working("t");
    let before = (Footprint::of(&f.repo), CheckoutSnapshot::of(&task));
    let calls = [
        ("worktree_create", json!({}), "task"),
        ("worktree_create", json!({"task": ""}), "task"),
        ("worktree_create", json!({"task": " \n"}), "task"),
        ("worktree_create", json!({"task": 7}), "task"),
        ("worktree_create", json!({"task": "u", "baseRef": "main"}), "baseRef"),
        ("worktree_create", json!({"task": "u", "carry_changes": "yes"}), "carry_changes"),
        ("worktree_create", json!({"task": "u", "restore": task.id}), "restore"),
        ("worktree_list", json!({"include_scenes": 1}), "include_scenes"),
        ("worktree_status", json!({}), "worktree_id"),
        ("worktree_status", task.with(json!({"verbose": true})), "verbose"),
        ("worktree_merge", task.with(json!({"wait": "false"})), "wait"),
        ("worktree_merge", task.with(json!({"exclude": "t.txt"})), "exclude"),
        ("worktree_merge", task.with(json!({"exclude": ["../outside"]})), "../outside"),
        ("worktree_merge", task.with(json!({"message": "a\0b"})), "message"),
        ("worktree_queue", json!({}), "action"),
        ("worktree_queue", json!({"action": "drop"}), "cancel"),
        ("worktree_queue", json!({"action": "resolve"}), "job_id"),
        ("worktree_cleanup", json!({}), "worktree_id"),
        ("worktree_cleanup", json!({"merged": false}), "worktree_id"),
        ("worktree_cleanup", task.with(json!({"merged": true})), "merged"),
        ("worktree_cleanup", json!({"merged": true, "force": true, "acknowledge": true}), "merged"),
        ("worktree_cleanup", task.with(json!({"force": "true", "acknowledge": true})), "force"),
        ("worktree_list", json!({"caller": {"read_only": "no"}}), "read_only"),
        ("worktree_list", json!({"caller": {"cwd": "app"}}), "cwd"),
    ];
    for (method, params, name) in calls {
        case(format!("{method} {params}"));
        assert_mentions(f.refused(method, params, "invalid_params").message, &[name]);
    }
    for params in [json!({"task": "u"}), json!({"task": "u", "caller": {"session_id": "s1"}}), json!([]), json!(null)] {
        assert_eq!(f.wait(f.send_bare("worktree_create", params)).unwrap_err().code, "invalid_params");
    }
    assert_eq!((Footprint::of(&f.repo), CheckoutSnapshot::of(&task)), before);
}

#[test]
fn an_integration_branch_must_be_a_valid_name_and_no_tasks_branch() {
    let f = Fixture::new();
    let task = f.create("t");
    let before = Footprint::of(&f.repo);
    for branch in ["a..b", "-x", "HEAD", "with space", "x.lock", &task.branch] {
        let error = f.call("worktree_create", json!({"task": "u", "integration_branch": branch})).expect_err(branch);
        assert!(["invalid_params", "bad_ref", "branch_not_managed"].contains(&&*error.code), "{error:?}");
        assert_mentions(error.message, &[branch]);
    }
    assert_eq!(Footprint::of(&f.repo), before);
}

#[test]
fn unknown_ids_are_not_found() {
    let f = Fixture::new();
    f.landed("t");
    for id in ["nothing", "../state"] {
        let calls = [
            ("worktree_status", json!({"worktree_id": id})),
            ("worktree_merge", json!({"worktree_id": id})),
            ("worktree_cleanup", json!({"worktree_id": id})),
            ("worktree_create", json!({"restore": id})),
            ("worktree_queue", json!({"action": "cancel", "job_id": id})),
            ("job_wait", json!({"job_id": id})),
            ("lease_acquire", json!({"worktree_id": id, "holder": "child"})),
        ];
        for (method, params) in calls {
            assert_mentions(f.refused(method, params, "not_found").message, &[id]);
        }
    }
}

#[test]
fn null_means_absent() {
    let f = Fixture::new();
    let nulls = |names: &[&str]| names.iter().map(|&name| (name, Value::Null)).collect::<Value>();
    let mut create = nulls(&["repo_path", "base_ref", "integration_branch", "carry_changes", "restore"]);
    create["task"] = json!("t");
    create["caller"] = nulls(&["workspaces", "read_only", "sandbox", "secret_env"]);
    let task = f.create_with(create);
    task.write("t.txt", "t");

    f.merge_with(&task, nulls(&["message", "wait", "exclude", "accept", "cleanup", "sync"]), "succeeded");
    f.ok("worktree_list", nulls(&["repo_path", "include_scenes"]));
    f.ok("worktree_queue", json!({"action": "list", "job_id": null, "accept": null, "repo_path": null}));
    f.ok("worktree_cleanup", task.with(nulls(&["keep_branch", "force", "acknowledge", "merged"])));
    assert!(!task.path.exists());
}

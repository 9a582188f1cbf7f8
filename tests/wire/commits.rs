//! Who our commits are from, and their signatures.

use crate::fixture::*;

/// Makes every kind of commit (snapshot, collect, merge, sync, resolve) and prints each in `format`.
fn make_every_kind_of_commit(f: &Fixture, format: &str) -> Vec<String> {
    f.repo.write("carried.txt", "carried");
    let carried = f.create_with(json!({"task": "carried", "carry_changes": true}));
    let Conflict { task, job, scene, .. } = f.conflict();
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");
    f.merge_with(&carried, json!({"sync": true}), "succeeded");
    f.merge(&carried, "succeeded");
    let commits = f.repo.lines(&["log", &format!("--format={format}"), &format!("main..{}", task.integration)]);
    assert_eq!(commits.len(), 7);
    commits
}

fn sign_with(repo: &Repo, program: &str) {
    repo.sh(&format!("git config commit.gpgSign true; git config gpg.program {program}"));
}

#[test]
fn commits_carry_the_identity_that_git_would_use() {
    let f = Fixture::new();
    f.world.at("home").write("work", "[user]\nname = At Work\nemail = work@example.com\n");
    f.repo.sh(
        "git remote add origin /srv/work; git config --global 'includeIf.hasconfig:remote.*.url:/srv/**.path' work",
    );
    assert_eq!(
        make_every_kind_of_commit(&f, "%an %ae, %cn %ce"),
        ["At Work work@example.com, At Work work@example.com"; 7]
    );
}

#[test]
fn without_an_identity_one_fallback_is_used_and_no_configuration_is_written() {
    let f = Fixture::new();
    f.repo.sh("git config --global --remove-section user");
    let configuration = || f.repo.git(&["config", "--list"]);
    let before = configuration();

    let mut identities = make_every_kind_of_commit(&f, "%an <%ae> %cn <%ce>");
    identities.dedup();
    assert_eq!(identities.len(), 1, "{identities:?}");
    assert_mentions(&identities[0], &["dsh"]);
    assert_eq!(configuration(), before);
}

#[test]
fn with_an_ssh_key_every_commit_is_signed() {
    if !can_run(&["sh", "-c", "command -v ssh-keygen"]) {
        return;
    }
    let f = Fixture::new();
    f.repo.sh(r#"ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" > ~/signers
        git config gpg.format ssh; git config user.signingKey ~/key; git config gpg.ssh.allowedSignersFile ~/signers
        git config commit.gpgSign true"#);
    assert_eq!(make_every_kind_of_commit(&f, "%G?"), ["G"; 7]);
}

#[test]
fn a_signer_that_fails_stops_the_collect_and_the_merge() {
    let f = Fixture::new();
    let (uncommitted, committed) = (f.working("uncommitted"), f.working("committed"));
    committed.commit("Before signing was on");
    sign_with(&f.repo, &f.world.at("bin").script("signer", "cat > /dev/null; echo no smartcard >&2; exit 2"));

    for (task, name) in [(&uncommitted, "uncommitted"), (&committed, "committed")] {
        let head = task.rev("HEAD");
        let result = f.merge_with(task, json!({"cleanup": true}), "failed");
        assert_mentions(&result["error"]["message"], &["sign"]);
        assert_eq!((task.rev("HEAD"), task.read(format!("{name}.txt"))), (head, name.to_owned()));
        assert!(f.steps(task).is_empty());
    }
    f.repo.git(&["config", "commit.gpgSign", "false"]);
    f.merge(&uncommitted, "succeeded");
    f.assert_integrated(&uncommitted, "uncommitted.txt", "uncommitted");
}

#[test]
fn a_signer_that_fails_keeps_the_scene() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    scene.write("a.txt", "both\n");
    sign_with(&f.repo, "false");
    assert_mentions(f.resolve_refused(&job, "git_failed").message, &["sign"]);
    assert_eq!(f.repo.rev(&task.integration), tip);

    f.repo.git(&["config", "commit.gpgSign", "false"]);
    f.queue("resolve", &job, "succeeded");
    f.assert_integrated(&task, "a.txt", "both\n");
}

#[test]
fn a_signer_that_hangs_is_ended_by_the_timeout() {
    let f = Fixture::new();
    let task = f.working("t");
    let barrier = Barrier::closed(&f.world);
    sign_with(&f.repo, &barrier.program);

    let impatient = Fixture::configured(f.repo.clone(), json!({"gitTimeoutMs": 4000, "mergeTimeoutMs": 4000}));
    assert_eq!(impatient.merge_error(&task)["code"], "timeout");
    barrier.await_all_killed();
    assert_eq!(task.rev("HEAD"), f.repo.rev("main"));

    f.repo.git(&["config", "commit.gpgSign", "false"]);
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "t.txt", "t");
}

//! What format version 1 wrote to disk is opened whole, and the work that it records can be finished.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::calendar::move_dates;
use crate::health::row_with;
use crate::snapshot::files_under;
use crate::support::{Repo, World, column, text};

/// Stands for the scratch folder in the fixture's paths.
const ROOT: &str = "/scratch";
const HISTORY: &str = "history.fast-export";

fn fixture(version: u64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{version}"))
}

/// For the release that brings a new format version. The fixtures of older ones stay as they are.
#[test]
#[ignore = "writes a fixture"]
fn record_this_format() {
    let repo = World::new().repo("app");
    repo.write(".gitignore", ".env\n").write(".worktreeinclude", ".env\n").commit("Ignore");
    repo.write(".env", "A=1\n").write("b.txt", "carried\n");
    let commands = json!({"repos": {repo.path.to_str().unwrap(): {"verifyCommand": "test ! -e broken"}}});
    let plain = repo.world.launch(&repo).config(json!({"spares": 0}));
    let (daemon, gated) = (plain.clone().start(), plain.config(commands).start());
    let [landed, conflicted, removed] = ["landed", "conflicted", "removed"].map(|name| daemon.create(name));
    let queued =
        daemon.create_with(json!({"task": "排队", "carry_changes": true, "origin": "dag", "correlation_id": "n1"}));
    daemon.merge(&landed, "no_changes");
    landed.write("a.txt", "landed\n");
    daemon.merge(&landed, "succeeded");
    conflicted.write("a.txt", "conflicted\n");
    daemon.merge(&conflicted, "conflicted");
    gated.merge_with(&queued, json!({"cleanup": true, "message": "Wait in line"}), "queued");
    removed.write("committed", "1\n").commit("Unmerged");
    removed.write("untracked", "2\n");
    daemon.force_cleanup(&removed);
    drop((daemon, gated));

    let (world, trash_record) = (&repo.world, format!("trash/{}.json", removed.id));
    let folder = world.at(fixture(world.state()["version"].as_u64().unwrap()));
    assert!(!folder.path.exists(), "this version has its fixture");
    for file in ["state.json", &trash_record] {
        let content = world.at(world.state_folder()).read(file).replace(world.root.to_str().unwrap(), ROOT);
        folder.write(file, format!("{:#}\n", content.parse::<Value>().unwrap()));
    }
    folder.write(HISTORY, repo.git(&["fast-export", "--branches", "--glob=refs/dsh-wt"]) + "\n");
}

#[test]
fn format_1_is_opened_whole() {
    let repo = unpack(1);
    let (world, saved) = (&repo.world, repo.world.state());
    let daemon = world.daemon(&repo);

    let list = daemon.list();
    assert_eq!(column(&list["worktrees"], "task"), ["landed", "conflicted", "排队"]);
    assert_eq!(column(&list["worktrees"], "state"), ["merged", "active", "active"]);
    assert_eq!(row_with(&list["worktrees"], "correlation_id", "n1").unwrap()["origin"], "dag");
    let jobs = daemon.jobs();
    assert_eq!(column(&jobs, "state"), ["no_changes", "succeeded", "conflicted", "queued"]);

    let trash = daemon.ok("trash_list", json!({}));
    let restored = daemon.restore(text(&trash["entries"][0]["restore_id"]));
    assert_eq!((restored.show("HEAD", "committed").unwrap(), restored.read("untracked")), ("1\n".into(), "2\n".into()));
    // The restore has written the state file again.
    assert_includes(&world.state(), &saved);

    world.at(text(&jobs[2]["integration_worktree"])).write("a.txt", "both\n");
    let released = &daemon.queue("resolve", &jobs[2], "succeeded")["released"][0];
    assert_eq!(column(&released["cleanup"]["removed"], "task"), ["排队"]);
    let landed = ["a.txt", "b.txt"].map(|file| repo.show(&restored.integration, file).unwrap());
    assert_eq!(landed, ["both\n", "carried\n"]);
}

/// Fields may have been added to objects, and items to the end of lists.
fn assert_includes(actual: &Value, saved: &Value) {
    match saved {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| assert_includes(&actual[name], field)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| assert_includes(&actual[at], item)),
        _ => assert_eq!(actual, saved),
    }
}

/// Puts the fixture in a new home, and makes the repository and the folders that it names with plain git.
fn unpack(version: u64) -> Repo {
    let repo = World::new().empty_repo("app", &[]);
    let (world, fixture) = (&repo.world, fixture(version));
    let history = fs::File::open(fixture.join(HISTORY)).unwrap();
    assert!(repo.command("git").args(["fast-import", "--quiet"]).stdin(history).status().unwrap().success());
    repo.git(&["reset", "-q", "--hard"]);

    for file in files_under(&fixture).iter().filter(|file| !file.ends_with(HISTORY)) {
        let content = fs::read_to_string(file).unwrap().replace(ROOT, world.root.to_str().unwrap());
        world.at(world.state_folder()).write(file.strip_prefix(&fixture).unwrap(), content);
    }
    let state = world.state();
    for task in state["tasks"].as_array().unwrap() {
        add_worktree(&repo, &task["place"], &task["branch"]);
    }
    let (scene, conflict) = (&state["jobs"][2]["scene"], &state["jobs"][2]["state"]["conflict"]);
    add_worktree(&repo, scene, &conflict["ours"]).try_git(&["merge", text(&conflict["theirs"])]);

    let record: Value = repo.read(&files_under(&world.state_folder().join("trash"))[0]).parse().unwrap();
    let checkout = add_worktree(&repo, &record["place"], &record["head"]);
    checkout.write("untracked", "2\n").git(&[
        "symbolic-ref",
        "HEAD",
        &format!("refs/heads/{}", text(&record["branch"])),
    ]);
    move_folder(&checkout.path, text(&record["tree"]));
    move_folder(
        text(&record["place"]["admin"]),
        repo.join(".git/dsh-worktrees/trash").join(text(&record["restore_id"])),
    );
    move_dates(world, jiff::Timestamp::now().duration_since(text(&record["removed_at"]).parse().unwrap()));
    repo
}

/// git names its record after the folder, so that starts out under the record's name.
fn add_worktree(repo: &Repo, place: &Value, start: &Value) -> Repo {
    let first_path = format!("../{}", text(&place["admin"]).rsplit('/').next().unwrap());
    let checkout = repo.world.at(text(&place["path"]));
    fs::create_dir_all(checkout.path.parent().unwrap()).unwrap();
    repo.git(&["worktree", "add", "-q", &first_path, text(start)]);
    repo.git(&["worktree", "move", &first_path, text(&place["path"])]);
    checkout
}

fn move_folder(from: impl AsRef<Path>, to: impl AsRef<Path>) {
    fs::create_dir_all(to.as_ref().parent().unwrap()).unwrap();
    fs::rename(from, to).unwrap();
}

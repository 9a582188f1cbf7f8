//! What the CLI prints for people.

use std::process::Stdio;

use super::*;

const COMMANDS: [&str; 9] = ["create", "list", "status", "merge", "queue", "cleanup", "restore", "log", "completions"];

/// The CLI on a pseudo-terminal, whose screen is recorded in `~/screen`. `None` without `script`.
fn on_a_terminal(repo: &Repo, args: &str) -> Option<Command> {
    can_run(&["script", "-qefc", "true", "/dev/null"]).then(|| {
        let mut script = repo.command("script");
        script.args(["-qefc", &format!("'{BINARY}' {args}")]).arg(repo.world.home.join("screen")).env("TERM", "xterm");
        script
    })
}

/// The terminal column at which `cell` starts. Chinese characters take two.
#[track_caller]
fn column_of(line: &str, cell: &str) -> usize {
    line[..line.find(cell).expect(line)].chars().map(|c| if ('一'..='鿿').contains(&c) { 2 } else { 1 }).sum()
}

#[test]
fn every_command_has_examples_and_each_example_parses() {
    let repo = new_repo();
    assert_mentions(run(&repo, &["--version"], 0).stdout, &[env!("CARGO_PKG_VERSION")]);
    assert_mentions(run(&repo, &["--help"], 0).stdout, &[&COMMANDS[..], &["doctor", "serve", "Exit status"]].concat());
    for name in COMMANDS {
        let help = run(&repo, &[name, "--help"], 0).stdout;
        let examples = help.split_once("Example").expect(&help).1;
        assert_mentions(examples, &[&format!("dsh-worktrees {name}")]);
        for args in examples.lines().filter_map(|line| line.trim().strip_prefix("dsh-worktrees ")) {
            // Arguments are checked in order, so a wrong one is met before `--help`.
            repo.sh(&format!("'{BINARY}' {args} --help"));
        }
    }
}

#[test]
fn the_completion_script_completes() {
    let repo = new_repo();
    repo.write("completion", run(&repo, &["completions", "bash"], 0).stdout);
    let complete = r#"source completion; COMP_WORDS=(dsh-worktrees cle); COMP_CWORD=1
        "$(complete -p dsh-worktrees | sed 's/.*-F \([^ ]*\).*/\1/')" dsh-worktrees cle dsh-worktrees; echo "${COMPREPLY[@]}""#;
    assert_eq!(run_command(repo.command("bash").args(["-c", complete]), 0).stdout, "cleanup\n");
    run(&repo, &["completions", "nosuchshell"], 2);
}

#[test]
fn the_list_lines_up_in_wide_scripts_and_shows_overlaps() {
    let repo = new_repo();
    rivals(&repo, ["修复登录页面", "api"]);
    create(&repo, &["x\n\u{1b}[2J"]);
    let table = run(&repo, &["list"], 0).stdout;
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(lines.len(), 4, "{table}");
    assert!(!table.contains('\u{1b}'));
    for line in &lines[1..] {
        assert_eq!(column_of(line, "active"), column_of(lines[0], "STATE"), "{table}");
        assert_eq!(column_of(line, "/"), column_of(lines[0], "PATH"), "{table}");
    }
    assert_mentions(&table, &["api (1)", "修复登录页面 (1)"]);
}

#[test]
fn next_steps_are_given_as_commands_that_work() {
    let repo = new_repo();
    let [first, _] = rivals(&repo, ["first", "second"]);
    let follow = |printed: &str, command: &str| {
        assert!(!printed.contains("worktree_"), "a tool's name in: {printed}");
        let step = printed.split('`').find(|part| part.starts_with(&format!("dsh-worktrees {command}")));
        run(&repo, &step.expect(printed).split(' ').skip(1).collect::<Vec<_>>(), 0);
    };
    let conflict = run(&repo, &["merge", "first", "second"], 3).stdout;
    repo.world.at(text(&run_json(&repo, &["list"], 0)["scenes"][0]["path"])).write("a.txt", "both");
    follow(&conflict, "queue resolve");
    assert_eq!(repo.show(&first.integration, "a.txt").unwrap(), "both");

    first.write("draft", "1");
    assert_mentions(run(&repo, &["cleanup", "first"], 4).stderr, &["--force --acknowledge"]);
    follow(&run(&repo, &["cleanup", "first", "--force", "--acknowledge"], 0).stdout, "restore");
    assert_eq!(first.read("draft"), "1");
}

#[test]
fn file_names_are_not_reworded() {
    let repo = new_repo();
    create(&repo, &["t"]).write("base_ref.rs", "").write("worktree_list.md", "");
    assert_mentions(run(&repo, &["status", "t"], 0).stdout, &["base_ref.rs", "worktree_list.md"]);
}

#[test]
fn colour_appears_on_a_terminal_only() {
    let repo = new_repo();
    create(&repo, &["t"]);
    let has_colour = |command: &mut Command| run_command(command, 0).stdout.contains("\u{1b}[");
    assert!(!has_colour(command(&repo, &["list"]).env("TERM", "xterm")));

    let Some(mut list) = on_a_terminal(&repo, "list") else { return };
    assert!(has_colour(&mut list));
    assert!(!has_colour(list.env("NO_COLOR", "1")));
    assert!(!has_colour(&mut on_a_terminal(&repo, "list --json").unwrap()));
}

#[test]
fn a_slow_command_shows_progress_on_a_terminal_only() {
    let (repo, barrier, _) = gated();
    create(&repo, &["piped", "--session", "other"]).write("b.txt", "piped");
    let Some(mut merge) = on_a_terminal(&repo, "merge t") else { return };
    let piped = command(&repo, &["merge", "piped"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    barrier.await_arrival();
    let mut merge = merge.stdout(Stdio::null()).spawn().unwrap();

    let screen = || std::fs::read_to_string(repo.world.home.join("screen")).unwrap_or_default();
    wait_until("the indicator shows", || screen().contains("Working"));
    barrier.open();
    assert!(merge.wait().unwrap().success());
    assert_mentions(screen(), &["succeeded"]);
    let piped = piped.wait_with_output().unwrap();
    assert!(piped.stdout.starts_with(b"succeeded") && piped.stderr.is_empty(), "{piped:?}");
}

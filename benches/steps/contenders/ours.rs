//! dsh-worktrees with its default settings, through one of its three doors.

use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use super::wire::{Connection, SESSION};
use super::{AT_ONCE, Contender, Scene, Setup, Status, Task, Who};
use crate::Result;
use crate::process::{Run, command, side_by_side};
use crate::quiet::{self, entries_of};
use crate::world::World;

const DEFAULT_SPARES: usize = 2;
const READY: &str = "ready.json";
const CONFLICT_EXIT: i32 = 3;

pub fn binary() -> Result<PathBuf> {
    let named = env::var_os("DSH_WORKTREES_BIN").filter(|path| !path.is_empty());
    let path = named.map_or_else(|| env!("CARGO_BIN_EXE_dsh-worktrees").into(), PathBuf::from);
    Ok(std::path::absolute(path)?)
}

pub fn in_world(program: &Path, world: &World) -> Command {
    let mut command = command(program, &world.repo);
    command.env("DSH_HOME", &world.home);
    command
}

pub fn ready_spares(world: &World) -> Vec<PathBuf> {
    let spares = entries_of(world.home.join("worktrees/.spares")).flat_map(entries_of);
    spares.filter(|spare| spare.join(READY).exists()).collect()
}

/// Whether the folder of a merged task is still waiting to be deleted.
fn has_trash_to_purge(world: &World) -> bool {
    let read = |path| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok();
    let mut records = entries_of(world.home.join("dsh-worktrees/trash")).filter_map(read);
    records.any(|record| {
        record["kind"] == "task"
            && record["merged"] == true
            && record["tree"].as_str().map(Path::new).is_some_and(Path::exists)
    })
}

pub struct Ours {
    world: World,
    spares: usize,
    who: Who,
    /// The CLI has none.
    connection: Option<Connection>,
    last_create: SystemTime,
    /// The daemon need not replace the spares that these took until the next create.
    scenes_since_create: usize,
}

impl Ours {
    pub fn start(world: World, setup: Setup, who: Who) -> Result<Self> {
        let spares = if setup.spares { DEFAULT_SPARES } else { 0 };
        let config = format!("spares = {spares}\nmaxWorktrees = {}\n", setup.most_tasks.max(16));
        fs::create_dir_all(world.home.join("dsh-worktrees"))?;
        fs::write(world.home.join("dsh-worktrees/config.toml"), config)?;
        let connection = match who {
            Who::Wire => Some(Connection::to_daemon(&world)?),
            Who::Shim => Some(Connection::to_plugin(&world)?),
            _ => None,
        };
        Ok(Self { world, spares, who, connection, last_create: SystemTime::UNIX_EPOCH, scenes_since_create: 0 })
    }

    /// Makes one request for each of `values`: `{key: value}` to the tool, or `subcommand value` to the CLI.
    fn for_each(&mut self, subcommand: &str, key: &str, values: Vec<&str>) -> Result<Vec<Value>> {
        match &mut self.connection {
            Some(connection) => {
                let requests = values.iter().map(|value| json!({key: value})).collect();
                connection.call_all(&format!("worktree_{subcommand}"), requests)
            }
            None => side_by_side(&values, AT_ONCE, |value| cli(&self.world, &[subcommand, value], 0)),
        }
    }

    fn ask(&mut self, method: &str, params: Value, cli_args: &[&str], cli_status: i32) -> Result<Value> {
        match &mut self.connection {
            Some(connection) => connection.call(method, params),
            None => cli(&self.world, cli_args, cli_status),
        }
    }
}

fn cli_command(world: &World, args: &[&str]) -> Result<Command> {
    let mut command = in_world(&binary()?, world);
    command.args(["--json", "--session", SESSION]).args(args);
    Ok(command)
}

fn cli(world: &World, args: &[&str], status: i32) -> Result<Value> {
    Ok(serde_json::from_str(&cli_command(world, args)?.expect_status(status)?)?)
}

fn field<T: serde::de::DeserializeOwned>(result: &Value, name: &str) -> Result<T> {
    Ok(T::deserialize(&result[name]).map_err(|cause| format!("`{name}` of {result}: {cause}"))?)
}

fn each_of<T>(result: &Value, name: &str, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    result[name].as_array().ok_or_else(|| format!("{result} has no list `{name}`"))?.iter().map(read).collect()
}

fn ids(tasks: &[Task]) -> Vec<&str> {
    tasks.iter().map(|task| task.id.as_str()).collect()
}

impl Contender for Ours {
    fn create(&mut self, names: &[String]) -> Result<Vec<Task>> {
        let results = self.for_each("create", "task", names.iter().map(String::as_str).collect())?;
        (self.last_create, self.scenes_since_create) = (SystemTime::now(), 0);
        let task = |result| {
            let (branch, integration) = (field(result, "branch")?, field(result, "integration_branch")?);
            Ok(Task { id: field(result, "id")?, path: field(result, "path")?, branch, integration })
        };
        results.iter().map(task).collect()
    }

    fn status(&mut self, task: &Task) -> Result<Status> {
        let result = self.for_each("status", "worktree_id", vec![&task.id])?.remove(0);
        let line = |change: &Value| Ok([field::<String>(change, "status")?, field(change, "path")?].join(" "));
        Ok(Status {
            dirty: field(&result, "dirty")?,
            ahead: field(&result, "ahead")?,
            changes: Some((each_of(&result, "changes", line)?, field(&result, "changes_total")?)),
            conflicts: field(&result["forecast"], "conflicts")?,
            overlaps: each_of(&result["forecast"], "overlaps", |overlap| field(overlap, "worktree_id"))?,
        })
    }

    fn list(&mut self, _: &[Task]) -> Result<Vec<(PathBuf, bool)>> {
        let result = self.ask("worktree_list", json!({}), &["list"], 0)?;
        each_of(&result, "worktrees", |row| Ok((field(row, "path")?, field(row, "dirty")?)))
    }

    fn merge(&mut self, tasks: &[Task]) -> Result {
        if self.connection.is_none() {
            return cli_command(&self.world, &["merge"])?.args(ids(tasks)).run().map(drop);
        }
        for result in self.for_each("merge", "worktree_id", ids(tasks))? {
            ensure!(result["state"] == "succeeded", "a merge did not succeed: {result}");
        }
        Ok(())
    }

    fn merge_to_scene(&mut self, task: &Task) -> Result<Scene> {
        self.scenes_since_create += 1;
        let result =
            self.ask("worktree_merge", json!({"worktree_id": task.id}), &["merge", &task.id], CONFLICT_EXIT)?;
        Ok(Scene { path: field(&result, "integration_worktree")?, job: field(&result, "job_id")? })
    }

    fn drop_scene(&mut self, scene: &Scene) -> Result {
        let params = json!({"action": "cancel", "job_id": scene.job});
        self.ask("worktree_queue", params, &["queue", "cancel", &scene.job], 0).map(drop)
    }

    fn cleanup(&mut self, tasks: &[Task]) -> Result {
        if self.connection.is_none() && tasks.len() > 1 {
            return cli(&self.world, &["cleanup", "--merged"], 0).map(drop);
        }
        self.for_each("cleanup", "worktree_id", ids(tasks)).map(drop)
    }

    /// Only a daemon makes spares. The CLI gets those that one leaves behind.
    fn stock_spare(&mut self) -> Result {
        if self.who == Who::Cli && self.spares > 0 && ready_spares(&self.world).is_empty() {
            self.connection = Some(Connection::to_daemon(&self.world)?);
            let first_use = self.create(&["first-use".into()])?;
            self.cleanup(&first_use)?;
            self.finish_background()?;
            self.connection = None;
        }
        Ok(())
    }

    fn finish_background(&mut self) -> Result<Instant> {
        let spares = if self.connection.is_some() { self.spares.saturating_sub(self.scenes_since_create) } else { 0 };
        let done = || ready_spares(&self.world).len() >= spares && !has_trash_to_purge(&self.world);
        let ended = quiet::wait_until("the spares are ready and the trash is purged", done)?;
        // A new checkout's index is settled once its second is over. That must not fall in another's turn.
        let made = |spare: PathBuf| spare.join(READY).metadata().ok()?.modified().ok();
        let newest = ready_spares(&self.world).into_iter().filter_map(made).fold(self.last_create, SystemTime::max);
        quiet::outlast_second_of(newest);
        quiet::wait_for_rest()?;
        Ok(ended)
    }

    fn own_timing(&self) -> Option<Duration> {
        self.connection.as_ref()?.execute_time
    }

    fn daemon(&self) -> Option<u32> {
        self.connection.as_ref().filter(|_| self.who == Who::Wire).map(Connection::pid)
    }
}

//! A JSON-RPC client for `dsh-worktrees serve`, and for `host.mjs`, which answers in the same form.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use super::ours::{binary, in_world};
use crate::process::project;
use crate::world::World;
use crate::{Result, inputs, quiet};

pub const SESSION: &str = "bench";

pub struct Connection {
    child: Child,
    replies: BufReader<ChildStdout>,
    last_id: usize,
    /// The wire wants it in every request. The plugin makes its own.
    caller: Option<Value>,
    /// How long the last tool's `execute` took inside Node.
    pub execute_time: Option<Duration>,
}

impl Connection {
    /// Returns once the daemon has answered `initialize`.
    pub fn to_daemon(world: &World) -> Result<Self> {
        let mut connection = Self::spawn(in_world(&binary()?, world).arg("serve"))?;
        connection.call("initialize", json!({"config": {}}))?;
        connection.caller = Some(json!({"session_id": SESSION, "cwd": world.repo}));
        Ok(connection)
    }

    pub fn to_plugin(world: &World) -> Result<Self> {
        let mut host = in_world(&inputs::node()?, world);
        let mut connection = Self::spawn(host.arg(project("benches/steps/host.mjs")).arg(binary()?).arg(SESSION))?;
        connection.call("worktree_list", json!({}))?;
        Ok(connection)
    }

    fn spawn(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        quiet::residents().push(child.id());
        let replies = BufReader::new(child.stdout.take().ok_or("the child has no output")?);
        Ok(Self { child, replies, last_id: 0, caller: None, execute_time: None })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        Ok(self.call_all(method, vec![params])?.remove(0))
    }

    /// Sends all the requests before it reads a reply. The results are in the order of the requests.
    pub fn call_all(&mut self, method: &str, requests: Vec<Value>) -> Result<Vec<Value>> {
        let (first_id, mut results) = (self.last_id + 1, vec![Value::Null; requests.len()]);
        let mut lines = String::new();
        for mut params in requests {
            self.last_id += 1;
            if let Some(caller) = &self.caller {
                params["caller"] = caller.clone();
            }
            lines +=
                &format!("{}\n", json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        }
        self.child.stdin.as_mut().ok_or("the connection is closed")?.write_all(lines.as_bytes())?;
        for _ in 0..results.len() {
            let mut line = String::new();
            ensure!(self.replies.read_line(&mut line)? > 0, "the process ended before it answered {method}");
            let mut reply: Value = serde_json::from_str(&line)?;
            ensure!(reply["error"].is_null(), "{method} failed: {}", reply["error"]);
            let id = reply["id"].as_u64().ok_or("a reply has no id")? as usize;
            self.execute_time = reply["nanoseconds"].as_u64().map(Duration::from_nanos);
            results[id - first_id] = reply["result"].take();
        }
        Ok(results)
    }
}

impl Drop for Connection {
    /// Waiting closes the input, which ends the process.
    fn drop(&mut self) {
        let _ = self.child.wait();
        quiet::residents().retain(|pid| *pid != self.child.id());
    }
}

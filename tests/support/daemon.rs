//! A client for `dsh-worktrees serve`. Requests can be pipelined, and sent from several threads.

use std::collections::{HashMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};

use super::{BINARY, PATIENCE, World, shortcuts_on, text, wait_until};

pub type Reply = Result<Value, RpcError>;

#[derive(Debug, Clone)]
pub struct RpcError {
    /// The stable `data.code`.
    pub code: String,
    pub message: String,
    pub data: Value,
}

/// How to start a daemon.
#[derive(Clone)]
pub struct Launch {
    world: World,
    config: Value,
    caller: Value,
    env: Vec<(OsString, OsString)>,
    argv: Vec<String>,
}

impl Launch {
    pub(super) fn new(world: World, cwd: &Path) -> Self {
        let config = if shortcuts_on() { json!({}) } else { json!({"spares": 0, "watch": false}) };
        let caller = json!({"session_id": "s1", "cwd": cwd});
        Self { world, config, caller, env: Vec::new(), argv: vec![BINARY.into(), "serve".into()] }
    }

    /// Adds keys to the configuration that `initialize` carries.
    pub fn config(mut self, keys: Value) -> Self {
        extend(&mut self.config, keys);
        self
    }

    /// Adds keys to the default `caller`.
    pub fn caller(mut self, keys: Value) -> Self {
        extend(&mut self.caller, keys);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    /// Puts a command in front of the daemon's. It must `exec` its remaining arguments.
    pub fn under(mut self, wrapper: &[&str]) -> Self {
        self.argv.splice(..0, wrapper.iter().map(|&word| word.to_owned()));
        self
    }

    /// Starts the process and initialises it.
    #[track_caller]
    pub fn start(self) -> Daemon {
        let daemon = self.spawn();
        daemon.initialize().expect("initialize");
        daemon
    }

    /// Starts the process and sends nothing.
    pub fn spawn(self) -> Daemon {
        let mut command = self.world.command(&self.argv[0]);
        command.args(&self.argv[1..]).envs(self.env.iter().cloned());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let inbox = Arc::new((Mutex::default(), Condvar::new()));
        let (stdout, shared) = (child.stdout.take().unwrap(), Arc::clone(&inbox));
        std::thread::spawn(move || read_messages(stdout, &shared));
        Daemon {
            world: self.world.clone(),
            launch: self,
            stdin: Mutex::new(child.stdin.take()),
            child: Mutex::new(child),
            next_id: AtomicU64::new(1),
            inbox,
        }
    }
}

fn extend(object: &mut Value, keys: Value) {
    let Value::Object(keys) = keys else { panic!("not an object: {keys}") };
    object.as_object_mut().unwrap().extend(keys);
}

#[derive(Default)]
struct Inbox {
    replies: HashMap<u64, Reply>,
    replies_without_id: VecDeque<Reply>,
    notifications: VecDeque<Value>,
    /// Lines on stdout that are not JSON-RPC.
    noise: Vec<String>,
    closed: bool,
}

fn read_messages(stdout: ChildStdout, (inbox, changed): &(Mutex<Inbox>, Condvar)) {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    // A killed daemon may leave half a line, which is no message.
    while stdout.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        let mut inbox = inbox.lock().unwrap();
        if message["jsonrpc"] != "2.0" {
            inbox.noise.push(String::from_utf8_lossy(&line).into_owned());
        } else if message["method"].is_string() {
            inbox.notifications.push_back(message);
        } else if let Some(id) = message["id"].as_u64() {
            inbox.replies.insert(id, reply_in(&message));
        } else {
            inbox.replies_without_id.push_back(reply_in(&message));
        }
        changed.notify_all();
        line.clear();
    }
    inbox.lock().unwrap().closed = true;
    changed.notify_all();
}

fn reply_in(message: &Value) -> Reply {
    let Some(error) = message.get("error") else {
        return Ok(message["result"].clone());
    };
    let (message, data) = (text(&error["message"]).to_owned(), error["data"].clone());
    Err(RpcError { code: text(&data["code"]).to_owned(), message, data })
}

/// Dropping it closes stdin and waits for the exit. A failing test also prints the end of the log.
pub struct Daemon {
    pub world: World,
    launch: Launch,
    child: Mutex<Child>,
    stdin: Mutex<Option<ChildStdin>>,
    next_id: AtomicU64,
    inbox: Arc<(Mutex<Inbox>, Condvar)>,
}

impl Daemon {
    #[track_caller]
    pub fn initialize(&self) -> Reply {
        self.wait(self.send_bare("initialize", json!({"config": self.launch.config})))
    }

    /// Writes bytes to stdin. A dead daemon shows when its reply is awaited, not here.
    pub fn send_raw(&self, bytes: &[u8]) {
        let _ = self.stdin.lock().unwrap().as_mut().expect("stdin is closed").write_all(bytes);
    }

    /// Sends a request exactly as given and returns its id.
    pub fn send_bare(&self, method: &str, params: Value) -> u64 {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.send_raw(format!("{request}\n").as_bytes());
        id
    }

    /// Sends a request as the default caller. Keys in `params.caller` override the default's.
    pub fn send(&self, method: &str, mut params: Value) -> u64 {
        let mut caller = self.launch.caller.clone();
        extend(&mut caller, params.get("caller").cloned().unwrap_or(json!({})));
        params["caller"] = caller;
        self.send_bare(method, params)
    }

    pub fn cancel(&self, id: u64) {
        let notification = json!({"jsonrpc": "2.0", "method": "$/cancel", "params": {"id": id}});
        self.send_raw(format!("{notification}\n").as_bytes());
    }

    /// `None` when stdout closed first.
    #[track_caller]
    fn receive<T>(&self, mut take: impl FnMut(&mut Inbox) -> Option<T>) -> Option<T> {
        let (inbox, changed) = &*self.inbox;
        let mut found = None;
        let waited = changed.wait_timeout_while(inbox.lock().unwrap(), PATIENCE, |inbox| {
            found = take(inbox);
            found.is_none() && !inbox.closed
        });
        let (noise, timeout) = waited.map(|(inbox, timeout)| (inbox.noise.clone(), timeout)).unwrap();
        assert!(noise.is_empty(), "stdout carried more than JSON-RPC: {noise:?}");
        assert!(!timeout.timed_out(), "the daemon sent nothing for {PATIENCE:?}");
        found
    }

    /// The reply to a request, or `None` when the daemon died without giving one.
    #[track_caller]
    pub fn try_wait(&self, id: u64) -> Option<Reply> {
        self.receive(|inbox| inbox.replies.remove(&id))
    }

    #[track_caller]
    pub fn wait(&self, id: u64) -> Reply {
        self.try_wait(id).expect("the daemon exited without a reply")
    }

    pub fn has_replied(&self, id: u64) -> bool {
        self.inbox.0.lock().unwrap().replies.contains_key(&id)
    }

    /// The next reply whose id is null, as for a line that could not be read.
    #[track_caller]
    pub fn wait_without_id(&self) -> Reply {
        self.receive(|inbox| inbox.replies_without_id.pop_front()).expect("the daemon exited")
    }

    #[track_caller]
    pub fn wait_notification(&self) -> Value {
        self.receive(|inbox| inbox.notifications.pop_front()).expect("the daemon exited")
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Reply {
        self.wait(self.send(method, params))
    }

    /// Calls a method that must succeed.
    #[track_caller]
    pub fn ok(&self, method: &str, params: Value) -> Value {
        match self.call(method, params.clone()) {
            Ok(result) => result,
            Err(error) => panic!("{method} {params} was refused: {error:?}"),
        }
    }

    /// Calls a method that must be refused with `code`.
    #[track_caller]
    pub fn refused(&self, method: &str, params: Value, code: &str) -> RpcError {
        match self.call(method, params.clone()) {
            Err(error) if error.code == code => error,
            other => panic!("{method} {params} should be refused with {code}, but gave {other:?}"),
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// `kill -9`, then waits for the process to be gone.
    pub fn kill(&self) {
        let mut child = self.child.lock().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Closes stdin and waits for the exit.
    #[track_caller]
    pub fn close(&self) -> ExitStatus {
        self.stdin.lock().unwrap().take();
        let exit = || self.child.lock().unwrap().try_wait().unwrap();
        wait_until("the daemon exits after EOF", || exit().is_some());
        exit().unwrap()
    }

    /// Stops the daemon, unless it is dead already, and starts another the same way.
    #[track_caller]
    pub fn restart(&mut self) {
        self.close();
        *self = self.launch.clone().start();
    }

    /// Another daemon on the same home, started the same way.
    #[track_caller]
    pub fn twin(&self) -> Daemon {
        self.launch.clone().start()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close();
            return;
        }
        let log = self.world.log();
        let lines: Vec<_> = log.lines().collect();
        eprintln!("--- end of daemon.log\n{}", lines[lines.len().saturating_sub(25)..].join("\n"));
        self.kill();
    }
}

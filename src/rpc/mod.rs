//! `dsh-worktrees serve`: requests from stdin, each on its own thread.

mod state_watch;
mod transport;

pub use transport::error_object;

use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::api::explain::parse;
use crate::api::{PROTOCOL, RawPath, VERSION};
use crate::engine::{Call, Engine, Role};
use crate::error::Result;
use crate::sys::{Backoff, Cancel, locked};
use crate::{bail, error, methods, upkeep};
use transport::{Request, respond};

const REQUEST_LIMIT: usize = 256;
const REQUEST_BYTES_LIMIT: usize = 4 * transport::LINE_LIMIT;
/// After the input ends: how long work may go on, and then how long it has to roll back.
const GRACE: [Duration; 2] = [Duration::from_millis(2500), Duration::from_millis(1500)];

#[derive(Default)]
struct Server {
    engine: OnceLock<Arc<Engine>>,
    in_flight: Mutex<HashMap<u64, InFlight>>,
}

struct InFlight {
    id: Option<Value>,
    cancel: Cancel,
    bytes: usize,
}

/// Returns when stdin has ended, or a signal has asked for that.
pub fn serve() {
    crate::sys::platform::return_large_blocks_when_freed();
    let server = Arc::new(Server::default());
    let (ended, end) = mpsc::channel();
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(signal_hook::consts::TERM_SIGNALS) {
        let ended = ended.clone();
        thread::spawn(move || signals.forever().next().map(|_| ended.send(())));
    }
    let reader = server.clone();
    thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        for (serial, line) in (0..).zip(std::iter::from_fn(|| transport::read(&mut input))) {
            match line {
                Ok(request) => reader.handle(serial, request),
                Err((id, error)) => respond(&id, Err(error)),
            }
        }
        ended.send(())
    });
    let _ = end.recv();
    server.shut_down();
}

impl Server {
    fn handle(self: &Arc<Self>, serial: u64, request: Request) {
        let id = request.id.clone();
        let outcome = match request.method.as_str() {
            "initialize" => self.initialize(request.params).map(Some),
            "$/cancel" => {
                let in_flight = locked(&self.in_flight);
                in_flight
                    .values()
                    .filter(|running| running.id.as_ref() == request.params.get("id"))
                    .for_each(|running| running.cancel.set());
                Ok(Some(json!({})))
            }
            _ => self.start(serial, request).map(|()| None),
        };
        if let Some((id, outcome)) = id.zip(outcome.transpose()) {
            respond(&id, outcome);
        }
    }

    fn initialize(&self, params: Value) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Params {
            #[serde(default)]
            notify: bool,
        }
        if self.engine.get().is_some() {
            bail!(
                InvalidRequest,
                "`initialize` has been called already. Start a new daemon to change the configuration."
            );
        }
        // Taken out first, so that the configuration's own rules judge it.
        let mut params = params;
        let config = params.as_object_mut().and_then(|params| params.remove("config")).unwrap_or_default();
        let Params { notify } =
            parse(params).map_err(|problem| error!(InvalidParams, "Invalid arguments: {problem}."))?;
        let engine = Engine::start(Role::Daemon, config)?;
        let engine = self.engine.get_or_init(|| engine);
        if notify {
            engine.on_change(|| transport::notify("worktrees/changed"));
        }
        engine
            .log
            .event("daemon")
            .field("version", VERSION)
            .field("pid", std::process::id())
            .field("git", engine.git.version)
            .end("started");
        state_watch::start(engine);
        let started = engine.clone();
        thread::spawn(move || upkeep::begin(&started));
        Ok(json!({
            "version": VERSION,
            "protocol": PROTOCOL,
            "git_version": engine.git.version.to_string(),
            "state_path": RawPath::from(&*engine.config.state_path),
            "log_path": RawPath::from(engine.log.path()),
            "worktree_root": RawPath::from(&*engine.config.worktree_root),
        }))
    }

    fn start(self: &Arc<Self>, serial: u64, request: Request) -> Result<()> {
        let Request { id, method, mut params, bytes } = request;
        methods::find(&method)?;
        let Some(engine) = self.engine.get() else {
            bail!(NotInitialized, "Call `initialize` first, and see that it succeeds.")
        };
        let caller = params.as_object_mut().and_then(|params| params.remove("caller"));
        let caller = parse(caller.unwrap_or_default())
            .map_err(|problem| error!(InvalidParams, "`caller` needs a session_id and a cwd: {problem}."))?;
        let cancel = engine.stop.child();
        let call =
            Call::new(engine, caller, cancel.clone(), (method == "worktree_merge").then(|| engine.arrivals.join()))?;

        let mut in_flight = locked(&self.in_flight);
        if in_flight.len() >= REQUEST_LIMIT
            || in_flight.values().map(|running| running.bytes).sum::<usize>() + bytes > REQUEST_BYTES_LIMIT
        {
            bail!(
                TooManyRequests,
                "{REQUEST_LIMIT} requests, or 16 MiB of them, are running already. Try again when some have finished."
            );
        }
        let server = self.clone();
        let running = InFlight { id: id.clone(), cancel, bytes };
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| methods::call(&call, &method, params)));
            drop(call);
            if let Some(id) = id {
                respond(
                    &id,
                    outcome.unwrap_or_else(|_| {
                        Err(error!(Internal, "{method} crashed. Please report this, with the log."))
                    }),
                );
            }
            locked(&server.in_flight).remove(&serial);
        };
        thread::Builder::new()
            .spawn(work)
            .map_err(|cause| error!(TooManyRequests, "No thread could be started: {cause}. Try again later."))?;
        in_flight.insert(serial, running);
        Ok(())
    }

    fn shut_down(&self) {
        let Some(engine) = self.engine.get() else { return };
        let event = engine.log.event("daemon").field("pid", std::process::id());
        let wait = |patience, is_done: &dyn Fn() -> bool| {
            let (started, mut backoff) = (Instant::now(), Backoff::default());
            while !is_done() && started.elapsed() < patience {
                backoff.sleep();
            }
        };
        let are_calls_done = || locked(&self.in_flight).is_empty() && engine.runners.are_idle();
        engine.closing.set();
        wait(GRACE[0], &are_calls_done);
        engine.stop.set();
        // Long enough for a chore to end the git that it started. The next process finishes the rest.
        wait(Duration::from_millis(200), &|| !engine.background.is_busy());
        wait(GRACE[1], &are_calls_done);
        event.end("stopped");
    }
}

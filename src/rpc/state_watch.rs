//! Wakes a daemon when any process writes the state file: to tell its client, and to run jobs whose process has gone.

use notify::{EventKind, RecursiveMode, Watcher};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::engine::Engine;
use crate::sys::fs::create_private_dir;
use crate::upkeep;

/// One call writes several times, and one look at the end is enough.
const BATCH: Duration = Duration::from_millis(100);

pub fn start(engine: &Arc<Engine>) {
    let (changed, changes) = mpsc::channel();
    let name = engine.config.state_path.file_name().map(ToOwned::to_owned);
    let on_event = move |event: notify::Result<notify::Event>| {
        let is_write = |event: notify::Event| {
            !matches!(event.kind, EventKind::Access(_))
                && event.paths.iter().any(|path| path.file_name() == name.as_deref())
        };
        if event.is_ok_and(is_write) {
            let _ = changed.send(());
        }
    };
    let folder = engine.store.folder();
    let _ = create_private_dir(folder);
    let watcher = notify::recommended_watcher(on_event)
        .and_then(|mut watcher| watcher.watch(folder, RecursiveMode::NonRecursive).map(|()| watcher));
    let watcher = match watcher {
        Ok(watcher) => watcher,
        Err(cause) => {
            return engine.log.event("watch").field("path", folder.display()).field("reason", cause).end("unavailable");
        }
    };
    let engine = engine.clone();
    std::thread::spawn(move || {
        let _watching = watcher;
        while changes.recv().is_ok() {
            std::thread::sleep(BATCH);
            changes.try_iter().for_each(drop);
            engine.announce_change();
            let _ = upkeep::catch_up(&engine);
        }
    });
}

//! Lets time pass for the trash.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{World, text};

pub const DAY: SignedDuration = SignedDuration::from_hours(24);

pub fn let_days_pass(world: &World, days: i32) {
    move_dates(world, -DAY * days);
}

/// Moves the dates of all trash records. No daemon may be running.
pub fn move_dates(world: &World, by: SignedDuration) {
    let entries = world.state_folder().join("trash").read_dir().into_iter().flatten();
    for path in
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "json"))
    {
        let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        for field in ["removed_at", "kept_until"] {
            record[field] = json!(text(&record[field]).parse::<Timestamp>().unwrap() + by);
        }
        fs::write(path, record.to_string()).unwrap();
    }
}

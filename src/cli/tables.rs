//! The results that read best as aligned tables.

use console::{Alignment, measure_text_width, pad_str, style};
use serde_json::Value;

use super::print::colour_of;
use crate::api::text::{inert, some_of_total};

pub fn render(method: &str, result: &Value) -> Option<String> {
    match method {
        "worktree_list" => Some(tasks(result)),
        "trash_list" => Some(trash(result)),
        "worktree_queue" if result["jobs"].is_array() => Some(jobs(result)),
        _ => None,
    }
}

/// Columns are as wide as a terminal shows them, so colour and wide scripts line up.
pub fn align(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None)).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn table<const N: usize>(header: [&str; N], items: &Value, empty: &str, row: impl Fn(&Value) -> [String; N]) -> String {
    let header = header.map(|title| style(title).bold().to_string());
    let rows: Vec<Vec<String>> = [header].into_iter().chain(each(items).map(row)).map(Vec::from).collect();
    if rows.len() == 1 { empty.into() } else { align(&rows) }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    inert(value.as_str().unwrap_or_default())
}

fn name(item: &Value) -> String {
    console::truncate_str(&text(&item["task"]), 40, "…").into_owned()
}

fn coloured(state: &Value) -> String {
    colour_of(&text(state)).apply_to(text(state)).to_string()
}

fn files(item: &Value, key: &str) -> String {
    let total = item[format!("{key}_total")].as_u64().unwrap_or(0);
    some_of_total(&each(&item[key]).take(3).map(text).collect::<Vec<_>>(), total as usize)
}

fn tasks(result: &Value) -> String {
    let header = ["ID", "TASK", "STATE", "WORK", "MERGE", "OVERLAPS", "PATH"];
    let mut out =
        table(header, &result["worktrees"], "No task worktrees. `dsh-worktrees create NAME` makes one.", |task| {
            let ahead = task["ahead"].as_u64().filter(|ahead| *ahead > 0).map(|ahead| format!("{ahead} ahead"));
            let flags = ["dirty", "busy"].into_iter().filter(|flag| task[flag] == true).map(String::from);
            let work: Vec<String> = flags.chain(ahead).collect();
            let overlaps =
                each(&task["overlaps"]).take(3).map(|other| format!("{} ({})", name(other), other["files_total"]));
            let overlaps =
                some_of_total(&overlaps.collect::<Vec<_>>(), task["overlaps_total"].as_u64().unwrap_or(0) as usize);
            let (state, job) = (coloured(&task["state"]), coloured(&task["job"]["state"]));
            [
                text(&task["id"]),
                name(task),
                state,
                work.join(", "),
                job,
                style(overlaps).yellow().to_string(),
                text(&task["path"]),
            ]
        });
    for scene in each(&result["scenes"]) {
        out += &format!(
            "\n\nConflict of {} in {}: {}",
            text(&scene["job_id"]),
            text(&scene["path"]),
            files(scene, "conflict_files")
        );
    }
    for task in each(&result["worktrees"]).filter(|task| task["error"].is_object()) {
        out += &format!("\n\n{} could not be read: {}", text(&task["id"]), text(&task["error"]["message"]));
    }
    out
}

fn jobs(result: &Value) -> String {
    table(["JOB", "TASK", "STATE", "INTO", "DETAIL"], &result["jobs"], "No merges yet.", |job| {
        let detail = match job["state"].as_str().unwrap_or_default() {
            "conflicted" => format!("{} in {}", files(job, "conflict_files"), text(&job["integration_worktree"])),
            "succeeded" => text(&job["integrated_commit"]).chars().take(10).collect(),
            "queued" => format!("{} ahead of it", job["queued_ahead"]),
            _ => text(&job["error"]["code"]),
        };
        let into = if job["sync"] == true { "the task (sync)".into() } else { text(&job["integration_branch"]) };
        [text(&job["job_id"]), name(job), coloured(&job["state"]), into, detail]
    })
}

fn trash(result: &Value) -> String {
    let when = |time: &Value| {
        let time = text(time).parse::<jiff::Timestamp>().unwrap_or_default();
        jiff::ZonedDateTime::new(time, jiff::tz::TimeZone::system()).strftime("%F %R").to_string()
    };
    table(
        ["ID", "TASK", "WORK", "REMOVED", "KEPT AT LEAST UNTIL", "SAVED FILES"],
        &result["entries"],
        "Nothing to restore.",
        |entry| {
            let work = if entry["merged"] == true { style("merged").green() } else { style("unmerged").yellow() };
            [
                text(&entry["restore_id"]),
                name(entry),
                work.to_string(),
                when(&entry["removed_at"]),
                when(&entry["kept_until"]),
                files(entry, "saved"),
            ]
        },
    )
}

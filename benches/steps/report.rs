//! Markdown tables of medians, with the ratio to each target.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::contenders::Who;
use crate::plan::Topic;
use crate::steps::{self, COLD_CREATE, COLD_FIRST_STATUS, CREATE, FIRST_STATUS, MERGE, SYNCED_MERGE, Step};

const COLUMNS: [Who; 6] = [Who::Plain, Who::Worktrunk, Who::Tuned, Who::Wire, Who::Shim, Who::Cli];

type Samples = BTreeMap<Who, Vec<Duration>>;

/// A measure of the daemon alone.
pub struct Fact {
    pub label: String,
    pub value: f64,
    pub unit: &'static str,
    pub at_most: Option<f64>,
}

#[derive(Default)]
pub struct Table {
    rows: BTreeMap<&'static str, (usize, Samples)>,
    pub facts: Vec<Fact>,
}

impl Table {
    pub fn record(&mut self, step: Step, tasks: usize, who: Who, time: Duration) {
        self.rows.entry(step.label).or_insert((tasks, Samples::new())).1.entry(who).or_default().push(time);
    }

    /// Returns the number of targets missed.
    pub fn print(&self, topic: Topic) -> usize {
        let mut lines = Vec::new();
        if !self.rows.is_empty() {
            lines.push("| Step | Runs | Plain git | worktrunk | Tuned git | Wire | Shim | CLI | Target |".into());
            lines.push("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | --- |".into());
            lines.extend(steps::ALL.into_iter().filter_map(|step| self.line(step, topic)));
            lines.push(String::new());
        }
        if !self.facts.is_empty() {
            lines.push("| The daemon | Measured | Target |\n| --- | ---: | --- |".into());
            lines.extend(self.facts.iter().map(Fact::line));
            lines.push(String::new());
        }
        let text = lines.join("\n");
        println!("{text}");
        text.matches(mark(false)).count()
    }

    fn line(&self, mut step: Step, topic: Topic) -> Option<String> {
        let is_synced = step == SYNCED_MERGE;
        let (tasks, samples) = self.rows.get(if is_synced { MERGE.label } else { step.label })?;
        if is_synced && !samples.contains_key(&Who::TunedFsync) {
            return None;
        }
        // The scaling tables ask only that we keep up with git.
        if !matches!(topic, Topic::Steps | Topic::Provision) {
            step.target = Some((1.0, if is_synced { Who::TunedFsync } else { Who::Tuned }));
        }
        let with_spare = match step.label {
            label if label == COLD_CREATE.label => self.rows.get(CREATE.label),
            label if label == COLD_FIRST_STATUS.label => self.rows.get(FIRST_STATUS.label),
            _ => None,
        };
        let has_no_spares = |who| matches!(who, Who::Plain | Who::Worktrunk);
        let same_work = |who| with_spare.filter(|_| has_no_spares(who))?.1.get(&who);
        let millis = |who| samples.get(&who).or_else(|| same_work(who)).map(|times| median_millis(times));
        let cell = |who: Who| {
            let time = match who {
                Who::Tuned if is_synced => millis(Who::TunedFsync)?,
                Who::Plain | Who::Worktrunk if is_synced => return None,
                _ => millis(who)?,
            };
            let target = match who {
                Who::Wire | Who::Shim => step.target,
                Who::Cli if step.cli_target => Some((1.0, Who::Worktrunk)),
                _ => None,
            };
            let ratio = target.and_then(|(factor, peer)| {
                let ratio = millis(peer)? / time;
                // Rounded down, so that a miss never reads as the target.
                Some(format!(" ({:.2}x{})", (ratio * 100.0).floor() / 100.0, mark(ratio >= factor)))
            });
            Some(number(time) + &ratio.unwrap_or_default())
        };
        let counts = samples.values().map(Vec::len);
        let (fewest, most) = (counts.clone().min()?, counts.max()?);
        let runs = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        let label = step.label.replace("{tasks}", &tasks.to_string());
        let cells = COLUMNS.map(|who| cell(who).unwrap_or_default()).join(" | ");
        let target = step.target.map(|(factor, peer)| format!("{factor}x {}", peer.name())).unwrap_or_default();
        Some(format!("| {label} | {runs} | {cells} | {target} |"))
    }
}

impl Fact {
    fn line(&self) -> String {
        let Self { label, value, unit, at_most } = self;
        let target = at_most.map(|limit| format!("at most {limit} {unit}")).unwrap_or_default();
        format!(
            "| {label} | {} {unit}{} | {target} |",
            number(*value),
            mark(at_most.is_none_or(|limit| *value <= limit))
        )
    }
}

fn mark(met: bool) -> &'static str {
    if met { "" } else { " **MISS**" }
}

pub fn median_millis(times: &[Duration]) -> f64 {
    let mut times = times.to_vec();
    times.sort();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]).as_secs_f64() * 500.0
}

fn number(value: f64) -> String {
    if value < 100.0 { format!("{value:.1}") } else { grouped(value.round() as usize) }
}

pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

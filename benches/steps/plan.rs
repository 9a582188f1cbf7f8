//! What to run: the defaults, narrowed by environment variables.

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::contenders::Who::{self, Cli, Plain, Shim, Tuned, TunedFsync, Wire, Worktrunk};
use crate::inputs::{PACKAGE_FILES, Source};
use crate::report::grouped;
use crate::steps::{self, *};

const SIZES: [usize; 3] = [200, 8_000, 80_000];
const SCALING: [&str; 3] = ["changes", "history", "tasks"];
const ROUNDS: usize = 5;
const SMALLEST_SIZE: usize = 50;

/// One table.
pub struct Section {
    pub title: String,
    pub source: Source,
    pub topic: Topic,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Steps,
    Provision,
    Changes,
    History,
    Tasks,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// One task after another, from create to cleanup. The step says how it is created.
    Lifecycle(Step),
    /// Many tasks that stay.
    Crowd,
    /// Many tasks at once, from nothing to nothing.
    Burst,
}

#[derive(Clone)]
pub struct Scenario {
    pub kind: Kind,
    pub steps: Vec<Step>,
    pub who: Vec<Who>,
    pub rounds: usize,
    /// How often a lifecycle times status and merge on each task. They need no new checkout.
    pub repeats: usize,
    pub tasks: usize,
    /// The existing files that one edit changes.
    pub edited: usize,
}

pub struct Plan {
    repo: Option<PathBuf>,
    sizes: Option<Vec<usize>>,
    steps: Option<Vec<String>>,
    who: Option<Vec<Who>>,
    rounds: Option<usize>,
    tasks: Option<usize>,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn list<T>(name: &str, expected: &str, read: impl Fn(&str) -> Option<T>) -> Result<Option<Vec<T>>> {
    let item = |item: &str| Ok(read(item.trim()).ok_or_else(|| format!("{name} has {item:?}. It takes {expected}."))?);
    variable(name).map(|value| value.split(',').map(item).collect()).transpose()
}

fn count(name: &str) -> Result<Option<usize>> {
    let parse = |value: String| value.parse::<NonZeroUsize>().map_err(|_| format!("{name} takes a number above 0."));
    Ok(variable(name).map(parse).transpose()?.map(usize::from))
}

impl Plan {
    pub fn from_env() -> Result<Self> {
        let mut names: Vec<&str> = steps::ALL.iter().map(|step| step.name).chain(SCALING).collect();
        names.dedup();
        let resolve = |repo: String| Path::new(&repo).canonicalize().map_err(|cause| format!("REPO={repo}: {cause}."));
        let contender = |name: &str| Who::ALL.into_iter().find(|who| who.name() == name);
        let size = |size: &str| size.parse().ok().filter(|size| *size >= SMALLEST_SIZE);
        Ok(Self {
            repo: variable("REPO").map(resolve).transpose()?,
            sizes: list("SIZES", &format!("file counts from {SMALLEST_SIZE} up, such as 200,8000"), size)?,
            steps: list("STEPS", &names.join(", "), |name| names.contains(&name).then(|| name.into()))?,
            who: list("CONTENDERS", &Who::ALL.map(Who::name).join(", "), contender)?,
            rounds: count("ROUNDS")?,
            tasks: count("TASKS")?,
        })
    }

    fn selects(&self, name: &str) -> bool {
        self.steps.as_ref().is_none_or(|names| names.iter().any(|selected| selected == name))
    }

    pub fn sections(&self) -> Vec<Section> {
        let generated =
            |topic, title, files, commits| Section { title, topic, source: Source::Generated { files, commits } };
        let sized = |files: &usize| generated(Topic::Steps, "A generated repository".into(), *files, 1);
        let mut sections: Vec<Section> = match &self.repo {
            Some(repo) => {
                let title = repo.file_name().unwrap_or_default().to_string_lossy().into();
                vec![Section { title, source: Source::Named(repo.clone()), topic: Topic::Steps }]
            }
            None => self.sizes.as_deref().unwrap_or(&SIZES).iter().map(sized).collect(),
        };
        // A size's table is left out when no step of it is chosen. The others have inputs of their own.
        sections.retain(|_| !self.scenarios(Topic::Steps, 0).is_empty());
        let extras = [
            ("provision", Topic::Provision, format!("A `node_modules` of {} files", grouped(PACKAGE_FILES)), 200, 1),
            ("changes", Topic::Changes, "A task that changes 10,000 files".into(), 12_000, 1),
            ("history", Topic::History, "A history of 100,000 commits".into(), 200, 100_000),
            ("tasks", Topic::Tasks, "200 tasks".into(), 300, 1),
        ];
        let only_sizes = self.steps.is_none() && (self.repo.is_some() || self.sizes.is_some());
        let wanted = extras.into_iter().filter(|(name, ..)| !only_sizes && self.selects(name));
        sections.extend(wanted.map(|(_, topic, title, files, commits)| generated(topic, title, files, commits)));
        sections
    }

    pub fn scenarios(&self, topic: Topic, files: usize) -> Vec<Scenario> {
        let scenario = |kind, steps: &[Step], who: &[Who], rounds| Scenario {
            kind,
            steps: steps.iter().copied().filter(|step| topic != Topic::Steps || self.selects(step.name)).collect(),
            who: self.who.as_deref().unwrap_or(who).to_vec(),
            rounds: self.rounds.unwrap_or(rounds),
            repeats: self.rounds.map_or(ROUNDS.div_ceil(rounds), |_| 1),
            tasks: self.tasks.unwrap_or(16),
            edited: 3,
        };
        let lifecycle = Kind::Lifecycle(CREATE);
        let mut scenarios = match topic {
            Topic::Steps => {
                let everyone = [Plain, Worktrunk, Tuned, Wire, Shim, Cli];
                // Checkouts are what takes the time: 16 of them for each contender, in each of two rows.
                let (rounds, bursts, tasks, listing, bursting): (_, _, _, &[Who], &[Who]) = match files {
                    ..2_000 => (ROUNDS, 3, 16, &everyone, &everyone),
                    2_000..30_000 => (ROUNDS, 1, 16, &everyone[1..], &everyone[1..]),
                    _ => (1, 1, 4, &[Tuned, Wire], &[Worktrunk, Wire]),
                };
                let tasks = self.tasks.unwrap_or(tasks);
                // Plain git and worktrunk have no spares, so one timing of theirs serves both rows.
                let cold = if self.selects(CREATE.name) { &everyone[2..] } else { &everyone };
                let one_task = [CREATE, FIRST_STATUS, STATUS, CONFLICT, MERGE, SYNCED_MERGE, CLEANUP];
                vec![
                    scenario(lifecycle, &one_task, &Who::ALL, rounds),
                    scenario(Kind::Lifecycle(COLD_CREATE), &[COLD_CREATE, COLD_FIRST_STATUS], cold, rounds),
                    Scenario {
                        tasks,
                        ..scenario(Kind::Crowd, &[LIST, LONE_FORECAST, FORECAST, FOOTPRINT], listing, ROUNDS)
                    },
                    Scenario { tasks, ..scenario(Kind::Burst, &[BURST], bursting, bursts) },
                ]
            }
            Topic::Provision => vec![scenario(Kind::Lifecycle(PROVISION), &[PROVISION], &[Plain, Worktrunk, Wire], 3)],
            Topic::Changes => {
                // One task throughout, as a second one that changed the same files would conflict.
                let one_task = scenario(lifecycle, &[STATUS, MERGE, SYNCED_MERGE], &[Tuned, TunedFsync, Wire], 3);
                vec![Scenario { rounds: 1, repeats: one_task.rounds, edited: 9_999, ..one_task }]
            }
            Topic::History => {
                vec![scenario(lifecycle, &[CREATE, STATUS, MERGE, CLEANUP], &[Plain, Tuned, Wire, Cli], ROUNDS)]
            }
            Topic::Tasks => [(Kind::Crowd, LIST, ROUNDS), (Kind::Burst, BURST, 1)]
                .map(|(kind, step, rounds)| Scenario { tasks: 200, ..scenario(kind, &[step], &[Tuned, Wire], rounds) })
                .into(),
        };
        for Scenario { steps, who, .. } in &mut scenarios {
            who.retain(|who| steps.iter().any(|step| takes_part(*who, *step)));
        }
        scenarios.retain(|scenario| !scenario.who.is_empty());
        scenarios
    }
}

pub fn takes_part(who: Who, step: Step) -> bool {
    match step {
        FOOTPRINT => who == Wire,
        FORECAST => who.is_ours(),
        _ => who != TunedFsync || step == MERGE,
    }
}

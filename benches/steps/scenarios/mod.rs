//! Takes the contenders through the steps, in turns.

mod burst;
mod crowd;
mod footprint;
mod lifecycle;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use crate::contenders::{Contender, Setup, Task, Who};
use crate::inputs::Input;
use crate::plan::{Kind, Scenario, takes_part};
use crate::process::{cores, git, side_by_side};
use crate::report::Table;
use crate::steps::Step;
use crate::world::{World, edit};
use crate::{Result, quiet};

/// Runs the scenarios of one table, with a clone under `folder` for each contender.
pub fn run(input: &Input, scenarios: &[Scenario], folder: &Path) -> Result<Table> {
    let mut everyone = Who::ALL.to_vec();
    everyone.retain(|who| scenarios.iter().any(|scenario| scenario.who.contains(who)));
    let worlds = side_by_side(&everyone, cores(), |who| World::clone_into(&folder.join(who.name()), input))?;
    quiet::outlast_second_of(SystemTime::now());
    side_by_side(&worlds, cores(), |world| refresh_index(&world.repo))?;

    let (worlds_by_who, mut table) = (everyone.into_iter().zip(worlds.iter()).collect(), Table::default());
    for scenario in scenarios {
        let started = Instant::now();
        let worlds = &worlds_by_who;
        let mut field = Field { input, scenario, worlds, table: &mut table, entrants: Vec::new(), round: 0 };
        match scenario.kind {
            Kind::Lifecycle(create) => lifecycle::run(&mut field, create),
            Kind::Crowd => crowd::run(&mut field),
            Kind::Burst => burst::run(&mut field),
        }?;
        field.leave()?;
        let mut names: Vec<&str> = scenario.steps.iter().map(|step| step.name).collect();
        names.dedup();
        eprintln!("{}: {:.0?}", names.join(", "), started.elapsed());
    }
    side_by_side(&worlds, cores(), |world| Ok(std::fs::remove_dir_all(&world.repo)?))?;
    Ok(table)
}

/// Ends the index's racy state and fills its untracked cache, where that is on.
fn refresh_index(checkout: &Path) -> Result {
    git(checkout, &["status", "--porcelain"]).map(drop)
}

struct Entrant<'a> {
    who: Who,
    world: &'a World,
    tool: Box<dyn Contender>,
    tasks: Vec<Task>,
}

impl Entrant<'_> {
    fn time<T>(&mut self, step: impl FnOnce(&mut dyn Contender, &[Task]) -> Result<T>) -> Result<(T, Duration)> {
        let started = Instant::now();
        let result = step(self.tool.as_mut(), &self.tasks)?;
        let elapsed = started.elapsed();
        Ok((result, self.tool.own_timing().unwrap_or(elapsed)))
    }

    /// The peers get their new indexes refreshed for free. We have to see to that ourselves.
    fn refresh_if_peer(&mut self) -> Result {
        if !self.who.is_ours() {
            side_by_side(&self.tasks, cores(), |task| refresh_index(&task.path))?;
        }
        Ok(())
    }

    /// Lands one task, which starts our spares and makes the integration branch that the peers begin with.
    fn first_use(&mut self) -> Result {
        if self.who.is_ours() {
            let tasks = self.tool.create(&["first-use".into()])?;
            edit(&tasks[0].path, &["first-use.md".into()])?;
            self.tool.merge(&tasks)?;
            self.tool.cleanup(&tasks)?;
            self.tool.finish_background()?;
        }
        Ok(())
    }
}

struct Field<'a> {
    input: &'a Input,
    scenario: &'a Scenario,
    worlds: &'a BTreeMap<Who, &'a World>,
    table: &'a mut Table,
    entrants: Vec<Entrant<'a>>,
    /// Decides who goes first.
    round: usize,
}

impl<'a> Field<'a> {
    fn enter(&mut self, setup: Setup) -> Result {
        for &who in &self.scenario.who {
            let world = self.worlds[&who];
            self.entrants.push(Entrant { who, world, tool: who.start(world, setup)?, tasks: Vec::new() });
        }
        Ok(())
    }

    /// Stops the contenders and deletes what they made.
    fn leave(&mut self) -> Result {
        let worlds: Vec<&World> = self.entrants.drain(..).map(|entrant| entrant.world).collect();
        quiet::wait_for_rest()?;
        side_by_side(&worlds, cores(), |world| world.reset()).map(drop)
    }

    fn wants(&self, step: Step) -> bool {
        self.scenario.steps.contains(&step)
    }

    fn untimed(&mut self, mut work: impl FnMut(&mut Entrant<'a>) -> Result) -> Result {
        self.entrants.iter_mut().try_for_each(|entrant| work(entrant).map_err(blame(entrant.who, "preparing")))
    }

    /// Gives a turn to each contender that takes part in `step`, if the step is wanted.
    fn measure(&mut self, step: Step, turn: impl FnMut(&mut Entrant<'a>) -> Result<Duration>) -> Result {
        let wanted = self.wants(step);
        self.take_turns(step, |who| wanted && takes_part(who, step), turn)
    }

    /// A turn is the quiet pause, the step with its check, and the wait for the background work that it left.
    fn take_turns(
        &mut self,
        step: Step,
        has_turn: impl Fn(Who) -> bool,
        mut turn: impl FnMut(&mut Entrant<'a>) -> Result<Duration>,
    ) -> Result {
        let (wanted, count) = (self.wants(step), self.entrants.len());
        for place in 0..count {
            let entrant = &mut self.entrants[(self.round + place) % count];
            let who = entrant.who;
            if has_turn(who) {
                quiet::pause()?;
                let time = turn(entrant).map_err(blame(who, step.name))?;
                entrant.tool.finish_background().map_err(blame(who, step.name))?;
                if wanted && takes_part(who, step) {
                    self.table.record(step, self.scenario.tasks, who, time);
                }
            }
        }
        Ok(())
    }
}

fn blame(who: Who, doing: &str) -> impl Fn(crate::Error) -> crate::Error {
    move |cause| format!("{}, {doing}: {cause}", who.name()).into()
}

fn task_names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("task-{number}")).collect()
}

//! Many tasks at once: all created, all edited, all merged, all removed, and the background work done.

use std::time::Instant;

use super::{Field, task_names};
use crate::contenders::Setup;
use crate::steps::BURST;
use crate::world::{edit, with_new_file};
use crate::{Result, checks};

pub fn run(field: &mut Field) -> Result {
    let names = task_names(field.scenario.tasks);
    let edits: Vec<Vec<String>> = field.input.files_to_edit(0, names.len())?.chunks(1).map(with_new_file).collect();
    for round in 0..field.scenario.rounds {
        field.round = round;
        field.enter(Setup { spares: true, packages: false, most_tasks: names.len() })?;
        field.measure(BURST, |entrant| {
            let started = Instant::now();
            let tasks = entrant.tool.create(&names)?;
            tasks.iter().zip(&edits).try_for_each(|(task, files)| edit(&task.path, files))?;
            entrant.tool.merge(&tasks)?;
            entrant.tool.cleanup(&tasks)?;
            let time = entrant.tool.finish_background()? - started;
            checks::landed(entrant.world, &tasks[0].integration, "main", &edits.concat())?;
            tasks.iter().try_for_each(|task| checks::removed(entrant.world, task))?;
            Ok(time)
        })?;
        field.leave()?;
    }
    Ok(())
}

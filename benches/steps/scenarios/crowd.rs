//! Many live tasks: the list, the forecast, and what they cost the daemon.

use std::slice::from_ref;
use std::time::SystemTime;

use super::{Entrant, Field, footprint, task_names};
use crate::contenders::Setup;
use crate::steps::{FOOTPRINT, FORECAST, LIST, LONE_FORECAST};
use crate::world::edit;
use crate::{Result, checks, quiet};

pub fn run(field: &mut Field) -> Result {
    let (count, rounds) = (field.scenario.tasks, field.scenario.rounds);
    let files = field.input.files_to_edit(0, count)?;
    field.enter(Setup { spares: true, packages: false, most_tasks: count })?;
    field.untimed(|entrant| {
        entrant.first_use()?;
        entrant.tasks = entrant.tool.create(&task_names(count))?;
        entrant.tool.finish_background().map(drop)
    })?;
    quiet::outlast_second_of(SystemTime::now());
    field.untimed(Entrant::refresh_if_peer)?;

    for round in 0..rounds {
        field.round = round;
        field.measure(LIST, |entrant| {
            edit(&entrant.tasks[round % count].path, from_ref(&files[round % count]))?;
            let (flags, time) = entrant.time(|tool, tasks| tool.list(tasks))?;
            checks::listed(&entrant.tasks, flags)?;
            Ok(time)
        })?;
    }
    field.untimed(|entrant| {
        entrant.tasks.iter().zip(files).try_for_each(|(task, file)| edit(&task.path, from_ref(file)))
    })?;
    if field.wants(FORECAST) {
        ensure!(count >= 3, "the forecast needs TASKS of 3 or more");
        forecast(field, files)?;
    }
    if field.wants(FOOTPRINT) {
        footprint::run(field)?;
    }
    Ok(())
}

/// Task 0 overlaps nothing. Task 1 conflicts with the integration branch and shares a file with task 2.
fn forecast(field: &mut Field, files: &[String]) -> Result {
    field.untimed(|entrant| {
        edit(&entrant.tasks[1].path, &files[2..3])?;
        entrant.world.land_rival_change(&entrant.tasks[1].integration, &files[1])
    })?;
    for round in 0..field.scenario.rounds {
        field.round = round;
        field.measure(LONE_FORECAST, |entrant| {
            edit(&entrant.tasks[0].path, &files[..1])?;
            let (status, time) = entrant.time(|tool, tasks| tool.status(&tasks[0]))?;
            checks::status(&entrant.tasks[0], &status)?;
            ensure!(status.conflicts.is_empty() && status.overlaps.is_empty(), "a false forecast: {status:?}");
            Ok(time)
        })?;
        field.measure(FORECAST, |entrant| {
            edit(&entrant.tasks[1].path, &files[1..2])?;
            let (status, time) = entrant.time(|tool, tasks| tool.status(&tasks[1]))?;
            checks::status(&entrant.tasks[1], &status)?;
            checks::same("conflicts", status.conflicts, checks::real_conflicts(entrant.world, &entrant.tasks[1])?)?;
            checks::same("overlaps", &status.overlaps[..], from_ref(&entrant.tasks[2].id))?;
            Ok(time)
        })?;
    }
    Ok(())
}

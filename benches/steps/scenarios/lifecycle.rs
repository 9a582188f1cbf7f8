//! One task in each round: create, status, a conflict, a clean merge, cleanup.

use std::fs;
use std::slice::from_ref;
use std::time::{Instant, SystemTime};

use super::{Entrant, Field};
use crate::contenders::{Setup, Who};
use crate::steps::*;
use crate::world::{edit, with_new_file};
use crate::{Result, checks, quiet};

pub fn run(field: &mut Field, create_step: Step) -> Result {
    let scenario = field.scenario;
    let setup = Setup { spares: create_step == CREATE, packages: create_step == PROVISION, most_tasks: 1 };
    field.enter(setup)?;
    if setup.spares {
        field.untimed(Entrant::first_use)?;
    }
    if setup.packages {
        field.untimed(|entrant| entrant.world.install_packages())?;
    }
    for round in 0..scenario.rounds {
        field.round = round;
        create(field, create_step, format!("task-{round}"))?;
        if [STATUS, CONFLICT, MERGE, CLEANUP].into_iter().any(|step| field.wants(step)) {
            // Tasks start from `main`, so each needs files that no earlier one has landed.
            let (edited, needed) = (scenario.edited, scenario.edited + 1 + scenario.repeats);
            let (own, rivals) = field.input.files_to_edit(round * needed, needed)?.split_at(edited);
            work(field, &with_new_file(own), &rivals[0], &rivals[1..])?;
        }
        field.take_turns(
            CLEANUP,
            |_| true,
            |entrant| {
                let ((), time) = entrant.time(|tool, tasks| tool.cleanup(tasks))?;
                checks::removed(entrant.world, &entrant.tasks[0])?;
                Ok(time)
            },
        )?;
    }
    Ok(())
}

fn stock_spares(field: &mut Field) -> Result {
    field.untimed(|entrant| if entrant.who == Who::TunedFsync { Ok(()) } else { entrant.tool.stock_spare() })
}

fn create(field: &mut Field, step: Step, name: String) -> Result {
    stock_spares(field)?;
    field.take_turns(
        step,
        |_| true,
        |entrant| {
            let time;
            (entrant.tasks, time) = entrant.time(|tool, _| tool.create(from_ref(&name)))?;
            checks::created(entrant.world, &entrant.tasks[0])?;
            if step == PROVISION {
                checks::provisioned(entrant.world, &entrant.tasks[0])?;
            }
            Ok(time)
        },
    )?;
    quiet::outlast_second_of(SystemTime::now());
    field.measure(if step == CREATE { FIRST_STATUS } else { COLD_FIRST_STATUS }, |entrant| {
        let started = Instant::now();
        checks::same("changes in a new task", checks::changes(&entrant.tasks[0].path)?, Vec::new())?;
        Ok(started.elapsed())
    })?;
    field.untimed(Entrant::refresh_if_peer)
}

/// `contested` is changed on both sides. Each of `elsewhere` is changed on the integration branch before one merge.
fn work(field: &mut Field, files: &[String], contested: &String, elsewhere: &[String]) -> Result {
    for _ in 0..field.scenario.repeats {
        field.measure(STATUS, |entrant| {
            edit(&entrant.tasks[0].path, files)?;
            let (status, time) = entrant.time(|tool, tasks| tool.status(&tasks[0]))?;
            checks::status(&entrant.tasks[0], &status)?;
            Ok(time)
        })?;
    }
    if field.wants(CONFLICT) {
        conflict(field, contested)?;
    }
    let merges = if field.wants(MERGE) { elsewhere.len() } else { 1 };
    for (repeat, rival_file) in elsewhere.iter().take(merges).enumerate() {
        field.untimed(|entrant| entrant.world.land_rival_change(&entrant.tasks[0].integration, rival_file))?;
        // Plain git needs a whole checkout for each merge.
        field.take_turns(
            MERGE,
            |who| repeat == 0 || who != Who::Plain,
            |entrant| {
                let before = entrant.world.git(&["rev-parse", &entrant.tasks[0].integration])?;
                edit(&entrant.tasks[0].path, files)?;
                let ((), time) = entrant.time(|tool, tasks| tool.merge(tasks))?;
                checks::merged(entrant.world, &entrant.tasks[0], &before, files)?;
                Ok(time)
            },
        )?;
    }
    Ok(())
}

fn conflict(field: &mut Field, file: &String) -> Result {
    field.untimed(|entrant| entrant.world.land_rival_change(&entrant.tasks[0].integration, file))?;
    stock_spares(field)?;
    field.measure(CONFLICT, |entrant| {
        let path = entrant.tasks[0].path.join(file);
        let original = fs::read(&path)?;
        edit(&entrant.tasks[0].path, from_ref(file))?;
        let (scene, time) = entrant.time(|tool, tasks| tool.merge_to_scene(&tasks[0]))?;
        checks::conflicted(&scene, file)?;
        // The task gives way, so that its next merge is clean.
        entrant.tool.drop_scene(&scene)?;
        fs::write(path, original)?;
        Ok(time)
    })
}

//! `make bench`: times each step of a task's life, beside git and worktrunk.
//! `docs/performance.md` has the method and the variables that select what runs.

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}

mod checks;
mod contenders;
mod generate;
mod inputs;
mod plan;
mod process;
mod quiet;
mod report;
mod scenarios;
mod steps;
mod world;

use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use inputs::{Input, WORKTRUNK_VERSION};
use process::{Run, command, cores, git, project};

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T = (), E = Error> = std::result::Result<T, E>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The benchmark stopped: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result {
    let (plan, started) = (plan::Plan::from_env()?, Instant::now());
    let sections = plan.sections();
    ensure!(!sections.is_empty(), "none of these CONTENDERS takes part in these STEPS");
    quiet::adopt_orphans()?;

    fs::create_dir_all(project("target/bench"))?;
    let lock = File::create(project("target/bench/lock"))?;
    lock.try_lock().map_err(|_| "another run is under way, and each would slow the other. Wait for it to end.")?;
    // A run that failed has left its files for inspection.
    let scratch = project("target/bench").canonicalize()?.join("scratch");
    if scratch.exists() {
        fs::remove_dir_all(&scratch)?;
    }
    fs::create_dir(&scratch)?;

    print_machine(&scratch)?;
    let mut misses = 0;
    for (number, section) in sections.iter().enumerate() {
        let input = Input::open(&section.source, &scratch)?;
        let scenarios = plan.scenarios(section.topic, input.files);
        let table = scenarios::run(&input, &scenarios, &scratch.join(number.to_string()))?;
        println!("## {}, with {} tracked files\n", section.title, report::grouped(input.files));
        misses += table.print(section.topic);
    }
    fs::remove_dir_all(scratch)?;
    println!("Targets missed: {misses}. The run took {:.0?}.", started.elapsed());
    Ok(())
}

fn print_machine(scratch: &Path) -> Result {
    let ours = command(contenders::binary()?, scratch).arg("--version").run()?;
    let file_system = command("df", scratch).args(["--output=fstype", "."]).run()?;
    let load = fs::read_to_string("/proc/loadavg")?;
    println!(
        "{ours}, {}, worktrunk {WORKTRUNK_VERSION}; {} cores, {}, load {} at the start.",
        git(scratch, &["--version"])?,
        cores(),
        file_system.lines().last().unwrap_or_default(),
        load.split(' ').next().unwrap_or_default(),
    );
    println!(
        "Medians in ms. In brackets, how many times faster than the target's peer; for the CLI, than worktrunk.\n"
    );
    Ok(())
}

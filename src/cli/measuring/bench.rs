//! `tfsession bench`

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::comparison::{Comparison, Row, figures};
use super::rig::Rig;
use super::{end_interrupted, table, workload};
use crate::base::{Code, Diagnostic, Sources, source};
use crate::cli::compiling::compile;
use crate::cli::options::{Listing, Variables};
use crate::cli::{Console, Outcome, inputs};
use crate::compiler::driver::{MachineChoice, Profiles};
use crate::system::{System, atomic};
use crate::tools::measure::proto::{Observation, Timing};
use crate::tools::measure::statistics::{FEWEST_ROUNDS, Goal, Speedup};
use crate::tools::measure::timeline::{self, Step};
use crate::tools::measure::{self, Failure, Lab, Launch, Limits, turns};

/// High, because each profile is one more chance of a false difference.
const CONFIDENCE: f64 = 0.99;
const MOST_ROUNDS: usize = 1000;
const SLOWEST_OPS: usize = 8;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfsession bench sessions.tfsession -p serve --model /models/resnet"
)]
pub struct Arguments {
    /// The source [default: the only .tfsession file here; with none, the default is measured alone]
    file: Option<PathBuf>,

    /// A profile; repeatable [default: all that are not abstract]
    #[arg(short, long, value_name = "NAME")]
    profile: Vec<String>,

    #[command(flatten)]
    variables: Variables,

    /// How long to measure for
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = workload::duration)]
    budget: Duration,

    /// Write one step of each profile as a timeline for Perfetto, and print the slowest ops
    #[arg(long, value_name = "FILE", value_parser = trace_file)]
    trace: Option<PathBuf>,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,

    #[command(flatten)]
    workload: workload::Options,
}

/// One profile, or the default.
#[derive(Default)]
struct Entry {
    profile: Option<String>,
    launch: Launch,
    /// What its first trial saw.
    seen: Option<Observation>,
}

struct Bench<'a> {
    rig: &'a mut Rig,
    entries: &'a mut [Entry],
    /// Whether the next round is to record a step.
    traces: bool,
}

impl Lab for Bench<'_> {
    type Entry = usize;

    fn elapsed(&self) -> Duration {
        self.rig.elapsed()
    }

    fn round(&mut self, places: &[usize], limits: Limits) -> Vec<Result<Timing, Failure>> {
        let launches = Vec::from_iter(places.iter().map(|&place| &self.entries[place].launch));
        let outcomes = self.rig.round(&launches, std::mem::take(&mut self.traces), limits);
        let keep = |(outcome, &place): (Result<Observation, _>, &usize)| {
            let mut observation = outcome?;
            let timing = observation.timing.take().unwrap_or_default();
            self.entries[place].seen.get_or_insert(observation);
            Ok(timing)
        };
        outcomes.into_iter().zip(places).map(keep).collect()
    }
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let file = match (&arguments.file, &arguments.profile[..]) {
        (None, []) => inputs::one_if_any()?,
        (file, _) => Some(inputs::one(file.clone())?),
    };
    let mut rig = Rig::new(&arguments.workload, arguments.budget)?;
    let mut entries = vec![Entry::default()];
    if let Some(file) = file {
        entries.extend(profiles(file, &arguments, &rig, console)?);
    }

    rig.begin(console);
    let (places, until) = (Vec::from_iter(0..entries.len()), rig.deadline());
    let mut lab = Bench { rig: &mut rig, entries: &mut entries, traces: arguments.trace.is_some() };
    let turns = turns::take(&mut lab, &places, MOST_ROUNDS, until, &mut fastrand::Rng::new());
    rig.finish();

    let failures = entries.iter().zip(&turns.results).map(|(entry, result)| {
        result.as_ref().err().map(|failure| rig.explain(failure, &entry.subject()))
    });
    let failures: Vec<_> = failures.collect();
    if failures.iter().all(Option::is_some) {
        // It is the model or the library that is at fault, so once is enough to say it.
        return console.report(failures.into_iter().flatten().take(1), &Sources::default());
    }
    if turns.rounds < FEWEST_ROUNDS && turns.was_interrupted {
        console.note("interrupted before there were enough trials to compare");
        end_interrupted();
    } else if turns.rounds < FEWEST_ROUNDS {
        let needed = turns.round * (2 * FEWEST_ROUNDS as u32);
        let errors =
            failures.into_iter().flatten().chain([measure::budget_too_short(rig.budget, needed)]);
        return console.report(errors, &Sources::default());
    }

    let goal = Goal::for_clients(rig.clients);
    let steps: Vec<_> = entries.iter().map(|it| Step::read(&it.seen.as_ref()?.trace)).collect();
    let rows = places.iter().map(|&place| {
        let seen = entries[place].seen.take().unwrap_or_default();
        let timings = turns.results[place].as_deref();
        let speedup = timings.ok().zip(turns.results[0].as_deref().ok()).and_then(|(own, base)| {
            if place == 0 { Some(Speedup::NONE) } else { Speedup::of(own, base, goal, CONFIDENCE) }
        });
        Row {
            profile: entries[place].profile.clone(),
            devices: seen.devices,
            threads: seen.threads,
            slowest_ops: steps[place]
                .as_ref()
                .map(|it| it.slowest(SLOWEST_OPS))
                .unwrap_or_default(),
            error: failures[place].as_ref().map(|error| error.message.clone()),
            ..timings.map(|timings| figures(timings, speedup)).unwrap_or_default()
        }
    });
    let comparison = Comparison {
        results: rows.collect(),
        tensorflow: rig.library.version.clone(),
        library: rig.library.path.display().to_string(),
        signature: rig.signature.name.clone(),
        inputs: rig.inputs.clone(),
        clients: rig.clients,
        goal,
        rounds: turns.rounds,
        confidence: CONFIDENCE,
    };
    match arguments.format {
        Listing::Human => console.print(&table::report(&rig.description(), &comparison))?,
        Listing::Json => console.print_json(&comparison)?,
    }
    let mut problems: Vec<_> = failures.into_iter().flatten().collect();
    if let Some(path) = &arguments.trace {
        problems.extend(write_trace(path, &comparison.results, &steps, console));
    }
    let outcome = console.report(problems, &Sources::default());
    if turns.was_interrupted { end_interrupted() } else { outcome }
}

/// Someone who takes `--trace` for a switch must not lose their source.
fn trace_file(path: &str) -> Result<PathBuf, &'static str> {
    let path = Some(PathBuf::from(path)).filter(|path| !source::is_source(path));
    path.ok_or("that is a source: name the timeline to write, such as `step.json`")
}

fn profiles(
    file: PathBuf,
    arguments: &Arguments,
    rig: &Rig,
    console: &Console,
) -> Outcome<Vec<Entry>> {
    let names = arguments.profile.clone();
    let profiles = if names.is_empty() { Profiles::All } else { Profiles::Named(names) };
    let request =
        rig.request(arguments.variables.request(profiles, vec![MachineChoice::Live], console));
    let run = compile(&System::default(), &[file], &request, console, |output, report| {
        Launch::of(&output, report)
    });
    let entries = run.products(console)?.into_iter().map(|(compiled, launch)| Entry {
        profile: Some(run.project.name_of(compiled).to_owned()),
        launch: launch.clone(),
        seen: None,
    });
    Ok(entries.collect())
}

impl Entry {
    fn subject(&self) -> String {
        super::subject(self.profile.as_deref())
    }
}

/// Gives what went wrong.
fn write_trace(
    path: &Path,
    rows: &[Row],
    steps: &[Option<Step>],
    console: &Console,
) -> Vec<Diagnostic> {
    let untraced =
        rows.iter().zip(steps).filter(|(row, step)| row.error.is_none() && step.is_none());
    let untraced = untraced.map(|(row, _)| {
        let subject = super::subject(row.profile.as_deref());
        Code::NotTraced
            .error(format!("under {subject}, TensorFlow recorded no op, so the timeline lacks it"))
    });
    let mut problems: Vec<_> = untraced.collect();
    let traced =
        rows.iter().zip(steps).filter_map(|(row, step)| Some((table::title(row), step.as_ref()?)));
    let json = format!("{}\n", timeline::chrome_trace(traced));
    match atomic::write(path, json.as_bytes(), atomic::Access::Shared) {
        Ok(_) => console.note(&format!("wrote {}, which Perfetto opens", path.display())),
        Err(error) => problems.push(error),
    }
    problems
}

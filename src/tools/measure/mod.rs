//! How a model's speed is measured. The trials themselves are behind [`Lab`], so that all of this
//! also runs on made-up machines.

pub mod answers;
pub mod inputs;
mod npz;
pub mod signature;
pub mod statistics;
mod tensor;
pub mod timeline;
pub mod turns;
mod warmup;

use std::time::Duration;

// The generated `recorded` looks for the types that it imports here.
use crate::tensorflow::saved_model::proto as saved_model;
use proto::{Refusal, Stage, Timing};

use crate::base::{Code, Diagnostic, Report, Reported};
use crate::compiler::check::Output;
use crate::compiler::emit::launch;

/// The types generated from `proto/trial.proto`.
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/trial.rs"));
}

/// The types generated from `proto/recorded.proto`.
mod recorded {
    include!(concat!(env!("OUT_DIR"), "/recorded.rs"));
}

/// Where trials are run.
pub trait Lab {
    /// What a trial tries.
    type Entry: Clone;

    /// How much of the budget is spent.
    fn elapsed(&self) -> Duration;

    /// Tries each entry once, in a fresh process, and as close together in time as it can.
    fn round(&mut self, entries: &[Self::Entry], limits: Limits) -> Vec<Result<Timing, Failure>>;
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long one trial may run for, without the time that it waits for the others.
    pub patience: Duration,
    /// For the whole round.
    pub time_left: Duration,
}

/// The environment of a trial. The default is that of TensorFlow's default config.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub variables: Vec<(String, String)>,
    /// The values that no message may quote.
    pub secrets: Vec<String>,
}

impl Launch {
    /// What `exec` would give a program.
    pub fn of(output: &Output<'_>, report: &mut Report) -> Result<Self, Reported> {
        let variables = launch::variables(output, report)?;
        let secrets = output.checked.environment.iter().filter(|it| it.is_secret);
        Ok(Self {
            variables: variables.into_iter().map(|it| (it.name, it.value)).collect(),
            secrets: secrets.map(|it| it.text.to_string()).filter(|it| !it.is_empty()).collect(),
        })
    }
}

impl proto::Observation {
    pub fn has_gpu(&self) -> bool {
        self.devices.iter().any(|name| name.contains("device:GPU"))
    }
}

/// Why a trial has no timing.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    Interrupted,
    /// The round's time ran out, which says nothing against this trial.
    OutOfTime,
    TimedOut(Duration),
    /// How the process ended, and its last words.
    Crashed(String),
    Refused(Refusal),
    WrongOutputs,
}

impl Failure {
    /// `subject` names the profile that was tried.
    pub fn diagnostic(&self, subject: &str) -> Diagnostic {
        let failed = |what: String| Code::TrialFailed.error(format!("under {subject}, {what}"));
        match self {
            Self::Interrupted | Self::OutOfTime => failed("the trial was interrupted".into()),
            Self::TimedOut(cap) => Code::TrialTimedOut
                .error(format!("under {subject}, a trial did not end within {cap:.1?}"))
                .help("either the model hangs, or it needs a longer `--budget`"),
            Self::Crashed(how) => failed(format!("the trial {how}"))
                .help("see whether a program of your own can run this model on this library"),
            Self::Refused(refusal) if refusal.stage() == Stage::LoadModel => Code::ModelNotLoaded
                .error(format!("under {subject}, the model fails to load: {}", refusal.message))
                .help(
                    "see that its folder is whole, and that this TensorFlow is as new as the one \
                     that saved it; `tfsession check --model` holds a profile against it",
                ),
            Self::Refused(refusal) => failed(format!("a step fails: {}", refusal.message))
                .help("if the model needs real values, give them with `--inputs FILE.npz`"),
            Self::WrongOutputs => failed("the outputs change from one trial to the next".into())
                .help("if the difference is small enough for you, allow it with `--tolerance`"),
        }
    }
}

/// The error for a budget that holds too few trials to conclude anything.
pub fn budget_too_short(budget: Duration, needed: Duration) -> Diagnostic {
    let needed = (needed.max(budget).as_secs() + 1).next_multiple_of(5);
    Code::BudgetTooShort
        .error(format!("a budget of {budget:?} is too short for one confirmed result"))
        .help(format!("give `--budget {needed}s` or more"))
}

//! `exec --wait`: whether to try a profile again, and when.

use std::time::{Duration, Instant};

use crate::base::Code;
use crate::cli::{Console, options};
use crate::compiler::driver::Compilation;
use crate::compiler::evaluate::trace::Input;
use crate::machine::{Access, Attribute};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// The errors that a busy GPU can cause.
const PASSING: [Code; 5] = [
    Code::NoMatchingDevice,
    Code::NotOneGpu,
    Code::RequirementFailed,
    Code::InvalidGpuMemory,
    Code::UnusableGpu,
];

/// Reads `forever`, or a duration as a profile writes one.
pub fn patience(text: &str) -> Result<Duration, &'static str> {
    if text == "forever" { Ok(Duration::MAX) } else { options::duration(text) }
}

pub struct Queue {
    patience: Duration,
    since: Instant,
    /// `None` before the first.
    pause: Option<Duration>,
}

impl Queue {
    pub fn new(patience: Duration) -> Self {
        Self { patience, since: Instant::now(), pause: None }
    }

    /// The pause before the next try, or `None` if this compile is the last.
    pub fn pause_after<T>(
        &mut self,
        tried: &Compilation<T>,
        console: &Console,
    ) -> Option<Duration> {
        let cause = &tried.verdict.as_ref().err().filter(|_| may_pass(tried))?.error().message;
        let left = self.patience.saturating_sub(self.since.elapsed());
        if left.is_zero() {
            if self.pause.is_some() {
                console.note("the time given to `--wait` has run out");
            }
            return None;
        }
        if self.pause.is_none() {
            console.note(&format!("waiting: {cause}"));
        }
        self.pause = Some(self.pause.map_or(FIRST_PAUSE, |last| LONGEST_PAUSE.min(last * 2)));
        self.pause.min(Some(left))
    }
}

/// Whether each error could go away as other jobs end.
fn may_pass<T>(tried: &Compilation<T>) -> bool {
    let [result] = &tried.results[..] else { return false };
    let is_taken = || {
        let gpus = result.machine.gpus().unwrap_or_default();
        gpus.iter().any(|gpu| gpu.access == Access::Taken)
    };
    let changes = |input: &Input| match input {
        Input::Attribute(Attribute::Free | Attribute::Utilization) => true,
        Input::Gpus => is_taken(),
        _ => false,
    };
    let mut errors = tried.diagnostics.iter().filter(|it| it.is_error());
    result.machine.name().is_none()
        && errors.all(|error| PASSING.contains(&error.code))
        && result.inputs.iter().any(changes)
}

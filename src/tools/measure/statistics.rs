//! From noisy trials to a speed-up that can be trusted.

use distrs::StudentsT;
use libm::{exp, log, log10};
use serde::Serialize;

use super::proto::Timing;

/// Fewer pairs of trials than this say next to nothing about their own spread.
pub const FEWEST_ROUNDS: usize = 3;

/// What counts as faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Latency,
    Throughput,
}

impl Goal {
    pub const TABLE: [(Self, &str, &str); 2] = [
        (Self::Latency, "latency", "The lowest median latency"),
        (Self::Throughput, "throughput", "The most runs per second"),
    ];

    pub fn for_clients(clients: u32) -> Self {
        if clients == 1 { Self::Latency } else { Self::Throughput }
    }

    /// The logarithm of a trial's speed. Noise multiplies a speed, so it adds to this.
    pub fn score(self, timing: &Timing) -> f64 {
        match self {
            Self::Latency => -log(latency_ms([timing], 0.5)),
            Self::Throughput => log(timing.per_second),
        }
    }
}

/// How many times as fast, and the interval that holds the true figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speedup {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

impl Speedup {
    pub const NONE: Self = Self { ratio: 1.0, low: 1.0, high: 1.0 };

    /// Compares trials that were taken in turn, each with its partner, so that whatever slowed
    /// both cancels out.
    ///
    /// A process keeps its luck, so a whole trial is one sample, however many steps it ran. The
    /// interval is Tukey and McLaughlin's for a trimmed mean, which one disturbed trial cannot
    /// move far.
    pub fn of(tried: &[Timing], base: &[Timing], goal: Goal, confidence: f64) -> Option<Self> {
        let pairs = tried.iter().zip(base);
        let mut gains: Vec<f64> = pairs.map(|(a, b)| goal.score(a) - goal.score(b)).collect();
        if gains.len() < FEWEST_ROUNDS {
            return None;
        }
        gains.sort_by(f64::total_cmp);
        let trimmed = (gains.len() - 2) / 5;
        let kept = &gains[trimmed..gains.len() - trimmed];
        let clamped = gains.iter().map(|gain| gain.clamp(kept[0], kept[kept.len() - 1]));
        let freedom = (kept.len() - 1) as f64;
        let variance = sum_of_squares(&Vec::from_iter(clamped)) / freedom / kept.len() as f64;
        let margin = StudentsT::ppf(0.5 + confidence / 2.0, freedom) * variance.sqrt();
        let gain = mean(kept);
        Some(Self { ratio: exp(gain), low: exp(gain - margin), high: exp(gain + margin) })
    }

    pub fn is_a_difference(self) -> bool {
        self.low > 1.0 || self.high < 1.0
    }
}

/// The latency that a share of all these trials' steps stayed within.
pub fn latency_ms<'a>(timings: impl IntoIterator<Item = &'a Timing>, share: f64) -> f64 {
    let steps = timings.into_iter().flat_map(|timing| &timing.latencies_ms);
    quantile(steps.map(|&ms| ms.into()).collect(), share)
}

/// The median of one figure over several trials.
pub fn typical(timings: &[Timing], figure: impl Fn(&Timing) -> f64) -> f64 {
    quantile(timings.iter().map(figure).collect(), 0.5)
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = (values.len() as f64 * share).ceil() as usize;
    *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Of the distances from the mean.
fn sum_of_squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// A figure to three digits, or more if it is whole: `0.0438`, `15.4`, `22955`.
pub fn rounded(figure: f64) -> String {
    let decimals = (2.0 - log10(figure).floor()).clamp(0.0, 6.0);
    format!("{figure:.*}", decimals as usize)
}

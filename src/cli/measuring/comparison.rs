//! What `bench` has measured. `--format json` prints these types as they stand.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::tools::measure::proto::Timing;
use crate::tools::measure::statistics::{Goal, Speedup, latency_ms, typical};
use crate::tools::measure::timeline::Op;

#[derive(Serialize)]
pub struct Comparison {
    pub tensorflow: String,
    pub library: String,
    pub signature: String,
    pub inputs: String,
    pub clients: u32,
    pub goal: Goal,
    pub rounds: usize,
    pub confidence: f64,
    /// TensorFlow's default first.
    pub results: Vec<Row>,
}

/// A profile that failed has an `error`, and no figures.
#[derive(Default, Serialize)]
pub struct Row {
    pub profile: Option<String>,
    pub load_ms: Option<f64>,
    pub first_step_ms: Option<f64>,
    pub median_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub per_second: Option<f64>,
    pub peak_memory_bytes: Option<u64>,
    pub speedup: Option<f64>,
    pub speedup_low: Option<f64>,
    pub speedup_high: Option<f64>,
    pub devices: Vec<String>,
    pub threads: BTreeMap<String, u32>,
    pub slowest_ops: Vec<Op>,
    pub error: Option<String>,
}

/// A row with nothing but its figures.
pub fn figures(timings: &[Timing], speedup: Option<Speedup>) -> Row {
    Row {
        load_ms: Some(typical(timings, |it| it.load_ms)),
        first_step_ms: Some(typical(timings, |it| it.first_step_ms)),
        median_ms: Some(typical(timings, |it| latency_ms([it], 0.5))),
        p99_ms: Some(latency_ms(timings, 0.99)),
        per_second: Some(typical(timings, |it| it.per_second)),
        peak_memory_bytes: timings.iter().filter_map(|it| it.peak_memory_bytes).max(),
        speedup: speedup.map(|it| it.ratio),
        speedup_low: speedup.map(|it| it.low),
        speedup_high: speedup.map(|it| it.high),
        ..Row::default()
    }
}

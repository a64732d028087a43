//! What `bench` prints for people.

use super::comparison::{Comparison, Row};
use crate::base::{Bytes, words};
use crate::cli::columns::table;
use crate::tensorflow::saved_model::escaped;
use crate::tools::measure::statistics::{Goal, Speedup, rounded};

const LONGEST_BAR: f64 = 16.0;

pub fn report(description: &[String], comparison: &Comparison) -> String {
    let Comparison { library, rounds, confidence, goal, results, .. } = comparison;
    let measure = match goal {
        Goal::Latency => "median latency",
        Goal::Throughput => "runs per second",
    };
    let mut parts = vec![
        format!("{}\nLibrary: {library}", description.join("\n")),
        figures(results),
        format!(
            "Each had {rounds} trials, taken in turn. A speed-up is in {measure}, with its {}% interval.",
            confidence * 100.0
        ),
        effects(results),
    ];
    parts.extend(results.iter().filter(|row| !row.slowest_ops.is_empty()).map(slowest_ops));
    parts.join("\n\n") + "\n"
}

/// No profile's name has brackets.
pub fn title(row: &Row) -> &str {
    row.profile.as_deref().unwrap_or("(default)")
}

fn figures(rows: &[Row]) -> String {
    let fastest = rows.iter().filter_map(|row| row.speedup).fold(1.0, f64::max);
    let cells = rows.iter().map(|row| {
        let times = [row.load_ms, row.first_step_ms, row.median_ms, row.p99_ms];
        let mut cells = vec![title(row).to_owned()];
        cells
            .extend(times.map(|ms| ms.map(|ms| format!("{} ms", rounded(ms))).unwrap_or_default()));
        cells.extend([
            row.per_second.map(rounded).unwrap_or_default(),
            row.peak_memory_bytes.map(|bytes| Bytes(bytes).to_string()).unwrap_or_default(),
            row.speedup
                .map(|it| "█".repeat((it / fastest * LONGEST_BAR).ceil() as usize))
                .unwrap_or_default(),
            verdict(row),
        ]);
        cells
    });
    let header =
        ["profile", "load", "first step", "median", "p99", "runs/s", "memory", "speed-up", ""];
    table(&header, 1..7, cells)
}

fn verdict(row: &Row) -> String {
    let (Some(ratio), Some(low), Some(high)) = (row.speedup, row.speedup_low, row.speedup_high)
    else {
        return if row.error.is_some() { "failed" } else { "" }.to_owned();
    };
    match (&row.profile, Speedup { ratio, low, high }.is_a_difference()) {
        (None, _) => String::new(),
        (_, true) => format!("{ratio:.2}× ({low:.2} to {high:.2})"),
        (_, false) => format!("no difference ({low:.2} to {high:.2})"),
    }
}

fn effects(rows: &[Row]) -> String {
    let cells = rows.iter().filter(|row| row.error.is_none()).map(|row| {
        let devices = row.devices.iter().map(|name| name.rsplit("device:").next().unwrap_or(name));
        let kinds = row.threads.iter().map(|(name, count)| format!("{count} {}", escaped(name)));
        let threads = match row.threads.values().sum::<u32>() {
            0 => if cfg!(target_os = "linux") { "none" } else { "unknown" }.to_owned(),
            total => format!("{total}: {}", words::few(kinds, "and", 6)),
        };
        vec![title(row).to_owned(), escaped(&Vec::from_iter(devices).join(", ")), threads]
    });
    table(&["profile", "devices", "threads started"], 0..0, cells)
}

fn slowest_ops(row: &Row) -> String {
    let cells = row.slowest_ops.iter().map(|op| {
        let (time, share) =
            (format!("{} us", op.microseconds), format!("{:.0}%", op.share * 100.0));
        vec![time, share, op.runs.to_string(), escaped(&op.op), escaped(&op.node)]
    });
    let ops = table(&["time", "share", "runs", "op", "node"], 0..3, cells);
    format!("The slowest ops of {}:\n{ops}", title(row))
}

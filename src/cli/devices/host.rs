//! The lines about the host and its CPUs.

use crate::base::words;
use crate::machine::{Fact, FactValue, Machine};
use crate::system::hardware::LiveMachine;

/// The features that decide which of TensorFlow's CPU kernels and precisions pay off.
const NOTABLE_FEATURES: [&str; 15] = [
    "avx",
    "avx2",
    "fma",
    "avx_vnni",
    "avx512f",
    "avx512_vnni",
    "avx512_bf16",
    "amx_bf16",
    "amx_int8",
    "amx_fp16",
    "asimd",
    "bf16",
    "i8mm",
    "sve",
    "sve2",
];

/// One line for each fact that the machine offers, under the name that a profile reads.
pub fn describe(machine: &dyn Machine, live: Option<&LiveMachine>) -> String {
    let line = |fact: Fact| {
        let value = match machine.fact(fact)? {
            FactValue::Count(count) if fact == Fact::CpuCount => {
                let reason = live.map(|live| live.cpu_limits().reason(live.count(Fact::HostCpus)));
                format!("{count} ({})", reason.as_deref().unwrap_or("as the machine file says"))
            }
            FactValue::Count(count) => count.to_string(),
            FactValue::Size(size) => size.to_string(),
            FactValue::Text(text) | FactValue::Decimal(text) => text,
            FactValue::Words(features) => notable(&features),
        };
        Some(format!("{:16}{value}\n", fact.name()))
    };
    Fact::all().filter_map(line).collect()
}

fn notable(features: &[String]) -> String {
    let shown = features.iter().map(String::as_str).filter(|it| NOTABLE_FEATURES.contains(it));
    let shown: Vec<&str> = shown.collect();
    match features.len() - shown.len() {
        all if shown.is_empty() => words::count(all, "feature"),
        0 => shown.join(" "),
        more => format!("{} and {more} more", shown.join(" ")),
    }
}

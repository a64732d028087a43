//! The lines about what this process shares: its rank, the GPUs left out, and the claims.

use crate::machine::rank::{Rank, RankFact};
use crate::machine::world::World;
use crate::machine::{Gpu, Machine, usable};
use crate::system::hardware::LiveMachine;

/// Under a launcher, each of `rank`'s facts and how it came about.
pub fn rank(machine: &dyn Machine, world: &dyn World) -> String {
    let variables = &|name: &str| world.text(name);
    let line = |name: &str, text: &str| format!("{name:16}{text}\n");
    match Rank::read(variables) {
        Ok(Rank { launcher: None, .. }) => return line("rank", "0 of 1 (no launcher)"),
        Err(error) => return line("rank", &error.message),
        Ok(_) => {}
    }
    let fact =
        |fact: RankFact| match fact.share(machine, variables, machine.least_multiprocessors()) {
            Ok(share) => line(fact.name(), &format!("{} ({})", share.part, share.reason)),
            Err(error) => line(fact.name(), &error.message),
        };
    RankFact::all().map(fact).collect()
}

/// Why `gpus` leaves out each GPU that it does.
pub fn left_out(machine: &dyn Machine) -> String {
    let (all, least) = (machine.gpus().unwrap_or_default(), machine.least_multiprocessors());
    let line =
        |gpu| Some(format!("`gpus` leaves out {gpu}: {}.\n", usable::left_out(gpu, all, least)?));
    paragraph(all.iter().filter_map(line).collect())
}

pub fn claims(gpus: &[&Gpu], live: &LiveMachine) -> String {
    let mut lines = String::new();
    for gpu in gpus {
        for claim in live.claims.on(gpu) {
            let (holder, bytes) = (claim.holder, claim.bytes);
            lines += &format!("Process {holder} has claimed {bytes} of GPU {}.\n", gpu.index);
        }
    }
    if let Some(fault) = gpus.first().and_then(|_| live.claims.fault()) {
        lines += &format!("Claims are not known: {fault}.\n");
    }
    paragraph(lines)
}

fn paragraph(lines: String) -> String {
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}

//! A rank's share of the GPUs.

use std::collections::BTreeSet;

use super::launcher::SRUN;
use super::{Part, Rank, Share, Variables};
use crate::base::{Code, Diagnostic, words};
use crate::machine::Gpu;

/// Whether the other ranks see this one's GPUs.
enum Sight {
    Common,
    /// With the variable that says so.
    Own(&'static str),
    Unclear(&'static str),
}

pub(super) fn share(
    rank: &Rank,
    gpus: &[&Gpu],
    variables: Variables<'_>,
) -> Result<Share, Diagnostic> {
    let (seen, ranks) = (words::count(gpus.len(), "GPU"), words::count(rank.count, "rank"));
    let each = gpus.len() / rank.count;
    let (run, how) = match sight(rank, gpus.len(), variables) {
        _ if rank.count == 1 || gpus.is_empty() => (gpus, "all that it sees".to_owned()),
        Sight::Own(sign) => (gpus, format!("its own, by {sign}")),
        Sight::Unclear(sign) => {
            let message = format!("cannot tell which ranks share the {seen} here, given `{sign}`");
            return Err(Code::UnknownShare.error(message).help(
                "start it with `srun --gpus-per-task=N`, or with `--gpu-bind=none` \
                 so that every rank sees them all",
            ));
        }
        Sight::Common if each == 0 => {
            let message = format!("there are more ranks than GPUs: {ranks} see {seen}");
            return Err(Code::UnknownShare.error(message).help(format!(
                "the count is from {rank}\nstart fewer ranks; if `CUDA_VISIBLE_DEVICES` already \
                 gives each its own, write `devices = gpus`; to share them, write \
                 `gpus[rank.index % gpus.count]`"
            )));
        }
        Sight::Common => {
            let how = format!("part {} of {seen} divided among {ranks}", rank.index);
            match gpus.len() % rank.count {
                0 => (&gpus[rank.index * each..][..each], how),
                over => (&gpus[rank.index * each..][..each], format!("{how}, {over} left over")),
            }
        }
    };
    let part = Part::Gpus(run.iter().map(|gpu| gpu.index).collect());
    Ok(Share { part, reason: format!("{how}; {rank}") })
}

/// Only `srun` gives out GPUs. A launcher inside one of its tasks passes them all on.
fn sight(rank: &Rank, seen: usize, variables: Variables<'_>) -> Sight {
    if !rank.is_under(&SRUN) {
        return Sight::Common;
    }
    let find = |names: [&'static str; 2], read: fn(&str) -> Option<&str>| {
        names.into_iter().find_map(|name| Some((name, read(&variables(name)?)?.to_owned())))
    };
    let bound = find(["SLURM_GPU_BIND", "SLURM_TRES_BIND"], gpu_binding);
    if let Some((sign, binding)) = bound {
        return match binding.split_once(':').unwrap_or((&binding, "")) {
            ("none", _) => Sight::Common,
            ("per_task", _) | ("single", "1") => Sight::Own(sign),
            ("map_gpu", list) if names_each_once(list, rank.count) => Sight::Own(sign),
            _ => Sight::Unclear(sign),
        };
    }
    let per_task = find(["SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK"], gpus_per_task);
    if let Some((sign, count)) = per_task {
        return match count.parse::<usize>() {
            Ok(count) if count == seen => Sight::Own(sign),
            // Slurm before 21.08 counts them for each task, but does not bind them.
            Ok(count) if count.checked_mul(rank.count) == Some(seen) => Sight::Common,
            _ => Sight::Unclear(sign),
        };
    }
    const ON_NODE: &str = "SLURM_GPUS_ON_NODE";
    match variables(ON_NODE).and_then(|count| count.parse::<usize>().ok()) {
        Some(on_node) if seen * rank.count == on_node => Sight::Own(ON_NODE),
        Some(on_node) if seen < on_node => Sight::Unclear(ON_NODE),
        _ => Sight::Common,
    }
}

/// Reads `closest`, `verbose,single:1` or `gres/nic:closest+gres/gpu:per_task:2`.
fn gpu_binding(text: &str) -> Option<&str> {
    let of_gpus =
        text.split('+').find_map(|it| it.trim_start_matches("gres/").strip_prefix("gpu:"));
    let binding = of_gpus.or((!text.starts_with("gres/")).then_some(text))?;
    Some(binding.trim_start_matches("verbose,"))
}

/// Reads `2`, `a100:2` or `cpu=8,gres/gpu:a100=2`.
fn gpus_per_task(text: &str) -> Option<&str> {
    let mut resources = text.split(',').filter(|it| !it.starts_with("cpu"));
    let gpus = resources.find(|it| !it.starts_with("gres") || it.contains("gpu"))?;
    gpus.rsplit([':', '=']).next()
}

fn names_each_once(list: &str, ranks: usize) -> bool {
    !list.contains('*') && BTreeSet::from_iter(list.split(',').take(ranks)).len() == ranks
}

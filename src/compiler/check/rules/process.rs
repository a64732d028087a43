//! Two sessions in one process. Either may be made first, so each rule holds for both orders.

use super::{Scope, Topic};
use crate::base::{Severity, Span, spelling, words};
use crate::compiler::check::footprint::{Device, Footprint, Pool, PoolName};
use crate::compiler::check::{Findings, Rule, Run};
use crate::machine::Machine;

pub const TOPIC: Topic = Topic {
    title: "Sessions in one process",
    scope: Scope::Always,
    rules: &[POOL_CLASH, GPU_CLASH, THREADS_OVERRIDDEN, MEMORY_OVERRIDDEN],
};

type Pair<'a> = [&'a Footprint; 2];

const POOL_CLASH: Rule = Rule {
    name: "shared-pool-clash",
    severity: Severity::Error,
    summary: "Two sessions of one process give a named pool two sizes",
    why: "A `global_name` belongs to the process, and each session must give it the same `num_threads` \
          as written. Otherwise the later one fails to load its SavedModel, or as a plain session \
          silently runs that pool's steps on the calling thread.",
    bad: "beside = \"other\"\nsession_inter_op_thread_pool = [{ global_name = \"io\", num_threads = 4 }]\n\n\
          [profile.other]\nsession_inter_op_thread_pool = [{ global_name = \"io\", num_threads = 2 }]",
    good: "beside = \"other\"\nsession_inter_op_thread_pool = [{ global_name = \"io\", num_threads = 2 }]\n\n\
           [profile.other]\nsession_inter_op_thread_pool = [{ global_name = \"io\", num_threads = 2 }]",
    run: Run::Pair(pool_clash),
};

fn pool_clash(pair: Pair<'_>, _: &dyn Machine, findings: &mut Findings) {
    for pools in shared_pools(pair).filter(|&pools| is_refused(pools)) {
        let sides = pools.map(|pool| (format!("has `num_threads = {}`", pool.written), pool.place));
        let lead = format!("TensorFlow cannot give {} two sizes in one process", title(pools[0]));
        let help = "give both the same `num_threads`, or give each its own name";
        flag(pair, &lead, sides, help, findings);
    }
}

const THREADS_OVERRIDDEN: Rule = Rule {
    name: "first-session-sets-threads",
    severity: Severity::Warning,
    summary: "Two sessions of one process ask for different thread counts",
    why: "The intra-op pool belongs to the process, and so does the inter-op pool of sessions that have \
          none of their own. The first session sizes each, even by leaving it at the default, and later \
          counts are ignored. A first session with a negative inter-op count leaves the others one thread.",
    bad: "beside = \"other\"\ninter_op_parallelism_threads = 4\n\n\
          [profile.other]\ninter_op_parallelism_threads = 2",
    good: "beside = \"other\"\ninter_op_parallelism_threads = 4\nuse_per_session_threads = true\n\n\
           [profile.other]\ninter_op_parallelism_threads = 2",
    run: Run::Pair(threads_overridden),
};

fn threads_overridden(pair: Pair<'_>, _: &dyn Machine, findings: &mut Findings) {
    for pools @ [ours, theirs] in shared_pools(pair) {
        // A variable that sizes one of the process's two pools does so for every session.
        let is_open = ours.written == 0 && theirs.written == 0 && !is_named(ours);
        if ours.threads == theirs.threads || is_open || is_refused(pools) {
            continue;
        }
        let sides = pools.map(|pool| {
            let verb = if pool.written > 0 { "asks for" } else { "leaves it at" };
            (format!("{verb} {}", words::count(pool.threads as usize, "thread")), pool.place)
        });
        let lead = format!("the first session of a process sizes {} for all", title(ours));
        let help = match ours.name {
            PoolName::IntraOp => {
                "give both the same `intra_op_parallelism_threads`; for a pool each, write \
                 `environment.TF_OVERRIDE_GLOBAL_THREADPOOL = 1`"
            }
            PoolName::InterOp => {
                "give both the same `inter_op_parallelism_threads`; for a pool of its own, give one \
                 `use_per_session_threads = true`"
            }
            PoolName::Global(_) => "give the pool the same `num_threads` in both",
        };
        flag(pair, &lead, sides, help, findings);
    }
}

fn shared_pools<'a>([ours, theirs]: Pair<'a>) -> impl Iterator<Item = [&'a Pool; 2]> {
    let paired =
        |pool: &'a Pool| Some([pool, theirs.pools.iter().find(|it| it.name == pool.name)?]);
    ours.pools.iter().filter_map(paired)
}

fn is_named(pool: &Pool) -> bool {
    matches!(pool.name, PoolName::Global(_))
}

fn is_refused([ours, theirs]: [&Pool; 2]) -> bool {
    is_named(ours) && ours.written != theirs.written
}

fn title(pool: &Pool) -> String {
    match &pool.name {
        PoolName::IntraOp => "the intra-op pool".to_owned(),
        PoolName::InterOp => "the inter-op pool".to_owned(),
        PoolName::Global(name) => format!("the pool {}", spelling::quoted(&words::clipped(name))),
    }
}

const GPU_CLASH: Rule = Rule {
    name: "gpu-mapping-clash",
    severity: Severity::Error,
    summary: "Two sessions of one process give one device name to two GPUs",
    why: "`/device:GPU:0` means one GPU for the whole process, and TensorFlow refuses a later session \
          that maps it to another. A profile that chooses no GPUs maps them all, in CUDA's order.",
    bad: "beside = \"other\"\ndevices = 2\n\n\
          [profile.other]\ndevices = 1",
    good: "beside = \"other\"\ndevices = [1, 2]\n\n\
           [profile.other]\ndevices = 1",
    run: Run::Pair(gpu_clash),
};

fn gpu_clash(pair @ [ours, theirs]: Pair<'_>, machine: &dyn Machine, findings: &mut Findings) {
    let mut shared = ours.shared_devices(theirs, machine).into_iter();
    let Some((number, devices)) = shared.find(|(_, [a, b])| !a.is_on_the_gpu_of(b)) else { return };
    let sides = [0, 1].map(|side| {
        (format!("makes it CUDA's GPU {}", devices[side].ordinal), pair[side].devices_place)
    });
    let lead =
        format!("TensorFlow would refuse two meanings of `/device:GPU:{number}` in one process");
    let help = "give both the same `devices`, and place each model on its own device; \
                a session that needs no GPU takes `devices = \"cpu\"`";
    flag(pair, &lead, sides, help, findings);
}

const MEMORY_OVERRIDDEN: Rule = Rule {
    name: "first-session-sets-memory",
    severity: Severity::Warning,
    summary: "Two sessions of one process give a GPU different memory limits",
    why: "Each device has one allocator for the whole process. The first session sets its limit and \
          whether it grows, and all the sessions then share that memory.",
    bad: "beside = \"other\"\ngpu_memory = 1GiB\n\n\
          [profile.other]\ngpu_memory = 512MiB",
    good: "beside = \"other\"\ngpu_memory = 1GiB\n\n\
           [profile.other]\ngpu_memory = 1GiB",
    run: Run::Pair(memory_overridden),
};

fn memory_overridden(
    pair @ [ours, theirs]: Pair<'_>,
    machine: &dyn Machine,
    findings: &mut Findings,
) {
    let differ =
        |[a, b]: &[Device; 2]| a.is_on_the_gpu_of(b) && (a.limit, a.grows) != (b.limit, b.grows);
    let mut shared = ours.shared_devices(theirs, machine).into_iter();
    let Some((number, devices)) = shared.find(|(_, devices)| differ(devices)) else { return };
    let sides = [0, 1].map(|side| {
        let Device { limit, grows, .. } = devices[side];
        let amount = limit.map_or("all that is free".to_owned(), |it| format!("{it}MiB"));
        let verb = if grows { "grows to" } else { "takes" };
        (format!("{verb} {amount}"), pair[side].memory_place)
    });
    let lead =
        format!("the first session of a process sets the memory of `/device:GPU:{number}` for all");
    let help = "give both the same settings, with room for both models; for a limit each, split \
                the GPU alike in both: `gpu_memory = [2GiB, 4GiB]`";
    flag(pair, &lead, sides, help, findings);
}

/// Each side is what that profile does, and where. The message has both, since a profile from an
/// earlier `load` has no place.
fn flag(
    pair: Pair<'_>,
    lead: &str,
    sides: [(String, Option<Span>); 2],
    help: &str,
    findings: &mut Findings,
) {
    let [ours, theirs] = [0, 1].map(|side| {
        let (Footprint { name, header, .. }, (deed, place)) = (pair[side], &sides[side]);
        let title = match header {
            None if side == 1 => format!("`{name}`, which this process loaded earlier,"),
            _ => format!("`{name}`"),
        };
        (format!("{title} {deed}"), place.or(*header), deed)
    });
    let message = format!("{lead}: {}, and {}", ours.0, theirs.0);
    findings.flag(ours.1, ours.2, message).also(theirs.1, theirs.2).help(help);
}

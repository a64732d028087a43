//! What a session settles for its whole process, and so for every other session in it.

use crate::tensorflow::changes::CALLER_MODE_SHRINKS_POOL;
use std::cell::Cell;

use serde::{Deserialize, Serialize};

use super::threads::{INTER_OP, INTRA_OP, Sizing};
use super::{Context, Findings, Output, Run, Subject, View, consumer, rules};
use crate::base::{Bytes, Diagnostic, Span};
use crate::compiler::evaluate::Evaluated;
use crate::language::program::Consumer;
use crate::machine::{Fact, Gpu, Machine, usable};
use crate::tensorflow::schema::field::thread_pool_option_proto::{GLOBAL_NAME, NUM_THREADS};
use crate::tensorflow::schema::field::{
    config_proto, gpu_options, gpu_options_experimental as experimental,
    gpu_options_experimental_virtual_devices::MEMORY_LIMIT_MB,
};
use crate::tensorflow::variables::{self, OWN_INTRA_OP_POOL};

/// It is plain data, so that a Python process can keep one from each `load` for the next. Its
/// places are lost on that way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Footprint {
    pub name: String,
    #[serde(skip)]
    pub header: Option<Span>,
    allowed: Vec<String>,
    pub pools: Vec<Pool>,
    /// `GPU:0` and on, or `None` for a profile that says nothing of GPUs and so loads no driver.
    devices: Option<Vec<Device>>,
    #[serde(skip)]
    pub devices_place: Option<Span>,
    #[serde(skip)]
    pub memory_place: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PoolName {
    IntraOp,
    InterOp,
    Global(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    pub name: PoolName,
    /// The count in the config, which is 0 where it leaves the size open.
    pub written: i64,
    /// The size that the pool gets if this session makes it.
    pub threads: i64,
    #[serde(skip)]
    pub place: Option<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    /// CUDA's number for the GPU, which `exec`'s mask changes, and its UUID, which stays.
    pub ordinal: usize,
    uuid: Option<String>,
    /// In mebibytes.
    pub limit: Option<u64>,
    pub grows: bool,
}

impl Device {
    fn on(gpu: &Gpu) -> Self {
        Self { ordinal: gpu.index, uuid: gpu.uuid.clone(), limit: None, grows: false }
    }

    pub fn is_on_the_gpu_of(&self, other: &Self) -> bool {
        self.uuid
            .as_ref()
            .zip(other.uuid.as_ref())
            .map_or(self.ordinal == other.ordinal, |(a, b)| a == b)
    }
}

impl Footprint {
    pub fn of(evaluated: &Evaluated, context: Context<'_>, name: &str, allowed: &[&str]) -> Self {
        let saw_failure = Cell::new(false);
        let written = Subject::new(evaluated, context, &saw_failure);
        let obeyed = consumer::obeyed(&written);
        let subject = written.obeying(obeyed.as_ref(), &saw_failure);
        let options = subject.config.get(config_proto::GPU_OPTIONS);
        let parts = options.get(gpu_options::EXPERIMENTAL).get(experimental::VIRTUAL_DEVICES);
        let [list, fraction, growth] = [
            gpu_options::VISIBLE_DEVICE_LIST,
            gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION,
            gpu_options::ALLOW_GROWTH,
        ]
        .map(|field| options.get(field));
        // A remote session's threads and devices are its server's.
        let is_remote = context.consumer == Consumer::Remote;
        let chooses = options.is_used() || subject.gpu_bound().is_some() || subject.refuses_gpus();
        Self {
            name: name.to_owned(),
            header: Some(context.profile),
            allowed: allowed.iter().map(|&rule| rule.to_owned()).collect(),
            pools: if is_remote { Vec::new() } else { pools(&subject) },
            devices: if is_remote { Some(Vec::new()) } else { chooses.then(|| devices(&subject)) },
            devices_place: list.span().or(parts.span()),
            memory_place: [parts, fraction, growth].into_iter().find_map(View::span),
        }
    }

    /// The devices that both sessions have under one name, each with its number.
    pub fn shared_devices(&self, other: &Self, machine: &dyn Machine) -> Vec<(usize, [Device; 2])> {
        let sides = [&self.devices, &other.devices];
        if sides.iter().all(|side| side.is_none())
            || sides.iter().any(|side| side.as_ref().is_some_and(Vec::is_empty))
        {
            return Vec::new();
        }
        let every_gpu = || {
            let all = Vec::from_iter(machine.gpus().unwrap_or_default());
            let least = machine.least_multiprocessors();
            let kept = all.iter().filter(|gpu| usable::skipped(gpu, &all, least).is_none());
            kept.map(|gpu| Device::on(gpu)).collect()
        };
        let [ours, theirs] = sides.map(|side| side.clone().unwrap_or_else(every_gpu));
        ours.into_iter().zip(theirs).map(<[_; 2]>::from).enumerate().collect()
    }

    /// What the rules find where the two share a process. Either profile can allow a rule.
    pub fn hold_against(&self, other: &Self, machine: &dyn Machine) -> Vec<Diagnostic> {
        let allows = |name| self.allowed.iter().chain(&other.allowed).any(|it| it == name);
        let mut found = Vec::new();
        for rule in rules::PROCESSES.rules.iter().filter(|rule| !allows(rule.name)) {
            let Run::Pair(run) = rule.run else { continue };
            let mut findings = Findings::new(rule, None);
            run([self, other], machine, &mut findings);
            found.extend(findings.into_found());
        }
        found
    }
}

impl Output<'_> {
    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.checked, self.context, self.name, self.allowed)
    }
}

fn pools(subject: &Subject<'_>) -> Vec<Pool> {
    let default = subject.context.machine.count(Fact::CpuVisible).unwrap_or(1) as i64;
    // A secret's count is left out, since no message may quote it.
    let size = |sizing: &Sizing| match subject.variable(sizing.variable.name) {
        Some(variable) if variable.is_secret && !subject.config.get(sizing.field).is_on() => None,
        _ => Some(Some(subject.threads(sizing)).filter(|&it| it > 0).unwrap_or(default)),
    };
    let pool = |name, count: View<'_>, threads: Option<i64>| {
        Some(Pool { name, written: count.int(), threads: threads?, place: count.place() })
    };
    let mut pools = Vec::new();
    if subject.seen_variable(&OWN_INTRA_OP_POOL).and_then(|it| variables::truth(&it)) != Some(true)
    {
        pools.extend(pool(PoolName::IntraOp, subject.intra(), size(&INTRA_OP)));
    }
    if subject.shares_inter_op_pool() {
        // A session that runs on its caller's thread still makes the pool.
        let shrinks = subject.in_caller_mode() && subject.is_in(CALLER_MODE_SHRINKS_POOL);
        let threads = if shrinks { Some(1) } else { size(&INTER_OP) };
        pools.extend(pool(PoolName::InterOp, subject.inter(), threads));
    }
    for listed in subject.pools().items().filter(|listed| listed.get(GLOBAL_NAME).is_on()) {
        let (name, count) = (listed.get(GLOBAL_NAME), listed.get(NUM_THREADS));
        let threads = if count.int() > 0 { Some(count.int()) } else { size(&INTER_OP) };
        let named = pool(PoolName::Global(name.text().to_owned()), count, threads);
        pools.extend(named.map(|it| Pool { place: it.place.or(name.place()), ..it }));
    }
    pools
}

fn devices(subject: &Subject<'_>) -> Vec<Device> {
    let options = subject.config.get(config_proto::GPU_OPTIONS);
    let more = options.get(gpu_options::EXPERIMENTAL);
    let fraction = options.get(gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION).number();
    let grows = options.get(gpu_options::ALLOW_GROWTH).is_on();
    let mut entries = more.get(experimental::VIRTUAL_DEVICES).items();
    let equal_parts = match entries.len() {
        0 => more.get(experimental::NUM_VIRTUAL_DEVICES_PER_GPU).int().clamp(1, MOST_PARTS) as u64,
        _ => 1,
    };
    let mut devices = Vec::new();
    for gpu in subject.gpus_in_use().unwrap_or_default() {
        let listed =
            entries.next().into_iter().flat_map(|entry| entry.get(MEMORY_LIMIT_MB).items());
        let mut limits: Vec<_> = listed.map(|limit| Some(limit.number() as u64)).collect();
        if limits.is_empty() {
            let share = Bytes((fraction * gpu.memory.0 as f64) as u64).mebibytes() / equal_parts;
            limits = vec![(fraction > 0.0).then_some(share); equal_parts as usize];
        }
        devices.extend(limits.into_iter().map(|limit| Device { limit, grows, ..Device::on(gpu) }));
    }
    devices
}

/// So many parts of one GPU are compared, whatever number a profile gives.
const MOST_PARTS: i64 = 256;

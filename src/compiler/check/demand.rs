//! How much of which GPUs a session with a checked config will take.

use std::cell::Cell;

use super::{Output, Subject, View};
use crate::base::Bytes;
use crate::machine::Gpu;
use crate::tensorflow::schema::field::gpu_options_experimental_virtual_devices::MEMORY_LIMIT_MB;
use crate::tensorflow::schema::field::{
    config_proto, gpu_options, gpu_options_experimental as experimental,
};
use crate::tensorflow::variables::ALLOW_GROWTH;

/// What a CUDA context took on an H100.
const CONTEXT: Bytes = Bytes(530 << 20);

impl<'a> Output<'a> {
    /// Each GPU in use, with its memory. A profile that says nothing of which GPUs or how much
    /// asks for none, and loads no driver.
    pub fn demand(&self) -> Vec<(&'a Gpu, Bytes)> {
        let saw_failure = Cell::new(false);
        let subject = Subject::new(&self.checked, self.context, &saw_failure);
        let options = subject.config.get(config_proto::GPU_OPTIONS);
        let fraction = options.get(gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION);
        let entries = options.get(gpu_options::EXPERIMENTAL).get(experimental::VIRTUAL_DEVICES);
        let growth = options.get(gpu_options::ALLOW_GROWTH);
        let list = options.get(gpu_options::VISIBLE_DEVICE_LIST);
        if ![list, fraction, entries, growth].into_iter().any(View::is_on) {
            return Vec::new();
        }
        let grows = match subject.environment(ALLOW_GROWTH.name) {
            Some(forced @ ("true" | "false")) => forced == "true",
            _ => growth.is_on(),
        };
        let mut entries = entries.items();
        let demand = |index: usize| {
            let gpu = &self.machine.gpus().expect("it is from this list")[index];
            let limits = entries.next().into_iter().flat_map(|it| it.get(MEMORY_LIMIT_MB).items());
            let mebibytes: f64 = limits.map(|limit| limit.number().floor()).sum();
            let bytes = match fraction.number() {
                _ if mebibytes > 0.0 => Bytes((mebibytes * f64::from(1 << 20)) as u64),
                share if share > 0.0 => Bytes((share * gpu.memory.0 as f64) as u64),
                _ if grows => CONTEXT,
                _ => gpu.memory,
            };
            (gpu, bytes.min(gpu.memory))
        };
        subject.gpus_in_use().into_iter().flatten().map(|gpu| gpu.index).map(demand).collect()
    }
}

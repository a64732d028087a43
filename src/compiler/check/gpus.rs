//! Which of the machine's GPUs a config gives TensorFlow, and how many devices it makes of them.

use super::{Subject, View};
use crate::machine::{Gpu, usable};
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::schema::field::{
    config_proto, gpu_options, gpu_options_experimental as experimental,
    gpu_options_experimental_virtual_devices as virtual_devices,
};

/// An entry that TensorFlow 2.22 passes over, so that `"-1"` leaves no GPU.
pub const SKIPPED: i32 = -1;

/// The entries of a `visible_device_list`, or the first that is not a number.
pub fn ordinals(list: &str) -> Result<Vec<i32>, &str> {
    let entries = list.split(',').filter(|_| !list.is_empty());
    entries.map(|entry| entry.trim_ascii().parse().map_err(|_| entry)).collect()
}

impl<'a> Subject<'a> {
    /// The filter that keeps GPUs out: once any names a type, the types that none names are
    /// dropped.
    pub fn filter_hiding_gpus(&self) -> Option<View<'a>> {
        let filters = self.config.get(config_proto::DEVICE_FILTERS).items();
        let mut typed =
            filters.filter_map(|filter| Some((filter, DeviceName::parse(filter.text())?.kind?)));
        let (first, kind) = typed.next()?;
        (kind != "GPU" && typed.all(|(_, kind)| kind != "GPU")).then_some(first)
    }

    /// The bound that `device_count.GPU` puts on physical GPUs. A negative one is no bound.
    pub fn gpu_bound(&self) -> Option<usize> {
        let count = self.config.get(config_proto::DEVICE_COUNT).entry("GPU");
        count.int().try_into().ok().filter(|_| count.is_set())
    }

    /// Whether the config itself rules GPUs out, on any machine.
    pub fn refuses_gpus(&self) -> bool {
        self.gpu_bound() == Some(0) || self.filter_hiding_gpus().is_some()
    }

    /// Whether the session could have a GPU, found without loading the driver.
    pub fn may_use_gpus(&self) -> bool {
        !self.refuses_gpus() && self.context.machine.may_have_gpus()
    }

    /// The physical GPUs in use, in TensorFlow's order. `None` where the driver cannot say, or
    /// `visible_device_list` is at fault. It loads the driver, unless the config refuses GPUs.
    pub fn gpus_in_use(&self) -> Option<Vec<&'a Gpu>> {
        let mut gpus = self.visible_gpus()?;
        gpus.truncate(self.gpu_bound().unwrap_or(usize::MAX));
        Some(gpus)
    }

    /// As [`Self::gpus_in_use`], before `device_count.GPU` cuts the list short.
    pub fn visible_gpus(&self) -> Option<Vec<&'a Gpu>> {
        if !self.may_use_gpus() {
            return Some(Vec::new());
        }
        let all = self.context.machine.gpus().ok()?;
        let list = self.config.get(config_proto::GPU_OPTIONS).get(gpu_options::VISIBLE_DEVICE_LIST);
        let listed: Vec<&Gpu> = match *ordinals(list.text()).ok()? {
            _ if all.is_empty() => Vec::new(),
            [] => all.iter().collect(),
            ref listed => listed
                .iter()
                .filter(|&&ordinal| ordinal != SKIPPED)
                .map(|&ordinal| all.get(usize::try_from(ordinal).ok()?))
                .collect::<Option<_>>()?,
        };
        let written = self.environment(usable::MIN_MULTIPROCESSORS).and_then(usable::threshold);
        let least = written.or_else(|| self.context.machine.least_multiprocessors());
        let is_kept = |gpu: &&Gpu| usable::skipped(gpu, &listed, least).is_none();
        Some(listed.iter().copied().filter(is_kept).collect())
    }

    /// How many devices of type `GPU` the session has, after each GPU is split.
    pub fn logical_gpus(&self) -> Option<usize> {
        let physical = self.gpus_in_use()?.len();
        let options = self.config.get(config_proto::GPU_OPTIONS).get(gpu_options::EXPERIMENTAL);
        let entries = options.get(experimental::VIRTUAL_DEVICES);
        Some(if entries.is_on() {
            let parts = |entry: View<'_>| entry.get(virtual_devices::MEMORY_LIMIT_MB).items().len();
            entries.items().take(physical).map(|entry| parts(entry).max(1)).sum()
        } else {
            physical * options.get(experimental::NUM_VIRTUAL_DEVICES_PER_GPU).int().max(1) as usize
        })
    }
}

//! What a profile can know about the hardware, whether it is live or described in a file.

mod attribute;
mod fact;

mod gpu;
pub mod rank;
pub mod usable;
pub mod world;
pub mod write;

pub use attribute::Attribute;
pub use fact::{Fact, FactValue};
pub use gpu::{Access, Capability, Gpu};
use rank::{Binding, Rank};

use crate::base::{Code, Diagnostic};

/// A machine as one process sees it. Each answer is found when first asked for, and then kept.
pub trait Machine: Send + Sync {
    /// The machine file's name without its extension, or `None` for the live machine.
    fn name(&self) -> Option<&str>;

    /// `None` where the machine does not offer the fact.
    fn fact(&self, fact: Fact) -> Option<FactValue>;

    /// As [`Self::fact`], for one that is a count.
    fn count(&self, fact: Fact) -> Option<u64> {
        match self.fact(fact)? {
            FactValue::Count(count) => Some(count),
            _ => None,
        }
    }

    /// A variable that a process there starts with. A machine file records none.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// The GPUs that CUDA shows, in CUDA's order, or why the driver could not say. A profile's
    /// `gpus` is those that [`usable::left_out`] keeps.
    fn gpus(&self) -> Result<&[Gpu], &str>;

    /// Whether there could be a GPU, found without loading a driver. False means certainly none.
    fn may_have_gpus(&self) -> bool;

    /// TensorFlow's threshold for a GPU's multiprocessors, where the machine sets one.
    fn least_multiprocessors(&self) -> Option<u32> {
        usable::threshold(&self.variable(usable::MIN_MULTIPROCESSORS)?)
    }

    /// The CPUs of this rank, beside the others'. A machine file shows no other process.
    fn binding(&self, _rank: &Rank) -> Option<Binding> {
        let count = |fact| usize::try_from(self.count(fact)?).ok();
        let (cpus, cores) = (count(Fact::CpuCount)?, count(Fact::CpuCores)?);
        Some(Binding { cpus, cores, pool: count(Fact::HostCpus)?, ..Binding::default() })
    }
}

/// The error for what [`Machine::gpus`] says went wrong.
pub fn driver_failure(cause: &str) -> Diagnostic {
    Code::GpuDriver
        .error(format!("cannot list the GPUs: {cause}"))
        .help("`tfsession doctor` looks for the cause")
}

impl dyn Machine + '_ {
    /// How messages refer to it.
    pub fn title(&self) -> String {
        self.name().map_or("this machine".to_owned(), |name| format!("machine `{name}`"))
    }

    /// `cpu.visible` and `cpu.count`, where a pool of the default size is far too large for the
    /// quota: it has at least four threads, and at least two for each CPU.
    pub fn default_pool_excess(&self) -> Option<(u64, u64)> {
        let visible = self.count(Fact::CpuVisible).filter(|&visible| visible >= 4)?;
        Some((visible, self.count(Fact::CpuCount).filter(|&count| visible / 2 >= count)?))
    }
}

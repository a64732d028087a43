//! One GPU, or one MIG slice, as CUDA shows it.

use std::fmt;

use crate::base::Bytes;

/// A fact is `None` where the GPU or the machine file does not offer it.
#[derive(Clone, Debug, PartialEq)]
pub struct Gpu {
    /// CUDA's ordinal, which is not always nvidia-smi's number.
    pub index: usize,
    pub name: String,
    pub uuid: Option<String>,
    pub pci: Option<String>,
    /// The total that CUDA reports, which leaves out what the driver reserves.
    pub memory: Bytes,
    pub free: Option<Bytes>,
    pub compute: Capability,
    /// From 0 to 1.
    pub utilization: Option<f64>,
    pub numa_node: Option<u32>,
    /// Known wherever it could make TensorFlow skip the GPU.
    pub multiprocessors: Option<u32>,
    pub access: Access,
}

/// Whether a GPU will give this process a CUDA context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    #[default]
    Open,
    /// It takes one process, and has none.
    Exclusive,
    /// It takes one process, and the driver does not say whether it has one.
    MaybeTaken,
    Taken,
    Prohibited,
    Failing,
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GPU {}, {}", self.index, self.name)
    }
}

/// CUDA's compute capability, such as 8.6.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

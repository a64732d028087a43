//! What a selector can ask about one GPU.

use super::{FactValue, Gpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attribute {
    Index,
    Name,
    Uuid,
    Pci,
    Memory,
    Free,
    Compute,
    Utilization,
    NumaNode,
}

impl Attribute {
    const TABLE: [(Self, &str, &str); 9] = [
        (Self::Index, "index", "CUDA's ordinal, which is not always nvidia-smi's."),
        (Self::Name, "name", "The model, such as `NVIDIA RTX A6000`."),
        (Self::Uuid, "uuid", "The UUID, which starts with `GPU-` or `MIG-`."),
        (Self::Pci, "pci", "The PCI address."),
        (Self::Memory, "memory", "The total memory that CUDA reports."),
        (
            Self::Free,
            "free",
            "The memory that is free at this moment, less what other jobs have claimed.",
        ),
        (Self::Compute, "compute", "The compute capability, such as 8.6."),
        (Self::Utilization, "utilization", "How busy it is, from 0 to 1."),
        (Self::NumaNode, "numa_node", "The NUMA node that it is attached to."),
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|attribute| attribute.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].2
    }

    /// `None` where the GPU does not offer it.
    pub fn of(self, gpu: &Gpu) -> Option<FactValue> {
        Some(match self {
            Self::Index => FactValue::Count(gpu.index as u64),
            Self::Name => FactValue::Text(gpu.name.clone()),
            Self::Uuid => FactValue::Text(gpu.uuid.clone()?),
            Self::Pci => FactValue::Text(gpu.pci.clone()?),
            Self::Memory => FactValue::Size(gpu.memory),
            Self::Free => FactValue::Size(gpu.free?),
            Self::Compute => FactValue::Decimal(gpu.compute.to_string()),
            Self::Utilization => FactValue::Decimal(gpu.utilization?.to_string()),
            Self::NumaNode => FactValue::Count(gpu.numa_node?.into()),
        })
    }
}

impl Gpu {
    /// One line that names the GPU and gives these attributes of it.
    pub fn describe(&self, attributes: &[Attribute]) -> String {
        let others = attributes
            .iter()
            .filter(|attribute| !matches!(attribute, Attribute::Index | Attribute::Name));
        let shown = others.filter_map(|attribute| {
            Some(format!(", {} = {}", attribute.name(), attribute.of(self)?))
        });
        format!("{self}{}", shown.collect::<String>())
    }
}

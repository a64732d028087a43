//! What a selector can ask about one GPU.

use super::Gpu;
use crate::units::Dimension;
use crate::value::{Data, Kind, Number};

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
    const TABLE: [(Self, &str, Kind, &str); 9] = [
        (Self::Index, "index", Kind::Number, "CUDA's ordinal, which is not always nvidia-smi's."),
        (Self::Name, "name", Kind::Text, "The model, such as `NVIDIA RTX A6000`."),
        (Self::Uuid, "uuid", Kind::Text, "The UUID, which starts with `GPU-` or `MIG-`."),
        (Self::Pci, "pci", Kind::Text, "The PCI address."),
        (Self::Memory, "memory", Kind::SIZE, "The total memory that CUDA reports."),
        (Self::Free, "free", Kind::SIZE, "The memory that is free at this moment."),
        (Self::Compute, "compute", Kind::Number, "The compute capability, such as 8.6."),
        (Self::Utilization, "utilization", Kind::Number, "How busy it is, from 0 to 1."),
        (Self::NumaNode, "numa_node", Kind::Number, "The NUMA node that it is attached to."),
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

    pub fn kind(self) -> Kind {
        Self::TABLE[self as usize].2
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].3
    }

    /// `None` where the GPU does not offer it.
    pub fn of(self, gpu: &Gpu) -> Option<Data> {
        // By way of its shortest decimal, so that a utilization of 0.1 equals `10%`.
        let decimal = |text: String| Number::decimal(&text).map(Data::Number);
        match self {
            Self::Index => Some(Data::whole(gpu.index as u64)),
            Self::Name => Some(Data::text(&gpu.name)),
            Self::Uuid => gpu.uuid.as_deref().map(Data::text),
            Self::Pci => gpu.pci.as_deref().map(Data::text),
            Self::Memory => Some(Data::Amount(Dimension::Size, gpu.memory.0.into())),
            Self::Free => gpu.free.map(|free| Data::Amount(Dimension::Size, free.0.into())),
            Self::Compute => decimal(gpu.compute.to_string()),
            Self::Utilization => decimal(gpu.utilization?.to_string()),
            Self::NumaNode => gpu.numa_node.map(Data::whole),
        }
    }

    /// For people, with memory in MiB throughout.
    pub fn shown(self, gpu: &Gpu) -> Option<String> {
        Some(match self {
            Self::Memory => gpu.memory.to_string(),
            Self::Free => gpu.free?.to_string(),
            Self::Compute => gpu.compute.to_string(),
            _ => self.of(gpu)?.to_string(),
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
            Some(format!(", {} = {}", attribute.name(), attribute.shown(self)?))
        });
        format!("{self}{}", shown.collect::<String>())
    }
}

//! A machine's facts as the language's kinds and values.

use crate::base::{Dimension, Span};
use crate::language::value::{Data, Kind, Number, Value};
use crate::machine::rank::RankFact;
use crate::machine::{Attribute, Fact, FactValue};

impl Fact {
    pub fn kind(self) -> Kind {
        match self {
            Self::CpuCount
            | Self::CpuVisible
            | Self::CpuCores
            | Self::CpuSockets
            | Self::CpuNumaNodes
            | Self::HostCpus => Kind::Number,
            Self::CpuArch | Self::CpuModel | Self::HostName | Self::HostOs => Kind::Text,
            Self::CpuFeatures => Kind::List(&Kind::Text),
            Self::HostMemory => Kind::SIZE,
        }
    }
}

impl RankFact {
    pub fn kind(self) -> Kind {
        if self == Self::Gpus { Kind::Gpus } else { Kind::Number }
    }
}

impl Attribute {
    pub fn kind(self) -> Kind {
        match self {
            Self::Index | Self::Compute | Self::Utilization | Self::NumaNode => Kind::Number,
            Self::Name | Self::Uuid | Self::Pci => Kind::Text,
            Self::Memory | Self::Free => Kind::SIZE,
        }
    }
}

impl FactValue {
    /// As a value of the expression at `span`.
    pub fn to_data(&self, span: Span) -> Data {
        match self {
            Self::Count(count) => Data::whole(*count),
            Self::Decimal(digits) => {
                Data::Number(Number::decimal(digits).expect("a number's own digits"))
            }
            Self::Size(size) => Data::Amount(Dimension::Size, size.0.into()),
            Self::Text(text) => Data::text(text),
            Self::Words(words) => Data::list(
                words.iter().map(|word| Value::computed(Data::text(word), span)).collect(),
            ),
        }
    }
}

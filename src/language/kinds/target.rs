//! Which values suit what a formula is for.

use super::devices::{self, DeviceChoice, not_devices, not_memory};
use super::signature;
use crate::base::{Code, Diagnostic, Span};
use crate::language::kinds::fill;
use crate::language::program::{Target, Term, TermKind};
use crate::language::value::{Data, Kind, Operand};

impl Target {
    /// Refuses a list that cannot suit, although each of its items does.
    pub fn admit_together(self, items: &[Term], span: Span) -> Result<(), Diagnostic> {
        let literals = || -> Vec<_> {
            items
                .iter()
                .filter_map(|item| {
                    if let TermKind::Literal(data) = &item.kind {
                        Some((data, item.span))
                    } else {
                        None
                    }
                })
                .collect()
        };
        match self {
            Self::Devices if items.is_empty() => Err(devices::no_names(span)),
            Self::Devices => devices::names_together(&literals()),
            Self::GpuMemory if items.is_empty() => Err(devices::no_sizes(span)),
            Self::GpuMemory => devices::memory_together(&literals(), span),
            _ => Ok(()),
        }
    }

    /// Refuses an operand that can be seen not to suit. Lists are checked an item at a time.
    pub fn admit(self, operand: Operand<'_>) -> Result<(), Diagnostic> {
        let (kind, span) = (operand.kind, operand.span);
        match (self, operand.data) {
            (Self::Guard, _) => signature::condition(operand, "a guard").map(drop),
            (Self::Variable, _) if kind == Kind::Unset => {
                Err(Code::MisplacedUnset.error("a variable cannot be unset")
                    .at(span, "not a value")
                    .help("give it another value, and unset the keys that read it"))
            }
            (Self::Variable, _) => Ok(()),
            _ if matches!(kind, Kind::Unset | Kind::Unknown) => Ok(()),
            (Self::Table, _) => Err(operand.refused("this key", "a table").help(
                r#"set the keys below it one by one, as in `require."message" = condition`"#,
            )),
            (Self::Requirement, _) => signature::condition(operand, "a requirement").map(drop),
            (Self::Field(place), Some(data)) => fill::scalar(place, data, span).map(drop),
            (Self::Field(place), None) if place.admits(kind) => Ok(()),
            (Self::Field(place), None) => Err(super::place::mismatch(place, operand)),
            (Self::Devices, Some(data)) if !matches!(data, Data::Gpus(_)) => {
                DeviceChoice::read(data, span).map(drop)
            }
            (Self::Devices, _) if kind.fits_any(&signature::DEVICES) => Ok(()),
            (Self::Devices, _) => Err(not_devices(operand)),
            (Self::GpuMemory, Some(data)) => devices::memory_literal(data, span),
            (Self::GpuMemory, None) if kind.fits_any(&[Kind::SIZE, Kind::Number, Kind::LIST]) => {
                Ok(())
            }
            (Self::GpuMemory, None) => Err(not_memory(operand)),
            (Self::Environment, Some(data))
                if data.as_word().is_some_and(|word| !word.contains('\0')) =>
            {
                Ok(())
            }
            (Self::Environment, None) if kind.fits_any(&[Kind::Text, Kind::Number, Kind::Bool]) => {
                Ok(())
            }
            (Self::Environment, _) => Err(Code::WrongKind.error("an environment variable takes a string without NUL, a whole number or a boolean",
            )
            .at(span, "none of those")
            .help("put any other value in quotes")),
        }
    }
}

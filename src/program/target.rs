//! What a formula's value is for, and which values suit that.

use num_traits::{One, Signed};

use super::signature;
use crate::diagnostic::{Diagnostic, words};
use crate::message::{Place, fill};
use crate::source::Span;
use crate::value::{Data, Fraction, Kind, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Field(Place),
    Guard,
    Requirement,
    Devices,
    GpuMemory,
    Variable,
    Environment,
    /// A key that holds a table, where the only value is `unset`.
    Table,
}

impl Target {
    /// Refuses an operand that can be seen not to suit. Lists are checked an item at a time.
    pub fn admit(self, operand: Operand<'_>) -> Result<(), Diagnostic> {
        let (kind, span) = (operand.kind, operand.span);
        match (self, operand.data) {
            (Self::Guard, _) => signature::condition(operand, "a guard").map(drop),
            (Self::Variable, _) if kind == Kind::Unset => {
                Err(Diagnostic::error("misplaced-unset", "a variable cannot be unset")
                    .at(span, "not a value")
                    .help("give it another value, and unset the keys that read it"))
            }
            (Self::Variable, _) => Ok(()),
            _ if matches!(kind, Kind::Unset | Kind::Unknown) => Ok(()),
            (Self::Table, _) => Err(operand
                .refused("this key", "a table")
                .help("set the keys below it one by one, or write `unset`")),
            (Self::Requirement, _) => signature::condition(operand, "a requirement").map(drop),
            (Self::Field(place), Some(data)) => fill::scalar(place, data, span).map(drop),
            (Self::Field(place), None) if place.admits(kind) => Ok(()),
            (Self::Field(place), None) => Err(fill::mismatch(place, operand)),
            (Self::Devices, Some(data)) if !matches!(data, Data::Gpus(_)) => {
                DeviceName::read(data, span).map(drop)
            }
            (Self::Devices, _) if kind.fits_any(&signature::DEVICES) => Ok(()),
            (Self::Devices, _) => Err(not_devices(operand)),
            (Self::GpuMemory, Some(data)) => memory_share(data, span).map(drop),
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
            (Self::Environment, _) => Err(Diagnostic::error(
                "wrong-kind",
                "an environment variable takes a string without NUL, a whole number or a boolean",
            )
            .at(span, "none of those")
            .help("put any other value in quotes")),
        }
    }
}

/// A way to name a device in `devices`.
#[derive(Debug, PartialEq, Eq)]
pub enum DeviceName<'a> {
    Cpu,
    Index(usize),
    /// A UUID, or the start of one.
    Uuid(&'a str),
}

impl<'a> DeviceName<'a> {
    pub fn read(data: &'a Data, span: Span) -> Result<Self, Diagnostic> {
        let operand = Operand::of(data, span);
        let text = match data {
            Data::Text(text) => text,
            Data::Number(_) => {
                return Ok(Self::Index(
                    signature::whole_number(operand, "a GPU's index", 0)?.unwrap_or_default(),
                ));
            }
            Data::EnumName(word) if &**word == "CPU" => {
                return Err(not_devices(operand).rewrite(span, "\"cpu\""));
            }
            _ => return Err(not_devices(operand)),
        };
        let lower = text.to_ascii_lowercase();
        let name = lower.strip_prefix("/device:").or(lower.strip_prefix('/')).unwrap_or(&lower);
        let index = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        if matches!(name, "cpu" | "cpu:0") {
            Ok(Self::Cpu)
        } else if let Some(index) = index(name.strip_prefix("gpu:").unwrap_or(&lower)) {
            Ok(Self::Index(index))
        } else if lower.len() > 4
            && (lower.starts_with("gpu-") || lower.starts_with("mig-"))
            && !lower.contains(',')
        {
            Ok(Self::Uuid(text))
        } else {
            Err(unknown_device(text, name, span))
        }
    }
}

fn not_devices(operand: Operand<'_>) -> Diagnostic {
    operand.refused("`devices`", "GPUs, their names or \"cpu\"")
}

fn unknown_device(text: &str, name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(
        "unknown-device",
        format!("\"{}\" is not a device's name", words::clipped(text)),
    )
    .at(span, "not a name");
    if let Some(index) = name.strip_prefix("cuda:") {
        return error.rewrite(span, &format!("\"gpu:{index}\""));
    }
    if name.contains(',') {
        let item = |part: &str| {
            part.parse::<usize>()
                .map_or_else(|_| crate::value::quoted(part), |index| index.to_string())
        };
        let items: Vec<_> =
            text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(item).collect();
        return error.rewrite(span, &format!("[{}]", items.join(", ")));
    }
    match name {
        "gpu" | "gpus" | "cuda" | "all" => error.help("write `gpus`, without quotes, for all of them, or `gpus.take(1)` or \"gpu:0\" for one").fix(span, "gpus"),
        "" | "-1" | "none" => error.rewrite(span, "\"cpu\""),
        _ => error.help("a name is \"cpu\", an index, \"gpu:1\", \"/device:GPU:1\" or a UUID; select by model with `gpus.where(name ~ \"A100\")`"),
    }
}

/// Checks one part of `gpu_memory`. A share is returned, and a size gives `None`.
pub fn memory_share(data: &Data, span: Span) -> Result<Option<Fraction>, Diagnostic> {
    let operand = Operand::of(data, span);
    match data {
        Data::Number(number) => match number.exact() {
            Some(share) if share.is_positive() && share <= Fraction::one() => Ok(Some(share)),
            _ => {
                let unit = if number.to_f64() < 256.0 { "GiB" } else { "MiB" };
                let error = Diagnostic::error(
                    "invalid-gpu-memory",
                    "a plain number in `gpu_memory` is a share above 0 and up to 1",
                );
                let example = if number.to_f64() > 1.0 {
                    format!("{number}{unit}")
                } else {
                    "8GiB".to_owned()
                };
                Err(error.at(span, format!("this is {number}")).help(format!(
                    "write a size with its unit, as in `{example}`, or a share such as `40%`"
                )))
            }
        },
        _ if operand.kind == Kind::SIZE => Ok(None),
        Data::Text(text)
            if crate::syntax::literal(text, span)
                .is_some_and(|value| memory_share(&value.data, span).is_ok()) =>
        {
            Err(not_memory(operand)
                .help(format!("write `{text}`, without quotes"))
                .fix(span, &**text))
        }
        _ => Err(not_memory(operand)),
    }
}

fn not_memory(operand: Operand<'_>) -> Diagnostic {
    operand
        .refused("`gpu_memory`", "a size, a share or a list of those")
        .help("write it as `8GiB`, `40%` or `free - 1GiB`")
}

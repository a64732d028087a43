//! What `devices` and `gpu_memory` take, as far as that is the same on every machine.

use num_traits::{CheckedAdd, One, Signed};

use super::signature;
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::syntax::outside;
use crate::language::value::{Data, Fraction, Kind, Operand};

/// A way to name a device in `devices`.
#[derive(Debug, PartialEq, Eq)]
pub enum DeviceChoice<'a> {
    Cpu,
    Index(usize),
    /// A UUID, or the start of one.
    Uuid(&'a str),
}

impl<'a> DeviceChoice<'a> {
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

pub(super) fn not_devices(operand: Operand<'_>) -> Diagnostic {
    operand.refused("`devices`", "GPUs, their names or \"cpu\"")
}

fn unknown_device(text: &str, name: &str, span: Span) -> Diagnostic {
    const ALL_OR_ONE: &str =
        "write `gpus`, without quotes, for all of them, or `gpus.take(1)` or \"gpu:0\" for one";
    const NAMES: &str = "a name is \"cpu\", an index, \"gpu:1\", \"/device:GPU:1\" or a UUID; \
                         select by model with `gpus.where(name ~ \"A100\")`";
    let error = Code::UnknownDevice
        .error(format!("\"{}\" is not a device's name", words::clipped(text)))
        .at(span, "not a name");
    if let Some(index) = name.strip_prefix("cuda:") {
        return error.rewrite(span, &format!("\"gpu:{index}\""));
    }
    if name.contains(',') {
        let item = |part: &str| {
            part.parse::<usize>()
                .map_or_else(|_| crate::base::spelling::quoted(part), |index| index.to_string())
        };
        let items: Vec<_> =
            text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(item).collect();
        return error.rewrite(span, &format!("[{}]", items.join(", ")));
    }
    match name {
        "gpu" | "gpus" | "cuda" | "all" => error.help(ALL_OR_ONE).fix(span, "gpus"),
        "" | "-1" | "none" => error.rewrite(span, "\"cpu\""),
        _ => error.help(NAMES),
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
                let error = Code::InvalidGpuMemory
                    .error("a plain number in `gpu_memory` is a share above 0 and up to 1");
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
        _ => {
            let error = not_memory(operand);
            Err(outside::unquoted(&error, operand, |data| memory_share(data, span).is_ok())
                .unwrap_or(error))
        }
    }
}

pub(super) fn not_memory(operand: Operand<'_>) -> Diagnostic {
    operand
        .refused("`gpu_memory`", "a size, a share or a list of those")
        .help("write it as `8GiB`, `40%` or `free - 1GiB`")
}

/// Checks the literals of a list in `devices` against each other.
pub(super) fn names_together(literals: &[(&Data, Span)]) -> Result<(), Diagnostic> {
    let mut seen = std::collections::HashMap::new();
    for &(name, span) in literals {
        if let DeviceChoice::Index(index) = DeviceChoice::read(name, span)?
            && let Some(first) = seen.insert(index, span)
        {
            return Err(named_twice(index, span, first));
        }
    }
    Ok(())
}

pub fn named_twice(index: usize, again: Span, first: Span) -> Diagnostic {
    Code::DuplicateDevice
        .error(format!("GPU {index} is named twice"))
        .at(again, "again here")
        .at(first, "first here")
        .help("name it once; a list in `gpu_memory` splits a GPU into logical devices")
}

pub fn no_names(span: Span) -> Diagnostic {
    Code::NoMatchingDevice
        .error("an empty list selects no device, which TensorFlow would read as every GPU")
        .at(span, "is empty")
        .help("write \"cpu\" to use no GPU")
}

/// Checks a literal part of `gpu_memory`.
pub(super) fn memory_literal(data: &Data, span: Span) -> Result<(), Diagnostic> {
    match (memory_share(data, span)?, data) {
        (None, Data::Amount(_, bytes)) if *bytes < 1 << 20 => {
            Err(invalid_memory("a GPU must get at least 1MiB", span, "too little"))
        }
        _ => Ok(()),
    }
}

/// Checks the literals of a list in `gpu_memory` against each other.
pub(super) fn memory_together(literals: &[(&Data, Span)], span: Span) -> Result<(), Diagnostic> {
    let mut shares = literals.iter().filter_map(|&(part, span)| memory_share(part, span).ok()?);
    match shares.try_fold(Fraction::default(), |total, share| total.checked_add(&share)) {
        Some(total) if total > Fraction::one() => {
            Err(invalid_memory("these shares come to more than the whole GPU", span, "above 100%"))
        }
        _ => Ok(()),
    }
}

pub fn no_sizes(span: Span) -> Diagnostic {
    invalid_memory("`gpu_memory` needs at least one size", span, "is empty")
}

pub fn invalid_memory(message: &str, span: Span, label: &str) -> Diagnostic {
    Code::InvalidGpuMemory.error(message).at(span, label)
}

//! Settles `devices`: which GPUs a session uses.

use std::sync::Arc;

use super::cells::Cell;
use super::trace::{Input, Subject};
use super::{Attempt, Evaluator};
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::kinds::devices::{DeviceChoice, named_twice, no_names};
use crate::language::program::OwnKey;
use crate::language::value::{Data, Selection, Value};
use crate::machine::{Attribute, Gpu, Machine};
use crate::tensorflow::message::Origin;

#[derive(Clone, Debug)]
pub struct Devices {
    /// No members means the CPU alone.
    pub selection: Arc<Selection>,
    /// Where `devices` is set, or `gpu_memory` where that implies it.
    pub origin: Origin,
    /// What came up empty, where an `or` chose these instead.
    pub instead_of: Option<Arc<Selection>>,
}

impl<'p> Evaluator<'p> {
    /// The value of `devices`: GPUs, none for the CPU, or `unset`.
    pub(super) fn devices(&mut self, asked_at: Span) -> Attempt<Value> {
        self.once(Cell::Devices, asked_at, |evaluator| {
            let definitions = evaluator.layers.own(OwnKey::Devices);
            match evaluator.resolve(&definitions, || Subject::Setting("devices".to_owned()))? {
                Some(set) => {
                    let data = Data::Gpus(evaluator.name_gpus(&set.value, set.span)?);
                    Ok(Value { data, span: set.span, ..set.value })
                }
                None => Ok(Value::written(Data::Unset, asked_at)),
            }
        })
    }

    pub(super) fn read_devices(&mut self, span: Span) -> Attempt<Arc<Selection>> {
        self.depend(Input::Devices);
        self.devices_read.get_or_insert(span);
        match self.devices(span)?.data {
            Data::Gpus(selection) => Ok(selection),
            _ => self.all_gpus(span),
        }
    }

    /// Turns any value that `devices` takes into GPUs.
    pub(super) fn name_gpus(&mut self, value: &Value, span: Span) -> Attempt<Arc<Selection>> {
        Ok(match &value.data {
            Data::Gpus(selection) if selection.members.is_empty() => {
                return Err(nothing_selected(selection, self.machine, span).into());
            }
            Data::Gpus(selection) => selection.clone(),
            Data::List(names) if names.items.is_empty() => return Err(no_names(span).into()),
            Data::List(names) => Arc::new(Selection::of(self.named_gpus(&names.items)?, span)),
            name if DeviceChoice::read(name, span)? == DeviceChoice::Cpu => {
                Arc::new(Selection::of(Vec::new(), span))
            }
            _ => {
                Arc::new(Selection::of(self.named_gpus(&[Value { span, ..value.clone() }])?, span))
            }
        })
    }

    fn named_gpus(&mut self, names: &[Value]) -> Attempt<Vec<usize>> {
        let mut named: Vec<(usize, Span)> = Vec::new();
        let mut all_found = Ok(());
        for name in names {
            let members = match &name.data {
                Data::Gpus(some) if some.members.is_empty() => {
                    return Err(nothing_selected(some, self.machine, name.span).into());
                }
                Data::Gpus(some) => some.members.clone(),
                data => {
                    let index = self.named_gpu(data, name.span);
                    let index = self.report(index);
                    all_found = all_found.and(index.clone().map(drop));
                    Vec::from_iter(index)
                }
            };
            for index in members {
                if let Some(&(_, first)) = named.iter().find(|(earlier, _)| *earlier == index) {
                    return Err(named_twice(index, name.span, first).into());
                }
                named.push((index, name.span));
            }
        }
        all_found?;
        self.admit_together(named.iter().copied())?;
        Ok(named.into_iter().map(|(index, _)| index).collect())
    }

    fn named_gpu(&mut self, name: &Data, span: Span) -> Attempt<usize> {
        let gpus = self.gpus(span)?;
        let (mut matches, mut shown) = (Vec::new(), None);
        match DeviceChoice::read(name, span)? {
            DeviceChoice::Cpu => {
                let error = Code::UnknownDevice
                    .error("a list in `devices` names GPUs only")
                    .at(span, "not a GPU");
                return Err(error
                    .help("a session always has the CPU; write `devices = \"cpu\"` for it alone")
                    .into());
            }
            DeviceChoice::Index(index) => matches.extend(gpus.get(index)),
            DeviceChoice::Uuid(start) => {
                shown = Some(Attribute::Uuid);
                for gpu in gpus {
                    let uuid =
                        self.attribute(Attribute::Uuid, gpu, span)?.as_word().unwrap_or_default();
                    matches.extend(
                        uuid.to_lowercase().starts_with(&start.to_lowercase()).then_some(gpu),
                    );
                }
            }
        }
        let error = match matches[..] {
            [only] => return Ok(only.index),
            [] => Code::NoMatchingDevice
                .error(format!("{} has no GPU {name}", self.machine.title()))
                .at(span, "names no GPU")
                .help(listing("it has", gpus.iter(), shown.as_slice())),
            _ => Code::AmbiguousDevice
                .error(format!("{name} starts the UUID of {}", words::count(matches.len(), "GPU")))
                .at(span, "write more of it")
                .help(listing("it matches", matches.into_iter(), shown.as_slice())),
        };
        Err(error.into())
    }
}

fn nothing_selected(selection: &Selection, machine: &dyn Machine, span: Span) -> Diagnostic {
    let fallback = "to run on the CPU in that case, end the selector with `or \"cpu\"`";
    let (step, cause) = selection.why_empty(machine);
    let error =
        Code::NoMatchingDevice.error(format!("`devices` selects no GPU on {}", machine.title()));
    let error = if span.contains(step) { error } else { error.at(span, "is empty") };
    error.at(step, "leaves nothing").help(format!("{cause}\n{fallback}"))
}

/// GPUs on lines of their own, after a lead such as "it has".
fn listing<'a>(
    lead: &str,
    gpus: impl ExactSizeIterator<Item = &'a Gpu>,
    attributes: &[Attribute],
) -> String {
    const MOST: usize = 16;
    let count = gpus.len();
    let lines: String =
        gpus.take(MOST).map(|gpu| format!("\n  {}", gpu.describe(attributes))).collect();
    match count {
        0 => format!("{lead} no GPUs"),
        1..=MOST => format!("{lead} {}:{lines}", words::count(count, "GPU")),
        _ => format!("{lead} {count} GPUs:{lines}\n  …"),
    }
}

impl Selection {
    /// The first step that left nothing, and the GPUs that it saw.
    pub fn why_empty(&self, machine: &dyn Machine) -> (Span, String) {
        let step = self.steps().take_while(|step| step.members.is_empty()).last().unwrap_or(self);
        let gpus = machine.gpus().unwrap_or_default();
        let cause = match &step.input {
            Some(input) => listing(
                "that step saw",
                input.members.iter().map(|&member| &gpus[member]),
                &step.read,
            ),
            None if !gpus.is_empty() => {
                "TensorFlow can use none of the GPUs; `tfsession devices` says why".to_owned()
            }
            None if machine.name().is_some() => "the machine file lists no GPUs".to_owned(),
            None => "CUDA shows this process no GPUs; `tfsession doctor` says why".to_owned(),
        };
        (step.span, cause)
    }
}

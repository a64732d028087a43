//! Settles `gpu_memory`: how much of each selected GPU a session may take.

use num_traits::CheckedMul;

use super::cells::Cell;
use super::trace::Subject;
use super::{Attempt, Devices, Evaluator, Failure};
use crate::base::{Bytes, Code, Diagnostic, Dimension, Span};
use crate::language::kinds::devices::{invalid_memory, memory_share, no_sizes};
use crate::language::program::layers::Definition;
use crate::language::program::{Formula, OwnKey, Term, TermKind};
use crate::language::value::number::floor;
use crate::language::value::{Data, Provenance, Value};
use crate::machine::{Attribute, Gpu};
use crate::tensorflow::message::Origin;

#[derive(Clone, Debug)]
pub struct MemoryLimits {
    /// For each selected GPU, the size of each of its logical devices.
    pub per_gpu: Vec<Vec<Bytes>>,
    pub origin: Origin,
}

impl<'p> Evaluator<'p> {
    /// `gpu_memory` implies `devices = gpus`, so the two are settled together.
    pub(super) fn selection(&mut self) -> Attempt<(Option<Devices>, Option<MemoryLimits>)> {
        let mut devices = None;
        if let Some((_, origin)) = self.in_force(&self.layers.own(OwnKey::Devices))? {
            let value = self.devices(origin.value)?;
            let instead_of =
                if let Provenance::Fallback(empty) = value.provenance { Some(empty) } else { None };
            if let Data::Gpus(selection) = value.data {
                devices = Some(Devices { selection, origin, instead_of });
            }
        }
        let definitions = self.layers.own(OwnKey::GpuMemory);
        let origin = match self.in_force(&definitions)? {
            Some((formula, _)) if let Err(fault) = self.soundness(formula) => {
                return Err(fault.into());
            }
            Some((formula, origin)) if !is_unset(&formula.term) => origin,
            _ => return Ok((devices, None)),
        };
        let selection = match &devices {
            Some(devices) => devices.selection.clone(),
            None => self.all_gpus(origin.value)?,
        };
        if selection.members.is_empty() && devices.is_none() {
            if self.is_unset_without_gpus(&definitions) {
                return Ok((None, None));
            }
            return Err(self.needs_gpu(origin.value));
        }
        let mut per_gpu = Vec::new();
        for &member in &selection.members {
            let gpu = &self.gpus(origin.value)?[member];
            let set = self.looking_at(Some(gpu), |evaluator| {
                evaluator.resolve(&definitions, || Subject::Setting("gpu_memory".to_owned()))
            })?;
            per_gpu.push(set.map(|set| limits_of(gpu, &set.value, set.span)).transpose()?);
        }
        if !per_gpu.is_empty() && per_gpu.iter().all(Option::is_none) {
            return Ok((devices, None));
        }
        let per_gpu = per_gpu.into_iter().collect::<Option<_>>().ok_or_else(|| {
            invalid_memory(
                "`gpu_memory` is unset for only some of the GPUs",
                origin.value,
                "must give each GPU a size",
            )
            .help("TensorFlow limits all of them or none")
        })?;
        Ok((
            devices.or(Some(Devices { selection, origin, instead_of: None })),
            Some(MemoryLimits { per_gpu, origin }),
        ))
    }

    /// The newest definition that applies, and where it is.
    fn in_force(
        &mut self,
        definitions: &[Definition<'p>],
    ) -> Attempt<Option<(&'p Formula, Origin)>> {
        for definition in definitions {
            if let (true, Some(formula)) =
                (self.holds(definition.guard)?, definition.tree.formula())
            {
                return Ok(Some((
                    formula,
                    Origin { key: definition.tree.span, value: formula.term.span, computed: false },
                )));
            }
        }
        Ok(None)
    }

    /// The failure of `gpu_memory`, part of which is at `span`, on a machine without GPUs.
    pub(super) fn needs_gpu(&mut self, span: Span) -> Failure {
        let setting = self.in_force(&self.layers.own(OwnKey::GpuMemory)).ok().flatten();
        let message = format!("`gpu_memory` needs a GPU, and {} has none", self.machine.title());
        let error = Code::NoMatchingDevice
            .error(message)
            .at(setting.map_or(span, |(_, origin)| origin.setting()), "implies `devices = gpus`")
            .help("to run without one, say so: `devices = gpus or \"cpu\"`");
        // The `devices` that it implies has failed, so what reads that stays quiet.
        let failure = self.errors.error(error);
        self.cells.insert(Cell::Devices, (Err(failure.clone()), false));
        failure.into()
    }

    /// Where a key is set, if it cannot come to `unset`.
    pub(super) fn certainly_set(&mut self, key: OwnKey) -> Option<Origin> {
        let (formula, origin) = self.in_force(&self.layers.own(key)).ok()??;
        (!formula
            .term
            .walk()
            .any(|term| is_unset(term) || matches!(term.kind, TermKind::Failed(_))))
        .then_some(origin)
    }

    /// Lets `gpu_memory = if gpus.count > 0 then 4GiB else unset` compile on a machine without
    /// GPUs.
    fn is_unset_without_gpus(&mut self, definitions: &[Definition<'p>]) -> bool {
        let set = self.looking_at(None, |evaluator| {
            evaluator.resolve(definitions, || Subject::Setting("gpu_memory".to_owned()))
        });
        matches!(set, Ok(None))
    }
}

fn is_unset(term: &Term) -> bool {
    matches!(term.kind, TermKind::Literal(Data::Unset))
}

fn limits_of(gpu: &Gpu, value: &Value, span: Span) -> Result<Vec<Bytes>, Diagnostic> {
    let is_list = matches!(value.data, Data::List(_));
    let facts = || gpu.describe(&[Attribute::Memory, Attribute::Free]);
    let mut sizes = Vec::new();
    for part in value.items() {
        let span = if is_list && span.contains(part.span) { part.span } else { span };
        let bytes = match (memory_share(&part.data, span)?, &part.data) {
            (Some(share), _) => {
                share.checked_mul(&i128::from(gpu.memory.0).into()).map_or(0, floor)
            }
            (None, data) => {
                if let Data::Amount(_, bytes) = data {
                    *bytes
                } else {
                    0
                }
            }
        };
        if bytes < 1 << 20 {
            let message = format!("`gpu_memory` leaves GPU {} less than 1MiB", gpu.index);
            return Err(invalid_memory(
                &message,
                span,
                &format!("comes to {}", Dimension::Size.literal(bytes)),
            )
            .help(facts()));
        }
        sizes.push(Bytes(bytes.try_into().unwrap_or(u64::MAX)));
    }
    let total = Bytes(sizes.iter().fold(0, |total, size| size.0.saturating_add(total)));
    if sizes.is_empty() {
        Err(no_sizes(span))
    } else if total > gpu.memory {
        let message = format!("`gpu_memory` is more than GPU {} has", gpu.index);
        Err(invalid_memory(&message, span, &format!("comes to {total}")).help(facts()))
    } else {
        Ok(sizes)
    }
}

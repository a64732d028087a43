//! Keeps a selection to the GPUs that TensorFlow would really use.

use super::{Attempt, Evaluator};
use crate::base::{Code, Span};
use crate::language::program::{OwnKey, TermKind};
use crate::machine::Gpu;
use crate::machine::usable::{self, MIN_MULTIPROCESSORS, Obstacle};

impl Evaluator<'_> {
    /// TensorFlow's threshold, from the profile's `environment` or else the live machine's. Only an
    /// unguarded literal counts, since anything else might itself read `gpus`.
    pub(super) fn least_multiprocessors(&self) -> Option<u32> {
        *self.least_multiprocessors.get_or_init(|| self.threshold())
    }

    fn threshold(&self) -> Option<u32> {
        let tables = self.layers.own(OwnKey::Environment);
        let mut variables = tables.iter().flat_map(|table| table.children());
        let newest = variables.find(|it| it.tree.name() == MIN_MULTIPROCESSORS);
        let written = newest.filter(|it| it.guard.is_none()).and_then(|it| it.tree.formula());
        match written.map(|formula| &formula.term.kind) {
            Some(TermKind::Literal(data)) if let Some(text) = data.as_word() => {
                usable::threshold(&text)
            }
            _ => self.machine.least_multiprocessors(),
        }
    }

    /// Fails unless a session that lists these GPUs, each named at a place, gets them all.
    pub(super) fn admit_together(
        &mut self,
        named: impl Iterator<Item = (usize, Span)> + Clone,
    ) -> Attempt<()> {
        let (all, least) = (self.machine.gpus().unwrap_or_default(), self.least_multiprocessors());
        let listed: Vec<&Gpu> = named.clone().map(|(index, _)| &all[index]).collect();
        for (gpu, (_, span)) in listed.iter().zip(named) {
            let Some(obstacle) = usable::refused(gpu, &listed, least) else { continue };
            let help = match obstacle {
                Obstacle::TooSmall { has, .. } => {
                    format!("select it alone, or set `environment.{MIN_MULTIPROCESSORS} = {has}`")
                }
                _ => "select from `gpus`, which leaves it out".to_owned(),
            };
            let error = Code::UnusableGpu.error(format!("{gpu}, cannot be used: {obstacle}"));
            return Err(error.at(span, "selects it").help(help).into());
        }
        Ok(())
    }
}

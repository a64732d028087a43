//! What a value read: directly, and through its guards and variables.

use rustc_hash::FxHashSet;

use super::{Explainer, HIDDEN, Reading};
use crate::base::spelling::quoted;
use crate::base::{Span, words};
use crate::compiler::evaluate::trace::{Input, Part, Resolution, Subject};

impl<'a> Explainer<'a> {
    pub(super) fn inputs(&self, resolution: &'a Resolution) -> Vec<Reading> {
        let mut seen = FxHashSet::default();
        let mut readings = Vec::new();
        let mut pending = std::collections::VecDeque::from([resolution]);
        while let Some(resolution) = pending.pop_front() {
            let consulted = resolution
                .definitions
                .iter()
                .filter(|definition| definition.part != Part::Overridden);
            let guards = consulted.filter_map(|definition| self.guards.get(&definition.guard?));
            for input in resolution
                .inputs
                .iter()
                .chain(guards.flat_map(|guard| &guard.inputs))
                .filter(|&input| seen.insert(input))
            {
                readings.extend(
                    resolution.definitions.first().and_then(|it| self.reading(input, it.key)),
                );
                if let Input::Variable(name) = input {
                    pending.extend(self.variables.get(&**name));
                }
            }
        }
        readings
    }

    /// `span` is a place that reads it.
    fn reading(&self, input: &Input, span: Span) -> Option<Reading> {
        let set_at = |resolution: &Resolution| {
            (
                self.value(resolution),
                resolution
                    .winner()
                    .map_or("--set".to_owned(), |winner| self.sources.place(winner.key)),
            )
        };
        let gpus = || self.machine.gpus().unwrap_or_default();
        let on_machine = |value| (value, self.machine.title());
        let (value, from) = match input {
            Input::Variable(name) => set_at(self.variables.get(&**name)?),
            Input::Devices => set_at(self.trace.iter().find(|found| {
                matches!(&found.subject, Subject::Setting(key) if key == "devices")
                    && found.winner().is_some()
            })?),
            Input::Environment { is_secret: true, .. } => {
                (HIDDEN.to_owned(), "environment".to_owned())
            }
            Input::Environment { name, .. } => {
                let text = self.world.env(name).filter(|text| !text.is_empty());
                (
                    text.map_or("unset".to_owned(), |text| quoted(&text.to_string_lossy())),
                    "environment".to_owned(),
                )
            }
            Input::Fact(fact) => on_machine(self.machine.fact(*fact)?.to_data(span).to_string()),
            Input::Rank(_, share) => (share.part.to_string(), share.reason.clone()),
            Input::Gpus => on_machine(words::count(gpus().len(), "GPU")),
            Input::Attribute(attribute) => {
                let of_each: Vec<_> = gpus()
                    .iter()
                    .map(|gpu| {
                        attribute.of(gpu).map_or("unknown".to_owned(), |value| value.to_string())
                    })
                    .collect();
                on_machine(format!("[{}]", of_each.join(", ")))
            }
        };
        Some(Reading { name: input.to_string(), value, from })
    }
}

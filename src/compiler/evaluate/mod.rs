//! Evaluates one profile on one machine: requirements, guards, merging, variables and selectors.
//!
//! Everything is found on demand, newest layer first, so what is overridden is never evaluated.
//! A value that fails is reported once, and what depends on it fails quietly.

mod cells;
mod devices;
mod env;
mod expression;
mod functions;
mod gpu_memory;
mod merge;
mod operators;
mod selectors;
pub mod trace;

use std::sync::Arc;

pub use devices::Devices;
pub use gpu_memory::MemoryLimits;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use trace::{Input, Resolution, Subject};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::language::kinds;
use crate::language::program::layers::{Definition, Layers};
use crate::language::program::{Formula, OrderedMap, OwnKey, Target};
use crate::language::value::{Data, Operand, Value};
use crate::machine::world::World;
use crate::machine::{Attribute, Gpu, Machine};
use crate::tensorflow::message::{Key, Node, Origin, Place};

#[derive(Debug)]
pub struct Evaluated {
    pub config: Node,
    pub run: Node,
    /// `None` where the profile leaves the choice of GPUs to TensorFlow.
    pub devices: Option<Devices>,
    pub memory: Option<MemoryLimits>,
    pub environment: Vec<(Arc<str>, Arc<str>)>,
    /// Where an expression first read `devices`.
    pub devices_read: Option<Span>,
    /// Where `devices` and `gpu_memory` are set, if a fault leaves the GPUs in use unknown.
    pub failed_choice: Option<[Option<Origin>; 2]>,
}

/// What evaluation leaves behind, whether or not it succeeds.
#[derive(Debug, Default)]
pub struct Record {
    pub errors: Vec<Diagnostic>,
    /// Whether anything failed, even for a fault that an earlier stage reported.
    pub failed: bool,
    /// The facts and environment variables that the result depends on.
    pub inputs: IndexSet<Input, FxBuildHasher>,
    /// How each value came about. It is kept only if this starts as `Some`.
    pub trace: Option<Vec<Resolution>>,
}

/// `None` where a requirement stops the profile.
pub fn evaluate(
    layers: &Layers<'_>,
    machine: &dyn Machine,
    world: &dyn World,
    record: &mut Record,
) -> Option<Evaluated> {
    Evaluator::new(layers, machine, world, record).profile().ok()
}

/// Evaluates a formula that belongs to no profile.
pub fn lone(
    formula: &Formula,
    machine: &dyn Machine,
    world: &dyn World,
) -> Result<Value, Vec<Diagnostic>> {
    let program = crate::language::program::Program::default();
    let layers = Layers::new(&program, Vec::new(), &[]);
    let mut record = Record::default();
    let mut evaluator = Evaluator::new(&layers, machine, world, &mut record);
    let mut value = evaluator.formula(formula);
    if formula.target == Target::Devices {
        value = value.and_then(|value| evaluator.name_gpus(value, formula.term.span));
    }
    evaluator.report(value).map_err(|_| record.errors)
}

/// Holds its diagnostic until that is reported.
#[derive(Debug)]
struct Failure(Option<Diagnostic>);

impl Failure {
    const REPORTED: Self = Self(None);
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(Some(error))
    }
}

type Outcome<T> = Result<T, Failure>;

struct Evaluator<'p> {
    layers: &'p Layers<'p>,
    machine: &'p dyn Machine,
    world: &'p dyn World,
    record: &'p mut Record,
    kinds: kinds::Found<'p>,
    /// What has been evaluated once already. `None` has failed.
    cells: OrderedMap<cells::Cell<'p>, Option<Value>>,
    /// What is being evaluated, outermost first, each with the place that asked for it.
    pending: Vec<(cells::Cell<'p>, Span)>,
    /// The GPU whose attributes are in scope, and those that the current selector has read.
    gpu: Option<&'p Gpu>,
    attributes_read: Vec<Attribute>,
    devices_read: Option<Span>,
    steps: usize,
    /// For the trace: the keys down to the setting being resolved, and what it has read.
    path: Vec<&'p Key>,
    reads: Vec<Input>,
}

impl<'p> Evaluator<'p> {
    fn new(
        layers: &'p Layers<'p>,
        machine: &'p dyn Machine,
        world: &'p dyn World,
        record: &'p mut Record,
    ) -> Self {
        Self {
            kinds: kinds::of_profile(layers, &mut record.errors),
            layers,
            machine,
            world,
            record,
            cells: OrderedMap::default(),
            pending: Vec::new(),
            gpu: None,
            attributes_read: Vec::new(),
            devices_read: None,
            steps: 0,
            path: Vec::new(),
            reads: Vec::new(),
        }
    }

    fn profile(&mut self) -> Outcome<Evaluated> {
        self.record.failed |= !self.kinds.failed.is_empty();
        self.requirements()?;
        for guard in self.layers.layers.iter().rev().filter_map(|layer| layer.guard.as_deref()) {
            let _ = self.holds(Some(guard));
        }
        let selected = self.selection();
        let selected = self.report(selected);
        let config = self.fields(self.layers.fields(), Place::CONFIG);
        let run = self.node(&self.layers.own(OwnKey::Run), Place::RUN).unwrap_or(Node::empty());
        let environment = self.environment();
        let failed_choice = selected
            .is_err()
            .then(|| [OwnKey::Devices, OwnKey::GpuMemory].map(|key| self.certainly_set(key)));
        let (devices, memory) = selected.unwrap_or_default();
        Ok(Evaluated {
            config,
            run,
            devices,
            memory,
            environment,
            devices_read: self.devices_read,
            failed_choice,
        })
    }

    /// Passes an outcome on, with its diagnostic now reported.
    fn report<T>(&mut self, outcome: Outcome<T>) -> Outcome<T> {
        outcome.map_err(|Failure(error)| {
            self.record.failed = true;
            self.record.errors.extend(error);
            Failure::REPORTED
        })
    }

    /// The definitions of each key in `require` or `environment`, in the order first written.
    fn named(&mut self, key: OwnKey) -> Outcome<OrderedMap<&'p str, Vec<Definition<'p>>>> {
        let mut named = OrderedMap::<_, Vec<_>>::default();
        for table in self.layers.own(key).into_iter().rev() {
            match table.tree.formula() {
                None => table.children().for_each(|child| {
                    named
                        .entry(child.tree.name())
                        .or_insert_with(|| Vec::with_capacity(1))
                        .push(child)
                }),
                // The whole table is unset, which is the same as each key so far being unset.
                Some(_) => {
                    self.spend(named.len(), table.tree.span)?;
                    named.values_mut().for_each(|definitions| definitions.push(table));
                }
            }
        }
        named.values_mut().for_each(|definitions| definitions.reverse());
        Ok(named)
    }

    fn requirements(&mut self) -> Outcome<()> {
        let named = self.named(OwnKey::Require);
        for (message, definitions) in self.report(named)? {
            let Some(set) = self.resolve(&definitions, || Subject::Requirement)? else { continue };
            let met = match set.value.data {
                Data::Bool(true) => Ok(()),
                Data::Bool(false) => Err(Diagnostic::error(Code::RequirementFailed, message)
                    .at(set.span, format!("false on {}", self.machine.title()))),
                _ => Target::Requirement.admit(Operand::of(&set.value.data, set.span)),
            };
            self.report(met.map_err(Failure::from))?;
        }
        Ok(())
    }

    fn environment(&mut self) -> Vec<(Arc<str>, Arc<str>)> {
        let mut variables = Vec::new();
        let named = self.named(OwnKey::Environment);
        for (name, definitions) in self.report(named).unwrap_or_default() {
            if let Ok(Some(set)) =
                self.resolve(&definitions, || Subject::Setting(format!("environment.{name}")))
            {
                let admitted = Target::Environment.admit(Operand::of(&set.value.data, set.span));
                if self.report(admitted.map_err(Failure::from)).is_ok() {
                    variables.extend(set.value.data.as_word().map(|text| (name.into(), text)));
                }
            }
        }
        variables
    }

    /// Notes something that the value being resolved depends on.
    fn depend(&mut self, input: Input) {
        if self.record.trace.is_some() && !self.reads.contains(&input) {
            self.reads.push(input.clone());
        }
        if !matches!(input, Input::Variable(_) | Input::Devices) {
            self.record.inputs.insert(input);
        }
    }
}

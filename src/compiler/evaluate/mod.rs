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
mod rank;
mod selectors;
pub mod trace;
mod usable;

use std::cell::OnceCell;
use std::sync::Arc;

pub use devices::Devices;
pub use gpu_memory::MemoryLimits;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use trace::{Input, Resolution, Subject};

use crate::base::{Code, Diagnostic, Report, Reported, Span};
use crate::language::kinds;
use crate::language::program::layers::{Definition, Layers};
use crate::language::program::{Formula, OrderedMap, OwnKey, Program, Target};
use crate::language::value::{Data, Operand, Value};
use crate::machine::world::World;
use crate::machine::{Attribute, Gpu, Machine};
use crate::tensorflow::message::{Key, Leaf, Node, Origin, Place};

#[derive(Debug)]
pub struct Evaluated {
    pub config: Node,
    pub run: Node,
    /// `None` where the profile leaves the choice of GPUs to TensorFlow.
    pub devices: Option<Devices>,
    pub memory: Option<MemoryLimits>,
    pub environment: Vec<EnvironmentVariable>,
    /// Where an expression first read `devices`.
    pub devices_read: Option<Span>,
    /// Where `devices` and `gpu_memory` are set, if a fault leaves the GPUs in use unknown.
    pub failed_choice: Option<[Option<Origin>; 2]>,
}

impl Evaluated {
    /// The settings of both messages, by their keys in a profile.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        self.config.leaves("").into_iter().chain(self.run.leaves("run."))
    }
}

#[derive(Clone, Debug)]
pub struct EnvironmentVariable {
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// Whether `env` had a part in the text, which then must not be shown.
    pub is_secret: bool,
    pub span: Span,
}

/// What evaluation leaves behind, whether or not it succeeds.
#[derive(Debug, Default)]
pub struct Record {
    /// The facts and environment variables that the result depends on.
    pub inputs: IndexSet<Input, FxBuildHasher>,
    /// How each value came about. It is kept only if this starts as `Some`.
    pub trace: Option<Vec<Resolution>>,
}

/// Fails only where a requirement stops the profile. Other faults leave a failed value.
pub fn evaluate(
    layers: &Layers<'_>,
    machine: &dyn Machine,
    world: &dyn World,
    record: &mut Record,
    errors: &mut Report,
) -> Result<Evaluated, Reported> {
    Evaluator::new(layers, machine, world, record, errors).profile()
}

/// The GPUs that a formula for `devices` selects, where it belongs to no profile.
pub fn lone_selector(
    formula: &Formula,
    machine: &dyn Machine,
    world: &dyn World,
    errors: &mut Report,
) -> Result<Vec<usize>, Reported> {
    let (modules, mut record) = Default::default();
    let program = Program::empty(&modules);
    let layers = Layers::new(&program, Vec::new(), &[]);
    let mut evaluator = Evaluator::new(&layers, machine, world, &mut record, errors);
    let value = evaluator.formula(formula);
    let selection = value.and_then(|value| evaluator.name_gpus(&value, formula.term.span));
    Ok(evaluator.report(selection)?.members.clone())
}

#[derive(Debug)]
enum Failure {
    /// It is still to be reported.
    Found(Diagnostic),
    Reported(Reported),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Found(error)
    }
}

impl From<Reported> for Failure {
    fn from(failure: Reported) -> Self {
        Self::Reported(failure)
    }
}

type Attempt<T> = Result<T, Failure>;

struct Evaluator<'p> {
    layers: &'p Layers<'p>,
    machine: &'p dyn Machine,
    world: &'p dyn World,
    record: &'p mut Record,
    errors: &'p mut Report,
    kinds: kinds::Found<'p>,
    /// What has been evaluated once already, and whether it read a secret.
    cells: OrderedMap<cells::Cell<'p>, (Result<Value, Reported>, bool)>,
    /// What is being evaluated, outermost first, each with the place that asked for it.
    pending: Vec<(cells::Cell<'p>, Span)>,
    /// The GPU whose attributes are in scope, and those that the current selector has read.
    gpu: Option<&'p Gpu>,
    attributes_read: Vec<Attribute>,
    devices_read: Option<Span>,
    least_multiprocessors: OnceCell<Option<u32>>,
    steps: usize,
    out_of_steps: Option<Reported>,
    /// Whether the key being resolved, or the last one, has read a secret.
    read_secret: bool,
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
        errors: &'p mut Report,
    ) -> Self {
        Self {
            kinds: kinds::of_profile(layers, errors),
            errors,
            layers,
            machine,
            world,
            record,
            cells: OrderedMap::default(),
            pending: Vec::new(),
            gpu: None,
            attributes_read: Vec::new(),
            devices_read: None,
            least_multiprocessors: OnceCell::new(),
            steps: 0,
            out_of_steps: None,
            read_secret: false,
            path: Vec::new(),
            reads: Vec::new(),
        }
    }

    fn profile(&mut self) -> Result<Evaluated, Reported> {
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

    /// Passes an attempt's result on, with its error now reported.
    fn report<T>(&mut self, attempt: Result<T, impl Into<Failure>>) -> Result<T, Reported> {
        attempt.map_err(|failure| match failure.into() {
            Failure::Found(error) if self.read_secret => self.errors.error(error.without_values()),
            Failure::Found(error) => self.errors.error(error),
            Failure::Reported(failure) => self.errors.fail(failure),
        })
    }

    /// The definitions of each key in `require` or `environment`, in the order first written.
    fn named(&mut self, key: OwnKey) -> Attempt<OrderedMap<&'p str, Vec<Definition<'p>>>> {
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

    fn requirements(&mut self) -> Result<(), Reported> {
        let named = self.named(OwnKey::Require);
        for (message, definitions) in self.report(named)? {
            let Some(set) = self.resolve(&definitions, || Subject::Requirement)? else { continue };
            let met = match set.value.data {
                Data::Bool(true) => Ok(()),
                Data::Bool(false) => Err(Code::RequirementFailed
                    .error(message)
                    .at(set.span, format!("false on {}", self.machine.title()))),
                _ => Target::Requirement.admit(Operand::of(&set.value.data, set.span)),
            };
            // Neither error quotes the value.
            met.map_err(|error| self.errors.error(error))?;
        }
        Ok(())
    }

    fn environment(&mut self) -> Vec<EnvironmentVariable> {
        let mut variables = Vec::new();
        let named = self.named(OwnKey::Environment);
        for (name, definitions) in self.report(named).unwrap_or_default() {
            if let Ok(Some(set)) =
                self.resolve(&definitions, || Subject::Setting(format!("environment.{name}")))
            {
                let admitted = Target::Environment.admit(Operand::of(&set.value.data, set.span));
                if let (Ok(()), Some(text)) = (self.report(admitted), set.value.data.as_word()) {
                    variables.push(EnvironmentVariable {
                        name: name.into(),
                        text,
                        is_secret: self.read_secret,
                        span: set.span,
                    });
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

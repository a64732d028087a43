//! Where each of a profile's values came from, read from the trace of its evaluation.

mod explanation;
mod inputs;

pub use explanation::{Definition, Explanation, Reading, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Sources, Span, words};
use crate::compiler::check::Checked;
use crate::compiler::driver::{Compiled, Project};
use crate::compiler::evaluate::trace::{Considered, Part, Resolution, Subject};
use crate::language::value::{Data, Provenance, Selection, Value};
use crate::machine::Machine;
use crate::machine::world::World;

/// Stands for a value that may be a secret.
pub const HIDDEN: &str = "(hidden)";

pub struct Explainer<'a> {
    sources: &'a Sources,
    machine: &'a dyn Machine,
    world: &'a dyn World,
    trace: &'a [Resolution],
    variables: FxHashMap<&'a str, &'a Resolution>,
    guards: FxHashMap<Span, &'a Resolution>,

    /// The profile that each key of the traced one's lineage is written in.
    owners: FxHashMap<Span, &'a str>,
}

impl<'a> Explainer<'a> {
    pub fn new<T>(project: &'a Project, compiled: &'a Compiled<T>, world: &'a dyn World) -> Self {
        let trace = &compiled.trace[..];
        let (mut variables, mut guards, mut owners) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for resolution in trace {
            match &resolution.subject {
                Subject::Variable { name, .. } => _ = variables.insert(&**name, resolution),
                Subject::Guard(span) => _ = guards.insert(*span, resolution),
                Subject::Setting(_) | Subject::Requirement => {}
            }
        }
        for profile in project.modules.lineage(compiled.profile) {
            owners.extend(
                profile
                    .layers
                    .iter()
                    .flat_map(|layer| layer.trees())
                    .map(|tree| (tree.span, &*profile.name.text)),
            );
        }
        Self {
            sources: &project.sources,
            machine: &*compiled.machine,
            world,
            trace,
            variables,
            guards,
            owners,
        }
    }

    /// Every setting, then the fields that `devices` and `gpu_memory` write, then the variables.
    pub fn all(&self, checked: &Checked) -> Vec<Explanation> {
        let finals: Vec<_> = checked.leaves().map(|leaf| (leaf.path, leaf.node)).collect();
        let values: FxHashMap<_, _> =
            finals.iter().map(|(key, node)| (key.as_str(), *node)).collect();
        let mut seen = FxHashSet::default();
        let mut explained = Vec::new();
        for resolution in self.trace {
            let Subject::Setting(key) = &resolution.subject else { continue };
            if !seen.insert(key.as_str()) {
                continue;
            }
            let mut explanation = self.one(resolution);
            match (values.get(key.as_str()), &checked.memory) {
                (Some(node), _) => explanation.value = node.to_string(),
                (None, Some(memory)) if key == "gpu_memory" => {
                    explanation.value = words::list(
                        memory.per_gpu.iter().map(|sizes| {
                            sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")
                        }),
                        "and",
                    );
                }
                _ => {}
            }
            explained.push(explanation);
        }
        for (key, node) in finals.iter().filter(|(key, _)| !seen.contains(key.as_str())) {
            let origin = node.origin.map(|origin| Considered {
                key: origin.key,
                value: origin.value,
                guard: None,
                part: Part::Sets,
            });
            let definitions = origin.iter().map(|origin| self.definition(origin)).collect();
            explained.push(Explanation {
                key: key.clone(),
                value: node.to_string(),
                definitions,
                inputs: Vec::new(),
                steps: Vec::new(),
            });
        }
        let variables = self
            .trace
            .iter()
            .filter(|resolution| matches!(resolution.subject, Subject::Variable { .. }));
        explained.extend(variables.map(|resolution| self.one(resolution)));
        explained
    }

    pub fn one(&self, resolution: &'a Resolution) -> Explanation {
        let key = match &resolution.subject {
            Subject::Setting(key) => key.clone(),
            Subject::Variable { name, .. } => format!("vars.{name}"),
            Subject::Guard(_) | Subject::Requirement => "condition".to_owned(),
        };
        Explanation {
            key,
            value: self.value(resolution),
            definitions: resolution
                .definitions
                .iter()
                .map(|definition| self.definition(definition))
                .collect(),
            inputs: self.inputs(resolution),
            steps: resolution.value.as_ref().map(|value| self.steps(value)).unwrap_or_default(),
        }
    }

    /// A resolution's value as a literal, with GPUs named.
    pub fn value(&self, resolution: &Resolution) -> String {
        match resolution.value.as_ref().map(|value| &value.data) {
            None => "unset".to_owned(),
            Some(Data::Gpus(selection)) if !selection.members.is_empty() => {
                let gpus = self.machine.gpus().unwrap_or_default();
                selection
                    .members
                    .iter()
                    .map(|&member| gpus[member].to_string())
                    .collect::<Vec<_>>()
                    .join("; ")
            }
            Some(_) if resolution.is_secret => HIDDEN.to_owned(),
            Some(data) => data.to_string(),
        }
    }

    /// Source text on one line, without its comments.
    fn excerpt(&self, span: Span) -> String {
        let text = self.sources.text(span);
        if !text.contains('\n') {
            return text.to_owned();
        }
        let comments: Vec<_> =
            crate::language::syntax::tokens(text).filter(|token| token.starts_with('#')).collect();
        let lines = text.lines().map(|line| {
            comments.iter().find_map(|comment| line.strip_suffix(comment)).unwrap_or(line).trim()
        });
        lines.collect::<Vec<_>>().join(" ").replace(" .", ".")
    }

    fn definition(&self, considered: &Considered) -> Definition {
        let guard_is_false = |guard| {
            self.guards.get(&guard).is_some_and(|guard| {
                matches!(guard.value, Some(Value { data: Data::Bool(false), .. }))
            })
        };
        let source = &self.sources[considered.key.file];
        Definition {
            role: if considered.guard.is_some_and(guard_is_false) {
                Part::Skipped
            } else {
                considered.part
            },
            file: source.path.display().to_string(),
            line: source.line_of(considered.key.start as usize),
            profile: self.owners.get(&considered.key).map(|name| (*name).to_owned()),
            expression: if considered.key == considered.value {
                "(a table)".to_owned()
            } else {
                self.excerpt(considered.value)
            },
            guard: considered.guard.map(|guard| self.excerpt(guard)),
        }
    }

    fn steps(&self, value: &Value) -> Vec<Step> {
        let abandoned =
            if let Provenance::Fallback(empty) = &value.provenance { Some(&**empty) } else { None };
        let chosen =
            if let Data::Gpus(selection) = &value.data { Some(&**selection) } else { None };
        let gpus = || self.machine.gpus().unwrap_or_default();
        let step = |step: &Selection| {
            let seen = step
                .input
                .iter()
                .flat_map(|input| &input.members)
                .filter(|_| !step.read.is_empty());
            Step {
                step: self.excerpt(step.span),
                kept: step.members.clone(),
                saw: seen.map(|&member| gpus()[member].describe(&step.read)).collect(),
            }
        };
        let last_first = chosen.into_iter().chain(abandoned).flat_map(Selection::steps);
        let mut steps: Vec<_> = last_first.map(step).collect();
        steps.reverse();
        steps
    }
}

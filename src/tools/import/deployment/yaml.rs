//! Reads Compose, Kubernetes and Helm files by the shapes that they share, so that a custom
//! resource or a chart's values need no schema.

use std::ops::Range;

use super::notes::{Context, Notes, Passage};
use super::value::{Part, Value, is_capitals};
use super::yaml_tree::{self, Content, Node};
use super::{bash, command, helm, names, read_quoted_file};
use crate::base::{Code, Span};
use crate::tools::import::malformed;

/// The keys under which nothing is given to the running program.
const IDLE: [&str; 9] = [
    "annotations",
    "description",
    "healthcheck",
    "initContainers",
    "labels",
    "lifecycle",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
];

pub fn read(notes: &mut Notes<'_>, passage: Passage<'_>) {
    let template = helm::without_actions(passage.text);
    for action in template.removed {
        let place = passage.span(action.clone());
        notes.pass_over(&passage.text[action], place, "inside a template's action");
    }
    match yaml_tree::documents(&template.yaml) {
        Ok(documents) => {
            let is_config_map =
                |it: &Node| it.get("kind").and_then(Node::text) == Some("ConfigMap");
            let has_config_map = documents.iter().any(is_config_map);
            let reader = Reader { passage, conditional: &template.conditional, has_config_map };
            notes.under(
                Context { sets_defaults: true, runs_later: true, ..notes.context },
                |notes| {
                    documents.iter().for_each(|document| reader.node(notes, "", document));
                },
            );
        }
        Err((cause, at)) => {
            let mut error = malformed(format!("cannot read the YAML: {cause}"));
            error.help = passage.text.contains("{{").then(|| super::RENDER.to_owned());
            notes.report(error.at(passage.span(at..at + 1), "here"));
        }
    }
}

struct Reader<'a> {
    passage: Passage<'a>,
    conditional: &'a [Range<usize>],
    has_config_map: bool,
}

impl Reader<'_> {
    fn span(&self, node: &Node) -> Span {
        self.passage.span(node.range.clone())
    }

    fn context(&self, notes: &Notes<'_>, node: &Node) -> Context {
        let mut context = notes.context;
        let next = self.conditional.partition_point(|range| range.end <= node.range.start);
        context.is_conditional |=
            self.conditional.get(next).is_some_and(|it| it.contains(&node.range.start));
        let image =
            node.entries().iter().find(|[key, _]| matches!(key.text(), Some("image" | "build")));
        context.program = image.map(|[key, _]| self.span(key)).or(context.program);
        context
    }

    /// `key` is the nearest one above the node, in lower case.
    fn node(&self, notes: &mut Notes<'_>, key: &str, node: &Node) {
        notes.under(self.context(notes, node), |notes| match &node.content {
            Content::Scalar(text) if key.contains("env") && !text.contains('\n') => {
                command::variable(notes, &interpolated(text), self.span(node));
            }
            Content::Scalar(text) => read_quoted_file(notes, &unescaped(text), self.span(node)),
            Content::Sequence(items)
                if !key.contains("env") && items.iter().all(|it| it.text().is_some()) =>
            {
                self.command(notes, items);
            }
            Content::Sequence(items) => items.iter().for_each(|item| self.node(notes, key, item)),
            Content::Mapping(_) => {
                match node.get("name").or(node.get("key")).and_then(Node::text) {
                    Some(name)
                        if is_capitals(name)
                            && node.get("value").or(node.get("valueFrom")).is_some() =>
                    {
                        self.named(notes, name, node)
                    }
                    _ => node
                        .entries()
                        .iter()
                        .for_each(|[name, value]| self.entry(notes, key, name, value)),
                }
            }
            Content::Alias => {}
        });
    }

    fn command(&self, notes: &mut Notes<'_>, items: &[Node]) {
        let is_conditional = |item: &Node| self.context(notes, item).is_conditional;
        let runs: Vec<_> = items.chunk_by(|a, b| is_conditional(a) == is_conditional(b)).collect();
        for run in runs {
            let texts: Vec<_> =
                run.iter().map(|item| unescaped(item.text().unwrap_or_default())).collect();
            let words =
                texts.iter().zip(run).map(|(text, item)| Passage::within(text, self.span(item)));
            let words: Vec<_> = words.collect();
            notes.under(self.context(notes, &run[0]), |notes| command::read_list(notes, &words));
        }
    }

    /// Kubernetes' `{name: NAME, value: text}`.
    fn named(&self, notes: &mut Notes<'_>, name: &str, node: &Node) {
        let value = match node.get("value") {
            Some(value) => value.text().map_or(Part::Unknown.into(), interpolated),
            // The pod has it from a ConfigMap or from its own limits.
            None => Value::variable(name, None),
        };
        let place = self.span(node.get("value").unwrap_or(node));
        self.variable(notes, name, value, place);
    }

    fn variable(&self, notes: &mut Notes<'_>, name: &str, value: Value, place: Span) {
        if !names::is_variable(name) {
            read_quoted_file(notes, &value.to_string(), place);
        }
        notes.export(name, value, place);
    }

    fn entry(&self, notes: &mut Notes<'_>, parent: &str, key: &Node, value: &Node) {
        let name = key.text().unwrap_or_default();
        let flag = names::serving_flags().find(|flag| *flag == name.trim_start_matches('-'));
        let written = self.passage.text.get(value.range.clone()).unwrap_or_default();
        let is_quoted = written.starts_with(['"', '\'']);
        let place = self.passage.span(key.range.start..value.range.end.max(key.range.end));
        notes.under(self.context(notes, key), |notes| match (value.text(), flag) {
            _ if IDLE.contains(&name) || is_compose_build(name, value) => {}
            _ if name == "env_file" || name == "envFrom" && !self.has_config_map => {
                notes.leave_unopened(self.span(key));
            }
            // Compose passes the host's value on, if it has one.
            (Some("~" | "null" | ""), _) if !is_quoted => {}
            (Some(text), _) if is_capitals(name) => {
                self.variable(notes, name, interpolated(text), place)
            }
            (Some(text), Some(flag)) if parent.contains("arg") || parent.contains("flag") => {
                command::serving_flag(notes, &interpolated(&format!("{flag}={text}")), place);
            }
            (Some(_), Some(_)) => notes.report(
                Code::NotImported
                    .warning(format!("`{name}` has a flag's name, but is not among any arguments"))
                    .at(place, "left out")
                    .help(super::RENDER),
            ),
            _ if is_capitals(name) && value.get("value").is_some() => {
                self.named(notes, name, value)
            }
            _ => self.node(notes, &name.to_lowercase(), value),
        });
    }
}

/// A service or a job may be called `build` too.
fn is_compose_build(key: &str, value: &Node) -> bool {
    key == "build" && ["args", "context", "dockerfile"].iter().any(|it| value.get(it).is_some())
}

/// Compose's `$$NAME` is left for the container's shell to expand.
fn unescaped(text: &str) -> String {
    text.replace("$$", "$")
}

/// In a variable's value no shell follows, so `$$` is just a `$`.
fn interpolated(text: &str) -> Value {
    let mut value = Value::default();
    for (at, piece) in text.split("$$").enumerate() {
        value.append(Value::text(if at > 0 { "$" } else { "" }));
        value.append(bash::without_a_shell(piece));
    }
    value
}

//! Every word that has a meaning at a cursor, with its documentation. Completion offers them, and
//! hover looks one up.

use std::borrow::Cow;

use super::cursor::{Cursor, Spot};
use super::scope::{Scope, each_item};
use crate::compiler::bind::TOP_LEVEL_KEYS;
use crate::compiler::check::rules;
use crate::language::program::{Consumer, Format, Function, OwnKey, Program, Selector};
use crate::machine::rank::RankFact;
use crate::machine::{Attribute, Fact};
use crate::tensorflow::message::{Form, Place, locate};
use crate::tensorflow::schema::{self, Field, Releases, Type};
use crate::tensorflow::variables::{self as environment, Values, Variable};
use crate::tools::defaults;

#[derive(Debug)]
pub struct Word {
    pub text: String,
    pub sort: Sort,
    /// A type or a usage, in a few words.
    pub detail: String,
    pub description: Cow<'static, str>,
    /// For a key of the schema.
    pub field: Option<&'static Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Field,
    Keyword,
    Choice,
    Profile,
    Variable,
    Fact,
    Function,
}

fn word(
    text: impl Into<String>,
    sort: Sort,
    detail: impl ToString,
    description: &'static str,
) -> Word {
    Word {
        text: text.into(),
        sort,
        detail: detail.to_string(),
        description: description.into(),
        field: None,
    }
}

impl Word {
    /// In Markdown.
    pub fn documentation(&self) -> String {
        self.field.map_or_else(|| self.description.to_string(), defaults::markdown)
    }
}

/// The most likely come first.
pub fn at(cursor: &Cursor<'_>, program: &Program<'_>) -> Vec<Word> {
    let scope = Scope::of(&cursor.path);
    match cursor.spot {
        Spot::Key { in_header } => keys(scope, in_header, program),
        Spot::Text => names(scope, cursor, program),
        Spot::Member { of: "vars" } => variables(program, ""),
        Spot::Member { of: group @ ("cpu" | "host") } => Fact::all()
            .filter_map(|fact| {
                Some(word(fact.name_in(group)?, Sort::Fact, fact.kind(), fact.description()))
            })
            .collect(),
        Spot::Member { of: "rank" } => RankFact::all()
            .map(|fact| word(fact.member(), Sort::Fact, fact.kind(), fact.description()))
            .collect(),
        Spot::Member { of } if of.starts_with(|c: char| c.is_ascii_digit()) => Vec::new(),
        Spot::Member { .. } => Selector::all()
            .map(|selector| {
                word(selector.name(), Sort::Function, selector.usage(), selector.description())
            })
            .collect(),
        Spot::Value { gpu_in_scope, direct } => {
            let mut words = if direct { choices(scope) } else { Vec::new() };
            let quoted = names(scope, cursor, program).into_iter().filter(|_| direct);
            words.extend(quoted.map(|name| Word { text: format!("\"{}\"", name.text), ..name }));
            if !matches!(scope, Scope::Own(key) if key.takes_literals()) {
                words.extend(operands(gpu_in_scope, program));
            }
            words
        }
    }
}

fn keys(scope: Scope, in_header: bool, program: &Program<'_>) -> Vec<Word> {
    let field = |found: locate::Located| Word {
        field: Some(found.field),
        ..word(found.path, Sort::Field, defaults::type_name(found.field), "")
    };
    let fields = |message, prefix| {
        let reachable = locate::fields_below(message, prefix)
            .into_iter()
            .filter(|found| found.within.is_none());
        reachable
            .filter(move |found| {
                !in_header
                    || matches!(found.field.ty, Type::Message(_))
                    || Place::of(found.field).is_table()
            })
            .map(field)
    };
    match scope {
        Scope::TopLevel => {
            let fitting = TOP_LEVEL_KEYS
                .iter()
                .filter(|(key, _)| !in_header || matches!(*key, "vars" | "profile"));
            fitting.map(|(key, description)| word(*key, Sort::Keyword, "", description)).collect()
        }
        Scope::Profiles => profiles(program, None),
        Scope::Variables => variables(program, ""),
        Scope::Field(place) if place == Place::CONFIG => {
            let is_table = |key: &OwnKey| {
                matches!(key, OwnKey::Run | OwnKey::Vars | OwnKey::Require | OwnKey::Environment)
            };
            let own = OwnKey::all()
                .filter(|key| !in_header || is_table(key))
                .map(|key| word(key.name(), Sort::Keyword, "", key.description()));
            own.chain(fields(&schema::CONFIG_PROTO, ""))
                .chain(fields(&schema::RUN_OPTIONS, "run."))
                .collect()
        }
        Scope::Field(place) => match each_item(place).form() {
            Form::Message(message) => fields(message, "").collect(),
            _ if place == Place::of(schema::field::config_proto::DEVICE_COUNT) => ["CPU", "GPU"]
                .map(|kind| Word {
                    field: Some(place.field),
                    ..word(kind, Sort::Field, "int32", "")
                })
                .into(),
            _ => Vec::new(),
        },
        Scope::Own(OwnKey::Environment) if !in_header => environment::all().map(variable).collect(),
        Scope::Own(_) | Scope::Environment(_) | Scope::Other => Vec::new(),
    }
}

fn variable(variable: &Variable) -> Word {
    let detail = match variable.releases {
        Releases::ALL => "environment variable".to_owned(),
        some => format!("environment variable, in TensorFlow {some}"),
    };
    let description = defaults::keys::describe(variable).into();
    Word { description, ..word(variable.name, Sort::Field, detail, "") }
}

/// What is written in quotes.
fn names(scope: Scope, cursor: &Cursor<'_>, program: &Program<'_>) -> Vec<Word> {
    match scope {
        Scope::Own(OwnKey::Extends | OwnKey::Beside) => {
            profiles(program, cursor.path.get(1).map(String::as_str))
        }
        Scope::Own(OwnKey::Allow) => {
            rules::all().map(|rule| word(rule.name, Sort::Choice, rule.summary, rule.why)).collect()
        }
        Scope::Own(OwnKey::Consumer) => Consumer::ALL
            .map(|consumer| word(consumer.name(), Sort::Choice, "", consumer.description()))
            .into(),
        Scope::Own(OwnKey::Formats) => Format::offered()
            .map(|format| word(format.name(), Sort::Choice, "", format.description()))
            .collect(),
        Scope::Own(OwnKey::Devices) => {
            vec![word("cpu", Sort::Choice, "", "No GPU: the session runs on the CPU alone.")]
        }
        Scope::Environment(variable) if variable.values != Values::Truth => {
            variable.values.choices().iter().map(|text| word(*text, Sort::Choice, "", "")).collect()
        }
        Scope::Field(_) if cursor.spot == Spot::Text => choices(scope),
        _ => Vec::new(),
    }
}

/// A field's own values.
fn choices(scope: Scope) -> Vec<Word> {
    let booleans = || ["true", "false"].map(|truth| word(truth, Sort::Choice, "", "")).into();
    match scope {
        Scope::Field(place) => match place.field.ty {
            Type::Enum(ty) => ty
                .values
                .iter()
                .map(|value| {
                    word(
                        value.name,
                        Sort::Choice,
                        match value.ended {
                            Some(ended) => format!("until TensorFlow {}", ended.last),
                            None => format!("since TensorFlow {}", value.since),
                        },
                        value.description,
                    )
                })
                .collect(),
            Type::Bool => booleans(),
            _ => Vec::new(),
        },
        Scope::Own(OwnKey::Abstract) => booleans(),
        Scope::Environment(variable) if variable.values == Values::Truth => booleans(),
        _ => Vec::new(),
    }
}

fn operands(gpu_in_scope: bool, program: &Program<'_>) -> Vec<Word> {
    let attributes = Attribute::all().filter(|_| gpu_in_scope);
    let mut words: Vec<_> = attributes
        .map(|attribute| {
            word(attribute.name(), Sort::Fact, attribute.kind(), attribute.description())
        })
        .collect();
    words.push(word(
        "gpus",
        Sort::Fact,
        "GPUs",
        "The GPUs that CUDA shows this process and TensorFlow can use, in CUDA's order.",
    ));
    words.push(word(
        "devices",
        Sort::Fact,
        "GPUs",
        "The GPUs that the profile selects, or `gpus` where it does not set `devices`.",
    ));
    words.extend(
        Fact::all().map(|fact| word(fact.name(), Sort::Fact, fact.kind(), fact.description())),
    );
    words.extend(
        RankFact::all().map(|fact| word(fact.name(), Sort::Fact, fact.kind(), fact.description())),
    );
    words.extend(Function::all().map(|function| {
        word(function.name(), Sort::Function, function.usage(), function.description())
    }));
    words.push(word(
        "unset",
        Sort::Keyword,
        "",
        "Removes the key, and all below it, from what the profile inherits.",
    ));
    words.extend(
        ["if", "then", "else", "and", "or", "not", "in"]
            .map(|keyword| word(keyword, Sort::Keyword, "", "")),
    );
    words.extend(variables(program, "vars."));
    words
}

fn profiles(program: &Program<'_>, except: Option<&str>) -> Vec<Word> {
    let others = program
        .profiles()
        .map(|(_, profile)| profile)
        .filter(|profile| Some(&*profile.name.text) != except);
    others
        .map(|profile| {
            word(
                &*profile.name.text,
                Sort::Profile,
                if profile.is_abstract { "abstract profile" } else { "profile" },
                "",
            )
        })
        .collect()
}

fn variables(program: &Program<'_>, prefix: &str) -> Vec<Word> {
    let names: std::collections::BTreeSet<_> = program.variable_names().collect();
    names
        .into_iter()
        .map(|name| word(format!("{prefix}{name}"), Sort::Variable, "variable", ""))
        .collect()
}

//! Finds where a field lives, for keys that are misspelt or written at the wrong level.

use std::collections::VecDeque;
use std::sync::LazyLock;

use super::{Form, Place};
use crate::base::{Code, Diagnostic, Span, suggest, words};
use crate::tensorflow::schema::{Field, MessageType, Shape, Type};

/// A field, and the keys that lead to it.
#[derive(Clone, Debug)]
pub struct Located {
    pub path: String,
    pub field: &'static Field,
    /// The list or map whose items hold it, if it cannot be reached by dotted keys alone.
    pub within: Option<String>,
}

/// Every field below a message, shallowest first. Within one list or map, where the schema is
/// recursive, each message is entered once.
pub fn fields_below(message: &'static MessageType, prefix: &str) -> Vec<Located> {
    let mut found = Vec::new();
    let mut entered = Vec::new();
    let mut queue = VecDeque::from([(message, prefix.to_owned(), None::<String>)]);
    while let Some((message, prefix, within)) = queue.pop_front() {
        for field in message.fields {
            let path = format!("{prefix}{}", field.name);
            if let Type::Message(inner) = field.ty {
                let is_collection = matches!(field.shape, Shape::List | Shape::Map(_));
                let within = within.clone().or_else(|| is_collection.then(|| path.clone()));
                let visit = (inner, within.clone());
                if within.is_none() || !entered.contains(&visit) {
                    entered.push(visit);
                    queue.push_back((inner, format!("{path}."), within));
                }
            }
            found.push(Located { path, field, within: within.clone() });
        }
    }
    found
}

/// Every field that a profile can set, with `RunOptions`'s under `run.`.
pub fn all_fields() -> &'static [Located] {
    static FIELDS: LazyLock<Vec<Located>> = LazyLock::new(|| {
        let mut fields = fields_below(&crate::tensorflow::schema::CONFIG_PROTO, "");
        fields.extend(fields_below(&crate::tensorflow::schema::RUN_OPTIONS, "run."));
        fields
    });
    &FIELDS
}

/// The field that a key which is unknown where it stands most likely means.
pub fn elsewhere(name: &str, prefix: &str) -> Option<&'static Located> {
    // Tensors and shapes have fields with everyday names, which nobody means here.
    static CANDIDATES: LazyLock<Vec<&Located>> = LazyLock::new(|| {
        let current = all_fields().iter().filter(|found| found.field.ended.is_none());
        current.filter(|found| !found.path.contains("parameter_map.")).collect()
    });
    let candidates = || CANDIDATES.iter().copied();
    let names = || candidates().map(|found| found.field.name);
    let meant = suggest::nearest(name, names()).or_else(|| shortened(name, names()))?;
    candidates()
        .filter(|found| found.field.name == meant)
        .min_by_key(|found| !found.path.starts_with(prefix))
}

/// The name that `typed` is short for. One word of a long name is more likely another feature's.
fn shortened<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let is_one_word = !typed.contains(['_', '-']);
    suggest::abbreviated(typed, names).filter(|name| !is_one_word || name.split('_').count() <= 3)
}

pub struct UnknownKey<'a> {
    pub error: Diagnostic,
    /// The key in the same table that it was probably meant to be, or to stand below.
    pub meant: Option<&'a str>,
}

/// The error for a key that [`Place::child`] refused.
///
/// `prefix` is the path of `place` in the profile with a final dot, where that is known.
/// `other_keys` are allowed there too.
pub fn unknown_key<'a>(
    place: Place,
    prefix: Option<&str>,
    name: &str,
    span: Span,
    other_keys: &[&'a str],
) -> UnknownKey<'a> {
    let plain = |error| UnknownKey { error, meant: None };
    let shown = words::clipped(name);
    let Form::Message(message) = place.form() else {
        return plain(
            Code::UnknownKey
                .error(format!("the keys of {place} are whole numbers, and `{shown}` is not one"))
                .at(span, "not a number")
                .help("write the digits alone, with no leading zero: `0`, `1`, `2`"),
        );
    };
    if let Some(removed) = message.removed.iter().find(|removed| removed.name == name) {
        let error = Code::Removed.error(removed.ended.describe(name));
        return plain(error.at(span, "no longer exists").help(removed.ended.advice));
    }
    let owner = if place == Place::CONFIG {
        "a profile".to_owned()
    } else {
        format!("`{}`", place.field.name)
    };
    let error =
        Code::UnknownKey.error(format!("{owner} has no key `{shown}`")).at(span, "unknown key");
    let current = message.fields.iter().filter(|field| field.ended.is_none());
    let siblings = || other_keys.iter().copied().chain(current.clone().map(|field| field.name));
    let moved = elsewhere(name, prefix.unwrap_or_default());
    let nearby = suggest::nearest(name, siblings()).or_else(|| shortened(name, siblings()));
    match (moved, nearby) {
        (Some(moved), _) if moved.field.name == name || nearby.is_none() => {
            belongs_at(error, moved, prefix, span)
        }
        (_, Some(meant)) => UnknownKey { error: error.suggest(span, meant), meant: Some(meant) },
        (_, None) if message.fields.len() <= 10 => {
            plain(error.help(format!("its keys are {}", words::names(siblings(), "and"))))
        }
        (_, None) => plain(error.help("`tfsession defaults WORD` searches the fields")),
    }
}

fn belongs_at(
    error: Diagnostic,
    moved: &'static Located,
    prefix: Option<&str>,
    span: Span,
) -> UnknownKey<'static> {
    let path = &moved.path;
    if let Some(list) = &moved.within {
        let rest = &path[list.len() + 1..];
        let help = format!("it belongs in an item of a list: `{list} = [{{ {rest} = ... }}]`");
        return UnknownKey { error: error.help(help), meant: None };
    }
    let error = error.help(format!("its full key in a profile is `{path}`"));
    match prefix.and_then(|prefix| path.strip_prefix(prefix)) {
        Some(rest) => UnknownKey { error: error.fix(span, rest), meant: rest.split('.').next() },
        None => UnknownKey { error, meant: None },
    }
}

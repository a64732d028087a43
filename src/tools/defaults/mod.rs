//! Describes each field: its type, its choices, its first release and what leaving it out does.
//!
//! The `defaults` command, the field reference and editors all take their text from here.

mod here;
pub mod keys;

use std::fmt::Write as _;

pub use here::Here;
use keys::Key;

use crate::base::{Code, Diagnostic, suggest, words};
use crate::language::program::OwnKey;
use crate::tensorflow::message::locate::Located;
use crate::tensorflow::message::{Place, locate};
use crate::tensorflow::schema::{
    CONFIG_PROTO, Ended, EnumValue, Field, KeyType, Release, Shape, Type,
};
use crate::tensorflow::variables;

/// Every field in the order of a tree, with `run` and its fields last.
pub fn tree() -> Vec<Located> {
    let run = Located { path: "run".to_owned(), field: Place::RUN.field, within: None };
    let mut fields: Vec<_> = locate::all_fields().iter().cloned().chain([run]).collect();
    fields.sort_by_cached_key(|found| {
        let is_run = found.path.split('.').next() == Some("run");
        (is_run, found.path.split('.').map(str::to_owned).collect::<Vec<_>>())
    });
    fields
}

/// As [`tree`], but only what a release has, if one is named.
pub fn tree_of(named: Option<Release>) -> Vec<Located> {
    let mut fields = tree();
    let Some(release) = named else { return fields };
    let mut lacking = String::from(".");
    fields.retain(|Located { path, field, .. }| {
        if path.starts_with(&lacking) {
            return false;
        }
        let exists = exists_in(release, field.since, field.ended);
        if !exists {
            lacking = format!("{path}.");
        }
        exists
    });
    fields
}

/// What a `defaults KEY` asks for.
pub enum Lookup {
    /// A field, and then every field below it.
    Path(Vec<Located>),
    /// All that mention a word, the best first.
    Search(Vec<Entry>),
}

pub enum Entry {
    Field(Located),
    Other(Key),
}

pub fn look_up(key: &str) -> Result<Lookup, Diagnostic> {
    let tree = tree();
    let key = key.trim();
    // `device_count.GPU` is about the map.
    let holds = |found: &&Located| {
        let is_map = matches!(found.field.shape, Shape::Map(_));
        is_map && key.rsplit_once('.').is_some_and(|(map, _)| map == found.path)
    };
    if let Some(root) =
        tree.iter().find(|found| found.path == key).or_else(|| tree.iter().find(holds))
    {
        let below = format!("{}.", root.path);
        let subtree =
            tree.iter().filter(|found| found.path == root.path || found.path.starts_with(&below));
        return Ok(Lookup::Path(subtree.cloned().collect()));
    }
    let word = key.to_lowercase();
    let mut matches: Vec<_> =
        tree.iter().filter_map(|found| Some((rank(found, &word)?, found))).collect();
    matches.sort_by_key(|&(rank, _)| rank);
    let others = keys::all().filter(|other| other.is_named(key) || other.mentions(&word));
    let (named, mentioning): (Vec<_>, Vec<_>) = others.partition(|other| other.is_named(key));
    let mut entries: Vec<_> = named.into_iter().map(Entry::Other).collect();
    // As for a field's path, a whole name asks for that alone.
    if entries.is_empty() {
        entries.extend(matches.into_iter().map(|(_, found)| Entry::Field(found.clone())));
        entries.extend(mentioning.into_iter().map(Entry::Other));
    }
    if entries.is_empty() {
        return Err(not_found(key, &tree));
    }
    Ok(Lookup::Search(entries))
}

fn rank(found: &Located, word: &str) -> Option<usize> {
    let field = found.field;
    let mentions = |text: &str| text.to_lowercase().contains(word);
    let name = word.replace([' ', '-'], "_");
    let places = [
        field.name == name,
        field.name.contains(&name) || word.contains('.') && found.path.contains(word),
        choices(field).iter().any(|choice| mentions(choice.name)),
        mentions(field.description) || mentions(field.default),
    ];
    places.iter().position(|&matches| matches)
}

fn not_found(key: &str, tree: &[Located]) -> Diagnostic {
    let name = key.rsplit('.').next().unwrap_or(key);
    let messages = tree.iter().filter_map(|found| match found.field.ty {
        Type::Message(message) => Some(message),
        _ => None,
    });
    let mut removed = messages.chain([&CONFIG_PROTO]).flat_map(|message| message.removed);
    if let Some(removed) = removed.find(|removed| removed.name == name) {
        return Code::Removed.error(removed.ended.describe(name)).help(removed.ended.advice);
    }
    let error = Code::UnknownKey.error(format!("no field mentions `{}`", words::clipped(key)));
    if let Some(advice) = variables::myth(name) {
        return error.help(format!("TensorFlow does not read that variable: {advice}"));
    }
    let paths = tree.iter().map(|found| &*found.path);
    let meant = suggest::nearest(key, paths.chain(OwnKey::all().map(|own| -> &str { own.name() })))
        .or_else(|| Some(variables::meant_by(name)?.name))
        .or_else(|| Some(&locate::elsewhere(name, "")?.path));
    error.help(match meant {
        Some(path) => format!("did you mean `{path}`?"),
        None => "`tfsession defaults` lists every field".to_owned(),
    })
}

/// `int32`, `list of string`, `int64 in ms`.
pub fn type_name(field: &Field) -> String {
    let item = match field.ty {
        Type::Enum(_) => "enum".to_owned(),
        Type::Message(_) => "table".to_owned(),
        scalar => format!("{scalar:?}").to_lowercase(),
    };
    let unit = field.unit.map(|unit| format!(" in {}", unit.name)).unwrap_or_default();
    match field.shape {
        Shape::Single | Shape::Oneof => format!("{item}{unit}"),
        Shape::List => format!("list of {item}{unit}"),
        Shape::Map(KeyType::String) => format!("map from string to {item}"),
        Shape::Map(KeyType::Int32) => format!("map from int32 to {item}"),
    }
}

/// The values of an enum field. Any other field has none.
pub fn choices(field: &Field) -> &'static [EnumValue] {
    if let Type::Enum(ty) = field.ty { ty.values } else { &[] }
}

/// `since 2.6`, or `since 2.6, until 2.7`.
pub fn lifetime(since: Release, ended: Option<&Ended>) -> String {
    let until = ended.map(|ended| format!(", until {}", ended.last));
    format!("since {since}{}", until.unwrap_or_default())
}

/// In brackets after a space, if a field can take this value in only some of its releases.
pub fn lifetime_of_choice(field: &Field, choice: &EnumValue) -> String {
    let differs = choice.since > field.since || choice.ended.is_some();
    if differs { format!(" ({})", lifetime(choice.since, choice.ended)) } else { String::new() }
}

pub fn exists_in(release: Release, since: Release, ended: Option<&Ended>) -> bool {
    since <= release && ended.is_none_or(|ended| release <= ended.last)
}

/// Sentences on how older releases differ: all of them, or those true of the one `named`.
pub fn earlier(field: &Field, named: Option<Release>) -> impl Iterator<Item = String> + use<> {
    let notes = field.earlier.iter();
    let notes = notes.filter(move |note| named.is_none_or(|it| note.releases.contains(it)));
    notes.map(|note| format!("In {}: {}", note.releases, note.text))
}

/// All that there is to say of a field, in Markdown.
pub fn markdown(field: &Field) -> String {
    let Field { name, since, description, default, .. } = field;
    let kind = type_name(field);
    let until = field.ended.map(|ended| format!(", until {}", ended.last)).unwrap_or_default();
    let mut text = format!(
        "`{name}`: {kind}, since TensorFlow {since}{until}\n\n{description}\n\nDefault: {default}\n"
    );
    text.extend(earlier(field, None).map(|note| format!("\n{note}\n")));
    if !choices(field).is_empty() {
        text.push('\n');
    }
    for choice in choices(field) {
        let lifetime = lifetime_of_choice(field, choice);
        let _ = writeln!(text, "- `{}`{lifetime}: {}", choice.name, choice.description);
    }
    text
}

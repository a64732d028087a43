//! Describes each field: its type, its choices, its first release and what leaving it out does.
//!
//! The `defaults` command, the field reference and editors all take their text from here.

mod here;

use std::fmt::Write as _;

pub use here::Here;

use crate::base::{Code, Diagnostic, suggest, words};
use crate::tensorflow::message::locate::Located;
use crate::tensorflow::message::{Place, locate};
use crate::tensorflow::schema::{CONFIG_PROTO, EnumValue, Field, KeyType, Release, Shape, Type};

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

/// What a `defaults KEY` asks for.
pub enum Lookup {
    /// A field, and then every field below it.
    Path(Vec<Located>),
    /// The fields that mention a word, those with it in their name first.
    Search(Vec<Located>),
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
    if matches.is_empty() {
        return Err(not_found(key, &tree));
    }
    Ok(Lookup::Search(matches.into_iter().map(|(_, found)| found.clone()).collect()))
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
        let message = format!("TensorFlow removed `{name}` after release {}", removed.last);
        return Code::Removed.error(message).help(removed.advice);
    }
    let error = Code::UnknownKey.error(format!("no field mentions `{}`", words::clipped(key)));
    let meant = suggest::nearest(key, tree.iter().map(|found| &*found.path))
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

/// The first release in which a field can take this value, if it is later than the field's own.
pub fn added_later(field: &Field, choice: &EnumValue) -> Option<Release> {
    Some(choice.since).filter(|&since| since > field.since)
}

/// All that there is to say of a field, in Markdown.
pub fn markdown(field: &Field) -> String {
    let Field { name, since, description, default, .. } = field;
    let kind = type_name(field);
    let mut text = format!(
        "`{name}`: {kind}, since TensorFlow {since}\n\n{description}\n\nDefault: {default}\n"
    );
    if !choices(field).is_empty() {
        text.push('\n');
    }
    for choice in choices(field) {
        let since =
            added_later(field, choice).map(|since| format!(" (since {since})")).unwrap_or_default();
        let _ = writeln!(text, "- `{}`{since}: {}", choice.name, choice.description);
    }
    text
}

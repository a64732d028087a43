//! Plain TOML means to us what it means to the `toml` crate, and is refused where that refuses it.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use tfsession::internals::diagnostic::Report;
use tfsession::internals::source::Sources;
use tfsession::internals::syntax::Reader;
use tfsession::internals::syntax::ast::{Expr, ExprKind};
use tfsession::internals::syntax::table::{Body, Table};
use tfsession::internals::value::Data;
use toml::Value;

/// `None` where we refuse the text.
fn ours(text: &str) -> Option<Value> {
    let mut sources = Sources::default();
    let file = sources.add(Path::new(""), text.to_owned());
    let (mut root, mut errors) = (Table::default(), Report::default());
    let mut reader = Reader::new(&sources[file].text, file);
    for section in &mut reader {
        let opened = match section.header {
            Some(header) if header.path.is_empty() => return None,
            Some(header) => root.open(header.path, header.is_list).ok()?,
            None => &mut root,
        };
        opened.extend(section.entries, &mut errors);
    }
    table(root, &mut errors).filter(|_| errors.verdict().is_ok() && reader.errors.is_empty())
}

fn table(ours: Table<'_>, errors: &mut Report) -> Option<Value> {
    let entries = ours.items.into_iter().map(|(key, item)| {
        let value = match item.body {
            Body::Table(inner) => table(inner, errors)?,
            Body::Tables(all) => Value::Array(
                all.into_iter().map(|(_, inner)| table(inner, errors)).collect::<Option<_>>()?,
            ),
            Body::Value { value: written, .. } => value(written, errors)?,
        };
        Some((key.into_owned(), value))
    });
    entries.collect::<Option<_>>().map(Value::Table)
}

fn value(expr: Expr<'_>, errors: &mut Report) -> Option<Value> {
    Some(match expr.kind {
        ExprKind::Literal(Data::Bool(truth)) => truth.into(),
        ExprKind::Literal(Data::Text(text)) => (*text).into(),
        ExprKind::Literal(Data::Number(number)) => comparable_number(number.to_f64()),
        ExprKind::List(items) => {
            Value::Array(items.into_iter().map(|item| value(item, errors)).collect::<Option<_>>()?)
        }
        ExprKind::Table(entries) => table(Table::inline(entries, errors), errors)?,
        _ => return None,
    })
}

/// We have one kind of number, and NaN must equal itself here.
fn comparable_number(number: f64) -> Value {
    Value::String(format!("number {number:?}"))
}

fn comparable(theirs: Value) -> Value {
    match theirs {
        Value::Integer(number) => comparable_number(number as f64),
        Value::Float(number) => comparable_number(number),
        Value::Array(items) => Value::Array(items.into_iter().map(comparable).collect()),
        Value::Table(entries) => {
            Value::Table(entries.into_iter().map(|(key, value)| (key, comparable(value))).collect())
        }
        other => other,
    }
}

/// Few names, so that keys often collide.
fn path() -> impl Strategy<Value = String> {
    let key =
        select(&["a", "b", "'a'", "\"\\u0062\"", "1", "if", "a-b", "\"\"", "true", "'é.x'"][..]);
    (prop::collection::vec(key, 1..4), select(&[".", " . "][..]))
        .prop_map(|(keys, dot)| keys.join(dot))
}

fn written_value() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        "true|false|[+-]?(inf|nan)",
        "[+-]?(0|[1-9](_?[0-9]){0,17})",
        "0x[0-7](_?[0-9a-fA-F]){0,14}|0o[0-7]{1,9}|0b[01](_?[01]){0,9}",
        r"[+-]?(0|[1-9][0-9]{0,24})(\.[0-9](_?[0-9]){0,24})?[eE][+-]?[0-9]{1,2}",
        r"[+-]?(0|[1-9][0-9]{0,9})\.[0-9]{1,30}",
        r#""([ -!#-\[\]-~é😀\t]|\\[btnfre"\\]|\\x[0-9a-f]{2}|\\u00[0-9A-F]{2}|\\U0001F600){0,6}""#,
        r"'[ -&(-~é]{0,6}'",
        r#""""\n?("{0,2}([a #'\n]|\\"|\\ *\n *)){0,5}"{0,2}""""#,
        r#"'''\n?('{0,2}[a\\"\n]){0,5}'{0,2}'''"#,
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        let layout = || {
            (
                select(&[",", " , ", ",\n", " # c\n,\n"][..]),
                select(&["", " ", "\n"][..]),
                any::<bool>(),
            )
        };
        let bracket = |open: char, close: char| {
            move |(items, (comma, padding, trailing)): (Vec<String>, (&str, &str, bool))| {
                let last = if trailing && !items.is_empty() { comma } else { "" };
                format!("{open}{padding}{}{last}{padding}{close}", items.join(comma))
            }
        };
        let entry = (path(), inner.clone()).prop_map(|(path, value)| format!("{path} = {value}"));
        prop_oneof![
            (prop::collection::vec(inner, 0..4), layout()).prop_map(bracket('[', ']')),
            (prop::collection::vec(entry, 0..3), layout()).prop_map(bracket('{', '}'))
        ]
    })
}

fn document() -> impl Strategy<Value = String> {
    let line = prop_oneof![
        4 => (path(), written_value()).prop_map(|(path, value)| format!("{path}={value}")),
        2 => path().prop_map(|path| format!("[ {path}]")),
        1 => path().prop_map(|path| format!("[[{path} ]]")),
        1 => Just(String::new()),
    ];
    prop::collection::vec(
        (select(&["", "\t"][..]), line, select(&["\n", " # c = [\n", "\r\n"][..])),
        0..7,
    )
    .prop_map(|lines| {
        lines.into_iter().map(|(indent, line, end)| format!("{indent}{line}{end}")).collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded(3_000))]

    #[test]
    fn a_document_means_the_same_before_and_after_formatting(text in document()) {
        let theirs = |text: &str| toml::from_str(text).ok().map(Value::Table).map(comparable);
        prop_assert_eq!(ours(&text), theirs(&text));
        prop_assert_eq!(theirs(&tfsession::internals::format::format(&text).unwrap()), theirs(&text));
    }
}

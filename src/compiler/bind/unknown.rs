//! What to tell people about a key or a name that means nothing where it stands.

use super::wishes;
use crate::base::{Code, Diagnostic, Span, suggest, words};
use crate::language::program::{Function, OwnKey, Selector};
use crate::language::syntax::ast::Key;
use crate::machine::{Attribute, Fact};
use crate::tensorflow::message::Place;
use crate::tensorflow::message::locate::{self, UnknownKey};
use crate::tensorflow::schema::Type;

pub(super) fn key(parent: Place, prefix: &str, name: &str, span: Span) -> UnknownKey<'static> {
    let own_keys: Vec<_> =
        OwnKey::all().map(OwnKey::name).filter(|_| parent == Place::CONFIG).collect();
    let mut unknown = locate::unknown_key(parent, Some(prefix), name, span, &own_keys);
    let belongs = match name {
        "tensorflow" | "import" => "at the top of the file, above every header",
        _ if OwnKey::named(name).is_some() => "directly below a `[profile.NAME]` header",
        _ => return wishes::redirect(&unknown.error, parent, name, span).unwrap_or(unknown),
    };
    unknown.error.fix = None;
    UnknownKey { error: unknown.error.help(format!("`{name}` belongs {belongs}")), meant: None }
}

pub(super) fn attribute(name: &str, span: Span) -> Diagnostic {
    let message = format!("`{name}` is an attribute of a GPU, and no GPU is being looked at here");
    let help = format!(
        "it can be read in `gpu_memory` and in a selector's argument; elsewhere, write `gpus[0].{name}`"
    );
    Code::UnknownName.error(message).at(span, "not in scope").help(help)
}

pub(super) fn name(name: &str, span: Span, gpu_in_scope: bool) -> Diagnostic {
    const CPU: &str = "write \"cpu\" in quotes for the device, or a fact such as `cpu.count`";
    const OTHER: &str =
        "a string needs quotes, an enum name is in capitals, and a variable is read as `vars.NAME`";
    let message = format!("`{}` has no meaning here", words::clipped(name));
    let error = Code::UnknownName.error(message).at(span, "unknown name");
    match name.to_lowercase().as_str() {
        "true" | "yes" => error.rewrite(span, "true"),
        "false" | "no" => error.rewrite(span, "false"),
        "none" | "null" | "nil" => error.rewrite(span, "unset"),
        "cpu" => error.help(CPU).fix(span, "\"cpu\""),
        "host" => error.help("write a fact such as `host.memory`"),
        "rank" => error.help("write a fact such as `rank.index`, or a variable as `vars.rank`"),
        "vars" => error.help("write `vars.NAME`"),
        _ if is_enum_value(name) => error.rewrite(span, &name.to_uppercase()),
        _ => match (Function::all().find(|it| it.name() == name), nearest_name(name, gpu_in_scope))
        {
            (Some(function), _) => error.help(format!("it is a function: `{}`", function.usage())),
            (None, Some(meant)) => error.suggest(span, meant),
            (None, None) => error.help(OTHER),
        },
    }
}

fn nearest_name(name: &str, gpu_in_scope: bool) -> Option<&'static str> {
    let attributes = Attribute::all().map(Attribute::name).filter(|_| gpu_in_scope);
    let words = ["gpus", "devices", "true", "false", "unset", "vars", "cpu", "host", "rank"];
    let mut known = words.into_iter().chain(attributes);
    suggest::nearest(name, known.clone().chain(Fact::all().map(Fact::name)))
        .or_else(|| known.find(|known| name.len() > 2 && known.starts_with(name)))
}

/// Whether a word is some field's value, but for its letter case.
fn is_enum_value(word: &str) -> bool {
    locate::all_fields()
        .iter()
        .any(|found| matches!(found.field.ty, Type::Enum(ty) if ty.value(word).is_some()))
}

pub(super) fn selector(key: &Key<'_>) -> Diagnostic {
    let error = Code::UnknownName
        .error(format!("there is no selector or attribute `{}`", words::clipped(&key.name)));
    let error = error.at(key.span, "unknown name");
    match &*key.name {
        "filter" => error.rewrite(key.span, "where"),
        "len" | "length" | "size" => error.rewrite(key.span, "count"),
        "first" => error.help("write `.take(1)`"),
        name => {
            suggest::choose(error, key.span, name, "choices", Selector::all().map(Selector::name))
        }
    }
}

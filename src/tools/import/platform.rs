//! Finds the `ConfigProto` in TF Serving's platform file, and names what else the file sets.

use super::outline::{Block, TextField, child, entry, only_block};
use super::{Attempt, Found, Text, literal, malformed, text, tokens, wire};
use crate::base::{Code, Diagnostic, Span, suggest, words};
use crate::compiler::emit::serving::{ADAPTER_TYPE, KEPT_ON};
use crate::language::program::Consumer;
use crate::tensorflow::message::{Message, Node, locate};

const LEGACY_CONFIG: u64 = 1000;
const SESSION_CONFIG: u64 = 2;

/// The names of `SessionBundleConfig`'s commoner fields, for a file that holds it as bytes.
const SETTINGS: [(u64, &str); 5] = [
    (1, "session_target"),
    (3, "batching_parameters"),
    (4, "session_run_load_threadpool_index"),
    (779, KEPT_ON[0]),
    (782, KEPT_ON[1]),
];

/// What the file says beside its session config.
#[derive(Default)]
struct Rest {
    /// The settings that a profile has no place for.
    lost: Vec<(String, Span)>,
    /// Each of [`KEPT_ON`] that it sets, and whether to true.
    switches: [Option<(bool, Span)>; 2],
}

pub fn read(input: Text<'_>, top: &Block<'_>, message: Message) -> Attempt {
    if message == Message::Run {
        let error = malformed("a TF Serving platform file holds no `RunOptions`");
        return Err(vec![error.help("leave out `--run`")]);
    }
    let mut rest = Rest::default();
    let adapter = adapter(input, top, &mut rest).map_err(|error| vec![error])?;
    let mut found = match &adapter.entries[..] {
        [any] if any.name.contains('/') => expanded(input, any, &mut rest)?,
        _ => packed(input, adapter, &mut rest)?,
    };
    found.consumer = Consumer::Serving;
    found.warnings.extend(warning(&rest.lost));
    found.warnings.extend(turned_on(&rest));
    Ok(found)
}

/// The `source_adapter_config` of the platform called `tensorflow`, or of the only one.
fn adapter<'a>(
    input: Text<'_>,
    top: &'a Block<'a>,
    rest: &mut Rest,
) -> Result<&'a Block<'a>, Diagnostic> {
    allow_only(top, &["platform_configs"])?;
    let platforms: Vec<_> = top.entries.iter().flat_map(|entry| &entry.blocks).collect();
    let mut chosen = None;
    for &platform in &platforms {
        allow_only(platform, &["key", "value"])?;
        let key = entry(platform, "key")?.map_or(platform.body.after(), |key| key.value);
        let name = input.at(key).trim_matches(['"', '\'']);
        if name != "tensorflow" {
            rest.lost.push((format!("the platform `{}`", words::clipped(name)), key));
        }
        if (name == "tensorflow" || platforms.len() == 1) && chosen.replace(platform).is_some() {
            return Err(
                malformed("the platform `tensorflow` is set twice").at(key, "set again here")
            );
        }
    }
    let missing = |what: &str| {
        malformed(format!("the platform file has no {what}")).at(top.entries[0].key, "in this")
    };
    let platform = chosen.ok_or_else(|| missing("platform with the key `tensorflow`"))?;
    let value = child(platform, "value")?.ok_or_else(|| missing("`value`"))?;
    allow_only(value, &["source_adapter_config"])?;
    child(value, "source_adapter_config")?.ok_or_else(|| missing("`source_adapter_config`"))
}

/// An `Any` written as `[type URL] { ... }`.
fn expanded(input: Text<'_>, any: &TextField<'_>, rest: &mut Rest) -> Attempt {
    let mut session_config = || {
        check_type(any.name, any.key)?;
        let adapter = only_block(any)?;
        allow_only(adapter, &["legacy_config"])?;
        let Some(settings) = child(adapter, "legacy_config")? else { return Ok(None) };
        for setting in settings.entries.iter().filter(|entry| entry.name != "session_config") {
            check_setting(setting)?;
            let is_true = matches!(input.at(setting.value), "true" | "True" | "t" | "1");
            rest.note(setting.name, is_true, setting.key);
        }
        child(settings, "session_config")
    };
    match session_config().map_err(|error| vec![error])? {
        Some(block) => text::read_block(input, block, Message::Config),
        None => Ok(Found::new(Message::Config, Node::empty())),
    }
}

/// The server's own settings are not checked, except for slips that would hide part of the config.
fn check_setting(setting: &TextField<'_>) -> Result<(), Diagnostic> {
    let error = no_field(setting);
    if let Some(meant) = suggest::nearest(setting.name, ["session_config"]) {
        return Err(error.suggest(setting.key, meant));
    }
    match locate::all_fields().iter().find(|known| known.field.name == setting.name) {
        Some(known) => {
            Err(error.help(format!("it belongs in `session_config`, as `{}`", known.path)))
        }
        None => Ok(()),
    }
}

/// An `Any` written as `type_url` and the bytes of a `value`.
fn packed(input: Text<'_>, any: &Block<'_>, rest: &mut Rest) -> Attempt {
    let mut config = Vec::new();
    let mut unpack = || {
        allow_only(any, &["type_url", "value"]).map_err(|error| error.help(expansion()))?;
        let url = entry(any, "type_url")?.map_or(any.body, |url| url.value);
        check_type(input.at(url).trim_matches(['"', '\'']), url)?;
        let Some(value) = entry(any, "value")? else { return Ok(any.body) };
        let broken = |_| {
            malformed(format!("this is not a serialized `{ADAPTER_TYPE}`"))
                .at(value.value, "cannot be decoded")
                .help(expansion())
        };
        let strings = Text { text: input.at(value.value), ..input };
        let bytes = tokens::read(strings, tokens::Dialect::TextFormat)
            .and_then(|parts| literal::strings(strings, &parts))
            .map_err(drop)
            .map_err(broken)?;
        for adapter_field in wire::fields(&bytes) {
            let settings = adapter_field.ok().filter(|field| field.number == LEGACY_CONFIG);
            for setting in wire::fields(settings.ok_or(()).map_err(broken)?.payload) {
                let setting = setting.map_err(drop).map_err(broken)?;
                match SETTINGS.iter().find(|(number, _)| *number == setting.number) {
                    _ if setting.number == SESSION_CONFIG => config.extend(setting.payload),
                    Some((_, name)) => rest.note(name, setting.payload != [0], value.value),
                    None => rest.lost.push((format!("field {}", setting.number), value.value)),
                }
            }
        }
        Ok(value.value)
    };
    let span = unpack().map_err(|error| vec![error])?;
    wire::read(&config, Message::Config, |_| Some(span))
}

fn expansion() -> String {
    format!(
        "write `[type.googleapis.com/{ADAPTER_TYPE}] \
         {{ legacy_config {{ session_config {{ ... }} }} }}`"
    )
}

fn check_type(url: &str, span: Span) -> Result<(), Diagnostic> {
    match url.rsplit_once('/') {
        Some((_, ADAPTER_TYPE)) => Ok(()),
        _ => Err(malformed(format!("the source adapter is not a `{ADAPTER_TYPE}`"))
            .at(span, "some other type")
            .help(expansion())),
    }
}

impl Rest {
    fn note(&mut self, name: &str, is_true: bool, span: Span) {
        match KEPT_ON.iter().position(|kept| *kept == name) {
            Some(at) => self.switches[at] = Some((is_true, span)),
            None => self.lost.push((format!("`{}`", words::clipped(name)), span)),
        }
    }
}

/// What is off in this file, and on wherever the profile goes.
fn turned_on(rest: &Rest) -> impl Iterator<Item = Diagnostic> {
    // Warm-up is reported even where it is off by default. The other one does not change what the
    // server does, so it is reported only where the file turns it off.
    let off = KEPT_ON
        .into_iter()
        .zip(rest.switches)
        .filter(|(name, switch)| switch.map_or(*name == KEPT_ON[0], |(is_true, _)| !is_true));
    off.map(|(name, switch)| {
        let warning = Code::NotImported
            .warning(format!("`{name}` is off in this file, and the profile's outputs turn it on"))
            .help(format!(
                "to keep it off, use `--format text` and `serving-flags`, and add `--{name}=false`"
            ));
        switch.iter().fold(warning, |warning, (_, span)| warning.at(*span, "off here"))
    })
}

fn warning(lost: &[(String, Span)]) -> Option<Diagnostic> {
    let names = words::list(lost.iter().map(|(name, _)| name), "or");
    let warning = Code::NotImported.warning(format!("a profile cannot hold {names}"));
    let help = "give the server these as flags, beside `--format text` and `serving-flags`";
    let shown = lost.iter().take(20);
    (!lost.is_empty())
        .then(|| shown.fold(warning, |warning, (_, span)| warning.at(*span, "left out")).help(help))
}

fn allow_only(block: &Block<'_>, names: &[&'static str]) -> Result<(), Diagnostic> {
    match block.entries.iter().find(|entry| !names.contains(&entry.name)) {
        Some(other) => Err(no_field(other).help(format!("expected {}", words::names(names, "or")))),
        None => Ok(()),
    }
}

fn no_field(entry: &TextField<'_>) -> Diagnostic {
    let message = format!("a platform file has no field `{}` here", words::clipped(entry.name));
    Code::UnknownKey.error(message).at(entry.key, "unknown field")
}

//! Makes flags, parameters and variables into the fields that they stand for.

use super::names::Name;
use super::notes::{Notes, Written};
use super::value::{Kind, Value};
use super::{resolve, serving};
use crate::base::{Code, Diagnostic, words};
use crate::compiler::emit::launch;
use crate::language::program::Consumer;
use crate::tensorflow::message::{Content, Key, Message, Node};
use crate::tensorflow::schema::{Field, Type};
use crate::tensorflow::variables::{self, CARRIERS};
use crate::tools::import::process::{Formula, Process, Variable};
use crate::tools::import::{Attempt, Found, malformed, pasted, wire};

pub type Path = &'static [&'static Field];

pub fn found(mut notes: Notes<'_>) -> Attempt {
    resolve::settle(&mut notes);
    let settings = std::mem::take(&mut notes.settings);
    let found = Found::new(Message::Config, Node::empty());
    let mut config =
        Config { found, process: Process::default(), givers: Vec::new(), warnings: Vec::new() };
    let built = config.build(&settings, &notes.servers);
    config.warnings.into_iter().chain(built.err()).for_each(|diagnostic| notes.report(diagnostic));
    if settings.is_empty() && !notes.has_errors() {
        let message = "the input has none of TensorFlow's variables, and no flag for a session";
        // A server that is given no flag has a config too: the default one.
        let is_default = config.found.consumer != Consumer::default() || notes.is_blank();
        notes.report(if is_default {
            Code::EmptyInput.warning(message)
        } else {
            malformed(message)
        });
    }
    if notes.has_errors() {
        notes.diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        return Err(notes.diagnostics);
    }
    Ok(Found { warnings: notes.diagnostics, process: Some(config.process), ..config.found })
}

struct Config<'a> {
    found: Found,
    process: Process,
    /// What has set each field so far.
    givers: Vec<(Path, &'a Written)>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Config<'a> {
    fn build(&mut self, settings: &'a [Written], servers: &[Consumer]) -> Result<(), Diagnostic> {
        let named = |name: &str| settings.iter().find(|it| it.name.as_str() == name);
        self.found.consumer = consumer(settings, servers)?;
        if let Some(config) = named(launch::CONFIG) {
            self.found.tree = message(config, Message::Config)?;
            self.process.is_from_exec = true;
        }
        self.process.run = named(launch::RUN).map(|run| message(run, Message::Run)).transpose()?;
        for (path, flag) in serving::obeyed(settings, &mut self.warnings)? {
            self.field(path, &flag.value, flag)?;
        }
        for written in settings {
            match &written.name {
                Name::Triton(setting) => {
                    let value = self.as_triton_reads(written, setting.field);
                    self.field(setting.field, &value, written)?;
                }
                Name::Variable(name) if ![launch::CONFIG, launch::RUN].contains(&&**name) => {
                    self.variable(name, written)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn as_triton_reads(&mut self, written: &Written, path: Path) -> Value {
        let text = written.value.literal().filter(|_| kind(path) == Kind::Truth);
        match text.map(str::to_lowercase).as_deref() {
            Some("true" | "on" | "1") => Value::text("true"),
            Some("false" | "off" | "0") => Value::text("false"),
            // People copy `yes` from an example in the backend's own manual.
            Some("yes") => {
                let warning =
                    Code::SuspectCode.warning("Triton refuses `yes`: it takes `true`, `on` or `1`");
                self.warnings.push(warning.at(written.span, "imported as `true`"));
                Value::text("true")
            }
            _ => written.value.clone(),
        }
    }

    /// A variable becomes its field where that means the same, and otherwise stays for the rules.
    fn variable(&mut self, name: &str, written: &'a Written) -> Result<(), Diagnostic> {
        let value = &written.value;
        let carrier = variables::named(name).filter(|variable| CARRIERS.contains(variable));
        if let Some(path) = carrier.map(|carrier| carrier.field)
            && self.found.consumer != Consumer::Triton
            && let Some(expression) = value.expression(kind(path))
            && (kind(path) != Kind::Truth || value.literal().is_some())
        {
            let is_zero = matches!(&*expression, "0" | "false");
            match self.found.tree.field(path) {
                // TensorFlow takes 0 for unset, so it does not go against the field.
                Some(_) if expression == "0" && !self.process.is_from_exec => return Ok(()),
                Some(given) if given.to_string() == expression => return Ok(()),
                None if is_zero => return self.field(path, value, written),
                // `TFSESSION_CONFIG` has every field, so this came from `environment`.
                _ if self.process.is_from_exec => {}
                _ => return self.field(path, value, written),
            }
        }
        let is_bare = |text: &&str| {
            text.parse::<i32>().is_ok_and(|it| it.to_string() == *text)
                || text.parse::<bool>().is_ok()
        };
        let expression = value
            .literal()
            .filter(is_bare)
            .map(str::to_owned)
            .or_else(|| value.expression(Kind::Text));
        self.process.environment.push(Variable {
            name: name.to_owned(),
            expression: expression.ok_or_else(|| not_of_kind(written, Kind::Whole))?,
            text: value.literal().map(str::to_owned),
        });
        Ok(())
    }

    fn field(&mut self, path: Path, value: &Value, written: &'a Written) -> Result<(), Diagnostic> {
        let expression =
            value.expression(kind(path)).ok_or_else(|| not_of_kind(written, kind(path)))?;
        if let Some((_, earlier)) = self.givers.iter().find(|(given, _)| *given == path) {
            let field = format!("`{}`", path[path.len() - 1].name);
            return if earlier.value == *value {
                Ok(())
            } else {
                Err(resolve::conflict(earlier, written, &field))
            };
        }
        self.givers.push((path, written));
        // A formula's field holds a zero, which keeps its place among the others.
        let content = match kind(path) {
            Kind::Truth => Content::Bool(expression == "true"),
            Kind::Fraction => Content::Double(expression.parse().unwrap_or_default()),
            _ => Content::Int(expression.parse().unwrap_or_default()),
        };
        let keys: Vec<_> = path.iter().copied().map(Key::Field).collect();
        self.found.tree.set(&keys, Node { content, origin: None });
        self.process
            .formulas
            .extend(value.literal().is_none().then_some(Formula { keys, expression }));
        Ok(())
    }
}

fn kind(path: Path) -> Kind {
    match path[path.len() - 1].ty {
        Type::Bool => Kind::Truth,
        Type::Double => Kind::Fraction,
        _ => Kind::Whole,
    }
}

fn not_of_kind(written: &Written, kind: Kind) -> Diagnostic {
    let expected = match kind {
        Kind::Truth => "`true` or `false`",
        Kind::Fraction => "a number",
        _ => "a whole number",
    };
    let value = words::clipped(&written.value.to_string());
    malformed(format!("{} is `{value}`, which is not {expected}", written.name))
        .at(written.span, "here")
}

/// The server whose settings these are, or else the only one that the file names.
fn consumer(settings: &[Written], servers: &[Consumer]) -> Result<Consumer, Diagnostic> {
    let mut owned = settings.iter().filter_map(|it| Some((it.name.consumer()?, it.span)));
    let Some((first, span)) = owned.next() else {
        return Ok(if let [only] = servers { *only } else { Consumer::default() });
    };
    owned.find(|(other, _)| *other != first).map_or(Ok(first), |(_, other)| {
        let error =
            Code::AmbiguousInput.error("the input has settings for both TF Serving and Triton");
        Err(error
            .at(other, "for another")
            .at(span, "for one")
            .help("import one server's part at a time"))
    })
}

fn message(written: &Written, message: Message) -> Result<Node, Diagnostic> {
    let bytes = written.value.literal().and_then(pasted::base64);
    let bytes = bytes.ok_or_else(|| {
        malformed(format!("{} is not base64", written.name)).at(written.span, "here")
    })?;
    let found = wire::read(&bytes, message, |_| Some(written.span));
    found.map(|found| found.tree).map_err(|mut errors| errors.swap_remove(0))
}

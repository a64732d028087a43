//! Turns a config that was made elsewhere into a profile that compiles to the same message.
//!
//! Nothing is dropped silently: an error or a warning names what a profile cannot hold.

mod detect;
mod json;
mod literal;
mod outline;
mod pasted;
mod profile;
mod proof;
mod search;
mod serving;
mod text;
mod tidy;
mod tokens;
mod wire;

use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use proof::Proven;

use crate::base::{Code, Diagnostic, FileId, Sources, Span, limits, words};
use crate::compiler::driver::Request;
use crate::language::program::Consumer;
use crate::machine::world::World;
use crate::machine::{Machine, world};
use crate::tensorflow::message::{Message, Node, binary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputForm {
    Binary,
    Text,
    Json,
    Base64,
    Bytes,
}

impl InputForm {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 5] = [
        (Self::Binary, "binary", "A serialized message"),
        (
            Self::Text,
            "text",
            "Protobuf's text format: a bare message, or TF Serving's platform file",
        ),
        (Self::Json, "json", "Protobuf's JSON mapping"),
        (Self::Base64, "base64", "A serialized message in base64"),
        (Self::Bytes, "bytes", "Hex digits, or a byte literal pasted from source code"),
    ];

    fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }
}

/// The bytes to import. As a `World`, it has them at `path` and asks `world` for the rest.
pub struct Input<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub world: &'a dyn World,
}

/// A message that has been read.
pub struct Found {
    message: Message,
    pub tree: Node,
    consumer: Consumer,
    pub warnings: Vec<Diagnostic>,
}

/// What came of reading the input in one way.
type Attempt = Result<Found, Vec<Diagnostic>>;

/// Reads `input` as a `message`. Without a `form`, its extension or its content decides.
pub fn read(
    input: &Input<'_>,
    form: Option<InputForm>,
    message: Message,
    sources: &mut Sources,
) -> Result<Found, Vec<Diagnostic>> {
    if input.bytes.len() as u64 > limits::FILE_BYTES {
        let cause = format!("`{}` is larger than the limit of 32 MiB", input.path.display());
        return Err(vec![Code::LimitExceeded.error(cause)]);
    }
    let as_text = Input { bytes: &tidy::tidied(input.bytes), ..*input };
    let mut attempt = |form| {
        read_as(if form == InputForm::Binary { input } else { &as_text }, form, message, sources)
    };
    let by_content = detect::by_content(as_text.bytes);
    let mut found = match form.or_else(|| detect::by_extension(input.path)) {
        Some(form) => attempt(form).map_err(|mut errors| {
            let mut others = by_content.into_iter().filter(|other| *other != form);
            if as_text.bytes.trim_ascii().is_empty() {
                errors[0].help = Some("the input is empty".to_owned());
            } else if let Some(meant) = others.find(|other| attempt(*other).is_ok()) {
                let (given, meant) = (form.name(), meant.name());
                errors.truncate(1);
                errors[0].help =
                    Some(format!("this is {meant}, not {given}: use `--from {meant}`"));
            }
            errors
        }),
        None => settle(
            by_content.into_iter().map(|form| (format!("`--from {}`", form.name()), attempt(form))),
            "say which it is",
        ),
    }?;
    if input.bytes.is_empty() {
        let message = format!("`{}` is empty, so the profile sets nothing", input.path.display());
        found.warnings.push(Code::EmptyInput.warning(message));
    }
    Ok(found)
}

fn read_as(input: &Input<'_>, form: InputForm, message: Message, sources: &mut Sources) -> Attempt {
    let reader = match form {
        InputForm::Binary => return wire::read(input.bytes, message, |_| None),
        InputForm::Text => text::read,
        InputForm::Json => json::read,
        InputForm::Base64 => pasted::read_base64,
        InputForm::Bytes => pasted::read,
    };
    let file = world::add_source(Ok(input.bytes.to_vec()), sources, input.path)
        .map_err(|error| vec![error])?;
    reader(Text { text: &sources[file].text, file }, message)
}

/// The message on which all successful readings agree. If none succeeds, the first one's errors.
fn settle(readings: impl Iterator<Item = (String, Attempt)>, help: &str) -> Attempt {
    let mut first_errors = None;
    let mut found = Vec::<(String, Found)>::new();
    for (name, attempt) in readings {
        match attempt {
            Ok(new) if found.iter().any(|(_, old)| old.same_as(&new.tree)) => {}
            Ok(new) => found.push((name, new)),
            Err(errors) => first_errors = first_errors.or(Some(errors)),
        }
    }
    if found.len() > 1 {
        let names = words::list(found.iter().map(|(name, _)| name), "and as");
        let meanings = found.iter().map(|(name, found)| {
            format!("as {name}, it is {}\n", words::clipped(&found.tree.to_string()))
        });
        let error = Code::AmbiguousInput.error(format!("the input reads both as {names}"));
        return Err(vec![error.help(meanings.collect::<String>() + help)]);
    }
    found.pop().map(|(_, found)| found).ok_or(first_errors.unwrap_or_default())
}

impl Found {
    fn new(message: Message, tree: Node) -> Self {
        Self { message, tree, consumer: Consumer::default(), warnings: Vec::new() }
    }

    /// NaNs with different bits count as equal, since a profile can write only `nan`. Their text
    /// is the same, and that of any other two values is not.
    fn same_as(&self, tree: &Node) -> bool {
        binary::encode(&self.tree) == binary::encode(tree)
            || crate::tensorflow::message::text::encode(&self.tree)
                == crate::tensorflow::message::text::encode(tree)
    }

    /// Writes the profile, and compiles it as `request` says.
    pub fn into_profile(
        self,
        name: &str,
        request: &Request,
        world: &dyn World,
    ) -> Result<Proven, Diagnostic> {
        proof::prove(&self, name, request, world)
    }
}

impl World for Input<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == self.path { Ok(self.bytes.to_vec()) } else { self.world.read(path) }
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        self.world.identify(path)
    }

    fn env(&self, name: &str) -> Option<OsString> {
        self.world.env(name)
    }

    fn live_machine(&self) -> Arc<dyn Machine> {
        self.world.live_machine()
    }
}

/// An input that is text.
#[derive(Clone, Copy)]
struct Text<'a> {
    text: &'a str,
    file: FileId,
}

impl<'a> Text<'a> {
    fn span(self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn at(self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// All of it but the white space at its ends.
    fn content(self) -> Span {
        let end = self.text.trim_end().len();
        self.span(end - self.text.trim().len()..end)
    }
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Code::MalformedInput.error(message)
}

/// The help for input that is the other of the two messages.
fn other_message(expected: Message) -> &'static str {
    match expected {
        Message::Config => "this looks like a `RunOptions`: add `--run`",
        Message::Run => "this looks like a `ConfigProto`: leave out `--run`",
    }
}

const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
const STRAIGHTEN: &str = "it has typographic quotes, as from a web page: write straight ones";

const TOO_DEEP: &str = "the input has more than 64 levels of nesting";

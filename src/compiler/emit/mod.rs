//! The forms in which a checked profile is written, one to a file.

mod env;
pub mod launch;
pub mod loader;
pub mod serving;
mod source;
pub mod triton;

use base64::prelude::{BASE64_STANDARD, Engine};
use source::Language;
pub use source::package;

use crate::base::spelling::{is_bare_key, without_controls};
use crate::base::{Code, Diagnostic, Report, Reported};
use crate::compiler::check::{Delivery, Output};
use crate::tensorflow::message::{Message, Node, binary, json, text};
use crate::tensorflow::serving::is_flag;
use crate::tensorflow::triton::BACKEND_FLAG;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Binary,
    Text,
    Json,
    Hex,
    Base64,
    Ints,
    C,
    Rust,
    Go,
    Java,
    Csharp,
    Python,
    ServingFlags,
    ServingPlatform,
    Triton,
    TritonFlags,
    Env,
    Loader,
}

impl Format {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 18] = [
        (Self::Binary, "binary", "The serialized message, for TF_SetConfig and parseFrom"),
        (Self::Text, "text", "Protobuf's text format"),
        (Self::Json, "json", "Protobuf's JSON mapping"),
        (Self::Hex, "hex", "The bytes as hexadecimal digits, on one line"),
        (Self::Base64, "base64", "The bytes as base64, on one line"),
        (Self::Ints, "ints", "The bytes as a list of numbers, on one line"),
        (Self::C, "c", "A C and C++ header with both messages"),
        (Self::Rust, "rust", "A Rust module with both messages"),
        (Self::Go, "go", "A Go file with both messages"),
        (Self::Java, "java", "A Java class with both messages"),
        (Self::Csharp, "csharp", "A C# class with both messages"),
        (Self::Python, "python", "A Python module with both messages"),
        (
            Self::ServingFlags,
            "serving-flags",
            "The flags that TF Serving needs beside the text form",
        ),
        (Self::ServingPlatform, "serving-platform", "TF Serving's --platform_config_file"),
        (Self::Triton, "triton", "The parameters for a Triton model's config.pbtxt"),
        (Self::TritonFlags, "triton-flags", "The flags that tritonserver needs beside them"),
        (Self::Env, "env", "What `exec` would set, for a shell or a service unit"),
        // What the Python package reads, which is for no one else.
        (Self::Loader, "loader", ""),
    ];
}

/// The contents of one file.
#[derive(Clone)]
pub struct Rendered {
    pub bytes: Vec<u8>,
    /// Whether they may hold a secret.
    pub is_secret: bool,
}

/// How a format's files are named.
enum Files {
    /// `NAME.config.EXTENSION` and `NAME.run.EXTENSION`
    Pair(&'static str),
    /// `NAME.EXTENSION`
    Single(&'static str),
    Source(Language),
}

impl Format {
    fn naming(self) -> Files {
        match self {
            Self::Binary => Files::Pair("pb"),
            Self::Text => Files::Pair("pbtxt"),
            Self::Json => Files::Pair("json"),
            Self::Hex => Files::Pair("hex"),
            Self::Base64 => Files::Pair("b64"),
            Self::Ints => Files::Pair("ints"),
            Self::C => Files::Source(Language::C),
            Self::Rust => Files::Source(Language::Rust),
            Self::Go => Files::Source(Language::Go),
            Self::Java => Files::Source(Language::Java),
            Self::Csharp => Files::Source(Language::Csharp),
            Self::Python => Files::Source(Language::Python),
            Self::ServingFlags => Files::Single("flags"),
            Self::ServingPlatform => Files::Single("platform.pbtxt"),
            Self::Triton => Files::Single("triton.pbtxt"),
            Self::TritonFlags => Files::Single("triton.flags"),
            Self::Env => Files::Single("env"),
            Self::Loader => Files::Single("loader.json"),
        }
    }

    /// The files that `build` writes for a profile, each with the message that it is rendered from.
    pub fn files(self, profile: &str) -> Vec<(String, Message)> {
        match self.naming() {
            Files::Pair(extension) => Message::BOTH
                .map(|message| (format!("{profile}.{}.{extension}", message.name()), message))
                .into(),
            Files::Single(extension) => vec![(format!("{profile}.{extension}"), Message::Config)],
            Files::Source(language) => vec![(language.file_name(profile), Message::Config)],
        }
    }

    /// The name that a profile's file declares, where files in one folder share their names.
    pub fn declares(self, profile: &str) -> Option<String> {
        (self == Self::Go).then(|| source::go_name(profile, Message::Config))
    }

    /// The message in a file of this name, if `build` gives such names.
    pub fn named_like(self, file_name: &str) -> Option<Message> {
        let suffixes = match self.naming() {
            Files::Source(language) => vec![(language.suffix().to_owned(), Message::Config)],
            _ => self.files(""),
        };
        let fits =
            |(suffix, _): &(String, _)| file_name.strip_suffix(suffix).is_some_and(is_bare_key);
        suffixes.into_iter().find(fits).map(|(_, message)| message)
    }

    /// Whether a file has the marks that we leave in this format. A bare message has no room for
    /// any.
    pub fn has_our_marks(self, text: &str) -> Option<bool> {
        Some(match self {
            _ if matches!(self.naming(), Files::Pair(_)) => return None,
            Self::Env => text.starts_with("TFSESSION_CONFIG="),
            Self::Loader => text.starts_with("{\"config\":"),
            Self::ServingFlags => text.split_whitespace().all(is_flag),
            Self::TritonFlags => text.split_whitespace().all(|it| it.starts_with(BACKEND_FLAG)),
            _ => text.contains(NOTICE),
        })
    }

    /// Whether it holds a profile's `environment`, which may have secrets.
    pub fn holds_environment(self) -> bool {
        matches!(self, Self::Env | Self::Loader)
    }

    /// How a config that is written in all of these formats reaches its program.
    pub fn delivery(formats: &[Self]) -> Delivery {
        let has = |format| formats.contains(&format);
        let has_flags = has(Self::ServingFlags) || has(Self::ServingPlatform);
        Delivery { as_variables: has(Self::Env), as_text_alone: has(Self::Text) && !has_flags }
    }

    /// Whether `bytes`, which decode as `node`, are just what this format makes of it.
    pub fn would_write(self, node: &Node, bytes: &[u8]) -> bool {
        self.encode(node).is_some_and(|ours| ours == bytes)
    }

    /// `None` for a format that holds more than a bare message.
    fn encode(self, node: &Node) -> Option<Vec<u8>> {
        let text = match self {
            Self::Binary => return Some(binary::encode(node)),
            Self::Text => text::encode(node),
            Self::Json => without_controls(format!("{:#}\n", json::encode(node))),
            Self::Hex => format!("{}\n", hex::encode(binary::encode(node))),
            Self::Base64 => format!("{}\n", BASE64_STANDARD.encode(binary::encode(node))),
            Self::Ints => format!("{:?}\n", binary::encode(node)),
            _ => return None,
        };
        Some(text.into_bytes())
    }

    /// Fails where this format cannot hold the profile.
    pub fn render(
        self,
        output: &Output<'_>,
        message: Message,
        package: Option<&str>,
        report: &mut Report,
    ) -> Result<Rendered, Reported> {
        let is_secret =
            self.holds_environment() && output.checked.environment.iter().any(|it| it.is_secret);
        let done = |bytes| Rendered { bytes, is_secret };
        let node = output.checked.message(message);
        let source = |language: Language| language.render(output, package);
        let rendered = match self {
            Self::Binary | Self::Text | Self::Json | Self::Hex | Self::Base64 | Self::Ints => {
                return Ok(done(self.encode(node).expect("these hold a bare message")));
            }
            Self::C => source(Language::C),
            Self::Rust => source(Language::Rust),
            Self::Go => source(Language::Go),
            Self::Java => source(Language::Java),
            Self::Csharp => source(Language::Csharp),
            Self::Python => source(Language::Python),
            Self::ServingFlags | Self::ServingPlatform | Self::Triton | Self::TritonFlags
                if message == Message::Run =>
            {
                Err(cannot_hold("the server takes no `RunOptions`: it builds its own")
                    .help("leave out `--run`"))
            }
            Self::ServingFlags => serving::flags(node),
            Self::ServingPlatform => Ok(serving::platform(output)),
            Self::Triton => triton::parameters(output),
            Self::TritonFlags => Ok(triton::flags(output)),
            Self::Env => Ok(env::render(output, report)?),
            Self::Loader => Ok(loader::Loaded::of(output).render()),
        };
        rendered.map(|text| done(text.into_bytes())).map_err(|error| report.error(error))
    }
}

fn cannot_hold(message: impl Into<String>) -> Diagnostic {
    Code::FormatCannotHold.error(message)
}

// Go's tools, and others after them, look for "Code generated ... DO NOT EDIT."
const NOTICE: &str = "Code generated by tfsession from the profile";

/// The first line of a file that people might take for a source.
fn notice(profile: &str) -> String {
    format!("{NOTICE} \"{profile}\". DO NOT EDIT.")
}

//! The forms in which a checked profile is written, one to a file.

pub mod binary;
mod env;
mod json;
mod loader;
pub mod serving;
mod source;
pub mod text;

use base64::prelude::{BASE64_STANDARD, Engine};
use source::Language;

use crate::check::Checked;
use crate::compile::Output;
use crate::diagnostic::Diagnostic;
use crate::message::{Node, Place};
use crate::schema::{self, MessageType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The serialized message, for TF_SetConfig and parseFrom
    Binary,
    /// Protobuf's text format
    Text,
    /// Protobuf's JSON mapping
    Json,
    /// The bytes as hexadecimal digits, on one line
    Hex,
    /// The bytes as base64, on one line
    Base64,
    /// The bytes as a list of numbers, on one line
    Ints,
    /// A C and C++ header with both messages
    C,
    /// A Rust module with both messages
    Rust,
    /// A Go file with both messages
    Go,
    /// A Java class with both messages
    Java,
    /// A C# class with both messages
    Csharp,
    /// A Python module with both messages
    Python,
    /// The flags that TF Serving needs beside the text form
    ServingFlags,
    /// TF Serving's --platform_config_file
    ServingPlatform,
    /// What `exec` would set, for a shell or a service unit
    Env,
    /// What the Python package reads
    #[value(hide = true)]
    Loader,
}

/// One of a profile's two messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Config,
    Run,
}

impl Message {
    pub const BOTH: [Self; 2] = [Self::Config, Self::Run];

    pub fn of(self, checked: &Checked) -> &Node {
        match self {
            Self::Config => &checked.config,
            Self::Run => &checked.run,
        }
    }

    /// What file names and constants call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Run => "run",
        }
    }

    /// The key that a profile writes it under, if there is one.
    pub fn key(self) -> &'static str {
        match self {
            Self::Config => "",
            Self::Run => "run",
        }
    }

    pub fn ty(self) -> &'static MessageType {
        match self {
            Self::Config => &schema::CONFIG_PROTO,
            Self::Run => &schema::RUN_OPTIONS,
        }
    }

    pub fn place(self) -> Place {
        match self {
            Self::Config => Place::CONFIG,
            Self::Run => Place::RUN,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Config => Self::Run,
            Self::Run => Self::Config,
        }
    }
}

// The options of `show` and `build` that only some formats read.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The Go or Java package, or the C# namespace
    #[arg(long, value_name = "NAME", value_parser = source::package)]
    pub package: Option<String>,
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

    /// Whether `build` could have given a file this name, for some profile.
    pub fn could_have_written(self, file_name: &str) -> bool {
        match self.naming() {
            Files::Source(language) => file_name.ends_with(language.suffix()),
            _ => self.files("").iter().any(|(suffix, _)| file_name.ends_with(suffix)),
        }
    }

    /// `None` where this format cannot hold the profile. The reason, and any warning, goes to
    /// `diagnostics`. `together` is every format that is being written for the profile.
    pub fn render(
        self,
        output: &Output<'_>,
        message: Message,
        together: &[Self],
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Vec<u8>> {
        let node = message.of(&output.checked);
        let source = |language: Language| language.render(output, options.package.as_deref());
        let rendered = match self {
            Self::Binary => return Some(binary::encode(node)),
            Self::Text => {
                let for_serving = [Self::ServingFlags, Self::ServingPlatform];
                if message == Message::Config && !for_serving.iter().any(|f| together.contains(f)) {
                    diagnostics.extend(serving::overwritten(output));
                }
                Ok(text::encode(node))
            }
            Self::Json => Ok(format!("{:#}\n", json::encode(node))),
            Self::Hex => Ok(format!("{}\n", hex::encode(binary::encode(node)))),
            Self::Base64 => Ok(format!("{}\n", BASE64_STANDARD.encode(binary::encode(node)))),
            Self::Ints => Ok(format!("{:?}\n", binary::encode(node))),
            Self::C => source(Language::C),
            Self::Rust => source(Language::Rust),
            Self::Go => source(Language::Go),
            Self::Java => source(Language::Java),
            Self::Csharp => source(Language::Csharp),
            Self::Python => source(Language::Python),
            Self::ServingFlags | Self::ServingPlatform if message == Message::Run => {
                Err(cannot_hold("TF Serving takes no `RunOptions`: it builds its own")
                    .help("leave out `--run`"))
            }
            Self::ServingFlags => serving::flags(node),
            Self::ServingPlatform => Ok(serving::platform(output)),
            Self::Env => Ok(env::render(output, diagnostics)?),
            Self::Loader => Ok(loader::render(&output.checked)),
        };
        rendered.map(String::into_bytes).map_err(|error| diagnostics.push(error)).ok()
    }
}

fn cannot_hold(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("format-cannot-hold", message)
}

/// The first line of a file that people might take for a source.
fn notice(profile: &str) -> String {
    // Go's tools, and others after them, look for these very words.
    format!("Code generated by tfsession from the profile \"{profile}\". DO NOT EDIT.")
}

//! The forms in which a checked profile is written, one to a file.

mod env;
pub mod launch;
mod loader;
pub mod serving;
mod source;

use base64::prelude::{BASE64_STANDARD, Engine};
use source::Language;
pub use source::package;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::check::Output;
use crate::tensorflow::message::{Message, binary, json, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Env,
    Loader,
}

impl Format {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 16] = [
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
        (Self::Env, "env", "What `exec` would set, for a shell or a service unit"),
        // What the Python package reads, which is for no one else.
        (Self::Loader, "loader", ""),
    ];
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
        package: Option<&str>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Vec<u8>> {
        let node = output.checked.message(message);
        let source = |language: Language| language.render(output, package);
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
    Diagnostic::error(Code::FormatCannotHold, message)
}

/// The first line of a file that people might take for a source.
fn notice(profile: &str) -> String {
    // Go's tools, and others after them, look for these very words.
    format!("Code generated by tfsession from the profile \"{profile}\". DO NOT EDIT.")
}

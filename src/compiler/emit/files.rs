//! What each format's files are called.

use std::path::PathBuf;

use super::source::{self, Language};
use super::{Format, Rendered};
use crate::base::{Report, Reported};
use crate::compiler::check::Output;
use crate::tensorflow::message::Message;

#[derive(Clone)]
pub struct File {
    /// Relative to the output folder.
    pub path: PathBuf,
    pub format: Format,
    pub message: Message,
    pub rendered: Rendered,
}

impl Output<'_> {
    /// Its files in every format that it is delivered in.
    pub fn files(&self, package: Option<&str>, report: &mut Report) -> Result<Vec<File>, Reported> {
        let mut files = Vec::new();
        for &format in self.context.delivery.formats {
            for (name, message) in format.files(self.name) {
                let rendered = format.render(self, message, package, report)?;
                files.push(File { path: name.into(), format, message, rendered });
            }
        }
        Ok(files)
    }
}

/// How a format's files are named.
pub(super) enum Files {
    /// `NAME.config.EXTENSION` and `NAME.run.EXTENSION`
    Pair(&'static str),
    /// `NAME.EXTENSION`
    Single(&'static str),
    Source(Language),
}

impl Format {
    pub(super) fn naming(self) -> Files {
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
            Self::Dotenv => Files::Single("dotenv"),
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
}

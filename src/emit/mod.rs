//! The forms in which a checked profile is written, one to a file.

pub mod binary;
mod env;
pub mod text;

use crate::check::Checked;
use crate::compile::Output;
use crate::diagnostic::Diagnostic;
use crate::message::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The serialized message, for TF_SetConfig and parseFrom
    Binary,
    /// Protobuf's text format
    Text,
    /// The bytes as hexadecimal digits, on one line
    Hex,
    /// What `exec` would set, for a shell or a service unit
    Env,
}

/// One of a profile's two messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Config,
    Run,
}

impl Message {
    pub fn of(self, checked: &Checked) -> &Node {
        match self {
            Self::Config => &checked.config,
            Self::Run => &checked.run,
        }
    }
}

/// The options of `show` and `build` that only some formats read.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {}

impl Format {
    /// The files that `build` writes for a profile, each with the message that it is rendered from.
    pub fn files(self, profile: &str) -> Vec<(String, Message)> {
        let extension = match self {
            Self::Binary => "pb",
            Self::Text => "pbtxt",
            Self::Hex => "hex",
            Self::Env => return vec![(format!("{profile}.env"), Message::Config)],
        };
        vec![
            (format!("{profile}.config.{extension}"), Message::Config),
            (format!("{profile}.run.{extension}"), Message::Run),
        ]
    }

    /// Whether `build` could have given a file this name, for some profile.
    pub fn could_have_written(self, file_name: &str) -> bool {
        self.files("").iter().any(|(suffix, _)| file_name.ends_with(suffix))
    }

    /// `None` where this format cannot hold the profile. The reason, and any warning, goes to
    /// `diagnostics`. `together` is every format that is being written for the profile.
    pub fn render(
        self,
        output: &Output<'_>,
        message: Message,
        _together: &[Self],
        _options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Vec<u8>> {
        let node = message.of(&output.checked);
        Some(match self {
            Self::Binary => binary::encode(node),
            Self::Text => text::encode(node).into_bytes(),
            Self::Env => env::render(output, diagnostics)?.into_bytes(),
            Self::Hex => format!("{}\n", hex::encode(binary::encode(node))).into_bytes(),
        })
    }
}

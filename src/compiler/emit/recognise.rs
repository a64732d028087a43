//! Tells a file that `build` once wrote from one of the user's own.

use super::Format;
use super::files::Files;
use super::header::NOTICE;
use crate::base::spelling::is_bare_key;
use crate::tensorflow::message::{Message, Node};
use crate::tensorflow::serving::is_flag;
use crate::tensorflow::triton::BACKEND_FLAG;

impl Format {
    /// Whether `bytes`, which decode as `node`, are just what this format makes of it.
    pub fn would_write(self, node: &Node, bytes: &[u8]) -> bool {
        self.encode(node).is_some_and(|ours| ours == bytes)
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
        let is_line_of =
            |flag: fn(&str) -> bool| text.ends_with('\n') && text.split_whitespace().all(flag);
        Some(match self {
            _ if matches!(self.naming(), Files::Pair(_)) => return None,
            Self::Env | Self::Dotenv => text.starts_with("TFSESSION_CONFIG="),
            Self::ServingFlags => is_line_of(is_flag),
            Self::TritonFlags => is_line_of(|it| it.starts_with(BACKEND_FLAG)),
            _ => text.contains(NOTICE),
        })
    }

    /// The package that a file of ours was built with.
    pub fn package_in(self, text: &str) -> Option<&str> {
        let Files::Source(_) = self.naming() else { return None };
        text.lines().find_map(|line| {
            let name = line.strip_prefix("package ").or(line.strip_prefix("namespace "))?;
            Some(name.trim_end_matches(';'))
        })
    }
}

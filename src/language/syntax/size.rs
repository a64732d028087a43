//! Bounds the memory that pest spends on a section, by showing it no more text than one may have.

use super::{Pair, Reader, Rule};
use crate::base::limits::{self, SECTION_TOKENS};
use crate::base::{Diagnostic, Span};

/// A section that ends this soon needs no counting, and trying wastes little on a longer one.
const SHORT_BYTES: usize = SECTION_TOKENS / 4;

impl<'a> Reader<'a> {
    /// Parses the next section, unless it is too large.
    pub(super) fn parse_section(&self) -> Result<Pair<'a>, Diagnostic> {
        let rest = &self.text[self.offset..];
        let parse =
            |length| self.parse(Rule::section, length).next().expect("a section is one pair");
        // Each token has at least one byte.
        if rest.len() <= SECTION_TOKENS {
            return Ok(parse(rest.len()));
        }
        // A section ends only at a header, and one that fills all that pest was shown may go on.
        let is_header = |(at, _)| at > 0 && self.starts_line((self.offset + at) as u32);
        let ends_within = |length: usize| {
            let has_header = rest[..length].match_indices('[').any(is_header);
            has_header.then(|| parse(length)).filter(|section| section.as_str().len() < length)
        };
        if let Some(section) = ends_within(rest.floor_char_boundary(SHORT_BYTES)) {
            return Ok(section);
        }
        match past_the_limit(rest) {
            None => Ok(parse(rest.len())),
            Some(length) => ends_within(length).ok_or_else(|| self.too_large()),
        }
    }

    pub(super) fn too_large(&self) -> Diagnostic {
        let excess = "this section has more than 600,000 words, marks and lines";
        limits::exceeded(excess, Span::new(self.file, self.offset..self.offset))
            .help("split it, or close a string that was left open")
    }
}

/// Where the first token too many ends. Those in strings count too, since after a mistake the
/// grammar may not take a string for one.
pub(super) fn past_the_limit(text: &str) -> Option<usize> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let (mut rest, mut tokens) = (text.as_bytes(), 0);
    // The marks that opened the current string. Inside one, `#` starts no comment.
    let mut quotes: &[u8] = &[];
    while tokens <= SECTION_TOKENS {
        let run = |fits: &dyn Fn(u8) -> bool| rest.iter().take_while(|&&it| fits(it)).count();
        let (length, is_token) = match (rest, quotes) {
            ([], _) => return None,
            ([b' ' | b'\t' | b'\r', ..], _) => (1, false),
            ([b'#', ..], []) => (run(&|it| it == b'\t' || !it.is_ascii_control()), false),
            ([b'\\', b'"' | b'\\', ..], [b'"', ..]) => (2, true),
            ([mark @ (b'"' | b'\''), ..], []) => {
                quotes = &rest[..if rest.starts_with(&[*mark; 3]) { 3 } else { 1 }];
                (quotes.len(), true)
            }
            ([next, ..], [mark]) if next == mark || *next == b'\n' => {
                quotes = &[];
                (1, true)
            }
            (_, [mark, _, _]) if rest.starts_with(quotes) => {
                quotes = &[];
                (run(&|it| it == *mark), true)
            }
            _ => (run(&is_word).max(1), true),
        };
        rest = &rest[length..];
        tokens += usize::from(is_token);
    }
    Some(text.len() - rest.len())
}

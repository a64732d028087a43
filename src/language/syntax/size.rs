//! Bounds the memory that pest spends on a section, by showing it no more text than one may have.

use std::collections::VecDeque;

use super::{Pair, Reader, Rule};
use crate::base::limits::{self, SECTION_TOKENS};
use crate::base::{Diagnostic, Span};

/// A section that ends this soon needs no counting, and trying wastes little on a longer one.
const SHORT_BYTES: usize = SECTION_TOKENS / 4;

impl<'a> Reader<'a> {
    /// The next section, unless it is too large.
    pub(super) fn next_section(&mut self) -> Result<Pair<'a>, Diagnostic> {
        if self.parsed.is_empty() {
            self.origin = self.offset;
            // One byte past `until` shows that the section before it has ended.
            let length = (self.until + 1 - self.offset).min(SHORT_BYTES);
            self.parsed = self.whole_sections(Rule::sections, length);
        }
        self.parsed.pop_front().map_or_else(|| self.long_section(), Ok)
    }

    fn long_section(&self) -> Result<Pair<'a>, Diagnostic> {
        let rest = &self.text[self.offset..];
        let within = |length| self.whole_sections(Rule::section, length).pop_front();
        within(SHORT_BYTES)
            .or_else(|| within(past_the_limit(rest).unwrap_or(rest.len())))
            .ok_or_else(|| self.too_large())
    }

    /// Those that are sure to end within the next `length` bytes.
    fn whole_sections(&self, rule: Rule, length: usize) -> VecDeque<Pair<'a>> {
        let rest = &self.text[self.offset..];
        let length = rest.floor_char_boundary(length);
        let is_header = |(at, _)| at > 0 && self.starts_line((self.offset + at) as u32);
        let is_all = length == rest.len();
        // A section ends only at a header, and one that fills all that pest was shown may go on.
        if !is_all && !rest[..length].match_indices('[').any(is_header) {
            return VecDeque::new();
        }
        let is_whole =
            |span: pest::Span<'_>| span.start() < length && (is_all || span.end() < length);
        self.parse(rule, length).take_while(|section| is_whole(section.as_span())).collect()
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
    // Each token has at least one byte.
    if text.len() <= SECTION_TOKENS {
        return None;
    }
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let (mut rest, mut tokens) = (text.as_bytes(), 0);
    // The marks that opened the current string. Inside one, `#` starts no comment.
    let mut quotes: &[u8] = &[];
    while tokens <= SECTION_TOKENS {
        let (length, is_token) = match (rest, quotes) {
            ([], _) => return None,
            ([b' ' | b'\t' | b'\r', ..], _) => (1, false),
            ([b'#', ..], []) => (run(rest, |it| it == b'\t' || !it.is_ascii_control()), false),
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
                (run(rest, |it| it == *mark), true)
            }
            _ => (run(rest, is_word).max(1), true),
        };
        rest = &rest[length..];
        tokens += usize::from(is_token);
    }
    Some(text.len() - rest.len())
}

fn run(bytes: &[u8], fits: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| fits(byte)).count()
}

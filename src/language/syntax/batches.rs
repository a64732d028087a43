//! Gives pest the text a few sections at a time, and never more than one section may have.

use std::collections::VecDeque;

use super::size::past_the_limit;
use super::{Pair, Reader, Rule};
use crate::base::Diagnostic;
use crate::base::limits::SECTION_TOKENS;

/// Text this short cannot pass the limit, so it is parsed without counting its tokens.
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

    /// The sections that are known to end within the next `length` bytes.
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
}

//! Reads headers and entries.

use super::ast::{Entry, Expr, ExprKind, Header, Key, Section};
use super::{Pair, Reader, Rule};
use crate::base::limits;

impl<'a> Reader<'a> {
    pub(super) fn section(&mut self, pair: Pair<'a>) -> Section<'a> {
        let lines = pair.into_inner();
        let mut section =
            Section { entries: Vec::with_capacity(lines.len()), ..Section::default() };
        let mut continued = false;
        for line in lines {
            if self.errors.len() > limits::ERRORS as usize {
                break;
            }
            let span = self.span(&line);
            let was_continued = std::mem::take(&mut continued);
            match (line.as_rule(), section.entries.last_mut()) {
                (Rule::header | Rule::list_header, _) => section.header = Some(self.header(line)),
                (_, Some(last)) if self.continues(last, &line) => {
                    if !was_continued {
                        self.continued_outside_brackets(last, span);
                    }
                    (last.value.kind, continued) = (ExprKind::Error, true);
                }
                (Rule::entry, _) => match self.entry(line) {
                    Some(entry) => section.entries.push(entry),
                    None => section.lost_lines = true,
                },
                (_, Some(last)) if !self.starts_line(span.start) => {
                    // What is left where a broken value ends is part of that mistake.
                    if !matches!(last.value.kind, ExprKind::Error) || last.span.end != span.start {
                        self.junk_after_value(span);
                    }
                    last.value.kind = ExprKind::Error;
                }
                _ => {
                    section.lost_lines = true;
                    self.junk(span);
                }
            }
        }
        section
    }

    /// Whether a line is no setting but the rest of the last one: `.take(1)`, `or "cpu"`, or
    /// anything after a dangling operator.
    fn continues(&self, last: &Entry<'a>, line: &Pair<'a>) -> bool {
        let text = line.as_str();
        let is_selector =
            text.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_operator =
            ["or ", "and ", "then ", "else ", "+ "].iter().any(|word| text.starts_with(word));
        (is_selector || is_operator || self.is_cut_short(last))
            && (line.as_rule() == Rule::junk
                || line.clone().into_inner().any(|part| part.as_rule() == Rule::missing_assign))
            && self.starts_line(self.span(line).start)
    }

    /// Whether the last mistake is that this entry's line ends too soon.
    pub(super) fn is_cut_short(&self, entry: &Entry<'_>) -> bool {
        self.errors
            .last()
            .is_some_and(|error| error.labels.iter().any(|label| label.span == entry.span.after()))
    }

    fn header(&mut self, pair: Pair<'a>) -> Header<'a> {
        let span = self.span(&pair);
        let is_list = pair.as_rule() == Rule::list_header;
        let mut header = Header { path: Vec::new(), is_list, guard: None, span };
        let mut readable = true;
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::key => header.path.push(self.key(&part)),
                Rule::guard => {
                    header.guard = part.into_inner().next().map(|guard| self.term(guard))
                }
                Rule::unclosed => {
                    let complete = self.unclosed_header(span, if is_list { "]]" } else { "]" });
                    match &mut header.guard {
                        Some(guard) if !complete => guard.kind = ExprKind::Error,
                        _ => readable &= complete,
                    }
                }
                _ => {
                    self.mistake(&part);
                    readable = false;
                }
            }
        }
        if !readable {
            header.path.clear();
        }
        header
    }

    /// `None` where the key could not be read.
    pub(super) fn entry(&mut self, pair: Pair<'a>) -> Option<Entry<'a>> {
        let span = self.span(&pair);
        let mut parts = pair.into_inner();
        let value = parts.next_back().expect("an entry ends with a value");
        let mut path = Vec::with_capacity(parts.len());
        let (mut appends, mut assigns) = (false, true);
        for part in parts {
            match part.as_rule() {
                Rule::key => path.push(self.key(&part)),
                Rule::append => appends = true,
                rule => {
                    self.mistake(&part);
                    if rule != Rule::colon {
                        return None;
                    }
                    assigns = false;
                }
            }
        }
        let value = if assigns {
            self.term(value)
        } else {
            Expr { kind: ExprKind::Error, span: self.span(&value) }
        };
        Some(Entry { path, appends, value, span })
    }

    pub(super) fn key(&mut self, pair: &Pair<'a>) -> Key<'a> {
        let (text, span) = (pair.as_str(), self.span(pair));
        let unquoted = text.starts_with(['"', '\'']).then(|| self.string(text, span)).flatten();
        Key { name: unquoted.unwrap_or(text.into()), span }
    }
}

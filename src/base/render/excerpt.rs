//! Just the lines that a diagnostic's labels are on, from any number of files, as one source for
//! miette.
//!
//! Given whole files, miette would scan each from its start, count columns in bytes, print lines of
//! any length and panic past column 65,535.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::base::diagnostic::{Label, words};
use crate::base::source::{FileId, Sources};

/// How many bytes of a long line are shown, and how many of them before the label.
const WIDTH: usize = 160;
const LEAD: usize = 40;

#[derive(Debug, Default)]
pub(super) struct Excerpt {
    text: String,
    lines: Vec<Line>,
    /// Where each label is, in the order of the labels.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mark {
    pub range: Range<usize>,
    column: usize,
}

#[derive(Debug)]
struct Line {
    file: FileId,
    name: String,
    number: usize,
    /// The part of the source that is shown, and where it starts in the excerpt's text.
    shown: Range<usize>,
    shown_at: usize,
    /// In the excerpt's text, with any `…` and its line feed.
    whole: Range<usize>,
}

impl Excerpt {
    pub fn of(labels: &[Label], sources: &Sources) -> Self {
        let mut excerpt = Self { marks: vec![Mark::default(); labels.len()], ..Self::default() };
        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by_key(|&at| (labels[at].span.file != labels[0].span.file, labels[at].span));
        for at in order {
            let span = labels[at].span;
            let source = &sources[span.file];
            let position = source.position(span.start as usize);
            let line = source.line_range(position.line).expect("a label is on a line");
            let start = (span.start as usize).min(line.end);
            if !excerpt.lines.last().is_some_and(|last| {
                last.file == span.file && (last.shown.start..=last.shown.end).contains(&start)
            }) {
                let name = words::printable(&source.path.display().to_string());
                excerpt.add_line(span.file, name, position.line, &source.text, line, start);
            }
            let last = excerpt.lines.last().expect("the label's line is there");
            let moved = |offset: usize| {
                offset.clamp(start, last.shown.end) - last.shown.start + last.shown_at
            };
            excerpt.marks[at] =
                Mark { range: moved(start)..moved(span.end as usize), column: position.column };
        }
        excerpt
    }

    fn add_line(
        &mut self,
        file: FileId,
        name: String,
        number: usize,
        text: &str,
        line: Range<usize>,
        label: usize,
    ) {
        let from = if label - line.start < WIDTH - LEAD {
            line.start
        } else {
            text.floor_char_boundary(label - LEAD)
        };
        let shown = from..text.floor_char_boundary(line.end.min(from + WIDTH));
        let start = self.text.len();
        self.text += if shown.start > line.start { "…" } else { "" };
        let shown_at = self.text.len();
        for character in text[shown.clone()].chars() {
            if character.is_control() && character != '\t' {
                self.text += &"?".repeat(character.len_utf8());
            } else {
                self.text.push(character);
            }
        }
        self.text += if shown.end < line.end { "…\n" } else { "\n" };
        self.lines.push(Line {
            file,
            name,
            number,
            shown,
            shown_at,
            whole: start..self.text.len(),
        });
    }
}

impl SourceCode for Excerpt {
    /// miette asks without context for a snippet's heading, and with it for the lines to print.
    /// Refusing lines that are not neighbours makes it print them as separate snippets.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        _after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let line_at = |offset| {
            self.lines
                .iter()
                .position(|line| line.whole.contains(&offset))
                .ok_or(MietteError::OutOfBounds)
        };
        let lines = &self.lines[line_at(span.offset())?..=line_at(span.offset() + span.len())?];
        if !lines
            .windows(2)
            .all(|pair| pair[0].file == pair[1].file && pair[0].number + 1 == pair[1].number)
        {
            return Err(MietteError::OutOfBounds);
        }
        let mark = self.marks.iter().find(|mark| before == 0 && mark.range.start == span.offset());
        let range = lines[0].whole.start..lines[lines.len() - 1].whole.end;
        let data = self.text[range.clone()].as_bytes();
        let (line, column) = (lines[0].number - 1, mark.map_or(0, |mark| mark.column - 1));
        Ok(Box::new(MietteSpanContents::new_named(
            lines[0].name.clone(),
            data,
            range.into(),
            line,
            column,
            lines.len(),
        )))
    }
}

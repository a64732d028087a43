//! Byte offsets to and from the protocol's positions, which count UTF-16 units.

use gen_lsp_types::{Position, Range};

use crate::base::Source;

pub fn position(source: &Source, offset: usize) -> Position {
    let line = source.line_of(offset);
    let text = source
        .line_range(line)
        .map_or("", |range| &source.text[range.start..offset.min(range.end)]);
    let character = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    Position { line: line as u32 - 1, character: character as u32 }
}

pub fn range(source: &Source, bytes: std::ops::Range<usize>) -> Range {
    Range { start: position(source, bytes.start), end: position(source, bytes.end) }
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(source: &Source, position: Position) -> usize {
    let Some(line) = source.line_range(position.line as usize + 1) else {
        return source.text.len();
    };
    let mut units = 0;
    let past = source.text[line.clone()].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > position.character as usize
    });
    past.map_or(line.end, |(at, _)| line.start + at)
}

pub fn bytes(source: &Source, range: Range) -> std::ops::Range<usize> {
    let start = offset(source, range.start);
    start..offset(source, range.end).max(start)
}

//! Reads a large text on several threads, with the result that one thread would give.
//!
//! What is read from an offset depends on nothing but the text and that offset. So threads read
//! ahead from likely headers, and their work is used only where the reading so far ends exactly
//! at its start.

use super::Reader;
use super::ast::Section;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::FileId;
use crate::base::{limits, parallel};

/// About a millisecond of work.
const LEAST_BYTES: usize = 32 << 10;
/// A wrong guess can read to the end of the text, so there are few.
const MOST_STRETCHES: usize = 32;

/// Gives `visit` each section in order, and returns the syntax errors.
pub fn read_all<'a>(
    text: &'a str,
    file: FileId,
    mut visit: impl FnMut(Section<'a>),
) -> Vec<Diagnostic> {
    let Reader { mut offset, mut errors, .. } = Reader::new(text, file);
    let read = |start: usize, until: usize| {
        let mut reader = Reader::from_offset(text, start, file);
        let sections = std::iter::from_fn(|| (reader.offset < until).then(|| reader.next())?);
        (sections.collect::<Vec<_>>(), reader)
    };
    let step = LEAST_BYTES.max(text.len() / MOST_STRETCHES);
    let guess = |&last: &usize| {
        let from = text.ceil_char_boundary(last + step);
        let next = text[from..].find("\n[profile.").map_or(text.len(), |at| from + at + 1);
        (last < text.len()).then_some(next)
    };
    let starts: Vec<_> = std::iter::successors(Some(offset), guess).collect();
    let read_ahead = |bounds: &[usize]| (bounds[0], bounds[1], read(bounds[0], bounds[1]));
    parallel::in_order(starts.windows(2), 1, read_ahead, |(start, until, ahead)| {
        if errors.len() <= limits::ERRORS as usize {
            let (sections, reader) = if start == offset { ahead } else { read(offset, until) };
            sections.into_iter().for_each(&mut visit);
            errors.extend(reader.errors);
            offset = reader.offset;
        }
    });
    errors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Sources;

    #[test]
    fn stretches_give_what_one_reader_gives() {
        let filler = format!("[profile.a]\nb = 1\n# {}\n", "x".repeat(LEAST_BYTES / 3)).repeat(8);
        for (opening, closing) in
            [("", ""), ("a = '''\n", "'''\n"), ("a = [\n", "]\n"), ("= =\n", "\"\"\"")]
        {
            let text = [&filler, opening, &filler, closing, &filler].concat();
            let file = Sources::default().add("".as_ref(), String::new());
            let (mut alone, mut sections) = (Reader::new(&text, file), Vec::new());
            let errors = read_all(&text, file, |section| sections.push(section));
            assert!(
                format!("{sections:?}") == format!("{:?}", Vec::from_iter(&mut alone)),
                "{opening}"
            );
            assert_eq!(errors, alone.errors);
        }
    }
}

//! Reads a large text in pieces, on several threads.

use super::Reader;
use super::ast::Section;
use crate::diagnostic::Diagnostic;
use crate::parallel;
use crate::source::FileId;

/// About a millisecond of parsing.
const PIECE_BYTES: usize = 32 << 10;

/// A text's sections and syntax errors, just as one [`Reader`] would give them.
///
/// Each piece starts at a line that starts with `[`, on the guess that this is a header. If it is
/// inside a string or a list, the piece before has an error, and pieces with errors are read again in order.
pub fn sections(text: &str, file: FileId) -> (impl Iterator<Item = Section<'_>>, Vec<Diagnostic>) {
    let next_start = |&start: &usize| {
        let from = text.ceil_char_boundary(start + PIECE_BYTES);
        Some(from + text[from..].find("\n[")? + 1)
    };
    let mut bounds: Vec<_> = std::iter::successors(Some(0), next_start).collect();
    bounds.push(text.len());
    // A guess sees only its own piece, so that a wrong one cannot run on through the whole text.
    let guesses = parallel::map_in_batches(bounds.windows(2), 1, |piece| {
        let mut reader = Reader { offset: piece[0], ..Reader::new(&text[..piece[1]], file) };
        let sections: Vec<_> = reader.by_ref().collect();
        (reader.errors.is_empty() || bounds.len() == 2).then_some((sections, reader.errors))
    });

    let mut reader = Reader::new(text, file);
    let mut pieces = Vec::with_capacity(guesses.len());
    for (piece, guess) in bounds.windows(2).zip(guesses) {
        match guess.filter(|_| reader.offset == piece[0]) {
            Some((sections, errors)) => {
                reader.offset = piece[1];
                reader.errors.extend(errors);
                pieces.push(sections);
            }
            None => pieces.push(
                std::iter::from_fn(|| (reader.offset < piece[1]).then(|| reader.next())?).collect(),
            ),
        }
    }
    (pieces.into_iter().flatten(), reader.errors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;

    #[test]
    fn pieces_give_what_one_reader_gives() {
        let filler = "[t]\na = 1 # padding, padding, padding, padding, padding\n".repeat(700);
        let lists = "[1], # padding, padding, padding, padding, padding\n".repeat(700);
        let text = format!(
            "{filler}s = '''\n{filler}'''\n{filler}l = [\n{lists}]\n{filler}bad = =\n{filler}"
        );
        let file = Sources::default().add("".as_ref(), String::new());
        let mut reader = Reader::new(&text, file);
        let whole: Vec<_> = reader.by_ref().collect();
        let (pieced, errors) = sections(&text, file);
        assert_eq!(format!("{:?}", pieced.collect::<Vec<_>>()), format!("{whole:?}"));
        assert_eq!((errors.len(), errors), (1, reader.errors));
    }
}

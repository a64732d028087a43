//! Reads a large text on several threads, with the result that one thread would give.
//!
//! What is read from an offset depends on nothing but the text and that offset. So threads read
//! ahead from likely headers, and their work is used only where the reading so far ends exactly
//! at its start.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Reader;
use crate::base::{Diagnostic, FileId, limits, parallel};

/// About a millisecond of work.
const LEAST_BYTES: usize = 32 << 10;
/// A wrong guess can read to the end of the text, so there are few.
const MOST_STRETCHES: usize = 32;

/// What one [`Reader`] came to.
struct Stretch<T> {
    digested: Vec<T>,
    end: usize,
    errors: Vec<Diagnostic>,
    refusal: Option<Diagnostic>,
    has_given_up: bool,
}

/// What `digest` makes of each stretch of sections, in order, and the syntax errors.
/// A text with a section past the limit on size has only that error, and no sections.
pub fn read_in_stretches<'a, T: Send>(
    text: &'a str,
    file: FileId,
    digest: impl Fn(&mut Reader<'a>) -> Vec<T> + Sync,
) -> (Vec<T>, Vec<Diagnostic>) {
    let (mut offset, mut errors) = (0, Vec::new());
    let read = |start: usize, until: usize| {
        let mut reader = Reader::within(text, start..until, file);
        let digested = digest(&mut reader);
        let has_given_up = reader.has_given_up();
        let Reader { offset: end, errors, refusal, .. } = reader;
        Stretch { digested, end, errors, refusal, has_given_up }
    };
    let step = LEAST_BYTES.max(text.len() / MOST_STRETCHES);
    let guess = |&last: &usize| {
        let from = text.ceil_char_boundary(last + step);
        let next = text[from..].find("\n[profile.").map_or(text.len(), |at| from + at + 1);
        (last < text.len()).then_some(next)
    };
    let starts: Vec<_> = std::iter::successors(Some(offset), guess).collect();
    // Once one stretch is past a limit, reading the others ahead would most likely be wasted.
    let is_junk = AtomicBool::new(false);
    let ahead = parallel::map_in_batches(starts.windows(2), 1, |it| {
        let ahead = (!is_junk.load(Ordering::Relaxed)).then(|| read(it[0], it[1]))?;
        is_junk.fetch_or(ahead.has_given_up, Ordering::Relaxed);
        Some(ahead)
    });
    let mut digests = Vec::with_capacity(ahead.iter().flatten().map(|it| it.digested.len()).sum());
    for (bounds, ahead) in starts.windows(2).zip(ahead) {
        if errors.len() <= limits::ERRORS as usize {
            let stretch =
                ahead.filter(|_| bounds[0] == offset).unwrap_or_else(|| read(offset, bounds[1]));
            if let Some(refusal) = stretch.refusal {
                return (Vec::new(), vec![refusal]);
            }
            digests.extend(stretch.digested);
            errors.extend(stretch.errors);
            offset = stretch.end;
        }
    }
    (digests, errors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Sources;

    #[test]
    fn stretches_give_what_one_reader_gives() {
        let filler = format!("[profile.a]\nb = 1\n# {}\n", "x".repeat(LEAST_BYTES / 3)).repeat(8);
        for (opening, closing) in
            [("", ""), ("a = '''\n", "'''\n"), ("a = [\n", "]\n"), ("= =\n", "\"\"\"")]
        {
            let text = [&filler, opening, &filler, closing, &filler].concat();
            let file = Sources::default().add("".as_ref(), String::new());
            let mut alone = Reader::new(&text, file);
            let (sections, errors) = read_in_stretches(&text, file, |reader| reader.collect());
            assert!(
                format!("{sections:?}") == format!("{:?}", Vec::from_iter(&mut alone)),
                "{opening}"
            );
            assert_eq!(errors, alone.errors);
        }
    }
}

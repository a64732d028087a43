//! Reads a large text on several threads, with the result that one thread would give.
//!
//! What is read from an offset depends on nothing but the text and that offset. So threads read
//! ahead from likely headers, and their work is used only where the reading so far ends exactly
//! at its start.

use super::Reader;
use crate::base::{Diagnostic, FileId, limits, parallel};

/// About a millisecond of work.
const LEAST_BYTES: usize = 32 << 10;
/// A wrong guess can read to the end of the text, so there are few.
const MOST_STRETCHES: usize = 32;

/// What `digest` makes of each stretch of sections, in order, and the syntax errors.
pub fn read_in_stretches<'a, T: Send>(
    text: &'a str,
    file: FileId,
    digest: impl Fn(&mut Reader<'a>) -> Vec<T> + Sync,
) -> (Vec<T>, Vec<Diagnostic>) {
    let Reader { mut offset, until, mut errors, .. } = Reader::new(text, file);
    let read = |start: usize, until: usize| {
        let mut reader = Reader::within(text, start..until, file);
        (digest(&mut reader), reader)
    };
    let step = LEAST_BYTES.max(text.len() / MOST_STRETCHES);
    let guess = |&last: &usize| {
        let from = text.ceil_char_boundary(last + step);
        let next = text[from..].find("\n[profile.").map_or(text.len(), |at| from + at + 1);
        (last < until).then_some(next)
    };
    let starts: Vec<_> = std::iter::successors(Some(offset), guess).collect();
    let ahead = parallel::map_in_batches(starts.windows(2), 1, |it| read(it[0], it[1]));
    let mut digests = Vec::with_capacity(ahead.iter().map(|(digests, _)| digests.len()).sum());
    for (bounds, ahead) in starts.windows(2).zip(ahead) {
        if errors.len() <= limits::ERRORS as usize {
            let (digested, reader) =
                if bounds[0] == offset { ahead } else { read(offset, bounds[1]) };
            digests.extend(digested);
            errors.extend(reader.errors);
            offset = reader.offset;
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

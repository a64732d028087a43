//! Lays a source out in the one style. Nothing is reordered or respelled, and every comment stays.

mod brackets;
mod gaps;
mod printer;

use std::path::Path;

use printer::Printer;

use crate::base::{Code, Diagnostic, FileId, Sources};
use crate::language::syntax;
use crate::language::syntax::Reader;

/// Formats a text that has no file.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let file = sources.add(Path::new("<text>"), text.to_owned());
    format_source(&sources[file].text, file)
}

/// Only syntax errors stop it. Every line gets the ending, LF or CRLF, of the first.
pub fn format_source(text: &str, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let mut reader = Reader::new(text, file);
    let mut printer = Printer::new(text);
    while let Some(section) = reader.next() {
        if reader.errors.is_empty() {
            printer.section(&section);
        }
    }
    if !reader.errors.is_empty() {
        return Err(reader.errors);
    }
    let formatted = printer.finish();
    if formatted == text || says_the_same(text, &formatted) {
        return Ok(formatted);
    }
    let error = Code::FormatFailed
        .error("formatting would change what this file says, so it was left alone");
    Err(vec![error.help("this is a fault in tfsession: please report it, with the file")])
}

/// Whether two texts have the same comments and the same other tokens, apart from trailing commas.
fn says_the_same(before: &str, after: &str) -> bool {
    let (mut comments_before, mut comments_after) = (Vec::new(), Vec::new());
    code(before, &mut comments_before).eq(code(after, &mut comments_after))
        && comments_before == comments_after
}

fn code<'a>(text: &'a str, comments: &mut Vec<&'a str>) -> impl Iterator<Item = &'a str> {
    let not_comment = move |token: &&'a str| {
        comments.extend(token.starts_with('#').then(|| token.trim_end()));
        !token.starts_with('#')
    };
    let mut tokens = syntax::tokens(text).filter(not_comment).peekable();
    std::iter::from_fn(move || match tokens.next()? {
        "," => Some(tokens.next_if(|next| matches!(*next, "]" | ")" | "}")).unwrap_or(",")),
        token => Some(token),
    })
}

#[cfg(test)]
mod tests {
    use super::says_the_same;

    #[test]
    fn the_safety_check_notices_all_but_layout() {
        assert!(says_the_same("a=[1,2]# c ", "a = [\n  1,\n  2,\n] # c\n"));
        for changed in
            ["a = [1, 2]", "a = [12] # c", "a = [2, 1] # c", "a = [1, 2] # d", "a = [1 2] # c"]
        {
            assert!(!says_the_same("a = [1, 2] # c", changed), "{changed}");
        }
        assert!(!says_the_same("a = ' '", "a = ''"));
    }
}

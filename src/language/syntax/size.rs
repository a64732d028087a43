//! Refuses a section that is too large, before pest spends memory on it.

use toml_parser::lexer::TokenKind;

use crate::base::limits::{self, SECTION_TOKENS};
use crate::base::{Diagnostic, FileId, Span};

pub(super) fn check(text: &str, file: FileId) -> Result<(), Diagnostic> {
    // Not even an open bracket carries a section past a profile's header.
    let headers = text.match_indices("\n[profile.").map(|(at, _)| at + 1);
    let mut start = 0;
    for end in headers.chain([text.len()]) {
        if end - start > SECTION_TOKENS && is_too_large(&text[start..end]) {
            let excess = "this section has more than 600,000 words, marks and lines";
            return Err(limits::exceeded(excess, Span::new(file, start..start)));
        }
        start = end;
    }
    Ok(())
}

/// TOML's lexer finds the comments and strings as our grammar does, but takes `1+1` for one word.
fn is_too_large(section: &str) -> bool {
    let is_mark = |byte: &&u8| byte.is_ascii_punctuation() && **byte != b'_';
    let mut total = 0;
    toml_parser::Source::new(section).lex().any(|token| {
        let bytes = &section.as_bytes()[token.span().start()..token.span().end()];
        total += match token.kind() {
            TokenKind::Whitespace | TokenKind::Comment => 0,
            TokenKind::Atom => 1 + 2 * bytes.iter().filter(is_mark).count(),
            _ => 1,
        };
        total > SECTION_TOKENS
    })
}

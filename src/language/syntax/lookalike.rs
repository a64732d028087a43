//! Characters that web pages and word processors put in place of plain ones.

use crate::base::{Code, Diagnostic, Span};

/// The cause of a mistake that starts at a character which looks like another, or like nothing.
pub fn lookalike(text: &str, at: Span) -> Option<Diagnostic> {
    let rest = &text[at.start as usize..];
    let found = rest.chars().next()?;
    let (name, meant) = match found {
        '“' | '”' | '„' => ("a curly quote", "\""),
        '‘' | '’' => ("a curly quote", "'"),
        '–' | '—' | '−' => ("a typographic dash", "-"),
        '\u{a0}' | '\u{202f}' => ("a non-breaking space", " "),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character", ""),
        '\r' if !rest.starts_with("\r\n") => ("a carriage return with no line feed", "\n"),
        '\t' | '\n' | '\r' | ' ' => return None,
        _ if found.is_whitespace() => ("an unusual space", " "),
        _ if found.is_control() => ("a control character", ""),
        _ => return None,
    };
    let span = Span { end: at.start + found.len_utf8() as u32, ..at };
    let help = match meant {
        "" => "remove it".to_owned(),
        " " => "replace it with an ordinary space".to_owned(),
        "\n" => "save the file with LF or CRLF line endings".to_owned(),
        mark => format!("replace it with `{mark}`"),
    };
    let error = Code::Syntax.error(format!("{name} (U+{:04X}) cannot stand here", found as u32));
    Some(error.at(span, name).help(help).fix(span, meant))
}

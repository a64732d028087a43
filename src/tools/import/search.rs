//! Finds the bytes in source code: the input is a literal alone, or just one has a byte type.

use heck::ToSnakeCase;

use super::tokens::{Token, TokenKind};
use super::{Text, detect, literal};
use crate::tensorflow::message::Message;

/// In lower case, the ways in which code adds to an array or overwrites part of it.
const EDITS: &str = "append arraycopy concat extend extend_from_slice insert memcpy push push_back";

/// The tokens of a list's inside, or of strings in a row.
pub type Literal<'a> = &'a [Token];

/// The literal, if the input has nothing else but Rust's `&` or `vec!` and a `;`.
pub fn alone<'a>(input: Text<'_>, tokens: &'a [Token]) -> Option<Literal<'a>> {
    let is_extra = |token: &&Token| matches!(input.at(token.span), "&" | "vec" | "!" | ";" | ",");
    let rest = &tokens[tokens.iter().take_while(is_extra).count()..];
    match &rest[..rest.len() - rest.iter().rev().take_while(is_extra).count()] {
        [Token { kind: TokenKind::Group(_), inside, .. }] if inside.is_empty() => Some(inside),
        [Token { kind: TokenKind::Group(_), inside, .. }] => alone(input, inside),
        all => (literal::is_strings(all) || literal::is_list(input, all)).then_some(all),
    }
}

/// Adds each literal that has a byte type. `is_typed` says that one stands before `tokens`.
pub fn typed<'a>(
    input: Text<'_>,
    tokens: &'a [Token],
    mut is_typed: bool,
    found: &mut Vec<Literal<'a>>,
) {
    let (mut at, mut in_template) = (0, false);
    while let [token, rest @ ..] = &tokens[at..] {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let follows_type = before.is_some_and(|before| literal::names_bytes(input, before));
        let follows_name = before.is_some_and(|it| !matches!(it.kind, TokenKind::Mark(_)));
        let gap = |before: &Token| &input.text[before.span.end as usize..token.span.start as usize];
        if before.is_some_and(|before| !before.is('=') && gap(before).contains('\n')) {
            is_typed &= token.kind == TokenKind::Group('{');
        }
        match token.kind {
            TokenKind::Quoted => {
                let count = tokens[at..].chunk_by(literal::are_joined).next().map_or(1, <[_]>::len);
                let (strings, text) = (&tokens[at..at + count], input.at(token.span));
                // `const char *tag = "serve"` is a string, whatever C calls its type.
                let is_coded = text.contains("\\x")
                    || text.contains("\\0")
                    || text.len() == 2
                    || at == 0
                    || detect::starts_with_field(&text[1..]);
                found.extend(
                    (text.starts_with('b') || is_typed && is_coded && text.ends_with('"'))
                        .then_some(strings),
                );
                at += count - 1;
            }
            // The `[4]` of `config[4]` and of `[4]byte` is a size.
            TokenKind::Group('[') if follows_name || touches_word(token, rest) => {}
            TokenKind::Group(bracket) if !literal::names_bytes(input, token) => {
                let holds_bytes = if bracket == '(' { follows_type } else { is_typed };
                let is_cast = bracket != '(' && literal::is_cast(input, &token.inside);
                let is_list = literal::is_list(input, &token.inside);
                if holds_bytes && token.inside.is_empty() || (holds_bytes || is_cast) && is_list {
                    found.push(&token.inside);
                } else {
                    typed(input, &token.inside, holds_bytes && token.inside.len() < 4, found);
                }
                is_typed = false;
            }
            TokenKind::Mark(mark @ ('<' | '>')) => in_template = mark == '<',
            TokenKind::Mark(';' | ',' | '.') => is_typed &= in_template,
            _ => {}
        }
        is_typed |= literal::names_bytes(input, token);
        at += 1;
    }
}

fn touches_word(token: &Token, rest: &[Token]) -> bool {
    rest.first().is_some_and(|it| it.kind == TokenKind::Word && it.span.start == token.span.end)
}

/// The first `config[3] = n`, `.append(...)` or `+` after a literal.
pub fn edit<'a>(input: Text<'_>, tokens: &'a [Token], end: u32) -> Option<&'a Token> {
    tokens.iter().enumerate().find_map(|(at, token)| {
        let text = input.at(token.span).get(..20).unwrap_or(input.at(token.span)).to_lowercase();
        let is_edit = match &tokens[at + 1..] {
            _ if token.is('+') => token.span.start <= end + 3,
            [equals, value, ..] if token.kind == TokenKind::Group('[') && equals.is('=') => {
                matches!(value.kind, TokenKind::Word | TokenKind::Group('('))
            }
            _ => EDITS.split(' ').any(|edit| edit == text),
        };
        if is_edit && token.span.start >= end {
            Some(token)
        } else {
            edit(input, &token.inside, end)
        }
    })
}

/// The first word that names a field of the message, as `set_allow_soft_placement` does.
pub fn field<'a>(input: Text<'_>, tokens: &'a [Token], message: Message) -> Option<&'a Token> {
    let is_field = |token: &Token| {
        let word = input.at(token.span).to_snake_case();
        let name = word.trim_start_matches("set_").trim_start_matches("mutable_");
        name.contains('_') && message.ty().field(name).is_some()
    };
    tokens.iter().find_map(|token| match token.kind {
        TokenKind::Word => is_field(token).then_some(token),
        _ => field(input, &token.inside, message),
    })
}

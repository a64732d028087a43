//! Finds the byte literal in pasted code, whatever declaration, call or file is around it.

use super::tokens::{Token, TokenKind};
use super::{CURLY_QUOTES, STRAIGHTEN, Text, literal, malformed};
use crate::base::{Code, Diagnostic, Span};
use crate::tensorflow::message::Message;

/// In lower case, the ways in which code adds to an array or overwrites part of it.
const EDITS: [&str; 10] = [
    "+",
    "append",
    "arraycopy",
    "concat",
    "extend",
    "extend_from_slice",
    "insert",
    "memcpy",
    "push",
    "push_back",
];

pub struct Literal<'a> {
    pub shape: Shape<'a>,
    pub span: Span,
    /// The 7 of `uint8_t config[7]`.
    pub declared_length: Option<(i128, Span)>,
    /// The message that a name before it, such as `SERVE_RUN`, says it is.
    named: Option<Message>,
    /// Whether it looks like bytes and like nothing else, as `f(1)` and `"serve"` do not.
    is_plain: bool,
}

pub enum Shape<'a> {
    List(Vec<&'a [Token]>),
    Strings(&'a [Token]),
}

pub fn find<'a>(
    input: Text<'_>,
    tokens: &'a [Token],
    message: Message,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Literal<'a>, Diagnostic> {
    let mut search = Search { input, found: Vec::new(), named: None, length: None, edit: None };
    match search.items(tokens, '(') {
        Some(items) if items.len() > 1 => search.add_list(items, input.content()),
        _ => search.scan(tokens),
    }
    // `new byte[0]`
    if let (true, Some((0, span))) = (search.found.is_empty(), search.length) {
        search.add_list(Vec::new(), span);
    }
    let Search { mut found, edit, .. } = search;
    warnings.extend(edit.map(|span| {
        Code::SuspectCode
            .warning("the code changes the bytes, and only the literal is imported")
            .at(span, "changed here")
            .help("make the same change in the profile")
    }));
    // The files that `build` writes hold both messages.
    let has = |message| found.iter().any(|literal| literal.named == Some(message));
    if has(Message::Config) && has(Message::Run) {
        found.retain(|literal| literal.named == Some(message));
    }
    if found.iter().any(|literal| literal.is_plain) {
        found.retain(|literal| literal.is_plain);
    } else if !is_about_bytes(input, tokens) {
        found.clear();
    }
    if let [first, second, ..] = &found[..] {
        return Err(Code::AmbiguousInput
            .error("the input holds more than one literal")
            .at(second.span, "another")
            .at(first.span, "one")
            .help("import one at a time, or join them into one"));
    }
    found.pop().ok_or_else(|| {
        malformed("there is no byte literal in the input")
            .at(input.content(), "no list of numbers, string or hex digits")
            .help(advice(input.text))
    })
}

fn advice(text: &str) -> &'static str {
    if text.contains("ConfigProto") {
        "for code that builds a config, import what `print(config)` or `DebugString()` gives"
    } else if text.contains(CURLY_QUOTES) {
        STRAIGHTEN
    } else {
        "give something like `{0x32, 0x2, 0x20, 0x1}`, `b\"2\\x02 \\x01\"` or `32022001`"
    }
}

/// Any code has a `{}` or a `""` somewhere, and that must not pass for an empty config.
fn is_about_bytes(input: Text<'_>, tokens: &[Token]) -> bool {
    let code = input.text.to_lowercase();
    let hints = ["byte", "char", "u8", "int8", "vec", "hex", "base64", "array"];
    tokens.iter().all(|token| token.kind != TokenKind::Word)
        || hints.iter().any(|hint| code.contains(hint))
}

struct Search<'t, 'a> {
    input: Text<'t>,
    found: Vec<Literal<'a>>,
    /// What the code so far declares about the next literal.
    named: Option<Message>,
    length: Option<(i128, Span)>,
    /// The first `config[3] = ...`, `+ more` or `.append(...)`.
    edit: Option<Span>,
}

impl<'a> Search<'_, 'a> {
    fn scan(&mut self, mut tokens: &'a [Token]) {
        let mut previous = None;
        while let [token, rest @ ..] = tokens {
            tokens = match token.kind {
                TokenKind::Quoted => self.add_strings(tokens),
                TokenKind::Group('[') if self.is_size(previous, token, rest) => {
                    self.note_size(token, rest);
                    rest
                }
                TokenKind::Group(bracket) => {
                    match self.items(&token.inside, bracket) {
                        Some(items)
                            if !items.is_empty()
                                || bracket != '('
                                || self.makes_array(previous) =>
                        {
                            self.add_list(items, token.span);
                        }
                        _ => self.scan(&token.inside),
                    }
                    rest
                }
                TokenKind::Mark(';') => {
                    self.length.take_if(|(length, _)| *length != 0);
                    rest
                }
                _ => {
                    self.note_name(token);
                    rest
                }
            };
            previous = Some(token);
        }
    }

    /// A list's items, if these tokens are a list of bytes rather than arguments or statements.
    fn items(&self, tokens: &'a [Token], bracket: char) -> Option<Vec<&'a [Token]>> {
        let is_byte = |item: &[Token]| literal::item(self.input, item).is_some();
        // Go prints `[50 2 32 1]`.
        if tokens.iter().all(|token| token.kind == TokenKind::Word) && tokens.chunks(1).all(is_byte)
        {
            return Some(tokens.chunks(1).collect());
        }
        let mut items: Vec<_> = tokens.split(|token| token.is(',')).collect();
        items.pop_if(|last| last.is_empty());
        let is_list = match (bracket, &items[..]) {
            _ if tokens.iter().any(|token| token.is(';')) => false,
            ('(', [[only]]) if only.kind == TokenKind::Quoted => false,
            ('(', items) => items.first().is_some_and(|first| is_byte(first)),
            (_, items) => items.iter().any(|item| is_byte(item)),
        };
        is_list.then_some(items)
    }

    /// Whether square brackets are part of a type or an index: `byte[]`, `config[7]`, `[4]byte`.
    fn is_size(&self, previous: Option<&Token>, brackets: &Token, rest: &[Token]) -> bool {
        let touches = |before: &Token, after: &Token| before.span.end == after.span.start;
        let after_name =
            previous.is_some_and(|name| name.kind == TokenKind::Word && touches(name, brackets));
        let before_more = rest.first().is_some_and(|next| {
            next.is('=')
                || next.kind == TokenKind::Group('{')
                || next.kind == TokenKind::Word && touches(brackets, next)
        });
        (after_name || before_more) && !brackets.inside.iter().any(|token| token.is(','))
    }

    fn note_size(&mut self, brackets: &Token, rest: &[Token]) {
        match rest {
            [equals, value, ..] if equals.is('=') && value.kind != TokenKind::Group('{') => {
                let is_index = !brackets.inside.is_empty()
                    && value.kind != TokenKind::Quoted
                    && !brackets.inside.iter().any(|token| self.is_type_name(token));
                self.edit = self.edit.or(is_index.then_some(brackets.span));
            }
            [comma, ..] if comma.is(',') => {}
            _ => self.length = literal::item(self.input, &brackets.inside).zip(Some(brackets.span)),
        }
    }

    /// As in Rust's `[u8; 4] =` and Scala's `Array[Byte] =`.
    fn is_type_name(&self, token: &Token) -> bool {
        matches!(self.input.at(token.span), "u8" | "i8" | "Byte" | "Int" | "int")
    }

    /// Whether `()` after this is an empty array, as in `Array[Byte]()`, rather than some call.
    fn makes_array(&self, previous: Option<&Token>) -> bool {
        let name = previous.map(|name| self.input.at(name.span));
        matches!(name, Some("[Byte]" | "Array" | "byteArrayOf" | "bytes" | "bytearray"))
    }

    fn note_name(&mut self, token: &Token) {
        let name = self.input.at(token.span).to_lowercase();
        if EDITS.contains(&&*name) {
            self.edit.get_or_insert(token.span);
        } else if name.ends_with("run") || name.replace('_', "").ends_with("runoptions") {
            self.named = Some(Message::Run);
        } else if name.ends_with("config") {
            self.named = Some(Message::Config);
        }
    }

    fn add_list(&mut self, items: Vec<&'a [Token]>, span: Span) {
        let is_plain = items.len() > 1;
        self.add(Shape::List(items), span, is_plain);
    }

    /// Adds the strings that `tokens` start with, and returns what follows them.
    fn add_strings(&mut self, tokens: &'a [Token]) -> &'a [Token] {
        let joined =
            tokens.iter().take_while(|token| token.kind == TokenKind::Quoted || token.is('+'));
        let (parts, rest) = tokens.split_at(joined.count());
        let last = &parts[parts.len() - 1];
        self.edit = self.edit.or(last.is('+').then_some(last.span));
        let span = parts[0].span.to(last.span);
        let written = self.input.at(span);
        // `"%s\n"` is some other string in the same code.
        let has_code = written
            .split('\\')
            .skip(1)
            .any(|escape| escape.starts_with(|first: char| matches!(first, 'x' | 'u' | '0'..='7')));
        self.add(Shape::Strings(parts), span, has_code || written.starts_with('b'));
        rest
    }

    fn add(&mut self, shape: Shape<'a>, span: Span, is_plain: bool) {
        let (named, declared_length) = (self.named.take(), self.length.take());
        self.found.push(Literal { shape, span, declared_length, named, is_plain });
    }
}

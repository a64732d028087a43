//! Text to trees with spans, for any input. A mistake is reported and leaves an error node.

pub mod ast;
mod batches;
mod expression;
mod items;
mod literal;
mod lookalike;
mod mistakes;
pub mod outside;
mod section;
mod size;
mod stretches;
pub mod table;

use std::collections::VecDeque;
use std::ops::Range;

use ast::{Expr, ExprKind, Section};
use grammar::{Grammar, Rule};
pub use lookalike::lookalike;
use pest::Parser;
pub use stretches::read_in_stretches;

use crate::base::{Diagnostic, FileId, Span, limits};
use crate::language::value::{Data, Name, Value};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/tfsession.pest"]
    pub struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Pairs<'a> = pest::iterators::Pairs<'a, Rule>;

/// Reads a text a few sections at a time, so that pest's tokens for a large file are never all held.
pub struct Reader<'a> {
    text: &'a str,
    file: FileId,
    /// Where the next section starts.
    offset: usize,
    /// Where the text last given to pest starts, and the sections of it that are still to be read.
    origin: usize,
    parsed: VecDeque<Pair<'a>>,
    /// No section that starts here or later is read.
    until: usize,
    /// How many operators enclose or stand beside what is being read.
    operators: usize,
    /// How many mistakes were met, counting those that went unreported as follow-ons.
    mistakes: usize,
    /// The line of the last mistake that was reported.
    faulty_line: Range<usize>,
    /// The error of a section past the limit on size, which ends the reading.
    refusal: Option<Diagnostic>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        Self::within(text, 0..text.len(), file)
    }

    /// Reads the sections that start in a range.
    pub fn within(text: &'a str, range: Range<usize>, file: FileId) -> Self {
        Self {
            text,
            file,
            offset: range.start,
            origin: range.start,
            parsed: VecDeque::new(),
            until: range.end,
            operators: 0,
            mistakes: 0,
            faulty_line: 0..0,
            refusal: None,
            errors: Vec::new(),
        }
    }

    fn parse(&self, rule: Rule, length: usize) -> Pairs<'a> {
        Grammar::parse(rule, &self.text[self.origin..][..length])
            .expect("the grammar matches any text")
    }

    fn has_given_up(&self) -> bool {
        self.refusal.is_some() || self.errors.len() > limits::ERRORS as usize
    }

    fn span(&self, pair: &Pair<'_>) -> Span {
        let span = pair.as_span();
        Span::new(self.file, self.origin + span.start()..self.origin + span.end())
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Section<'a>;

    fn next(&mut self) -> Option<Section<'a>> {
        if self.offset >= self.until || self.has_given_up() {
            return None;
        }
        let pair = match self.next_section() {
            Ok(pair) => pair,
            Err(error) => {
                self.errors.push(self.refusal.insert(error).clone());
                return None;
            }
        };
        let (bytes, known_errors) = (self.span(&pair).range(), self.errors.len());
        let section = self.section(pair);
        self.offset = bytes.end;
        Some(Section { error: self.errors.get(known_errors).cloned(), bytes, ..section })
    }
}

/// Reads a text that is one expression and nothing else.
pub fn expression(text: &str, file: FileId) -> Result<Expr<'_>, Vec<Diagnostic>> {
    let mut reader = Reader::new(text, file);
    if size::past_the_limit(text).is_some() {
        return Err(vec![reader.too_large()]);
    }
    let mut parts: Vec<_> =
        reader.parse(Rule::lone_expression, text.len()).map(|part| reader.term(part)).collect();
    if reader.errors.is_empty() { Ok(parts.swap_remove(0)) } else { Err(reader.errors) }
}

/// Reads text from outside a file as a literal, never as an expression. `span` stands for all of
/// it.
pub fn literal(text: &str, span: Span) -> Option<Value> {
    fn constant(expr: &Expr<'_>, span: Span) -> Option<Value> {
        let data = match &expr.kind {
            ExprKind::Literal(Data::Unset) => return None,
            ExprKind::Literal(data) => data.clone(),
            ExprKind::List(items) => {
                Data::list(items.iter().map(|item| constant(item, span)).collect::<Option<_>>()?)
            }
            ExprKind::Table(entries) => {
                let entries = entries.iter().map(|entry| match &entry.path[..] {
                    [key] => Some((
                        Name { text: (*key.name).into(), span },
                        constant(&entry.value, span)?,
                    )),
                    _ => None,
                });
                Data::table(entries.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Value::written(data, span))
    }
    let expr = expression(text.trim(), span.file).ok()?;
    constant(&expr, span).filter(|_| !matches!(expr.kind, ExprKind::Table(_)))
}

/// A text's comments, strings, words and marks, in order.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let stretches = std::iter::from_fn(move || {
        let stretch =
            Grammar::parse(Rule::tokens, text).expect("the grammar matches any text").next()?;
        text = &text[stretch.as_str().len()..];
        (!stretch.as_str().is_empty()).then(|| stretch.into_inner())
    });
    stretches.flatten().map(|token| token.as_str())
}

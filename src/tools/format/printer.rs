//! Copies a source's tokens in order, choosing the space between them.

use super::gaps::Before;
use crate::base::{Span, limits};
use crate::language::syntax::ast::{Entry, Expr, ExprKind, Header, Key, Section, Unary};
use crate::language::value::Data;

pub(super) struct Printer<'a> {
    pub text: &'a str,
    /// How far into `text` everything has been printed.
    pub at: usize,
    pub out: String,
    pub newline: &'static str,
    pub indent: usize,
    /// The extra indentation of a line that continues an expression.
    pub hang: usize,
    /// While a list is being tried on one line: the length of `out` that it must not pass.
    pub flat_until: Option<usize>,
    /// Inside an inline table on one line, a list is not wrapped for its length.
    pub may_wrap: bool,
}

/// `None` only while a list is being tried on one line, and does not fit there.
pub(super) type Fits = Option<()>;

impl<'a> Printer<'a> {
    pub fn new(text: &'a str) -> Self {
        let newline = if text.split('\n').next().is_some_and(|first| first.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        };
        Self {
            text,
            at: 0,
            out: String::with_capacity(text.len() + text.len() / 8),
            newline,
            indent: 0,
            hang: 1,
            flat_until: None,
            may_wrap: true,
        }
    }

    pub fn section(&mut self, section: &Section<'_>) {
        if let Some(header) = &section.header {
            self.lines_to(header.span.start as usize, Before::Header);
            self.header(header);
        }
        for entry in &section.entries {
            self.lines_to(entry.span.start as usize, Before::Item);
            self.entry(entry);
        }
    }

    pub fn finish(mut self) -> String {
        self.lines_to(self.text.len(), Before::End);
        self.out
    }

    /// Copies the source's next `length` bytes.
    pub fn copy(&mut self, length: usize) -> Fits {
        let token = &self.text[self.at..self.at + length];
        self.at += length;
        if self
            .flat_until
            .is_some_and(|limit| self.out.len() + length > limit || token.contains('\n'))
        {
            return None;
        }
        self.out.push_str(token);
        Some(())
    }

    fn copy_span(&mut self, span: Span) -> Fits {
        self.copy(span.range().len())
    }

    /// Copies a mark or keyword, with this much space on each side unless a line ends there.
    fn mark(&mut self, before: &str, mark: &str, after: &str) -> Fits {
        self.space(before, self.hang)?;
        self.copy(mark.len())?;
        self.space(after, self.hang)
    }

    fn header(&mut self, header: &Header<'_>) -> Fits {
        let brackets = 1 + usize::from(header.is_list);
        self.copy(brackets)?;
        self.space("", 0)?;
        self.path(&header.path)?;
        if let Some(guard) = &header.guard {
            self.mark(" ", "if", " ")?;
            self.expr(guard)?;
        }
        self.space("", 0)?;
        self.copy(brackets)
    }

    fn path(&mut self, path: &[Key<'_>]) -> Fits {
        for (position, key) in path.iter().enumerate() {
            if position > 0 {
                self.mark("", ".", "")?;
            }
            self.copy_span(key.span)?;
        }
        Some(())
    }

    pub fn entry(&mut self, entry: &Entry<'_>) -> Fits {
        self.path(&entry.path)?;
        self.mark(" ", if entry.appends { "+=" } else { "=" }, " ")?;
        self.expr(&entry.value)
    }

    pub fn expr(&mut self, expr: &Expr<'_>) -> Fits {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Error => self.copy_span(expr.span),
            _ => limits::descend(|| self.compound(expr)),
        }
    }

    fn compound(&mut self, expr: &Expr<'_>) -> Fits {
        let end = expr.span.end as usize;
        match &expr.kind {
            ExprKind::List(items) => self.list(items, end),
            ExprKind::Table(entries) => self.table(entries, end),
            ExprKind::Group(inner) => self.single(inner, end),
            ExprKind::Unary(operator, operand) => {
                // The space stays: `- 1` is a negation but `-1` a literal, and `-0x1` is invalid.
                let starts_with_number = self.text[operand.span.range()]
                    .starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
                let is_word = *operator == Unary::Not;
                self.copy(if is_word { "not".len() } else { 1 })?;
                self.space(
                    if is_word || starts_with_number || is_number(operand) { " " } else { "" },
                    self.hang,
                )?;
                self.expr(operand)
            }
            ExprKind::Binary(operator, sides) => {
                self.expr(&sides[0])?;
                self.mark(" ", operator.symbol(), " ")?;
                self.expr(&sides[1])
            }
            ExprKind::If(parts) => {
                self.copy("if".len())?;
                self.space(" ", self.hang)?;
                self.expr(&parts[0])?;
                self.mark(" ", "then", " ")?;
                self.expr(&parts[1])?;
                self.mark(" ", "else", " ")?;
                self.expr(&parts[2])
            }
            ExprKind::Member(base, name) => {
                self.expr(base)?;
                self.space(if is_number(base) { " " } else { "" }, 1)?;
                self.copy(1 + name.span.range().len())
            }
            ExprKind::Call(callee, arguments) => {
                self.expr(callee)?;
                self.space("", 0)?;
                self.arguments(arguments, end)
            }
            ExprKind::Index(parts) => {
                self.expr(&parts[0])?;
                self.space("", 0)?;
                self.single(&parts[1], end)
            }
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Error => self.copy_span(expr.span),
        }
    }
}

fn is_number(expr: &Expr<'_>) -> bool {
    matches!(expr.kind, ExprKind::Literal(Data::Number(_) | Data::Amount(..)))
}

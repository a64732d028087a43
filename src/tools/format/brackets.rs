//! Lays out what is in brackets: on one line, or one item to a line.

use super::gaps::Before;
use super::printer::{Fits, Printer};
use crate::base::Span;
use crate::language::syntax::ast::{Entry, Expr};

const WIDTH: usize = 100;

/// Items between two brackets, the first of which is at the cursor.
struct Bracketed<'t, T, P> {
    items: &'t [T],
    span_of: fn(&T) -> Span,
    print: P,
    /// Just past the closing bracket.
    end: usize,
}

impl<T, P> Bracketed<'_, T, P> {
    fn gaps<'a>(&self, printer: &Printer<'a>) -> impl Iterator<Item = &'a str> {
        let spans = self.items.iter().map(self.span_of);
        let starts =
            std::iter::once(printer.at + 1).chain(spans.clone().map(|span| span.end as usize));
        let ends = spans.map(|span| span.start as usize).chain([self.end - 1]);
        let text = printer.text;
        starts.zip(ends).map(move |(start, end)| &text[start..end])
    }

    /// Whether the author's line breaks or comments call for one item to a line.
    fn is_spread(&self, printer: &Printer<'_>) -> bool {
        self.gaps(printer).any(|gap| gap.contains(if self.items.is_empty() { '#' } else { '\n' }))
    }
}

fn expressions<'t, 'e, 'a>(
    items: &'t [Expr<'e>],
    end: usize,
) -> Bracketed<'t, Expr<'e>, impl Fn(&mut Printer<'a>, &Expr<'e>) -> Fits> {
    Bracketed {
        items,
        span_of: |item| item.span,
        print: |printer: &mut Printer<'a>, item: &Expr<'e>| printer.expr(item),
        end,
    }
}

impl Printer<'_> {
    /// On one line if it fits, unless it has comments or the author began a new line after `[`.
    pub(super) fn list(&mut self, items: &[Expr<'_>], end: usize) -> Fits {
        let list = expressions(items, end);
        let opened =
            !items.is_empty() && list.gaps(self).next().is_some_and(|first| first.contains('\n'));
        if opened || list.gaps(self).any(|gap| gap.contains('#')) {
            return self.spread(&list, ",", 1);
        }
        if self.flat_until.is_some() || items.is_empty() {
            return self.on_one_line(&list, "");
        }
        let (at, length) = (self.at, self.out.len());
        let column = self.out.bytes().rev().take(WIDTH).take_while(|&byte| byte != b'\n').count();
        self.flat_until = Some(if self.may_wrap { length + WIDTH - column } else { usize::MAX });
        let fits = self.on_one_line(&list, "");
        self.flat_until = None;
        fits.or_else(|| {
            self.at = at;
            self.out.truncate(length);
            self.spread(&list, ",", 1)
        })
    }

    /// On several lines only if the author wrote it so, since TOML 1.0 allows just one.
    pub(super) fn table(&mut self, entries: &[Entry<'_>], end: usize) -> Fits {
        let table =
            Bracketed { items: entries, span_of: |entry| entry.span, print: Self::entry, end };
        if table.is_spread(self) {
            return self.spread(&table, ",", 1);
        }
        let may_wrap = std::mem::replace(&mut self.may_wrap, false);
        let fits = self.on_one_line(&table, if entries.is_empty() { "" } else { " " });
        self.may_wrap = may_wrap;
        fits
    }

    pub(super) fn arguments(&mut self, arguments: &[Expr<'_>], end: usize) -> Fits {
        let call = expressions(arguments, end);
        if call.is_spread(self) {
            self.spread(&call, ",", usize::from(arguments.len() > 1))
        } else {
            self.on_one_line(&call, "")
        }
    }

    /// Parentheses or an index.
    pub(super) fn single(&mut self, inner: &Expr<'_>, end: usize) -> Fits {
        let group = expressions(std::slice::from_ref(inner), end);
        if group.is_spread(self) {
            self.spread(&group, "", 0)
        } else {
            self.on_one_line(&group, "")
        }
    }

    fn on_one_line<T>(
        &mut self,
        bracketed: &Bracketed<'_, T, impl Fn(&mut Self, &T) -> Fits>,
        padding: &str,
    ) -> Fits {
        self.copy(1)?;
        for (position, item) in bracketed.items.iter().enumerate() {
            self.out.push_str(if position == 0 { padding } else { ", " });
            self.at = (bracketed.span_of)(item).start as usize;
            (bracketed.print)(self, item)?;
        }
        self.out.push_str(padding);
        self.at = bracketed.end - 1;
        self.copy(1)
    }

    fn spread<T>(
        &mut self,
        bracketed: &Bracketed<'_, T, impl Fn(&mut Self, &T) -> Fits>,
        comma: &str,
        hang: usize,
    ) -> Fits {
        if self.flat_until.is_some() {
            return None;
        }
        self.copy(1)?;
        let outer = (self.indent, self.hang, self.may_wrap);
        (self.indent, self.hang, self.may_wrap) = (self.indent + 1, hang, true);
        for item in bracketed.items {
            self.lines_to((bracketed.span_of)(item).start as usize, Before::Item);
            (bracketed.print)(self, item)?;
            self.out.push_str(comma);
        }
        self.lines_to(bracketed.end - 1, Before::End);
        (self.indent, self.hang, self.may_wrap) = outer;
        self.copy(1)
    }
}

//! The tree of one section, borrowing from its source. Comments lie in the gaps between its spans.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::{Diagnostic, Span};
use crate::language::value::Data;

#[derive(Debug, Default)]
pub struct Section<'a> {
    /// `None` for the lines above a file's first header.
    pub header: Option<Header<'a>>,
    pub entries: Vec<Entry<'a>>,
    /// Whether a line was too broken to read, so that it may have defined anything.
    pub lost_lines: bool,
    /// Its first syntax error.
    pub error: Option<Diagnostic>,
    /// From the start of its first line to the start of the next section's.
    pub bytes: Range<usize>,
}

#[derive(Debug)]
pub struct Header<'a> {
    /// Empty where it could not be read.
    pub path: Vec<Key<'a>>,
    /// `[[...]]`
    pub is_list: bool,
    pub guard: Option<Expr<'a>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Entry<'a> {
    /// Never empty.
    pub path: Vec<Key<'a>>,
    /// `+=`
    pub appends: bool,
    pub value: Expr<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Key<'a> {
    pub name: Cow<'a, str>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    Literal(Data),
    Name(&'a str),
    List(Vec<Expr<'a>>),
    Table(Vec<Entry<'a>>),
    Group(Box<Expr<'a>>),
    Unary(Unary, Box<Expr<'a>>),
    Binary(Binary, Box<[Expr<'a>; 2]>),
    /// The condition and the two branches.
    If(Box<[Expr<'a>; 3]>),
    Member(Box<Expr<'a>>, Key<'a>),
    Call(Box<Expr<'a>>, Vec<Expr<'a>>),
    Index(Box<[Expr<'a>; 2]>),
    /// A mistake that has been reported.
    Error,
}

impl Expr<'_> {
    /// The expressions directly inside this one, unless it is a table.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (first, rest): (Option<&Self>, &[Self]) = match &self.kind {
            ExprKind::Group(inner) | ExprKind::Unary(_, inner) | ExprKind::Member(inner, _) => {
                (Some(inner), &[])
            }
            ExprKind::Call(callee, arguments) => (Some(callee), arguments),
            ExprKind::List(items) => (None, items),
            ExprKind::Binary(_, sides) | ExprKind::Index(sides) => (None, &sides[..]),
            ExprKind::If(parts) => (None, &parts[..]),
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Table(_) | ExprKind::Error => {
                (None, &[])
            }
        };
        first.into_iter().chain(rest)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Matches,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    If,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
}

impl Binary {
    const TABLE: [(Self, &str, Precedence); 16] = [
        (Self::Or, "or", Precedence::Or),
        (Self::And, "and", Precedence::And),
        (Self::Equal, "==", Precedence::Comparison),
        (Self::NotEqual, "!=", Precedence::Comparison),
        (Self::Less, "<", Precedence::Comparison),
        (Self::LessOrEqual, "<=", Precedence::Comparison),
        (Self::Greater, ">", Precedence::Comparison),
        (Self::GreaterOrEqual, ">=", Precedence::Comparison),
        (Self::Matches, "~", Precedence::Comparison),
        (Self::In, "in", Precedence::Comparison),
        (Self::Add, "+", Precedence::Sum),
        (Self::Subtract, "-", Precedence::Sum),
        (Self::Multiply, "*", Precedence::Product),
        (Self::Divide, "/", Precedence::Product),
        (Self::FloorDivide, "//", Precedence::Product),
        (Self::Remainder, "%", Precedence::Product),
    ];

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::TABLE.iter().find(|row| row.1 == symbol).map(|row| row.0)
    }

    pub fn symbol(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn precedence(self) -> Precedence {
        Self::TABLE[self as usize].2
    }
}

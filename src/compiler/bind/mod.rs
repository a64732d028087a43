//! Resolves every key, name and kind of one file, without a machine.
//!
//! What fails is reported and kept as a failed formula, so later stages stay quiet about it.

mod file;
mod groups;
mod literals;
mod names;
mod profile;
mod unknown;
mod wishes;

pub use file::TOP_LEVEL_KEYS;
pub use groups::module;

use crate::base::{Report, Reported, Span};
use crate::language::kinds::Kinds;
use crate::language::program::{Formula, Reads, Target};
use crate::language::syntax::ast::Expr;
use crate::language::syntax::table::Body;

/// Binds an expression that stands alone, such as a selector on the command line.
pub fn lone_formula(text: &str, expr: Expr<'_>, target: Target) -> (Formula, Report) {
    let (mut binder, span) = (Binder::new(text, None), expr.span);
    (binder.formula(Body::Value { appends: false, value: expr }, target, span), binder.errors)
}

/// Binds one profile, or the rest of a file.
struct Binder<'s> {
    text: &'s str,
    errors: Report,
    reads: Reads,
    /// Its group's first syntax error, which accounts for the parts that could not be parsed.
    unparsed: Option<Reported>,
    /// Whether `memory`, `free` and the other attributes can be read here.
    gpu_in_scope: bool,
    /// The first fault of the formula being bound.
    fault: Option<Reported>,
}

impl<'s> Binder<'s> {
    fn new(text: &'s str, unparsed: Option<Reported>) -> Self {
        let (errors, reads) = Default::default();
        Self { text, errors, reads, unparsed, gpu_in_scope: false, fault: None }
    }

    /// Binds what is written for a key that takes a value. A table there is reported at `key`.
    fn formula(&mut self, body: Body<'_>, target: Target, key: Span) -> Formula {
        let reads_before = self.reads.variables.len();
        let appends = matches!(body, Body::Value { appends: true, .. });
        (self.gpu_in_scope, self.fault) = (target == Target::GpuMemory, None);
        let term = self.body(body, key);
        let reads_variables = self.reads.variables.len() > reads_before;
        let mut formula = Formula { term, target, appends, fault: None, reads_variables };
        let checked = Kinds::without_variables(&mut self.errors).check(&formula);
        formula.fault = self.fault.take().or(checked.err());
        if let (Target::Field(_), None) = (target, &formula.fault) {
            formula.term.evaluate_plain_list();
        }
        formula
    }

    /// Drops what stands under a key that was refused, but not the fact that it reads variables.
    fn discard(&mut self, body: Body<'_>, key: Span) {
        let errors = std::mem::take(&mut self.errors);
        self.body(body, key);
        self.errors = errors;
    }
}

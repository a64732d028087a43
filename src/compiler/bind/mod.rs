//! Resolves every key, name and kind of one file, without a machine.
//!
//! What fails is reported and kept as a failed formula, so later stages stay quiet about it.

mod file;

mod literals;
mod names;
mod pieces;
mod profile;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use file::TOP_LEVEL_KEYS;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{FileId, Source, Span};
use crate::language::kinds;
use crate::language::program::{Formula, Profile, Target, Tree};
use crate::language::syntax::ast::Expr;
use crate::language::syntax::table::Body;
use crate::language::value::Name;
use crate::tensorflow::schema::Release;

/// One file, bound but not yet linked to its imports.
#[derive(Debug, Default)]
pub struct Module {
    pub imports: Vec<Name>,
    pub release: Option<(Release, Span)>,
    pub variables: Vec<Tree>,
    pub profiles: Vec<Profile>,
    pub syntax_errors: Vec<Span>,
    pub findings: Findings,
    /// Whether it has top-level keys beside `profile`, and whether it defines that table itself.
    has_top_level: bool,
    defines_profile_table: bool,
}

/// What binding any part of a file shows about the whole of it.
#[derive(Debug, Default)]
pub struct Findings {
    pub variables_read: Vec<Arc<str>>,
    pub faults: Vec<Diagnostic>,
    /// Whether lines were lost to errors.
    pub incomplete: bool,
}

impl Findings {
    fn absorb(&mut self, other: Self) {
        self.variables_read.extend(other.variables_read);
        self.faults.extend(other.faults);
        self.incomplete |= other.incomplete;
    }
}

pub fn module(source: &Source, file: FileId) -> Module {
    pieces::bind(&source.text, |range| bind_range(source, file, range))
}

fn bind_range(source: &Source, file: FileId, range: Range<usize>) -> Module {
    let mut binder = Binder::new(source);
    let module = binder.file(file, range);
    binder.findings.faults.append(&mut binder.errors);
    Module { findings: binder.findings, ..module }
}

/// Binds an expression that stands alone, such as a selector on the command line.
pub fn lone_formula(
    source: &Source,
    expr: Expr<'_>,
    target: Target,
) -> Result<Formula, Vec<Diagnostic>> {
    let mut binder = Binder::new(source);
    let span = expr.span;
    let formula = binder.formula(Body::Value { appends: false, value: expr }, target, span);
    binder.errors.append(&mut binder.findings.faults);
    if binder.errors.is_empty() { Ok(formula) } else { Err(binder.errors) }
}

struct Binder<'s> {
    text: &'s str,
    /// What the file's paths are relative to.
    folder: &'s Path,
    findings: Findings,
    /// The faults of the profile being bound, or of the top level.
    errors: Vec<Diagnostic>,
    /// Whether `memory`, `free` and the other attributes can be read here.
    gpu_in_scope: bool,
    /// How many terms have failed so far.
    failed_terms: usize,
}

impl<'s> Binder<'s> {
    fn new(source: &'s Source) -> Self {
        Self {
            text: &source.text,
            folder: source.path.parent().unwrap_or(Path::new("")),
            findings: Findings::default(),
            errors: Vec::new(),
            gpu_in_scope: false,
            failed_terms: 0,
        }
    }

    /// Binds what is written for a key that takes a value. A table there is reported at `key`.
    fn formula(&mut self, body: Body<'_>, target: Target, key: Span) -> Formula {
        let before = (self.errors.len(), self.failed_terms, self.findings.variables_read.len());
        let appends = matches!(body, Body::Value { appends: true, .. });
        self.gpu_in_scope = target == Target::GpuMemory;
        let term = self.body(body, key);
        let mut formula = Formula {
            term,
            target,
            appends,
            failed: false,
            reads_variables: self.findings.variables_read.len() > before.2,
        };
        kinds::Kinds::without_variables(&mut self.errors).check(&formula);
        formula.failed = (self.errors.len(), self.failed_terms) != (before.0, before.1);
        formula
    }

    /// Drops what stands under a key that was refused, but not the fact that it reads variables.
    fn discard(&mut self, body: Body<'_>, key: Span) {
        let errors = self.errors.len();
        self.body(body, key);
        self.errors.truncate(errors);
    }
}

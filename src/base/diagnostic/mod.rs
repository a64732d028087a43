//! Problems as data: what is wrong, where the user wrote it, and the next step.

mod code;
mod report;
pub mod suggest;
pub mod words;

use std::sync::Arc;

pub use code::Code;
pub use report::{Report, Reported};

use crate::base::source::Span;

/// An error stops its profile, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// An edit that an editor can apply to mend the problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

/// One problem. It is a single pointer wide, so a `Result` that holds one stays cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Arc<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Details {
    pub severity: Severity,

    pub code: Code,
    pub message: String,
    /// The first is the text most at fault.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The profiles, with their machines, in which it arose, where the labels leave that open.
    pub arises_in: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self(Arc::new(Details {
            severity,
            code,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            fix: None,
            arises_in: Vec::new(),
        }))
    }

    /// Adds a label. The first one added is the main one.
    pub fn at(mut self, span: Span, message: impl Into<String>) -> Self {
        if self.labels.iter().all(|label| label.span != span) {
            self.labels.push(Label { span, message: message.into() });
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        self.fix = Some(Fix { span, replacement: replacement.into() });
        self
    }

    /// Tells people and editors to replace a span with the text that is certainly meant.
    pub fn rewrite(self, span: Span, replacement: &str) -> Self {
        self.help(format!("write `{replacement}`")).fix(span, replacement)
    }

    /// Offers people and editors the text that is probably meant.
    pub fn suggest(self, span: Span, replacement: &str) -> Self {
        self.help(format!("did you mean `{replacement}`?")).fix(span, replacement)
    }

    /// Only its kind and places, where its words may quote a secret.
    pub fn without_values(&self) -> Self {
        let error = Self::new(self.severity, self.code, self.code.text().trim_end_matches('.'));
        let error = self.labels.iter().fold(error, |error, label| error.at(label.span, "here"));
        error.help("no value is shown, since this reads a variable that `environment` passes on")
    }

    /// `(in serve and debug)`
    pub fn profiles(&self) -> Option<String> {
        (!self.arises_in.is_empty())
            .then(|| format!("(in {})", words::few(&self.arises_in, "and", 5)))
    }

    /// The help, and the profiles that it arose in.
    pub fn advice(&self) -> Option<String> {
        self.help
            .iter()
            .cloned()
            .chain(self.profiles())
            .reduce(|help, profiles| format!("{help}\n{profiles}"))
    }

    /// Where the main label is.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        Arc::make_mut(&mut self.0)
    }
}

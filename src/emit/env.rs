//! What `exec` would set, as lines for a shell or a service unit.

use crate::compile::Output;
use crate::diagnostic::Diagnostic;

pub fn render(_output: &Output<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<String> {
    diagnostics.push(Diagnostic::error("usage", "the `env` format is not built yet"));
    None
}

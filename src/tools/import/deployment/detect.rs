//! Which of a deployment's syntaxes a file has.

use std::path::Path;

use super::{env_file, names, triton};
use crate::tools::import::InputForm;

pub fn by_name(path: &Path) -> Option<InputForm> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let has = |part: &str| name.split('.').any(|it| it == part);
    Some(match name.rsplit('.').next()? {
        "yaml" | "yml" => InputForm::Yaml,
        "sh" | "bash" | "slurm" | "sbatch" | "pbs" | "flags" => InputForm::Shell,
        _ if has("dockerfile") || has("containerfile") => InputForm::Dockerfile,
        _ if has("env") || has("dotenv") => InputForm::Env,
        _ => return None,
    })
}

/// `None` where nothing shows that the text is a deployment's.
pub fn by_content(text: &str) -> Option<InputForm> {
    let first = lines(text).next()?;
    let word = first.split_whitespace().next()?;
    let key = word.strip_suffix(':').unwrap_or_default();
    let is_relevant = || names::is_mentioned(text) || names::server(text).is_some();
    let is_yaml =
        !key.is_empty() || word == "-" || first.starts_with('{') || first.starts_with("[\"");
    if text.starts_with("#!") {
        text.lines().next()?.contains("sh").then_some(InputForm::Shell)
    } else if ["FROM", "ARG", "ENV", "RUN", "CMD", "ENTRYPOINT"].contains(&word) {
        Some(InputForm::Dockerfile)
    } else if ["apiVersion", "kind", "services"].contains(&key) || word == "---" {
        Some(InputForm::Yaml)
    } else if is_triton(text) {
        None
    } else if is_yaml && (is_relevant() || names::is_named(text)) {
        Some(InputForm::Yaml)
    } else if !is_relevant() {
        // The other readers would quote a line of it, and it may hold passwords.
        env_file::is_foreign(text).then_some(InputForm::Env)
    } else if env_file::is_one(text) {
        Some(InputForm::Env)
    } else {
        Some(InputForm::Shell)
    }
}

/// Without blank lines, comments and indentation.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'))
}

fn is_triton(text: &str) -> bool {
    text.contains("string_value")
        && text.lines().any(|line| triton::FIELDS.iter().any(|it| line.starts_with(it)))
}

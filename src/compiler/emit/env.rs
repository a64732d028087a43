//! What `exec` would set, as lines that a POSIX shell and systemd's `EnvironmentFile` read alike.

use crate::base::{Report, Reported};
use crate::compiler::check::Output;
use crate::compiler::emit::launch;

pub fn render(output: &Output<'_>, report: &mut Report) -> Result<String, Reported> {
    let variables = launch::variables(output, report)?;
    let lines = variables.iter().map(|it| format!("{}={}\n", it.name, quoted(&it.value)));
    let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
    // systemd refuses `export NAME=value`, but skips a line that has no `=`.
    Ok(format!("{}export {}\n", lines.collect::<String>(), names.join(" ")))
}

/// One pair of quotes at most: systemd does not join differently quoted parts as a shell does.
fn quoted(value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./:=_".contains(c)) {
        value.to_owned()
    } else if !value.contains('\'') {
        format!("'{value}'")
    } else {
        let escape = |text: String, c: char| text.replace(c, &format!("\\{c}"));
        format!("\"{}\"", ['\\', '"', '$', '`'].into_iter().fold(value.to_owned(), escape))
    }
}

//! What TF Serving takes only as flags, or only from some release on.

use super::{labelled, names};
use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Route, Rule, Run, Subject};
use crate::language::program::{Consumer, Format};
use crate::tensorflow::serving::{SESSION_FILE, XLA_ON_CPU, needed_flags};
use crate::tensorflow::variables::CARRIERS;

pub const OVERWRITES: Rule = Rule {
    name: "serving-overwrites",
    severity: Severity::Warning,
    summary: "TF Serving's flags replace a value in the text file",
    why: "After it reads `--tensorflow_session_config_file`, TF Serving replaces both thread counts \
          and the memory fraction with its flags, even where the flags are absent. So the `text` format \
          alone loses them. Add `serving-flags`, or use `serving-platform`.",
    bad: "consumer = \"serving\"\nformats = [\"text\"]\nintra_op_parallelism_threads = 4",
    good: "consumer = \"serving\"\nformats = [\"text\", \"serving-flags\"]\nintra_op_parallelism_threads = 4",
    run: Run::Profile(overwrites),
};

/// Whether the server is to read the text form.
fn takes_text(subject: &Subject<'_>) -> bool {
    let delivery = subject.context.delivery;
    subject.context.consumer == Consumer::Serving
        && delivery.has(Format::Text)
        && !delivery.has(Format::ServingPlatform)
}

fn overwrites(subject: &Subject<'_>, findings: &mut Findings) {
    let delivery = subject.context.delivery;
    if !takes_text(subject) || delivery.has(Format::ServingFlags) || lacks_session_file(subject) {
        return;
    }
    let mut flags = needed_flags(&subject.evaluated.config);
    // A count that is overwritten with 0 leaves the choice to its variable.
    if delivery.as_variables() {
        flags.retain(|flag| CARRIERS.iter().all(|carrier| carrier.field != flag.setting.field));
    }
    if flags.is_empty() {
        return;
    }
    let fields = words::names(flags.iter().map(|flag| flag.setting.field_name()), "and");
    let message = format!("TF Serving overwrites {fields} after it reads a session config file");
    let warning = findings.warning(message).help(
        "also give the server the flags from `--format serving-flags`, \
         or use `--format serving-platform` instead",
    );
    findings.add(
        flags
            .iter()
            .fold(warning, |it, flag| flag.label(it, &format!("needs `--{}`", flag.setting.name))),
    );
}

pub const FORBIDS_XLA: Rule = Rule {
    name: "serving-forbids-xla",
    severity: Severity::Warning,
    summary: "TF Serving does not get the flag that lets XLA run",
    why: "Without `--xla_cpu_compilation_enabled`, the server fails each request that XLA would compile. \
          No file or variable can stand in for the flag. Allow the rule if you give it by hand.",
    bad: "consumer = \"serving\"\nformats = [\"text\"]\ngraph_options.optimizer_options.cpu_global_jit = true",
    good: "consumer = \"serving\"\nformats = [\"text\", \"serving-flags\"]\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(forbids_xla),
};

fn forbids_xla(subject: &Subject<'_>, findings: &mut Findings) {
    let delivery = subject.context.delivery;
    if (subject.context.consumer == Consumer::Serving || delivery.has(Format::ServingPlatform))
        && (delivery.is_build() || *delivery.route == Route::Exec)
        && !delivery.has(Format::ServingFlags)
        && subject.is_in(XLA_ON_CPU.releases)
        && let Some(xla) = subject.xla_request()
    {
        let message = format!("TF Serving would fail each request without `{XLA_ON_CPU}`");
        findings
            .flag(xla, "turns XLA on", message)
            .help("add the format `serving-flags`, or use `tfsession exec --serving`");
    }
}

pub const TOO_OLD: Rule = Rule {
    name: "serving-too-old",
    severity: Severity::Error,
    summary: "This release of TF Serving reads no session config file",
    why: "`--tensorflow_session_config_file` came in 2.8. An older server prints its usage, and goes on \
          without the file. Every release reads a platform file.",
    bad: "# With `tensorflow = \"2.7\"` at the top of the file:\nconsumer = \"serving\"\nformats = [\"text\"]\nallow_soft_placement = true",
    good: "# With `tensorflow = \"2.7\"` at the top of the file:\nconsumer = \"serving\"\nformats = [\"serving-platform\"]\nallow_soft_placement = true",
    run: Run::Profile(too_old),
};

pub fn lacks_session_file(subject: &Subject<'_>) -> bool {
    let is_shown = matches!(subject.context.delivery.route, Route::Shown(_));
    takes_text(subject) && !is_shown && !subject.is_in(SESSION_FILE.releases)
}

fn too_old(subject: &Subject<'_>, findings: &mut Findings) {
    if lacks_session_file(subject)
        && let settings @ [_, ..] = &subject.undelivered()[..]
    {
        let (release, since) = (subject.release(), SESSION_FILE.releases.first);
        let message = format!(
            "TF Serving {release} would not get {}: `{SESSION_FILE}` came in {since}",
            names(settings)
        );
        let error = labelled(findings.error(message), settings, "needs the file")
            .help(format!("run {since} or newer, or build the format `serving-platform`"));
        findings.add(subject.with_release(error));
    }
}

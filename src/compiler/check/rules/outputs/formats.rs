//! The parts of a profile that none of a build's formats holds.

use super::{Settings, labelled, names, serving};
use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::program::Consumer;

pub const LOST_IN_FORMATS: Rule = Rule {
    name: "lost-in-formats",
    severity: Severity::Warning,
    summary: "No format of the build carries part of the profile",
    why: "Only `env` and `dotenv` hold `environment`. TF Serving and Triton read only their own formats, \
          and the Go and .NET bindings take no `RunOptions`. `build` and `watch` judge the formats that \
          they write; `check` and the editor judge a profile's own `formats`. Allow the rule where the \
          rest reaches the program in another way, such as `exec`.",
    bad: "formats = [\"binary\"]\nenvironment.TF_ENABLE_ONEDNN_OPTS = 0",
    good: "formats = [\"binary\", \"dotenv\"]\nenvironment.TF_ENABLE_ONEDNN_OPTS = 0",
    run: Run::Profile(lost_in_formats),
};

fn lost_in_formats(subject: &Subject<'_>, findings: &mut Findings) {
    let delivery = subject.context.delivery;
    if !delivery.is_build() {
        return;
    }
    let mut lose = |settings: &Settings, label: &str, help: &str| {
        if !settings.is_empty() {
            let formats = words::names(delivery.formats.iter().map(|it| it.name()), "and");
            let message = format!("a build of {formats} loses {}", names(settings));
            findings.add(labelled(findings.warning(message), settings, label).help(help));
        }
    };
    if !delivery.formats.iter().any(|format| format.holds_environment()) {
        let variables = subject.evaluated.environment.iter();
        let variables: Vec<_> =
            variables.map(|it| (it.span, format!("environment.{}", it.name))).collect();
        let is_for_serving = subject.context.consumer == Consumer::Serving;
        let exec = if is_for_serving { "exec --serving" } else { "exec" };
        let help = format!(
            "add the format `dotenv` for a container, or `env` for a shell; or start the program \
             with `tfsession {exec}`, and add `allow = [\"lost-in-formats\"]`"
        );
        lose(&variables, "in no output", &help);
    }
    // Beside variables, or on an old server, another rule speaks of these.
    if !delivery.as_variables() && !serving::lacks_session_file(subject) {
        let settings = subject.undelivered();
        lose(&settings, "would not reach the program", way_to_carry(subject, &settings));
    }
}

pub fn way_to_carry(subject: &Subject<'_>, settings: &Settings) -> &'static str {
    let are_all = |start: &str| settings.iter().all(|(_, name)| name.starts_with(start));
    match subject.context.consumer {
        Consumer::Serving => {
            "the server reads the formats `text` with `serving-flags`, or `serving-platform`; \
             `tfsession exec --serving` needs no build"
        }
        _ if are_all("devices") => "add the format `dotenv` or `env`, which sets a mask",
        Consumer::Triton => "the server reads the format `triton`",
        _ if are_all("run.") => {
            "TF Serving and the Go and .NET bindings take no `RunOptions`: remove `run`, or add a \
             format for the program that does take them"
        }
        _ => "add a format that holds the whole config, such as `binary` or `text`",
    }
}

//! `optimizers` and `custom_optimizers`.

use super::Grappler;
use super::passes::{PASSES, Switch};
use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::schema::field::rewriter_config::MEMORY_OPTIMIZER_TARGET_NODE_NAME_SCOPE;

/// The best known of the passes that tf.data registers in every build.
const REGISTERED: [&str; 7] = [
    "noop_elimination",
    "map_fusion",
    "filter_fusion",
    "map_and_batch_fusion",
    "map_and_filter_fusion",
    "map_parallelization",
    "shuffle_and_repeat_fusion",
];

pub const UNKNOWN_PASS: Rule = Rule {
    name: "unknown-pass",
    severity: Severity::Warning,
    summary: "Grappler has no pass of this name",
    why: "Grappler silently drops a name that it does not know, and a list in `optimizers` still \
          replaces the whole default pipeline. A pass's name often differs from its toggle's: \
          `constant_folding` runs `constfold`. A pass counts as known only if the release has its \
          toggle. Allow the rule for a pass that your build registers.",
    bad: "graph_options.rewrite_options.optimizers = [\"pruning\"]\ngraph_options.rewrite_options.custom_optimizers = [{ name = \"arithmetic_optimization\" }]",
    good: "graph_options.rewrite_options.optimizers = [\"pruning\", \"arithmetic\"]",
    run: Run::Profile(unknown_pass),
};

fn unknown_pass(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    let present = || PASSES.iter().filter(|pass| subject.is_in(pass.releases()));
    let built_in = || present().filter_map(|pass| pass.name);
    for listed in grappler.names() {
        let name = listed.text();
        if built_in().chain(REGISTERED).any(|known| known == name) {
            continue;
        }
        if let Some(pass) = PASSES.iter().find(|pass| pass.name == Some(name)) {
            let releases = pass.releases();
            let label = format!("first in {}", releases.first);
            let deed = format!("would silently drop the pass {listed}");
            findings.flag_in(releases.earlier(), listed, &label, &deed).help(format!(
                "take it out of the list, or run TensorFlow {} or newer",
                releases.first
            ));
            continue;
        }
        let entry = if name.is_empty() {
            "an entry with no name".to_owned()
        } else {
            format!("the unknown pass {listed}")
        };
        let finding = findings.flag(
            listed,
            "not in the stock build",
            format!("Grappler would silently drop {entry}"),
        );
        match present().find(|pass| pass.field.name == name).map(|pass| pass.name) {
            Some(Some(meant)) => {
                finding.help(format!("that is its field; in a list it is `\"{meant}\"`"))
            }
            Some(None) => {
                finding.help("this pass cannot be listed: it runs only in the default pipeline")
            }
            None => finding.suggest(
                name,
                built_in(),
                format!("the passes are {}", words::names(built_in(), "and")),
            ),
        }
    }
}

pub const LIST_OVERRIDES_TOGGLE: Rule = Rule {
    name: "list-overrides-toggle",
    severity: Severity::Warning,
    summary: "A list of passes overrides the toggle",
    why: "A pass that `optimizers` or `custom_optimizers` names runs even if its toggle is `OFF`. \
          With `optimizers`, no other pass runs even if its toggle is `ON`. A listed `memory` pass \
          is always `MANUAL`, with the default scope.",
    bad: "graph_options.rewrite_options.optimizers = [\"constfold\"]\ngraph_options.rewrite_options.debug_stripper = ON",
    good: "graph_options.rewrite_options.optimizers = [\"constfold\", \"debug_stripper\"]",
    run: Run::Profile(list_overrides_toggle),
};

fn list_overrides_toggle(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) =
        Grappler::configured(subject).filter(|grappler| grappler.names().next().is_some())
    else {
        return;
    };
    let replaced = grappler.list().is_on();
    for (pass, value) in grappler.switched() {
        let name = pass.name.unwrap_or(pass.field.name);
        match (pass.name.and_then(|name| grappler.listing(name)), pass.is_refused_by(value)) {
            (Some(listed), true) => findings
                .flag(value, "loses", format!("Grappler would still run `{name}`"))
                .also(listed, "wins")
                .help("take it out of the list"),
            (None, false) if replaced => findings
                .flag(value, "has no effect", format!("Grappler would not run `{name}`"))
                .also(grappler.list(), "replaces the default pipeline")
                .help(match pass.name {
                    Some(name) => format!("add `\"{name}\"` to the list, or remove the list"),
                    None => {
                        "remove the list: this pass runs only in the default pipeline".to_owned()
                    }
                }),
            (Some(listed), false)
                if replaced
                    && pass.switch == Switch::UnlessNoMemOpt
                    && value.text() != "MANUAL" =>
            {
                findings
                    .flag(
                        value,
                        "has no effect",
                        "Grappler runs a listed `memory` pass as `MANUAL`",
                    )
                    .also(listed, "listed here")
                    .help("remove the list, and pick passes with their toggles")
            }
            _ => {}
        }
    }
    let scope = grappler.options.get(MEMORY_OPTIMIZER_TARGET_NODE_NAME_SCOPE);
    if replaced && scope.is_on() {
        findings
            .flag(
                scope,
                "has no effect",
                "Grappler ignores the memory pass's scope beside a list of passes",
            )
            .also(grappler.list(), "replaces the default pipeline")
            .help("remove the list, and pick passes with their toggles");
    }
}

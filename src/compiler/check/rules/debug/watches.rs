//! Which tensor a watch is attached to.

use super::{Idle, Watch};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};

pub const INVALID_WATCH_SLOT: Rule = Rule {
    name: "invalid-watch-slot",
    severity: Severity::Error,
    summary: "`output_slot` does not go with `node_name`",
    why: "The name `*` needs the slot -1, and any other name needs a slot of 0 or more. Otherwise every \
          step fails.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\noutput_slot = -1\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\noutput_slot = 0\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(invalid_watch_slot),
};

fn invalid_watch_slot(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str =
        "TensorFlow would fail every step: the watch's slot does not go with its name";
    for watch in Watch::all(subject).filter(|watch| watch.is_complete()) {
        if watch.is_wildcard() && watch.slot.int() != -1 {
            findings
                .flag(watch.node, "watches every output", MESSAGE)
                .also(watch.slot, "must be -1")
                .help("write `output_slot = -1`");
        } else if !watch.is_wildcard() && watch.slot.int() < 0 {
            findings
                .flag(watch.slot, "only for `node_name = \"*\"`", MESSAGE)
                .help("write the number of one output, from 0");
        }
    }
}

pub const WATCH_IGNORED: Rule = Rule {
    name: "watch-ignored",
    severity: Severity::Warning,
    summary: "The watch dumps nothing",
    why: "TensorFlow silently skips a watch that has no ops or no URLs, one whose name is a \
          tensor's or a pattern, and all but the last watch on one tensor. A watch on `*` works \
          only if another watch names a node.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits:0\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(watch_ignored),
};

fn watch_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would dump nothing for this watch";
    for (watch, idle) in Watch::judged(subject) {
        let place = if watch.node.is_set() { watch.node } else { watch.whole };
        match idle {
            Some(Idle::Incomplete) if watch.ops.is_on() => findings
                .flag(place, "has no `debug_urls`", MESSAGE)
                .help("say where the records go: `debug_urls = [\"file://./dump\"]`"),
            Some(Idle::Incomplete) => findings
                .flag(place, "has no `debug_ops`", MESSAGE)
                .help("say what to record: `debug_ops = [\"DebugIdentity\"]`"),
            Some(Idle::NoSuchNode) => findings.flag(place, "names no node", MESSAGE).help(
                "write one node's whole name in `node_name`, and the number after \
                     a `:` in `output_slot`",
            ),
            Some(Idle::OnlyWildcards) => findings
                .flag(place, "no other watch names a node", MESSAGE)
                .help("add a watch on any one node: `*` then covers the rest"),
            Some(Idle::ReplacedBy(later)) => findings
                .flag(place, "replaced", MESSAGE)
                .also(later.node, "watches the same tensor")
                .help("list all the ops and URLs in one watch"),
            None => {}
        }
    }
}

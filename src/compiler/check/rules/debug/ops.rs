//! A watch's ops, each written `Op` or `Op(key=value;key=value)`.

use rustc_hash::FxHashSet;

use super::Watch;
use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::schema::Releases;

#[derive(Clone, Copy)]
enum Takes {
    Text,
    Truth,
    Whole,
    Number,
}

type Attributes = &'static [(&'static str, Takes)];

const COMMON: Attributes =
    &[("gated_grpc", Takes::Truth), ("device_name", Takes::Text), ("tensor_name", Takes::Text)];

const THIRD_IDENTITY: Releases = Releases::since(2, 13);

/// The ops that dump a tensor, with their releases and their attributes beyond the common ones.
const OPS: [(&str, Releases, Attributes); 4] = [
    ("DebugIdentity", Releases::ALL, &[]),
    ("DebugNanCount", Releases::ALL, &[]),
    (
        "DebugNumericSummary",
        Releases::ALL,
        &[
            ("lower_bound", Takes::Number),
            ("upper_bound", Takes::Number),
            ("mute_if_healthy", Takes::Truth),
        ],
    ),
    (
        "DebugIdentityV3",
        THIRD_IDENTITY,
        &[("io_of_node", Takes::Text), ("is_input", Takes::Truth), ("io_index", Takes::Whole)],
    ),
];

impl Takes {
    fn admits(self, value: &str) -> bool {
        match self {
            Self::Text => true,
            Self::Truth => ["true", "false", "t", "f", "1", "0"]
                .iter()
                .any(|word| word.eq_ignore_ascii_case(value)),
            Self::Whole => value.trim().parse::<i64>().is_ok(),
            Self::Number => value.trim().parse::<f32>().is_ok(),
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Truth => "`true` or `false`",
            Self::Whole => "a whole number",
            Self::Number => "a number",
        }
    }
}

struct Op<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Op<'a> {
    /// The error says what TensorFlow refuses before it looks the op up.
    fn parse(text: &'a str) -> Result<Self, &'static str> {
        if !text.contains(['(', ')']) {
            return Ok(Self { name: text, attributes: Vec::new() });
        }
        let (name, inside) = (text.strip_suffix(')').and_then(|text| text.split_once('(')))
            .filter(|(name, inside)| {
                !name.is_empty() && !name.contains(')') && !inside.contains(')')
            })
            .ok_or("its parentheses do not close at its end")?;
        let (mut attributes, mut keys) = (Vec::new(), FxHashSet::default());
        for pair in inside.split(';').map(str::trim_ascii).filter(|pair| !pair.is_empty()) {
            let (key, value) = (pair.split_once('='))
                .filter(|(key, value)| !key.is_empty() && !value.is_empty())
                .ok_or("an attribute is not `key=value`")?;
            if !keys.insert(key) {
                return Err("an attribute is given twice");
            }
            if key == "gated_grpc" && !Takes::Truth.admits(value) {
                return Err("`gated_grpc` is not `true` or `false`");
            }
            attributes.push((key, value));
        }
        Ok(Self { name, attributes })
    }

    fn known_attributes(
        &self,
    ) -> Option<impl Iterator<Item = &'static (&'static str, Takes)> + Clone> {
        OPS.iter().find(|(name, ..)| *name == self.name).map(|(.., own)| own.iter().chain(COMMON))
    }
}

impl Watch<'_> {
    /// Only such an op looks at the schemes of the watch's URLs.
    pub(super) fn has_known_op(self) -> bool {
        let mut ops = self.ops.items().filter_map(|written| Op::parse(written.text()).ok());
        ops.any(|op| op.known_attributes().is_some())
    }
}

pub const MALFORMED_DEBUG_OP: Rule = Rule {
    name: "malformed-debug-op",
    severity: Severity::Error,
    summary: "A debug op is not written `Op(key=value;key=value)`",
    why: "A mistake in the parentheses or the pairs fails every step, and so does a `gated_grpc` \
          that is not a boolean. `tolerate_debug_op_creation_failures` does not cover these.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNumericSummary(mute_if_healthy)\"]\ndebug_urls = [\"file://./dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNumericSummary(mute_if_healthy=true)\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(malformed_debug_op),
};

fn malformed_debug_op(subject: &Subject<'_>, findings: &mut Findings) {
    for op in Watch::attached(subject).flat_map(|watch| watch.ops.items()) {
        if let Err(fault) = Op::parse(op.text()) {
            findings
                .flag(op, fault, "TensorFlow would fail every step: it cannot read this debug op")
                .help("write `Op`, or `Op(key=value;key=value)`");
        }
    }
}

pub const INVALID_DEBUG_ATTRIBUTE: Rule = Rule {
    name: "invalid-debug-attribute",
    severity: Severity::Error,
    summary: "The debug op has no such attribute, or not of that kind",
    why: "TensorFlow cannot create the op, and fails every step. Attributes are separated by `;`. With \
          `tolerate_debug_op_creation_failures` the step goes on, so it is a warning.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNumericSummary(lower_bound=0,upper_bound=1)\"]\ndebug_urls = [\"file://./dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNumericSummary(lower_bound=0;upper_bound=1)\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(invalid_debug_attribute),
};

fn invalid_debug_attribute(subject: &Subject<'_>, findings: &mut Findings) {
    for watch in Watch::attached(subject) {
        for written in watch.ops.items() {
            let Ok(op) = Op::parse(written.text()) else { continue };
            let Some(known) = op.known_attributes() else { continue };
            let fault = op.attributes.iter().find_map(|&(key, value)| {
                match known.clone().find(|(name, _)| *name == key) {
                    Some((_, takes)) if takes.admits(value) => None,
                    Some((_, takes)) => Some(format!("`{key}` takes {}", takes.in_words())),
                    None => Some(format!("it has no attribute `{}`", words::clipped(key))),
                }
            });
            if let Some(fault) = fault {
                let names = words::names(known.map(|(name, _)| name), "and");
                findings
                    .flag(
                        written,
                        &fault,
                        format!("TensorFlow would fail to create this `{}`", op.name),
                    )
                    .only_warn_if(watch.tolerates_failures())
                    .help(format!("its attributes are {names}, with `;` between"));
            }
        }
    }
}

pub const UNKNOWN_DEBUG_OP: Rule = Rule {
    name: "unknown-debug-op",
    severity: Severity::Warning,
    summary: "The op is not one that dumps a tensor",
    why: "Watches work with `DebugIdentity`, `DebugIdentityV3`, `DebugNanCount` and `DebugNumericSummary`. \
          An unregistered op fails every step, and so does `DebugNumericSummaryV2`. Other ops dump \
          nothing. Allow the rule for an op of your own.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNaNCount\"]\ndebug_urls = [\"file://./dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugNanCount\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(unknown_debug_op),
};

fn unknown_debug_op(subject: &Subject<'_>, findings: &mut Findings) {
    let names = OPS.map(|(name, ..)| name);
    for written in Watch::attached(subject).flat_map(|watch| watch.ops.items()) {
        if let Ok(op) = Op::parse(written.text())
            && !names.contains(&op.name)
        {
            findings
                .flag(
                    written,
                    "not an op for watches",
                    "TensorFlow would fail the step, or dump nothing",
                )
                .suggest(op.name, names, format!("the ops are {}", words::names(names, "and")));
        }
    }
}

pub const DEBUG_OP_TOO_NEW: Rule = Rule {
    name: "debug-op-too-new",
    severity: Severity::Error,
    summary: "The release lacks the debug op",
    why: "A release fails every step that is watched with an op that it lacks, such as \
          `DebugIdentityV3`. With `tolerate_debug_op_creation_failures` the step goes on, so it is a warning.",
    bad: "# With `tensorflow = \"2.10\"` at the top of the file:\n[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentityV3\"]\ndebug_urls = [\"file://./dump\"]",
    good: "# With `tensorflow = \"2.10\"` at the top of the file:\n[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::In(THIRD_IDENTITY.earlier(), debug_op_too_new),
};

fn debug_op_too_new(subject: &Subject<'_>, findings: &mut Findings) {
    for watch in Watch::attached(subject) {
        for written in watch.ops.items() {
            if let Ok(op) = Op::parse(written.text())
                && let Some((name, releases, _)) = OPS.iter().find(|(name, ..)| *name == op.name)
                && *releases != Releases::ALL
                && subject.may_be_in(releases.earlier())
            {
                let label = format!("first in {}", releases.first);
                let deed = format!("would fail to create `{name}`");
                findings
                    .flag_in(releases.earlier(), written, &label, &deed)
                    .only_warn_if(watch.tolerates_failures())
                    .help("use `DebugIdentity`, which every release has");
            }
        }
    }
}

use crate::base::{Severity, spelling};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::saved_model::graph::node_of;
use crate::tensorflow::saved_model::inlined::InlinedNames;
use crate::tensorflow::saved_model::quoted;
use crate::tensorflow::schema::field::{debug_options, debug_tensor_watch, run_options};

pub const RULE: Rule = Rule {
    name: "model-unmatched-watch",
    severity: Severity::Warning,
    summary: "A debug watch names no node of the model",
    why: "TensorFlow silently ignores a watch that matches no node. A node in a function goes by \
          the path of calls that leads to it, such as `StatefulPartitionedCall/dense/MatMul`.",
    bad: "# With `check --model`, on a model that has the node `answer`:\n\
          [[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"anwser\"\n\
          debug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file:///tmp/dumps\"]",
    good: "# With `check --model`, on a model that has the node `answer`:\n\
           [[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"answer\"\n\
           debug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file:///tmp/dumps\"]",
    run: Run::Profile(run),
};

/// Each suggestion reads every name in the model.
const MOST_SUGGESTIONS: usize = 16;

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(model) = subject.context.model else { return };
    let options = subject.run.get(run_options::DEBUG_OPTIONS);
    let watches = options.get(debug_options::DEBUG_TENSOR_WATCH_OPTS);
    if !watches.is_on() {
        return;
    }
    let names = InlinedNames::new(model.graph());
    let unmatched = watches
        .items()
        .map(|watch| watch.get_or_skip(debug_tensor_watch::NODE_NAME))
        .filter_map(|name| Some((name.text(), name.origin()?)))
        .filter(|&(name, _)| name != "*" && !names.contains(name));
    for (position, (name, origin)) in unmatched.enumerate() {
        let warning = findings
            .warning(format!("the model has no node {}", quoted(name)))
            .at(origin.value, "TensorFlow will ignore this watch");
        let nearest = (position < MOST_SUGGESTIONS).then(|| names.nearest(node_of(name))).flatten();
        findings.add(match nearest.filter(|node| !node.contains(char::is_control)) {
            Some(node) => warning.suggest(origin.value, &spelling::quoted(&node)),
            None => warning.help("`tfsession model` shows the nodes behind each signature"),
        });
    }
}

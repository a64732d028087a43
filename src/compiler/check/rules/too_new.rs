use crate::base::{Severity, Span};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::message::{Content, Key, Node};
use crate::tensorflow::schema::Release;

pub const RULE: Rule = Rule {
    name: "too-new",
    severity: Severity::Error,
    summary: "The named release lacks the field or value",
    why: "A release silently drops the fields that were added after it, and misreads newer enum values. \
          The file's `tensorflow` key names the release that will read the output.",
    bad: "# With `tensorflow = \"2.4\"` at the top of the file:\ngraph_options.optimizer_options.cpu_global_jit = true",
    good: "# With `tensorflow = \"2.7\"` at the top of the file:\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    if let Some(release) = subject.context.release {
        visit(&subject.evaluated.config, release, findings);
        visit(&subject.evaluated.run, release, findings);
    }
}

fn visit(node: &Node, release: (Release, Span), findings: &mut Findings) {
    match &node.content {
        Content::Enum(value) if value.since > release.0 => report(
            value.name,
            value.since,
            node.origin.map(|origin| origin.value),
            release,
            findings,
        ),
        Content::List(items) => items.iter().for_each(|item| visit(item, release, findings)),
        Content::Table(entries) if matches!(entries.first(), Some((Key::Field(_), _))) => {
            for (field, node) in
                node.written_fields().filter(|(_, node)| !matches!(node.content, Content::Failed))
            {
                if field.since > release.0 {
                    report(
                        field.name,
                        field.since,
                        node.origin.map(|origin| origin.key),
                        release,
                        findings,
                    );
                } else {
                    visit(node, release, findings);
                }
            }
        }
        Content::Table(entries) => {
            entries.iter().for_each(|(_, value)| visit(value, release, findings))
        }
        _ => {}
    }
}

fn report(
    name: &str,
    since: Release,
    span: Option<Span>,
    (release, named_at): (Release, Span),
    findings: &mut Findings,
) {
    let error = findings
        .error(format!("TensorFlow {release} has no `{name}`, and would not obey it"))
        .at(span.unwrap_or(named_at), format!("first in {since}"))
        .at(named_at, "the release that will read this")
        .help(format!("remove it, or run TensorFlow {since} or newer and say so in `tensorflow`"));
    findings.add(error);
}

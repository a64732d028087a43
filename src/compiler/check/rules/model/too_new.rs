use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::saved_model::escaped;
use crate::tensorflow::schema::Release;

pub const RULE: Rule = Rule {
    name: "model-too-new",
    severity: Severity::Warning,
    summary: "A newer TensorFlow wrote the model",
    why: "TensorFlow loads what older releases wrote, but a model from a newer one may use ops or \
          attributes that it lacks. The file's `tensorflow` key names the release that will load it.",
    bad: "# With `check --model`, on a model from 2.15, and `tensorflow = \"2.14\"` at the top:\n\
          allow_soft_placement = true",
    good: "# With `check --model`, on a model from 2.15, and `tensorflow = \"2.15\"` at the top:\n\
           allow_soft_placement = true",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    let Some((model, (release, named_at))) = subject.context.model.zip(subject.context.release)
    else {
        return;
    };
    let Some(version) = model.graph().tensorflow_version() else { return };
    let Some(writer) = Release::of_build(version) else { return };
    // A file's release counts as the newest known at most, so the model's has to as well.
    if writer.min(Release::NEWEST) > release {
        let version = escaped(version);
        let (place, label, and_say_so) = match named_at {
            Some(span) => (span, "the release that will load it", " and say so here"),
            None => (subject.context.profile, "would load it", ""),
        };
        let warning = findings
            .warning(format!("TensorFlow {version} wrote the model, and {release} may not load it"))
            .at(place, label)
            .help(format!(
                "run TensorFlow {writer} or newer{and_say_so}, or export the model with {release}"
            ));
        findings.add(warning);
    }
}

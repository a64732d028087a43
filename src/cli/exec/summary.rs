//! `exec --verbose`: what was chosen, in one line for a service's log.

use crate::base::Span;
use crate::base::spelling::quoted;
use crate::compiler::check::Output;
use crate::compiler::emit::launch::{self, Variable};
use crate::compiler::evaluate::trace::Input;
use crate::machine::Machine;
use crate::tensorflow::variables::MASK;
use crate::tools::explain::HIDDEN;

pub struct Summary {
    title: String,
    profile: Span,
    /// Keys and values, as the program gets them.
    settings: Vec<(String, String)>,
    variables: Vec<String>,
}

impl Summary {
    pub fn of(output: &Output<'_>, variables: &[Variable]) -> Self {
        let Output { name, source, machine, checked, .. } = output;
        let config = launch::config(output);
        let leaves = config.leaves("").into_iter().chain(checked.run.leaves("run."));
        let shown = |Variable { name, value, .. }: &Variable| match checked
            .environment
            .iter()
            .find(|it| *it.name == **name)
        {
            Some(written) if written.is_secret => Some(format!("{name}={HIDDEN}")),
            None if name != MASK => None,
            _ => Some(format!("{name}={}", quoted(value))),
        };
        Self {
            title: format!("profile `{name}` of {} on {}", source.display(), machine.title()),
            profile: output.context.profile,
            settings: leaves.map(|leaf| (leaf.path, leaf.node.to_string())).collect(),
            variables: variables.iter().filter_map(shown).collect(),
        }
    }

    /// `inputs` are what the profile read, and `flags` what its command gains.
    pub fn line(&self, inputs: &[Input], machine: &dyn Machine, flags: &[String]) -> String {
        let fact = |input: &Input| match input {
            Input::Fact(fact) => {
                Some(format!("{input} = {}", machine.fact(*fact)?.to_data(self.profile)))
            }
            Input::Rank(_, share) => Some(format!("{input} = {}", share.part)),
            _ => None,
        };
        let read_a_secret =
            inputs.iter().any(|it| matches!(it, Input::Environment { is_secret: true, .. }));
        // Any string could have been made from that secret.
        let setting = |(key, value): &(String, String)| {
            format!("{key} = {}", if read_a_secret && value.contains('"') { HIDDEN } else { value })
        };
        let settings: Vec<_> = self.settings.iter().map(setting).collect();
        let facts: Vec<_> = inputs.iter().filter_map(fact).collect();
        let parts = [
            ("read", facts.join(", ")),
            (
                "chose",
                if settings.is_empty() { "no setting".to_owned() } else { settings.join(", ") },
            ),
            ("set", self.variables.join(" ")),
            ("added", flags.join(" ")),
        ];
        let parts = parts.iter().filter(|(_, text)| !text.is_empty());
        let parts: Vec<_> = parts.map(|(verb, text)| format!("{verb} {text}")).collect();
        format!("tfsession: {}: {}", self.title, parts.join("; ")).replace('\n', " ")
    }
}

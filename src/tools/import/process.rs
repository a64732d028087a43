//! What a deployment gives a process beside the literal values of one message.

use crate::compiler::check::Checked;
use crate::tensorflow::message::{Key, Node};

#[derive(Default)]
pub struct Process {
    pub environment: Vec<Variable>,
    /// The fields whose values come from the environment or the machine.
    pub formulas: Vec<Formula>,
    pub run: Option<Node>,
    /// Whether these are the variables that `exec` sets, which hold the whole config.
    pub is_from_exec: bool,
}

pub struct Variable {
    pub name: String,
    pub expression: String,
    /// Its value, unless that is computed.
    pub text: Option<String>,
}

pub struct Formula {
    pub keys: Vec<Key>,
    pub expression: String,
}

impl Process {
    /// Whether a compiled profile has these variables, and no others.
    pub fn has_environment_of(&self, checked: &Checked) -> bool {
        let is_kept = |ours: &Variable| {
            let theirs = checked.environment.iter().find(|it| *it.name == ours.name);
            theirs.is_some_and(|it| ours.text.as_ref().is_none_or(|text| *text == *it.text))
        };
        checked.environment.len() == self.environment.len() && self.environment.iter().all(is_kept)
    }
}

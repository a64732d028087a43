//! Puts an input and a profile into the same terms, for `diff --against`.

use std::sync::Arc;

use super::process::Process;
use super::proof::{self, Staged};
use super::{Found, deployment};
use crate::base::Diagnostic;
use crate::compiler::check::Checked;
use crate::compiler::driver::Request;
use crate::compiler::emit::launch;
use crate::compiler::evaluate::EnvironmentVariable;
use crate::compiler::lower;
use crate::language::program::Consumer;
use crate::machine::Machine;
use crate::machine::world::World;
use crate::tensorflow::message::{Content, Key, Message, Node};
use crate::tensorflow::schema::field::config_proto::ALLOW_SOFT_PLACEMENT;
use crate::tensorflow::variables::{CARRIERS, MASK};

/// One side of a comparison, with only the parts that the input could have.
pub struct Side {
    pub config: Node,
    pub run: Node,
    pub environment: Vec<EnvironmentVariable>,
}

impl Side {
    pub fn of(checked: &Checked) -> Self {
        let (config, run) = (checked.config.clone(), checked.run.clone());
        Self { config, run, environment: checked.environment.to_vec() }
    }

    fn of_message(message: Message, tree: &Node) -> Self {
        let part = |part| if part == message { tree.clone() } else { Node::empty() };
        Self { config: part(Message::Config), run: part(Message::Run), environment: Vec::new() }
    }

    /// A variable that only repeats a field, or stands in for it, is shown as that field.
    fn fold_carriers(&mut self) {
        for carrier in &CARRIERS {
            let is_it = |it: &EnvironmentVariable| *it.name == *carrier.name && !it.is_secret;
            let Some(at) = self.environment.iter().position(is_it) else { continue };
            let text = &self.environment[at].text;
            let content =
                text.parse().map(Content::Int).ok().or(text.parse().map(Content::Bool).ok());
            let Some(content) = content else { continue };
            let given = self.config.field(carrier.field);
            if carrier.fault(text, None).is_none()
                && given.is_none_or(|it| it.to_string() == **text)
            {
                let keys: Vec<_> = carrier.field.iter().copied().map(Key::Field).collect();
                self.config.set(&keys, Node { content, origin: None });
                self.environment.remove(at);
            }
        }
    }
}

impl Found {
    /// The input's side, then the profile's. The input's `$NAME` is read from this environment, as
    /// the profile's `env` was.
    pub fn sides(
        &self,
        checked: &Checked,
        machine: &Arc<dyn Machine>,
        world: &dyn World,
    ) -> Result<[Side; 2], Diagnostic> {
        let mut sides = if let Some(process) = &self.process {
            let world = Staged { world, stand_ins_for: None, machine: Some(machine.clone()) };
            let input = Side::of(&proof::unchecked(self, "input", &Request::default(), &world)?);
            of_process(process, input, checked, &**machine)
        } else {
            [&self.tree, checked.message(self.message)].map(|it| Side::of_message(self.message, it))
        };
        for side in &mut sides {
            side.fold_carriers();
            // Triton has it on unless it is set, and a comparison would take unset for `false`.
            let placement = [Key::Field(ALLOW_SOFT_PLACEMENT)];
            if self.consumer == Consumer::Triton && side.config.find(&placement).is_none() {
                side.config.set(&placement, Node { content: Content::Bool(true), origin: None });
            }
        }
        Ok(sides)
    }
}

fn of_process(
    process: &Process,
    mut input: Side,
    checked: &Checked,
    machine: &dyn Machine,
) -> [Side; 2] {
    let mut profile = Side::of(checked);
    profile.environment.retain(|it| deployment::is_variable(&it.name));
    if process.run.is_none() {
        profile.run = Node::empty();
    }
    // `exec` turns `devices` into a mask, and numbers the GPUs to match.
    if let Some(devices) = checked.maskable(machine).filter(|_| process.is_from_exec)
        && let Ok(mask) = launch::mask(devices, machine)
    {
        profile.config = lower::renumbered(&checked.config, devices.selection.members.len());
        let (name, text, span) = (MASK.into(), mask.into(), devices.origin.value);
        profile.environment.push(EnvironmentVariable { name, text, is_secret: false, span });
    }
    // The file may hold an older value of the profile's secret.
    for variable in &mut input.environment {
        let mut secrets = profile.environment.iter().filter(|it| it.is_secret);
        variable.is_secret |= secrets.any(|it| it.name == variable.name);
    }
    [input, profile]
}

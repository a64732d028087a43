//! `tfsession load`, which is the Python package's way in and no one else's.

use super::compiling::compile;
use super::options::{OneMachine, OneProfile};
use super::{Console, Outcome, inputs};
use crate::base::Sources;
use crate::compiler::driver::Profiles;
use crate::compiler::emit::loader::Loaded;
use crate::system::System;
use crate::system::claims::Claimant;
use crate::system::handover::Handover;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    profile: OneProfile,

    #[command(flatten)]
    machine: OneMachine,

    /// The process that will use the GPUs
    #[arg(long, value_name = "PID")]
    claimant: u32,
}

pub fn run(Arguments { profile, machine, claimant }: Arguments, console: &Console) -> Outcome {
    let world = System::for_claimant(Claimant { id: claimant, covers_children: false });
    let OneProfile { file, profile, variables } = profile;
    let says_nothing = file.is_none() && profile.is_none();
    let profiles = profile.map_or(Profiles::Only, |name| Profiles::Named(vec![name]));
    let request = variables.request(profiles, vec![machine.machine], console);
    let file = inputs::one(file);
    let named = file.as_deref().ok().filter(|_| !says_nothing);
    if let Some(loaded) = Handover::take(&world, named, &request) {
        return console.write(loaded.render().as_bytes());
    }
    let run = compile(&world, &[file?], &request, console, |output, _| {
        Ok((Loaded::of(&output), world.machine.wanted(&output)))
    });
    let (_, (loaded, wanted)) = run.products(console)?[0];
    console.show(world.machine.claim(wanted).as_slice(), &Sources::default());
    console.write(loaded.render().as_bytes())
}

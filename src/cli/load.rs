//! `tfsession load`, which is the Python package's way in and no one else's.

use std::collections::HashSet;

use super::compiling::compile;
use super::console::wrong_usage;
use super::options::{OneMachine, OneProfile};
use super::{Console, Outcome, inputs};
use crate::base::{Diagnostic, Sources};
use crate::compiler::check::{Footprint, Route};
use crate::compiler::driver::{Profiles, Request};
use crate::compiler::emit::loader::Loaded;
use crate::machine::Machine;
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

    /// Judge the profile as `apply` carries it, whichever consumer it names
    #[arg(long)]
    apply: bool,

    /// Read the footprints of the process's earlier profiles from standard input
    #[arg(long)]
    beside: bool,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let Arguments { profile, machine, claimant, apply, beside } = arguments;
    let earlier = if beside { read_earlier() } else { Vec::new() };
    let world = System::for_claimant(Claimant { id: claimant, covers_children: false });
    let OneProfile { file, profile, variables } = profile;
    let says_nothing = file.is_none() && profile.is_none();
    let profiles = profile.map_or(Profiles::Only, |name| Profiles::Named(vec![name]));
    let route = if apply { Route::Applied } else { Route::Direct };
    let request = Request { route, ..variables.request(profiles, vec![machine.machine], console) };
    let file = inputs::one(file);
    let named = file.as_deref().ok().filter(|_| !says_nothing);
    if let Some(loaded) = Handover::take(&world, named, &request) {
        console.report(clashes(&loaded, &earlier, &*world.machine), &Sources::default())?;
        return console.write(loaded.render().as_bytes());
    }
    let run = compile(&world, &[file?], &request, console, |output, report| {
        let loaded = Loaded::of(&output);
        report.extend(clashes(&loaded, &earlier, output.machine));
        Ok((loaded, world.machine.wanted(&output)))
    });
    let (_, (loaded, wanted)) = run.products(console)?[0];
    console.show(world.machine.claim(wanted).as_slice(), &Sources::default());
    console.write(loaded.render().as_bytes())
}

fn read_earlier() -> Vec<Footprint> {
    serde_json::from_reader(std::io::stdin().lock()).unwrap_or_else(|error| {
        wrong_usage(&format!("`--beside` reads a list of footprints: {error}"))
    })
}

/// A setting that clashes with several earlier profiles is reported for the first.
fn clashes(loaded: &Loaded, earlier: &[Footprint], machine: &dyn Machine) -> Vec<Diagnostic> {
    let found = earlier.iter().flat_map(|it| loaded.notes.footprint.hold_against(it, machine));
    let mut seen = HashSet::new();
    let with_way_out = |clash: Diagnostic| {
        let help = clash.help.clone().unwrap_or_default();
        clash.help(help + "\nto load a config that is meant for another process, pass `alone=True`")
    };
    found
        .filter(|it| seen.insert((it.code, it.span(), it.help.clone())))
        .map(with_way_out)
        .collect()
}

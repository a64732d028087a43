//! `tfsession devices`

mod gpus;
mod host;
mod sharing;

use std::path::Path;

use super::options::OneMachine;
use super::{Console, Outcome};
use crate::base::{Diagnostic, Sources, Span, spelling, words};
use crate::compiler::driver::MachineChoice;
use crate::compiler::{bind, evaluate};
use crate::language::kinds::devices::DeviceChoice;
use crate::language::program::Target;
use crate::language::syntax;
use crate::language::value::Data;
use crate::machine::{Gpu, Machine, driver_failure, write};
use crate::system::System;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession devices 'gpus.sort(-free).take(1)'")]
pub struct Arguments {
    /// Anything that a profile's `devices` takes
    selector: Option<String>,

    #[command(flatten)]
    machine: OneMachine,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Layout,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    /// A table
    Human,
    /// The shape of a machine file, with sizes in bytes and each GPU's index
    Json,
    /// A machine file, for --machine
    Toml,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let Arguments { selector, machine: OneMachine { machine: choice }, format } = arguments;
    let (world, mut sources) = (System::default(), Sources::default());
    let machine = console.accept(choice.open(&world, &mut sources), &sources)?;
    let machine = &*machine;
    let gpus: Vec<&Gpu> = match &selector {
        Some(text) => console.accept(select(text, machine, &world, &mut sources), &sources)?,
        None => machine.gpus().map_err(driver_failure)?.iter().collect(),
    };
    let live = (choice == MachineChoice::Live).then_some(&*world.machine);
    let text = match (format, selector) {
        (Layout::Json, _) => return console.print_json(&write::json(machine, &gpus)),
        (Layout::Toml, _) => return console.write(write::toml(machine, &gpus).as_bytes()),
        (Layout::Human, Some(_)) => gpus::selected(&gpus, live),
        (Layout::Human, None) => [
            host::describe(machine, live),
            sharing::rank(machine, &world),
            "\n".to_owned(),
            gpus::all(&gpus, machine, live),
            sharing::left_out(machine),
            live.map(|live| sharing::claims(&gpus, live)).unwrap_or_default(),
        ]
        .concat(),
    };
    console.print(&words::printable(&text))
}

fn select<'m>(
    text: &str,
    machine: &'m dyn Machine,
    world: &System,
    sources: &mut Sources,
) -> Result<Vec<&'m Gpu>, Vec<Diagnostic>> {
    let place = Path::new("selector");
    let mut file = sources.add(place, text.to_owned());
    // The shell has taken the quotes off a name such as "gpu:1".
    if DeviceChoice::read(&Data::text(text), Span::new(file, 0..0)).is_ok() {
        file = sources.add(place, spelling::quoted(text));
    }
    let expression = syntax::expression(&sources[file].text, file)?;
    let (formula, mut report) =
        bind::lone_formula(&sources[file].text, expression, Target::Devices);
    let members = evaluate::lone_selector(&formula, machine, world, &mut report);
    let members = members.map_err(|_| report.diagnostics().to_vec())?;
    let gpu = |&member: &usize| &machine.gpus().expect("it was selected from this list")[member];
    Ok(members.iter().map(gpu).collect())
}

//! `tfsession diff`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::compiling::compile;
use super::console::wrong_usage;
use super::options::{self, Listing, Variables};
use super::{Console, Outcome, changes, inputs};
use crate::base::spelling::quoted;
use crate::base::{Sources, words};
use crate::compiler::driver::{MachineChoice, Profiles};
use crate::compiler::evaluate::EnvironmentVariable;
use crate::machine::world;
use crate::machine::world::World;
use crate::system;
use crate::system::System;
use crate::tensorflow::message::difference::Difference;
use crate::tensorflow::message::{Message, difference};
use crate::tools::explain::HIDDEN;
use crate::tools::import::{self, Found, Side};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tfsession diff -p serve -p debug\n  tfsession diff -p serve --machine laptop.toml --machine live\n  tfsession diff -p serve --against serve.config.pb"
)]
pub struct Arguments {
    /// The source [default: the only .tfsession file here]
    file: Option<PathBuf>,

    /// A profile; give two to compare them [default: the one named `default`, or the only one]
    #[arg(short, long, value_name = "NAME")]
    profile: Vec<String>,

    /// A machine file, a name from `machines`, or `live`; give two to compare them [default: live]
    #[arg(long, value_name = "FILE", value_parser = options::machine)]
    machine: Vec<MachineChoice>,

    /// A file to compare with, in any form that `import` reads
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,

    /// That file is a RunOptions, as it is taken to be if it is named NAME.run.EXTENSION
    #[arg(long, requires = "against")]
    run: bool,

    #[command(flatten)]
    variables: Variables,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let Arguments { file, profile, mut machine, against, run, variables, format } = arguments;
    if !matches!(
        (profile.len(), machine.len(), &against),
        (2, 0 | 1, None) | (0 | 1, 2, None) | (0 | 1, 0 | 1, Some(_))
    ) {
        wrong_usage(
            "compare two `-p`, or one `-p` on two `--machine`, or one `-p` `--against` a compiled file",
        );
    }
    if machine.is_empty() {
        machine.push(MachineChoice::Live);
    }
    let profiles = if profile.is_empty() { Profiles::Only } else { Profiles::Named(profile) };
    let world = System::default();
    let request = variables.request(profiles, machine, console);
    let compiled = compile(&world, &[inputs::one(file)?], &request, console, |output, _| {
        Ok((output.default_threads(), output.checked))
    });
    let products = compiled.products(console)?;
    let [(first_name, (first_defaults, first)), (last_name, (last_defaults, last))] =
        [0, products.len() - 1].map(|at| {
            let (result, product) = products[at];
            (format!("{} on {}", compiled.project.name_of(result), result.machine.title()), product)
        });
    let defaults = if request.machines.len() == 2 {
        of_defaults(first_defaults, last_defaults)
    } else {
        Vec::new()
    };

    let (left, differences) = match against {
        None => (first_name, between([first, last].map(Side::of))),
        Some(path) => {
            let message = if run { Message::Run } else { import::message_named(&path) };
            let found = read_input(&world, &path, message, console)?;
            let sides = found.sides(last, &products[0].0.machine, &world)?;
            (path.display().to_string(), between(sides))
        }
    };
    match format {
        Listing::Json => console.print_json(
            &serde_json::json!({ "left": left, "right": last_name, "differences": differences, "defaults": defaults }),
        ),
        Listing::Human if differences.is_empty() && defaults.is_empty() => console
            .print(&words::printable(&format!("no difference between {left} and {last_name}\n"))),
        Listing::Human => {
            let marked = |side: Option<String>| side.map(|it| format!("{it} (by default, from cpu.visible)"));
            let defaults = defaults.into_iter().map(|Difference { key, left, right }| {
                Difference { key, left: marked(left), right: marked(right) }
            });
            let all = Vec::from_iter(differences.into_iter().chain(defaults));
            console.print(&changes::of_fields([&left, &last_name], &all))
        }
    }
}

/// The thread counts whose defaults make two machines differ, although no byte shows it.
fn of_defaults(left: &[(&str, u64)], right: &[(&str, u64)]) -> Vec<Difference> {
    let keys = IndexSet::<_>::from_iter(left.iter().chain(right).map(|&(key, _)| key));
    let difference = |key: &str| {
        let [left, right] = [left, right]
            .map(|side| side.iter().find(|it| it.0 == key).map(|(_, threads)| threads.to_string()));
        (left != right).then(|| Difference { key: key.to_owned(), left, right })
    };
    keys.into_iter().filter_map(difference).collect()
}

fn between([left, right]: [Side; 2]) -> Vec<Difference> {
    let mut differences = difference::between("", &left.config, &right.config);
    differences.extend(difference::between("run", &left.run, &right.run));
    let mut variables = BTreeMap::<&str, [Option<&EnvironmentVariable>; 2]>::new();
    for (side, settings) in [&left, &right].into_iter().enumerate() {
        settings
            .environment
            .iter()
            .for_each(|it| variables.entry(&it.name).or_default()[side] = Some(it));
    }
    let shown =
        |it: &EnvironmentVariable| if it.is_secret { HIDDEN.to_owned() } else { quoted(&it.text) };
    for (name, [left, right]) in variables {
        if left.map(|it| &it.text) != right.map(|it| &it.text) {
            differences.push(Difference {
                key: format!("environment.{name}"),
                left: left.map(shown),
                right: right.map(shown),
            });
        }
    }
    differences
}

fn read_input(
    world: &dyn World,
    path: &Path,
    message: Message,
    console: &Console,
) -> Outcome<Found> {
    let bytes = system::read_stream(path).map_err(|error| world::unreadable(path, &error))?;
    let mut sources = Sources::default();
    let found =
        import::read(&import::Input { path, bytes: &bytes, world }, None, message, &mut sources);
    let found = console.accept(found, &sources)?;
    console.report(found.warnings.clone(), &sources)?;
    Ok(found)
}

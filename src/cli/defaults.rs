//! `tfsession defaults`

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::options::{Listing, OneMachine};
use super::rules::{BOLD, paragraph};
use super::{Console, Outcome};
use crate::base::{Sources, words};
use crate::compiler::driver::MachineChoice;
use crate::machine::world::World;
use crate::system::System;
use crate::tensorflow::message::locate::Located;
use crate::tensorflow::schema::{Field, Type};
use crate::tools::defaults;
use crate::tools::defaults::{Here, Lookup};

const DIM: Style = Style::new().dimmed();
const COMES_TO: Style = AnsiColor::Cyan.on_default();

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tfsession defaults gpu_options\n  tfsession defaults threads")]
pub struct Arguments {
    /// A field's path, or a word to search for [default: every field]
    key: Option<String>,

    #[command(flatten)]
    machine: OneMachine,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let lookup = arguments.key.as_deref().map(defaults::look_up).transpose()?;
    let (world, mut sources, choice) =
        (System::default(), Sources::default(), arguments.machine.machine);
    let machine = console.accept(choice.open(&world, &mut sources), &sources)?;
    // This shell's variables say nothing about the machine in a file.
    let is_live = choice == MachineChoice::Live;
    let here = Here {
        machine: &*machine,
        affinity: is_live.then(|| world.machine.cpu_limits().affinity as u64),
        variable: &|name| world.env(name).filter(|_| is_live)?.into_string().ok(),
    };
    let json = |fields: &[Located]| {
        console.print_json(&fields.iter().map(|found| to_json(found, &here)).collect::<Vec<_>>())
    };
    match (arguments.format, lookup) {
        (Listing::Json, None) => json(&defaults::tree()),
        (Listing::Json, Some(Lookup::Path(fields) | Lookup::Search(fields))) => json(&fields),
        (Listing::Human, None) => console.print(&tree(&defaults::tree(), 0, &here)),
        (Listing::Human, Some(Lookup::Path(fields))) => {
            let (root, below) = fields.split_first().expect("a path's field comes first");
            let gap = if below.is_empty() { "" } else { "\n" };
            console.print(&format!(
                "{}{gap}{}",
                in_full(root, &here),
                tree(below, depth(root) + 1, &here)
            ))
        }
        (Listing::Human, Some(Lookup::Search(fields))) => console.print(
            &fields.iter().map(|found| in_full(found, &here)).collect::<Vec<_>>().join("\n"),
        ),
    }
}

fn to_json(Located { path, field, .. }: &Located, here: &Here<'_>) -> Value {
    let choices = defaults::choices(field).iter().map(|choice| {
        json!({
            "name": choice.name,
            "number": choice.number,
            "since": choice.since.to_string(),
            "description": choice.description,
        })
    });
    json!({
        "path": path,
        "type": defaults::type_name(field),
        "since": field.since.to_string(),
        "description": field.description,
        "default": field.default,
        "here": here.default_of(path),
        "enum": if let Type::Enum(ty) = field.ty { Some(ty.name) } else { None },
        "choices": choices.collect::<Vec<_>>(),
    })
}

fn depth(found: &Located) -> usize {
    found.path.matches('.').count()
}

/// Fields in the order of a tree, of which those at depth `top` are not indented.
fn tree(fields: &[Located], top: usize, here: &Here<'_>) -> String {
    let entry = |found: &Located| {
        let margin = "│ ".repeat(depth(found) - top);
        let inner = format!("{margin}    ");
        let choices = match defaults::choices(found.field) {
            [] => String::new(),
            choices => paragraph(
                &inner,
                &format!("One of {}.", words::list(choices.iter().map(|it| it.name), "or")),
            ),
        };
        format!(
            "{margin}{}{choices}{}",
            heading(found.field.name, found.field),
            default(&inner, found, here)
        )
    };
    fields.iter().map(entry).collect()
}

fn in_full(found: &Located, here: &Here<'_>) -> String {
    let field = found.field;
    let choices = defaults::choices(field).iter().map(|choice| {
        let since = defaults::added_later(field, choice).map(|since| format!(" (since {since})"));
        paragraph(
            "      ",
            &format!("{}{}: {}", choice.name, since.unwrap_or_default(), choice.description),
        )
    });
    format!(
        "{}{}{}{}",
        heading(&found.path, field),
        paragraph("    ", field.description),
        choices.collect::<String>(),
        default("    ", found, here)
    )
}

fn heading(name: &str, field: &Field) -> String {
    format!(
        "{BOLD}{name}{BOLD:#}  {DIM}{}, since {}{DIM:#}\n",
        defaults::type_name(field),
        field.since
    )
}

fn default(margin: &str, found: &Located, here: &Here<'_>) -> String {
    let comes_to = here.default_of(&found.path).map(|text| {
        let lines = paragraph(margin, &format!("On {}: {text}", here.machine.title()));
        format!("{COMES_TO}{lines}{COMES_TO:#}")
    });
    paragraph(margin, &format!("Default: {}", found.field.default)) + &comes_to.unwrap_or_default()
}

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
use crate::tensorflow::schema::{Field, Release, Releases, Type};
use crate::tools::defaults;
use crate::tools::defaults::keys::{self, Key};
use crate::tools::defaults::{Entry, Here, Lookup};

const DIM: Style = Style::new().dimmed();
const COMES_TO: Style = AnsiColor::Cyan.on_default();

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tfsession defaults gpu_options\n  tfsession defaults threads")]
pub struct Arguments {
    /// A field's path, a key, a variable's name, or a word to search for [default: every field]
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
        release: console.release.map(|release| release.min(Release::NEWEST)),
        variable: &|name| world.env(name).filter(|_| is_live)?.into_string().ok(),
    };
    let json = |fields: &[Located]| {
        console.print_json(&fields.iter().map(|found| to_json(found, &here)).collect::<Vec<_>>())
    };
    match (arguments.format, lookup) {
        (Listing::Json, None) => json(&defaults::tree_of(here.release)),
        (Listing::Json, Some(Lookup::Path(fields))) => json(&fields),
        (Listing::Json, Some(Lookup::Search(entries))) => {
            let each = entries.iter().map(|entry| match entry {
                Entry::Field(found) => to_json(found, &here),
                Entry::Other(key) => key_to_json(key),
            });
            console.print_json(&each.collect::<Vec<_>>())
        }
        (Listing::Human, None) => {
            console.print(&(most_wanted() + &tree(&defaults::tree_of(here.release), 0, &here)))
        }
        (Listing::Human, Some(Lookup::Path(fields))) => {
            let (root, below) = fields.split_first().expect("a path's field comes first");
            let gap = if below.is_empty() { "" } else { "\n" };
            console.print(&format!(
                "{}{gap}{}",
                in_full(root, &here),
                tree(below, depth(root) + 1, &here)
            ))
        }
        (Listing::Human, Some(Lookup::Search(entries))) => {
            let each = entries.iter().map(|entry| match entry {
                Entry::Field(found) => in_full(found, &here),
                Entry::Other(key) => key_in_full(key),
            });
            console.print(&each.collect::<Vec<_>>().join("\n"))
        }
    }
}

fn most_wanted() -> String {
    let rows =
        keys::MOST_WANTED.map(|(line, purpose)| format!("  {line:42} {DIM}# {purpose}{DIM:#}\n"));
    format!(
        "{BOLD}What most people want{BOLD:#}\n{}\n`tfsession defaults WORD` searches the fields, \
         the language's keys and the environment variables.\n\n{BOLD}Every field{BOLD:#}\n",
        rows.concat()
    )
}

fn key_to_json(Key { path, kind, description, variable }: &Key) -> Value {
    let releases = variable.map_or(Releases::ALL, |(variable, _)| variable.releases);
    json!({
        "path": path,
        "type": kind,
        "since": releases.first.to_string(),
        "until": (releases.last < Release::NEWEST).then(|| releases.last.to_string()),
        "description": description,
        "default": "Not set.",
        "earlier": [],
        "here": null,
        "enum": null,
        "choices": [],
        "releases": releases.to_string(),
        "group": variable.map(|(_, group)| group),
        "field": variable.and_then(|(variable, _)| variable.field_key()),
    })
}

fn key_in_full(Key { path, kind, description, variable }: &Key) -> String {
    let releases =
        variable.map(|(variable, _)| variable.releases).filter(|it| *it != Releases::ALL);
    let releases = releases.map(|it| format!(", in {it}")).unwrap_or_default();
    format!(
        "{BOLD}{path}{BOLD:#}  {DIM}{kind}{releases}{DIM:#}\n{}",
        paragraph("    ", description)
    )
}

fn to_json(Located { path, field, .. }: &Located, here: &Here<'_>) -> Value {
    let choices = defaults::choices(field).iter().map(|choice| {
        json!({
            "name": choice.name,
            "number": choice.number,
            "since": choice.since.to_string(),
            "until": choice.ended.map(|ended| ended.last.to_string()),
            "description": choice.description,
        })
    });
    json!({
        "path": path,
        "type": defaults::type_name(field),
        "since": field.since.to_string(),
        "until": field.ended.map(|ended| ended.last.to_string()),
        "description": field.description,
        "default": field.default,
        "earlier": defaults::earlier(field, here.release).collect::<Vec<_>>(),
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
        let release = here.release.unwrap_or(Release::NEWEST);
        let choices = defaults::choices(found.field).iter();
        let choices = choices.filter(|it| defaults::exists_in(release, it.since, it.ended));
        let choices = match words::list(choices.map(|it| it.name), "or") {
            none if none.is_empty() => none,
            names => paragraph(&inner, &format!("One of {names}.")),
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
        let lifetime = defaults::lifetime_of_choice(field, choice);
        paragraph("      ", &format!("{}{lifetime}: {}", choice.name, choice.description))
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
        "{BOLD}{name}{BOLD:#}  {DIM}{}, {}{DIM:#}\n",
        defaults::type_name(field),
        defaults::lifetime(field.since, field.ended)
    )
}

fn default(margin: &str, found: &Located, here: &Here<'_>) -> String {
    let comes_to = here.default_of(&found.path).map(|text| {
        let lines = paragraph(margin, &format!("On {}: {text}", here.machine.title()));
        format!("{COMES_TO}{lines}{COMES_TO:#}")
    });
    let earlier = defaults::earlier(found.field, here.release).map(|it| paragraph(margin, &it));
    let default = paragraph(margin, &format!("Default: {}", found.field.default));
    [default].into_iter().chain(earlier).chain(comes_to).collect()
}

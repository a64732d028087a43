//! `tfsession man`: one page, made from the same definitions as `--help`.

use clap::{Arg, Command, CommandFactory};
use roff::{Roff, bold, line_break, roman};

use super::{Cli, Console, Outcome};

const DESCRIPTION: &str = "A profile is a section of a .tfsession file, which is written like \
    TOML. tfsession resolves it against the hardware, refuses what TensorFlow would crash on, and \
    warns of what it would ignore. Results go to standard output, and diagnostics to standard error.";

const STATUSES: &[(&str, &str)] = &[
    ("0", "All that was asked for was done."),
    ("1", "The input has errors, or a check failed."),
    ("2", "The command line is wrong."),
    ("126, 127", "`exec` could not start its command, or could not find it."),
];

const VARIABLES: &[(&str, &str)] = &[
    ("NO_COLOR", "Turns colour off."),
    ("TFSESSION_CLAIMS", "The folder for claims on GPU memory, or `off`. The default is /dev/shm."),
    (
        "TFSESSION_CONFIG, TFSESSION_RUN",
        "The ConfigProto and the RunOptions in base64, which `exec` sets for its command.",
    ),
    (
        "TFSESSION_COMPILED",
        "What `exec` compiled. The libraries return it, and do not compile again.",
    ),
];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession man | man -l -")]
pub struct Arguments {}

pub fn run(Arguments {}: Arguments, console: &Console) -> Outcome {
    let mut whole = Cli::command().disable_help_subcommand(true);
    whole.build();
    let source = concat!("tfsession ", env!("CARGO_PKG_VERSION"));

    let mut page = Roff::new();
    page.control("TH", ["TFSESSION", "1", "\"\"", source]);
    // No hyphens or stretched spaces, so that an option can be searched for and copied.
    page.control("nh", []).control("ad", ["l"]);
    page.control("SH", ["NAME"]).text([roman(format!("tfsession - {}", about(&whole)))]);
    page.control("SH", ["SYNOPSIS"]).text([bold(usage(&mut whole))]);
    page.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]);
    page.control("SH", ["OPTIONS"]);
    entry(&mut page, "-h, --help", "Print help");
    whole.get_arguments().filter(|it| it.get_id() != "help").for_each(|it| argument(&mut page, it));

    page.control("SH", ["COMMANDS"]);
    for command in whole.get_subcommands_mut().filter(|it| !it.is_hide_set()) {
        subcommand(&mut page, command);
    }

    for (heading, entries) in [("EXIT STATUS", STATUSES), ("ENVIRONMENT", VARIABLES)] {
        page.control("SH", [heading]);
        entries.iter().for_each(|(term, meaning)| entry(&mut page, term, meaning));
    }
    console.write(page.render().as_bytes())
}

fn subcommand(page: &mut Roff, command: &mut Command) {
    page.control("SS", [command.get_name()]).text([bold(usage(command))]);
    page.control("PP", []).text([roman(about(command))]);
    let is_its_own = |it: &&Arg| !it.is_global_set() && !it.is_hide_set() && it.get_id() != "help";
    command.get_arguments().filter(is_its_own).for_each(|it| argument(page, it));
    if let Some(examples) = command.get_after_help() {
        page.control("PP", []).control("nf", []).text([roman(examples.to_string())]);
        page.control("fi", []);
    }
}

fn argument(page: &mut Roff, argument: &Arg) {
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if let [default] = argument.get_default_values()
        && argument.get_action().takes_values()
    {
        help += &format!(" [default: {}]", default.display());
    }
    entry(page, &format!("{short}{argument}"), &help);

    for value in argument.get_possible_values().iter().filter(|it| !it.is_hide_set()) {
        let meaning = value.get_help().map(|help| format!(": {help}")).unwrap_or_default();
        page.text([line_break(), bold(value.get_name()), roman(meaning)]);
    }
}

fn entry(page: &mut Roff, term: &str, meaning: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

fn usage(command: &mut Command) -> String {
    command.render_usage().to_string().replace("Usage: ", "")
}

//! `tfsession rules`

use anstyle::Style;
use serde_json::{Value, json};

use super::options::Listing;
use super::{Console, Outcome};
use crate::base::{Code, Diagnostic, suggest, words};
use crate::compiler::check::rules::Topic;
use crate::compiler::check::{Rule, rules};
use crate::tensorflow::schema::{Release, Releases};

pub const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession rules no-such-pool")]
pub struct Arguments {
    /// The rule, as a diagnostic or `allow` names it [default: list them all]
    name: Option<String>,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

pub fn run(Arguments { name, format }: Arguments, console: &Console) -> Outcome {
    let mut all =
        rules::topics().flat_map(|topic| topic.rules.iter().map(move |rule| (topic, rule)));
    let Some(name) = name else {
        let release = console.release.map(|release| release.min(Release::NEWEST));
        let holds = |rule: &Rule| release.is_none_or(|it| rule.releases().contains(it));
        let listed = all.filter(|(_, rule)| holds(rule));
        return match format {
            Listing::Human => console.print(&list(holds)),
            Listing::Json => console.print_json(&listed.map(to_json).collect::<Vec<_>>()),
        };
    };
    let (topic, rule) = all.find(|(_, rule)| rule.name == name).ok_or_else(|| unknown(&name))?;
    match format {
        Listing::Human => console.print(&explain(rule)),
        Listing::Json => console.print_json(&to_json((topic, rule))),
    }
}

fn unknown(name: &str) -> Diagnostic {
    let names = || rules::all().map(|rule| rule.name);
    let alike: Vec<_> = match suggest::nearest(name, names()) {
        Some(meant) => vec![meant],
        None => names().filter(|other| other.contains(name)).collect(),
    };
    let error = Code::UnknownRule.error(format!("there is no rule `{}`", words::clipped(name)));
    error.help(if alike.is_empty() {
        "`tfsession rules` lists them; a mistake of syntax, names or types is no rule".to_owned()
    } else {
        format!("did you mean {}?", words::names(alike, "or"))
    })
}

fn to_json((topic, rule): (&Topic, &Rule)) -> Value {
    json!({
        "name": rule.name,
        "topic": topic.title,
        "severity": rule.severity.name(),
        "summary": rule.summary,
        "since": rule.releases().first.to_string(),
        "until": rule.releases().last.to_string(),
        "releases": rule.releases().to_string(),
        "why": rule.why,
        "bad": rule.bad,
        "good": rule.good,
    })
}

fn list(holds: impl Fn(&Rule) -> bool) -> String {
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
    let row = |rule: &Rule| {
        format!("  {:width$}  {:7}  {}\n", rule.name, rule.severity.name(), rule.summary)
    };
    let section = |topic: &Topic| {
        format!(
            "{BOLD}{}{BOLD:#}\n{}\n",
            topic.title,
            topic.rules.iter().filter(|rule| holds(rule)).map(row).collect::<String>()
        )
    };
    let sections: String = rules::topics().map(section).collect();
    format!(
        "{sections}`tfsession rules NAME` explains one, and `allow = [\"NAME\"]` silences it in a profile.\n"
    )
}

fn explain(rule: &Rule) -> String {
    let example = |title: &str, lines: &str| {
        let lines: String = lines.lines().map(|line| format!("  {line}\n")).collect();
        format!("{BOLD}{title}{BOLD:#}\n{lines}")
    };
    let Rule { name, summary, .. } = rule;
    let releases = match rule.releases() {
        Releases::ALL => String::new(),
        some => format!(", for TensorFlow {some}"),
    };
    format!(
        "{BOLD}{name}{BOLD:#} ({}{releases}): {summary}\n\n{}\n{}\n{}\nTo silence it in a profile: `allow = [\"{name}\"]`\n",
        rule.severity.name(),
        paragraph("", rule.why),
        example("Flagged", rule.bad),
        example("Clean", rule.good),
    )
}

/// Text wrapped to fit 100 columns, with `margin` before each line.
pub fn paragraph(margin: &str, text: &str) -> String {
    let options = textwrap::Options::new(100).initial_indent(margin).subsequent_indent(margin);
    textwrap::fill(
        text,
        options
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}

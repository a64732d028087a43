//! The README, `docs/` and `--help` say what is true.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tfsession::internals::diagnostic::Code;

use crate::rules::assert_page;
use crate::support::{Case, profile, repository};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = ignore::Walk::new(repository("docs")).map(|entry| entry.unwrap().into_path());
    let top = fs::read_dir(repository("")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(top).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The file that a block's first line names, as in `# pod.toml`.
fn file_name(block: &str) -> Option<&str> {
    let name = block.lines().next()?.strip_prefix("# ")?;
    (!name.contains(' ') && (name.contains('.') || name.ends_with("Dockerfile"))).then_some(name)
}

/// `docs/architecture.md` says what each kind of block means.
#[cfg(unix)]
#[test]
fn every_example_does_what_its_page_shows() {
    let mut commands = 0;
    for (path, page) in pages() {
        let case = Case::empty();
        std::os::unix::fs::symlink(repository("examples"), case.path("examples")).unwrap();
        for (language, text) in blocks(&page) {
            let context = format!("{}:\n{text}\n", path.display());
            match file_name(text).or((language == "tfsession").then_some("sessions.tfsession")) {
                Some(name) if name.starts_with("examples/") => {
                    let whole = case.read_text(name);
                    let mut lines = whole.lines();
                    assert!(text.lines().skip(1).all(|it| lines.any(|of| of == it)), "{context}");
                }
                Some(name) => {
                    case.write(name, format!("{text}\n"));
                    if language == "tfsession" {
                        let check = "check --machine workstation.toml --message-format json";
                        let found = case.run(&format!("{check} {name}")).problems();
                        assert_eq!(found, marked_errors(text), "{context}");
                        assert_eq!(
                            case.run(&format!("fmt --check {name}")).stdout,
                            "",
                            "{context}"
                        );
                    }
                }
                None => {
                    for (command, shown) in exchanges(language, text) {
                        let (succeeded, printed) = shell(&case, &command);
                        assert!(
                            is_as_shown(&printed, &shown) && succeeded != shown.contains("error["),
                            "{context}$ {command}\n{printed}"
                        );
                        commands += 1;
                    }
                }
            }
        }
    }
    assert!(commands > 40);
}

/// Each `# error[code]` of a source, as `line:code`.
fn marked_errors(source: &str) -> Vec<String> {
    let marked = |(number, line): (usize, &str)| {
        Some(format!("{number}:{}", line.split_once("# error[")?.1.strip_suffix(']')?))
    };
    (1..).zip(source.lines()).filter_map(marked).collect()
}

/// The commands of a transcript or a workflow, each with what it is shown to print.
fn exchanges(language: &str, block: &str) -> Vec<(String, String)> {
    match language {
        "console" => format!("\n{block}")
            .split("\n$ ")
            .skip(1)
            .map(|exchange| exchange.split_once('\n').unwrap_or((exchange, "")))
            .map(|(command, shown)| (command.to_owned(), shown.to_owned()))
            .collect(),
        "yaml" => block
            .lines()
            .filter_map(|line| line.trim().strip_prefix("- run: "))
            .filter(|command| command.starts_with("tfsession "))
            .map(|command| (command.to_owned(), String::new()))
            .collect(),
        _ => Vec::new(),
    }
}

fn is_as_shown(printed: &str, shown: &str) -> bool {
    match shown.split_once("...\n").or(shown.strip_suffix("...").zip(Some(""))) {
        Some((start, end)) => printed.starts_with(start) && printed.ends_with(end),
        None => shown.is_empty() || printed == shown,
    }
}

fn shell(case: &Case, command: &str) -> (bool, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_tfsession")).parent().unwrap();
    let search_path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("exec 2>&1; {command}")])
        .current_dir(case.path(""))
        .env_clear()
        .env("PATH", search_path);
    let output = shell.output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap().trim_end().to_owned())
}

#[test]
fn every_example_in_a_table_gives_what_is_shown() {
    let (mut examples, mut wrong) = (0, Vec::new());
    for (_, page) in pages() {
        for table in page.split("| Example | Gives |\n").skip(1) {
            for row in table.lines().skip(1).take_while(|line| line.starts_with('|')) {
                let cells: Vec<_> = row.split('|').map(|it| it.trim().replace('`', "")).collect();
                let [.., example, shown, _] = &cells[..] else { panic!("{row}") };
                let found = outcome(example);
                // A setting is shown without the messages around it.
                let is_part =
                    is_setting(example) && format!(" {found} ").contains(&format!(" {shown} "));
                if found != *shown && !is_part {
                    wrong.push(format!("{example} gives {found}, not {shown}"));
                }
                examples += 1;
            }
        }
    }
    assert!(wrong.is_empty() && examples > 60, "{wrong:#?}");
}

fn is_setting(example: &str) -> bool {
    example.contains(" = ")
}

/// A setting's message or an expression's value, or else `error CODE`.
fn outcome(example: &str) -> String {
    let (lines, command) = match is_setting(example) {
        true if example.starts_with("run.") => (example.to_owned(), "show --run"),
        true => (example.to_owned(), "show"),
        false => (format!("vars.x = {example}\nrequire.read = vars.x == vars.x"), "explain vars.x"),
    };
    let options = "--machine workstation.toml --message-format json";
    let run = profile(&lines).run(&format!("{command} {options}"));
    if let Some(error) = run.diagnostics().iter().find(|it| it["severity"] == "error") {
        return format!("error {}", error["code"].as_str().unwrap());
    }
    match run.stdout.lines().next().and_then(|line| line.strip_prefix("vars.x = ")) {
        Some(gpus) if gpus.starts_with("GPU ") => {
            let numbers = gpus.split("; ").map(|gpu| gpu.split(',').next().unwrap());
            numbers.collect::<Vec<_>>().join(", ")
        }
        Some(value) => value.to_owned(),
        None => run.one_line(),
    }
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = |text: String| {
                text.lines().any(|line| {
                    line.starts_with('#')
                        && line
                            .trim_start_matches(['#', ' '])
                            .replace(' ', "-")
                            .replace(['`', '.', ',', '\''], "")
                            .eq_ignore_ascii_case(anchor)
                })
            };
            assert!(
                target.exists()
                    && (anchor.is_empty() || has_anchor(fs::read_to_string(target).unwrap())),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[test]
fn the_page_of_codes_is_made_from_them() {
    const HEADING: &str = "\n## Codes\n";
    let written = fs::read_to_string(repository("docs/diagnostics.md")).unwrap();
    let mut page = written.split(HEADING).next().unwrap().to_owned() + HEADING;
    page += "\n<!-- The rest of this page is generated from src/base/diagnostic/code.rs. -->\n\n\
             Any other code is the name of a [rule](rules.md), which `allow` can silence.\n";
    for (topic, codes) in Code::TOPICS {
        page += &format!("\n### {topic}\n\n| Code | Meaning |\n|---|---|\n");
        page.extend(codes.iter().map(|code| format!("| `{code}` | {} |\n", code.text())));
    }
    assert_page("docs/diagnostics.md", &page);
}

#[test]
fn every_command_s_help_has_a_summary_and_an_example() {
    let case = Case::empty();
    let help = case.run("--help").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .map(|line| line.trim().split_once(' ').expect("a summary").0)
        .filter(|name| *name != "help")
        .collect();
    assert_eq!(commands.len(), 20);
    for command in commands {
        let help = case.run(&format!("{command} --help")).stdout;
        assert!(
            help.split_once("\nExample").is_some_and(|(_, example)| example.contains(command)),
            "{help}"
        );
    }
}

//! The README, `docs/` and `--help` say what is true.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tfsession::internals::diagnostic::Code;

use crate::rules::assert_page;
use crate::support::{Case, repository};

fn files_below(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = ignore::Walk::new(repository(folder)).map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_below("docs", "md").into_iter().chain([repository("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A `tfsession` block becomes `sessions.tfsession`, and must compile cleanly. A `console` block's
/// commands run beside it and must print what it shows, if anything; `...` stands for any lines.
#[cfg(unix)]
#[test]
fn every_example_does_what_its_page_shows() {
    let mut examples = 0;
    for (path, page) in pages() {
        let case = Case::empty();
        for machine in files_below("examples/machines", "toml") {
            case.write(
                machine.strip_prefix(repository("")).unwrap().to_str().unwrap(),
                fs::read(&machine).unwrap(),
            );
        }
        for (language, text) in blocks(&page) {
            let commands = match language {
                "tfsession" => {
                    case.write("sessions.tfsession", format!("{text}\n"));
                    "$ tfsession fmt --check\n$ tfsession check --deny-warnings --machine workstation.toml\n..."
                }
                "console" => text,
                _ => continue,
            };
            for exchange in format!("\n{commands}").split("\n$ ").skip(1) {
                let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let (succeeded, printed) = shell(&case, command);
                let as_shown = is_as_shown(&printed, expected);
                assert!(
                    as_shown && succeeded != expected.contains("error["),
                    "{}: {command}\n{printed}",
                    path.display()
                );
                examples += 1;
            }
        }
    }
    assert!(examples > 15);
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
                            .replace(['`', '.'], "")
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

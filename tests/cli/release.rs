//! What a release shows of itself. `.ci/checks/artefacts` installs one.

use std::fs;

use crate::support::{Case, repository};

#[test]
fn every_package_has_the_crates_version_and_licence() {
    let (version, licence) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
    let in_json = format!(r#""version": "{version}", "license": "{licence}""#);
    for (file, expected) in [
        ("CHANGELOG.md", format!("## {version} ")),
        ("pyproject.toml", format!(r#"license = "{licence}""#)),
        ("editors/vscode/package.json", in_json.clone()),
        ("editors/tree-sitter/tree-sitter.json", in_json),
        ("editors/emacs/tfsession-mode.el", format!(";; Version: {version} ")),
    ] {
        let text = fs::read_to_string(repository(file)).unwrap();
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(&expected), "{file} lacks {expected}");
    }
}

#[test]
fn the_manual_page_has_every_command_and_option_that_help_has() {
    let case = Case::empty();
    let page = case.run("man").stdout.replace(r"\-", "-");
    assert!(!page.contains(r"\fBloader"), "a hidden format is listed");
    let (common, commands) = page.split_once(".SH COMMANDS").unwrap();
    let sections: Vec<_> =
        commands.split("\n.SS ").skip(1).map(|it| it.split_once('\n').unwrap()).collect();

    let help = case.run("--help").stdout;
    let listed = help.split("\n\n").find_map(|it| it.strip_prefix("Commands:\n")).unwrap().lines();
    let listed = listed.filter_map(|it| it.split_whitespace().next()).filter(|it| *it != "help");
    assert_eq!(sections.iter().map(|it| it.0).collect::<Vec<_>>(), listed.collect::<Vec<_>>());

    for (command, section) in sections {
        let help = case.run(&format!("{command} --help")).stdout;
        for option in help.lines().map(str::trim).filter(|it| it.starts_with('-')) {
            // A line that starts with a dash and a space is one of an option's values.
            let term = option.trim_start_matches("- ").split(':').next().unwrap();
            let entry = format!(r"\fB{}\fR", term.split("  ").next().unwrap());
            assert!(section.contains(&entry) || common.contains(&entry), "{command}: {term}");
        }
    }
}

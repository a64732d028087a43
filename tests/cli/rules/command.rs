//! `tfsession rules`, and the page that is made from it.

use std::fmt::Write as _;

use super::{assert_page, listed};
use crate::support::Case;

const INTRODUCTION: &str = "\
# Rules

<!-- Generated from src/compiler/check/rules/. To update it: INSTA_UPDATE=always cargo test --test cli rules:: -->

Rules check a profile's settings against each other, the machine, the `consumer` and the [release](releases.md).
`tfsession rules NAME` prints any entry of this page.

| Verdict | Meaning |
|---|---|
| error | TensorFlow would fail, abort or hang, or would take memory that nobody meant it to. A setting that is wrong on every GPU is an error even on a machine that has none. |
| warning | TensorFlow would ignore or override the setting, or the outcome depends on something outside the config. |
| none | The config is portable and harmless, such as `allow_growth` on a machine with no GPU. |

The tables give each rule's most severe verdict. A value gets one finding, the most severe. `allow = [\"NAME\"]` in a
profile silences a rule there, errors included, and `--deny-warnings` makes every warning an error.

The examples are lines under `[profile.p]`, on `examples/machines/workstation.toml`.
";

#[test]
fn the_page_is_current() {
    let rules = listed("rules");
    let mut page = INTRODUCTION.to_owned();
    for topic in rules.chunk_by(|a, b| a["topic"] == b["topic"]) {
        let (mut rows, mut entries) = (String::new(), String::new());
        for rule in topic {
            let [name, severity, summary, why, bad, good] =
                ["name", "severity", "summary", "why", "bad", "good"]
                    .map(|key| rule[key].as_str().unwrap());
            let why = match rule["releases"].as_str().unwrap() {
                "all" => why.to_owned(),
                some => format!("For TensorFlow {some}. {why}"),
            };
            writeln!(rows, "| [`{name}`](#{name}) | {severity} | {summary} |").unwrap();
            write!(entries, "\n### {name}\n\n{why}\n\n```toml\n# Flagged\n{bad}\n```\n\n```toml\n# Clean\n{good}\n```\n").unwrap();
        }
        let title = topic[0]["topic"].as_str().unwrap();
        write!(
            page,
            "\n## {title}\n\n| Rule | Verdict | Mistake |\n|---|---|---|\n{rows}{entries}"
        )
        .unwrap();
    }
    assert_page("docs/rules.md", &page);
}

#[test]
fn the_list_has_a_line_for_each_rule() {
    let list = Case::empty().run("rules").one_line();
    for rule in listed("rules") {
        let line = ["name", "severity", "summary"].map(|key| rule[key].as_str().unwrap()).join(" ");
        assert!(list.contains(&line), "{line}");
    }
}

#[test]
fn one_rule_is_explained_with_its_examples() {
    let case = Case::empty();
    snapshot!(format!(
        "{}\n{}",
        case.transcript("rules no-such-pool"),
        case.transcript("rules no-such-pool --format json")
    ));
}

#[test]
fn an_unknown_name_gets_the_rules_like_it() {
    let case = Case::empty();
    snapshot!(
        ["no_such_pol", "timeout", "unknown-key"]
            .map(|name| case.transcript(&format!("rules {name}")))
            .join("\n")
    );
}

//! Each rule's reference text is true of the rule.

use serde_json::Value;

use super::listed;
use crate::support::{Case, case, profile};

const OLD_GPU: &str =
    "[cpu]\ncount = 4\n[[gpu]]\nname = \"Tesla M40\"\nmemory = \"12GiB\"\ncompute = 5.2\n";

/// `None` for an example that needs another command, whose own tests run it.
fn set_up(example: &str) -> Option<Case> {
    let Some(needs) = example.lines().next()?.strip_prefix("# With ") else {
        return Some(profile(example).on("workstation"));
    };
    if let Some(key) = needs.strip_suffix(" at the top of the file:") {
        Some(case(&format!("{}\n[profile.p]\n{example}", key.trim_matches('`'))))
    } else if needs == "a GPU of compute capability 5.2:" {
        Some(profile(example).file("old.toml", OLD_GPU).on("old"))
    } else if needs == "a quota of 3 CPUs on a node of 64:" {
        Some(profile(example).on("pod"))
    } else {
        None
    }
}

fn text<'a>(rule: &'a Value, key: &str) -> &'a str {
    rule[key].as_str().unwrap()
}

fn rules_without_a_model() -> impl Iterator<Item = Value> {
    listed("rules").into_iter().filter(|rule| !text(rule, "name").starts_with("model-"))
}

fn found(rule: &Value, example: &str) -> Vec<(String, String)> {
    let case =
        set_up(example).unwrap_or_else(|| panic!("{}: cannot set up {example}", rule["name"]));
    let diagnostics = case.check("--message-format json").diagnostics();
    let mut found: Vec<_> = diagnostics
        .iter()
        .map(|it| (text(it, "code").to_owned(), text(it, "severity").to_owned()))
        .collect();
    found.dedup();
    found
}

#[test]
fn a_bad_example_fires_its_rule_alone() {
    for rule in rules_without_a_model() {
        let expected = (text(&rule, "name").to_owned(), text(&rule, "severity").to_owned());
        assert_eq!(found(&rule, text(&rule, "bad")), [expected]);
    }
}

#[test]
fn a_good_example_is_clean() {
    for rule in rules_without_a_model() {
        assert_eq!(found(&rule, text(&rule, "good")), [], "{}", rule["name"]);
    }
}

#[test]
fn allow_silences_each_rule() {
    for rule in rules_without_a_model() {
        let (name, bad) = (text(&rule, "name"), text(&rule, "bad"));
        let (comment, lines) =
            if bad.starts_with('#') { bad.split_once('\n').unwrap() } else { ("", bad) };
        let found = found(&rule, &format!("{comment}\nallow = [\"{name}\"]\n{lines}"));
        assert!(
            found.iter().all(|(code, severity)| code != name && severity == "warning"),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn no_two_rules_share_a_name() {
    let rules = listed("rules");
    let names: std::collections::BTreeSet<_> =
        rules.iter().map(|rule| text(rule, "name")).collect();
    assert_eq!(names.len(), rules.len());
}

//! Which sources a folder search finds. Git is the oracle.

use std::collections::BTreeSet;
use std::process::Command;

use tfsession::internals::search;

use crate::safety::{link, pipe};
use crate::support::Case;

/// Adds sources that are not formatted, so that `fmt --check` names each one that it finds.
fn with_sources(case: Case, stems: &str) -> Case {
    stems.split_whitespace().for_each(|stem| case.write(&format!("{stem}.tfsession"), "vars.n=1"));
    case
}

fn found(case: &Case, paths: &str) -> Vec<String> {
    let run = case.run(&format!("fmt --check {paths}"));
    assert!(run.stderr.contains("not-formatted"), "{}", run.stderr);
    let names = run.stdout.lines().filter_map(|line| line.strip_prefix("+++ "));
    names.map(|name| name.strip_suffix(".tfsession").unwrap().to_owned()).collect()
}

fn git(case: &Case, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
    let output = git.args(shlex::split(arguments).unwrap()).current_dir(case.path("")).output();
    let output = output.expect("git is installed");
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_agrees_with_git(case: &Case, folder: &str) {
    let listed =
        git(case, &format!("-C {folder} ls-files -z --cached --others --exclude-standard"));
    let stems = listed.split('\0').filter_map(|name| name.strip_suffix(".tfsession"));
    let expected: BTreeSet<_> = stems.map(|stem| format!("{folder}/{stem}")).collect();
    assert_eq!(BTreeSet::from_iter(found(case, folder)), expected);
}

fn checkout(init: &str) -> Case {
    let patterns = "vendor/\n*.local.tfsession\n/top.tfsession\n{a,b}.tfsession\nsub/deep/x*\n";
    let case = Case::empty()
        .file(".gitignore", "*")
        .file("r/.gitignore", patterns)
        .file("r/.ignore", "a.tfsession")
        .file("r/sub/.gitignore", "!kept.local.tfsession\r\n")
        .file("r/vendor/.gitignore", "!*")
        .file("r/linked/patterns", "*");
    link(&case, "r/linked/.gitignore", "patterns");
    git(&case, &format!("init {init} r"));
    case.write("r/.git/info/exclude", "excluded*");
    with_sources(
        case,
        "r/a r/{a,b} r/.hidden r/.config/b r/top r/excluded r/c.local r/forced.local r/.git/c
         r/sub/top r/sub/kept.local r/sub/d.local r/sub/deep/x r/sub/deep/y r/sub/excluded
         r/vendor/e r/vendor/lib/forced r/vendor/lib/forced-not r/linked/f",
    )
}

#[test]
fn a_search_finds_what_git_lists_with_every_kind_of_index() {
    for init in ["", "--object-format=sha256"] {
        let case = checkout(init);
        assert_agrees_with_git(&case, "r");
        // Many entries, for a split index's bitmaps, and a name that takes two bytes to drop.
        (0..200).for_each(|n| case.write(&format!("r/vendor/many/{n}.tfsession"), "vars.n=1"));
        case.write(&format!("r/{}", "long".repeat(50)), "");
        for step in [
            "add . -- :!linked",
            "add -f forced.local.tfsession vendor/lib/forced.tfsession vendor/many",
            "add -f --intent-to-add sub/d.local.tfsession",
            "update-index --index-version 4",
            "config splitIndex.maxPercentChange 100",
            "update-index --split-index",
            "rm --cached -f vendor/lib/forced.tfsession vendor/many/77.tfsession",
            "add -f top.tfsession",
            "rm --cached -rf vendor/many",
        ] {
            git(&case, &format!("-C r {step}"));
            assert_agrees_with_git(&case, "r");
            assert_agrees_with_git(&case, "r/sub");
        }
    }
}

#[test]
fn a_worktree_and_a_submodule_have_their_own_rules() {
    let case = with_sources(checkout(""), "r/vendor/module/g.local");
    for step in ["init", "add .", "commit -m first"] {
        git(&case, &format!("-C r/vendor/module {step}"));
    }
    for step in ["add -f .gitignore top.tfsession vendor/module", "commit -m first"] {
        git(&case, &format!("-C r {step}"));
    }
    assert!(found(&case, "r").contains(&"r/vendor/module/g.local".to_owned()));
    git(&case, "-C r worktree add ../w");
    assert_agrees_with_git(&with_sources(case, "w/new w/excluded w/h.local"), "w");
}

#[test]
fn neither_gits_config_nor_the_users_ignore_file_is_obeyed() {
    let case = checkout("").file("home/git/ignore", "a.tfsession");
    git(&case, "-C r add -f top.tfsession");
    git(&case, &format!("-C r config core.fsmonitor 'touch {}'", case.path("ran").display()));
    let home = case.path("home");
    let case = case.env("XDG_CONFIG_HOME", home.to_str().unwrap());
    let names = found(&case, "r");
    assert!(["r/a", "r/top"].iter().all(|name| names.contains(&(*name).to_owned())), "{names:?}");
    assert!(!case.path("ran").exists());
}

#[test]
fn a_damaged_index_is_an_error() {
    let case = checkout("");
    git(&case, "-C r add -f vendor");
    let whole = case.read("r/.git/index");
    for length in 0..whole.len() {
        case.write("r/.git/index", &whole[..length]);
        assert!(search::sources_below(&case.path("r")).any(|it| it.is_err()), "{length}");
    }
    assert_eq!(case.run("check r --message-format json").problems(), ["null:unreadable-file"]);
}

#[test]
fn outside_a_repository_only_the_folders_own_patterns_count() {
    let case = Case::empty().file(".gitignore", "a*").file("s/.gitignore", "b*");
    pipe(&case, "s/sub/.gitignore");
    assert_eq!(found(&with_sources(case, "s/a s/b s/sub/b s/sub/c"), "s"), ["s/a", "s/sub/c"]);
}

#[test]
fn locks_and_a_config_maps_own_folders_are_passed_over() {
    let case = with_sources(Case::empty(), "._a ..2027_01_02_03_04_05.678/a");
    link(&case, "..data", "..2027_01_02_03_04_05.678");
    link(&case, "a.tfsession", "..data/a.tfsession");
    link(&case, ".#a.tfsession", "user@host.1234");
    assert_eq!([found(&case, "."), found(&case, "")], [["a"], ["a"]]);
}

#[test]
fn a_source_that_cannot_be_read_is_not_dropped() {
    let case = Case::empty();
    link(&case, "gone.tfsession", "absent");
    for arguments in ["check .", "check"] {
        let run = case.run(&format!("{arguments} --message-format json"));
        assert_eq!(run.problems(), ["null:unreadable-file"]);
    }
    pipe(&case, "s/pipe.tfsession");
    let sources: Vec<_> = search::sources_below(&case.path("s")).collect();
    assert_eq!(sources, [Ok(case.path("s/pipe.tfsession"))]);
}

#[test]
fn two_spellings_of_a_path_count_once() {
    let case = with_sources(Case::empty(), "s/a");
    link(&case, "alias", "s");
    link(&case, "b.tfsession", "s/a.tfsession");
    let paths = "s/a.tfsession s/../s/a.tfsession alias/a.tfsession alias b.tfsession";
    assert_eq!(found(&case, paths), ["s/a", "b"]);
}

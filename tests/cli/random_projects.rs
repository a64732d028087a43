//! Seeded random projects of several files, some with faults, through the real command and server.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::lsp::client::Client;
use crate::support::Case;

const SOUND: [&str; 5] = [
    "allow_soft_placement = true",
    "operation_timeout_in_ms = vars.n",
    "vars.n = 2",
    "machines = ['pod.toml', 'laptop.toml']",
    "intra_op_parallelism_threads = 1",
];
/// Errors of each stage, warnings, and a line that is one or the other by its consumer.
const SUSPECT: [&str; 11] = [
    "vars = unset",
    "nope = 1",
    "log_device_placement = = 1",
    "inter_op_parallelism_threads = vars.typo",
    "run.timeout_in_ms = 1 // 2",
    "vars.unread = 1",
    "allow = 'nothing'",
    "require.never = false",
    "consumer = 'server'",
    "consumer = 'remote'",
    "experimental.collective_group_leader = '/job:worker'",
];

#[derive(Default)]
struct File {
    text: String,
    /// The files whose profiles it sees, itself among them.
    sees: BTreeSet<usize>,
    /// The names of those that are not abstract.
    profiles: Vec<String>,
}

struct Project {
    case: Case,
    files: Vec<File>,
    names: Vec<String>,
}

/// With `looks_ahead`, a file may import a later one, which `File::sees` leaves out.
fn project(random: &mut TestRng, looks_ahead: bool) -> Project {
    let mut files = Vec::<File>::new();
    for number in 0..random.random_range(2..5) {
        let mut file = File { sees: [number].into(), ..File::default() };
        let imports: Vec<_> = (0..number).filter(|_| random.random_bool(0.5)).collect();
        file.sees.extend(imports.iter().flat_map(|&it| &files[it].sees));
        let mut paths: Vec<_> = imports.iter().map(|it| format!("f{it}.tfsession")).collect();
        // One that is missing, or that may close a loop.
        let odd = if looks_ahead { random.random_range(0..5) } else { 9 };
        paths.extend(random.random_bool(0.06).then(|| format!("f{odd}.tfsession")));
        writeln!(file.text, "import = {paths:?}").unwrap();
        if imports.len() != 1 || random.random_bool(0.3) {
            writeln!(file.text, "vars.n = {}", number + 1).unwrap();
        }
        for letter in ["a", "b"] {
            writeln!(file.text, "[profile.{letter}{number}]").unwrap();
            if letter == "a" && random.random_bool(0.3) {
                file.text += "abstract = true\n";
            } else {
                file.profiles.push(format!("{letter}{number}"));
            }
            let parents: Vec<_> =
                file.sees.iter().filter(|&&it| it != number || letter == "b").collect();
            if letter == "b" && file.profiles.len() == 1 {
                // So that a fault in an abstract profile always costs an output.
                writeln!(file.text, "extends = 'a{number}'").unwrap();
            } else if !parents.is_empty() && random.random_bool(0.7) {
                writeln!(
                    file.text,
                    "extends = 'a{}'",
                    parents[random.random_range(0..parents.len())]
                )
                .unwrap();
            }
            for (lines, chance) in [(&SOUND[..], 0.3), (&SUSPECT, 0.015)] {
                lines
                    .iter()
                    .filter(|_| random.random_bool(chance))
                    .for_each(|line| writeln!(file.text, "{line}").unwrap());
            }
        }
        files.push(file);
    }
    let names: Vec<_> = (0..files.len()).map(|number| format!("f{number}.tfsession")).collect();
    let case = names
        .iter()
        .zip(&files)
        .fold(Case::empty(), |case, (name, file)| case.file(name, &file.text));
    Project { case, files, names }
}

fn seeded(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

#[test]
fn status_0_means_that_every_requested_output_exists() {
    let mut successes = 0;
    for mut random in (0..150).map(seeded) {
        let Project { case, files, .. } = project(&mut random, false);
        let chosen = random.random_bool(0.4).then(|| format!("b{}", random.random_range(0..4)));
        let mut arguments = "build . --machine laptop.toml --message-format json".to_owned();
        arguments.extend(chosen.iter().map(|name| format!(" -p {name}")));
        for (option, chance) in
            [(" --set n=7", 0.3), (" --set nn=7", 0.05), (" --deny-warnings", 0.3)]
        {
            arguments.extend(random.random_bool(chance).then_some(option));
        }
        let run = case.run(&arguments);
        // This checks that the status is 1 exactly where an error is printed.
        run.problems();

        let (mut requested, mut involved) = (Vec::new(), BTreeSet::new());
        for (number, file) in files.iter().enumerate() {
            let visible = file.sees.iter().flat_map(|&it| &files[it].profiles);
            let is_wanted = |name: &&String| {
                chosen.as_ref().map_or(file.profiles.contains(name), |it| it == *name)
            };
            for name in visible.filter(is_wanted) {
                requested.push(format!("f{number}.out/{name}.config.pb"));
                involved.extend(file.sees.iter().map(|it| format!("f{it}.tfsession")));
            }
        }
        let all_exist = !requested.is_empty() && requested.iter().all(|it| case.path(it).exists());
        // With `-p`, a broken file that has no part in any output still fails the run.
        let is_aside = |it: &Value| {
            it["severity"] != "error"
                || it["file"].as_str().is_some_and(|it| !involved.contains(it))
        };
        let only_bystanders_fail = all_exist && run.diagnostics().iter().all(is_aside);
        assert!(
            (run.status == 0) == all_exist || only_bystanders_fail,
            "{}",
            case.transcript(&arguments)
        );
        successes += usize::from(run.status == 0);
    }
    assert!((30..120).contains(&successes), "{successes}");
}

#[test]
fn a_folder_its_files_and_the_editor_report_the_same_errors() {
    let mut total = 0;
    for mut random in (0..80).map(seeded) {
        let Project { case, names, .. } = project(&mut random, true);
        let errors = |path: &str| -> BTreeSet<_> {
            let found = case.run(&format!("check {path} --message-format json")).diagnostics();
            let place = |it: Value| {
                (
                    it["file"].as_str().unwrap().to_owned(),
                    it["line"].as_u64(),
                    it["code"].to_string(),
                )
            };
            found.into_iter().filter(|it| it["severity"] == "error").map(place).collect()
        };
        let (together, transcript) = (errors("."), case.transcript("check ."));
        assert_eq!(together, names.iter().flat_map(|name| errors(name)).collect(), "{transcript}");

        let mut client = Client::start(case);
        names.iter().for_each(|name| client.open(name, &client.case.read_text(name)));
        let published = client.settled(&names);
        let in_editor = names.iter().flat_map(|name| {
            let errors = published[&client.uri(name)].iter().filter(|it| it["severity"] == 1);
            errors.map(|it| {
                (
                    name.clone(),
                    it["range"]["start"]["line"].as_u64().map(|it| it + 1),
                    it["code"].to_string(),
                )
            })
        });
        assert_eq!(together, in_editor.collect(), "{transcript}");
        total += together.len();
    }
    assert!(total > 40, "{total}");
}

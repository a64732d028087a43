//! Text that `env` puts into `environment` leaves only by `exec` and the formats that hold it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::lsp::client::Client;
use crate::support::{Case, SOURCE, case, profile};

const SECRET: &str = "sk-48151623";
const PASSED_ON: &str = "vars.token = env('TOKEN')\nvars.header = 'Bearer ' + vars.token\n\
    [profile.p]\nenvironment.AUTH = vars.header\nallow_soft_placement = env('TOKEN') != ''\n\
    intra_op_parallelism_threads = env('THREADS', 1)\n[profile.q]\n";

fn with_secret(case: Case) -> Case {
    case.env("TOKEN", SECRET).env("THREADS", "2")
}

#[test]
fn explain_and_diff_hide_it_and_nothing_else() {
    let case = with_secret(case(PASSED_ON));
    for arguments in [
        "explain -p p",
        "explain -p p --format json",
        "diff -p p -p q",
        "diff -p p -p q --format json",
    ] {
        let printed = case.run(arguments).one_line();
        assert!(printed.contains("(hidden)") && !printed.contains(SECRET), "{printed}");
    }
    assert!(case.run("explain -p p").stdout.contains("env(\"THREADS\") = \"2\""));
    assert_eq!(case.run("exec -p p -- printenv AUTH").stdout, format!("Bearer {SECRET}\n"));
}

#[test]
fn no_error_quotes_it() {
    for lines in [
        "environment.A = env('TOKEN', 1)",
        "environment.A = int(env('TOKEN'))",
        "vars.t = env('TOKEN')\nenvironment.A = vars.t\nplacement_period = int(vars.t)",
        "environment.A = env('TOKEN')\nrun.trace_level = env('TOKEN')",
        "environment.A = env('TOKEN')\ndevices = env('TOKEN')",
        "environment.TF_NUM_INTRAOP_THREADS = env('TOKEN')\nintra_op_parallelism_threads = 1",
    ] {
        let run = with_secret(profile(lines)).show("--format env");
        assert!(run.status == 1 && !run.stderr.contains(SECRET), "{lines}\n{}", run.stderr);
    }
}

#[test]
fn only_a_file_that_holds_it_is_private_and_check_does_not_print_it() {
    let case = with_secret(case(PASSED_ON)).file("ordinary", "");
    case.run("build --format env --format binary");
    let mode = |name: &str| fs::metadata(case.path(name)).unwrap().mode() & 0o777;
    assert_eq!(
        ["case.out/p.env", "case.out/q.env", "case.out/p.config.pb"].map(mode),
        [0o600, mode("ordinary"), mode("ordinary")]
    );
    case.write(SOURCE, "[profile.p]\n[profile.q]");
    let run = case.run("build --format env --check");
    assert!(run.stderr.contains("p.env` is out of date") && !run.stderr.contains(SECRET));
}

#[test]
fn the_editor_shows_it_nowhere_even_in_a_file_that_does_not_pass_it_on() {
    let base =
        "vars.token = env('TOKEN')\n[profile.base]\nallow_soft_placement = vars.to|ken != ''";
    let importer = "import = 'base.tfsession'\n[profile.p]\nenvironment.AUTH = vars.token";
    let mut client = Client::start(with_secret(case(importer)));
    let hover = client.ask("hover", "base.tfsession", base, json!({})).to_string();
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    let hints =
        client.ask("inlayHint", "base.tfsession", base, json!({ "range": range })).to_string();
    assert!(hover.contains("(hidden)") && !(hover + &hints).contains(SECRET), "{hints}");
}

#[test]
fn a_computed_name_may_be_that_of_any_variable() {
    for name in ["vars.n", "'TO' + 'KEN'", "['OTHER', vars.n]"] {
        let lines = format!("vars.n = 'TOKEN'\nenvironment.A = env({name})\n");
        let with = |line: &str| with_secret(profile(&(lines.clone() + line)));
        let printed = with("allow_soft_placement = env(vars.n) != ''").run("explain").one_line();
        assert!(printed.contains("(hidden)") && !printed.contains(SECRET), "{printed}");
        let run = with("run.trace_level = env('TOKEN')").run("check");
        assert!(run.status == 1 && !run.stderr.contains(SECRET), "{}", run.stderr);
    }
    let listed = "environment.A = env(['OTHER', 'TOKEN'])\nplacement_period = env('THREADS', 1)";
    assert!(with_secret(profile(listed)).run("explain").stdout.contains("\"THREADS\") = \"2\""));
}

#[test]
fn an_unrelated_file_changes_no_error_and_no_mode() {
    let source = "[profile.p]\nenvironment.MODE = if env('TOKEN') == '' then 'a' else 'b'\n\
        [profile.q]\nrun.trace_level = env('TOKEN')";
    let case = with_secret(case(source))
        .file("other.tfsession", "[profile.other]\nenvironment.T = env('TOKEN')");
    let built = |path: &str, folder: &str| {
        let run = case.run(&format!("build {path} -o {folder} --format env --message-format json"));
        (run.stderr, fs::metadata(case.path(folder).join("p.env")).unwrap().mode())
    };
    assert_eq!(built(SOURCE, "alone"), built(".", "together"));
}

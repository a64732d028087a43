//! Several files in one run: every profile that is asked for ends with an output or an error.

use std::fs;

use crate::support::{Case, SOURCE, case, profile};

const LEADER: &str = "experimental.collective_group_leader = '/job:worker'";

fn problems(case: &Case, arguments: &str) -> Vec<String> {
    case.run(&format!("{arguments} --message-format json")).problems()
}

#[test]
fn an_error_is_not_merged_into_another_files_warning() {
    let importer =
        |it| format!("import = 'base.tfsession'\n[profile.{it}]\nextends = 'b'\nconsumer = '{it}'");
    let case = Case::empty()
        .file("base.tfsession", format!("[profile.b]\nabstract = true\n{LEADER}"))
        .file("a.tfsession", importer("remote"))
        .file("b.tfsession", importer("server"));
    let found = case.run("build . --message-format json").diagnostics();
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it["severity"])), ["warning", "error"]);
    assert!(case.path("a.out").exists() && !case.path("b.out").exists());
}

#[test]
fn a_variable_that_another_file_reads_stops_nothing() {
    let case = Case::empty()
        .file("lib.tfsession", "[vars]\nn = 1")
        .file(
            "a.tfsession",
            "import = 'lib.tfsession'\n[profile.a]\nplacement_period = vars.n\nallow = 'no-effect'",
        )
        .file("b.tfsession", "import = 'lib.tfsession'\n[profile.b]");
    assert_eq!(problems(&case, "build . --deny-warnings"), [""; 0]);
    assert!(case.path("b.out/b.config.pb").exists());
    assert_eq!(problems(&case, "check b.tfsession"), ["2:unused-variable"]);
}

#[test]
fn a_fault_in_another_profile_hides_no_error() {
    let case = case(
        "[profile.other]\nvars = unset\n[profile.p]\nextends = 'nope'\n[profile.q]\nplacement_period = vars.typo",
    );
    assert_eq!(problems(&case, "build -p p"), ["4:unknown-profile"]);
    assert_eq!(problems(&case, "show -p q"), ["6:unknown-variable"]);
    assert_eq!(problems(&case, "build -p missing"), ["null:unknown-profile"]);
}

#[test]
fn a_fault_in_an_imported_profile_counts_only_where_that_profile_is_used() {
    let case = case("import = 'lib.tfsession'\n[profile.p]")
        .file("lib.tfsession", "[profile.broken]\nabstract = true\nnope = 1")
        .file("heir.tfsession", "import = 'lib.tfsession'\n[profile.q]\nextends = 'broken'");
    assert_eq!(problems(&case, "build case.tfsession"), [""; 0]);
    for path in ["lib.tfsession", "heir.tfsession", "."] {
        assert_eq!(problems(&case, &format!("build {path}")), ["3:unknown-key"]);
    }
}

#[test]
fn a_long_comment_changes_nothing() {
    for length in [0, 100_000] {
        let comment = "x".repeat(length);
        let case = profile(&format!(
            "# {comment}\n[profile.other]\nvars = unset\n[profile.p if true]\nallow_soft_placement = true"
        ));
        assert_eq!(case.config(), "allow_soft_placement: true");
    }
}

#[test]
fn a_profile_is_the_same_however_its_sections_are_spread() {
    let padding = format!("# {}\n[profile.other]\n", "x".repeat(100_000));
    for (first, second) in [
        (
            "[profile.p]\nallow_soft_placement = true",
            "[profile.p.gpu_options]\nallow_growth = true",
        ),
        (
            "[profile.p if true]\nallow_soft_placement = true",
            "['profile'.p]\ngpu_options.allow_growth = true",
        ),
        (
            "[profile]\np.allow_soft_placement = true",
            "[profile.p.gpu_options]\nallow_growth = true",
        ),
    ] {
        for between in ["", "[profile.other]\n", &padding] {
            let config = case(&format!("{first}\n{between}{second}")).config();
            assert_eq!(config, "gpu_options { allow_growth: true } allow_soft_placement: true");
        }
    }
    assert_eq!(profile(&format!("{padding}[profile.p]")).problems(), ["4:duplicate-key"]);
    assert_eq!(case(&format!("profile = {{}}\n{padding}")).problems(), ["3:duplicate-key"]);
}

#[test]
fn an_imported_profile_is_built_for_each_file_that_has_it() {
    let region = |n| format!("import = 'base.tfsession'\nvars.n = {n}");
    let case = Case::empty()
        .file("base.tfsession", "vars.n = 1\n[profile.serve]\noperation_timeout_in_ms = vars.n")
        .file("eu.tfsession", region(1))
        .file("us.tfsession", region(3));
    assert_eq!(problems(&case, "build eu.tfsession us.tfsession -p serve"), [""; 0]);
    assert_eq!(case.read("us.out/serve.config.pb"), [0x58, 3]);
    assert_eq!(problems(&case, "build base.tfsession eu.tfsession -p serve -o same"), [""; 0]);
    assert_eq!(problems(&case, "build . -p serve -o differs"), ["null:output-conflict"]);
    assert!(case.path("same").exists() && !case.path("differs").exists());
}

#[test]
fn a_misspelt_set_writes_nothing() {
    let source = "vars.workers = 1\n[profile.p]\noperation_timeout_in_ms = vars.workers";
    let case = Case::empty().file("a.tfsession", source).file("b.tfsession", source);
    assert_eq!(problems(&case, "build . --set wrokers=8"), ["null:unknown-variable"]);
    assert!(!case.path("a.out").exists() && !case.path("b.out").exists());
}

#[test]
fn a_positive_amount_never_rounds_to_zero() {
    for (line, code) in [
        ("operation_timeout_in_ms = 0.0004ms", "out-of-range"),
        ("gpu_options.per_process_gpu_memory_fraction = 1e-400", "out-of-range"),
        ("gpu_options.experimental.gpu_host_mem_limit_in_mb = 1e-60", "out-of-range"),
        ("graph_options.rewrite_options.meta_optimizer_timeout_ms = 1us / 2", "computed-zero"),
    ] {
        assert_eq!(profile(line).problems(), [format!("2:{code}")], "{line}");
    }
    let from_outside = profile("operation_timeout_in_ms = env('T', 1s)").env("T", "0.0004ms");
    assert_eq!(from_outside.problems(), ["2:invalid-environment"]);
}

#[test]
fn a_variable_that_changes_its_kind_is_warned_of() {
    let with = |first: &str, then: &str, key: &str| {
        let base = format!("vars.v = {first}\n[profile.base]\nabstract = true\n{key} = vars.v");
        let child =
            format!("import = 'base.tfsession'\nvars.v = {then}\n[profile.p]\nextends = 'base'");
        case(&child).file("base.tfsession", base).on("workstation").problems()
    };
    assert_eq!(with("2s", "5", "run.timeout_in_ms"), ["2:variable-changes-kind"]);
    assert_eq!(with("env('T', 5)", "2s", "run.timeout_in_ms"), ["2:variable-changes-kind"]);
    assert_eq!(with("1GiB", "1%", "gpu_memory"), [""; 0]);
    assert_eq!(with("'cpu'", "gpus.take(1)", "devices"), [""; 0]);
}

#[test]
fn two_profiles_cannot_declare_one_go_name() {
    let case = case("[profile.gpu1]\n[profile.gpu-1]\n[profile.gpua]\n[profile.gpu-a]");
    assert_eq!(problems(&case, "build --format go"), ["null:output-conflict"]);
    assert_eq!(fs::read_dir(case.path("case.out")).unwrap().count(), 2);
}

#[test]
fn check_notices_the_outputs_of_a_source_that_is_gone() {
    let case = profile("").file(".gitignore", "*.out");
    case.run("build");
    fs::rename(case.path(SOURCE), case.path("new.tfsession")).unwrap();
    case.run("build");
    for arguments in ["build --check", "build . --check"] {
        assert!(
            case.run(arguments).stderr.contains("`case.out/p.config.pb` belongs to no profile")
        );
    }
    assert_eq!(problems(&case, "build new.tfsession --check"), [""; 0]);
}

#[test]
fn check_leaves_the_users_own_files_alone() {
    let own = [".env", "prod.env", "user_profile.py", "jest.config.json", "c.flags"];
    let case = own.iter().fold(profile(""), |case, name| case.file(name, "{\"A\": 1}"));
    let build = "build -o . --format env --format python --format json --format serving-flags";
    case.run(build);
    assert_eq!(problems(&case, &format!("{build} --check")), [""; 0]);
    case.write(SOURCE, "");
    assert_eq!(problems(&case, &format!("{build} --check")).len(), 5);
}

#[test]
fn check_takes_a_message_for_an_output_only_in_the_bytes_that_build_writes() {
    let case = profile("gpu_options.per_process_gpu_memory_fraction = 0.1\nrun.timeout_in_ms = 1s")
        .file("case.out/mine.config.pbtxt", "# Mine\nallow_soft_placement: true\n")
        .file("case.out/app.config.json", "{\"allowSoftPlacement\": true}");
    let formats = ["binary", "text", "json", "hex", "base64", "ints"];
    let build = format!("build --format {}", formats.join(" --format "));
    case.run(&build);
    assert_eq!(problems(&case, &format!("{build} --check")), [""; 0]);
    case.write(SOURCE, "");
    assert_eq!(problems(&case, &format!("{build} --check")).len(), 2 * formats.len());
}

#[test]
fn control_characters_are_escaped_in_every_result() {
    let case = profile("experimental.session_metadata.name = \"a\\u009b2J\"\n[profile.q]");
    case.run("show -p p --format binary -o p.pb");
    for arguments in ["show -p p --format json", "explain -p p", "diff -p p -p q", "import p.pb"] {
        assert!(case.run(arguments).one_line().contains("a\\u009b2J"), "{arguments}");
    }
}

#[test]
fn control_characters_are_escaped_in_a_refused_argument() {
    let case = profile("").env("CLICOLOR_FORCE", "1");
    for arguments in ["show a b\x1b[2J", "show --format b\x1b[2J", "b\x1b[2J"] {
        let run = case.run(arguments);
        assert!(run.status == 2 && run.stderr.contains(r"b\u{1b}[2J"), "{}", run.stderr);
        assert!(!run.stderr.contains("\x1b[2J"));
    }
}

#[test]
fn a_file_of_passwords_is_not_quoted_for_one_line_that_resembles_ours() {
    for line in [
        "PROFILE=prod",
        "profile=prod",
        "vars=a",
        "IMPORT='a'",
        "CPU=4",
        "cpu=4",
        "tensorflow==2.15",
    ] {
        let case = case("import = '.env'").file(".env", format!("{line}\nPASSWORD=hunter2!x\n"));
        for arguments in ["check", "devices --machine .env"] {
            let printed = case.run(arguments).stderr;
            assert!(printed.contains("` is not a ") && !printed.contains("hunter2"), "{printed}");
        }
    }
}

#[cfg(unix)]
mod links_and_pipes {
    use super::*;
    use crate::safety::{link, pipe};

    #[test]
    fn a_file_reached_by_two_paths_means_one_thing() {
        let case = Case::empty()
            .file("real/shared.tfsession", "import = 'n.tfsession'\n[profile.p]\nmachines = 'm.toml'\nintra_op_parallelism_threads = vars.n * cpu.count // 8")
            .file("real/n.tfsession", "vars.n = 2")
            .file("real/m.toml", "cpu.count = 8")
            .file("n.tfsession", "vars.n = 4");
        link(&case, "shared.tfsession", "real/shared.tfsession");
        assert_eq!(problems(&case, "build shared.tfsession"), [""; 0]);
        assert_eq!(case.read("shared.out/m/p.config.pb"), [0x10, 2]);
    }

    #[test]
    fn an_import_or_machine_that_is_a_pipe_is_refused() {
        for source in ["import = 'pipe.in'", "[profile.p]\nmachines = 'pipe.in'"] {
            let case = case(source);
            pipe(&case, "pipe.in");
            assert!(case.run("check").stderr.contains("it is not a regular file"));
        }
    }

    #[test]
    fn a_file_that_is_not_ours_is_named_and_not_quoted() {
        let case = case("import = 'keys'\n[profile.p]\nmachines = 'keys'")
            .file("keys", b"KEY=hunter2\xff\n");
        link(&case, "link.tfsession", "keys");
        for arguments in ["check .", "fmt . --check", "devices --machine keys"] {
            let run = case.run(arguments);
            assert_eq!(run.status, 1);
            assert!(
                run.stderr.contains("` is not a ")
                    && !(run.stderr + &run.stdout).contains("hunter2")
            );
        }
    }

    #[test]
    fn the_default_output_folder_cannot_be_a_link() {
        let case = profile("").file("elsewhere/file", "");
        link(&case, "case.out", "elsewhere");
        assert_eq!(problems(&case, "build"), ["null:unwritable-file"]);
        assert_eq!(problems(&case, "build -o case.out"), [""; 0]);
    }
}

#[test]
fn the_library_gives_codes_places_and_the_environment() {
    let case = profile("environment.TOKEN = 'text'\nvars.unread = 1\n[profile.q]\nnope = 1");
    let load = |name| tfsession::Loader::new(case.path(SOURCE)).profile(name).load();
    let loaded = load("p").unwrap();
    assert_eq!(loaded.environment, [("TOKEN".to_owned(), "text".to_owned())]);
    assert_eq!((loaded.diagnostics[0].code, loaded.warnings.len()), ("unused-variable", 1));
    let error = load("q").unwrap_err();
    let [found] = error.diagnostics() else { panic!("{error}") };
    let label = &found.labels[0];
    assert_eq!(
        (found.code, &label.file, label.line, label.column),
        ("unknown-key", &case.path(SOURCE), 5, 1)
    );
}

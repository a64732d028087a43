//! `build`, `build --check`, `check` and `show -o`: what is written, where, and what is left alone.

use std::fs;
use std::process::Stdio;

use crate::support::{Case, SOURCE, case, profile};

const TWO: &str = "[profile.a]\nallow_soft_placement = true\nrun.timeout_in_ms = 1s\n[profile.b]\nintra_op_parallelism_threads = cpu.cores\n";

#[test]
fn each_profile_gets_both_files_and_the_summary_says_what_they_depend_on() {
    let case = case(TWO);
    snapshot!(case.transcript("build --machine laptop.toml"));
    assert_eq!(case.files_in("case.out"), ["a.config.pb", "a.run.pb", "b.config.pb", "b.run.pb"]);
    assert_eq!(
        (case.read("case.out/a.config.pb"), case.read("case.out/a.run.pb")),
        (vec![0x38, 1], vec![0x10, 0xe8, 7])
    );
}

#[test]
fn a_profile_with_errors_keeps_its_outputs_while_the_others_are_written() {
    let case = case(TWO);
    case.run("build --machine laptop.toml");
    case.write(SOURCE, TWO.replace("true", "7").replace("cpu.cores", "3"));
    assert_eq!(case.run("build").status, 1);
    assert_eq!(
        (case.read("case.out/a.config.pb"), case.read("case.out/b.config.pb")),
        (vec![0x38, 1], vec![0x10, 3])
    );

    case.write(SOURCE, TWO.replace("true", "= ="));
    assert_eq!(case.run("build --machine laptop.toml").status, 1);
    assert_eq!(case.read("case.out/b.config.pb"), [0x10, 3], "a syntax error writes nothing");
}

#[cfg(unix)]
#[test]
fn an_unchanged_file_is_not_replaced_and_a_changed_one_keeps_its_permissions() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let case = case(TWO);
    let metadata = |name: &str| fs::metadata(case.path(name)).unwrap();
    case.run("build");
    case.write("ordinary", "");
    assert_eq!(metadata("case.out/a.config.pb").mode(), metadata("ordinary").mode());
    fs::set_permissions(case.path("case.out/a.run.pb"), fs::Permissions::from_mode(0o640)).unwrap();
    let before = metadata("case.out/a.config.pb").ino();
    case.write(SOURCE, TWO.replace("1s", "2s"));
    case.run("build");
    assert_eq!(metadata("case.out/a.config.pb").ino(), before);
    assert_eq!(metadata("case.out/a.run.pb").mode() & 0o777, 0o640);
}

#[test]
fn declared_machines_each_get_a_folder_unless_one_is_named() {
    let case = Case::empty().file("sub/a.tfsession", "[profile.p]\nmachines = ['../pod.toml', '../laptop.toml']\nintra_op_parallelism_threads = cpu.count");
    case.run("build sub --format hex");
    assert_eq!(
        case.files_in("sub/a.out"),
        ["laptop/p.config.hex", "laptop/p.run.hex", "pod/p.config.hex", "pod/p.run.hex"]
    );
    assert_eq!(case.read_text("sub/a.out/pod/p.config.hex"), "1003\n");
    case.run("build sub --machine node.toml -o flat");
    assert_eq!(case.read("flat/p.config.pb"), [0x10, 96]);
}

#[test]
fn a_folder_is_searched_without_what_git_ignores() {
    let case = Case::empty()
        .file(".gitignore", "vendor/")
        .file("vendor/broken.tfsession", "nonsense")
        .file("base.tfsession", "[vars]\nn = 1\n[profile.base]\nabstract = true")
        .file(
            "x/a.tfsession",
            "import = '../base.tfsession'\n[profile.a]\nintra_op_parallelism_threads = vars.n",
        )
        .file("x/b.tfsession", "[profile.b]");
    let run = case.run("build . -o out --deny-warnings");
    assert_eq!((run.status, case.files_in("out").len()), (0, 4), "{}", run.stderr);
    assert_eq!(
        case.run("build . -p a --set n=2 -o out").status,
        0,
        "a name needs to be in only one file"
    );
    assert_eq!(case.read("out/a.config.pb"), [0x10, 2]);
    assert_eq!(case.run("check . -p c --message-format json").problems(), ["null:unknown-profile"]);
}

#[test]
fn a_fault_in_a_shared_import_is_reported_once() {
    let importer = |name| format!("import = 'base.tfsession'\n[profile.{name}]\nextends = 'base'");
    let case = Case::empty()
        .file("base.tfsession", "[profile.base]\nnope = 1")
        .file("a.tfsession", importer("a"))
        .file("b.tfsession", importer("b"));
    assert_eq!(case.run("check . --message-format json").problems(), ["2:unknown-key"]);
}

#[test]
fn two_outputs_never_share_a_path() {
    let case = Case::empty()
        .file("a.tfsession", "[profile.same]\n[profile.other]")
        .file("b.tfsession", "[profile.SAME]");
    snapshot!(case.transcript("build . -o out"));
    assert_eq!(case.files_in("out"), ["other.config.pb", "other.run.pb"]);
}

#[test]
fn check_finds_missing_changed_and_stray_outputs_and_writes_nothing() {
    let case = case(TWO);
    let build = "build --machine laptop.toml --format binary --format text";
    case.run(build);
    assert_eq!(case.run(&format!("{build} --check")).status, 0);
    case.write(SOURCE, TWO.replace("cpu.cores", "2\ngpu_options.allow_growth = true"));
    fs::rename(case.path("case.out/a.run.pb"), case.path("case.out/old.run.pb")).unwrap();
    case.write("case.out/README.md", "not an output");
    case.write("case.out/mine.flags", "");
    let before = case.files_in("case.out");
    snapshot!(case.run(&format!("{build} --check")).stderr);
    assert_eq!(
        (case.files_in("case.out"), case.read("case.out/b.config.pb")),
        (before, vec![0x10, 6])
    );
}

#[test]
fn an_output_that_cannot_be_written_is_an_error_that_leaves_no_temporary_file() {
    let case = profile("allow_soft_placement = true").file("case.out/p.run.pb/in-the-way", "");
    let run = case.run("build --message-format json");
    assert_eq!(run.problems(), ["null:unwritable-file"]);
    assert_eq!(case.files_in("case.out"), ["p.run.pb/in-the-way"]);
}

#[test]
fn builds_at_the_same_time_leave_whole_files() {
    let case = case("vars.name = ''\n[profile.p]\nexperimental.session_metadata.name = vars.name");
    let start = |letter: &str| {
        case.command(&format!("build --set name={}", letter.repeat(50_000)))
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut build in ["a", "b", "c", "d"].map(start) {
        assert!(build.wait().unwrap().success());
    }
    let bytes = case.read("case.out/p.config.pb");
    assert!(
        bytes.len() > 50_000
            && bytes[bytes.len() - 50_000..].iter().all(|byte| Some(byte) == bytes.last())
    );
    assert_eq!(case.files_in("case.out").len(), 2);
}

#[test]
fn show_writes_a_file_but_never_over_an_input() {
    let case = profile("allow_soft_placement = true");
    assert_eq!(case.show("--format binary -o new/p.pb").status, 0);
    assert_eq!(case.read("new/p.pb"), [0x38, 1]);
    for input in [SOURCE, "laptop.toml"] {
        let before = case.read(input);
        assert_eq!((case.show(&format!("-o {input}")).status, case.read(input)), (1, before));
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let case = profile(&format!("experimental.session_metadata.name = '{}'", "x".repeat(200_000)));
    let mut child =
        case.command("show").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn wrong_usage_has_status_2() {
    for arguments in ["", "show --format pdf", "show --set n", "diff -p p"] {
        assert_eq!(profile("").run(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn check_shows_the_fields_that_differ_in_every_form_of_one_message() {
    let case = profile("vars.n = 2\nintra_op_parallelism_threads = vars.n");
    for format in ["json", "hex", "base64", "ints"] {
        case.run(&format!("build --machine laptop.toml --format {format}"));
        let run =
            case.run(&format!("build --machine laptop.toml --format {format} --check --set n=3"));
        assert!(run.stderr.contains("intra_op_parallelism_threads: 2 → 3"), "{}", run.stderr);
    }
}

/// A limit on file size fails a write as a full disk does or, with its signal, kills in mid-write.
#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_halfway_leaves_the_old_outputs() {
    let source = |name: &str| format!("[profile.p]\nexperimental.session_metadata.name = '{name}'");
    let case = case(&source("old"));
    case.run("build");
    let old = case.read("case.out/p.config.pb");
    case.write(SOURCE, source(&"x".repeat(100_000)));
    for (signal, status) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("{signal}; ulimit -f 8; exec \"$0\" build"),
            env!("CARGO_BIN_EXE_tfsession"),
        ]);
        assert_eq!(shell.current_dir(case.path("")).output().unwrap().status.code(), status);
        assert_eq!(case.read("case.out/p.config.pb"), old);
    }
    assert_eq!(case.run("build").status, 0);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_paths_are_only_paths() {
    use std::os::unix::ffi::OsStrExt;
    for name in [
        &b"with space"[..],
        "é 模型".as_bytes(),
        b"-dash",
        b"new\nline",
        b"$(x);'",
        b"a.b.c",
        b"\xff",
    ] {
        let case = Case::empty();
        let name = std::ffi::OsStr::from_bytes(name);
        let stem = case.path("").join(name).join(name);
        fs::create_dir(stem.parent().unwrap()).unwrap();
        fs::write(
            stem.with_added_extension("tfsession"),
            "import = '../lib.tfsession'\n[profile.p]\nextends = 'lib'",
        )
        .unwrap();
        case.write("lib.tfsession", "[profile.lib]\nallow_soft_placement = true");
        assert_eq!(case.run("build .").status, 0, "{name:?}");
        assert_eq!(
            fs::read(stem.with_added_extension("out").join("p.config.pb")).unwrap(),
            [0x38, 1]
        );
    }
}

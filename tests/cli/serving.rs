//! What TF Serving is given: by release, and under `exec --serving`.

use crate::support::{Case, case};

const ON_CPU: &str = "graph_options.optimizer_options.cpu_global_jit = true";
const LEVEL: &str = "graph_options.optimizer_options.global_jit_level = ON_1";
const THREADS: &str = "intra_op_parallelism_threads = 2\ninter_op_parallelism_threads = 2";

fn serving(release: &str, lines: &str) -> Case {
    case(&format!("tensorflow = '{release}'\n[profile.p]\nconsumer = 'serving'\n{lines}"))
}

#[test]
fn flags_follow_the_release() {
    const CPU_FLAG: &str = "--xla_cpu_compilation_enabled=true";
    let both = format!("{CPU_FLAG} --xla_gpu_compilation_enabled=true");
    for (release, lines, expected) in [
        ("1.12", THREADS, "--tensorflow_session_parallelism=2"),
        (
            "1.13",
            THREADS,
            "--tensorflow_intra_op_parallelism=2 --tensorflow_inter_op_parallelism=2",
        ),
        ("2.4", LEVEL, ""),
        ("2.17", LEVEL, CPU_FLAG),
        ("2.18", LEVEL, &both),
        ("2.18", &format!("{ON_CPU}\ndevices = 'cpu'"), CPU_FLAG),
        ("2.17", "environment.TF_XLA_FLAGS = '--tf_xla_auto_jit=2'", CPU_FLAG),
        ("2.17", "environment.TF_XLA_FLAGS = '--tf_xla_auto_jit=-1'", ""),
        ("2.17", "graph_options.optimizer_options.global_jit_level = OFF", ""),
    ] {
        let show = serving(release, lines).on("node").show("--format serving-flags");
        assert_eq!(show.one_line(), expected, "{release}: {lines}");
    }
    let unequal = serving("1.12", "intra_op_parallelism_threads = 2");
    let show = unequal.show("--format serving-flags --message-format json");
    assert_eq!(show.problems(), ["4:format-cannot-hold"]);
}

#[test]
fn a_platform_file_has_only_the_fields_of_its_release() {
    for (release, has_it) in [("1.14", false), ("1.15", true)] {
        let file = serving(release, "").show("--format serving-platform").stdout;
        assert_eq!(file.contains("remove_unused_fields_from_bundle_metagraph: true"), has_it);
    }
}

#[cfg(target_os = "linux")]
mod exec {
    use super::*;
    use crate::support::profile;

    /// Prints its arguments, the mask and its session file, which it reads in another process.
    const SERVER: &str = r#"sh -c 'echo "$@" mask=$CUDA_VISIBLE_DEVICES; for a; do
        case $a in --tensorflow_session_config_file=*) cat "${a#*=}";; esac; done' server"#;

    fn exec(case: &Case, flags: &str) -> crate::support::Run {
        case.run(&format!(
            "exec --serving --machine workstation.toml --message-format json -- {SERVER} {flags}"
        ))
    }

    #[test]
    fn the_session_file_is_numbered_for_the_mask_and_needs_no_folder() {
        let lines = "devices = 2\nintra_op_parallelism_threads = 2\nallow_soft_placement = true";
        let run = exec(&profile(lines).env("TMPDIR", "/nowhere"), "--port=8500");
        assert_eq!(run.problems(), [""; 0]);
        let (command, file) = run.stdout.split_once('\n').unwrap();
        let [own, session, threads, mask] = *command.split(' ').collect::<Vec<_>>() else {
            panic!("{command}")
        };
        assert_eq!((own, threads), ("--port=8500", "--tensorflow_intra_op_parallelism=2"));
        assert!(session.starts_with("--tensorflow_session_config_file=") && mask.contains("=GPU-"));
        assert!(file.contains("visible_device_list: \"0\"") && file.contains("placement: true"));
    }

    #[test]
    fn there_is_no_file_that_the_server_could_not_read() {
        assert_eq!(exec(&profile(""), "").stdout, "mask=\n");
        let old = exec(&serving("2.7", "intra_op_parallelism_threads = 2"), "");
        assert_eq!(old.stdout, "--tensorflow_intra_op_parallelism=2 mask=\n");
        let lost = exec(&serving("2.7", "allow_soft_placement = true"), "");
        assert_eq!((lost.problems(), &*lost.stdout), (vec!["4:serving-too-old".to_owned()], ""));
    }

    #[test]
    fn any_profile_is_judged_as_the_server_takes_it() {
        let run = exec(&profile("run.timeout_in_ms = 1s"), "");
        assert_eq!(run.problems(), ["2:ignored-by-consumer"]);
    }

    #[test]
    fn a_shell_that_would_lose_the_flags_is_refused() {
        let case = profile("intra_op_parallelism_threads = 2");
        for (command, printed) in [
            ("sh -c 'echo serve'", ""),
            (r#"env /bin/sh -ec 'echo "$@"'"#, ""),
            (r#"sh -ec 'echo "$2"; : "$@"' sh"#, "--tensorflow_intra_op_parallelism=2\n"),
        ] {
            let run = case.run(&format!("exec --serving -- {command}"));
            assert_eq!((run.status, &*run.stdout), (printed.is_empty().into(), printed));
        }
    }

    #[test]
    fn a_switch_with_no_value_is_the_one_that_the_profile_needs() {
        let case = profile("graph_options.optimizer_options.global_jit_level = ON_1");
        assert_eq!(exec(&case, "--xla_cpu_compilation_enabled").problems(), [""; 0]);
        assert_eq!(exec(&case, "--xla_cpu_compilation_enabled=false").status, 1);
    }

    #[test]
    fn a_flag_that_would_undo_the_profile_is_refused() {
        let case = profile("intra_op_parallelism_threads = 2");
        for (flag, is_refused) in [
            ("--tensorflow_intra_op_parallelism=8", true),
            ("--tensorflow_session_parallelism=8", true),
            ("--tensorflow_session_config_file=mine.pbtxt", true),
            ("--platform_config_file=mine.pbtxt", true),
            ("--platform_config_file=", false),
            ("--tensorflow_intra_op_parallelism=2", false),
            ("--tensorflow_inter_op_parallelism=8", false),
        ] {
            let run = exec(&case, flag);
            let expected = if is_refused { "null:flag-conflict" } else { "" };
            assert_eq!(run.problems().join(" "), expected, "{flag}");
            assert_eq!(run.stdout.is_empty(), is_refused, "{flag}");
        }
    }
}

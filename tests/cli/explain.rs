//! `explain` and `diff`.

use crate::support::{Case, case};

fn service() -> Case {
    case(
        "[vars]\nworkers = env(\"WORKERS\", 1)\n\n\
         [profile.base]\nabstract = true\nintra_op_parallelism_threads = max(1, cpu.cores // vars.workers)\n\
         inter_op_parallelism_threads = 1\nrun.timeout_in_ms = 1s\ngraph_options.rewrite_options.optimizers = [\"pruning\"]\n\n\
         [profile.p]\nextends = \"base\"\ndevices = gpus.where(free >= 8GiB).sort(-free).take(1) or \"cpu\"\n\
         gpu_memory = 25%\ngraph_options.rewrite_options.optimizers += [\"constfold\"]\n\n\
         [profile.p if devices.any(compute >= 8)]\ninter_op_parallelism_threads = 2\n\n\
         [profile.p if cpu.count > 64]\ninter_op_parallelism_threads = 4\n\n\
         [profile.debug]\nextends = \"p\"\nrun.timeout_in_ms = unset\nenvironment.OMP_NUM_THREADS = 1",
    )
}

#[test]
fn explain_shows_all_that_had_a_part_in_each_value() {
    snapshot!(
        service().env("WORKERS", "2").transcript("explain -p debug --machine workstation.toml")
    );
}

#[test]
fn explain_takes_a_key_without_a_file() {
    let run = service()
        .run("explain -p p vars.workers --set workers=3 --machine laptop.toml --format json");
    let json: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let [setting] = &json["settings"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(
        (&setting["value"], &setting["definitions"][0]["role"]),
        (&"3".into(), &"overridden".into())
    );
    assert!(
        service()
            .run("explain -p p allow_growth --machine laptop.toml")
            .stdout
            .starts_with("gpu_options.allow_growth = unset")
    );
    assert!(
        service()
            .run("explain -p p devcies --machine laptop.toml")
            .stderr
            .contains("did you mean `devices`?")
    );
}

#[test]
fn diff_compares_profiles_machines_and_compiled_files() {
    let case = service();
    case.run("build -p p --machine laptop.toml -o old");
    let commands = [
        "diff -p p -p debug --machine laptop.toml",
        "diff -p p --machine laptop.toml --machine workstation.toml",
        "diff -p p --machine pod.toml --against old/p.config.pb",
        "diff -p p --machine pod.toml --against old/p.run.pb",
        "diff -p debug --machine pod.toml --against old/p.run.pb --format json",
    ];
    snapshot!(
        commands
            .map(|command| format!("──── tfsession {command}\n{}", case.run(command).stdout))
            .concat()
    );
}

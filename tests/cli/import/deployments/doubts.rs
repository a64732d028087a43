//! Where the profile may differ from what the program got, the user is told.

use super::*;

#[test]
fn what_the_program_may_not_get_is_a_warning() {
    assert_reads(
        "run.sh",
        &[
            (
                "export TF_NUM_INTRAOP_THREADS=4\nexport OMP_NUM_THREADS = 2",
                "intra = 4; (not-imported)",
            ),
            (
                "export TF_NUM_INTRAOP_THREADS=4\nserve \\\n # --port=1 \\\n --tensorflow_inter_op_parallelism=2",
                "intra = 4; (not-imported)",
            ),
            ("#!/bin/sh\nTF_NUM_INTRAOP_THREADS=4\npython train.py", "intra = 4; (suspect-code)"),
            (
                "if [ -n \"$SMALL\" ]; then export TF_NUM_INTRAOP_THREADS=4; fi",
                "intra = 4; (suspect-code)",
            ),
            (
                "export TF_NUM_INTRAOP_THREADS=4; run; unset TF_NUM_INTRAOP_THREADS",
                "intra = 4; (suspect-code)",
            ),
            (
                "export TF_NUM_INTRAOP_THREADS=4\nmake OMP_NUM_THREADS=2",
                "intra = 4; (not-imported)",
            ),
        ],
    );
    assert_refusals(
        "",
        &[
            ("export OMP_NUM_THREADS=$1", "not known until the file is run"),
            ("export OMP_NUM_THREADS=$(cat cpus)", "not known until the file is run"),
            ("export OMP_NUM_THREADS=\"4\nrun", "shell's syntax"),
        ],
    );
}

#[test]
fn a_variable_that_cannot_be_followed_is_not_guessed() {
    for script in [
        "export TF_NUM_INTRAOP_THREADS=$N; run; N=8",
        "M=$N; N=8; export TF_NUM_INTRAOP_THREADS=$M",
        "N=4; export TF_NUM_INTRAOP_THREADS=$N; N=8",
        "N=$1; export TF_NUM_INTRAOP_THREADS=$N",
        "N=4; read -r N; export TF_NUM_INTRAOP_THREADS=$N",
        "N=4; let N*=2; export TF_NUM_INTRAOP_THREADS=$N",
        "N=4; ((N++)); export TF_NUM_INTRAOP_THREADS=$N",
        "N=4; ((N *= 2)); export TF_NUM_INTRAOP_THREADS=$N",
        "for N in 1 2; do TF_NUM_INTRAOP_THREADS=$N run; done",
    ] {
        let script = format!("#!/bin/bash\n{script}");
        assert_eq!(read("run.sh", &script), r#"intra = int(env("N")); (suspect-code)"#, "{script}");
    }
    assert_reads(
        "run.sh",
        &[
            ("start() { TF_NUM_INTRAOP_THREADS=$N run; }\nN=4\nstart", "intra = 4"),
            ("N=4\n[ $N = 4 ] || exit\nexport TF_NUM_INTRAOP_THREADS=$N", "intra = 4"),
        ],
    );
    assert_refusals("", &[("export OMP_NUM_THREADS=$((010 + 1))", "not known")]);
}

#[test]
fn a_setting_for_only_some_runs_or_some_commands_is_a_warning() {
    assert_reads(
        "run.sh",
        &[
            ("nvidia-smi || export TF_NUM_INTRAOP_THREADS=4", "intra = 4; (suspect-code)"),
            ("lscpu | grep -q avx && export TF_NUM_INTRAOP_THREADS=4", "intra = 4; (suspect-code)"),
            ("cd test && TF_NUM_INTRAOP_THREADS=4 run || exit", "intra = 4"),
            ("TF_NUM_INTRAOP_THREADS=4 prepare\nTF_NUM_INTRAOP_THREADS=4 train", "intra = 4"),
            (
                "TF_NUM_INTRAOP_THREADS=4 prepare\nTF_NUM_INTEROP_THREADS=2 train",
                "intra = 4; inter = 2; (suspect-code)",
            ),
        ],
    );
}

#[test]
fn a_setting_that_no_reader_takes_is_named() {
    let (script, image, pod) = (
        "#!/bin/sh\nexport TF_NUM_INTRAOP_THREADS=4\n",
        "FROM a\nENV TF_NUM_INTRAOP_THREADS=4\n",
        "kind: Pod\nenv:\n- {name: TF_NUM_INTRAOP_THREADS, value: 4}\n",
    );
    for (name, start, rest) in [
        ("run.sh", script, "mpirun -genv OMP_NUM_THREADS 4 run"),
        ("run.sh", script, "export OMP_NUM_THREADS := 4"),
        ("run.sh", script, "unset CUDA_VISIBLE_DEVICES"),
        ("run.sh", script, "serve -tensorflow_inter_op_parallelism=2"),
        ("run.sh", script, "serve --xla_cpu_compilation_enabled"),
        ("run.sh", script, "python -m train --per_process_gpu_memory_fraction=0.5"),
        ("run.sh", script, "source $HOME/prod.env; . venv/bin/activate"),
        ("run.sh", script, "docker run --env-file prod image"),
        ("Dockerfile", image, "RUN export OMP_NUM_THREADS=4"),
        ("Dockerfile", image, "ONBUILD ENV OMP_NUM_THREADS=4"),
        ("Dockerfile", image, "ENTRYPOINT serve\nCMD [\"--tensorflow_inter_op_parallelism=2\"]"),
        (
            "Dockerfile",
            "FROM a AS b\nENV TF_NUM_INTRAOP_THREADS=4\n",
            "CMD [\"--tensorflow_inter_op_parallelism=2\"]\nFROM b\nENTRYPOINT [\"serve\"]",
        ),
        ("pod.yaml", pod, "- {name: OMP_NUM_THREADS, values: 4}"),
        ("pod.yaml", pod, "envFrom: [{configMapRef: {name: a}}]"),
        ("pod.yaml", pod, "initContainers: [{env: [{name: OMP_NUM_THREADS, value: 1}]}]"),
        ("pod.yaml", pod, "livenessProbe: {exec: {command: [sh, -c, 'OMP_NUM_THREADS=1 ping']}}"),
    ] {
        assert_eq!(read(name, &format!("{start}{rest}")), "intra = 4; (not-imported)", "{rest}");
    }
    let quiet = "# OMP_NUM_THREADS\necho ${OMP_NUM_THREADS} $KMP_AFFINITY # XLA_FLAGS";
    assert_eq!(read("run.sh", &format!("{script}{quiet}")), "intra = 4");
}

#[test]
fn a_flag_is_the_servers_only_where_something_shows_it() {
    let fraction = "consumer = \"serving\"; gpu_options.per_process_gpu_memory_fraction = 50%";
    for (program, warning) in [("./detect", "; (suspect-code)"), ("tensorflow_model_server", "")] {
        let script = format!("{program} --per_process_gpu_memory_fraction=0.5");
        assert_eq!(read("run.sh", &script), format!("{fraction}{warning}"));
    }
}

#[test]
fn what_only_a_shell_would_expand_is_not_taken_as_expanded() {
    assert_eq!(
        read("Dockerfile", "FROM a\nCMD [\"serve\", \"--tensorflow_inter_op_parallelism=$N\"]"),
        r#"consumer = "serving"; inter = int(env("N")); (suspect-code)"#
    );
    assert_eq!(
        read("pod.yaml", "kind: Pod\nenv: {OMP_NUM_THREADS: $(nproc), TF_CPP_VMODULE: a$$b}"),
        r#"OMP_NUM_THREADS = "$(nproc)"; TF_CPP_VMODULE = "a$b""#
    );
}

#[test]
fn a_character_that_only_looks_plain_is_named() {
    assert_refusals(
        "",
        &[
            ("FROM a\nENV\u{a0}OMP_NUM_THREADS=1", "a non-breaking space"),
            ("kind: Pod\nargs:\u{a0}[a]\nenv: {OMP_NUM_THREADS: 1}", "a non-breaking space"),
        ],
    );
    let run = import("tensorflow_model_server –tensorflow_inter_op_parallelism=2", "");
    assert!(run.stderr.contains("a typographic dash"), "{}", run.stderr);
}

#[test]
fn only_a_file_that_starts_as_our_dotenv_is_read_without_quotes() {
    let (affinity, plain) = ("KMP_AFFINITY=\"compact\"\n", "intra = 4; KMP_AFFINITY = \"compact\"");
    let kept = "intra = 4; KMP_AFFINITY = \"\\\"compact\\\"\"; (suspect-code)";
    assert_reads(
        "a.env",
        &[
            (&format!("TFSESSION_CONFIG=EAQ=\n{affinity}"), plain),
            (&format!("TFSESSION_CONFIG=\"EAQ=\"\nTFSESSION_RUN=\n{affinity}"), plain),
            (&format!("TFSESSION_CONFIG=EAQ=  \nTFSESSION_RUN=  \n{affinity}"), plain),
            (&format!("TFSESSION_CONFIG=EAQ=\nTFSESSION_RUN=\n{affinity}"), kept),
        ],
    );
}

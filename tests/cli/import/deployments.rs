//! Flags and variables, in the files that start programs.

use super::{assert_refusals, import, refusal, transcript};
use crate::support::{Case, SOURCE};

/// The profile's lines on one line, then the code of each warning about the input. The name and
/// the content must both show the form, and the way that the file was saved must not matter.
#[track_caller]
fn read(name: &str, text: &str) -> String {
    let options = "--name p --machine workstation.toml --message-format json";
    let run = Case::empty().file(name, text).run(&format!("import {name} {options}"));
    assert_eq!(run.status, 0, "{text}\n{}", run.stderr);
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(import(from_windows, "").stdout, run.stdout, "{text}");
    let lines = run.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with('['));
    let diagnostics = run.diagnostics();
    let warnings = diagnostics.iter().filter(|it| it["file"] != "p.tfsession");
    let warnings = warnings.map(|it| format!("({})", it["code"].as_str().unwrap()));
    let parts: Vec<_> =
        lines.map(|line| line.replace("_op_parallelism_threads", "")).chain(warnings).collect();
    parts.join("; ")
}

#[track_caller]
fn assert_reads(name: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(read(name, text), *expected, "{text}");
    }
}

#[test]
fn a_variable_is_found_however_a_script_gives_it() {
    for script in [
        "export TF_NUM_INTRAOP_THREADS=4",
        "TF_NUM_INTRAOP_THREADS='4' python train.py # TF_NUM_INTRAOP_THREADS=8",
        "#!/bin/sh\n# export TF_NUM_INTRAOP_THREADS=8\nTF_NUM_INTRAOP_THREADS=4\nexport TF_NUM_INTRAOP_THREADS\nrun",
        "set -a\nTF_NUM_INTRAOP_THREADS=4\nrun",
        "cd /é && /usr/bin/env HOME=/ TF_NUM_INTRAOP_THREADS=4 run",
        "docker run -e TOKEN=x -e TF_NUM_INTRAOP_THREADS=4 image",
        "docker run --env=\"TF_NUM_INTRAOP_THREADS=4\" image",
        "mpirun -np 2 -x TF_NUM_INTRAOP_THREADS=4 run",
        "#!/bin/bash\n#SBATCH --export=ALL,TF_NUM_INTRAOP_THREADS=4,A=b\n##SBATCH --export=OMP_NUM_THREADS=1\nrun",
        "sbatch --wrap='TF_NUM_INTRAOP_THREADS=4 run'",
        "srun bash -c \"export TF_NUM_INTRAOP_THREADS=4; run\"",
        "#!/bin/csh\nsetenv TF_NUM_INTRAOP_THREADS 4",
        "export APPTAINERENV_TF_NUM_INTRAOP_THREADS=4\nexport TF_NUM_INTRAOP_THREADS=4",
        "N=4\nmain() {\n  declare -x TF_NUM_INTRAOP_THREADS=\"${N}\"\n}",
        "OPTIONS=\"-e TF_NUM_INTRAOP_THREADS=4\"\ndocker run $OPTIONS image",
        "cat > job.sh <<EOF\nexport TF_NUM_INTRAOP_THREADS=4\nEOF",
        "sbatch <<'EOF'\n#!/bin/bash\nexport TF_NUM_INTRAOP_THREADS=4\nEOF",
        "echo TF_NUM_INTRAOP_THREADS=4 >> \"$GITHUB_ENV\"",
        "export TF_NUM_INTRAOP_THREADS=4\necho \"try TF_NUM_INTRAOP_THREADS=8\" >&2",
        "export TF_NUM_INTRAOP_THREADS=4\ndocker run -e TF_NUM_INTRAOP_THREADS=$TF_NUM_INTRAOP_THREADS a",
    ] {
        assert_eq!(read("run.sh", script), "intra = 4", "{script}");
    }
}

#[test]
fn what_comes_from_outside_becomes_an_expression() {
    for (value, expression) in [
        ("$N", r#"int(env("N"))"#),
        ("\"${N:-8}\"", r#"env("N", 8)"#),
        ("${A:-${B:-2}}", r#"env("A", env("B", 2))"#),
        ("$(nproc)", "cpu.count"),
        ("$(( (N - 1) / $W ))", r#"(int(env("N")) - 1) // int(env("W"))"#),
        ("$ARGUMENT", r#"int(env("ARGUMENT"))"#),
        ("${TF_NUM_INTRAOP_THREADS:-3}", r#"env("TF_NUM_INTRAOP_THREADS", 3)"#),
    ] {
        let script = format!("ARGUMENT=$1\nexport TF_NUM_INTRAOP_THREADS={value}\nrun");
        assert_eq!(read("job.slurm", &script), format!("intra = {expression}"));
    }
    assert_reads(
        "run.sh",
        &[
            (
                "export XLA_FLAGS=\"--xla_dump_to=$HOME/x $MORE\"",
                r#"XLA_FLAGS = "--xla_dump_to=" + env("HOME") + "/x " + env("MORE")"#,
            ),
            (
                "export XLA_FLAGS=\"$XLA_FLAGS --a\"\nXLA_FLAGS+=' --b'",
                r#"XLA_FLAGS = env("XLA_FLAGS", "") + " --a --b""#,
            ),
            (
                "export TF_DUMP_GRAPH_PREFIX='$HOME \"x\"'",
                r#"TF_DUMP_GRAPH_PREFIX = "$HOME \"x\"""#,
            ),
        ],
    );
}

#[test]
fn servings_flags_follow_the_server() {
    let server =
        |flags: &str| read("start.sh", &format!("tensorflow_model_server --port=1 \\\n  {flags}"));
    for (flags, expected) in [
        ("--tensorflow_session_parallelism=3", "intra = 3; inter = 3"),
        ("--tensorflow_session_parallelism=0 --tensorflow_inter_op_parallelism=2", "inter = 2"),
        (
            "--tensorflow_session_parallelism=3 --tensorflow_inter_op_parallelism=2",
            "inter = 2; (not-imported)",
        ),
        ("--tensorflow_inter_op_parallelism=-1", "(not-imported)"),
        (
            "2>&1 --per_process_gpu_memory_fraction=.4",
            "gpu_options.per_process_gpu_memory_fraction = 40%",
        ),
        (
            "--per_process_gpu_memory_fraction=$F",
            r#"gpu_options.per_process_gpu_memory_fraction = env("F", 0)"#,
        ),
        ("--platform_config_file=p --tensorflow_inter_op_parallelism=2", "(not-imported)"),
        (
            "--tensorflow_session_config_file=s --tensorflow_inter_op_parallelism=2",
            "inter = 2; (not-imported)",
        ),
        ("--tensorflow_inter_op_paralelism=2", "(not-imported); (empty-input)"),
    ] {
        assert_eq!(server(flags), format!("consumer = \"serving\"; {expected}"), "{flags}");
    }
    let all =
        ["session", "intra_op", "inter_op"].map(|it| format!("--tensorflow_{it}_parallelism=1"));
    assert_refusals(
        "",
        &[
            (&all.join(" "), "will not start with `--tensorflow_session_parallelism`"),
            ("serve --tensorflow_intra_op_parallelism 4", "without a `=`"),
            ("serve --tensorflow_intra_op_parallelism=four", "`four`, which is not a whole number"),
            (
                "TF_NUM_INTRAOP_THREADS=2 serve --tensorflow_intra_op_parallelism=4",
                "as `4` and as `2`",
            ),
            ("python train.py --per_process_gpu_memory_fraction=0.5", "none of TensorFlow's"),
        ],
    );
}

#[test]
fn a_dockerfile_gives_what_its_final_image_runs_with() {
    assert_reads(
        "Dockerfile",
        &[
            (
                "FROM a\nENV ARCH=7.0;8.0 \\\n  # threads\n  TF_NUM_INTRAOP_THREADS=\"4\"",
                "intra = 4",
            ),
            (
                "ENV TF_XLA_FLAGS --tf_xla_auto_jit=2 --tf_xla_cpu_global_jit",
                r#"TF_XLA_FLAGS = "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit""#,
            ),
            ("ARG N=2\nFROM a\nARG N\nENV TF_NUM_INTEROP_THREADS=$N", r#"inter = env("N", 2)"#),
            (
                "FROM a\nARG OMP_NUM_THREADS=2\nRUN TF_CPP_MIN_LOG_LEVEL=3 test\nENV TF_NUM_INTEROP_THREADS=1",
                "inter = 1",
            ),
            (
                "FROM a AS base\nENV TF_NUM_INTEROP_THREADS=1\nFROM a AS build\nENV TF_NUM_INTEROP_THREADS=9\nFROM base",
                "inter = 1; (not-imported)",
            ),
            (
                "FROM tensorflow/serving\nCMD serve --tensorflow_inter_op_parallelism=9\nCMD [\"sh\", \"-c\", \"serve --tensorflow_inter_op_parallelism=1\"]",
                "consumer = \"serving\"; inter = 1",
            ),
            (
                "FROM a\nENV TENSORFLOW_INTRA_OP_PARALLELISM=2\nRUN apt-get update && echo '#!/bin/bash \\n\\n\\\nserve \\\n\
                 --tensorflow_intra_op_parallelism=${TENSORFLOW_INTRA_OP_PARALLELISM} \\\n\"$@\"' > /start \\\n&& chmod +x /start",
                r#"consumer = "serving"; intra = env("TENSORFLOW_INTRA_OP_PARALLELISM", 2)"#,
            ),
            (
                "FROM a\nRUN cat > /start <<'EOF'\nexport TF_NUM_INTEROP_THREADS=1\nEOF\n",
                "inter = 1",
            ),
            (
                "FROM a\nRUN <<EOF\nexport OMP_NUM_THREADS=1\necho export TF_NUM_INTEROP_THREADS=1 >> ~/.bashrc\nEOF\n",
                "inter = 1",
            ),
            ("FROM a\nCOPY <<EOF /start\nexport TF_NUM_INTEROP_THREADS=1\nEOF", "inter = 1"),
        ],
    );
}

#[test]
fn an_env_file_has_plain_lines_or_quoted_ones() {
    assert_reads(
        ".env",
        &[
            (
                "NOTE=it's (not) ours\nTF_NUM_INTRAOP_THREADS=4 # four\n#OMP_NUM_THREADS=1",
                "intra = 4",
            ),
            (
                "XLA_FLAGS=--a --b\nCUDA_VISIBLE_DEVICES=",
                r#"XLA_FLAGS = "--a --b"; CUDA_VISIBLE_DEVICES = """#,
            ),
            ("export XLA_FLAGS=\"--a --b\"", r#"XLA_FLAGS = "--a --b""#),
            ("export TF_NUM_INTRAOP_THREADS=4 TF_NUM_INTEROP_THREADS=2", "intra = 4; inter = 2"),
            ("TF_FORCE_GPU_ALLOW_GROWTH=true\nTF_VAR_key=1", "gpu_options.allow_growth = true"),
            (
                "TF_CPP_MIN_LOG_LEVEL=2\nTF_SOMETHING_NEW=1",
                "TF_CPP_MIN_LOG_LEVEL = 2; (not-imported)",
            ),
        ],
    );
}

#[test]
fn the_rules_find_the_mistakes_in_variables() {
    let run = import(
        "TF_FORCE_GPU_ALLOW_GROWTH=1\nTF_NUM_THREADS=2\nTF_CPP_MIN_LOG_LEVL=2\nXLA_FLAGS=$X",
        "",
    );
    let expected = ["4:bad-environment-value", "5:environment-not-read", "6:misspelt-environment"];
    assert_eq!(run.problems(), expected);
}

#[test]
fn yaml_is_read_by_its_shapes() {
    let serving = "consumer = \"serving\"; intra = 4";
    assert_reads(
        "deploy.yaml",
        &[
            (
                "services:\n  é:\n    environment:\n      TF_NUM_INTRAOP_THREADS: 4\n      OMP_NUM_THREADS:\n",
                "intra = 4",
            ),
            (
                "services:\n  a:\n    environment:\n      - TF_NUM_INTRAOP_THREADS=${N:-4}\n      # - OMP_NUM_THREADS=1\n",
                r#"intra = env("N", 4)"#,
            ),
            (
                "services:\n  a:\n    build: {args: {OMP_NUM_THREADS: 1}}\n    command: >\n      --port=1\n      --tensorflow_intra_op_parallelism=4\n",
                serving,
            ),
            (
                "x: &n \"4\"\nkind: Pod\nenv:\n- {name: TF_NUM_INTRAOP_THREADS, value: *n}\n",
                "intra = 4",
            ),
            (
                "kind: Service\n---\nkind: Pod\nimage: tensorflow/serving:2.14.0\nenv:\n- value: '4'\n  name: TF_NUM_INTRAOP_THREADS\n",
                serving,
            ),
            (
                "kind: Pod\ncommand: [sh, -c]\nargs:\n- |\n  # --tensorflow_intra_op_parallelism=9\n  serve \\\n    --tensorflow_intra_op_parallelism=4\n",
                serving,
            ),
            (
                "kind: Pod\nargs: [\"--tensorflow_intra_op_parallelism=$(CPUS)\"]\nenv:\n- name: CPUS\n  valueFrom: {resourceFieldRef: {resource: limits.cpu}}\n",
                r#"consumer = "serving"; intra = int(env("CPUS"))"#,
            ),
            ("kind: ConfigMap\ndata:\n  TF_NUM_INTRAOP_THREADS: \"4\"\n", "intra = 4"),
            (
                "# {{ old\nenvVars: [{key: TF_NUM_INTRAOP_THREADS, value: 4, why: {a: b}}]",
                "intra = 4",
            ),
            (
                "args:\n- --tensorflow_intra_op_parallelism=4\n{{ printf \"- --tensorflow_inter_op_parallelism=%d\" 2 }}",
                "consumer = \"serving\"; intra = 4; (not-imported)",
            ),
            ("extraArgs:\n  tensorflow_intra_op_parallelism: 4\n", serving),
            (
                "kind: Pod\nname: {{ include \"a\" . }}\nlabels:\n  {{- toYaml .Values.labels | nindent 2 }}\nargs:\n- --model_name={{ .Values.name }}\n\
                 - --tensorflow_intra_op_parallelism=4\n{{- if .Values.small }}\n- --tensorflow_inter_op_parallelism=1\n{{- end }}\n",
                "consumer = \"serving\"; intra = 4; inter = 1; (suspect-code)",
            ),
            (
                "services:\n  a: {image: a, environment: [OMP_NUM_THREADS=1]}\n  b: {image: b, environment: [TF_NUM_INTRAOP_THREADS=4]}\n",
                "intra = 4; OMP_NUM_THREADS = 1; (suspect-code)",
            ),
        ],
    );
    assert_refusals(
        "",
        &[
            (
                "kind: Pod\nargs: [\"--tensorflow_intra_op_parallelism={{ .Values.n }}\"]",
                "`helm template`",
            ),
            ("kind: Pod\nenv: {OMP_NUM_THREADS: 1, OMP_NUM_THREADS: 2}", "as `1` and as `2`"),
            ("kind: Pod\nargs: [", "cannot read the YAML"),
        ],
    );
}

#[test]
fn tritons_parameters_and_options_are_read() {
    let parameter = |key: &str, value: &str| {
        format!("{{ key: \"{key}\" value: {{ string_value: \"{value}\" }} }}")
    };
    let model = |parameters: &[String]| {
        format!(
            "name: \"m\"\nbackend: \"tensorflow\"\ninput [ {{ dims: [ -1, 3 ] }} ]\nparameters [ {} ]",
            parameters.join(", ")
        )
    };
    let all = [
        parameter("TF_NUM_INTER_THREADS", "2"),
        parameter("TF_GRAPH_TAG", "a"),
        parameter("TF_USE_PER_SESSION_THREADS", "On"),
    ];
    assert_eq!(
        read("config.pbtxt", &model(&all)),
        "consumer = \"triton\"; inter = 2; use_per_session_threads = true"
    );
    assert_eq!(
        read("config.pbtxt", &model(&[parameter("TF_NUM_INTRAOP_THREADS", "2")])),
        "consumer = \"triton\"; (not-imported); (empty-input)"
    );
    assert_eq!(
        read(
            "run.sh",
            "TF_NUM_INTEROP_THREADS=2 tritonserver --backend-config tensorflow,allow-soft-placement=false --backend-config=python,a=1"
        ),
        "consumer = \"triton\"; allow_soft_placement = false; TF_NUM_INTEROP_THREADS = 2"
    );
    assert_refusals(
        "",
        &[
            (
                &model(&[all[0].clone(), parameter("TF_NUM_INTER_THREADS", "3")]),
                "as `2` and as `3`",
            ),
            ("name: \"m\"\nplatform: \"onnxruntime_onnx\"", "not TensorFlow"),
        ],
    );
}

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
fn two_values_are_both_shown() {
    snapshot!(transcript(
        "job.sh",
        "export OMP_NUM_THREADS=4\nprepare\nsrun env OMP_NUM_THREADS=${CPUS} train"
    ));
}

#[test]
fn a_file_with_no_setting_is_refused_and_not_quoted() {
    let run =
        Case::empty().file(".env", "PASSWORD=hunter2\nTF_TOKEN_app=hunter2").run("import .env");
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}

#[test]
fn a_deployment_past_a_limit_is_refused() {
    let doubling = format!(
        "A=x\n{}export XLA_FLAGS=x\n{}",
        "A=$A$A\n".repeat(99),
        "XLA_FLAGS=$XLA_FLAGS$XLA_FLAGS\n".repeat(99)
    );
    for (form, text, words) in [
        ("shell", "run; ".repeat(60_000), "256 KiB"),
        (
            "shell",
            format!("export OMP_NUM_THREADS={}1{}", "${A:-".repeat(5_000), "}".repeat(5_000)),
            "not known",
        ),
        ("shell", doubling, "not known"),
        ("env", "OMP_NUM_THREADS=1\n".repeat(1_001), "1,000 settings"),
        ("yaml", "[".repeat(100), "64 levels"),
        ("yaml", format!("- &a {}\n{}", "a".repeat(1_000), "- *a\n".repeat(1_000)), "aliases"),
    ] {
        let refusal = refusal(text, &format!("--from {form}"));
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn diff_holds_a_deployment_against_a_profile() {
    let source = "[profile.p]\nintra_op_parallelism_threads = 4\nrun.timeout_in_ms = 5\n\
        environment = { TF_NUM_INTEROP_THREADS = 2, OMP_NUM_THREADS = 1, MODEL = \"m\" }";
    let script = "export OMP_NUM_THREADS=2 TF_NUM_INTEROP_THREADS=2\nserve --tensorflow_intra_op_parallelism=$N";
    let case = Case::empty().file(SOURCE, source).file("start.sh", script);
    assert!(case.run("diff --against start.sh").stderr.contains("no environment variable `N`"));
    snapshot!(case.env("N", "3").transcript("diff --against start.sh --machine laptop.toml"));
}

#[test]
fn a_profile_with_a_mask_agrees_with_its_own_env_file() {
    let case = Case::empty().file(SOURCE, "[profile.p]\ndevices = 1\nrun.timeout_in_ms = 5");
    case.write("p.env", case.run("show --format env --machine workstation.toml").stdout);
    let run = case.run("diff --against p.env --machine workstation.toml");
    assert!(run.stdout.starts_with("no difference"), "{}{}", run.stdout, run.stderr);
}

//! Where each kind of file keeps its flags and variables.

use super::*;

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
        ("${TF_NUM_INTRAOP_THREADS:-3}", r#"env("TF_NUM_INTRAOP_THREADS", 3)"#),
    ] {
        let script = format!("export TF_NUM_INTRAOP_THREADS={value}\nrun");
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
            ("export TF_DUMP_GRAPH_PREFIX=~/x", r#"TF_DUMP_GRAPH_PREFIX = env("HOME") + "/x""#),
            (
                "export TF_DUMP_GRAPH_PREFIX='$HOME \"x\"'",
                r#"TF_DUMP_GRAPH_PREFIX = "$HOME \"x\"""#,
            ),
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
                "inter = 1; (not-imported); (not-imported)",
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
                "inter = 1; (not-imported)",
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
            ("TF_NUM_INTRAOP_THREADS=4\t# four", "intra = 4"),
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
fn a_value_in_an_env_file_may_go_on_over_lines() {
    for (text, expected) in [
        ("XLA_FLAGS=--a \\\n--b\nDIR=C:\\\nKMP_BLOCKTIME=1", "\"--a --b\" KMP_BLOCKTIME = 1"),
        ("XLA_FLAGS=\"--a\n--b\"", r#""--a\n--b""#),
        ("NOTE='run\nKMP_BLOCKTIME=1\n'\nXLA_FLAGS=--a", r#""--a""#),
    ] {
        let profile = import(text, "--from env").one_line();
        assert!(profile.ends_with(&format!("environment] XLA_FLAGS = {expected}")), "{profile}");
    }
}

#[test]
fn yaml_is_read_by_its_shapes() {
    let serving = "consumer = \"serving\"; intra = 4";
    assert_reads(
        "deploy.yaml",
        &[
            (
                "services:\n  é:\n    environment:\n      TF_NUM_INTRAOP_THREADS: 4\n      OMP_NUM_THREADS:\n",
                "intra = 4; (not-imported)",
            ),
            (
                "services:\n  a:\n    environment:\n      - TF_NUM_INTRAOP_THREADS=${N:-4}\n      # - OMP_NUM_THREADS=1\n",
                r#"intra = env("N", 4)"#,
            ),
            (
                "services:\n  a:\n    build: {args: {OMP_NUM_THREADS: 1}}\n    command: >\n      --port=1\n      --tensorflow_intra_op_parallelism=4\n",
                "consumer = \"serving\"; intra = 4; (not-imported)",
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
            ("services:\n  build:\n    environment: [TF_NUM_INTRAOP_THREADS=4]\n", "intra = 4"),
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

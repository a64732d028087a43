//! `tfsession defaults`, and the page that is made from it.

use std::fmt::Write as _;

use serde_json::Value;

use crate::rules::{assert_page, listed};
use crate::support::Case;

const INTRODUCTION: &str = "\
# Fields

<!-- Generated from proto/. To update it: INSTA_UPDATE=always cargo test --test cli defaults:: -->

Every field that a profile can set: those of `ConfigProto`, and under `run` those of `RunOptions`. \"Since\" is the first
TensorFlow release that has the field, with the last if it was removed, and \"Default\" is what leaving it out does.

`tfsession defaults` prints the same table as a tree. Where a default depends on the machine or an environment variable, it
adds the value here. With `--machine FILE` it answers for that machine, and the shell's variables do not count.

```console
$ tfsession defaults gpu_options
$ tfsession defaults timeout
$ tfsession defaults threads --machine examples/machines/pod.toml --format json
```

The argument is a field's path, one of the language's keys, an [environment variable](environment.md), or else a word to
look for in all their names, choices and descriptions. One that matches nothing is the error `unknown-key`. With no
argument, a dozen common settings come first, and `--tensorflow RELEASE` keeps the tree to that release's fields.

In JSON each entry has `path`, `type`, `since`, `until`, `description`, `default`, `earlier` (how older releases differ),
`enum`, `choices` and `here`, which is null where the default is the same everywhere.
";

fn text<'a>(field: &'a Value, key: &str) -> &'a str {
    field[key].as_str().unwrap()
}

fn lifetime(entry: &Value) -> String {
    let until = entry["until"].as_str().map(|last| format!(", until {last}"));
    text(entry, "since").to_owned() + &until.unwrap_or_default()
}

fn paths(arguments: &str) -> Vec<String> {
    listed(&format!("defaults {arguments}"))
        .iter()
        .map(|field| text(field, "path").to_owned())
        .collect()
}

#[test]
fn the_page_is_current() {
    let mut fields = listed("defaults --machine laptop.toml");
    let table_of = |field: &Value| {
        text(field, "path").rsplit_once('.').map_or("", |(table, _)| table).to_owned()
    };
    fields.retain(|field| !text(field, "path").starts_with("pluggable_device_options."));
    fields.sort_by_cached_key(|field| (text(field, "path").starts_with("run."), table_of(field)));
    let (mut page, mut enums) = (INTRODUCTION.to_owned(), Vec::<(&str, &Value)>::new());
    for table in fields.chunk_by(|a, b| table_of(a) == table_of(b)) {
        let title = Some(table_of(&table[0])).filter(|path| !path.is_empty());
        let title = title.map_or("A profile's own level".to_owned(), |path| format!("`{path}`"));
        write!(
            page,
            "\n## {title}\n\n| Field | Type | Since | Meaning | Default |\n|---|---|---|---|---|\n"
        )
        .unwrap();
        for field in table {
            let [path, kind, description, default] =
                ["path", "type", "description", "default"].map(|key| text(field, key));
            let earlier = field["earlier"].as_array().unwrap().iter();
            let default =
                earlier.fold(default.to_owned(), |text, note| text + " " + note.as_str().unwrap());
            let since = lifetime(field);
            let mut kind = kind.to_owned();
            if let Some(name) = field["enum"].as_str() {
                kind = kind.replace(
                    "enum",
                    &format!("[{name}](#{})", name.replace('.', "").to_lowercase()),
                );
                enums.push((name, &field["choices"]));
            }
            let name = path.rsplit('.').next().unwrap();
            writeln!(page, "| `{name}` | {kind} | {since} | {description} | {default} |").unwrap();
        }
    }
    enums.sort_by_key(|&(name, _)| name);
    enums.dedup_by_key(|&mut (name, _)| name);
    page.push_str("\n## Enums\n");
    for (name, choices) in enums {
        write!(page, "\n### {name}\n\n| Value | Since | Meaning |\n|---|---|---|\n").unwrap();
        for choice in choices.as_array().unwrap() {
            let [name, description] = ["name", "description"].map(|key| text(choice, key));
            let since = lifetime(choice);
            writeln!(page, "| `{name}` | {since} | {description} |").unwrap();
        }
    }
    assert_page("docs/fields.md", &page);
}

#[test]
fn the_tree_shows_every_field_below_its_parent() {
    let tree = Case::empty().run("defaults --machine laptop.toml").stdout;
    let headings = tree
        .lines()
        .filter_map(|line| line.split_once("  ").filter(|(_, rest)| rest.contains(", since ")));
    let expected = paths("--machine laptop.toml").into_iter().map(|path| {
        format!("{}{}", "│ ".repeat(path.matches('.').count()), path.rsplit('.').next().unwrap())
    });
    assert_eq!(headings.map(|(name, _)| name).collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn a_path_shows_the_field_and_those_below_it() {
    let case = Case::empty();
    let keys = [
        "graph_options.optimizer_options",
        "graph_options.rewrite_options.remapping",
        "device_count.GPU",
    ];
    snapshot!(
        keys.map(|key| case.transcript(&format!("defaults {key} --machine workstation.toml")))
            .join("\n")
    );
}

#[test]
fn a_word_is_sought_in_names_first() {
    assert_eq!(paths("timeout_in_ms")[0], "run.timeout_in_ms");
    assert_eq!(paths("Growth --machine laptop.toml")[0], "gpu_options.allow_growth");
    assert_eq!(paths("'soft placement'")[0], "allow_soft_placement");
    assert_eq!(
        paths("memory-fraction --machine laptop.toml")[0],
        "gpu_options.per_process_gpu_memory_fraction"
    );
    assert_eq!(paths("FULL_TRACE"), ["run.trace_level"]);
    assert_eq!(paths("rewrite_options.remapping"), ["graph_options.rewrite_options.remapping"]);
    assert!(paths("gzip").contains(&"rpc_options.compression_algorithm".to_owned()));
}

#[test]
fn the_language_s_keys_and_the_variables_are_found_too() {
    assert_eq!(paths("gpu_memory"), ["gpu_memory"]);
    assert_eq!(paths("tensorflow"), ["tensorflow"]);
    assert_eq!(paths("tf_gpu_allocator"), ["environment.TF_GPU_ALLOCATOR"]);
    assert!(paths("determinism").contains(&"environment.TF_DETERMINISTIC_OPS".to_owned()));
    snapshot!(Case::empty().transcript("defaults TF_ENABLE_ONEDNN_OPTS"));
}

#[test]
fn the_settings_that_come_first_compile_together() {
    let listing = Case::empty().run("defaults --machine laptop.toml").stdout;
    let lines: Vec<_> = listing.lines().skip(1).take_while(|line| !line.is_empty()).collect();
    assert_eq!(lines.len(), 12);
    let compiled = crate::support::profile(&lines.join("\n")).on("workstation").show("");
    assert!(
        !compiled.stdout.is_empty() && !compiled.stderr.contains("error["),
        "{}",
        compiled.stderr
    );
}

#[test]
fn a_key_that_matches_nothing_gets_a_next_step() {
    let case = Case::empty();
    let keys = ["allowGrowth", "gpu_option.allow_growth", "optimize_tensor_layout", "zebra"];
    snapshot!(keys.map(|key| case.transcript(&format!("defaults {key}"))).join("\n"));
}

fn here(case: &Case, arguments: &str) -> Value {
    let fields: Value =
        serde_json::from_str(&case.run(&format!("defaults {arguments} --format json")).stdout)
            .unwrap();
    fields[0]["here"].clone()
}

#[test]
fn a_variable_decides_on_the_live_machine_only() {
    let case = Case::empty()
        .env("TF_NUM_INTRAOP_THREADS", "7")
        .env("TF_NUM_INTEROP_THREADS", "-1")
        .env("TF_FORCE_GPU_ALLOW_GROWTH", "1")
        .env("TF_XLA_FLAGS", "--tf_xla_auto_jit=2");
    for (arguments, expected) in [
        ("intra_op_parallelism_threads", "7 threads, from TF_NUM_INTRAOP_THREADS."),
        ("intra_op_parallelism_threads --machine laptop.toml", "12 threads."),
        (
            "inter_op_parallelism_threads",
            "steps run on the calling thread, since TF_NUM_INTEROP_THREADS is negative.",
        ),
        (
            "gpu_options.allow_growth",
            "off: TF_FORCE_GPU_ALLOW_GROWTH counts only as `true` or `false`.",
        ),
        ("global_jit_level", "`--tf_xla_auto_jit=2` applies, from TF_XLA_FLAGS."),
    ] {
        assert_eq!(here(&case, arguments), expected);
    }
    assert_eq!(here(&case, "cpu_global_jit"), Value::Null);
}

#[test]
fn a_variable_that_is_no_count_is_passed_over() {
    let unset = here(&Case::empty(), "intra_op_parallelism_threads");
    for text in ["0", "-1", "many"] {
        assert_eq!(
            here(
                &Case::empty().env("TF_NUM_INTRAOP_THREADS", text),
                "intra_op_parallelism_threads"
            ),
            unset
        );
    }
}

#[test]
fn a_machine_file_decides_threads_and_memory() {
    let case = Case::empty();
    assert_eq!(
        here(&case, "intra_op_parallelism_threads --machine pod.toml"),
        "64 threads, although the quota allows 3 CPUs."
    );
    assert_eq!(
        here(&case, "gpu_options.per_process_gpu_memory_fraction --machine workstation.toml"),
        "GPU 0 (up to 1775MiB), GPU 1 (up to 44464MiB) and GPU 2 (up to 13950MiB)."
    );
}

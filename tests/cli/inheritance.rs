//! Parents, layers, guards, requirements and imports.

use crate::support::{case, profile};

#[test]
fn each_ancestor_applies_once_in_depth_first_order() {
    let part = |name: &str, parents: &str| {
        format!("[profile.{name}]\nextends = [{parents}]\ndevice_filters += [\"/job:{name}\"]\n")
    };
    let source = [
        part("p", "'b', 'c'"),
        part("c", "'a', 'd'"),
        part("b", "'a'"),
        part("a", ""),
        part("d", ""),
    ]
    .concat();
    let jobs: String =
        case(&source).config().split("/job:").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(jobs, "abdcp");
}

#[test]
fn tables_merge_however_they_are_spelled_and_lists_replace() {
    let source = "[profile.a.gpu_options]\nallow_growth = true\n[[profile.a.session_inter_op_thread_pool]]\nnum_threads = 1\n\
                  [profile.p]\nextends = 'a'\ngpu_options = { force_gpu_compatible = true }\nsession_inter_op_thread_pool = [{ num_threads = 2 }]";
    assert_eq!(
        case(source).config(),
        "gpu_options { allow_growth: true force_gpu_compatible: true } session_inter_op_thread_pool { num_threads: 2 }"
    );
}

#[test]
fn unset_hides_what_is_older_but_not_what_is_newer() {
    let source = "[profile.a]\ngpu_options.allow_growth = true\ndevice_filters = ['/job:a']\n\
                  [profile.b]\nextends = 'a'\ngpu_options = unset\ndevice_filters = unset\n\
                  [profile.p]\nextends = 'b'\ngpu_options.force_gpu_compatible = true\ndevice_filters += ['/job:p']";
    assert_eq!(
        case(source).config(),
        "device_filters: \"/job:p\" gpu_options { force_gpu_compatible: true }"
    );
}

#[test]
fn a_variable_consults_only_the_guards_of_sections_that_set_it() {
    let source = "vars.big = false\nvars.n = 1\nintra_op_parallelism_threads = vars.n\n\
                  [profile.p if vars.big]\nvars.n = 4\n[profile.p if cpu.count > 8]\nvars.big = true";
    assert_eq!(profile(source).config(), "intra_op_parallelism_threads: 4");
}

#[test]
fn a_guard_that_reads_what_it_sets_is_a_loop() {
    assert_eq!(
        profile("vars.n = 1\n[profile.p if vars.n > 0]\nvars.n = 2").problems(),
        ["3:value-cycle"]
    );
    assert_eq!(profile("devices = devices.take(1)").problems(), ["2:value-cycle"]);
}

#[test]
fn a_variable_under_false_guards_alone_is_unknown() {
    assert_eq!(
        profile("intra_op_parallelism_threads = vars.n\n[profile.p if false]\nvars.n = 2")
            .problems(),
        ["2:unknown-variable"]
    );
}

#[test]
fn requirements_run_in_order_and_can_be_overridden() {
    let base = "[profile.a]\nrequire.first = false\nrequire.second = 1 // 0 == 1\n[profile.p]\nextends = 'a'\n";
    assert_eq!(case(base).problems(), ["2:requirement-failed"]);
    assert_eq!(case(&format!("{base}require.first = true")).problems(), ["3:division-by-zero"]);
    assert!(case(&format!("{base}require = unset")).problems().is_empty());
    assert!(profile("[profile.p if false]\nrequire.never = false").problems().is_empty());
}

#[test]
fn faults_in_the_shape_of_a_profile() {
    for (source, expected) in [
        (
            "[profile.a]\n[profile.b]\nextends = 'a'\n[profile.p]\nextends = ['b', 'a']",
            "5:parent-order",
        ),
        ("[profile.p]\nextends = 'p'", "2:inheritance-cycle"),
        ("[profile.p]\nextends = 'a' + 'b'", "2:wrong-kind"),
        ("[profile.p]\nextend = 'a'\nplacement_period = vars.from_a", "2:unknown-key"),
        ("[profile.p]\nallow = ['syntax']", "2:unknown-rule"),
        ("[profile.p]\n[profile.p if true]\nallow = []", "3:misplaced-guard"),
        ("[profile.p]\n[[profile.p.session_inter_op_thread_pool if true]]", "2:misplaced-guard"),
        ("[profile.p]\n[vars if true]", "2:misplaced-guard"),
        ("[profile.p]\n[profile.'a b']", "2:invalid-name"),
        ("[profile.p]\n[profile.p]\nallow_soft_placement = true", "2:duplicate-key"),
        ("[profile.p]\ndevice_filters += unset", "2:wrong-kind"),
        ("[profile.p]\nvars.a = unset\nplacement_period = vars.a", "2:misplaced-unset"),
    ] {
        assert_eq!(case(source).problems(), [expected], "{source}");
    }
}

#[test]
fn a_fault_in_a_base_is_reported_once_for_all_its_children() {
    let source = "[profile.base]\nabstract = true\nintra_op_parallelism_threads = cpu.count // vars.n\nnope = 1\n\
                  [profile.a]\nextends = 'base'\nvars.n = 100\n[profile.b]\nextends = 'base'\nvars.n = -1";
    let run = case(source).run("check --machine laptop.toml --message-format json");
    assert_eq!(run.problems(), ["3:computed-zero", "4:unknown-key"]);
    assert_eq!(run.diagnostics()[0]["profiles"], serde_json::json!(["a on laptop", "b on laptop"]));
}

#[test]
fn an_importer_settles_what_its_imports_disagree_on() {
    let with = |own: &str| {
        case(&format!("import = ['a.tfsession', 'b.tfsession']\n{own}\n[profile.p]\nintra_op_parallelism_threads = vars.n"))
            .file("a.tfsession", "tensorflow = '2.1'\nvars.n = 1")
            .file("b.tfsession", "tensorflow = '2.2'\nvars.n = 2")
    };
    assert_eq!(with("").problems(), ["1:import-conflict", "2:import-conflict"]);
    assert_eq!(with("tensorflow = '2.3'\nvars.n = 3").config(), "intra_op_parallelism_threads: 3");
}

#[test]
fn a_missing_import_causes_no_further_errors() {
    let source =
        "import = 'gone.tfsession'\n[profile.p]\nextends = 'base'\nplacement_period = vars.n";
    assert_eq!(case(source).problems(), ["1:unreadable-file"]);
}

#[test]
fn a_file_sees_only_the_profiles_that_it_imports() {
    let case = case("import = 'a.tfsession'\n[profile.top]\n[profile.p]\nextends = 'a'")
        .file("a.tfsession", "[profile.a]\nextends = 'top'");
    assert_eq!(case.problems(), ["2:unknown-profile"]);
}

#[test]
fn the_newest_of_many_layers_gives_a_variable() {
    let sections: String =
        (1..50).map(|n| format!("[profile.p if {n} < 40]\nvars.n = {n}\n")).collect();
    assert_eq!(
        profile(&format!("intra_op_parallelism_threads = vars.n\n{sections}")).on("node").config(),
        "intra_op_parallelism_threads: 39"
    );
}

#[test]
fn siblings_get_their_parents_literals_whatever_each_other_changes() {
    let case = case(
        "[profile.base]\nabstract = true\ngpu_options.allow_growth = true\n\
         device_filters = ['/device:CPU:0']\n\
         [profile.a]\nextends = 'base'\n\
         [profile.b]\nextends = 'base'\ngpu_options.allow_growth = unset\n\
         device_filters += ['/device:GPU:*']\n\
         [profile.c]\nextends = 'base'\n",
    );
    assert_eq!(case.run("build --machine laptop.toml --format text").status, 0);
    let [a, b, c] =
        ["a", "b", "c"].map(|it| case.read_text(&format!("case.out/{it}.config.pbtxt")));
    let cpu = "device_filters: \"/device:CPU:0\"\n";
    assert_eq!(a, format!("{cpu}gpu_options {{\n  allow_growth: true\n}}\n"));
    assert_eq!(b, format!("{cpu}device_filters: \"/device:GPU:*\"\n"));
    assert_eq!(c, a);
}

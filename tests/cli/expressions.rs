//! Operators, functions, variables, the environment and `--set`.

use crate::support::{Case, case, profile};

/// A profile whose metadata name is the text of an expression.
fn naming(expression: &str) -> Case {
    profile(&format!("experimental.session_metadata.name = \"=\" + str({expression})"))
}

fn value_of(case: &Case, more: &str) -> String {
    let config = case.show(more).one_line();
    config.split_once("\"=").and_then(|(_, rest)| rest.rsplit_once('"')).unwrap().0.to_owned()
}

#[test]
fn expressions_come_to_exact_values() {
    for (expression, expected) in [
        ("1 + 2 * 3 - 8 // 3", "5"),
        ("10 - 2 - 3", "5"),
        ("-7 // 2", "-4"),
        ("7 % -4", "-1"),
        ("floor(100 * 29%)", "29"),
        ("0.1 + 0.2 == 0.3", "true"),
        ("ceil(-7 / 2)", "-3"),
        ("1 / 3 * 3", "1"),
        ("1GiB / 1MiB", "1024"),
        ("1KB * 1.5 == 1500B", "true"),
        ("10B / 3 == 3B", "true"),
        ("90s % 1min == 30s", "true"),
        ("18446744073709551615 - 1", "18446744073709551614"),
        ("min(3, 1, 2) + max(1s, 2min) // 1s", "121"),
        ("not 1 > 2 and 2 > 1 or 1 // 0 == 0", "true"),
        ("if false then 1 else if true then 2 else 3 + 4", "2"),
        ("if true then if false then 1 else 2 else 3", "2"),
        ("\"NVIDIA A100-SXM4\" ~ \"a100\"", "true"),
        ("\"NVIDIA A100\" ~ \"A10\"", "false"),
        ("\"aa a a\" ~ \"a a\"", "true"),
        ("\"avx2\" in cpu.features", "true"),
        ("([1, 2] + [3])[2]", "3"),
        ("int(\"-08\") * cpu.cores", "-48"),
        ("FULL_TRACE == FULL_TRACE", "true"),
        ("(1 +\n 2\n * 3) // 1", "7"),
    ] {
        assert_eq!(value_of(&naming(expression), ""), expected, "{expression}");
    }
}

#[test]
fn faults_in_expressions_have_their_own_codes() {
    for (expression, code) in [
        ("1 % (cpu.count - 12)", "division-by-zero"),
        ("1e38 * 1e38", "overflow"),
        ("nan + 1", "overflow"),
        ("1 < 2 < 3", "syntax"),
        ("1GiB + 1s", "wrong-kind"),
        ("1GiB * 1GiB", "wrong-kind"),
        ("1 in [\"a\"]", "wrong-kind"),
        ("[1][1]", "out-of-range"),
        ("[1][-1]", "out-of-range"),
        ("int(\"1.5\")", "not-whole"),
        ("1 + unset", "misplaced-unset"),
        ("min()", "wrong-arguments"),
        ("cpu.model", "missing-fact"),
        ("env(\"TFSESSION_TEST_UNSET\")", "missing-environment"),
        ("if true then 1 else cpu.cuont", "unknown-name"),
        ("if true then 1 else 1 + \"a\"", "wrong-kind"),
        ("if true then 1 else vars.absent", "unknown-variable"),
    ] {
        assert_eq!(naming(expression).problems(), [format!("2:{code}")], "{expression}");
    }
}

#[test]
fn a_variable_s_kind_is_checked_in_a_branch_not_taken() {
    let source = "vars.least = 16\ndevices = gpus.where(memory > vars.least) or \"cpu\"";
    assert_eq!(profile(source).problems(), ["3:wrong-kind"]);
}

#[test]
fn the_environment_is_read_as_the_default_s_kind_and_never_evaluated() {
    let with = |expression, text| naming(expression).env("X", text);
    assert_eq!(value_of(&with("env(\"X\", 1s) // 1ms", "2min"), ""), "120000");
    assert_eq!(value_of(&with("env(\"X\", \"a\")", "1 + 1"), ""), "1 + 1");
    assert_eq!(value_of(&with("env(\"X\", [1])[1]", "[4, 5]"), ""), "5");
    assert_eq!(value_of(&with("env(\"X\", 8 // gpus.count)", " 3\n"), ""), "3");
    assert_eq!(value_of(&with("env(\"X\", 7)", ""), ""), "7");
    assert_eq!(with("env(\"X\", 1)", "1 + 1").problems(), ["2:invalid-environment"]);
    assert_eq!(with("env(\"X\", false)", "1").problems(), ["2:invalid-environment"]);
}

#[test]
fn set_keeps_a_literal_s_kind_and_otherwise_reads_a_literal() {
    let with = |definition: &str| {
        case(&format!(
            "[vars]\nx = {definition}\n[profile.p]\nexperimental.session_metadata.name = \"=\" + str(vars.x + vars.x)"
        ))
    };
    assert_eq!(value_of(&with("\"a\""), "--set x=1"), "11");
    assert_eq!(value_of(&with("env(\"ABSENT\")"), "--set x=1"), "11");
    assert_eq!(value_of(&with("cpu.count"), "--set x=5 --set x=1"), "2");
    assert_eq!(value_of(&with("cpu.count"), "--set x=cpu"), "cpucpu");
    assert_eq!(with("1").show("--set x=a --message-format json").problems(), ["2:invalid-set"]);
    assert_eq!(
        with("1").show("--set y=1 --message-format json").problems(),
        ["null:unknown-variable"]
    );
}

#[test]
fn only_a_computed_zero_is_an_error() {
    let threads = |value: &str| {
        profile(&format!(
            "vars.zero = 0\nintra_op_parallelism_threads = {value}\nplacement_period = vars.zero"
        ))
        .env("X", "0")
        .problems()
    };
    for written in [
        "(0)",
        "if true then vars.zero else 1",
        "int(env(\"X\"))",
        "env(\"X\", cpu.count)",
        "env(\"ABSENT\", 0)",
    ] {
        assert!(threads(written).is_empty(), "{written}");
    }
    for computed in ["vars.zero + 0", "min(0, 1)", "env(\"ABSENT\", cpu.count // 99)", "[0][0]"] {
        assert_eq!(threads(computed), ["3:computed-zero"], "{computed}");
    }
    assert_eq!(
        profile("session_inter_op_thread_pool = [{}] + [\n{ num_threads = 1 - 1 }]").problems(),
        ["3:computed-zero"]
    );
    assert!(
        profile("allow = [\"computed-zero\"]\nrun.timeout_in_ms = 1s - 1s").problems().is_empty()
    );
}

#[test]
fn set_is_checked_in_a_branch_not_taken() {
    let case = profile("vars.x = 1\ndevices = gpus.where(index > vars.x) or 'cpu'");
    assert_eq!(case.show("--set x=abc --message-format json").problems(), ["2:invalid-set"]);
    let case = profile("vars.x = cpu.count * 1GiB\ndevices = gpus.where(memory > vars.x) or 'cpu'");
    assert_eq!(case.show("--set x=2 --message-format json").problems(), ["3:wrong-kind"]);
}

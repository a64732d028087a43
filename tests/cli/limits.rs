//! Each stated limit: input just within it compiles, and input far past it is refused by name.

use crate::support::{Case, case, profile};

fn holds(make: impl Fn(usize) -> Case, within: usize, past: usize, named: &str) {
    let run = make(within).show("--format hex --message-format short");
    assert_eq!(run.status, 0, "{}", run.stderr);
    for size in [within + 1, past] {
        let run = make(size).show("--message-format json");
        let errors: Vec<_> =
            run.diagnostics().into_iter().filter(|found| found["severity"] == "error").collect();
        assert_eq!(
            (run.status, &errors[0]["code"]),
            (1, &"limit-exceeded".into()),
            "{size}: {}",
            errors[0]
        );
        assert!(errors[0]["message"].as_str().unwrap().contains(named), "{}", errors[0]);
        assert_eq!(errors.len(), 1, "{size}: {}", errors[1]);
    }
}

fn threads(value: &str) -> Case {
    profile(&format!("intra_op_parallelism_threads = {value}"))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn nesting() {
    holds(
        |depth| threads(&format!("{}1{}", "(".repeat(depth), ")".repeat(depth))),
        64,
        100_000,
        "64 levels",
    );
    assert_eq!(profile(&format!("{}a = 1", "a.".repeat(10_000))).problems(), ["2:limit-exceeded"]);
}

#[test]
fn operators() {
    holds(|count| threads(&format!("1{}", " * 1".repeat(count))), 1_000, 20_000, "1,000 operators");
    holds(
        |count| threads(&format!("{}1", "if false then 0 else ".repeat(count))),
        1_000,
        20_000,
        "1,000 operators",
    );
    holds(
        |count| profile(&format!("allow_soft_placement = {}true", "not ".repeat(count))),
        1_000,
        20_000,
        "1,000 operators",
    );
}

#[test]
fn ancestors() {
    let chain = |count| {
        case(&format!(
            "[profile.p]\nextends = 'a0'\n{}[profile.a{}]",
            lines(count - 1, |n| format!("[profile.a{n}]\nextends = 'a{}'", n + 1)),
            count - 1
        ))
    };
    holds(chain, 256, 5_000, "256 ancestors");
}

#[test]
fn variables_in_a_chain_each_with_many_operators() {
    let chain = |count, operators: usize| {
        let links = lines(count - 1, |n| {
            format!("vars.v{n} = vars.v{}{}", n + 1, " * 1".repeat(operators))
        });
        threads(&format!("vars.v0\n{links}vars.v{} = 1", count - 1))
    };
    holds(|count| chain(count, if count > 256 { 0 } else { 200 }), 256, 5_000, "256 variables");
}

#[test]
fn evaluation_steps() {
    let nested = |depth| {
        profile(&format!(
            "allow_soft_placement = {}true{}",
            "gpus.all(".repeat(depth),
            ")".repeat(depth)
        ))
        .on("node")
    };
    holds(nested, 9, 60, "1,000,000 evaluation steps");
}

#[test]
fn the_size_of_a_value() {
    holds(
        |bytes| profile(&format!("experimental.session_metadata.name = '{}'", "x".repeat(bytes))),
        1 << 20,
        2 << 20,
        "1 MiB",
    );
    let doubled = |times| {
        threads(&format!(
            "vars.v{times}[0]\nvars.v0 = [1]\n{}",
            lines(times, |n| format!("vars.v{} = vars.v{n} + vars.v{n}", n + 1))
        ))
    };
    holds(doubled, 16, 100, "65,536 items");
}

#[test]
fn files() {
    let chain = |count| {
        let case = case("import = '1.tfsession'\n[profile.p]");
        (1..count).for_each(|n| {
            case.write(
                &format!("{n}.tfsession"),
                if n + 1 < count {
                    format!("import = '{}.tfsession'", n + 1)
                } else {
                    String::new()
                },
            )
        });
        case
    };
    holds(chain, 1_000, 1_100, "1,000 files");
}

#[test]
fn a_long_chain_of_files_that_each_override_the_last_is_checked_promptly() {
    let case = Case::empty().file("0.tfsession", "vars.v0 = 1");
    for n in 1..600 {
        let text = format!("import = '{0}.tfsession'\nvars.v{0} = 2\nvars.v{n} = 1", n - 1);
        case.write(&format!("{n}.tfsession"), text);
    }
    let start = std::time::Instant::now();
    assert_eq!(case.run("check . --message-format short").status, 0);
    // Following each file's imports again for each of its importers takes minutes.
    assert!(start.elapsed().as_secs() < 45);
}

#[test]
fn the_size_of_a_file() {
    let case = profile("");
    std::fs::File::options()
        .write(true)
        .open(case.path("case.tfsession"))
        .unwrap()
        .set_len(1 << 36)
        .unwrap();
    let run = case.show("--message-format short");
    assert_eq!(
        run.stderr,
        "error[limit-exceeded]: cannot read `case.tfsession`: it is larger than the limit of 32 MiB\n"
    );
}

#[test]
fn the_size_of_a_machine_file() {
    let start = "cpu.count = 1 #";
    let padded = |bytes: usize| start.to_owned() + &"x".repeat(bytes - start.len());
    holds(|bytes| profile("").file("big.toml", padded(bytes)).on("big"), 1 << 20, 8 << 20, "1 MiB");
}

#[test]
fn the_size_of_a_section() {
    for junk in ["x\n", "a = 1\n", "1+", "1,", "a."] {
        let case = profile(&format!("a = [{}", junk.repeat((8 << 20) / junk.len())));
        assert_eq!(case.problems(), ["1:limit-exceeded"], "{junk}");
    }
    let commented = format!("{}allow_soft_placement = true", "# - - -\n".repeat(400_000));
    assert_eq!(profile(&commented).config(), "allow_soft_placement: true");
}

#[test]
fn a_comment_never_counts_towards_the_size_of_a_section() {
    let lists = lines(3, |n| format!("vars.v{n} = [{}]", "-1,".repeat(55_000)));
    let comment = "it's, ".repeat(200_000);
    let case = profile(&format!("allow = 'unused-variable' # {comment}\n{lists}"));
    assert_eq!(case.problems(), [""; 0]);
}

#[test]
fn each_section_has_its_own_limit_however_its_header_is_written() {
    for header in ["  [profile.pN]", "[ profile . pN ]\r", "['profile'.pN]"] {
        let section = |n: usize| header.replace('N', &n.to_string()) + &"\n".repeat(310_000);
        assert_eq!(profile(&lines(2, section)).problems(), [""; 0], "{header}");
    }
}

#[test]
fn a_string_hides_nothing_from_the_limit_on_a_section() {
    let items = "1,".repeat(200_000);
    for value in [
        format!("[{}]", format!("{items}'''\n[profile.''',").repeat(2)),
        format!("[1+'#',{items}{items}]"),
        format!("\"{}\"", r"\q".repeat(400_000)),
    ] {
        assert_eq!(profile(&format!("vars.a = {value}")).problems(), ["1:limit-exceeded"]);
    }
}

#[test]
fn errors() {
    for line in [|n| format!("x{n} = ="), |n| format!("x{n} = 1"), |_| "x = 1".to_owned()] {
        let found = profile(&lines(3_000, line)).problems();
        assert!(found.len() <= 1_002 && found.last().unwrap().ends_with("limit-exceeded"));
    }
}

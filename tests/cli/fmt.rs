//! `fmt`, `init` and `completions`.

use crate::support::{Case, SOURCE, case};

const UNTIDY: &str = r#"

# about the file


tensorflow="2.15"   # trailing
[ vars ]
  n=0x1F
  pools=[{num_threads=1,},{ }]
# about the profile
[profile . 'p'   if not(vars.n>1)and-cpu.count<0 ]
device_filters=["/job:worker/replica:0/task:0","/job:worker/replica:0/task:1","/job:worker/replica:0/task:2"]
short = [1,
    2]
commented = [ # first
  1 # one
  , 2,


  # last
]
devices=(
gpus
.where(free>=8GiB) # roomy
.take(1)
or "cpu")
table = {
      a = 1, b = [ ] }
text = """
  kept   as it is
"""
"#;

#[test]
fn the_one_style() {
    let case = Case::empty().stdin(UNTIDY);
    snapshot!(format!("{UNTIDY}──── tfsession fmt -\n{}", case.run("fmt -").stdout));
}

#[test]
fn line_endings_and_the_byte_order_mark_are_kept() {
    let case = case("\u{feff}a=1\r\n[b]\r\nc=[\r\n1]");
    assert_eq!(case.run("fmt").status, 0);
    assert_eq!(case.read_text(SOURCE), "\u{feff}a = 1\r\n\r\n[b]\r\nc = [\r\n  1,\r\n]\r\n");
}

#[test]
fn an_inline_table_is_never_broken_for_its_length() {
    let line = format!("a = {{ b = [{}1] }}\n", "1000, ".repeat(40));
    assert_eq!(Case::empty().stdin(&line).run("fmt -").stdout, line);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let case = Case::empty().file("real/a.tfsession", "a=1");
    std::fs::set_permissions(case.path("real/a.tfsession"), std::fs::Permissions::from_mode(0o640))
        .unwrap();
    symlink("real/a.tfsession", case.path(SOURCE)).unwrap();
    case.run("fmt");
    assert_eq!(case.read_text("real/a.tfsession"), "a = 1\n");
    assert_eq!(std::fs::metadata(case.path(SOURCE)).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_with_syntax_errors_is_left_alone_while_others_are_formatted() {
    let case = case("a=[1").file("other.tfsession", "a=1");
    assert_eq!(case.run("fmt .").status, 1);
    assert_eq!(
        (case.read_text(SOURCE), case.read_text("other.tfsession")),
        ("a=[1".into(), "a = 1\n".into())
    );
}

#[test]
fn check_shows_a_diff_and_writes_nothing() {
    let case = case("[profile.p]\nallow_soft_placement=true\n");
    snapshot!(case.transcript("fmt --check"));
    assert!(case.read_text(SOURCE).contains("t=t"));
}

#[test]
fn the_starter_is_clean_everywhere_and_overwrites_nothing() {
    let case = Case::empty();
    assert_eq!(case.run("init").status, 0);
    for command in [
        "fmt --check",
        "build --deny-warnings",
        "check --deny-warnings --machine pod.toml",
        "check --deny-warnings --machine workstation.toml",
    ] {
        let run = case.run(command);
        assert_eq!(run.status, 0, "{command}: {}", run.stderr);
    }
    case.write("sessions.tfsession", "mine");
    assert_eq!((case.run("init").status, case.read_text("sessions.tfsession")), (1, "mine".into()));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Case::empty().run(&format!("completions {shell}")).stdout;
        assert!(script.contains("explain") && script.contains("against"), "{shell}");
        assert!(!script.contains("__trial") && !script.contains("claimant"), "{shell}");
    }
}

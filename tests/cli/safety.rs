//! Writing in a checkout that may not be the user's own: links, pipes, owners and signals.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, getgroups, kill_process};

use crate::support::{Case, SOURCE, case, profile};

const OUTPUT: &str = "case.out/p.config.pb";
const SETTING: &str = "allow_soft_placement = true";

pub fn link(case: &Case, name: &str, target: &str) {
    fs::create_dir_all(case.path(name).parent().unwrap()).unwrap();
    symlink(target, case.path(name)).unwrap();
}

pub fn pipe(case: &Case, name: &str) {
    fs::create_dir_all(case.path(name).parent().unwrap()).unwrap();
    assert!(Command::new("mkfifo").arg(case.path(name)).status().unwrap().success());
}

fn assert_refused(case: &Case, arguments: &str, reason: &str) {
    let run = case.run(&format!("{arguments} --message-format json"));
    assert!(run.status == 1 && run.stderr.contains(reason), "{arguments}: {}", run.stderr);
}

#[test]
fn an_output_that_is_not_a_regular_file_is_refused() {
    let case = profile(SETTING);
    pipe(&case, OUTPUT);
    link(&case, "case.out/p.config.hex", "p.config.pb");
    for arguments in ["build", "build --check", "build --format hex", &format!("show -o {OUTPUT}")]
    {
        assert_refused(&case, arguments, "it is not a regular file");
    }
    assert_refused(&case, "show -o case.out", "it is a folder");
    assert!(fs::metadata(case.path(OUTPUT)).unwrap().file_type().is_fifo());
}

#[test]
fn no_link_leads_out_of_the_output_folder() {
    let file = "case.out/pod/p.config.pb";
    for (name, target) in [
        (file, "../../outside/p.config.pb"),
        (file, "../../outside/new"),
        (file, "../../outside/new/deeper"),
        (file, "../hop"),
        (file, "../hop/"),
        ("case.out/pod", "../outside"),
        ("case.out/pod", "../outside/new"),
        ("case.out/pod", ".."),
    ] {
        let case = profile("machines = ['pod.toml']").file("outside/p.config.pb", "precious");
        link(&case, "case.out/hop", "../outside/new");
        link(&case, name, target);
        for arguments in ["build", "build --check"] {
            assert_refused(&case, arguments, &format!("the link `{name}` leads out"));
        }
        assert_eq!(case.read_text("outside/p.config.pb"), "precious");
        assert_eq!(fs::read_dir(case.path("outside")).unwrap().count(), 1);
    }
}

#[test]
fn a_link_that_stays_inside_or_that_the_user_names_is_followed() {
    let case = profile(&format!("machines = ['pod.toml']\n{SETTING}"));
    link(&case, "named", "real");
    link(&case, "real/pod", "kept/machines/pod");
    link(&case, "real/kept/machines/pod/p.config.pb", "../../config");
    for arguments in ["build -o named", "build -o named --check"] {
        case.run(arguments).one_line();
    }
    assert_eq!(case.read("real/kept/config"), [0x38, 1]);
    assert!(case.path("real/pod/p.config.pb").is_symlink());

    link(&case, "sub/shown", "../elsewhere");
    case.show("--format binary -o sub/shown").one_line();
    assert_eq!(case.read("elsewhere"), [0x38, 1]);
}

#[test]
fn a_loop_of_links_is_an_error() {
    for target in ["p.config.pb", "absent/../p.config.pb"] {
        let case = profile("");
        link(&case, OUTPUT, target);
        assert_refused(&case, "build", "unwritable-file");
    }
}

#[test]
fn a_huge_output_is_not_read() {
    let case = profile("").file(OUTPUT, "");
    fs::File::create(case.path(OUTPUT)).unwrap().set_len(1 << 32).unwrap();
    assert_refused(&case, "build --check", "larger than the limit");
    case.run("build").one_line();
    assert!(case.read(OUTPUT).is_empty());
}

#[test]
fn a_private_file_is_tightened_even_when_its_bytes_are_unchanged() {
    let case = profile("environment.TOKEN = env('TOKEN')").env("TOKEN", "secret");
    for (arguments, name) in
        [("build --format env", "case.out/p.env"), ("show --format env -o shown", "shown")]
    {
        let written = || {
            case.run(arguments).one_line();
            fs::metadata(case.path(name)).unwrap()
        };
        let first = written();
        assert_eq!((first.mode() & 0o777, first.ino()), (0o600, written().ino()));
        fs::set_permissions(case.path(name), Permissions::from_mode(0o644)).unwrap();
        assert_eq!(written().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_replaced_file_keeps_its_owner_group_and_mode() {
    let case = profile("allow_soft_placement=true").file(OUTPUT, "old");
    // Anyone but root can only choose among their own groups.
    let (owner, group) = match geteuid().is_root() {
        true => (Some(1234), Some(5678)),
        false => (None, getgroups().unwrap().last().map(|group| group.as_raw())),
    };
    for (arguments, name) in [("build", OUTPUT), ("fmt", SOURCE)] {
        chown(case.path(name), owner, group).unwrap();
        fs::set_permissions(case.path(name), Permissions::from_mode(0o664)).unwrap();
        let old = fs::metadata(case.path(name)).unwrap();
        case.run(arguments).one_line();
        let new = fs::metadata(case.path(name)).unwrap();
        assert_ne!(new.ino(), old.ino());
        assert_eq!((new.uid(), new.gid(), new.mode()), (old.uid(), old.gid(), old.mode()));
    }
}

const MANY: usize = 1000;

fn many_profiles() -> Case {
    case(&(0..MANY).map(|n| format!("[profile.p{n}]\n{SETTING}\n")).collect::<String>())
}

fn count(case: &Case, folder: &str, ending: &str) -> usize {
    let entries = fs::read_dir(case.path(folder)).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(ending)).count()
}

/// Starts a command, and sends it a signal once it has a temporary file in `folder`.
fn interrupt(case: &Case, mut command: Command, folder: &str, signal: Signal) -> Child {
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while count(case, folder, ".tmp") == 0 {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before it was seen to write");
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    child
}

#[test]
fn a_signal_ends_a_build_and_leaves_no_temporary_file() {
    let case = many_profiles();
    for folder in ["a", "b", "c"] {
        let build = case.command(&format!("build -o {folder}"));
        let status = interrupt(&case, build, folder, Signal::TERM).wait().unwrap();
        assert_eq!(status.signal(), Some(Signal::TERM.as_raw()));
        assert_eq!(count(&case, folder, ".tmp"), 0);
        assert_eq!(count(&case, folder, ".config.pb"), count(&case, folder, ".run.pb"));
    }
}

#[test]
fn a_killed_build_leaves_whole_outputs_and_check_names_its_temporary_files() {
    let case = many_profiles();
    interrupt(&case, case.command("build -o a"), "a", Signal::KILL).wait().unwrap();
    let whole = case.run("show -p p0 --format binary").bytes;
    let is_whole = |name: &String| case.read(&format!("a/{name}")) == whole;
    assert!(case.files_in("a").iter().filter(|it| it.ends_with(".config.pb")).all(is_whole));

    case.write("a/.tfsession-abc123.tmp", "");
    assert_eq!(case.run("build -o a").status, 0);
    assert_eq!(
        case.files_in("a").iter().filter(|it| is_whole(it) && it.starts_with('p')).count(),
        MANY
    );
    let check = case.run("build -o a --check");
    assert_eq!(check.status, 1);
    assert!(check.stderr.contains("left by a build that was killed"), "{}", check.stderr);
}

#[test]
fn ctrl_c_ends_fmt_and_leaves_no_temporary_file() {
    use std::os::unix::process::CommandExt;
    let case = Case::empty();
    (0..MANY).for_each(|n| case.write(&format!("s/{n}.tfsession"), "vars.n=1"));
    let mut fmt = case.command("fmt s");
    // SAFETY: `signal` is async-signal-safe. It undoes what a background job inherits.
    unsafe {
        fmt.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let status = interrupt(&case, fmt, "s", Signal::INT).wait().unwrap();
    assert_eq!((status.signal(), count(&case, "s", ".tmp")), (Some(libc::SIGINT), 0));
}

#[test]
fn a_build_goes_on_where_the_signal_is_ignored_or_watch_handles_it() {
    let case = many_profiles();
    let mut nohup = Command::new("sh");
    nohup.args(["-c", "trap '' HUP; exec \"$0\" build -o a", env!("CARGO_BIN_EXE_tfsession")]);
    nohup.current_dir(case.path(""));
    let watch = case.command("watch -o b");
    for (command, folder, signal) in [(nohup, "a", Signal::HUP), (watch, "b", Signal::INT)] {
        assert!(interrupt(&case, command, folder, signal).wait().unwrap().success());
        assert_eq!((count(&case, folder, ".pb"), count(&case, folder, ".tmp")), (2 * MANY, 0));
    }
}

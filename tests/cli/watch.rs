//! Drives a real `watch` process through the ways that files change.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Case, SOURCE, case};

const OUTPUT: &str = "out/p.config.pb";
const PATIENCE: Duration = Duration::from_secs(30);

fn threads(count: u8) -> String {
    format!("[profile.p]\nintra_op_parallelism_threads = {count}\n")
}

struct Watch {
    case: Case,
    child: Child,
    /// All that each build printed.
    builds: Receiver<String>,
}

impl Watch {
    fn start(case: Case, arguments: &str) -> Self {
        Self::beside_sources(case, &format!("-o out {arguments}"))
    }

    fn beside_sources(case: Case, arguments: &str) -> Self {
        let mut child =
            case.command(&format!("watch {arguments}")).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, builds) = mpsc::channel();
        thread::spawn(move || {
            let mut build = String::new();
            for line in stderr.lines().map_while(Result::ok) {
                build += &format!("{line}\n");
                if line.contains("; watching ") {
                    let _ = sender.send(std::mem::take(&mut build));
                }
            }
        });
        let watch = Self { case, child, builds };
        watch.next_build();
        watch
    }

    fn next_build(&self) -> String {
        self.builds.recv_timeout(PATIENCE).expect("a build")
    }

    fn until_it_says(&self, text: &str) -> String {
        std::iter::repeat_with(|| self.next_build()).find(|build| build.contains(text)).unwrap()
    }

    fn until_threads(&self, count: u8) {
        while !fs::read(self.case.path(OUTPUT)).is_ok_and(|bytes| bytes == [0x10, count]) {
            self.next_build();
        }
    }

    /// Deletes an output twice. Once it is back again, a whole round of restoring has passed.
    fn until_it_restores(&self, name: &str) {
        for _ in 0..2 {
            fs::remove_file(self.case.path(name)).unwrap();
            let start = std::time::Instant::now();
            while !self.case.path(name).exists() {
                assert!(start.elapsed() < PATIENCE);
                thread::sleep(Duration::from_millis(10));
            }
        }
    }

    fn save_by_rename(&self, name: &str, text: &str) {
        self.case.write("saving.tmp", text);
        fs::rename(self.case.path("saving.tmp"), self.case.path(name)).unwrap();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn saves_in_place_and_by_rename_rebuild_and_show_the_change() {
    let watch = Watch::start(case(&threads(1)), "--machine node.toml");
    watch.case.write(SOURCE, threads(2));
    watch.until_it_says("p on node: intra_op_parallelism_threads: 1 → 2");
    for count in [3, 4] {
        watch.save_by_rename(SOURCE, &threads(count));
        watch.until_threads(count);
    }
}

#[test]
fn a_bad_edit_or_a_deleted_file_leaves_the_last_good_output() {
    let watch = Watch::start(case(&threads(1)), "");
    watch.save_by_rename(SOURCE, "[profile.p]\nintra_op_parallelism_threads = ");
    watch.until_it_says("error[syntax]");
    fs::remove_file(watch.case.path(SOURCE)).unwrap();
    watch.until_it_says("no such file");
    assert_eq!(watch.case.read(OUTPUT), [0x10, 1]);
    watch.case.write(SOURCE, threads(2));
    watch.until_threads(2);
}

#[test]
fn an_import_may_appear_later_in_a_folder_that_does_not_exist_yet() {
    let watch = Watch::start(
        case("import = 'a/b/lib.tfsession'\n[profile.p]\nintra_op_parallelism_threads = vars.n"),
        "",
    );
    // Many rounds, since each folder races with the watch on the one above it.
    for count in 1..=20 {
        watch.case.write("a/b/lib.tfsession", format!("vars.n = {count}"));
        watch.until_threads(count);
        fs::remove_dir_all(watch.case.path("a")).unwrap();
        watch.until_it_says("no such file");
    }
}

#[test]
fn a_machine_file_is_watched() {
    let watch = Watch::start(
        case("[profile.p]\nintra_op_parallelism_threads = cpu.count"),
        "--machine pod.toml",
    );
    watch.case.write("pod.toml", "cpu.count = 7");
    watch.until_threads(7);
}

#[test]
fn a_new_file_in_a_new_folder_is_found() {
    let watch = Watch::start(Case::empty(), ".");
    watch.case.write("new/deeper/a.tfsession", threads(1));
    watch.until_threads(1);
    watch.case.write("new/deeper/a.tfsession", threads(2));
    watch.until_threads(2);
}

#[test]
fn a_config_map_s_link_swap_is_seen_each_time() {
    let case = Case::empty().file("map/..v1/a.tfsession", threads(1));
    symlink("..v1", case.path("map/..data")).unwrap();
    symlink("..data/a.tfsession", case.path("map/a.tfsession")).unwrap();
    let watch = Watch::start(case, "map/a.tfsession");
    for version in [2, 3] {
        watch.case.write(&format!("map/..v{version}/a.tfsession"), threads(version));
        symlink(format!("..v{version}"), watch.case.path("map/..data_tmp")).unwrap();
        fs::rename(watch.case.path("map/..data_tmp"), watch.case.path("map/..data")).unwrap();
        fs::remove_dir_all(watch.case.path(&format!("map/..v{}", version - 1))).unwrap();
        watch.until_threads(version);
    }
}

#[test]
fn a_burst_of_saves_ends_with_the_last() {
    let watch = Watch::start(case(&threads(1)), "");
    (2..=100).for_each(|count| watch.case.write(SOURCE, threads(count)));
    watch.until_threads(100);
}

#[cfg(target_os = "linux")]
#[test]
fn half_of_a_slow_save_is_not_built() {
    let watch = Watch::start(case(&threads(1)), "");
    watch.save_by_rename(SOURCE, &threads(2));
    watch.until_it_says("1 → 2");
    thread::sleep(Duration::from_millis(300));
    let mut file = fs::File::create(watch.case.path(SOURCE)).unwrap();
    file.write_all(threads(3).trim_end().as_bytes()).unwrap();
    thread::sleep(Duration::from_millis(100));
    file.write_all(b"4\n").unwrap();
    drop(file);
    assert!(watch.next_build().contains("2 → 34"));
}

#[test]
fn polling_needs_no_events() {
    let watch = Watch::start(case(&threads(1)), "--poll");
    watch.save_by_rename(SOURCE, &threads(2));
    watch.until_threads(2);
}

#[cfg(target_os = "linux")]
#[test]
fn it_sleeps_when_idle_even_with_its_outputs_in_the_watched_folder() {
    let watch = Watch::start(case(&threads(1)), ".");
    let wakings = || {
        let threads = fs::read_dir(format!("/proc/{}/task", watch.child.id())).unwrap();
        let statuses: String = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap())
            .collect();
        statuses.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
    };
    let is_asleep = || {
        let before = wakings();
        // Activity beside the watched folder is none of its business.
        drop(Case::empty());
        thread::sleep(Duration::from_millis(600));
        before == wakings()
    };
    assert!((0..20).any(|_| is_asleep()));
    watch.case.write("unrelated.txt", "");
    assert!(
        watch.builds.recv_timeout(Duration::from_millis(300)).is_err(),
        "it built again for nothing"
    );
}

#[test]
fn an_interrupt_in_mid_build_leaves_no_temporary_file() {
    let many = |count| {
        (0..100).map(|n| threads(count).replace(".p]", &format!(".p{n}]"))).collect::<String>()
    };
    let mut watch = Watch::start(case(&many(1)), "");
    watch.save_by_rename(SOURCE, &many(2));
    while watch.case.read("out/p0.config.pb") != [0x10, 2] {
        thread::yield_now();
    }
    kill_process(Pid::from_child(&watch.child), Signal::INT).unwrap();
    assert!(watch.child.wait().unwrap().success());
    assert_eq!(fs::read_dir(watch.case.path("out")).unwrap().count(), 200);
}

#[test]
fn a_reader_never_sees_part_of_a_file_in_1000_rebuilds() {
    let name = |round: usize| format!("{round:04}").repeat(2_500);
    let source =
        |round| format!("[profile.p]\nexperimental.session_metadata.name = '{}'", name(round));
    let watch = Watch::start(case(&source(0)), "");
    let (output, length, done) =
        (watch.case.path(OUTPUT), watch.case.read(OUTPUT).len(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let bytes = fs::read(&output).unwrap();
                assert_eq!(bytes.len(), length);
                assert_eq!(bytes[length - 10_000..][..4], bytes[length - 4..]);
                thread::sleep(Duration::from_micros(50));
            }
        });
        let rebuilt = (1..=1_000).all(|round| {
            watch.save_by_rename(SOURCE, &source(round));
            watch.builds.recv_timeout(PATIENCE).is_ok()
                && watch.case.read(OUTPUT).ends_with(name(round).as_bytes())
        });
        done.store(true, Ordering::Relaxed);
        assert!(rebuilt);
    });
}

#[test]
fn a_folder_further_up_may_be_swapped() {
    let case =
        Case::empty().file("live/v/a.tfsession", threads(1)).file("next/v/a.tfsession", threads(2));
    let watch = Watch::start(case, "live/v/a.tfsession");
    thread::sleep(Duration::from_millis(100));
    fs::rename(watch.case.path("live"), watch.case.path("old")).unwrap();
    fs::rename(watch.case.path("next"), watch.case.path("live")).unwrap();
    watch.until_threads(2);
    watch.case.write("live/v/a.tfsession", threads(3));
    watch.until_threads(3);
}

#[test]
fn an_output_that_is_deleted_reverted_or_blocked_is_written_again() {
    for arguments in ["", "--poll"] {
        let blocked = case(&threads(1)).file(&format!("{OUTPUT}/in-the-way"), "");
        let watch = Watch::start(blocked, arguments);
        let (output, folder) = (watch.case.path(OUTPUT), watch.case.path("out"));
        let damages: [&dyn Fn() -> std::io::Result<()>; 4] = [
            &|| fs::remove_dir_all(&output),
            &|| fs::remove_file(&output),
            &|| fs::write(&output, [0x10, 9]),
            &|| fs::rename(&folder, watch.case.path("moved")),
        ];
        for damage in damages {
            damage().unwrap();
            let start = std::time::Instant::now();
            while !fs::read(&output).is_ok_and(|bytes| bytes == [0x10, 1]) {
                assert!(start.elapsed() < PATIENCE);
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

#[test]
fn nothing_is_restored_through_an_output_folder_that_became_a_link() {
    let case = case(&threads(1)).file("b.tfsession", threads(2)).file("outside/file", "");
    let watch = Watch::beside_sources(case, ". --poll");
    thread::sleep(Duration::from_millis(100));
    symlink("outside", watch.case.path("link")).unwrap();
    // `watch` may make the folder again between the two steps.
    for round in 0.. {
        fs::rename(watch.case.path("case.out"), watch.case.path(&format!("old{round}"))).unwrap();
        if fs::rename(watch.case.path("link"), watch.case.path("case.out")).is_ok() {
            break;
        }
    }
    watch.until_it_restores("b.out/p.config.pb");
    assert_eq!(fs::read_dir(watch.case.path("outside")).unwrap().count(), 1);
}

#[test]
fn what_is_gone_is_not_restored_while_something_else_has_an_error() {
    let case = case(&(threads(1) + "[profile.q]")).file("b.tfsession", threads(2));
    let watch = Watch::beside_sources(case, ".");
    watch.save_by_rename(SOURCE, "[profile.p]\nnope = 1");
    watch.until_it_says("unknown-key");
    fs::remove_file(watch.case.path("b.tfsession")).unwrap();
    watch.until_it_says("watching 1 file");
    let gone = ["b.out/p.config.pb", "case.out/q.config.pb"].map(|name| watch.case.path(name));
    gone.iter().for_each(|path| fs::remove_file(path).unwrap());
    watch.until_it_restores("case.out/p.config.pb");
    assert!(!gone.iter().any(|path| path.exists()));
}

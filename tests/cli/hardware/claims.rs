//! Claims, `exec --wait`, and what `exec` hands to its program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;
use crate::support::profile;

/// All that CUDA offers of an idle T4.
const WHOLE: u64 = 14880;
const IDLE: &str = "Tesla T4;15360;7;5;40;idle";
const FREEST: &str = "devices = gpus.where(free >= 8GiB).sort(-free).take(1)";
const QUIET: &str = "allow = ['not-carried']";

/// A program under `exec` that prints its mask, and then runs until it is dropped.
struct Job(Child);

impl Job {
    fn start(case: &Case, options: &str) -> Self {
        let program = "sh -c 'echo $CUDA_VISIBLE_DEVICES; exec cat'";
        let mut command = case.command(&format!("exec {options} -- {program}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn running(case: &Case) -> Self {
        let mut job = Self::start(case, "");
        assert_ne!(job.mask(), "");
        job
    }

    /// Empty if it did not get to run.
    fn mask(&mut self) -> String {
        line(self.0.stdout.as_mut().unwrap())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn line(stream: impl std::io::Read) -> String {
    BufReader::new(stream).lines().next().map(Result::unwrap).unwrap_or_default()
}

/// The MiB that are free on each GPU.
fn free(case: &Case) -> Vec<u64> {
    let machine = json(case, "devices");
    machine["gpu"].as_array().unwrap().iter().map(|it| it["free"].as_u64().unwrap() >> 20).collect()
}

fn claim_files(case: &Case) -> usize {
    let names = fs::read_dir(case.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with("tfsession-claim.")).count()
}

/// Runs `inner`, a command of tfsession's, from a shell under `exec`.
fn nested(case: &Case, before: &str, inner: &str) -> crate::support::Run {
    let program = env!("CARGO_BIN_EXE_tfsession");
    case.run(&format!("exec -p p -- sh -c '{before} \"$0\" {inner}; exit $?' '{program}'"))
}

#[test]
fn a_claim_is_what_tensorflow_will_take() {
    for (lines, claimed) in [
        ("devices = 0", [WHOLE, 0]),
        ("gpu_memory = [1GiB, 2GiB]", [3072, 3072]),
        ("devices = 1\ngpu_options.per_process_gpu_memory_fraction = 25%", [0, WHOLE / 4]),
        ("devices = 1\ngpu_options.allow_growth = true", [0, 530]),
        ("devices = 1\ngpu_options.allow_growth = true\ngpu_memory = 2GiB", [0, 2048]),
        ("gpu_options.visible_device_list = '1'", [0, WHOLE]),
        ("devices = 'cpu'", [0, 0]),
        ("intra_op_parallelism_threads = gpus.count", [0, 0]),
    ] {
        let case = profile(lines).with_cards(&[IDLE, IDLE]);
        let mut job = Job::start(&case, "");
        job.mask();
        assert_eq!(free(&case), claimed.map(|it| WHOLE - it), "{lines}");
        drop(job);
        assert_eq!(free(&case), [WHOLE; 2]);
    }
}

#[test]
fn compiling_alone_claims_nothing() {
    let case = profile(FREEST).with_cards(&[IDLE]);
    for command in ["show", "show --format loader", "build --format env", "check", "explain"] {
        assert_eq!(case.run(command).status, 0);
    }
    assert_eq!(case.run("exec --machine workstation.toml -- true").status, 0);
    assert_eq!(claim_files(&case), 0);
}

#[test]
fn what_is_allocated_is_not_counted_twice() {
    for listing in ["", " unlisted"] {
        let case = profile("gpu_memory = 4GiB").with_cards(&[&format!("{T4}{listing}")]);
        let job = Job::running(&case);
        let mut case = case;
        for (allocated, taken) in [(0, 4096), (1000, 4096), (4600, 4600)] {
            case = case.env("FAKE_USERS", &format!("0 {} {allocated}", job.0.id()));
            assert_eq!(free(&case), [WHOLE - 2048 - taken], "{listing} {allocated}");
        }
    }
}

#[test]
fn a_strangers_memory_does_not_settle_a_claim() {
    let case = profile("gpu_memory = 4GiB").with_cards(&[IDLE]);
    let _job = Job::running(&case);
    let case = case.env("FAKE_USERS", &format!("0 {} 1000", std::process::id()));
    assert_eq!(free(&case), [WHOLE - 4096 - 1000]);
}

#[test]
fn a_claim_does_not_count_against_its_own_job() {
    let case = profile(FREEST).with_cards(&[IDLE]);
    assert_eq!(nested(&case, "", "exec -- true").status, 0);

    let load = format!("load --claimant {}", std::process::id());
    assert_eq!(case.run(&load).one_line(), case.run(&load).one_line());
    assert_eq!((claim_files(&case), free(&case)), (1, vec![0]));
}

#[test]
fn an_exclusive_gpu_is_taken_by_any_claim() {
    let card = &format!("{IDLE} exclusive");
    let case = profile("devices = gpus.take(1)\ngpu_memory = 1GiB").with_cards(&[card, card]);
    let mut jobs = [Job::start(&case, ""), Job::start(&case, "")];
    assert_ne!(jobs[0].mask(), jobs[1].mask());
}

#[test]
fn sixty_four_jobs_never_claim_more_than_there_is() {
    let lines = "devices = gpus.where(free >= 7GiB).sort(-free).take(1)\ngpu_memory = 6GiB";
    let case = profile(&format!("{lines}\n{QUIET}")).with_cards(&[IDLE; 8]);
    let mut jobs = Vec::from_iter((0..64).map(|_| Job::start(&case, "")));
    // Some die at once, wherever they have got to, and perhaps with the lock.
    jobs.iter_mut().step_by(5).for_each(|job| job.0.kill().unwrap());
    let survivors = jobs.into_iter().enumerate().filter(|(at, _)| at % 5 > 0);
    let placed = |mut job: Job| Some((job.mask(), job)).filter(|(mask, _)| !mask.is_empty());
    let mut running = Vec::from_iter(survivors.filter_map(|(_, job)| placed(job)));
    for _ in 0..3 {
        let late = Vec::from_iter((0..20).map(|_| Job::start(&case, "")));
        running.extend(late.into_iter().filter_map(placed));
        for card in 0..8 {
            assert_eq!(running.iter().filter(|(mask, _)| *mask == uuid(card)).count(), 2);
        }
        assert_eq!(free(&case), [WHOLE - 2 * 6144; 8]);
        running.drain(..7);
    }
}

#[test]
fn a_job_waits_for_one_that_is_killed_and_not_yet_reaped() {
    let case = profile(FREEST).with_cards(&[IDLE]);
    let mut first = Job::running(&case);
    let claimed = format!("Process {} has claimed 14880MiB of GPU 0.", first.0.id());
    assert!(case.run("devices").stdout.contains(&claimed));
    let late = case.run("exec --wait=200ms -- true");
    assert!(late.status == 1 && late.stderr.contains("has run out"), "{}", late.stderr);

    let mut second = Job::start(&case, "--wait");
    assert!(line(second.0.stderr.as_mut().unwrap()).starts_with("waiting: "));
    first.0.kill().unwrap();
    assert_eq!((second.mask(), claim_files(&case)), (uuid(0), 1));
}

#[test]
fn nothing_waits_for_what_cannot_change() {
    for lines in ["devices = gpus.where(memory > 1TiB)", "devices = gpus.where(free > 1TiB)\nx = 1"]
    {
        assert_eq!(profile(lines).with_cards(&[IDLE]).run("exec --wait -- true").status, 1);
    }
    assert_eq!(profile("").run("exec --wait=5 -- true").status, 2);
}

#[test]
fn a_job_that_cannot_claim_runs_and_is_told() {
    let case = profile(FREEST).with_cards(&[IDLE]).env("TFSESSION_CLAIMS", "absent");
    let command = "exec --deny-warnings --message-format json -- true";
    assert_eq!(case.run(command).problems(), ["null:not-claimed"]);
    let case = case.env("TFSESSION_CLAIMS", "off");
    assert_eq!((case.run(command).problems(), claim_files(&case)), (vec![], 0));
}

#[test]
fn a_program_takes_what_exec_compiled_for_it() {
    let lines = "vars.n = 1\ndevices = 1\nintra_op_parallelism_threads = vars.n * rank.count\n\
                 environment.TOKEN = env('SECRET')\n[profile.q]\nintra_op_parallelism_threads = 9";
    let case = profile(lines).with_cards(&[IDLE, IDLE]).env("SECRET", "hunter2");
    let load = |before, options| nested(&case, before, &format!("load --claimant $$ {options}"));
    for options in ["", "-p p", "-p p ./case.tfsession"] {
        let loaded: serde_json::Value = serde_json::from_str(&load("", options).stdout).unwrap();
        assert_eq!(loaded["config"], "100132032a0130");
        assert_eq!(loaded["environment"]["TOKEN"], "hunter2");
    }
    assert!(load("", "-p q").stdout.contains("\"1009\""));
    // Each of these compiles afresh, and finds no GPU 1 under the new mask.
    for (before, options) in [
        ("", "-p p --set n=2"),
        ("LOCAL_RANK=0 LOCAL_WORLD_SIZE=2", "-p p"),
        ("CUDA_VISIBLE_DEVICES=0", "-p p"),
    ] {
        assert!(load(before, options).stderr.contains("no-matching-device"), "{before} {options}");
    }
    assert!(!case.run("exec -p p -- printenv TFSESSION_COMPILED").one_line().contains("hunter2"));
}

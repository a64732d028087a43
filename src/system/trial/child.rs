//! The trial's own process: it loads the model, times it, answers and ends.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Barrier;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use libloading::Library;
use prost::Message;

use super::c_api::{self, Version, refusal};
use super::session::{self, Session};
use super::{ANSWER_FOLLOWS, MESSAGES};
use crate::tools::measure::proto::answer::Outcome;
use crate::tools::measure::proto::{
    Answer, Job, Observation, Outputs, Refusal, Stage, Timing, Workload,
};

/// The steps whose outputs are kept. They also get the compiling and allocating out of the way.
const FIRST_STEPS: usize = 3;
/// However slow the model, each client times this many.
const FEWEST_TIMED_STEPS: usize = 3;
/// `trace_level: FULL_TRACE`. In protobuf the later of two values wins.
const FULL_TRACE: &[u8] = b"\x08\x03";
/// `experimental { executor_type: "" }`
const ORDINARY_EXECUTOR: &[u8] = b"\x82\x01\x02\x1a\x00";

pub fn main(library: &Path) -> ! {
    let Ok(job) = read_job() else { end() };
    thread::spawn(|| {
        // This returns once the parent is gone.
        let _ = io::stdin().read(&mut [0]);
        end()
    });
    let outcome = observe(library, &job).map_or_else(Outcome::Refusal, Outcome::Observation);
    let answer = Answer { outcome: Some(outcome) }.encode_length_delimited_to_vec();
    let mut stdout = io::stdout();
    let _ = stdout.write_all(&[ANSWER_FOLLOWS, &answer].concat()).and_then(|()| stdout.flush());
    end()
}

fn read_job() -> io::Result<Job> {
    let mut length = [0; size_of::<usize>()];
    io::stdin().read_exact(&mut length)?;
    let mut job = Vec::new();
    io::stdin().take(usize::from_ne_bytes(length) as u64).read_to_end(&mut job)?;
    Ok(Job::decode(&job[..])?)
}

/// Without TensorFlow's exit handlers, which are slow, and can hang on a step that is under way.
fn end() -> ! {
    #[cfg(unix)]
    // SAFETY: it takes no pointers.
    unsafe {
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::exit(0)
}

fn observe(library: &Path, job: &Job) -> Result<Observation, Refusal> {
    let own_threads = threads();
    let library = c_api::open(library)?;
    // SAFETY: it gives a static C string.
    let version = unsafe { session::text((Version::find(library)?.TF_Version)()) };
    let Some(workload) = &job.workload else {
        return Ok(Observation { version, ..Observation::default() });
    };
    let [config, options] = MESSAGES
        .map(|name| BASE64_STANDARD.decode(env::var(name).unwrap_or_default()).unwrap_or_default());

    let began = Instant::now();
    let mut session = Session::load(library, workload, &config)?;
    let mut timing = Timing { load_ms: milliseconds(began.elapsed()), ..Timing::default() };
    session.prepare(workload)?;

    let mut client = session.client();
    let mut outputs = vec![Outputs::default(); workload.fetches.len()];
    for step in 0..FIRST_STEPS {
        let began = Instant::now();
        client.step(step % workload.requests.len(), &options)?;
        if step == 0 {
            timing.first_step_ms = milliseconds(began.elapsed());
        }
        outputs
            .iter_mut()
            .zip(client.outputs()?)
            .for_each(|(kept, tensor)| kept.steps.push(tensor));
    }
    let started = threads().into_iter().filter(|(id, _)| !own_threads.contains_key(id));
    let mut threads = BTreeMap::new();
    for (_, name) in started {
        // A thread that is given no name has its maker's.
        let is_unnamed = own_threads.values().any(|own| *own == name);
        *threads.entry(if is_unnamed { "unnamed".to_owned() } else { name }).or_default() += 1;
    }

    time_clients(&session, workload, &options, &mut timing)?;
    timing.peak_memory_bytes = peak_memory();
    let trace = if job.trace { trace(library, workload, &config, &options)? } else { Vec::new() };
    let devices = session.devices()?;
    Ok(Observation { version, timing: Some(timing), devices, threads, outputs, trace })
}

/// In a session of its own, because the single-threaded executor records nothing.
fn trace(
    library: &'static Library,
    workload: &Workload,
    config: &[u8],
    options: &[u8],
) -> Result<Vec<u8>, Refusal> {
    let mut session = Session::load(library, workload, &[config, ORDINARY_EXECUTOR].concat())?;
    session.prepare(workload)?;
    let (mut client, options) = (session.client(), [options, FULL_TRACE].concat());
    (0..FIRST_STEPS).try_for_each(|_| client.recorded_step(&options).map(drop))?;
    client.recorded_step(&options)
}

fn time_clients(
    session: &Session,
    workload: &Workload,
    options: &[u8],
    timing: &mut Timing,
) -> Result<(), Refusal> {
    let span = Duration::from_secs_f64(workload.seconds);
    let warm = Barrier::new(workload.clients as usize);
    let call = |first: usize| {
        let mut client = session.client();
        let mut requests = (0..workload.timed_requests as usize).cycle().skip(first);
        let mut run_for = |span: Duration, fewest: usize| {
            let (began, mut latencies) = (Instant::now(), Vec::new());
            let mut last = began;
            while last - began < span || latencies.len() < fewest {
                client.step(requests.next().unwrap_or_default(), options)?;
                let now = Instant::now();
                latencies.push(milliseconds(now - last) as f32);
                last = now;
            }
            Ok((began, last, latencies))
        };
        // Some caches are kept for each thread, and for each shape of input.
        let warming = run_for(span / 5, (workload.timed_requests as usize).min(FIRST_STEPS));
        warm.wait();
        warming.and_then(|_| run_for(span, FEWEST_TIMED_STEPS))
    };
    let runs: Result<Vec<_>, Refusal> = thread::scope(|scope| {
        let clients = 1..workload.clients as usize;
        // Ops may run on the caller's thread, and expect the stack of a program's main thread.
        let builder = || thread::Builder::new().stack_size(8 << 20);
        let others = clients.map(|n| {
            builder().spawn_scoped(scope, move || call(n)).expect("a thread for each client")
        });
        let others: Vec<_> = others.collect();
        let own = call(0);
        let lost = |_| Err(refusal(Stage::RunStep, "a client's thread failed"));
        others.into_iter().map(|other| other.join().unwrap_or_else(lost)).chain([own]).collect()
    });
    let runs = runs?;
    let (began, ended) = (runs.iter().map(|run| run.0).min(), runs.iter().map(|run| run.1).max());
    let time = ended.zip(began).map_or(span, |(ended, began)| ended - began);
    timing.latencies_ms = runs.into_iter().flat_map(|run| run.2).collect();
    timing.per_second = timing.latencies_ms.len() as f64 / time.as_secs_f64();
    Ok(())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Each thread's name, by its id.
fn threads() -> BTreeMap<std::ffi::OsString, String> {
    let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let name =
        |task: &fs::DirEntry| fs::read_to_string(task.path().join("comm")).unwrap_or_default();
    tasks.map(|task| (task.file_name(), name(&task).trim().to_owned())).collect()
}

fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

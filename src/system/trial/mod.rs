//! Runs a model on the user's TensorFlow, in a process of its own: thread pools are fixed by a
//! process's first session, and a crash or a hang must not take the command with it.
//!
//! The child is this executable again. It reads its job on standard input, and answers on
//! standard output.

mod c_api;
pub mod child;
pub mod library;
mod session;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use prost::Message;

use crate::compiler::emit::launch;
use crate::machine::world;
use crate::tools::measure::proto::answer::Outcome;
use crate::tools::measure::proto::{Answer, Job, Observation, Refusal};
use crate::tools::measure::{Failure, Launch};

/// The hidden subcommand that is the child.
pub const SUBCOMMAND: &str = "__trial";
/// Stands before the answer, since a model may print to standard output too.
const ANSWER_FOLLOWS: &[u8] = b"\0tfsession trial\0";
const MESSAGES: [&str; 2] = [launch::CONFIG, launch::RUN];

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C and `kill` end the trial under way and refuse further ones.
pub fn catch_interrupts() {
    // If this fails they end the process, and the child follows.
    let _ = ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed));
}

pub fn run(
    library: &Path,
    job: &Job,
    launch: &Launch,
    cap: Duration,
) -> Result<Observation, Failure> {
    let deadline = Instant::now() + cap;
    let mut child = spawn(library, launch)
        .map_err(|error| Failure::Crashed(format!("cannot start: {}", world::cause(&error))))?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all are piped") };
    let (answer, log, status) = thread::scope(|scope| {
        // The pipe stays open: the child ends when it closes, however this process ends.
        scope.spawn(|| {
            let job = job.encode_to_vec();
            (&stdin).write_all(&job.len().to_ne_bytes()).and_then(|()| (&stdin).write_all(&job))
        });
        let log = scope.spawn(|| read_all(stderr));
        let (sender, answered) = mpsc::channel();
        scope.spawn(move || sender.send(read_all(stdout)));
        let answer = loop {
            let left = deadline.saturating_duration_since(Instant::now());
            match answered.recv_timeout(left.min(Duration::from_millis(20))) {
                Ok(bytes) => break Ok(bytes),
                Err(_) if IS_INTERRUPTED.load(Ordering::Relaxed) => {
                    break Err(Failure::Interrupted);
                }
                Err(_) if left.is_zero() => break Err(Failure::TimedOut(cap)),
                Err(_) => {}
            }
        };
        kill(&mut child);
        (answer, log.join().unwrap_or_default(), child.wait())
    });

    let hide = |text: String| {
        launch.secrets.iter().fold(text, |it, secret| it.replace(secret, "(hidden)"))
    };
    match decode(&answer?) {
        Some(Outcome::Observation(observation)) => Ok(observation),
        Some(Outcome::Refusal(Refusal { stage, message })) => {
            Err(Failure::Refused(Refusal { stage, message: first_lines(&hide(message)) }))
        }
        None => {
            let status = status.map_or_else(|error| error.to_string(), |it| it.to_string());
            let log = hide(String::from_utf8_lossy(&log).into_owned());
            Err(Failure::Crashed(format!("ended with {status}{}", last_words(&log))))
        }
    }
}

fn spawn(library: &Path, launch: &Launch) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SUBCOMMAND, "--"]).arg(library);
    command.envs(MESSAGES.map(|name| (name, ""))).envs(launch.variables.iter().cloned());
    // In a group of its own, it does not get the terminal's Ctrl-C and pass for a crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

/// With whatever it has started, such as a compiler for XLA.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
}

fn read_all(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    // What came before an error is all that there is.
    let _ = pipe.read_to_end(&mut bytes);
    bytes
}

fn decode(output: &[u8]) -> Option<Outcome> {
    let mark = output.windows(ANSWER_FOLLOWS.len()).position(|bytes| bytes == ANSWER_FOLLOWS)?;
    Answer::decode_length_delimited(&output[mark + ANSWER_FOLLOWS.len()..]).ok()?.outcome
}

/// TensorFlow's messages can go on for pages, with every kernel that it knows.
fn first_lines(message: &str) -> String {
    let start = message.trim().lines().take(4).collect::<Vec<_>>().join("\n");
    start[..start.floor_char_boundary(800)].to_owned()
}

/// The line with which TensorFlow gave up, or else the last that is more than its chatter.
fn last_words(log: &str) -> String {
    let is_fatal =
        |line: &&str| line.starts_with("F0") || line.starts_with("F1") || line.contains(": F ");
    let is_chatter =
        |line: &str| line.starts_with("I0") || line.starts_with("I1") || line.contains(": I ");
    let last =
        log.lines().find(is_fatal).or_else(|| log.lines().next_back().filter(|it| !is_chatter(it)));
    last.map(|line| format!(", saying: {}", first_lines(line))).unwrap_or_default()
}

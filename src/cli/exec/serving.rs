//! `exec --serving`: the flags and the session file that go after the server's own command.

use std::ffi::OsString;
use std::io;

use crate::base::{Code, Diagnostic, words};
use crate::compiler::check::Output;
use crate::compiler::emit::{launch, serving};
use crate::machine::world;
use crate::tensorflow::message::text;
use crate::tensorflow::serving::{
    PLATFORM_FILE, SESSION_FILE, XLA_ON_CPU, XLA_ON_GPU, flag_name, undoes,
};

const SHELLS: [&str; 5] = ["ash", "bash", "dash", "sh", "zsh"];

pub struct Server {
    flags: Vec<String>,
    /// The config in text form, if there is one to give.
    session: Option<String>,
}

impl Server {
    /// Fails where `command` would undo the profile's flags, or lose them.
    pub fn new(output: &Output<'_>, command: &[OsString]) -> Result<Self, Diagnostic> {
        let config = launch::config(output);
        let mut flags = serving::flags(output, &config)?;
        // The server maps the file into memory, which fails for an empty one.
        let session = Some(text::encode(&config)).filter(|text| {
            !text.is_empty() && SESSION_FILE.releases.contains(output.context.release())
        });

        let given = Vec::from_iter(command.iter().filter_map(|word| word.to_str()).map(in_full));
        let ours = flags.iter().filter_map(|flag| flag_name(flag));
        let ours: Vec<_> = ours.chain(session.as_ref().map(|_| SESSION_FILE.name)).collect();
        // The same flag twice does no harm, and an empty path names no file.
        let differs = |word: &&String| !flags.contains(word) && !word.ends_with('=');
        let names = given.iter().filter(differs).filter_map(|word| flag_name(word));
        let rivals: Vec<_> = names.filter(|name| ours.iter().any(|it| undoes(name, it))).collect();
        if !rivals.is_empty() {
            return Err(conflict(&rivals));
        }
        flags.retain(|flag| !given.contains(flag));
        if (session.is_some() || !flags.is_empty()) && loses_arguments(&given) {
            let message = "the command's shell would not pass the profile's flags on to the server";
            let help = r#"end its script with "$@", and add a name: `sh -c 'SERVER "$@"' sh`"#;
            return Err(Code::FlagConflict.error(message).help(help));
        }
        Ok(Self { flags, session })
    }

    /// The words to add to the command.
    pub fn arguments(&self) -> Result<Vec<String>, Diagnostic> {
        let path = self.session.as_deref().map(file_in_memory).transpose().map_err(|error| {
            let message = format!("cannot make the session config file: {}", world::cause(&error));
            Code::UnwritableFile.error(message)
        })?;
        let file = path.map(|path| format!("{SESSION_FILE}={path}"));
        Ok(file.into_iter().chain(self.flags.iter().cloned()).collect())
    }
}

/// A switch with no value is on.
fn in_full(word: &str) -> String {
    let is_switch = [XLA_ON_CPU, XLA_ON_GPU].iter().any(|flag| word == flag.to_string());
    if is_switch { format!("{word}=true") } else { word.to_owned() }
}

/// `sh -c SCRIPT` takes the next word for its own name, and gives the rest to the script as `"$@"`.
fn loses_arguments(command: &[String]) -> bool {
    let is_shell = |word: &String| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word));
    let Some(shell) = command.iter().position(is_shell) else { return false };
    let rest = &command[shell + 1..];
    let is_option = |word: &&String| word.starts_with('-') || *word == "pipefail";
    let (options, operands) = rest.split_at(rest.iter().take_while(is_option).count());
    let passes_on = |script: &str| ["$@", "${@", "$*"].iter().any(|all| script.contains(all));
    options.iter().any(|it| !it.starts_with("--") && it.contains('c'))
        && !matches!(operands, [script, _name, ..] if passes_on(script))
}

fn conflict(rivals: &[&str]) -> Diagnostic {
    let names = words::names(rivals.iter().map(|name| format!("--{name}")), "and");
    let help = if rivals.contains(&PLATFORM_FILE.name) {
        "a platform file displaces the session's flags: remove it, or leave out `--serving` and \
         build the format `serving-platform`"
    } else {
        "remove the flag, and write its setting in the profile"
    };
    Code::FlagConflict.error(format!("the command's {names} would undo the profile")).help(help)
}

/// The path of a file that lasts as long as this process, whose place the command takes. So it
/// needs no writable folder, and leaves nothing behind.
#[cfg(target_os = "linux")]
fn file_in_memory(text: &str) -> io::Result<String> {
    use std::io::Write;
    use std::os::fd::IntoRawFd;

    use rustix::fs::{MemfdFlags, memfd_create};
    use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};

    /// Above the descriptors that a start-up script would use for its own redirections.
    const LOWEST_DESCRIPTOR: i32 = 100;

    let mut file = std::fs::File::from(memfd_create("session.pbtxt", MemfdFlags::CLOEXEC)?);
    file.write_all(text.as_bytes())?;
    let kept = fcntl_dupfd_cloexec(&file, LOWEST_DESCRIPTOR)?;
    fcntl_setfd(&kept, FdFlags::empty())?;
    // Not `self`, since a wrapper may start the server without its descriptors.
    Ok(format!("/proc/{}/fd/{}", std::process::id(), kept.into_raw_fd()))
}

#[cfg(not(target_os = "linux"))]
fn file_in_memory(_: &str) -> io::Result<String> {
    Err(io::Error::other("`--serving` needs Linux, as TF Serving does"))
}

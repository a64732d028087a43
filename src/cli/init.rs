//! `tfsession init`

use std::path::PathBuf;

use super::{Console, Outcome};
use crate::base::{Code, source};
use crate::system::atomic;

const STARTER: &str = include_str!("starter.tfsession");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession init && tfsession show")]
pub struct Arguments {
    /// The file to make; one that exists is never overwritten
    #[arg(default_value = "sessions.tfsession")]
    file: PathBuf,
}

pub fn run(Arguments { file }: Arguments, console: &Console) -> Outcome {
    let file = if file.is_dir() { file.join("sessions.tfsession") } else { file };
    if !source::is_source(&file) {
        let error =
            Code::NoSource.error(format!("`{}` does not end in `.tfsession`", file.display()));
        return Err(error
            .help(format!("name it `{}`", file.with_extension("tfsession").display()))
            .into());
    }
    atomic::create(&file, STARTER.as_bytes())?;
    console.note(&format!(
        "wrote {}; `tfsession build` compiles it, and `tfsession defaults` lists every field",
        file.display()
    ));
    Ok(())
}

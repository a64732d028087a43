//! `tfsession fmt`

use std::path::{Path, PathBuf};

use super::progress::Progress;
use super::{Console, Failure, Outcome, changes, inputs};
use crate::base::{Code, Diagnostic, Sources, parallel, words};
use crate::compiler::load;
use crate::machine::world::World;
use crate::system;
use crate::system::{System, atomic};
use crate::tools::format;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession fmt . --check")]
pub struct Arguments {
    /// Sources, folders to search for them, or `-` for standard input [default: the only .tfsession file here]
    #[arg(value_name = "FILE or FOLDER")]
    paths: Vec<PathBuf>,

    /// Write nothing; show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

/// A text and its formatted form, each with the byte-order mark if it had one.
struct Formatted {
    before: String,
    after: String,
}

pub fn run(Arguments { paths, check }: Arguments, console: &Console) -> Outcome {
    let from_stdin = paths == [Path::new("-")];
    let files = if from_stdin { vec![PathBuf::from("<stdin>")] } else { inputs::many(&paths)? };
    let progress = Progress::start("formatted", "file", console);
    let results = parallel::map(&files, |path| {
        let mut sources = Sources::default();
        let bytes = if from_stdin {
            system::read_limited(std::io::stdin(), 0)
        } else {
            System::default().read(path)
        };
        let result = formatted(bytes, path, &mut sources).and_then(|text| {
            if text.after != text.before && !check && !from_stdin {
                atomic::write(path, text.after.as_bytes(), atomic::Access::Shared)
                    .map_err(|error| vec![error])?;
            }
            Ok(text)
        });
        progress.count((result, sources))
    });
    drop(progress);

    let (mut outcome, mut changed) = (Ok(()), 0);
    for (path, (result, sources)) in files.iter().zip(results) {
        match result {
            Err(errors) => outcome = outcome.and(console.report(errors, &sources)),
            Ok(text) if from_stdin && !check => console.write(text.after.as_bytes())?,
            Ok(text) if text.after == text.before => {}
            Ok(text) if check => {
                changed += 1;
                console.print(&changes::of_text(
                    &path.display().to_string(),
                    &text.before,
                    &text.after,
                ))?;
            }
            Ok(_) => console.note(&format!("formatted {}", path.display())),
        }
    }
    if changed > 0 {
        let error =
            Code::NotFormatted.error(format!("{} would change", words::count(changed, "file")));
        return Err(Failure::from(error.help("run `tfsession fmt` without `--check`")));
    }
    outcome
}

fn formatted(
    bytes: std::io::Result<Vec<u8>>,
    path: &Path,
    sources: &mut Sources,
) -> Result<Formatted, Vec<Diagnostic>> {
    const MARK: &str = "\u{feff}";
    let mark = if bytes.as_ref().is_ok_and(|bytes| bytes.starts_with(MARK.as_bytes())) {
        MARK
    } else {
        ""
    };
    let identity = System::default().identify(path).unwrap_or_default();
    let file = load::add_source(bytes, sources, path, &identity).map_err(|error| vec![error])?;
    let before = &sources[file].text;
    let after = format::format_source(before, file)?;
    Ok(Formatted { before: [mark, before].concat(), after: [mark, &after].concat() })
}

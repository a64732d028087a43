//! Puts outputs on disk, and says what changed.

use std::path::PathBuf;

use super::outputs::{Outputs, Plan, access_for, check_folder};
use super::progress::Progress;
use super::{Console, Outcome};
use crate::base::{Code, Diagnostic, Sources, parallel, words};
use crate::system::atomic::{Batch, Flushed, Staged};

const MOST_LISTED: usize = 40;
/// A full disk or a read-only folder fails for every profile alike.
const MOST_ERRORS: usize = 10;

#[derive(Default)]
pub struct Written {
    changed: Vec<PathBuf>,
    unchanged: usize,
    pub errors: Vec<Diagnostic>,
}

impl Plan {
    /// Reports the compile, writes what changed and sums up.
    pub fn write(&self, console: &Console) -> Outcome {
        let compiled = self.run.report(console);
        let written = write(self.outputs.iter(), console);
        let placed =
            console.report(self.errors.iter().chain(&written.errors).cloned(), &Sources::default());
        written.list(console);
        if written.unchanged > 0 {
            console.note(&format!("left {} unchanged", words::count(written.unchanged, "file")));
        }
        self.run.summarise("compiled", console);
        compiled.and(placed)
    }
}

/// Writes each file that is not already as it should be.
pub fn write<'a>(
    all: impl ExactSizeIterator<Item = &'a Outputs> + Send,
    console: &Console,
) -> Written {
    let (progress, mut written) =
        (Progress::start("wrote", "profile", console), Written::default());
    let batch = Batch::default();
    let staged = parallel::map(all, |it| (it.files.len(), progress.count(stage(it, &batch))));
    let flushed = match batch.flush() {
        Ok(flushed) => flushed,
        Err(error) => return Written { errors: vec![error], ..written },
    };
    let place = |(files, staged): (_, Result<_, _>)| {
        (files, staged.and_then(|staged| commit(staged, &flushed)))
    };
    for (files, placed) in parallel::map(staged, place) {
        match placed {
            Ok(paths) => {
                written.unchanged += files - paths.len();
                written.changed.extend(paths);
            }
            Err(error) => written.errors.push(error),
        }
    }
    written.errors.dedup();
    if written.errors.len() > MOST_ERRORS {
        let more = words::count(written.errors.drain(MOST_ERRORS..).count(), "more profile");
        let message = format!("the outputs of {more} could not be written either");
        written.errors.push(Code::UnwritableFile.error(message));
    }
    written
}

/// The files that must change. If one cannot be written, as on a full disk, the whole set stays old.
fn stage(outputs: &Outputs, batch: &Batch) -> Result<Vec<(PathBuf, Staged)>, Diagnostic> {
    let Outputs { folder, files, .. } = outputs;
    // `watch` writes long after it planned, and the folder may have become a link since.
    check_folder(folder, outputs.folder_is_chosen)?;
    let mut staged = Vec::new();
    for file in files {
        let ready =
            batch.stage(folder, &file.path, &file.rendered.bytes, access_for(&file.rendered))?;
        staged.extend(ready.map(|ready| (folder.join(&file.path), ready)));
    }
    Ok(staged)
}

fn commit(staged: Vec<(PathBuf, Staged)>, flushed: &Flushed) -> Result<Vec<PathBuf>, Diagnostic> {
    staged.into_iter().map(|(path, ready)| ready.commit(flushed).map(|()| path)).collect()
}

impl Written {
    pub fn list(&self, console: &Console) {
        match &self.changed[..] {
            all @ [first, .., last] if all.len() > MOST_LISTED => {
                let (count, first, last) = (all.len(), first.display(), last.display());
                console.note(&format!("wrote {count} files, from {first} to {last}"));
            }
            few => few.iter().for_each(|path| console.note(&format!("wrote {}", path.display()))),
        }
    }
}

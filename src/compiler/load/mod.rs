//! Reads a file and its imports, and links them into one program.

mod lineage;
mod link;
pub mod machine_file;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::{FileId, Sources, Span, beside};
use crate::compiler::bind;
use crate::compiler::bind::Module;
use crate::language::program::Program;
use crate::machine::world;
use crate::machine::world::World;

pub fn load(world: &dyn World, sources: &mut Sources, path: &Path) -> Program {
    let mut loader = Loader {
        world,
        sources,
        visits: FxHashMap::default(),
        open: Vec::new(),
        files: Vec::new(),
        faults: Vec::new(),
    };
    loader.visit(path, None);
    let Loader { files, faults, .. } = loader;
    link::link(files, faults, sources)
}

/// Files are kept with each after those that it imports.
struct File {
    id: FileId,
    module: Module,
    /// For each earlier file, whether this one imports it, directly or not.
    imports: Vec<bool>,
}

#[derive(Clone, Copy)]
enum Visit {
    /// Its place in [`Loader::open`].
    Open(usize),
    /// Its place in [`Loader::files`], unless it could not be read.
    Done(Option<usize>),
}

struct Loader<'a> {
    world: &'a dyn World,
    sources: &'a mut Sources,
    visits: FxHashMap<PathBuf, Visit>,
    /// The chain of imports being followed: each file, and where it was asked for.
    open: Vec<(PathBuf, Option<Span>)>,
    files: Vec<File>,
    faults: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn visit(&mut self, path: &Path, named_at: Option<Span>) -> Option<usize> {
        let identity = self.world.identify(path).unwrap_or_else(|_| path.to_owned());
        match (self.visits.get(&identity), named_at) {
            (Some(&Visit::Done(index)), _) => return index,
            (Some(&Visit::Open(start)), Some(span)) => self.faults.push(self.cycle(start, span)),
            (None, Some(span)) if self.visits.len() >= limits::FILES => {
                if self.faults.last().is_none_or(|last| last.code != Code::LimitExceeded) {
                    self.faults
                        .push(limits::exceeded("the imports come to more than 1,000 files", span));
                }
            }
            _ => {
                self.visits.insert(identity.clone(), Visit::Open(self.open.len()));
                self.open.push((path.to_owned(), named_at));
                let index = limits::descend(|| self.read(path, named_at));
                self.open.pop();
                self.visits.insert(identity, Visit::Done(index));
                return index;
            }
        }
        None
    }

    fn read(&mut self, path: &Path, named_at: Option<Span>) -> Option<usize> {
        let id = world::read_source(self.world, self.sources, path, named_at)
            .map_err(|error| self.faults.push(error))
            .ok()?;
        let module = bind::module(&self.sources[id], id);
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut direct: Vec<_> = module
            .imports
            .iter()
            .filter_map(|name| self.visit(&beside(folder, &name.text), Some(name.span)))
            .collect();
        direct.sort_unstable();
        let mut imports = vec![false; self.files.len()];
        for &index in direct.iter().rev() {
            if !std::mem::replace(&mut imports[index], true) {
                imports
                    .iter_mut()
                    .zip(&self.files[index].imports)
                    .for_each(|(ours, theirs)| *ours |= theirs);
            }
        }
        self.files.push(File { id, module, imports });
        Some(self.files.len() - 1)
    }

    fn cycle(&self, start: usize, closing: Span) -> Diagnostic {
        let files =
            self.open[start..].iter().chain([&self.open[start]]).map(|(path, _)| path.display());
        let error = Diagnostic::error(
            Code::ImportCycle,
            format!(
                "these files import each other: {}",
                crate::base::diagnostic::words::chain(files)
            ),
        )
        .at(closing, "closes the loop")
        .help("move what they share into a file that imports none of them");
        self.open
            .get(start + 1)
            .and_then(|(_, span)| *span)
            .into_iter()
            .fold(error, |error, span| error.at(span, "starts it"))
    }
}

//! Reads a set of files and all that they import, and binds each of them once.

mod imports;
mod lineage;
mod link;
pub mod machine_file;
mod parents;

use std::path::{Path, PathBuf};

pub use link::link;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bind;
use crate::base::source::{self, FileId, Sources};
use crate::base::{Code, Diagnostic, limits, parallel};
use crate::language::program::{Module, Modules, Program};
use crate::machine::world::{self, World};

/// The files that a run was asked for and their imports, ready to be compiled.
#[derive(Default)]
pub struct Project {
    pub sources: Sources,
    pub modules: Modules,
    pub roots: Vec<Root>,
}

/// A file that was asked for.
pub struct Root {
    /// As it was given, which the names of its outputs follow.
    pub path: PathBuf,
    pub file: Result<FileId, Diagnostic>,
}

impl Project {
    pub fn load(world: &dyn World, paths: &[PathBuf]) -> Self {
        let (sources, modules, files) = Default::default();
        let mut loading =
            Loading { world, sources, modules, files, followed: FxHashSet::default() };
        let files = loading.read(paths);
        files.iter().flatten().for_each(|&root| loading.follow_imports(root));
        let Loading { sources, mut modules, .. } = loading;
        parents::resolve(&mut modules, &sources);
        lineage::settle(&mut modules.profiles);
        let roots = paths.iter().zip(files).map(|(path, file)| Root { path: path.clone(), file });
        Self { sources, modules, roots: roots.collect() }
    }

    /// What a file sees.
    pub fn program(&self, file: FileId) -> Program<'_> {
        link::link(&self.modules, &self.sources, file)
    }
}

struct Loading<'a> {
    world: &'a dyn World,
    sources: Sources,
    modules: Modules,
    /// By identity, so that a file is one module however it is reached.
    files: FxHashMap<PathBuf, Result<FileId, Diagnostic>>,
    /// The files whose imports have been read.
    followed: FxHashSet<FileId>,
}

impl Loading<'_> {
    /// The file at each path. Those that are new are read and bound, but their imports are not.
    fn read(&mut self, paths: &[PathBuf]) -> Vec<Result<FileId, Diagnostic>> {
        let world = self.world;
        let identities =
            parallel::map(paths, |it| world.identify(it).unwrap_or_else(|_| it.clone()));
        let mut seen = FxHashSet::default();
        let is_new = |(_, identity): &(_, &PathBuf)| {
            !self.files.contains_key(*identity) && seen.insert(identity.to_path_buf())
        };
        let new: Vec<_> = paths.iter().zip(&identities).filter(is_new).collect();
        let contents = parallel::map(&new, |(path, _)| world.read(path));
        let add = |((path, identity), bytes): (&(&PathBuf, &PathBuf), _)| {
            add_source(bytes, &mut self.sources, path, identity)
        };
        let added: Vec<_> = new.iter().zip(contents).map(add).collect();

        let sources = &self.sources;
        let bound = parallel::map(&added, |file| {
            file.as_ref().ok().map(|&file| bind::module(&sources[file].text, file))
        });
        self.modules.files.resize_with(sources.iter().count(), Module::default);
        for (((_, identity), file), bound) in new.into_iter().zip(added).zip(bound) {
            if let (Ok(file), Some((module, mut profiles))) = (&file, bound) {
                let all = &mut self.modules.profiles;
                let ids = all.len()..all.len() + profiles.len();
                if all.is_empty() {
                    *all = profiles
                } else {
                    all.append(&mut profiles)
                }
                self.modules.files[file.index()] = Module { profiles: ids, ..module };
            }
            self.files.insert(identity.clone(), file);
        }
        identities.iter().map(|identity| self.files[identity].clone()).collect()
    }

    /// Stops once `root` is past the limit on files, which linking it then reports.
    fn follow_imports(&mut self, root: FileId) {
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(file) = pending.pop().filter(|_| seen.len() <= limits::FILES) {
            if !self.modules[file].imports.is_empty() && self.followed.insert(file) {
                self.read_imports(file);
            }
            let imported = self.modules[file].imports.iter().filter_map(|(_, file)| *file);
            pending.extend(imported.filter(|&file| seen.insert(file)));
        }
    }

    fn read_imports(&mut self, file: FileId) {
        let folder = world::folder_of(self.world, &self.sources[file].path);
        let names = self.modules[file].imports.iter().map(|(name, _)| &name.text);
        let paths: Vec<_> = names.map(|name| source::beside(&folder, name)).collect();
        let found = self.read(&paths);
        let Module { imports, faults, incomplete, .. } = &mut self.modules.files[file.index()];
        for ((name, slot), found) in imports.iter_mut().zip(found) {
            match found {
                Ok(found) => *slot = Some(found),
                Err(error) => {
                    *incomplete = Some(faults.error(world::asked_for(error, name.span, &name.text)))
                }
            }
        }
    }
}

/// Adds a file that is to hold profiles. `identity` is where its path leads, which is absolute
/// unless the text is on no disk.
pub fn add_source(
    bytes: std::io::Result<Vec<u8>>,
    sources: &mut Sources,
    path: &Path,
    identity: &Path,
) -> Result<FileId, Diagnostic> {
    const OURS: [&str; 10] = [
        "profile={",
        "[profile]",
        "[[profile.",
        "vars={",
        "[profile.",
        "[vars]",
        "profile.",
        "vars.",
        "import=",
        "tensorflow=",
    ];
    if let Ok(bytes) = &bytes
        && !source::is_source(identity)
        && identity.is_absolute()
        && world::is_foreign(bytes, &OURS)
    {
        let message = format!("`{}` is not a tfsession source", path.display());
        let help = "it has no `[profile.NAME]`, `[vars]`, `import` or `tensorflow`, so its text is not shown";
        return Err(Code::NoSource.error(message).help(help));
    }
    world::add_source(bytes, sources, path)
}

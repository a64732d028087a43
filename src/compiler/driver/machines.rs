//! Opens the machines that each profile is compiled for, each of them once.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::gathered::Gathered;
use super::{MachineChoice, Request};
use crate::base::source::{self, FileId, Sources};
use crate::base::{Code, Diagnostic, words};
use crate::compiler::load::machine_file;
use crate::language::program::Modules;
use crate::language::value::Name;
use crate::machine::Machine;
use crate::machine::world::{self, World};

type Opened = Result<Arc<dyn Machine>, Vec<Diagnostic>>;

#[derive(Clone)]
enum Asked {
    Machine(Arc<dyn Machine>),
    /// A name from `machines`, with the entries that have it. A profile's own entry comes first.
    Declared(Vec<Name>),
}

pub(super) struct Machines<'a> {
    world: &'a dyn World,
    sources: &'a mut Sources,
    gathered: &'a mut Gathered,
    /// Those of the request that could be opened, if it names any.
    asked_for: Option<Vec<Asked>>,
    /// By the file that names one, and how it does.
    named: FxHashMap<(FileId, Arc<str>), Opened>,
    /// By the real folder and the file's own name, which is the machine's.
    opened: FxHashMap<PathBuf, Opened>,
}

impl<'a> Machines<'a> {
    pub fn new(
        request: &Request,
        modules: &Modules,
        world: &'a dyn World,
        sources: &'a mut Sources,
        gathered: &'a mut Gathered,
    ) -> Self {
        let open = |choice: &MachineChoice| {
            let opened = match choice {
                MachineChoice::File(name) if is_only_a_name(name, world) => {
                    entries_named(name, modules).map(Asked::Declared).map_err(|it| vec![it])
                }
                _ => choice.open(world, sources).map(Asked::Machine),
            };
            opened.map_err(|it| gathered.add_all(it)).ok()
        };
        let asked_for = (!request.machines.is_empty())
            .then_some(request.machines.iter().filter_map(open).collect());
        Self {
            world,
            sources,
            gathered,
            asked_for,
            named: Default::default(),
            opened: Default::default(),
        }
    }

    /// Visits each machine of a profile that declares these, with whether it is one of them.
    /// One that cannot be opened is reported instead.
    pub fn each_for(&mut self, declared: &[&Name], mut visit: impl FnMut(Arc<dyn Machine>, bool)) {
        if let Some(asked_for) = self.asked_for.clone() {
            let machines = asked_for.iter().filter_map(|asked| match asked {
                Asked::Machine(machine) => Some(machine.clone()),
                Asked::Declared(entries) => self.choose(entries, declared),
            });
            return machines.for_each(|machine| visit(machine, false));
        }
        if declared.is_empty() {
            return visit(self.world.live_machine(), false);
        }
        self.open_all(declared).into_iter().for_each(|(_, machine)| visit(machine, true));
    }

    /// The one machine among entries of one name: the profile's own, if it has any.
    fn choose(&mut self, entries: &[Name], declared: &[&Name]) -> Option<Arc<dyn Machine>> {
        let (own, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| declared.iter().any(|it| it.span == entry.span));
        match &self.open_all(if own.is_empty() { &others } else { &own })[..] {
            [(first, _), (second, _), ..] => {
                let message = format!("two machine files are named `{}`", name_of(first));
                let error = Code::InvalidMachine.error(message).help("give `--machine` a path");
                self.gathered.error(error.at(first.span, "this one").at(second.span, "and this"));
                None
            }
            opened => opened.first().map(|(_, machine)| machine.clone()),
        }
    }

    /// Each machine once, with the first entry that names it.
    fn open_all<'n>(&mut self, names: &[&'n Name]) -> Vec<(&'n Name, Arc<dyn Machine>)> {
        let mut seen = Vec::new();
        for &name in names {
            match self.open(name) {
                Ok(machine) if seen.iter().any(|(_, other)| Arc::ptr_eq(other, &machine)) => {}
                Ok(machine) => seen.push((name, machine)),
                Err(errors) => {
                    let placed = |error| world::asked_for(error, name.span, &name.text);
                    self.gathered.add_all(errors.into_iter().map(placed));
                }
            }
        }
        seen
    }

    fn open(&mut self, name: &Name) -> Opened {
        let (world, file) = (self.world, name.span.file);
        let open = || {
            let path =
                source::beside(&world::folder_of(world, &self.sources[file].path), &name.text);
            let folder = world.identify(&path.parent().unwrap_or(Path::new("")).join("."));
            let identity =
                folder.ok().zip(path.file_name()).map_or(path.clone(), |(it, name)| it.join(name));
            self.opened
                .entry(identity)
                .or_insert_with(|| MachineChoice::File(path).open(world, self.sources))
                .clone()
        };
        self.named.entry((file, name.text.clone())).or_insert_with(open).clone()
    }
}

/// What `--machine` calls an entry of `machines`.
fn name_of(entry: &Name) -> &str {
    Path::new(&*entry.text).file_stem().and_then(OsStr::to_str).unwrap_or_default()
}

/// Whether `--machine` was given one word, which is no file's name.
fn is_only_a_name(path: &Path, world: &dyn World) -> bool {
    let is_absent = |error: io::Error| {
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory)
    };
    path.file_name() == Some(path.as_os_str()) && world.read(path).is_err_and(is_absent)
}

fn entries_named(name: &Path, modules: &Modules) -> Result<Vec<Name>, Diagnostic> {
    let lists = modules.profiles.iter().filter_map(|it| it.literals.as_ref()?.machines.as_ref());
    let (named, others): (Vec<_>, Vec<_>) = lists.flat_map(|list| &list.items).partition(|entry| {
        Path::new(name_of(entry)) == name || Path::new(&*entry.text).ends_with(name)
    });
    if !named.is_empty() {
        return Ok(named.into_iter().cloned().collect());
    }
    let error = world::unreadable(name, &io::ErrorKind::NotFound.into());
    Err(match &*words::names(IndexSet::<_>::from_iter(others.into_iter().map(name_of)), "or") {
        "" => error,
        names => error.help(format!("give a machine file, or a name from `machines`: {names}")),
    })
}

/// Adds to an error about the live machine's hardware that the profile was written for others.
pub(super) fn mention_declared(found: &Diagnostic, declared: &[&Name]) -> Diagnostic {
    const OF_HARDWARE: [Code; 3] =
        [Code::NoMatchingDevice, Code::UnusableGpu, Code::RequirementFailed];
    let Some(first) = declared.first().filter(|_| OF_HARDWARE.contains(&found.code)) else {
        return found.clone();
    };
    let mention = format!(
        "this profile's own `machines` has {}; to compile for that, pass `--machine {}`",
        words::names(declared.iter().map(|entry| name_of(entry)), "and"),
        name_of(first)
    );
    found
        .clone()
        .help(found.help.iter().fold(mention, |mention, help| format!("{help}\n{mention}")))
}

impl MachineChoice {
    pub fn open(&self, world: &dyn World, sources: &mut Sources) -> Opened {
        match self {
            Self::Live => Ok(world.live_machine()),
            Self::File(path) => Ok(Arc::new(machine_file::load(world, sources, path)?)),
        }
    }
}

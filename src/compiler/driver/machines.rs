//! Opens the machines that each profile is compiled for, each of them once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gathered::Gathered;
use super::{MachineChoice, Request};
use crate::base::Diagnostic;
use crate::base::source::{self, FileId, Sources};
use crate::compiler::load::machine_file;
use crate::language::value::Name;
use crate::machine::Machine;
use crate::machine::world::{self, World};

type Opened = Result<Arc<dyn Machine>, Vec<Diagnostic>>;

pub(super) struct Machines<'a> {
    world: &'a dyn World,
    sources: &'a mut Sources,
    gathered: &'a mut Gathered,
    /// Those of the request that could be opened, if it names any.
    asked_for: Option<Vec<Arc<dyn Machine>>>,
    /// By the file that names one, and how it does.
    named: FxHashMap<(FileId, Arc<str>), Opened>,
    /// By the real folder and the file's own name, which is the machine's.
    opened: FxHashMap<PathBuf, Opened>,
}

impl<'a> Machines<'a> {
    pub fn new(
        request: &Request,
        world: &'a dyn World,
        sources: &'a mut Sources,
        gathered: &'a mut Gathered,
    ) -> Self {
        let open = |choice: &MachineChoice| {
            choice.open(world, sources).map_err(|it| gathered.add_all(it)).ok()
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
        if let Some(machines) = &self.asked_for {
            return machines.iter().for_each(|machine| visit(machine.clone(), false));
        }
        if declared.is_empty() {
            return visit(self.world.live_machine(), false);
        }
        let mut seen = Vec::new();
        for name in declared {
            match self.open(name) {
                Ok(machine) if seen.iter().any(|other| Arc::ptr_eq(other, &machine)) => {}
                Ok(machine) => visit(seen.push_mut(machine).clone(), true),
                Err(errors) => {
                    let placed = |error| world::asked_for(error, name.span, &name.text);
                    self.gathered.add_all(errors.into_iter().map(placed));
                }
            }
        }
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

impl MachineChoice {
    pub fn open(&self, world: &dyn World, sources: &mut Sources) -> Opened {
        match self {
            Self::Live => Ok(world.live_machine()),
            Self::File(path) => Ok(Arc::new(machine_file::load(world, sources, path)?)),
        }
    }
}

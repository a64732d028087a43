//! What `exec` compiled, passed on so that its program need not compile the profile again. Under
//! the new mask and beside its own claim, a second compile would come out differently.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::compiler::driver::{MachineChoice, Profiles, Request};
use crate::compiler::emit::launch;
use crate::compiler::emit::loader::{Loaded, Notes};
use crate::machine::rank::Rank;
use crate::machine::world::World;
use crate::tensorflow::variables::MASK;

pub const VARIABLE: &str = "TFSESSION_COMPILED";

/// It holds no value of `environment`: each is in the program's environment already.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    file: PathBuf,
    profile: String,
    overrides: Vec<(String, String)>,
    /// The result holds only under this mask, and for this rank if the profile read one.
    mask: Option<String>,
    rank: Option<(usize, usize)>,
    notes: Notes,
    environment: Vec<String>,
}

impl Handover {
    /// `mask` is the one that the program will have.
    pub fn new(
        world: &dyn World,
        (file, profile): (&Path, &str),
        request: &Request,
        loaded: &Loaded,
        mask: Option<String>,
        reads_rank: bool,
    ) -> Self {
        Self {
            file: identity(world, file),
            profile: profile.to_owned(),
            overrides: request.overrides.clone(),
            mask: mask.filter(|mask| !mask.is_empty()),
            rank: place(world).filter(|_| reads_rank),
            notes: loaded.notes.clone(),
            environment: loaded.environment.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    /// The value of [`VARIABLE`].
    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("its path is text")
    }

    /// What `exec` compiled, if that is what is asked for. With no `file`, any file will do.
    pub fn take(world: &dyn World, file: Option<&Path>, request: &Request) -> Option<Loaded> {
        let given: Self = serde_json::from_str(&world.text(VARIABLE)?).ok()?;
        let is_asked_for = file.is_none_or(|file| identity(world, file) == given.file)
            && match &request.profiles {
                Profiles::Named(names) => *names == [given.profile.as_str()],
                _ => true,
            }
            && request.machines == [MachineChoice::Live]
            && request.overrides.iter().all(|pair| given.overrides.contains(pair));
        // A launcher between `exec` and this process may have changed either.
        let still_holds =
            world.text(MASK) == given.mask && given.rank.is_none_or(|it| place(world) == Some(it));
        if !(is_asked_for && still_holds) {
            return None;
        }
        let text = |name: &str| Some(world.env(name)?.to_string_lossy().into_owned());
        let message = |name| BASE64_STANDARD.decode(text(name)?).ok();
        let variable = |name: String| text(&name).map(|text| (name, text));
        Some(Loaded {
            config: message(launch::CONFIG)?,
            run: message(launch::RUN)?,
            notes: given.notes,
            environment: given.environment.into_iter().filter_map(variable).collect(),
            own_mask: None,
        })
    }
}

/// As text, which JSON can hold.
fn identity(world: &dyn World, file: &Path) -> PathBuf {
    world.identify(file).unwrap_or_else(|_| file.to_owned()).to_string_lossy().into_owned().into()
}

fn place(world: &dyn World) -> Option<(usize, usize)> {
    Rank::read(&|name| world.text(name)).ok().map(|rank| (rank.index, rank.count))
}

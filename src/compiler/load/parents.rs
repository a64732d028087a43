//! Finds the profile that each name in `extends` or `beside` means: one of its own file, or of an
//! import.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::imports::reach;
use crate::base::spelling::quoted;
use crate::base::{Code, Diagnostic, FileId, Reported, Sources, suggest, words};
use crate::language::program::{Modules, Profile, ProfileId};
use crate::language::value::Name;

/// Why a name means no profile.
enum Missing {
    Unknown(Diagnostic),
    /// It may be in the text that this fault lost.
    Lost(Reported),
}

pub(super) fn resolve(modules: &mut Modules, sources: &Sources) {
    let names = modules.profiles.iter().map(|it| (it.name.span.file, &*it.name.text));
    let by_name: FxHashMap<_, ProfileId> = names.zip(0..).collect();
    let mut found = Vec::new();
    for (file, _) in sources.iter() {
        let imports = LazyCell::new(|| reach(modules, sources, file));
        for id in modules[file].profiles.clone() {
            let Profile { extends, beside, .. } = &modules.profiles[id];
            for (position, (name, _)) in extends.iter().chain(beside).enumerate() {
                let is_parent = position < extends.len();
                let purpose = if is_parent { "to extend" } else { "to share a process with" };
                let within = |file: &FileId| by_name.get(&(*file, &*name.text)).copied();
                let parent = within(&file).map_or_else(
                    || match &*imports {
                        // Profiles in a loop of files have no order in which to apply.
                        (_, faults) if let [fault, ..] = &faults[..] => {
                            Err(Missing::Unknown(fault.clone()))
                        }
                        (files, _) => files
                            .iter()
                            .find_map(within)
                            .ok_or_else(|| missing(modules, sources, files, id, name, purpose)),
                    },
                    Ok,
                );
                let parent = parent.and_then(|other| match &modules.profiles[other] {
                    other if other.is_abstract && !is_parent => Err(has_no_session(name, other)),
                    _ => Ok(other),
                });
                found.push((id, position, parent));
            }
        }
    }
    for (id, position, parent) in found {
        let profile = &mut modules.profiles[id];
        match parent {
            Ok(other) => match position.checked_sub(profile.extends.len()) {
                None => profile.extends[position].1 = Some(other),
                Some(position) => profile.beside[position].1 = Some(other),
            },
            Err(Missing::Unknown(error)) => profile.lineage = Err(profile.faults.error(error)),
            Err(Missing::Lost(fault)) => profile.lineage = Err(fault),
        }
    }
}

fn has_no_session(name: &Name, named: &Profile) -> Missing {
    let message = format!("profile `{}` is abstract, so it has no session", name.text);
    let error = Code::AbstractProfile.error(message).at(name.span, "cannot share a process");
    let error = error.at(named.name.span, "only for extending");
    Missing::Unknown(error.help("name a profile that extends it"))
}

fn missing(
    modules: &Modules,
    sources: &Sources,
    files: &[FileId],
    child: ProfileId,
    name: &Name,
    purpose: &str,
) -> Missing {
    if let Some(fault) = files.iter().find_map(|&file| modules[file].incomplete.clone()) {
        return Missing::Lost(fault);
    }
    let message = format!("there is no profile `{}` {purpose}", words::clipped(&name.text));
    let error =
        Code::UnknownProfile.error(message).at(name.span, "not in this file or its imports");
    let visible = files.iter().flat_map(|&file| modules[file].profiles.clone());
    let others = visible.filter(|&id| id != child).map(|id| &*modules.profiles[id].name.text);
    let mut elsewhere = modules.profiles.iter().take(suggest::MOST_CANDIDATES).map(|it| &it.name);
    Missing::Unknown(
        match (elsewhere.find(|it| it.text == name.text), suggest::nearest(&name.text, others)) {
            (Some(hidden), _) => {
                let file = sources[hidden.span.file].path.display();
                error.help(format!("it is in `{file}`, which this file does not import"))
            }
            (None, Some(meant)) => error.suggest(name.span, &quoted(meant)),
            (None, None) => error.help("define it, or `import` the file that does"),
        },
    )
}

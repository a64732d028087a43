//! A profile as it is written, and what it inherits of the keys that take literals only.

use super::{Consumer, Format, Layer, Modules};
use crate::base::{Report, Reported, limits};
use crate::language::value::Name;

/// An index into [`Modules::profiles`].
pub type ProfileId = usize;

#[derive(Debug)]
pub struct Profile {
    pub name: Name,
    pub is_abstract: bool,
    /// Each parent as written, and the profile that it names.
    pub extends: Vec<(Name, Option<ProfileId>)>,
    /// Likewise for each profile whose session shares its process.
    pub beside: Vec<(Name, Option<ProfileId>)>,
    /// Its ancestors in the order that they apply, then itself; or the fault that leaves its shape
    /// unknown.
    pub lineage: Result<Vec<ProfileId>, Reported>,
    /// The unguarded keys, then each guarded section.
    pub layers: Vec<Layer>,
    pub literals: Option<Box<Literals>>,
    pub faults: Report,
}

/// The inherited keys that take literals only.
#[derive(Debug, Default)]
pub struct Literals {
    pub consumer: Option<Consumer>,
    pub formats: Option<Inherited<Format>>,
    /// `Some(None)` where it is `unset`.
    pub package: Option<Option<String>>,
    pub machines: Option<Inherited>,
    pub allow: Option<Inherited>,
}

#[derive(Debug)]
pub struct Inherited<T = Name> {
    pub appends: bool,
    pub items: Vec<T>,
}

impl Modules {
    /// A profile's ancestors and then itself. It is empty where a fault leaves that unknown.
    pub fn lineage(&self, profile: ProfileId) -> impl DoubleEndedIterator<Item = &Profile> {
        self.profiles[profile].lineage.iter().flatten().map(|&id| &self.profiles[id])
    }

    /// The other profiles of its process: those that it names in `beside`, and those that they do.
    /// The search ends once it has more than a process may.
    pub fn neighbours(&self, profile: ProfileId) -> Vec<ProfileId> {
        let (mut found, mut visited, mut next) = (Vec::new(), 0, Some(profile));
        while let Some(visiting) = next {
            for id in self.profiles[visiting].beside.iter().filter_map(|(_, id)| *id) {
                if id != profile && found.len() <= limits::NEIGHBOURS && !found.contains(&id) {
                    found.push(id);
                }
            }
            next = found.get(visited).copied();
            visited += 1;
        }
        found
    }

    pub fn consumer(&self, profile: ProfileId) -> Consumer {
        let mut set = self.lineage(profile).filter_map(|it| it.literals.as_ref()?.consumer);
        set.next_back().unwrap_or_default()
    }

    pub fn formats(&self, profile: ProfileId) -> Vec<Format> {
        self.inherit(profile, |literals| &literals.formats).into_iter().copied().collect()
    }

    pub fn package(&self, profile: ProfileId) -> Option<&str> {
        let mut set = self.lineage(profile).filter_map(|it| it.literals.as_ref()?.package.as_ref());
        set.next_back()?.as_deref()
    }

    /// The paths of its machine files, each relative to the file that names it.
    pub fn machines(&self, profile: ProfileId) -> Vec<&Name> {
        self.inherit(profile, |literals| &literals.machines)
    }

    /// The names of the rules that a profile silences.
    pub fn allowed(&self, profile: ProfileId) -> Vec<&str> {
        let names = self.inherit(profile, |literals| &literals.allow);
        names.into_iter().map(|name| &*name.text).collect()
    }

    fn inherit<T>(
        &self,
        profile: ProfileId,
        key: fn(&Literals) -> &Option<Inherited<T>>,
    ) -> Vec<&T> {
        let mut list = Vec::new();
        for setting in self.lineage(profile).filter_map(|it| key(it.literals.as_ref()?).as_ref()) {
            if !setting.appends {
                list.clear();
            }
            list.extend(&setting.items);
        }
        list
    }
}

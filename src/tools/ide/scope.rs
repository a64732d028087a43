//! What a path of keys from a file's top level leads to.

use crate::language::program::OwnKey;
use crate::tensorflow::message::{Form, Place};
use crate::tensorflow::variables::{self, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    TopLevel,
    /// `profile`, below which come the profiles' names.
    Profiles,
    /// A profile itself is [`Place::CONFIG`]. A list stands for its items too.
    Field(Place),
    Own(OwnKey),
    Variables,
    /// A known variable of `environment`.
    Environment(&'static Variable),
    Other,
}

impl Scope {
    pub fn of<S: AsRef<str>>(path: &[S]) -> Self {
        path.iter().fold(Self::TopLevel, |scope, key| scope.below(key.as_ref()))
    }

    pub fn below(self, key: &str) -> Self {
        match (self, OwnKey::named(key).filter(|_| self == Self::Field(Place::CONFIG))) {
            (Self::TopLevel, _) if key == "profile" => Self::Profiles,
            (Self::TopLevel, _) if key == "vars" => Self::Variables,
            (Self::Profiles, _) => Self::Field(Place::CONFIG),
            (_, Some(OwnKey::Run)) => Self::Field(Place::RUN),
            (_, Some(OwnKey::Vars)) => Self::Variables,
            (_, Some(own)) => Self::Own(own),
            (Self::Field(place), None) => {
                each_item(place).child(key).map_or(Self::Other, |(_, inner)| Self::Field(inner))
            }
            (Self::Own(OwnKey::Environment), _) => {
                variables::named(key).map_or(Self::Other, Self::Environment)
            }
            _ => Self::Other,
        }
    }
}

pub fn each_item(place: Place) -> Place {
    if matches!(place.form(), Form::List) { place.item() } else { place }
}

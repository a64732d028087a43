//! Follows a file's variables as it sets them and reads them.

use super::names::{self, Name};
use super::notes::Notes;
use super::value::{Part, Value};
use crate::base::{Span, limits};

impl Notes<'_> {
    /// Notes a variable that the rest of the file can read.
    pub fn define(&mut self, name: &str, mut value: Value) {
        // Such as `N=$((N + 1))`, which may be in a loop.
        let counts = value.reads(name) && value.has(&|part| matches!(part, Part::Arithmetic(..)));
        let is_default = self.context.sets_defaults || self.context.is_conditional;
        let is_late = self.read.contains(name) && !value.reads(name);
        self.note_reads(&value);
        let value = match self.definitions.get(name) {
            None if is_late => Part::Unknown.into(),
            Some(earlier) if value.reads(name) && !counts && !self.context.is_conditional => {
                building_on(&value, name, earlier)
            }
            earlier => {
                if is_default && !value.reads(name) {
                    value = Value::variable(name, Some(value));
                }
                if earlier.is_none_or(|earlier| *earlier == value) {
                    value
                } else {
                    Part::Unknown.into()
                }
            }
        };
        self.definitions.insert(name.to_owned(), value);
    }

    pub fn note_reads(&mut self, value: &Value) {
        if !self.context.runs_later {
            self.read.extend(value.variables());
        }
    }

    /// Notes a variable's value, if the variable is TensorFlow's.
    pub fn set_variable(&mut self, name: &str, mut value: Value, place: Span) {
        if !names::is_variable(name) {
            return;
        }
        let setting = Name::Variable(name.to_owned());
        if value.reads(name) {
            let earlier = self.settings.iter().rposition(|it| it.name == setting);
            value = match (earlier, self.definitions.get(name)) {
                (Some(_), _) if value == Value::variable(name, None) => return,
                // `X="$X more"` replaces the earlier setting, and is no conflict.
                (Some(at), _) => building_on(&value, name, &self.settings.remove(at).value),
                (None, Some(defined)) => building_on(&value, name, defined),
                (None, None) if value == Value::variable(name, None) => value,
                (None, None) => value.expanded(&mut |read, default| {
                    // `X="$X more"` also works where X is not set.
                    Value::variable(read, default.or((read == name).then(Value::default)))
                }),
            };
        }
        self.set(setting, value, place);
    }

    /// Notes a variable that both the file and its programs can read.
    pub fn export(&mut self, name: &str, value: Value, place: Span) {
        self.exported.insert(name.to_owned());
        self.set_variable(name, value.clone(), place);
        self.define(name, value);
    }
}

/// `value`, where it reads `name`, has `earlier` in its place.
fn building_on(value: &Value, name: &str, earlier: &Value) -> Value {
    let mut room = limits::SUBSTITUTED_BYTES;
    let size = earlier.to_string().len();
    value.expanded(&mut |read, default| {
        if read != name {
            return Value::variable(read, default);
        }
        room = room.saturating_sub(size + 1);
        if room == 0 { Part::Unknown.into() } else { earlier.or(default) }
    })
}

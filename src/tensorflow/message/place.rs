//! A position in the schema: what may be written there, and which keys lie below it.

use super::Key;
use crate::tensorflow::schema;
use crate::tensorflow::schema::{Field, KeyType, MessageType, Release, Shape, Type};

/// A whole field, or one item of a list or map field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub field: &'static Field,
    is_item: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Scalar(Type),
    List,
    Map(KeyType),
    Message(&'static MessageType),
}

const fn root(
    name: &'static str,
    message: &'static MessageType,
    description: &'static str,
) -> Field {
    let since = Release { major: 1, minor: 0 };
    let ty = Type::Message(message);
    Field {
        name,
        number: 0,
        ty,
        shape: Shape::Single,
        unit: None,
        since,
        ended: None,
        description,
        default: "Empty.",
        earlier: &[],
    }
}

static CONFIG: Field = root("profile", &schema::CONFIG_PROTO, "The settings of a session.");
static RUN: Field = root("run", &schema::RUN_OPTIONS, "The settings of one step.");

impl Place {
    /// A profile's own level, which is a `ConfigProto`.
    pub const CONFIG: Self = Self::of(&CONFIG);
    /// A profile's `run` table, which is a `RunOptions`.
    pub const RUN: Self = Self::of(&RUN);

    pub const fn of(field: &'static Field) -> Self {
        Self { field, is_item: false }
    }

    /// The place of each item of this list or map.
    pub fn item(self) -> Self {
        Self { is_item: true, ..self }
    }

    pub fn form(self) -> Form {
        match (self.field.shape, self.field.ty) {
            (Shape::List, _) if !self.is_item => Form::List,
            (Shape::Map(keys), _) if !self.is_item => Form::Map(keys),
            (_, Type::Message(message)) => Form::Message(message),
            (_, scalar) => Form::Scalar(scalar),
        }
    }

    pub fn is_table(self) -> bool {
        matches!(self.form(), Form::Map(_) | Form::Message(_))
    }

    /// The key below this place that a user's key names.
    pub fn child(self, name: &str) -> Option<(Key, Self)> {
        match self.form() {
            Form::Message(message) => {
                message.field(name).map(|field| (Key::Field(field), Self::of(field)))
            }
            Form::Map(KeyType::String) => Some((Key::Text(name.into()), self.item())),
            Form::Map(KeyType::Int32) => {
                // One spelling for each number, so that TOML's own rule catches a repeated key.
                let number = name.parse().ok().filter(|number: &i32| number.to_string() == name)?;
                Some((Key::Int(number), self.item()))
            }
            Form::Scalar(_) | Form::List => None,
        }
    }
}

/// How messages refer to it.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}`{}`", if self.is_item { "each item of " } else { "" }, self.field.name)
    }
}

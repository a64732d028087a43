//! A setting's value as a deployment has it: text, and what is only known when it runs.

use std::fmt;

use crate::base::spelling;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Variable {
        name: String,
        default: Option<Value>,
    },
    Arithmetic(Value, char, Value),
    /// `$(nproc)`
    Cpus,
    /// Such as a script's argument, another command's output, or a template's.
    Unknown,
}

/// What a profile's key takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Whole,
    Fraction,
    Truth,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Part::Text(text.to_owned()).into()
    }

    /// Joins pieces of text, so that equal values have equal parts.
    pub fn append(&mut self, more: Self) {
        for part in more.0 {
            match (self.0.last_mut(), part) {
                (_, Part::Text(text)) if text.is_empty() => {}
                (Some(Part::Text(last)), Part::Text(text)) => last.push_str(&text),
                (_, part) => self.0.push(part),
            }
        }
    }

    /// The text before the first expansion.
    pub fn start(&self) -> &str {
        if let Some(Part::Text(text)) = self.0.first() { text } else { "" }
    }

    pub fn literal(&self) -> Option<&str> {
        matches!(self.0[..], [] | [Part::Text(_)]).then(|| self.start())
    }

    pub fn after(&self, prefix: &str) -> Option<Self> {
        let mut rest = Self::text(self.start().strip_prefix(prefix)?);
        rest.0.extend(self.0.iter().skip(usize::from(!self.start().is_empty())).cloned());
        Some(rest)
    }

    /// The two sides of `NAME=value`.
    pub fn pair(&self) -> Option<(&str, Self)> {
        let (name, _) = self.start().split_once('=').filter(|it| spelling::is_bare_key(it.0))?;
        Some((name, self.after(&format!("{name}="))?))
    }

    /// The items of `ALL,A=1,B=2,3`. Only a comma before a name in capitals ends one.
    pub fn split_pairs(&self) -> Vec<Self> {
        let mut items = vec![Self::default()];
        for part in &self.0 {
            let Part::Text(text) = part else {
                items.last_mut().expect("there is one").0.push(part.clone());
                continue;
            };
            for (at, piece) in text.split(',').enumerate() {
                if at > 0 && piece.split_once('=').is_some_and(|(name, _)| is_capitals(name)) {
                    items.push(Self::text(piece));
                } else {
                    let piece = Self::text(&format!("{}{piece}", if at > 0 { "," } else { "" }));
                    items.last_mut().expect("there is one").append(piece);
                }
            }
        }
        items
    }

    /// Whether any part, at any depth, passes the test.
    pub fn has(&self, test: &impl Fn(&Part) -> bool) -> bool {
        self.0.iter().any(|part| match part {
            _ if test(part) => true,
            Part::Variable { default: Some(default), .. } => default.has(test),
            Part::Arithmetic(left, _, right) => left.has(test) || right.has(test),
            _ => false,
        })
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.has(&|part| matches!(part, Part::Variable { name, .. } if name == variable))
    }

    /// The names of those that it reads.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.expanded(&mut |name, _| {
            names.push(name.to_owned());
            Self::default()
        });
        names
    }

    pub fn is_known(&self) -> bool {
        !self.has(&|part| *part == Part::Unknown)
    }

    /// With each variable replaced by what `meaning` makes of its name and default.
    pub fn expanded(&self, meaning: &mut dyn FnMut(&str, Option<Self>) -> Self) -> Self {
        let mut result = Self::default();
        for part in &self.0 {
            result.append(match part {
                Part::Variable { name, default } => {
                    let default = default.as_ref().map(|default| default.expanded(meaning));
                    meaning(name, default)
                }
                Part::Arithmetic(left, operator, right) => {
                    Part::Arithmetic(left.expanded(meaning), *operator, right.expanded(meaning))
                        .into()
                }
                other => other.clone().into(),
            });
        }
        result
    }

    pub fn variable(name: &str, default: Option<Self>) -> Self {
        Part::Variable { name: name.to_owned(), default }.into()
    }

    /// What `${NAME:-default}` comes to, where this is NAME's value.
    pub fn or(&self, default: Option<Self>) -> Self {
        match (&self.0[..], default) {
            ([], Some(default)) => default,
            ([Part::Variable { name, default: None }], default) => Self::variable(name, default),
            _ => self.clone(),
        }
    }

    /// As an expression in a profile. `None` where its text is not of that kind.
    pub fn expression(&self, kind: Kind) -> Option<String> {
        match (&self.0[..], kind) {
            ([] | [Part::Text(_)], _) => kind.literal(self.start()),
            ([Part::Variable { name, default }], _) => {
                let default = match (default, kind) {
                    (None, Kind::Text) => return Some(format!("env(\"{name}\")")),
                    (None, Kind::Whole) => return Some(format!("int(env(\"{name}\"))")),
                    // `env` needs a default to read these kinds, so they get the server's.
                    (None, Kind::Truth) => "true".to_owned(),
                    (None, Kind::Fraction) => "0".to_owned(),
                    (Some(empty), Kind::Whole | Kind::Fraction) if empty.0.is_empty() => {
                        "0".to_owned()
                    }
                    (Some(default), _) => default.expression(kind)?,
                };
                Some(format!("env(\"{name}\", {default})"))
            }
            ([Part::Cpus], Kind::Whole) => Some("cpu.count".to_owned()),
            ([Part::Arithmetic(left, operator, right)], Kind::Whole) => {
                let [left, right] =
                    [left, right].map(|side| Some(side.grouped(side.expression(kind)?)));
                let operator = if *operator == '/' { "//" } else { &operator.to_string() };
                Some(format!("{} {operator} {}", left?, right?))
            }
            ([Part::Cpus | Part::Arithmetic(..)], Kind::Text) => {
                Some(format!("str({})", self.expression(Kind::Whole)?))
            }
            ([_, _, ..], Kind::Text) => {
                let parts = self.0.iter().map(|part| Self::from(part.clone()).expression(kind));
                Some(parts.collect::<Option<Vec<_>>>()?.join(" + "))
            }
            _ => None,
        }
    }

    fn grouped(&self, text: String) -> String {
        if matches!(self.0[..], [Part::Arithmetic(..)]) { format!("({text})") } else { text }
    }

    fn operand(&self) -> String {
        match &self.0[..] {
            [Part::Arithmetic(left, operator, right)] => {
                format!("({} {operator} {})", left.operand(), right.operand())
            }
            _ => self.to_string(),
        }
    }
}

impl Kind {
    fn literal(self, text: &str) -> Option<String> {
        match self {
            Self::Text => Some(spelling::quoted(text)),
            Self::Whole => text.parse::<i32>().ok().map(|it| it.to_string()),
            Self::Fraction => {
                text.parse::<f64>().ok().filter(|it| it.is_finite()).map(|it| format!("{it:?}"))
            }
            Self::Truth => text.parse::<bool>().ok().map(|it| it.to_string()),
        }
    }
}

pub fn is_capitals(name: &str) -> bool {
    spelling::is_identifier(name) && !name.contains(|c: char| c.is_ascii_lowercase())
}

impl From<Part> for Value {
    fn from(part: Part) -> Self {
        Self(if part == Part::Text(String::new()) { Vec::new() } else { vec![part] })
    }
}

/// As a shell would be given it, with its quotes removed.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Text(text) => f.write_str(text),
            Part::Variable { name, default: None } => write!(f, "${{{name}}}"),
            Part::Variable { name, default: Some(default) } => write!(f, "${{{name}:-{default}}}"),
            Part::Arithmetic(..) => write!(f, "$({})", Self::from(part.clone()).operand()),
            Part::Cpus => f.write_str("$(nproc)"),
            Part::Unknown => f.write_str("$(?)"),
        })
    }
}

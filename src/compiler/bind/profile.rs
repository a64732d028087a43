//! Binds a profile's layers: each key to a field or to one of the language's own keys.

use super::Binder;
use super::file::Guarded;
use crate::base::diagnostic::{Code, Diagnostic, words};
use crate::base::source::Span;
use crate::base::spelling;
use crate::language::program;
use crate::language::program::{Formula, Layer, OwnKey, Profile, Target, Term, TermKind, Tree};
use crate::language::syntax::table::{Body, Item, Table};
use crate::language::value::Name;
use crate::tensorflow::message::{Key, Place, locate};

/// The keys that lead from a profile to a table, last first. It is spelled out only for errors.
#[derive(Clone, Copy)]
struct Trail<'a> {
    key: &'a str,
    before: Option<&'a Trail<'a>>,
}

fn prefix(trail: Option<&Trail<'_>>) -> String {
    trail.map_or_else(String::new, |trail| format!("{}{}.", prefix(trail.before), trail.key))
}

impl<'s> Binder<'s> {
    pub(super) fn profile(
        &mut self,
        name: Name,
        table: Table<'s>,
        guarded: Vec<Guarded<'s>>,
    ) -> Profile {
        let top_level_errors = std::mem::take(&mut self.errors);
        let mut profile = Profile {
            name,
            is_abstract: false,
            extends: Vec::new(),
            lineage: Vec::new(),
            layers: Vec::with_capacity(1 + guarded.len()),
            literals: None,
            misshapen: false,
            faults: Vec::new(),
        };
        self.layer(&mut profile, None, table);
        for Guarded { name, guard, table } in guarded {
            let guard =
                self.formula(Body::Value { appends: false, value: guard }, Target::Guard, name);
            self.layer(&mut profile, Some(Box::new(guard)), table);
        }
        profile.faults = std::mem::replace(&mut self.errors, top_level_errors);
        profile
    }

    fn layer(&mut self, profile: &mut Profile, guard: Option<Box<Formula>>, table: Table<'s>) {
        let reads_before = self.findings.variables_read.len();
        let reads_variables = guard.as_ref().is_some_and(|guard| guard.reads_variables);
        let mut layer = Layer {
            guard,
            fields: Vec::with_capacity(
                table.items.len() - usize::from(table.items.contains_key("extends")),
            ),
            own: Vec::new(),
            reads_variables,
        };
        for (name, item) in table.items {
            match (OwnKey::named(&name), &layer.guard) {
                (None, _) => {
                    let field = self.field(Place::CONFIG, None, &name, item);
                    // It may be a misspelt `extends` or `vars`, whose loss would raise more errors.
                    profile.misshapen |=
                        field.is_none() && self.last_fix().and_then(OwnKey::named).is_some();
                    layer.fields.extend(field);
                }
                (Some(key), Some(guard)) if key.takes_literals() => {
                    profile.misshapen = true;
                    let error = Diagnostic::error(
                        Code::MisplacedGuard,
                        format!("`{name}` cannot stand under a guard"),
                    )
                    .at(item.key, "is settled before any machine is known")
                    .at(guard.term.span, "the guard")
                    .help(format!("move it to `[profile.{}]`", profile.name.text));
                    self.errors.push(error);
                }
                (Some(key), None) if key.takes_literals() => {
                    profile.misshapen |= self.literal_key(profile, key, item).is_none()
                }
                (Some(key), _) => layer.own.push((key, self.own_key(key, item))),
            }
        }
        layer.reads_variables |= self.findings.variables_read.len() > reads_before;
        layer.fields.sort_by(|a, b| a.key.cmp(&b.key));
        profile.layers.push(layer);
    }

    fn own_key(&mut self, key: OwnKey, item: Item<'s>) -> Tree {
        let span = item.key;
        let body = match (key, item.body) {
            (OwnKey::Vars, body) => {
                let mut variables = self.variables(Item { key: span, body });
                variables.sort_unstable_by(|a, b| a.key.cmp(&b.key));
                program::Body::Table(variables)
            }
            (OwnKey::Run, body) => {
                self.below(Place::RUN, &Trail { key: "run", before: None }, body, span)
            }
            (OwnKey::Require, Body::Table(table)) => {
                program::Body::Table(self.named_formulas(table, Target::Requirement))
            }
            (OwnKey::Environment, Body::Table(table)) => {
                program::Body::Table(self.named_formulas(table, Target::Environment))
            }
            (OwnKey::Devices, body) => {
                program::Body::Formula(self.formula(body, Target::Devices, span))
            }
            (OwnKey::GpuMemory, body) => {
                program::Body::Formula(self.formula(body, Target::GpuMemory, span))
            }
            (_, body) => program::Body::Formula(self.formula(body, Target::Table, span)),
        };
        Tree { key: Key::Text(key.name().into()), span, body }
    }

    pub(super) fn variables(&mut self, Item { key, body }: Item<'s>) -> Vec<Tree> {
        let Body::Table(table) = body else {
            self.discard(body, key);
            self.findings.incomplete = true;
            let error = Diagnostic::error(Code::WrongKind, "`vars` is a table of variables")
                .at(key, "not a table");
            self.errors.push(error.help("set them one by one: `vars.NAME = ...`"));
            return Vec::new();
        };
        self.named_formulas(table, Target::Variable)
    }

    fn named_formulas(&mut self, table: Table<'s>, target: Target) -> Vec<Tree> {
        let bind = |(name, Item { key: span, body }): (std::borrow::Cow<'s, str>, _)| {
            if target != Target::Requirement && !spelling::is_identifier(&name) {
                let error = Diagnostic::error(
                    Code::InvalidName,
                    "a variable's name is letters, digits and `_`, and does not start with a digit",
                );
                let error = error.at(span, "not such a name");
                let plain = name.replace(['-', ' ', '.'], "_");
                self.errors.push(if spelling::is_identifier(&plain) {
                    error.rewrite(span, &plain)
                } else {
                    error
                });
            }
            Tree {
                key: Key::Text((*name).into()),
                span,
                body: program::Body::Formula(self.formula(body, target, span)),
            }
        };
        table.items.into_iter().map(bind).collect()
    }

    /// Binds a key below `parent`. A misspelt key yields its likely field as failed, so that no rule
    /// takes that field for absent.
    fn field(
        &mut self,
        parent: Place,
        trail: Option<&Trail<'_>>,
        name: &str,
        item: Item<'s>,
    ) -> Option<Tree> {
        let Item { key: span, body } = item;
        if let Some((key, place)) = parent.child(name) {
            return Some(Tree {
                key,
                span,
                body: self.below(place, &Trail { key: name, before: trail }, body, span),
            });
        }
        self.discard(body, span);
        self.errors.push(unknown_key(parent, &prefix(trail), name, span));
        let (key, place) = parent.child(self.last_fix()?.split('.').next()?)?;
        let term = Term { kind: TermKind::Failed, span };
        let formula = Formula {
            term,
            target: Target::Field(place),
            appends: false,
            failed: true,
            reads_variables: false,
        };
        Some(Tree { key, span, body: program::Body::Formula(formula) })
    }

    fn below(
        &mut self,
        place: Place,
        trail: &Trail<'_>,
        body: Body<'s>,
        key: Span,
    ) -> program::Body {
        match body {
            Body::Table(table) if place.is_table() => {
                let mut children = Vec::with_capacity(table.items.len());
                for (name, item) in table.items {
                    children.extend(self.field(place, Some(trail), &name, item));
                }
                children.sort_by(|a, b| a.key.cmp(&b.key));
                program::Body::Table(children)
            }
            body => program::Body::Formula(self.formula(body, Target::Field(place), key)),
        }
    }

    fn last_fix(&self) -> Option<&str> {
        Some(&self.errors.last()?.fix.as_ref()?.replacement)
    }
}

fn unknown_key(parent: Place, prefix: &str, name: &str, span: Span) -> Diagnostic {
    let own_keys: Vec<_> =
        OwnKey::all().map(OwnKey::name).filter(|_| parent == Place::CONFIG).collect();
    let mut error = locate::unknown_key(parent, Some(prefix), name, span, &own_keys);
    let belongs = match name {
        "tensorflow" | "import" => "at the top of the file, above every header",
        _ if OwnKey::named(name).is_some() => "directly below a `[profile.NAME]` header",
        _ => return error,
    };
    error.fix = None;
    error.help(format!("`{}` belongs {belongs}", words::clipped(name)))
}

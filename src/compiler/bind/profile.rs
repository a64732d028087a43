//! Binds a profile's layers: each key to a field or to one of the language's own keys.

use super::file::Guarded;
use super::{Binder, unknown};
use crate::base::{Code, Report, Reported, Span, spelling};
use crate::language::program::{
    Branch, Formula, Layer, OwnKey, Profile, Reads, Target, Term, TermKind, Tree,
};
use crate::language::syntax::table::{Body, Item, Table};
use crate::language::value::Name;
use crate::tensorflow::message::locate::UnknownKey;
use crate::tensorflow::message::{Key, Place};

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
        mut self,
        name: Name,
        table: Table<'s>,
        guarded: Vec<Guarded<'s>>,
    ) -> (Profile, Reads) {
        let mut profile = Profile {
            name,
            is_abstract: false,
            extends: Vec::new(),
            beside: Vec::new(),
            lineage: Ok(Vec::new()),
            layers: Vec::with_capacity(1 + guarded.len()),
            literals: None,
            faults: Report::default(),
        };
        self.layer(&mut profile, None, table);
        for Guarded { name, guard, table } in guarded {
            let guard =
                self.formula(Body::Value { appends: false, value: guard }, Target::Guard, name);
            self.layer(&mut profile, Some(Box::new(guard)), table);
        }
        if profile.is_abstract {
            profile.layers[0].fields.iter_mut().for_each(|tree| _ = tree.share_literals());
        }
        (Profile { faults: self.errors, ..profile }, self.reads)
    }

    fn layer(&mut self, profile: &mut Profile, guard: Option<Box<Formula>>, table: Table<'s>) {
        let reads_before = self.reads.variables.len();
        let reads_variables = guard.as_ref().is_some_and(|guard| guard.reads_variables);
        let mut layer = Layer {
            guard,
            fields: Vec::with_capacity(
                table.items.len() - usize::from(table.items.get("extends").is_some()),
            ),
            own: Vec::new(),
            reads_variables,
        };
        for (name, item) in table.items {
            let shaped = match (OwnKey::named(&name), &layer.guard) {
                (None, _) => self.field(Place::CONFIG, None, &name, item, &mut layer.fields),
                (Some(key), Some(guard)) if key.takes_literals() => {
                    let error = Code::MisplacedGuard
                        .error(format!("`{name}` cannot stand under a guard"))
                        .at(item.key, "is settled before any machine is known")
                        .at(guard.term.span, "the guard")
                        .help(format!("move it to `[profile.{}]`", profile.name.text));
                    Err(self.errors.error(error))
                }
                (Some(key), None) if key.takes_literals() => self.literal_key(profile, key, item),
                (Some(key), _) => self.own_key(key, item).map(|tree| layer.own.push((key, tree))),
            };
            if let Err(fault) = shaped {
                profile.lineage = Err(fault);
            }
        }
        layer.reads_variables |= self.reads.variables.len() > reads_before;
        layer.fields.sort_by(|a, b| a.key.cmp(&b.key));
        profile.layers.push(layer);
    }

    fn own_key(&mut self, key: OwnKey, item: Item<'s>) -> Result<Tree, Reported> {
        let span = item.key;
        let branch = match (key, item.body) {
            (OwnKey::Vars, body) => {
                let mut variables = self.variables(Item { key: span, body })?;
                variables.sort_unstable_by(|a, b| a.key.cmp(&b.key));
                Branch::Table(variables)
            }
            (OwnKey::Run, body) => {
                self.below(Place::RUN, &Trail { key: "run", before: None }, body, span)
            }
            (OwnKey::Require, Body::Table(table)) => {
                Branch::Table(self.named_formulas(table, Target::Requirement))
            }
            (OwnKey::Environment, Body::Table(table)) => {
                Branch::Table(self.named_formulas(table, Target::Environment))
            }
            (OwnKey::Devices, body) => Branch::Formula(self.formula(body, Target::Devices, span)),
            (OwnKey::GpuMemory, body) => {
                Branch::Formula(self.formula(body, Target::GpuMemory, span))
            }
            (_, body) => Branch::Formula(self.formula(body, Target::Table, span)),
        };
        Ok(Tree::new(Key::Text(key.name().into()), span, branch))
    }

    pub(super) fn variables(
        &mut self,
        Item { key, body }: Item<'s>,
    ) -> Result<Vec<Tree>, Reported> {
        let Body::Table(table) = body else {
            self.discard(body, key);

            let error =
                Code::WrongKind.error("`vars` is a table of variables").at(key, "not a table");
            return Err(self.errors.error(error.help("set them one by one: `vars.NAME = ...`")));
        };
        Ok(self.named_formulas(table, Target::Variable))
    }

    fn named_formulas(&mut self, table: Table<'s>, target: Target) -> Vec<Tree> {
        let bind = |(name, Item { key: span, body }): (std::borrow::Cow<'s, str>, _)| {
            if target != Target::Requirement && !spelling::is_identifier(&name) {
                let error = Code::InvalidName.error(
                    "a variable's name is letters, digits and `_`, and does not start with a digit",
                );
                let error = error.at(span, "not such a name");
                let plain = name.replace(['-', ' ', '.'], "_");
                self.errors.add(if spelling::is_identifier(&plain) {
                    error.rewrite(span, &plain)
                } else {
                    error
                });
            }
            let branch = Branch::Formula(self.formula(body, target, span));
            Tree::new(Key::Text((*name).into()), span, branch)
        };
        table.items.into_iter().map(bind).collect()
    }

    /// Binds a key below `parent` into `fields`. A misspelt key gives its likely field as failed,
    /// so that no rule takes that field for absent.
    ///
    /// Fails where the key may be a misspelt `extends` or `vars`, whose loss would raise more
    /// errors.
    fn field(
        &mut self,
        parent: Place,
        trail: Option<&Trail<'_>>,
        name: &str,
        Item { key: span, body }: Item<'s>,
        fields: &mut Vec<Tree>,
    ) -> Result<(), Reported> {
        self.errors.has_room()?;
        if let Some((key, place)) = parent.child(name) {
            let branch = self.below(place, &Trail { key: name, before: trail }, body, span);
            fields.push(Tree::new(key, span, branch));
            return Ok(());
        }
        self.discard(body, span);
        let UnknownKey { error, meant } = unknown::key(parent, &prefix(trail), name, span);
        let fault = self.errors.error(error);
        let Some(meant) = meant else { return Ok(()) };
        let (key, place) = parent.child(meant).ok_or(fault.clone())?;
        let term = Term { kind: TermKind::Failed(fault.clone()), span };
        let (target, fault) = (Target::Field(place), Some(fault));
        let formula = Formula { term, target, appends: false, fault, reads_variables: false };
        fields.push(Tree::new(key, span, Branch::Formula(formula)));
        Ok(())
    }

    fn below(&mut self, place: Place, trail: &Trail<'_>, body: Body<'s>, key: Span) -> Branch {
        match body {
            Body::Table(table) if place.is_table() => {
                let mut children = Vec::with_capacity(table.items.len());
                for (name, item) in table.items {
                    // Only a profile's own level has the keys that shape it.
                    let _ = self.field(place, Some(trail), &name, item, &mut children);
                }
                children.sort_by(|a, b| a.key.cmp(&b.key));
                Branch::Table(children)
            }
            body => Branch::Formula(self.formula(body, Target::Field(place), key)),
        }
    }
}

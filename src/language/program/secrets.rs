//! Finds the calls of `env` whose text can reach an `environment`, where it may be a secret.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Function, Modules, OwnKey, Term, TermKind, Tree};
use crate::base::Span;
use crate::language::value::Data;

#[derive(Debug, Default)]
pub(super) struct Secrets {
    calls: FxHashSet<Span>,
    /// The names that those calls spell out, which are then secret wherever they are read.
    names: FxHashSet<Arc<str>>,
}

impl Modules {
    /// Whether what the call of `env` at `call` reads from `name` must not be shown.
    pub fn is_secret(&self, call: Span, name: &str) -> bool {
        let secrets = self.secrets.get_or_init(|| self.find_secrets());
        secrets.calls.contains(&call) || secrets.names.contains(name)
    }

    fn find_secrets(&self) -> Secrets {
        let mut variables = FxHashMap::<&str, Vec<&Term>>::default();
        for (_, tree) in self.files.iter().flat_map(|module| self.variables_in(module)) {
            variables.entry(tree.name()).or_default().extend(tree.formula().map(|it| &it.term));
        }
        let layers = self.profiles.iter().flat_map(|profile| &profile.layers);
        let values = layers.filter_map(|it| it.own(OwnKey::Environment)).flat_map(Tree::children);
        let mut pending: Vec<_> = values.filter_map(|tree| Some(&tree.formula()?.term)).collect();
        let mut secrets = Secrets::default();
        while let Some(term) = pending.pop() {
            match &term.kind {
                TermKind::Variable(name) => {
                    pending.extend(variables.remove(&*name.text).into_iter().flatten())
                }
                // A condition chooses the text, but is no part of it.
                TermKind::If(parts) => pending.extend(&parts[1..]),
                TermKind::Call(Function::Env, arguments) => {
                    secrets.calls.insert(term.span);
                    for part in arguments[0].walk() {
                        if let TermKind::Literal(Data::Text(name)) = &part.kind {
                            secrets.names.insert(name.clone());
                        }
                    }
                    pending.extend(&arguments[1..]);
                }
                _ => pending.extend(term.parts()),
            }
        }
        secrets
    }
}

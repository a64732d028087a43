//! Finds the calls of `env` whose text can reach an `environment`, where it may be a secret.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Function, OwnKey, Program, Term, TermKind, Tree};
use crate::language::value::Data;

#[derive(Debug, Default)]
pub(super) struct Secrets {
    /// The names that such calls spell out, which are then secret wherever they are read.
    names: FxHashSet<Arc<str>>,
    /// Whether one of them computes its name, which could then be any.
    has_any_name: bool,
}

impl Program<'_> {
    /// Whether the text of this environment variable must not be shown.
    pub fn is_secret(&self, name: &str) -> bool {
        let secrets = self.secrets.get_or_init(|| self.find_secrets());
        secrets.has_any_name || secrets.names.contains(name)
    }

    fn find_secrets(&self) -> Secrets {
        let files: Vec<_> = match self.hides_others_secrets {
            true => self.modules.files.iter().collect(),
            false => self.each_module().collect(),
        };
        let mut variables = FxHashMap::<&str, Vec<&Term>>::default();
        for (_, tree) in files.iter().flat_map(|module| self.modules.variables_in(module)) {
            variables.entry(tree.name()).or_default().extend(tree.formula().map(|it| &it.term));
        }
        let profiles = files.iter().flat_map(|it| &self.modules.profiles[it.profiles.clone()]);
        let layers = profiles.flat_map(|profile| &profile.layers);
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
                    for part in arguments[0].walk() {
                        match &part.kind {
                            TermKind::Literal(Data::Text(name)) => {
                                _ = secrets.names.insert(name.clone())
                            }
                            TermKind::List(_) => {}
                            _ => secrets.has_any_name = true,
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

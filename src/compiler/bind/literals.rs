//! Binds the keys that take literals only, because they are settled before any machine is known.

use super::Binder;
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::source::{Span, beside};
use crate::compiler::check::rules;
use crate::language::program::{Consumer, Inherited, OwnKey, Profile};
use crate::language::syntax::ast::{Expr, ExprKind};
use crate::language::syntax::table::{Body, Item};
use crate::language::value::{Data, Name};

impl<'s> Binder<'s> {
    /// `None` where the key has a fault.
    pub(super) fn literal_key(
        &mut self,
        profile: &mut Profile,
        key: OwnKey,
        item: Item<'s>,
    ) -> Option<()> {
        let appends = matches!(item.body, Body::Value { appends: true, .. });
        let unsets = matches!(
            item.body,
            Body::Value {
                appends: false,
                value: Expr { kind: ExprKind::Literal(Data::Unset), .. }
            }
        );
        let mut strings =
            |item| if unsets { Some(Vec::new()) } else { self.strings(key.name(), item, true) };
        match key {
            OwnKey::Extends => {
                profile.extends = self
                    .strings("extends", item, false)?
                    .into_iter()
                    .map(|name| (name, None))
                    .collect();
            }
            OwnKey::Abstract => match self.value("abstract", item, false)? {
                Expr { kind: ExprKind::Literal(Data::Bool(truth)), .. } => {
                    profile.is_abstract = truth
                }
                other => self.not_literal("abstract", "`true` or `false`", other)?,
            },
            OwnKey::Machines => {
                let items = strings(item)?
                    .iter()
                    .map(|path| (beside(self.folder, &path.text), path.span))
                    .collect();
                profile.literals.get_or_insert_default().machines =
                    Some(Inherited { appends, items });
            }
            OwnKey::Allow => {
                let items = strings(item)?.iter().filter_map(|name| self.rule(name)).collect();
                profile.literals.get_or_insert_default().allow = Some(Inherited { appends, items });
            }
            _ => {
                let consumer = if unsets { Consumer::default() } else { self.consumer(item)? };
                profile.literals.get_or_insert_default().consumer = Some(consumer);
            }
        }
        Some(())
    }

    fn consumer(&mut self, item: Item<'s>) -> Option<Consumer> {
        let name = self.string("consumer", item)?;
        let names = Consumer::ALL.map(Consumer::name);
        let choices = || format!("the choices are {}", words::names(names, "and"));
        let meant =
            self.choice(&name, Code::UnknownName, "consumer", names.into_iter(), choices)?;
        Consumer::ALL.into_iter().find(|consumer| consumer.name() == meant)
    }

    fn rule(&mut self, name: &Name) -> Option<&'static str> {
        let help = || {
            "`tfsession rules` lists them; errors of syntax, names and kinds cannot be silenced"
                .to_owned()
        };
        self.choice(name, Code::UnknownRule, "rule", rules::all().map(|rule| rule.name), help)
    }

    /// A misspelt name is reported, and then taken for the one that it probably means.
    fn choice(
        &mut self,
        name: &Name,
        code: Code,
        noun: &str,
        names: impl Iterator<Item = &'static str> + Clone,
        help: impl FnOnce() -> String,
    ) -> Option<&'static str> {
        names.clone().find(|known| *known == &*name.text).or_else(|| {
            let error = Diagnostic::error(
                code,
                format!("there is no {noun} \"{}\"", words::clipped(&name.text)),
            )
            .at(name.span, format!("unknown {noun}"));
            let meant = suggest::nearest(&name.text, names);
            self.errors.push(match meant {
                Some(meant) => error.suggest(name.span, &format!("\"{meant}\"")),
                None => error.help(help()),
            });
            meant
        })
    }

    pub(super) fn string(&mut self, key: &str, item: Item<'s>) -> Option<Name> {
        let value = self.value(key, item, false)?;
        self.text_literal(key, "a string", value)
    }

    /// One string, or a list of them.
    pub(super) fn strings(
        &mut self,
        key: &str,
        item: Item<'s>,
        may_append: bool,
    ) -> Option<Vec<Name>> {
        let items = match self.value(key, item, may_append)? {
            Expr { kind: ExprKind::List(items), .. } => items,
            only => vec![only],
        };
        let names: Vec<_> = items
            .into_iter()
            .map(|item| self.text_literal(key, "a string or a list of strings", item))
            .collect();
        names.into_iter().collect()
    }

    fn value(&mut self, key: &str, item: Item<'s>, may_append: bool) -> Option<Expr<'s>> {
        let error = match item.body {
            Body::Value { appends, value } if may_append || !appends => return Some(value),
            Body::Value { .. } => {
                wrong_form(item.key, format!("`{key}` cannot be appended to")).help("write `=`")
            }
            _ => wrong_form(item.key, format!("`{key}` takes a value, not a table"))
                .help(format!("write `{key} = ...`")),
        };
        self.errors.push(error);
        None
    }

    fn text_literal(&mut self, key: &str, takes: &str, expr: Expr<'s>) -> Option<Name> {
        match expr.kind {
            ExprKind::Literal(Data::Text(text)) => Some(Name { text, span: expr.span }),
            _ => self.not_literal(key, takes, expr),
        }
    }

    fn not_literal<T>(&mut self, key: &str, takes: &str, expr: Expr<'s>) -> Option<T> {
        let (span, written) = (expr.span, &self.text[expr.span.range()]);
        let error = wrong_form(span, format!("`{key}` takes {takes}"));
        self.errors.extend(match expr.kind {
            ExprKind::Error => None,
            _ if key == "abstract"
                && ["true", "false"].contains(&&*written.trim_matches('"').to_lowercase()) =>
            {
                Some(error.rewrite(span, &written.trim_matches('"').to_lowercase()))
            }
            ExprKind::Literal(Data::EnumName(_)) if key == "consumer" => {
                Some(error.rewrite(span, &format!("\"{}\"", written.to_lowercase())))
            }
            ExprKind::Literal(Data::Unset) => Some(error.help("remove the line")),
            _ if key != "abstract" && crate::base::spelling::is_bare_key(written) => {
                Some(error.rewrite(span, &format!("\"{written}\"")))
            }
            ExprKind::Literal(_) | ExprKind::List(_) => Some(error),
            _ => {
                Some(error.help(
                    "it is settled before any machine is known, so it cannot be an expression",
                ))
            }
        });
        self.discard(Body::Value { appends: false, value: expr }, span);
        None
    }
}

fn wrong_form(span: Span, message: String) -> Diagnostic {
    Diagnostic::error(Code::WrongKind, message).at(span, "not allowed here")
}

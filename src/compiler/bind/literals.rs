//! Binds the keys that take literals only, because they are settled before any machine is known.

use super::Binder;
use crate::base::{Code, Diagnostic, Reported, Span, spelling, suggest, words};
use crate::language::program::{self, Consumer, Format, Inherited, OwnKey, Profile, ProfileId};
use crate::language::syntax::ast::{Expr, ExprKind};
use crate::language::syntax::table::{Body, Item};
use crate::language::value::{Data, Name};

impl<'s> Binder<'s> {
    pub(super) fn literal_key(
        &mut self,
        profile: &mut Profile,
        key: OwnKey,
        item: Item<'s>,
    ) -> Result<(), Reported> {
        let appends = matches!(item.body, Body::Value { appends: true, .. });
        let unsets = matches!(
            item.body,
            Body::Value {
                appends: false,
                value: Expr { kind: ExprKind::Literal(Data::Unset), .. }
            }
        );
        let mut strings =
            |item| if unsets { Ok(Vec::new()) } else { self.strings(key.name(), item, true) };
        match key {
            OwnKey::Extends => profile.extends = self.profile_names(key, item)?,
            OwnKey::Beside => profile.beside = self.profile_names(key, item)?,
            OwnKey::Abstract => match self.value("abstract", item, false)? {
                Expr { kind: ExprKind::Literal(Data::Bool(truth)), .. } => {
                    profile.is_abstract = truth
                }
                other => self.not_literal("abstract", "`true` or `false`", other)?,
            },
            OwnKey::Machines => {
                let items = strings(item)?;
                profile.literals.get_or_insert_default().machines =
                    Some(Inherited { appends, items });
            }
            OwnKey::Formats => {
                let names = strings(item)?;
                let format = |name| self.choice("format", name, Format::offered(), Format::name);
                let formats: Vec<_> = names.into_iter().map(format).collect();
                let items = formats.into_iter().collect::<Result<_, _>>()?;
                profile.literals.get_or_insert_default().formats =
                    Some(Inherited { appends, items });
            }
            OwnKey::Package => {
                let package = if unsets { None } else { Some(self.package(item)?) };
                profile.literals.get_or_insert_default().package = Some(package);
            }
            OwnKey::Allow => {
                let items = strings(item)?;
                profile.literals.get_or_insert_default().allow = Some(Inherited { appends, items });
            }
            _ => {
                let consumer = if unsets { Consumer::default() } else { self.consumer(item)? };
                profile.literals.get_or_insert_default().consumer = Some(consumer);
            }
        }
        Ok(())
    }

    /// Loading finds the profile that each means.
    fn profile_names(
        &mut self,
        key: OwnKey,
        item: Item<'s>,
    ) -> Result<Vec<(Name, Option<ProfileId>)>, Reported> {
        Ok(self.strings(key.name(), item, false)?.into_iter().map(|name| (name, None)).collect())
    }

    fn consumer(&mut self, item: Item<'s>) -> Result<Consumer, Reported> {
        let name = self.string("consumer", item)?;
        self.choice("consumer", name, Consumer::ALL.into_iter(), Consumer::name)
    }

    fn package(&mut self, item: Item<'s>) -> Result<String, Reported> {
        let Name { text, span } = self.string("package", item)?;
        program::package(&text).map_err(|help| {
            let message = format!("\"{}\" cannot be a package's name", words::clipped(&text));
            self.errors.error(Code::InvalidName.error(message).at(span, "not a name").help(help))
        })
    }

    /// A misspelt name is reported, and then taken for the one that it probably means.
    fn choice<T: Copy>(
        &mut self,
        noun: &str,
        Name { text, span }: Name,
        choices: impl Iterator<Item = T> + Clone,
        name_of: fn(T) -> &'static str,
    ) -> Result<T, Reported> {
        let names = || choices.clone().map(name_of);
        let named = |name: &str| choices.clone().find(|&it| name_of(it) == name);
        if let Some(choice) = named(&text) {
            return Ok(choice);
        }
        let message = format!("there is no {noun} \"{}\"", words::clipped(&text));
        let error = Code::UnknownName.error(message).at(span, format!("unknown {noun}"));
        let meant = suggest::nearest(&text, names());
        let fault = self.errors.error(match meant {
            Some(meant) => error.suggest(span, &spelling::quoted(meant)),
            None => error.help(format!("the choices are {}", words::names(names(), "and"))),
        });
        meant.and_then(named).ok_or(fault)
    }

    pub(super) fn string(&mut self, key: &str, item: Item<'s>) -> Result<Name, Reported> {
        let value = self.value(key, item, false)?;
        self.text_literal(key, "a string", value)
    }

    /// One string, or a list of them.
    pub(super) fn strings(
        &mut self,
        key: &str,
        item: Item<'s>,
        may_append: bool,
    ) -> Result<Vec<Name>, Reported> {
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

    fn value(&mut self, key: &str, item: Item<'s>, may_append: bool) -> Result<Expr<'s>, Reported> {
        let error = match item.body {
            Body::Value { appends, value } if may_append || !appends => return Ok(value),
            Body::Value { .. } => {
                wrong_form(item.key, format!("`{key}` cannot be appended to")).help("write `=`")
            }
            _ => wrong_form(item.key, format!("`{key}` takes a value, not a table"))
                .help(format!("write `{key} = ...`")),
        };
        Err(self.errors.error(error))
    }

    fn text_literal(&mut self, key: &str, takes: &str, expr: Expr<'s>) -> Result<Name, Reported> {
        match expr.kind {
            ExprKind::Literal(Data::Text(text)) => Ok(Name { text, span: expr.span }),
            _ => self.not_literal(key, takes, expr),
        }
    }

    fn not_literal<T>(&mut self, key: &str, takes: &str, expr: Expr<'s>) -> Result<T, Reported> {
        let (span, written) = (expr.span, &self.text[expr.span.range()]);
        let error = wrong_form(span, format!("`{key}` takes {takes}"));
        let word = written.trim_matches('"').to_lowercase();
        let error = match expr.kind {
            ExprKind::Error => return Err(self.unparsed(span)),
            _ if key == "abstract" && word.parse::<bool>().is_ok() => error.rewrite(span, &word),
            ExprKind::Literal(Data::EnumName(_)) if key == "consumer" => {
                error.rewrite(span, &spelling::quoted(&word))
            }
            ExprKind::Literal(Data::Unset) => error.help("remove the line"),
            _ if key != "abstract" && spelling::is_bare_key(written) => {
                error.rewrite(span, &spelling::quoted(written))
            }
            ExprKind::Literal(_) | ExprKind::List(_) => error,
            _ => error
                .help("it is settled before any machine is known, so it cannot be an expression"),
        };
        self.discard(Body::Value { appends: false, value: expr }, span);
        Err(self.errors.error(error))
    }
}

fn wrong_form(span: Span, message: String) -> Diagnostic {
    Code::WrongKind.error(message).at(span, "not allowed here")
}

//! Resolves the names in an expression: variables, facts, attributes, functions and selectors.

use super::Binder;
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::limits;
use crate::base::source::Span;
use crate::language::program::{Function, Selector, Term, TermKind};
use crate::language::syntax::ast::{Expr, ExprKind, Key};
use crate::language::syntax::table::{Body, Table};
use crate::language::value::Name;
use crate::machine::{Attribute, Fact};
use crate::tensorflow::message::locate;
use crate::tensorflow::schema::Type;

/// `Err(None)` for a fault that has been reported.
type Resolved = Result<TermKind, Option<Diagnostic>>;

impl Binder<'_> {
    /// What is written for a key, as one term. A table has no span but its key's.
    pub(super) fn body(&mut self, body: Body<'_>, key: Span) -> Term {
        match body {
            Body::Value { value, .. } => self.term(value),
            Body::Table(table) => Term { kind: self.table(table), span: key },
            Body::Tables(tables) => {
                let items =
                    tables.into_iter().map(|(span, table)| Term { kind: self.table(table), span });
                Term { kind: TermKind::List(items.collect()), span: key }
            }
        }
    }

    fn table(&mut self, table: Table<'_>) -> TermKind {
        let entries = table.items.into_iter().map(|(name, item)| {
            (
                Name { text: (*name).into(), span: item.key },
                limits::descend(|| self.body(item.body, item.key)),
            )
        });
        TermKind::Table(entries.collect())
    }

    fn term(&mut self, Expr { kind, span }: Expr<'_>) -> Term {
        let resolved = match kind {
            ExprKind::Literal(data) => {
                data.within_limits(span).map(TermKind::Literal).map_err(Some)
            }
            ExprKind::Group(inner) => return Term { span, ..self.term(*inner) },
            compound => limits::descend(|| self.compound(compound, span)),
        };
        let kind = resolved.unwrap_or_else(|error| {
            self.errors.extend(error);
            self.failed_terms += 1;
            TermKind::Failed
        });
        Term { kind, span }
    }

    fn terms(&mut self, exprs: Vec<Expr<'_>>) -> Vec<Term> {
        exprs.into_iter().map(|expr| self.term(expr)).collect()
    }

    fn compound(&mut self, kind: ExprKind<'_>, span: Span) -> Resolved {
        Ok(match kind {
            ExprKind::Name(name) => self.name(name, span)?,
            ExprKind::List(items) if items.len() > limits::VALUE_ITEMS => {
                return Err(Some(limits::exceeded("this list holds more than 65,536 items", span)));
            }
            ExprKind::List(items) => TermKind::List(self.terms(items)),
            ExprKind::Table(entries) => {
                let table = Table::inline(entries, &mut self.findings.faults);
                self.table(table)
            }
            ExprKind::Unary(operator, operand) => {
                TermKind::Unary(operator, Box::new(self.term(*operand)))
            }
            ExprKind::Binary(operator, sides) => {
                TermKind::Binary(operator, Box::new(sides.map(|side| self.term(side))))
            }
            ExprKind::If(parts) => TermKind::If(Box::new(parts.map(|part| self.term(part)))),
            ExprKind::Index(parts) => TermKind::Index(Box::new(parts.map(|part| self.term(part)))),
            ExprKind::Member(base, key) => self.member(*base, &key, None, span)?,
            ExprKind::Call(callee, arguments) => match callee.kind {
                ExprKind::Member(base, key) => self.member(*base, &key, Some(arguments), span)?,
                ExprKind::Error => return Err(None),
                _ => self.call(callee.span, arguments, span)?,
            },
            ExprKind::Literal(_) | ExprKind::Group(_) | ExprKind::Error => return Err(None),
        })
    }

    fn name(&self, name: &str, span: Span) -> Result<TermKind, Diagnostic> {
        match (name, Attribute::named(name)) {
            ("gpus", _) => Ok(TermKind::Gpus),
            ("devices", _) => Ok(TermKind::Devices),
            (_, Some(attribute)) if self.gpu_in_scope => Ok(TermKind::Attribute(attribute)),
            (_, Some(_)) => Err(Diagnostic::error(Code::UnknownName, format!("`{name}` is an attribute of a GPU, and no GPU is being looked at here"))
                .at(span, "not in scope")
                .help(format!("it can be read in `gpu_memory` and in a selector's argument; elsewhere, write `gpus[0].{name}`"))),
            (_, None) => Err(self.unknown_name(name, span)),
        }
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(
            Code::UnknownName,
            format!("`{}` has no meaning here", words::clipped(name)),
        )
        .at(span, "unknown name");
        let attributes = Attribute::all().map(Attribute::name).filter(|_| self.gpu_in_scope);
        let known = ["gpus", "devices", "true", "false", "unset", "vars", "cpu", "host"]
            .into_iter()
            .chain(attributes);
        match name.to_lowercase().as_str() {
            "true" | "yes" => error.rewrite(span, "true"),
            "false" | "no" => error.rewrite(span, "false"),
            "none" | "null" | "nil" => error.rewrite(span, "unset"),
            "cpu" => error.help("write \"cpu\" in quotes for the device, or a fact such as `cpu.count`").fix(span, "\"cpu\""),
            "host" => error.help("write a fact such as `host.memory`"),
            "vars" => error.help("write `vars.NAME`"),
_ if is_enum_value(name) => error.rewrite(span, &name.to_uppercase()),
            _ => match (Function::all().find(|function| function.name() == name), suggest::nearest(name, known.clone().chain(Fact::all().map(Fact::name))).or_else(|| known.clone().find(|known| name.len() > 2 && known.starts_with(name)))) {
                (Some(function), _) => error.help(format!("it is a function: `{}`", function.usage())),
                (None, Some(meant)) => error.suggest(span, meant),
                (None, None) => error.help("a string needs quotes, an enum name is in capitals, and a variable is read as `vars.NAME`"),
            },
        }
    }

    fn member(
        &mut self,
        base: Expr<'_>,
        key: &Key<'_>,
        arguments: Option<Vec<Expr<'_>>>,
        span: Span,
    ) -> Resolved {
        let value = match base.kind {
            ExprKind::Name("vars") => self.variable(key),
            ExprKind::Name(group @ ("cpu" | "host")) => TermKind::Fact(fact(group, key, span)?),
            _ => {
                return self.selector(base, key, arguments, Span { start: key.span.start, ..span });
            }
        };
        if arguments.is_some() {
            let name = &self.text[base.span.to(key.span).range()];
            let error = Diagnostic::error(
                Code::WrongArguments,
                format!("`{name}` is a value, not a function"),
            );
            return Err(Some(error.at(span, "cannot be called").rewrite(span, name)));
        }
        Ok(value)
    }

    fn variable(&mut self, key: &Key<'_>) -> TermKind {
        let name = Name { text: (*key.name).into(), span: key.span };
        self.findings.variables_read.push(name.text.clone());
        TermKind::Variable(name)
    }

    fn selector(
        &mut self,
        base: Expr<'_>,
        key: &Key<'_>,
        arguments: Option<Vec<Expr<'_>>>,
        step: Span,
    ) -> Resolved {
        let mut parts = vec![self.term(base)];
        let selector = Selector::all().find(|selector| selector.name() == key.name);
        let is_called = arguments.is_some();
        let outer_scope = self.gpu_in_scope;
        self.gpu_in_scope |= selector.is_none_or(Selector::visits_each);
        parts.extend(self.terms(arguments.unwrap_or_default()));
        self.gpu_in_scope = outer_scope;

        let Some(selector) = selector else {
            let base_failed = matches!(parts[0].kind, TermKind::Failed);
            return Err((!base_failed).then(|| unknown_selector(key)));
        };
        if is_called != selector.takes_argument() || parts.len() != 1 + usize::from(is_called) {
            let takes = if selector.takes_argument() {
                "one argument"
            } else {
                "no arguments and no brackets"
            };
            let error = Diagnostic::error(
                Code::WrongArguments,
                format!("`{}` takes {takes}", selector.name()),
            );
            return Err(Some(
                error.at(step, "does not match").help(format!("write `.{}`", selector.usage())),
            ));
        }
        Ok(TermKind::Select(selector, step, parts))
    }

    fn call(&mut self, callee: Span, arguments: Vec<Expr<'_>>, span: Span) -> Resolved {
        let arguments = self.terms(arguments);
        let name = &self.text[callee.range()];
        let Some(function) = Function::all().find(|function| function.name() == name) else {
            let error = Diagnostic::error(
                Code::UnknownName,
                format!("there is no function `{}`", words::clipped(name)),
            );
            return Err(Some(suggest::choose(
                error.at(callee, "unknown function"),
                callee,
                name,
                "functions",
                Function::all().map(Function::name),
            )));
        };
        if !function.takes(arguments.len()) {
            let error = Diagnostic::error(
                Code::WrongArguments,
                format!("`{name}` cannot take {}", words::count(arguments.len(), "argument")),
            );
            return Err(Some(
                error.at(span, "does not match").help(format!("write `{}`", function.usage())),
            ));
        }
        Ok(TermKind::Call(function, arguments))
    }
}

/// Whether a word is some field's value, but for its letter case.
fn is_enum_value(word: &str) -> bool {
    locate::all_fields()
        .iter()
        .any(|found| matches!(found.field.ty, Type::Enum(ty) if ty.value(word).is_some()))
}

fn fact(group: &str, key: &Key<'_>, span: Span) -> Result<Fact, Diagnostic> {
    Fact::all().find(|fact| fact.name_in(group) == Some(&key.name)).ok_or_else(|| {
        let error = Diagnostic::error(
            Code::UnknownName,
            format!("there is no fact `{group}.{}`", words::clipped(&key.name)),
        );
        let error = error.at(key.span, "unknown fact");
        match Fact::all().find(|fact| fact.name().split('.').next_back() == Some(&key.name)) {
            Some(in_other_group) => error.suggest(span, in_other_group.name()),
            None => suggest::choose(
                error,
                key.span,
                &key.name,
                "facts there",
                Fact::all().filter_map(|fact| fact.name_in(group)),
            ),
        }
    })
}

fn unknown_selector(key: &Key<'_>) -> Diagnostic {
    let error = Diagnostic::error(
        Code::UnknownName,
        format!("there is no selector or attribute `{}`", words::clipped(&key.name)),
    );
    let error = error.at(key.span, "unknown name");
    match &*key.name {
        "filter" => error.rewrite(key.span, "where"),
        "len" | "length" | "size" => error.rewrite(key.span, "count"),
        "first" => error.help("write `.take(1)`"),
        name => {
            suggest::choose(error, key.span, name, "choices", Selector::all().map(Selector::name))
        }
    }
}

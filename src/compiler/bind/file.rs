//! Binds a file's top level, and sorts its sections into profiles.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexMap;

use super::{Binder, Module};
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::source::{FileId, Span};
use crate::base::spelling;
use crate::language::program::{OwnKey, Profile};
use crate::language::syntax::Reader;
use crate::language::syntax::ast::{Entry, Expr, ExprKind, Header, Key};
use crate::language::syntax::table::{Body, Item, Table};
use crate::language::value::{Data, Name};
use crate::tensorflow::message::locate;
use crate::tensorflow::schema::Release;

pub const TOP_LEVEL_KEYS: [(&str, &str); 4] = [
    (
        "tensorflow",
        "The release that will read the output, such as `\"2.15\"`. Fields that it lacks are errors.",
    ),
    (
        "import",
        "A path or list of paths, relative to this file, whose profiles and variables become visible.",
    ),
    ("vars", "Variables, read as `vars.NAME`."),
    (
        "profile",
        "The profiles: each `[profile.NAME]` compiles to one `ConfigProto` and one `RunOptions`.",
    ),
];

/// A section with a guard, which is a layer of its own.
pub(super) struct Guarded<'a> {
    pub name: Span,
    pub guard: Expr<'a>,
    pub table: Table<'a>,
}

type GuardedSections<'a> = IndexMap<Cow<'a, str>, Vec<Guarded<'a>>>;

impl<'s> Binder<'s> {
    pub(super) fn file(&mut self, file: FileId, range: Range<usize>) -> Module {
        let mut module = Module::default();
        let mut root = Table::default();
        let mut guarded = GuardedSections::new();
        let mut reader = Reader::within(self.text, range, file);
        for section in &mut reader {
            let placed = match section.header {
                None => {
                    root.extend(section.entries, &mut self.errors);
                    Ok(())
                }
                Some(header) if header.path.is_empty() => Err(None),
                Some(header) if header.guard.is_some() => {
                    self.guarded(header, section.entries, &mut guarded).map_err(Some)
                }
                Some(header) => root
                    .open(header.path, header.is_list)
                    .map(|table| table.extend(section.entries, &mut self.errors))
                    .map_err(Some),
            };
            self.findings.incomplete |= section.lost_lines || placed.is_err();
            self.errors.extend(placed.err().flatten());
        }
        module.syntax_errors = reader.errors.iter().filter_map(Diagnostic::span).collect();
        self.errors.append(&mut reader.errors);

        for (key, item) in root.items {
            module.has_top_level |= key != "profile";
            module.defines_profile_table |= key == "profile"
                && !matches!(&item.body, Body::Table(table) if table.is_implicit());
            match &*key {
                "tensorflow" => module.release = self.release(item),
                "import" => match self.strings("import", item, false) {
                    Some(paths) => module.imports = paths,
                    None => self.findings.incomplete = true,
                },
                "vars" => module.variables = self.variables(item),
                "profile" => module.profiles = self.profiles(item, &mut guarded),
                _ => self.stray_key(&key, item),
            }
        }
        for (name, sections) in guarded {
            self.guard_without_profile(&name, sections, &module.profiles);
        }
        module
    }

    fn guarded(
        &mut self,
        header: Header<'s>,
        entries: Vec<Entry<'s>>,
        all: &mut GuardedSections<'s>,
    ) -> Result<(), Diagnostic> {
        let Header { mut path, is_list, guard, .. } = header;
        let guard = guard.expect("the caller saw a guard");
        if is_list || path.len() < 2 || path[0].name != "profile" {
            let help = if is_list {
                "append to the list in a guarded section instead: `key += [{ ... }]`"
            } else {
                "use `if ... then ... else ...` in the values, or set them under `[profile.NAME if ...]`"
            };
            let error = Diagnostic::error(
                Code::MisplacedGuard,
                "a guard can stand only on a `[profile.NAME]` header",
            );
            return Err(error.at(guard.span, "not allowed here").help(help));
        }
        let inner = path.split_off(2);
        let mut table = Table::default();
        let opened = if inner.is_empty() { &mut table } else { table.open(inner, false)? };
        opened.extend(entries, &mut self.errors);
        let Key { name, span } = path.swap_remove(1);
        all.entry(name).or_default().push(Guarded { name: span, guard, table });
        Ok(())
    }

    fn profiles(&mut self, item: Item<'s>, guarded: &mut GuardedSections<'s>) -> Vec<Profile> {
        let needs_name = |span| {
            Diagnostic::error(Code::InvalidName, "a profile is a table with a name")
                .at(span, "not a profile")
                .help("start each profile with a header such as `[profile.default]`")
        };
        let Body::Table(profiles) = item.body else {
            self.findings.incomplete = true;
            self.errors.push(needs_name(item.key));
            return Vec::new();
        };
        let mut bound = Vec::with_capacity(profiles.items.len());
        let mut named = true;
        for (name, Item { key, body }) in profiles.items {
            let Body::Table(table) = body else {
                self.discard(body, key);
                self.findings.incomplete = true;
                // Every setting under a bare `[profile]` lands here, for the one mistake.
                self.errors.extend(std::mem::take(&mut named).then(|| needs_name(key)));
                continue;
            };
            if !spelling::is_bare_key(&name) {
                let error = Diagnostic::error(
                    Code::InvalidName,
                    "a profile's name is letters, digits, `-` and `_`",
                );
                self.errors.push(
                    error.at(key, "not such a name").help("the name becomes part of file names"),
                );
            }
            let sections = guarded.swap_remove(&name).unwrap_or_default();
            bound.push(self.profile(Name { text: (*name).into(), span: key }, table, sections));
        }
        bound
    }

    fn guard_without_profile(
        &mut self,
        name: &str,
        sections: Vec<Guarded<'s>>,
        profiles: &[Profile],
    ) {
        for Guarded { name: span, guard, table } in sections {
            self.discard(Body::Value { appends: false, value: guard }, span);
            self.discard(Body::Table(table), span);
            if self.findings.incomplete {
                continue;
            }
            let name = words::clipped(name);
            let error = Diagnostic::error(
                Code::UnknownProfile,
                format!("profile `{name}` has no section without a guard in this file"),
            );
            let error = error.at(span, "only appears with a guard");
            let known = profiles.iter().map(|profile| &*profile.name.text);
            self.errors.push(match suggest::nearest(&name, known) {
                Some(meant) => error.suggest(span, meant),
                None => error.help(format!("add `[profile.{name}]`, even if it is empty")),
            });
        }
    }

    fn release(&mut self, item: Item<'s>) -> Option<(Release, Span)> {
        const SUCH_AS: &str = "write one such as \"2.15\" or \"2.15.1\"";
        let invalid = |message: &str, span| {
            Diagnostic::error(Code::InvalidRelease, message).at(span, "not a release")
        };
        if let Body::Value {
            value: Expr { kind: ExprKind::Literal(Data::Number(_)), span }, ..
        } = item.body
        {
            let error =
                invalid("a release is a string, since 2.1 and 2.10 are the same number", span);
            let written = &self.text[span.range()];
            self.errors.push(match Release::parse(written) {
                Some(_) => error.rewrite(span, &format!("\"{written}\"")),
                None => error.help(SUCH_AS),
            });
            return None;
        }
        let Name { text, span } = self.string("tensorflow", item)?;
        let Some(release) =
            Release::parse(&text).filter(|release| release.major != 1 || release.minor <= 15)
        else {
            let error = invalid(
                &format!("\"{}\" is not a TensorFlow release", words::clipped(&text)),
                span,
            );
            self.errors.push(error.help(SUCH_AS));
            return None;
        };
        if release < Release::OLDEST {
            let error = Diagnostic::error(
                Code::InvalidRelease,
                format!("releases before {} are not supported", Release::OLDEST),
            );
            self.errors
                .push(error.at(span, "too old").help("some field numbers had other meanings then"));
            return None;
        }
        if release > Release::NEWEST {
            let warning = Diagnostic::warning(
                Code::UnknownRelease,
                format!("TensorFlow {release} is newer than any release that tfsession knows"),
            );
            self.errors.push(
                warning
                    .at(span, format!("treated as {}", Release::NEWEST))
                    .help("a newer tfsession may know its fields"),
            );
        }
        Some((release.min(Release::NEWEST), span))
    }

    fn stray_key(&mut self, name: &str, Item { key, body }: Item<'s>) {
        let is_table = !matches!(body, Body::Value { .. });
        self.discard(body, key);
        let keys = TOP_LEVEL_KEYS.map(|(key, _)| key);
        let error = Diagnostic::error(
            Code::UnknownKey,
            format!("`{}` is not a top-level key", words::clipped(name)),
        )
        .at(key, "outside any profile");
        let in_profile = OwnKey::named(name)
            .map(OwnKey::name)
            .or_else(|| Some(&locate::elsewhere(name, "")?.path));
        self.errors.push(match (suggest::nearest(name, keys), in_profile) {
            (Some(meant), _) => {
                self.findings.incomplete = true;
                error.suggest(key, meant)
            }
            (None, Some(path)) if is_table => {
                error.help(format!("it belongs in a profile: `[profile.NAME.{path}]`"))
            }
            (None, Some(path)) => error.help(format!(
                "it belongs in a profile: put `{path}` below a `[profile.NAME]` header"
            )),
            (None, None) if is_table => {
                self.findings.incomplete = true;
                error.help(format!("a profile's header is `[profile.{}]`", words::clipped(name)))
            }
            (None, None) => error.help(format!(
                "the top-level keys are {}; a variable belongs in `[vars]`",
                words::names(keys, "and")
            )),
        });
    }
}

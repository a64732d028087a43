//! Binds sections as a file's top level, and sorts them into profiles.

use std::borrow::Cow;

use super::Binder;
use crate::base::{Code, Diagnostic, Report, Reported, Span, spelling, suggest, words};
use crate::language::program::{Module, OrderedMap, OwnKey, Profile};
use crate::language::syntax::ast::{Expr, ExprKind, Header, Key, Section};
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

type GuardedSections<'a> = OrderedMap<Cow<'a, str>, Vec<Guarded<'a>>>;

/// What some of a file's sections come to.
pub(super) struct Group {
    pub profiles: Vec<Profile>,
    /// Whether they have the key `profile`, even with nothing below it.
    pub names_profiles: bool,
    /// The names that stand only in guarded headers.
    pub only_guarded: Vec<Name>,
    /// What they add to the file beside their profiles. Most add nothing.
    pub rest: Option<Box<Module>>,
}

pub(super) fn bind<'s>(text: &'s str, sections: impl Iterator<Item = Section<'s>>) -> Group {
    let mut binder = Binder::new(text, None);
    let (mut root, mut guarded) = (Table::default(), GuardedSections::default());
    let mut module = Module::default();
    for section in sections {
        let unparsed = section.error.map(|error| Report::default().error(error));
        let is_lost = section.header.as_ref().is_some_and(|header| header.path.is_empty());
        module.incomplete =
            module.incomplete.or(unparsed.clone().filter(|_| is_lost || section.lost_lines));
        binder.unparsed = binder.unparsed.or(unparsed);
        let placed = match section.header {
            None => Ok(&mut root),
            Some(_) if is_lost => continue,
            Some(header) if header.guard.is_some() => open_guarded(header, &mut guarded),
            Some(header) => root.open(header.path, header.is_list),
        };
        match placed {
            Ok(table) => table.extend(section.entries, &mut binder.errors),
            Err(error) => module.incomplete = Some(binder.errors.error(error)),
        }
    }

    let (mut profiles, names_profiles) = (Vec::new(), root.items.get("profile").is_some());
    let has_top_level = root.items.len() > usize::from(names_profiles);
    for (key, item) in root.items {
        if let Err(failure) = binder.errors.has_room() {
            module.incomplete = Some(failure);
            break;
        }
        let bound = match &*key {
            "tensorflow" => {
                module.release = binder.release(item);
                Ok(())
            }
            "import" => binder.strings("import", item, false).map(|paths| {
                module.imports = paths.into_iter().map(|path| (path, None)).collect();
            }),
            "vars" => binder.variables(item).map(|variables| module.variables = variables),
            "profile" => binder.profiles(item, &mut guarded, &mut profiles),
            _ => binder.stray_key(&key, item),
        };
        module.incomplete = module.incomplete.or(bound.err());
    }
    let mut only_guarded = Vec::new();
    for (name, sections) in guarded {
        for Guarded { name: span, guard, table } in sections {
            binder.discard(Body::Value { appends: false, value: guard }, span);
            binder.discard(Body::Table(table), span);
            only_guarded.push(Name { text: (*name).into(), span });
        }
    }
    let rest = Module { reads: binder.reads, faults: binder.errors, ..module };
    let adds_more = has_top_level
        || rest.incomplete.is_some()
        || rest.faults.verdict().is_err()
        || rest.reads.names().next().is_some();
    Group { profiles, names_profiles, only_guarded, rest: adds_more.then(|| Box::new(rest)) }
}

/// The table that a guarded header opens, in a new layer.
fn open_guarded<'s, 'g>(
    header: Header<'s>,
    all: &'g mut GuardedSections<'s>,
) -> Result<&'g mut Table<'s>, Diagnostic> {
    let Header { mut path, is_list, guard, .. } = header;
    let guard = guard.expect("the caller saw a guard");
    if is_list || path.len() < 2 || path[0].name != "profile" {
        let help = if is_list {
            "append to the list in a guarded section instead: `key += [{ ... }]`"
        } else {
            "use `if ... then ... else ...` in the values, or set them under `[profile.NAME if ...]`"
        };
        let error =
            Code::MisplacedGuard.error("a guard can stand only on a `[profile.NAME]` header");
        return Err(error.at(guard.span, "not allowed here").help(help));
    }
    let inner = path.split_off(2);
    let Key { name, span } = path.swap_remove(1);
    let layer = Guarded { name: span, guard, table: Table::default() };
    let table = &mut all.entry(name).or_default().push_mut(layer).table;
    if inner.is_empty() { Ok(table) } else { table.open(inner, false) }
}

impl<'s> Binder<'s> {
    /// Fails where something that may be a profile is lost.
    fn profiles(
        &mut self,
        item: Item<'s>,
        guarded: &mut GuardedSections<'s>,
        bound: &mut Vec<Profile>,
    ) -> Result<(), Reported> {
        let needs_name = |span| {
            Code::InvalidName
                .error("a profile is a table with a name")
                .at(span, "not a profile")
                .help("start each profile with a header such as `[profile.default]`")
        };
        let Body::Table(profiles) = item.body else {
            return Err(self.errors.error(needs_name(item.key)));
        };
        bound.reserve_exact(profiles.items.len());
        let mut verdict = Ok(());
        for (name, Item { key, body }) in profiles.items {
            let Body::Table(table) = body else {
                self.discard(body, key);
                // Every setting under a bare `[profile]` lands here, for the one mistake.
                verdict = verdict.and_then(|()| Err(self.errors.error(needs_name(key))));
                continue;
            };
            if !spelling::is_bare_key(&name) {
                let error =
                    Code::InvalidName.error("a profile's name is letters, digits, `-` and `_`");
                self.errors.add(
                    error.at(key, "not such a name").help("the name becomes part of file names"),
                );
            }
            let sections = guarded.swap_remove(&name).unwrap_or_default();
            let (binder, name) = (
                Binder::new(self.text, self.unparsed.clone()),
                Name { text: (*name).into(), span: key },
            );
            let (profile, reads) = binder.profile(name, table, sections);
            bound.push(profile);
            self.reads.absorb(reads);
        }
        verdict
    }

    fn release(&mut self, item: Item<'s>) -> Option<(Release, Span)> {
        const SUCH_AS: &str = "write one such as \"2.15\" or \"2.15.1\"";
        let invalid =
            |message: &str, span| Code::InvalidRelease.error(message).at(span, "not a release");
        if let Body::Value {
            value: Expr { kind: ExprKind::Literal(Data::Number(_)), span }, ..
        } = item.body
        {
            let error =
                invalid("a release is a string, since 2.1 and 2.10 are the same number", span);
            let written = &self.text[span.range()];
            self.errors.add(match Release::parse(written) {
                Some(_) => error.rewrite(span, &format!("\"{written}\"")),
                None => error.help(SUCH_AS),
            });
            return None;
        }
        let Name { text, span } = self.string("tensorflow", item).ok()?;
        let Some(release) = Release::parse(&text).filter(|release| !release.skips_numbering())
        else {
            let error = invalid(
                &format!("\"{}\" is not a TensorFlow release", words::clipped(&text)),
                span,
            );
            self.errors.add(error.help(SUCH_AS));
            return None;
        };
        if release < Release::OLDEST {
            let error = Code::InvalidRelease
                .error(format!("releases before {} are not supported", Release::OLDEST));
            self.errors
                .add(error.at(span, "too old").help("some field numbers had other meanings then"));
            return None;
        }
        if release > Release::NEWEST {
            let warning = Code::UnknownRelease.warning(format!(
                "TensorFlow {release} is newer than any release that tfsession knows"
            ));
            self.errors.add(
                warning
                    .at(span, format!("treated as {}", Release::NEWEST))
                    .help("a newer tfsession may know its fields"),
            );
        }
        Some((release.min(Release::NEWEST), span))
    }

    /// Fails where the key may have been meant to define something.
    fn stray_key(&mut self, name: &str, Item { key, body }: Item<'s>) -> Result<(), Reported> {
        let is_table = !matches!(body, Body::Value { .. });
        self.discard(body, key);
        let keys = TOP_LEVEL_KEYS.map(|(key, _)| key);
        let error = Code::UnknownKey
            .error(format!("`{}` is not a top-level key", words::clipped(name)))
            .at(key, "outside any profile");
        let in_profile = OwnKey::named(name)
            .map(OwnKey::name)
            .or_else(|| Some(&locate::elsewhere(name, "")?.path));
        let meant = suggest::nearest(name, keys);
        let failure = self.errors.error(match (meant, in_profile) {
            (Some(meant), _) => error.suggest(key, meant),
            (None, Some(path)) if is_table => {
                error.help(format!("it belongs in a profile: `[profile.NAME.{path}]`"))
            }
            (None, Some(path)) => error.help(format!(
                "it belongs in a profile: put `{path}` below a `[profile.NAME]` header"
            )),
            (None, None) if is_table => {
                error.help(format!("a profile's header is `[profile.{}]`", words::clipped(name)))
            }
            (None, None) => error.help(format!(
                "the top-level keys are {}; a variable belongs in `[vars]`",
                words::names(keys, "and")
            )),
        });
        if meant.is_some() || is_table && in_profile.is_none() { Err(failure) } else { Ok(()) }
    }
}

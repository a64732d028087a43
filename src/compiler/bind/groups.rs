//! Binds a file one group of sections at a time: those of each profile, and all the rest.
//!
//! What a group comes to depends on its own sections alone. Each run of neighbouring sections of a
//! group is bound as soon as it is read, on that thread. The result is kept only where that run
//! turns out to be the whole group; otherwise the group is read again and bound whole.

use std::borrow::Cow;
use std::ops::Range;

use super::file::{self, Group};
use crate::base::{Code, Diagnostic, FileId, parallel, suggest, words};
use crate::language::program::{Module, OrderedMap, Profile};
use crate::language::syntax::ast::Section;
use crate::language::syntax::{self, Reader};
use crate::language::value::Name;

struct Neighbours<'a> {
    /// The profile that its headers name.
    owner: Option<Cow<'a, str>>,
    bytes: Range<usize>,
    bound: Group,
}

/// A file's top level, and its profiles in the order written.
pub fn module(text: &str, file: FileId) -> (Module, Vec<Profile>) {
    let (runs, syntax_errors) = syntax::read_in_stretches(text, file, |reader| runs(text, reader));
    let mut module = Module {
        syntax_errors: syntax_errors.iter().filter_map(Diagnostic::span).collect(),
        ..Module::default()
    };
    module.faults.extend(syntax_errors);
    // Past a limit, the rest of the text is unread.
    let is_read = if runs.is_empty() { module.faults.verdict() } else { module.faults.has_room() };
    if let Err(failure) = is_read {
        return (Module { incomplete: Some(failure), ..module }, Vec::new());
    }

    // With keys such as `profile.a.x = 1` outside the profiles' own sections, the file is one
    // group.
    let is_tangled = runs.iter().any(|run| run.owner.is_none() && run.bound.names_profiles);
    let mut firsts = OrderedMap::with_capacity_and_hasher(runs.len(), Default::default());
    let mut scattered = OrderedMap::<usize, Vec<Range<usize>>>::default();
    let mut is_later = vec![false; runs.len()];
    for (at, run) in runs.iter().enumerate() {
        let first = *firsts.entry(run.owner.as_deref().filter(|_| !is_tangled)).or_insert(at);
        if first != at {
            is_later[at] = true;
            scattered
                .entry(first)
                .or_insert_with(|| vec![runs[first].bytes.clone()])
                .push(run.bytes.clone());
        }
    }
    let bind_whole = |(first, ranges): (usize, Vec<_>)| {
        let sections = ranges.into_iter().flat_map(|it| Reader::within(text, it, file));
        (first, file::bind(text, sections))
    };
    let mut whole: OrderedMap<_, _> = parallel::map(scattered, bind_whole).into_iter().collect();

    let (mut profiles, mut only_guarded) = (Vec::with_capacity(runs.len()), Vec::new());
    for (at, run) in runs.into_iter().enumerate().filter(|(at, _)| !is_later[*at]) {
        let group = whole.swap_remove(&at).unwrap_or(run.bound);
        profiles.extend(group.profiles);
        only_guarded.extend(group.only_guarded);
        group.rest.into_iter().for_each(|rest| module.absorb(*rest));
    }
    for name in &only_guarded {
        if module.incomplete.is_none() && module.faults.has_room().is_ok() {
            module.faults.error(no_unguarded_section(name, &profiles));
        }
    }
    (module, profiles)
}

fn runs<'a>(text: &'a str, reader: &mut Reader<'a>) -> Vec<Neighbours<'a>> {
    let (mut sections, mut runs) = (reader.peekable(), Vec::new());
    while let Some(first) = sections.peek() {
        let (owner, mut bytes) = (owner_of(first).cloned(), first.bytes.clone());
        let run = std::iter::from_fn(|| sections.next_if(|next| owner_of(next) == owner.as_ref()));
        let bound = file::bind(text, run.inspect(|section| bytes.end = section.bytes.end));
        runs.push(Neighbours { owner, bytes, bound });
    }
    runs
}

fn owner_of<'s, 'a>(section: &'s Section<'a>) -> Option<&'s Cow<'a, str>> {
    match &section.header.as_ref()?.path[..] {
        [first, name, ..] if first.name == "profile" => Some(&name.name),
        _ => None,
    }
}

fn no_unguarded_section(Name { text, span }: &Name, profiles: &[Profile]) -> Diagnostic {
    let name = words::clipped(text);
    let message = format!("profile `{name}` has no section without a guard in this file");
    let error = Code::UnknownProfile.error(message).at(*span, "only appears with a guard");
    match suggest::nearest(&name, profiles.iter().map(|profile| &*profile.name.text)) {
        Some(meant) => error.suggest(*span, meant),
        None => error.help(format!("add `[profile.{name}]`, even if it is empty")),
    }
}

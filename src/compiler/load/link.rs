//! Joins a file to its imports: whose variables and release win, and whether any names clash.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::imports::reach;
use crate::base::{Code, Diagnostic, FileId, Sources, Span};
use crate::language::program::{Modules, Program};
use crate::language::value::Name;

pub fn link<'p>(modules: &'p Modules, sources: &Sources, root: FileId) -> Program<'p> {
    let (files, faults) = reach(modules, sources, root);
    let mut program = Program::empty(modules);
    program.files = files;
    program.faults.extend(faults);
    let lost = program.each_module().find_map(|module| module.incomplete.clone());
    program.incomplete = lost.or(program.faults.verdict().err());

    let newest_first = || program.files.iter().rev().map(|&file| &modules[file]);
    let releases: Vec<_> = newest_first().filter_map(|module| module.release).collect();
    program.release = releases.first().copied();
    program.variables.reserve(newest_first().map(|module| module.variables.len()).sum());
    for tree in newest_first().flat_map(|module| &module.variables) {
        if program.variables.entry(tree.name()).or_insert(tree).span != tree.span {
            program.overridden.entry(tree.name()).or_default().push(tree);
        }
    }

    // The last file to set something must import every other that does.
    let mut clash = |name: &str, winner: Span, mut others: Vec<Span>| {
        if winner.file != root {
            let find = || reach(modules, sources, winner.file).0.into_iter().collect();
            let seen = modules[winner.file].reached.get_or_init(find);
            others.retain(|other| !seen.contains(&other.file));
            program.faults.extend(others.first().map(|&rival| conflict(name, winner, rival)));
        }
    };
    if let [(_, winner), others @ ..] = &releases[..]
        && !others.is_empty()
    {
        clash("tensorflow", *winner, others.iter().map(|(_, span)| *span).collect());
    }
    for (name, others) in &program.overridden {
        clash(name, program.variables[name].span, others.iter().map(|tree| tree.span).collect());
    }
    let duplicates = duplicates(&program);
    program.faults.extend(duplicates);
    program
}

fn conflict(name: &str, winner: Span, rival: Span) -> Diagnostic {
    Code::ImportConflict
        .error(format!("two files set `{name}`, and neither imports the other"))
        .at(winner, "set here")
        .at(rival, "and here")
        .help("set it in a file that imports both, or in only one of them")
}

fn duplicates(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut first = FxHashMap::<Cow<'_, str>, &Name>::default();
    first.reserve(program.each_module().map(|module| module.profiles.len()).sum());
    let again = program.profiles().filter_map(|(_, profile)| {
        let name = &profile.name;
        let has_capitals = name.text.bytes().any(|byte| byte.is_ascii_uppercase());
        let folded =
            if has_capitals { name.text.to_ascii_lowercase().into() } else { (*name.text).into() };
        let first = *first.entry(folded).or_insert(name);
        (first.span != name.span).then(|| duplicate(first, name))
    });
    again.collect()
}

fn duplicate(first: &Name, again: &Name) -> Diagnostic {
    let (message, help) = if first.text == again.text {
        (
            format!("profile `{}` is defined in two files", first.text),
            "rename one; it can then extend the other",
        )
    } else {
        (
            format!("profiles `{}` and `{}` differ only in letter case", first.text, again.text),
            "rename one: their outputs would share a name on macOS and Windows",
        )
    };
    Code::DuplicateProfile
        .error(message)
        .at(again.span, "defined here")
        .at(first.span, "and here")
        .help(help)
}

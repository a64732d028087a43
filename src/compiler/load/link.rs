//! Joins bound files: whose variables and release win, and which profile each parent's name means.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, lineage};
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::source::{Sources, Span};
use crate::language::program::{ProfileId, Program};
use crate::language::value::Name;
use crate::tensorflow::message::Key;

pub(super) fn link(files: Vec<File>, faults: Vec<Diagnostic>, sources: &Sources) -> Program {
    let mut program = Program {
        incomplete: !faults.is_empty(),
        faults,
        root: files.last().map(|file| file.id),
        ..Program::default()
    };
    let mut imports = Vec::new();
    let mut file_of_profile = Vec::new();
    let mut releases = Vec::new();
    let mut position_of_file = FxHashMap::default();
    for (index, File { id, mut module, imports: seen }) in files.into_iter().enumerate() {
        imports.push(seen);
        position_of_file.insert(id, index);
        program.variables.reserve(module.variables.len());
        releases.extend(module.release.map(|(_, span)| (index, span)));
        program.release = module.release.or(program.release);
        for tree in module.variables {
            let Key::Text(name) = &tree.key else { continue };
            program
                .variables
                .entry(name.clone())
                .or_insert_with(|| Vec::with_capacity(1))
                .push(tree);
        }
        file_of_profile.extend(module.profiles.iter().map(|_| index));
        if program.profiles.is_empty() {
            program.profiles = module.profiles;
        } else {
            program.profiles.append(&mut module.profiles);
        }
        program.variables_read.extend(module.findings.variables_read);
        program.faults.append(&mut module.findings.faults);
        program.syntax_errors.append(&mut module.syntax_errors);
        program.incomplete |= module.findings.incomplete;
    }
    let sees = |file: usize, other: usize| file == other || imports[file].get(other) == Some(&true);

    program.faults.extend(clash("tensorflow", &releases, sees));
    for (name, definitions) in
        program.variables.iter_mut().filter(|(_, definitions)| definitions.len() > 1)
    {
        let places: Vec<_> =
            definitions.iter().map(|tree| (position_of_file[&tree.span.file], tree.span)).collect();
        program.faults.extend(clash(name, &places, sees));
        definitions.reverse();
    }
    resolve_parents(&mut program, sources, |child, parent| {
        sees(file_of_profile[child], file_of_profile[parent])
    });
    lineage::settle(&mut program.profiles);
    point_to_variables(&mut program, sources);
    program
}

/// The last file to set something must import every other that does.
fn clash(
    name: &str,
    places: &[(usize, Span)],
    sees: impl Fn(usize, usize) -> bool,
) -> Option<Diagnostic> {
    let &(last, winner) = places.last()?;
    let &(_, rival) = places.iter().rfind(|&&(other, _)| !sees(last, other))?;
    let error = Diagnostic::error(
        Code::ImportConflict,
        format!("two files set `{name}`, and neither imports the other"),
    )
    .at(winner, "set here")
    .at(rival, "and here")
    .help("set it in a file that imports both, or in only one of them");
    Some(error)
}

fn resolve_parents(
    program: &mut Program,
    sources: &Sources,
    sees: impl Fn(ProfileId, ProfileId) -> bool,
) {
    let names: Vec<Name> = program.profiles.iter().map(|profile| profile.name.clone()).collect();
    let mut by_folded_name = FxHashMap::default();
    by_folded_name.reserve(names.len());
    for (id, name) in names.iter().enumerate() {
        match by_folded_name.entry(name.text.to_ascii_lowercase()) {
            Entry::Vacant(slot) => _ = slot.insert(id),
            Entry::Occupied(first) => {
                program.incomplete = true;
                program.faults.push(duplicate(&names[*first.get()], name));
            }
        }
    }
    for (id, profile) in program.profiles.iter_mut().enumerate() {
        for (name, resolved) in &mut profile.extends {
            let found = by_folded_name
                .get(&name.text.to_ascii_lowercase())
                .copied()
                .filter(|&parent| names[parent].text == name.text);
            *resolved = found.filter(|&parent| sees(id, parent));
            if resolved.is_some() || program.incomplete {
                continue;
            }
            let error = Diagnostic::error(
                Code::UnknownProfile,
                format!("there is no profile `{}` to extend", words::clipped(&name.text)),
            );
            let error = error.at(name.span, "not in this file or its imports");
            let others = names
                .iter()
                .map(|other| &*other.text)
                .filter(|other| *other != &*profile.name.text);
            profile.faults.push(match (found, suggest::nearest(&name.text, others)) {
                (Some(hidden), _) => error.help(format!(
                    "it is in `{}`, which this file does not import",
                    sources[names[hidden].span.file].path.display()
                )),
                (None, Some(meant)) => error.suggest(name.span, &format!("\"{meant}\"")),
                (None, None) => error.help("define it, or `import` the file that does"),
            });
        }
    }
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
    Diagnostic::error(Code::DuplicateProfile, message)
        .at(again.span, "defined here")
        .at(first.span, "and here")
        .help(help)
}

/// A bare name may be a variable without its `vars.`, which only shows once every file is read.
fn point_to_variables(program: &mut Program, sources: &Sources) {
    let is_bare_name = |fault: &Diagnostic| fault.code == Code::UnknownName;
    if !program
        .profiles
        .iter()
        .flat_map(|profile| &profile.faults)
        .chain(&program.faults)
        .any(is_bare_name)
    {
        return;
    }
    let defined: FxHashSet<String> =
        program.variable_definitions().map(|(_, tree)| tree.name().to_owned()).collect();
    for fault in program
        .profiles
        .iter_mut()
        .flat_map(|profile| &mut profile.faults)
        .chain(&mut program.faults)
    {
        let Some(span) = fault.span().filter(|_| is_bare_name(fault)) else { continue };
        let name = sources.text(span);
        if defined.contains(name) && !sources[span.file].text[..span.start as usize].ends_with('.')
        {
            *fault = fault.clone().rewrite(span, &format!("vars.{name}"));
            program.variables_read.insert(name.into());
        }
    }
}

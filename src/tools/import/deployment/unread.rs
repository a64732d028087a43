//! The last look at the text, for what every reader has passed by.

use rustc_hash::FxHashSet;

use super::names;
use super::notes::Notes;
use crate::base::Code;
use crate::base::diagnostic::Label;
use crate::language::syntax;

/// Warns of each setting that the text names, and that is neither imported nor reported.
pub fn warn(notes: &mut Notes<'_>) {
    let (input, mut seen) = (notes.input, FxHashSet::default());
    if notes.has_errors() {
        return;
    }
    for line in input.text.lines().map(without_comment) {
        for (at, word, _) in names::words(line) {
            let name = word.trim_start_matches('-');
            let is_read = || line[..at].trim_end_matches(['{', '(']).ends_with('$');
            if names::is_setting(name) && !is_read() && seen.insert(name) && !is_known(notes, name)
            {
                notes.leave_out(word, input.place_of(word), "not read as a setting");
            }
        }
    }
}

fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| at == 0 || line[..at].ends_with([' ', '\t']);
    let hash = line.match_indices('#').map(|(at, _)| at).find(starts_word);
    let comment = [hash, line.find("{{/*"), line.find("{{- /*")].into_iter().flatten().min();
    &line[..comment.unwrap_or(line.len())]
}

fn is_known(notes: &Notes<'_>, name: &str) -> bool {
    notes.settings.iter().any(|it| it.name.as_str() == name || it.value.reads(name))
        || notes.diagnostics.iter().any(|it| it.message.contains(name))
}

/// Where a line was not understood, names a character in it that only looks like a plain one.
pub fn point_at_lookalikes(notes: &mut Notes<'_>) {
    let input = notes.input;
    for diagnostic in &mut notes.diagnostics {
        // A parser may stop only on the line after the fault.
        let lines_before = match diagnostic.code {
            Code::NotImported => 0,
            Code::MalformedInput => 1,
            _ => continue,
        };
        let Some(at) = diagnostic.span().map(|span| span.start as usize) else { continue };
        let start = input.text[..at].rmatch_indices('\n').nth(lines_before).map_or(0, |it| it.0);
        let end = input.text[at..].find('\n').map_or(input.text.len(), |length| at + length);
        let lines = input.text[start..end].lines().map(without_comment);
        let mut places = lines.flat_map(|line| line.matches(|_| true)).map(|it| input.place_of(it));
        if let Some(found) = places.find_map(|place| syntax::lookalike(input.text, place)) {
            let Label { span, message } = found.labels[0].clone();
            let mending = found.help.as_deref().unwrap_or_default();
            *diagnostic =
                diagnostic.clone().help(format!("there is {message}: {mending}")).at(span, message);
        }
    }
}

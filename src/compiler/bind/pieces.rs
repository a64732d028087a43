//! Binds a large file in pieces, on several threads.
//!
//! Each piece is bound as if it were the whole file, on the guess that it starts at a real header and
//! shares no table with another. Where that turns out wrong, or anything outside a profile has a
//! fault, the file is bound again whole, so the result is always the same.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Module;
use crate::base::{parallel, spelling};

/// About a millisecond of work.
const PIECE_BYTES: usize = 32 << 10;

pub(super) fn bind(text: &str, bind_range: impl Fn(Range<usize>) -> Module + Sync) -> Module {
    let mut bounds: Vec<_> =
        std::iter::successors(Some(0), |&start| next_profile(text, start + PIECE_BYTES)).collect();
    bounds.push(text.len());
    let in_pieces = || {
        join(parallel::map_in_batches(bounds.windows(2), 1, |piece| bind_range(piece[0]..piece[1])))
    };
    (bounds.len() > 2).then(in_pieces).flatten().unwrap_or_else(|| bind_range(0..text.len()))
}

/// The start of the first line after `from` that is just `[profile.NAME]`.
fn next_profile(text: &str, from: usize) -> Option<usize> {
    const OPENING: &str = "\n[profile.";
    let from = text.ceil_char_boundary(from);
    let is_plain = |&at: &usize| {
        let line = text[at + OPENING.len()..].lines().next().unwrap_or_default();
        line.split_once(']').is_some_and(|(name, _)| spelling::is_bare_key(name))
    };
    text[from..].match_indices(OPENING).map(|(at, _)| from + at).find(is_plain).map(|at| at + 1)
}

fn join(pieces: Vec<Module>) -> Option<Module> {
    let count = pieces.iter().map(|piece| piece.profiles.len()).sum();
    let mut names = FxHashSet::with_capacity_and_hasher(count, Default::default());
    let are_apart = pieces.iter().filter(|piece| piece.has_top_level).count() <= 1
        && pieces.iter().all(|piece| {
            !piece.defines_profile_table
                && !piece.findings.faults.iter().any(|fault| fault.is_error())
        })
        && pieces
            .iter()
            .flat_map(|piece| &piece.profiles)
            .all(|profile| names.insert(&*profile.name.text));
    are_apart.then(|| {
        let mut whole = Module { profiles: Vec::with_capacity(count), ..Module::default() };
        for piece in pieces {
            whole.imports.extend(piece.imports);
            whole.release = whole.release.or(piece.release);
            whole.variables.extend(piece.variables);
            whole.profiles.extend(piece.profiles);
            whole.findings.absorb(piece.findings);
        }
        whole
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Sources;
    use crate::compiler::bind::{bind_range, module};

    #[test]
    fn pieces_give_what_the_whole_gives() {
        let padding = format!("# {}\n", "x".repeat(PIECE_BYTES / 3));
        let filler = |name: &str| {
            (0..8)
                .map(|n| format!("[profile.{name}{n}]\nplacement_period = vars.n\n{padding}"))
                .collect::<String>()
        };
        let (first, second) = (filler("a"), filler("b"));
        for (before, between, after) in [
            ("tensorflow = '9.0'\n[vars]\nn = 1\n", "nope = 1\n", ""),
            ("", "", "[profile.a0.run]\n[profile.a1 if true]\n"),
            ("[vars]\nn = 1\n", "", "[vars]\nm = 1\n"),
            ("profile = {}\n", "", ""),
            ("[profile]\n", "", "[profile]\n"),
            ("", "experimental.executor_type = '''\n", "'''\n"),
            ("", "bad = =\n", ""),
        ] {
            let mut sources = Sources::default();
            let file = sources.add("".as_ref(), format!("{before}{first}{between}{second}{after}"));
            let source = &sources[file];
            let shown = |module: Module| format!("{:?}", Module { has_top_level: false, ..module });
            assert!(
                shown(module(source, file))
                    == shown(bind_range(source, file, 0..source.text.len())),
                "{before}…{between}…{after}"
            );
        }
    }
}

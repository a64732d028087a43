//! The words that could finish what is being typed.

use std::ops::Range;

pub use super::vocabulary::{Sort, Word};
use super::{cursor, vocabulary};
use crate::base::FileId;
use crate::language::program::Program;
use crate::tensorflow::schema::Release;

/// An editor asks again as the word grows, so a long list is of no use to it.
const MOST: usize = 200;
/// The last and loosest of the ways to match.
const SCATTERED: usize = 3;

/// The text to replace, and the candidates, best first. `growth` finds `gpu_options.allow_growth`.
pub fn at(
    text: &str,
    file: FileId,
    offset: usize,
    program: &Program<'_>,
) -> Option<(Range<usize>, Vec<Word>)> {
    let cursor = cursor::at(text, file, offset)?;
    let typed = text.get(cursor.typed.clone())?.to_lowercase();
    let rank = |word: &Word| {
        let candidate = word.text.trim_matches('"').to_lowercase();
        let last_part = candidate.rsplit('.').next().unwrap_or_default();
        let mut letters = last_part.chars();
        [
            candidate.starts_with(&typed),
            last_part.starts_with(&typed),
            candidate.contains(&typed),
            typed.chars().all(|letter| letters.any(|other| other == letter)),
        ]
        .iter()
        .position(|&matches| matches)
    };
    let release = program.release.map_or(Release::NEWEST, |(release, _)| release);
    let mut ranked: Vec<_> = vocabulary::at(&cursor, program)
        .into_iter()
        .filter(|word| word.field.and_then(|it| it.ended).is_none_or(|it| release <= it.last))
        .filter_map(|word| Some((rank(&word)?, word)))
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    // Scattered letters match a great deal, so they count only where nothing matches better.
    if ranked.first().is_some_and(|(best, _)| *best < SCATTERED) {
        ranked.retain(|(rank, _)| *rank < SCATTERED);
    }
    Some((cursor.typed, ranked.into_iter().take(MOST).map(|(_, word)| word).collect()))
}

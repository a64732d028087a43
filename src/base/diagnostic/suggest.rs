//! Finds the name that a misspelling was meant to be.

use super::{Diagnostic, words};
use crate::base::source::Span;

/// No name that people mistype is longer, and comparing costs the product of two lengths.
const LONGEST_NAME: usize = 100;
/// Keeps a file with thousands of both names and misspellings from taking quadratic time.
pub const MOST_CANDIDATES: usize = 500;

/// The candidate closest to `typed`, if it is close enough to be a slip.
///
/// Letter case and separators count for nothing, so `allowGrowth` finds `allow_growth`.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = folded(typed).take(LONGEST_NAME).map(char::len_utf8).sum::<usize>();
    nearest_within(typed, candidates, (length / 3).clamp(usize::from(length > 1), 4))
}

/// As [`nearest`], with at most `tolerance` letters wrong.
pub fn nearest_within<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    tolerance: usize,
) -> Option<&'a str> {
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed: String = folded(typed).collect();
    let mut name = String::new();
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| candidate.len() <= LONGEST_NAME)
        .filter_map(|candidate| {
            name.clear();
            name.extend(folded(candidate));
            let comparable = name.len().abs_diff(typed.len()) <= tolerance;
            comparable.then(|| (strsim::osa_distance(&typed, &name), candidate))
        })
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The only candidate that holds each `_`-separated word of `typed`, in order:
/// `intra_op_threads` finds `intra_op_parallelism_threads`.
pub fn abbreviated<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let mut matches = candidates.into_iter().filter(|candidate| {
        let mut words = candidate.split('_');
        typed.split(['_', '-']).all(|wanted| words.any(|word| word.eq_ignore_ascii_case(wanted)))
    });
    matches.next().filter(|_| matches.next().is_none())
}

/// Offers the candidate nearest to what is typed at `span`, or else lists them all as "the
/// `plural`".
pub fn choose<'a>(
    error: Diagnostic,
    span: Span,
    typed: &str,
    plural: &str,
    candidates: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    match nearest(typed, candidates.clone()) {
        Some(meant) => error.suggest(span, meant),
        None => error.help(format!("the {plural} are {}", words::names(candidates, "and"))),
    }
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["allow_growth", "intra_op_parallelism_threads", "run"];

    #[test]
    fn slips_and_other_casings_find_the_name() {
        for typed in ["alow_growth", "allowGrowth", "allow-growth", "allow_grwoth"] {
            assert_eq!(nearest(typed, NAMES), Some("allow_growth"));
        }
    }

    #[test]
    fn an_unrelated_word_finds_nothing() {
        assert_eq!(nearest("memory", NAMES), None);
        assert_eq!(abbreviated("memory", NAMES), None);
    }

    #[test]
    fn a_name_with_words_left_out_is_found() {
        assert_eq!(abbreviated("intra_op_threads", NAMES), Some(NAMES[1]));
    }
}

//! Rounds in which each entry has one trial, so that all meet the same changes in the machine.

use std::time::Duration;

use super::proto::Timing;
use super::{Failure, Lab};

pub struct Turns {
    /// For each entry, one timing from each whole round, or why it dropped out.
    pub results: Vec<Result<Vec<Timing>, Failure>>,
    pub rounds: usize,
    /// How long a round takes.
    pub round: Duration,
    pub was_interrupted: bool,
}

/// Runs up to `most_rounds`, and is done by the time that `until` has elapsed.
pub fn take<L: Lab>(
    lab: &mut L,
    entries: &[L::Entry],
    most_rounds: usize,
    until: Duration,
    random: &mut fastrand::Rng,
) -> Turns {
    let results = vec![Ok(Vec::new()); entries.len()];
    let mut turns = Turns { results, rounds: 0, round: Duration::ZERO, was_interrupted: false };
    // An entry that hangs must leave time for the others.
    let patience = until.saturating_sub(lab.elapsed()) / (entries.len() as u32 + 1);
    'rounds: while turns.rounds < most_rounds && lab.elapsed() + turns.round <= until {
        let mut order: Vec<_> = (0..entries.len()).filter(|&n| turns.results[n].is_ok()).collect();
        if order.is_empty() {
            break;
        }
        // In a fixed order, a program that wakes at intervals could always meet the same entry.
        random.shuffle(&mut order);
        let mut round = Duration::ZERO;
        for index in order {
            let began = lab.elapsed();
            let cap = patience.min(until.saturating_sub(began));
            match (lab.trial(&entries[index], cap), &mut turns.results[index]) {
                (Ok(timing), Ok(timings)) => {
                    timings.push(timing);
                    round += lab.elapsed() - began;
                }
                (Err(Failure::Interrupted), _) => {
                    turns.was_interrupted = true;
                    break 'rounds;
                }
                (Err(Failure::TimedOut(_)), _) if cap < patience => break 'rounds,
                (outcome, result) => *result = outcome.map(|timing| vec![timing]),
            }
        }
        (turns.rounds, turns.round) = (turns.rounds + 1, round);
    }
    turns.results.iter_mut().flatten().for_each(|timings| timings.truncate(turns.rounds));
    turns
}

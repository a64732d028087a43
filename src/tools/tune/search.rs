//! Spends a budget of trials on finding the fastest candidate, and then on proving it.
//!
//! One candidate leads. Each trial goes to the rival with the best chance of beating it, and a
//! rival takes the lead when the trials say so. Then each of the leader's lines must show that it
//! helps. Those trials chose the leader and so flatter it: its figure comes from fresh ones alone.

use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::evidence::{Estimate, Evidence};
use super::space::{Candidate, Space};
use super::{Aim, CONFIDENCE, Confirmed, Finding, Trials};
use crate::tools::measure::proto::Timing;
use crate::tools::measure::statistics::{FEWEST_ROUNDS, Speedup, latency_ms};
use crate::tools::measure::{Failure, turns};

/// The gain that a line must bring to be worth reading.
const PRICE_OF_A_LINE: f64 = 0.015;
/// What to expect of a rival that is more than one step from the leader.
const ANYTHING: Estimate = Estimate { gain: 0.0, error: 0.5 };
/// The share of the search that looks for gains alone, before it turns to the lines that bring none.
const EXPLORING: f64 = 0.65;
const MOST_ROUNDS: usize = 30;

pub struct Search<'a, L> {
    lab: &'a mut L,
    space: &'a Space,
    aim: Aim,
    evidence: Evidence,
    start: Candidate,
    leader: Candidate,
    /// Trials since the leader's last.
    unwatched: usize,
    random: fastrand::Rng,
    finding: Finding,
}

/// The search cannot go on, because of Ctrl-C or because the starting profile failed.
type Halting<T = ()> = Result<T, Failure>;

impl<'a, L: Trials> Search<'a, L> {
    /// `first` has the trials that the starting profile has had, each with the time that it took.
    pub fn new(lab: &'a mut L, space: &'a Space, aim: Aim, first: &[(Timing, Duration)]) -> Self {
        let (start, mut evidence) = (space.start(), Evidence::new(aim));
        first.iter().for_each(|(timing, time)| evidence.add(&start, timing, *time));
        let random = fastrand::Rng::with_seed(lab.elapsed().subsec_nanos().into());
        let finding = Finding::default();
        Self {
            lab,
            space,
            aim,
            evidence,
            leader: start.clone(),
            start,
            unwatched: 0,
            random,
            finding,
        }
    }

    /// Fails only if the starting profile does.
    pub fn run(mut self) -> Result<Finding, Failure> {
        match self.search() {
            Err(Failure::Interrupted) => self.finding.was_interrupted = true,
            other => other?,
        }
        self.finding.candidates = self.evidence.measured().count() - 1;
        Ok(self.finding)
    }

    fn search(&mut self) -> Halting {
        for (opening, place) in self.space.openings().iter().zip(0..) {
            let share = if place == 0 { 1.0 } else { EXPLORING };
            if self.evidence.trials(opening) == 0 && self.has_time(share) {
                self.measure(opening)?;
                self.pass_the_lead();
            }
        }
        self.confirm_early()?;
        while self.has_time(1.0) {
            let doubt = if self.has_time(EXPLORING) { None } else { self.doubtful_line() };
            let Some(rival) = doubt.or_else(|| self.best_chance()) else { break };
            // The leader's figure is in every comparison, and the machine's speed drifts.
            let trials = |candidate| self.evidence.trials(candidate);
            let lags = trials(&self.leader) <= trials(&rival) || self.unwatched >= 5;
            self.measure(&if lags { self.leader.clone() } else { rival })?;
            self.pass_the_lead();
        }
        self.drop_idle_lines();
        self.confirm(MOST_ROUNDS, self.aim.budget)
    }

    /// Whether one more trial fits in a share of the time before the last confirmation.
    fn has_time(&self, share: f64) -> bool {
        self.lab.elapsed() + self.evidence.cost(&self.leader) <= self.search_ends().mul_f64(share)
    }

    /// A small gain on a noisy machine takes more rounds to confirm, and so leaves less to search.
    fn search_ends(&self) -> Duration {
        let noise = self.evidence.noise();
        let gain = self.evidence.gain(&self.leader, &self.start, noise).map_or(0.0, |it| it.gain);
        let rounds = (5.0 * noise / gain.max(0.01)).powi(2).clamp(5.0, MOST_ROUNDS as f64);
        let fewest = self.round().mul_f64(FEWEST_ROUNDS as f64 + 0.75);
        let wanted = self.round().mul_f64(rounds + 0.5).min(self.aim.budget.mul_f64(0.4));
        self.aim.budget.saturating_sub(wanted.max(fewest))
    }

    fn round(&self) -> Duration {
        self.evidence.cost(&self.start) + self.evidence.cost(&self.leader)
    }

    fn measure(&mut self, candidate: &Candidate) -> Halting {
        if self.evidence.trials(candidate) == 0 && !self.lab.admits(candidate) {
            self.evidence.rule_out(candidate);
            return Ok(());
        }
        let began = self.lab.elapsed();
        // XLA compiles in the first step, which can take several times as long as a whole trial.
        let patience = self.evidence.cost(&self.start) * 5 / 2 + self.aim.budget / 30;
        let cap = patience.min(self.search_ends().saturating_sub(began));
        self.unwatched = if *candidate == self.leader { 0 } else { self.unwatched + 1 };
        match self.lab.trial(candidate, cap) {
            Ok(timing) => self.evidence.add(candidate, &timing, self.lab.elapsed() - began),
            // The search's time ran out, or the machine was slow: the start is known to run.
            Err(Failure::TimedOut(_)) if cap < patience || *candidate == self.start => {}
            Err(failure) => self.fail(candidate, failure)?,
        }
        Ok(())
    }

    fn fail(&mut self, candidate: &Candidate, failure: Failure) -> Halting {
        if failure == Failure::Interrupted || *candidate == self.start {
            return Err(failure);
        }
        self.evidence.rule_out(candidate);
        self.finding.failures.push(failure);
        self.finding.winner.take_if(|winner| winner.candidate == *candidate);
        if *candidate == self.leader {
            self.leader = self.start.clone();
            self.pass_the_lead();
        }
        Ok(())
    }

    /// Every candidate that could lead next, with its gain over the leader, less its lines' price.
    fn rivals(&self) -> Vec<(Candidate, Estimate)> {
        let (evidence, leader, noise) = (&self.evidence, &self.leader, self.evidence.noise());
        let mut rivals = IndexMap::<_, _, FxBuildHasher>::default();
        rivals.extend(evidence.measured().map(|candidate| (candidate.clone(), ANYTHING)));
        for step in self.space.steps_from(leader) {
            rivals
                .insert(leader.with(step.knob, step.to), evidence.expectation(leader, step, noise));
        }
        rivals.retain(|rival, _| rival != leader && !evidence.is_ruled_out(rival));
        let price =
            |candidate: &Candidate| self.space.lines(candidate).len() as f64 * PRICE_OF_A_LINE;
        let judged = rivals.into_iter().map(|(rival, expected)| {
            let mut estimate =
                evidence.gain(&rival, leader, noise).map_or(expected, |it| it.and(expected));
            estimate.gain -= price(&rival) - price(leader);
            (rival, estimate)
        });
        judged.collect()
    }

    /// The rival whose gain could be the largest.
    fn best_chance(&self) -> Option<Candidate> {
        let hopes = self.rivals().into_iter().map(|(rival, it)| (rival, it.gain + 1.5 * it.error));
        highest(hopes).map(|(rival, _)| rival)
    }

    fn pass_the_lead(&mut self) {
        // Late in the search there is no time left to undo a mistake, so it takes more proof.
        let caution = if self.has_time(EXPLORING) { 0.5 } else { 1.5 };
        let measured =
            self.rivals().into_iter().filter(|(rival, _)| self.evidence.trials(rival) > 0);
        let sure_gains = measured.map(|(rival, it)| (rival, it.gain - caution * it.error));
        if let Some((rival, _)) = highest(sure_gains).filter(|(_, gain)| *gain > 0.0) {
            self.leader = rival;
        }
    }

    /// The leader without each of its lines, and by how many errors that line has earned its price.
    fn margins(&self) -> impl Iterator<Item = (Candidate, Option<f64>)> {
        let noise = self.evidence.noise();
        let reductions = self.space.reductions(&self.leader).into_iter();
        reductions.filter(|it| !self.evidence.is_ruled_out(it)).map(move |reduced| {
            let earned = self.evidence.gain(&self.leader, &reduced, noise);
            (reduced, earned.map(|it| (it.gain - PRICE_OF_A_LINE) / it.error))
        })
    }

    /// The leader without the line whose worth is least known.
    fn doubtful_line(&self) -> Option<Candidate> {
        let doubtful = self.margins().filter(|(_, margin)| margin.is_none_or(|it| it < 3.0));
        doubtful.map(|(reduced, _)| reduced).min_by_key(|reduced| self.evidence.trials(reduced))
    }

    fn drop_idle_lines(&mut self) {
        loop {
            let shortfalls = self.margins().filter_map(|(reduced, margin)| {
                // After few trials even a line that helps has a small margin.
                let needed = (0.4 * self.evidence.trials(&reduced) as f64).min(1.5);
                Some((reduced, needed - margin?))
            });
            match highest(shortfalls) {
                Some((reduced, 0.0..)) => self.leader = reduced,
                _ => break,
            }
        }
    }

    /// So that Ctrl-C has something to print, where that takes little of the budget.
    fn confirm_early(&mut self) -> Halting {
        const ROUNDS: u32 = FEWEST_ROUNDS as u32 + 1;
        let gain = self.evidence.gain(&self.leader, &self.start, self.evidence.noise());
        let is_clear = gain.is_some_and(|it| it.gain > 3.0 * it.error);
        if is_clear && self.round() * ROUNDS <= self.aim.budget / 6 {
            self.confirm(ROUNDS as usize, self.search_ends())?;
        }
        Ok(())
    }

    /// Measures the leader and the start in turn, and makes that the finding.
    fn confirm(&mut self, most_rounds: usize, until: Duration) -> Halting {
        let mut entries = vec![self.start.clone(), self.leader.clone()];
        entries.dedup();
        // With no winner there is only the start's own latency to learn.
        let most_rounds = if entries.len() == 1 { FEWEST_ROUNDS } else { most_rounds };
        let turns = turns::take(self.lab, &entries, most_rounds, until, &mut self.random);
        let mut series = Vec::new();
        for (entry, result) in entries.iter().zip(turns.results) {
            match result {
                Ok(timings) => series.push(timings),
                Err(Failure::TimedOut(_)) if *entry == self.start => {}
                Err(failure) => self.fail(entry, failure)?,
            }
        }
        if turns.rounds >= FEWEST_ROUNDS && series.len() == entries.len() {
            let cost = turns.round / entries.len() as u32;
            for (entry, timings) in entries.iter().zip(&series) {
                timings.iter().for_each(|timing| self.evidence.add(entry, timing, cost));
            }
            let verdict = self.judge(series);
            self.finding.has_unproven_leader = verdict.is_none() && entries.len() > 1;
            // A confirmation that was cut short does not overturn a whole one.
            if verdict.is_some() || !turns.was_interrupted {
                self.finding.winner = verdict;
            }
            self.finding.is_settled = true;
        } else if self.evidence.is_ruled_out(&entries[entries.len() - 1]) {
            self.finding.is_settled = true;
        }
        if turns.was_interrupted { Err(Failure::Interrupted) } else { Ok(()) }
    }

    /// `series` has the start's trials, and then the leader's unless it is the start.
    fn judge(&mut self, mut series: Vec<Vec<Timing>>) -> Option<Confirmed> {
        let p99s: Vec<_> = series.iter().map(|timings| latency_ms(timings, 0.99)).collect();
        self.finding.lowest_p99_ms = p99s.iter().copied().reduce(f64::min);
        let (tuned, start) = (series.pop()?, series.pop()?);
        let speedup = Speedup::of(&tuned, &start, self.aim.goal, CONFIDENCE)?;
        let keeps_bound = |p99: f64| self.aim.p99_ms.is_none_or(|bound| p99 <= bound);
        let wins = keeps_bound(p99s[1]) && (speedup.low > 1.0 || !keeps_bound(p99s[0]));
        wins.then(|| Confirmed { candidate: self.leader.clone(), speedup, start, tuned })
    }
}

fn highest(scored: impl Iterator<Item = (Candidate, f64)>) -> Option<(Candidate, f64)> {
    scored.max_by(|a, b| a.1.total_cmp(&b.1))
}

//! What the trials so far say about each candidate. A gain here is a difference of
//! [`Goal::score`]s, so 0.1 is about a tenth faster.

use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Aim;
use super::space::{Candidate, Step};
use crate::tools::measure::proto::Timing;
use crate::tools::measure::statistics::latency_ms;

/// How far two trials of one profile usually differ, until this machine has shown its own.
const USUAL_NOISE: f64 = 0.06;
/// A step's gain from one candidate carries over only in part to another.
const CARRIED_OVER: f64 = 0.6;

/// How often the candidates' levels and the rounds' paces are fitted to each other in turn.
const FITTINGS: usize = 6;

/// A trial's score is its candidate's level, plus its round's pace, plus noise.
pub struct Evidence {
    aim: Aim,
    /// `None` for a candidate that is ruled out.
    records: IndexMap<Candidate, Option<Record>, FxBuildHasher>,
    /// For each round, how much faster than usual the machine was.
    paces: Vec<f64>,
}

#[derive(Default)]
struct Record {
    /// Each with its round.
    scores: Vec<(usize, f64)>,
    level: f64,
    /// Kept only under a bound on latency.
    timings: Vec<Timing>,
    /// What its breaking that bound takes off its level.
    penalty: f64,
    /// Its share of each round's time, from the shortest.
    costs: Vec<Duration>,
}

/// A gain, and its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub gain: f64,
    pub error: f64,
}

impl Estimate {
    /// Weighs two independent estimates, each by how sure it is.
    pub fn and(self, other: Self) -> Self {
        let (own, others) = (self.error.powi(-2), other.error.powi(-2));
        let gain = (self.gain * own + other.gain * others) / (own + others);
        Self { gain, error: 1.0 / (own + others).sqrt() }
    }
}

impl Evidence {
    pub fn new(aim: Aim) -> Self {
        Self { aim, records: IndexMap::default(), paces: Vec::new() }
    }

    /// `cost` is the time of the round, for each trial in it.
    pub fn add_round<'a>(
        &mut self,
        trials: impl IntoIterator<Item = (&'a Candidate, &'a Timing)>,
        cost: Duration,
    ) {
        trials.into_iter().for_each(|(candidate, timing)| self.add(candidate, timing, cost));
        self.paces.push(0.0);
        (0..FITTINGS).for_each(|_| self.fit());
    }

    fn fit(&mut self) {
        // Each round starts with one made-up trial at the usual pace, so that a lucky leader does
        // not count wholly against the new candidates beside it.
        let mut rounds = vec![(0.0, 1.0); self.paces.len()];
        for record in self.records.values_mut().flatten() {
            let at_usual_pace =
                record.scores.iter().map(|&(round, score)| score - self.paces[round]);
            record.level = at_usual_pace.sum::<f64>() / record.scores.len() as f64;
            for &(round, score) in &record.scores {
                rounds[round] = (rounds[round].0 + score - record.level, rounds[round].1 + 1.0);
            }
        }
        self.paces = rounds.into_iter().map(|(sum, trials)| sum / trials).collect();
    }

    fn add(&mut self, candidate: &Candidate, timing: &Timing, cost: Duration) {
        let record = self.records.entry(candidate.clone()).or_insert(Some(Record::default()));
        let Some(record) = record else { return };
        record.scores.push((self.paces.len(), self.aim.goal.score(timing)));
        record.costs.insert(record.costs.partition_point(|&other| other < cost), cost);
        if let Some(bound) = self.aim.p99_ms {
            record.timings.push(timing.clone());
            // Steep, so that keeping the bound comes before any gain, and with no jump, so that
            // noise at the bound decides nothing. It starts early, to leave the winner a margin.
            record.penalty =
                20.0 * libm::log(latency_ms(&record.timings, 0.99) / bound / 0.95).max(0.0);
        }
    }

    pub fn rule_out(&mut self, candidate: &Candidate) {
        self.records.insert(candidate.clone(), None);
    }

    pub fn is_ruled_out(&self, candidate: &Candidate) -> bool {
        matches!(self.records.get(candidate), Some(None))
    }

    fn record(&self, candidate: &Candidate) -> Option<&Record> {
        self.records.get(candidate)?.as_ref()
    }

    pub fn measured(&self) -> impl Iterator<Item = &Candidate> {
        self.records.iter().filter(|(_, record)| record.is_some()).map(|(candidate, _)| candidate)
    }

    pub fn trials(&self, candidate: &Candidate) -> usize {
        self.record(candidate).map_or(0, |record| record.scores.len())
    }

    /// How much time one of its trials adds to a round.
    pub fn cost(&self, candidate: &Candidate) -> Duration {
        self.record(candidate).map_or(Duration::ZERO, |it| it.costs[it.costs.len() / 2])
    }

    /// The standard deviation of one candidate's scores.
    pub fn noise(&self) -> f64 {
        let records = || self.records.values().flatten();
        let errors = records().flat_map(|record| {
            record.scores.iter().map(|&(round, score)| score - record.level - self.paces[round])
        });
        let squares: f64 = errors.chain(self.paces.iter().copied()).map(|it| it.powi(2)).sum();
        let freedom: usize = records().map(|record| record.scores.len() - 1).sum();
        ((squares + 2.0 * USUAL_NOISE.powi(2)) / (freedom + 2) as f64).sqrt()
    }

    /// By their own trials alone.
    pub fn gain(&self, of: &Candidate, over: &Candidate, noise: f64) -> Option<Estimate> {
        let (of, over) = (self.record(of)?, self.record(over)?);
        let worth = |record: &Record| record.level - record.penalty;
        let weight = |record: &Record| 1.0 / record.scores.len() as f64;
        Some(Estimate {
            gain: worth(of) - worth(over),
            error: noise * (weight(of) + weight(over)).sqrt(),
        })
    }

    /// What to expect of a step before trying it: nothing, unless other candidates have taken it.
    pub fn expectation(&self, from: &Candidate, step: Step, noise: f64) -> Estimate {
        let unknown = Estimate { gain: 0.0, error: step.promise };
        let taken = self.measured().filter(|it| it.0[step.knob] == step.to);
        let pairs = taken.map(|after| (after, after.with(step.knob, from.0[step.knob])));
        let others = pairs.filter(|(_, before)| before != from);
        let seen = others.filter_map(|(after, before)| self.gain(after, &before, noise));
        let Some(seen) = seen.reduce(Estimate::and) else { return unknown };
        let elsewhere = unknown.and(seen);
        let new_here = step.promise * (1.0 - CARRIED_OVER);
        Estimate {
            gain: elsewhere.gain * CARRIED_OVER,
            error: libm::hypot(new_here, elsewhere.error * CARRIED_OVER),
        }
    }
}

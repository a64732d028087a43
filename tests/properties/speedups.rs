//! The interval of a speed-up, under the noise that real trials have.

use tfsession::internals::measure::statistics::{Goal, Speedup};

use crate::made_up_machines::{jitter, timing};

/// Each process has its own luck, and now and then meets another program that slows it by half.
fn compare(ratio: f64, rounds: usize, random: &mut fastrand::Rng) -> Speedup {
    let mut trials = |speed: f64| {
        let trial = |_| {
            let crowding = if random.f64() < 0.15 { 0.5 } else { 1.0 };
            timing(speed * crowding * (0.1 * jitter(random)).exp())
        };
        Vec::from_iter((0..rounds).map(trial))
    };
    Speedup::of(&trials(ratio), &trials(1.0), Goal::Throughput, 0.99).unwrap()
}

#[test]
fn equal_profiles_seldom_differ_however_few_the_rounds() {
    let random = &mut fastrand::Rng::with_seed(2027);
    for rounds in [3, 5, 7, 15, 40] {
        let claims = (0..500).filter(|_| compare(1.0, rounds, random).is_a_difference()).count();
        assert!(claims <= 10, "{claims} of 500, in {rounds} rounds");
    }
}

#[test]
fn a_real_gain_is_seen_and_lies_in_its_interval() {
    let random = &mut fastrand::Rng::with_seed(2027);
    let is_right = |it: Speedup| it.low > 1.0 && (it.low..it.high).contains(&1.5);
    assert!((0..200).filter(|_| is_right(compare(1.5, 30, random))).count() >= 190);
}

#[test]
fn the_interval_is_students() {
    // SciPy's `ttest_1samp(log([2, 3, 4]), 0).confidence_interval()`, raised again.
    let found =
        Speedup::of(&[2.0, 3.0, 4.0].map(timing), &[1.0; 3].map(timing), Goal::Throughput, 0.95);
    let Speedup { ratio, low, high } = found.unwrap();
    assert_eq!(format!("{ratio:.3} {low:.3} {high:.3}"), "2.884 1.214 6.851");
    assert_eq!(
        Speedup::of(&[timing(2.0), timing(2.0)], &[timing(1.0), timing(1.0)], Goal::Latency, 0.95),
        None
    );
}

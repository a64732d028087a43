//! Seeded property tests of the library.

mod invariants;
mod made_up_machines;
mod mutations;
mod speedups;
mod toml_oracle;
mod tuning;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

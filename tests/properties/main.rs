//! Seeded property tests of the library.

mod invariants;
mod mutations;
mod toml_oracle;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

//! The rules, one to a file or table row, each named for the mistake.

mod computed_zero;
mod fell_back_to_cpu;
mod model;
pub mod not_carried;
pub mod serving_overwrites;
mod too_new;
pub mod unused_variable;

use super::Rule;

static RULES: &[&[Rule]] = &[
    &[
        computed_zero::RULE,
        fell_back_to_cpu::RULE,
        too_new::RULE,
        unused_variable::RULE,
        not_carried::RULE,
        serving_overwrites::RULE,
    ],
    model::RULES,
];

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().flatten()
}

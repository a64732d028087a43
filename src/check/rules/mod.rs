//! The rules, one to a file or table row, each named for the mistake.

mod computed_zero;
mod fell_back_to_cpu;
mod too_new;
pub mod unused_variable;

use super::Rule;

static RULES: &[&[Rule]] =
    &[&[computed_zero::RULE, fell_back_to_cpu::RULE, too_new::RULE, unused_variable::RULE]];

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().flatten()
}

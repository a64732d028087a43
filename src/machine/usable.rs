//! Which of CUDA's GPUs TensorFlow can use, as seen in 2.22.1.

use std::fmt;

use super::{Access, Capability, Gpu};

pub const MIN_MULTIPROCESSORS: &str = "TF_MIN_GPU_MULTIPROCESSOR_COUNT";
/// TensorFlow skips a GPU with fewer, unless none that it is given has more.
pub const ENOUGH_MULTIPROCESSORS: u32 = 8;
const OLDEST: Capability = Capability { major: 3, minor: 5 };

/// Why `gpus` leaves a GPU out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    TooSmall { has: u32, least: u32 },
    TooOld,
    Closed(Access),
}

/// TensorFlow passes over a value of [`MIN_MULTIPROCESSORS`] that is not a count.
pub fn threshold(text: &str) -> Option<u32> {
    text.trim().parse().ok()
}

/// Why TensorFlow would skip a GPU, were it given those `listed`. `least` is the threshold, where
/// one is set.
pub fn skipped(gpu: &Gpu, listed: &[&Gpu], least: Option<u32>) -> Option<Obstacle> {
    too_old_or_small(gpu, listed.iter().copied(), least)
}

fn too_old_or_small<'a>(
    gpu: &Gpu,
    rivals: impl Iterator<Item = &'a Gpu>,
    least: Option<u32>,
) -> Option<Obstacle> {
    if gpu.compute < OLDEST {
        return Some(Obstacle::TooOld);
    }
    let has = gpu.multiprocessors.filter(|&has| has < least.unwrap_or(ENOUGH_MULTIPROCESSORS))?;
    let sizes = rivals.map(|rival| rival.multiprocessors.unwrap_or(ENOUGH_MULTIPROCESSORS));
    let least = least.or_else(|| sizes.max().min(Some(ENOUGH_MULTIPROCESSORS)))?;
    (has < least).then_some(Obstacle::TooSmall { has, least })
}

/// The ordinal of the first GPU that TensorFlow skips when it is given them all. `tf.config`
/// numbers the GPUs that are left, and then takes those numbers for CUDA's, so it reaches the
/// wrong card for every later one.
pub fn first_skipped(all: &[Gpu], least: Option<u32>) -> Option<usize> {
    all.iter().position(|gpu| too_old_or_small(gpu, all.iter(), least).is_some())
}

/// Why `gpus` leaves out one of `all`.
pub fn left_out(gpu: &Gpu, all: &[Gpu], least: Option<u32>) -> Option<Obstacle> {
    match gpu.access {
        Access::Open | Access::Exclusive => lasting(gpu, all, least),
        closed => Some(Obstacle::Closed(closed)),
    }
}

/// The GPUs that ranks divide. One that is taken stays in, since another rank may have taken it,
/// and each rank must count the same ones.
pub fn to_divide(all: &[Gpu], least: Option<u32>) -> Vec<&Gpu> {
    all.iter().filter(|gpu| lasting(gpu, all, least).is_none()).collect()
}

/// An obstacle that does not pass when another process ends.
fn lasting(gpu: &Gpu, all: &[Gpu], least: Option<u32>) -> Option<Obstacle> {
    let is_shut = |gpu: &Gpu| matches!(gpu.access, Access::Prohibited | Access::Failing);
    if is_shut(gpu) {
        return Some(Obstacle::Closed(gpu.access));
    }
    too_old_or_small(gpu, all.iter().filter(|it| !is_shut(it) && it.compute >= OLDEST), least)
}

/// Why a session that is given just those `listed` would not get this one.
pub fn refused(gpu: &Gpu, listed: &[&Gpu], least: Option<u32>) -> Option<Obstacle> {
    match gpu.access {
        Access::Open | Access::Exclusive | Access::MaybeTaken => skipped(gpu, listed, least),
        closed => Some(Obstacle::Closed(closed)),
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooSmall { has, least } => {
                write!(f, "it has {has} multiprocessors, and TensorFlow skips those below {least}")
            }
            Self::TooOld => write!(f, "TensorFlow skips a compute capability below {OLDEST}"),
            Self::Closed(Access::Prohibited) => f.write_str("its compute mode prohibits contexts"),
            Self::Closed(Access::Failing) => f.write_str("the driver cannot read it"),
            Self::Closed(Access::Taken) => {
                f.write_str("its compute mode is exclusive, and another process has it")
            }
            Self::Closed(_) => f.write_str(
                "its compute mode is exclusive, and the driver does not say whether it is taken",
            ),
        }
    }
}

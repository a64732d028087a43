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
    let size = |gpu: &&Gpu| gpu.multiprocessors.unwrap_or(ENOUGH_MULTIPROCESSORS);
    let largest = listed.iter().map(size).max().unwrap_or_default();
    let least = least.unwrap_or(largest.min(ENOUGH_MULTIPROCESSORS));
    match gpu.multiprocessors {
        _ if gpu.compute < OLDEST => Some(Obstacle::TooOld),
        Some(has) if has < least => Some(Obstacle::TooSmall { has, least }),
        _ => None,
    }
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
    // Only a GPU whose size is known can be too small, so most need no look at the others.
    let rivals = all.iter().filter(|it| !is_shut(it) && it.compute >= OLDEST);
    let rivals = gpu.multiprocessors.map(|_| Vec::from_iter(rivals)).unwrap_or_default();
    skipped(gpu, &rivals, least)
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

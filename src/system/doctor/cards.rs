//! Which of the GPUs that CUDA shows TensorFlow cannot use.

use super::Finding;
use crate::base::Code;
use crate::machine::usable::{self, MIN_MULTIPROCESSORS, Obstacle};
use crate::machine::{Capability, Gpu};
use crate::system::hardware::nvidia::Survey;
use crate::tensorflow::variables::MASK;

/// A finding for each GPU that TensorFlow cannot use. They are problems if that is all of them.
/// `oldest` is the oldest GPU that the wheel has kernels for.
pub fn examine(survey: &Survey, least: Option<u32>, oldest: Option<Capability>) -> Vec<Finding> {
    let finding = |gpu: &Gpu| {
        let (code, why, next) = match usable::left_out(gpu, &survey.gpus, least) {
            Some(small @ Obstacle::TooSmall { has, .. }) => {
                let next = format!("set {MIN_MULTIPROCESSORS} to {has} to use it");
                (Code::GpuTooSmall, small.to_string(), next)
            }
            Some(Obstacle::TooOld) => {
                (Code::GpuUnusable, Obstacle::TooOld.to_string(), "use a newer GPU".to_owned())
            }
            Some(closed) => {
                let next = "`nvidia-smi` shows its compute mode and its processes";
                (Code::GpuUnusable, closed.to_string(), next.to_owned())
            }
            None => {
                let oldest = oldest.filter(|&oldest| gpu.compute < oldest)?;
                let why = format!("the wheel has kernels from compute capability {oldest} only");
                (Code::GpuUnusable, why, "use an older TensorFlow".to_owned())
            }
        };
        Some(Finding::problem(code, format!("{gpu}: {why}"), next))
    };
    let mut findings: Vec<_> = survey.gpus.iter().filter_map(finding).collect();
    if findings.len() < survey.gpus.len() {
        findings = findings.into_iter().map(Finding::softened).collect();
    }
    let dead = |fault| Finding::note(Code::GpuUnusable, fault, "look for `NVRM` in `dmesg`");
    findings.extend(shifted(&survey.gpus, least));
    findings.into_iter().chain(survey.faults.iter().map(dead)).collect()
}

fn shifted(all: &[Gpu], least: Option<u32>) -> Option<Finding> {
    let (skipped, later) = all[usable::first_skipped(all, least)?..].split_first()?;
    later.iter().find(|gpu| usable::left_out(gpu, all, least).is_none())?;
    Some(Finding::note(
        Code::GpuTooSmall,
        format!("Keras and eager code will take {skipped}, for the GPU after it"),
        format!("leave it out of {MASK}, as `tfsession exec` does for `devices = gpus`"),
    ))
}

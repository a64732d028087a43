//! Checks each step from the card to TensorFlow: hardware, driver, mask and TensorFlow's filter.

use std::path::Path;

use super::python::entries;
use super::{Finding, Toolkit, cards};
use crate::base::Code;
use crate::base::words::{count, list};
use crate::machine::{Capability, Machine};
use crate::system::hardware::LiveMachine;
use crate::system::hardware::nvidia::{Card, Driver, Mask, ORDER, Survey, Visibility, cuda};
use crate::tensorflow::variables::MASK;

pub struct Evidence {
    cards_on_bus: usize,
    visibility: Visibility,
    survey: Result<Survey, String>,
    /// Other commands ask CUDA only where NVML cannot answer, but CUDA can fail while NVML works.
    cuda: Result<cuda::Answer, String>,
    min_multiprocessors: Option<u32>,
    /// The oldest GPU that the wheel has kernels for.
    oldest: Option<Capability>,
}

impl Evidence {
    pub fn gather(oldest: Option<Capability>) -> Self {
        let (visibility, machine) = (Visibility::from_environment(), LiveMachine::default());
        Self {
            cards_on_bus: cards_on_bus(Path::new("/sys/bus/pci/devices")),
            survey: machine.survey().cloned().map_err(str::to_owned),
            cuda: cuda::read(),
            min_multiprocessors: machine.least_multiprocessors(),
            oldest,
            visibility,
        }
    }
}

/// NVIDIA's display controllers, which the bus shows with or without a driver.
fn cards_on_bus(bus: &Path) -> usize {
    let starts = |file: &Path, start| std::fs::read(file).is_ok_and(|text| text.starts_with(start));
    let is_card =
        |it: &Path| starts(&it.join("vendor"), b"0x10de") && starts(&it.join("class"), b"0x03");
    entries(bus).iter().filter(|device| is_card(device)).count()
}

pub fn examine(evidence: &Evidence, toolkit: &Toolkit) -> Vec<Finding> {
    let (survey, cuda) = match (&evidence.survey, &evidence.cuda) {
        (Ok(Survey { driver: Driver::NotInstalled, .. }), _) => {
            return vec![not_installed(evidence.cards_on_bus, toolkit)];
        }
        (Ok(Survey { driver: Driver::NotLoaded, .. }), _) => {
            let absent = (evidence.cards_on_bus == 0).then(|| no_gpu("none is on the PCI bus"));
            return absent.into_iter().chain([not_loaded()]).collect();
        }
        (Err(failure), _) | (_, Err(failure)) => return vec![failing(failure)],
        (Ok(survey), Ok(cuda)) => (survey, cuda),
    };
    let (version @ (major, minor), devices) = match cuda {
        cuda::Answer::NoLibrary(reason) => return vec![no_cuda_driver(reason)],
        cuda::Answer::Devices { version, devices } => (*version, devices),
    };
    let driver = match &survey.driver {
        Driver::Running { version: Some(version) } => format!("driver {version}"),
        _ => "the driver".to_owned(),
    };
    let runs = format!("{driver} runs CUDA up to {major}.{minor}");
    let mut findings = vec![match version < toolkit.cuda {
        true => Finding::problem(
            Code::DriverTooOld,
            format!("{runs}, and this release needs {}", toolkit.name()),
            format!("install driver {} or later, or use an older TensorFlow", toolkit.driver),
        ),
        false => Finding::ok(Code::Driver, runs),
    }];
    if devices.is_empty() {
        findings.push(none_shown(&survey.cards, evidence));
    } else {
        let names = list(devices.iter().map(|device| &device.name), "and");
        findings.push(Finding::ok(
            Code::Gpus,
            format!("CUDA shows {}: {names}", count(devices.len(), "GPU")),
        ));
        findings.extend(partly_hidden(survey, &evidence.visibility));
        findings.extend(cards::examine(survey, evidence.min_multiprocessors, evidence.oldest));
    }
    findings
}

fn no_gpu(evidence: &str) -> Finding {
    Finding::problem(
        Code::NoGpu,
        format!("no NVIDIA GPU: {evidence}"),
        "if there should be one, ask the scheduler or container runtime for it (`--gpus`); \
         otherwise use `devices = \"cpu\"`",
    )
}

fn not_installed(cards_on_bus: usize, toolkit: &Toolkit) -> Finding {
    if cards_on_bus == 0 {
        return no_gpu("none is on the PCI bus, and no driver is installed");
    }
    Finding::problem(
        Code::NoDriver,
        format!(
            "the PCI bus has {}, but no driver is installed",
            count(cards_on_bus, "NVIDIA GPU")
        ),
        format!(
            "install driver {} or later; in a container, start it with `--gpus all` instead",
            toolkit.driver
        ),
    )
}

fn not_loaded() -> Finding {
    Finding::problem(
        Code::DriverNotLoaded,
        "the driver's libraries are installed, but its kernel module is not loaded",
        "run `sudo modprobe nvidia`; if that fails, rebuild the module for this kernel, or sign it \
         for Secure Boot",
    )
}

fn failing(failure: &str) -> Finding {
    Finding::problem(
        Code::DriverFailing,
        failure,
        "reboot if the driver was just upgraded; otherwise look for `NVRM` in `dmesg`",
    )
}

fn no_cuda_driver(reason: &str) -> Finding {
    Finding::problem(
        Code::NoCudaDriver,
        format!("nvidia-smi would work, but the driver's CUDA library does not load: {reason}"),
        "install the driver's compute package and keep `stubs` folders off LD_LIBRARY_PATH; in a \
         container, add `compute` to NVIDIA_DRIVER_CAPABILITIES",
    )
}

fn none_shown(cards: &[Card], evidence: &Evidence) -> Finding {
    let visibility = &evidence.visibility;
    if let Some(order) = visibility.order.as_ref().filter(|_| !visibility.has_valid_order()) {
        return Finding::problem(
            Code::BadDeviceOrder,
            format!("{ORDER}={order:?} keeps CUDA from starting"),
            "set it to exactly `PCI_BUS_ID` or `FASTEST_FIRST`, or unset it",
        );
    }
    if !cards.is_empty() && cards.iter().all(|card| card.slices.as_ref().is_some_and(Vec::is_empty))
    {
        return Finding::problem(
            Code::NoMigSlices,
            "MIG mode is on, but no slice has been made",
            "make slices with `nvidia-smi mig -cgi PROFILE -C`, or turn MIG mode off",
        );
    }
    match &visibility.mask {
        Some(mask) if cards.len() + evidence.cards_on_bus > 0 => {
            let uuids: Vec<_> = cards.iter().filter_map(|card| card.uuid.as_deref()).collect();
            let fault = match visibility.apply(&uuids) {
                Mask::Repeats => "names a GPU twice, and so hides them all",
                _ => "hides every GPU",
            };
            Finding::problem(
                Code::AllGpusHidden,
                format!("{MASK}={mask:?} {fault}"),
                "unset it, or set it to numbers from 0 or to UUIDs, each once: `0,1`",
            )
        }
        _ if cards.is_empty() => no_gpu("the driver runs, but offers this process none"),
        _ => failing(&format!("NVML lists {}, but CUDA shows none", count(cards.len(), "GPU"))),
    }
}

fn partly_hidden(survey: &Survey, visibility: &Visibility) -> Option<Finding> {
    let (mask, hidden) = (visibility.mask.as_ref()?, survey.hidden().len());
    let message = format!("{MASK}={mask:?} hides {}", count(hidden, "GPU"));
    (hidden > 0)
        .then(|| Finding::note(Code::SomeGpusHidden, message, "`tfsession devices` shows which"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensorflow::schema::Release;

    fn codes(driver: Driver, cards_on_bus: usize) -> Vec<&'static str> {
        let evidence = Evidence {
            cards_on_bus,
            visibility: Visibility::default(),
            survey: Ok(Survey::without(driver)),
            cuda: Ok(cuda::Answer::NoLibrary(String::new())),
            min_multiprocessors: None,
            oldest: None,
        };
        examine(&evidence, Toolkit::of(Release::NEWEST)).iter().map(|it| it.code.name()).collect()
    }

    #[test]
    fn the_bus_tells_a_missing_gpu_from_a_missing_driver() {
        assert_eq!(codes(Driver::NotInstalled, 0), ["no-gpu"]);
        assert_eq!(codes(Driver::NotInstalled, 2), ["no-driver"]);
        assert_eq!(codes(Driver::NotLoaded, 0), ["no-gpu", "driver-not-loaded"]);
        assert_eq!(codes(Driver::NotLoaded, 2), ["driver-not-loaded"]);
    }

    #[test]
    fn only_nvidias_display_controllers_are_cards() {
        let bus = tempfile::tempdir().unwrap();
        for (name, vendor, class) in [
            ("desktop", "0x10de", "0x030000"),
            ("datacentre", "0x10de", "0x030200"),
            ("audio", "0x10de", "0x040300"),
            ("intel", "0x8086", "0x030000"),
        ] {
            let device = bus.path().join(name);
            std::fs::create_dir(&device).unwrap();
            std::fs::write(device.join("vendor"), vendor).unwrap();
            std::fs::write(device.join("class"), class).unwrap();
        }
        assert_eq!(cards_on_bus(bus.path()), 2);
    }
}

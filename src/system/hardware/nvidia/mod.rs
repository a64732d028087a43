//! NVIDIA GPUs as CUDA will show them.
//!
//! NVML answers in a tenth of the CUDA driver's time, but ignores `CUDA_VISIBLE_DEVICES` and
//! lists by PCI address. So NVML is asked first, and CUDA only where the answer would otherwise
//! be a guess. Neither creates a CUDA context.

pub mod cuda;
mod nvml;
mod order;
mod visibility;

use std::path::{Path, PathBuf};

pub use visibility::{Mask, ORDER, Visibility};

use crate::base::Bytes;
use crate::machine::{Capability, Gpu};

/// A physical GPU, as NVML and nvidia-smi show it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// nvidia-smi's number.
    pub number: u32,
    pub name: Option<String>,
    pub uuid: Option<String>,
    pub pci: Option<String>,
    /// What CUDA will report, where NVML can tell.
    pub memory: Option<Bytes>,
    pub free: Option<Bytes>,
    pub compute: Option<Capability>,
    pub utilization: Option<f64>,
    /// The highest clocks of its multiprocessors and its memory, read only beside other cards.
    pub clocks: Option<(u32, u32)>,
    pub mode: Mode,
    pub users: Option<Vec<User>>,
    /// Whether NVML failed a call or gave a strange answer, and so is not to be trusted alone.
    pub is_odd: bool,
    /// `Some` in MIG mode, even before any slice is made.
    pub slices: Option<Vec<Slice>>,
}

/// CUDA's compute mode.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Shared,
    Exclusive,
    Prohibited,
}

/// A process with a context on a GPU.
#[derive(Clone, Debug, PartialEq)]
pub struct User {
    pub id: u32,
    pub memory: Option<Bytes>,
}

/// A MIG compute instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// nvidia-smi's number for it within its card.
    pub number: u32,
    pub name: Option<String>,
    pub uuid: Option<String>,
    pub memory: Option<Bytes>,
    pub free: Option<Bytes>,
    pub users: Option<Vec<User>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    /// Neither NVML's library nor CUDA's can be loaded.
    NotInstalled,
    /// The libraries are there, but the kernel module is not loaded.
    NotLoaded,
    /// The version is known only where NVML loads.
    Running { version: Option<String> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    pub driver: Driver,
    /// Every card that this process may open, whatever the mask says.
    pub cards: Vec<Card>,
    /// What CUDA shows, in its order.
    pub gpus: Vec<Gpu>,
    /// What went wrong with each card that NVML counts but cannot read.
    pub faults: Vec<String>,
}

impl Survey {
    /// The cards and slices that CUDA does not show.
    pub fn hidden(&self) -> Vec<(&Card, Option<&Slice>)> {
        let mut hidden = Vec::new();
        for card in &self.cards {
            let shown: Vec<&Gpu> = self.gpus.iter().filter(|gpu| card.holds(gpu)).collect();
            match card.slices.as_deref() {
                None | Some([]) => hidden.extend(shown.is_empty().then_some((card, None))),
                // An old driver does not say which of the slices it shows.
                Some(_) if shown.iter().any(|gpu| gpu.uuid.is_none()) => {}
                Some(slices) => {
                    let is_shown = |it: &Slice| shown.iter().any(|gpu| same(&it.uuid, &gpu.uuid));
                    hidden.extend(
                        slices.iter().filter(|it| !is_shown(it)).map(|it| (card, Some(it))),
                    );
                }
            }
        }
        hidden
    }

    /// The processes on a GPU, where the driver lists them.
    pub fn users(&self, gpu: &Gpu) -> Option<&[User]> {
        let card = self.cards.iter().find(|card| card.holds(gpu))?;
        card.slice(gpu).map_or(&card.users, |slice| &slice.users).as_deref()
    }

    pub fn without(driver: Driver) -> Self {
        Self { driver, cards: Vec::new(), gpus: Vec::new(), faults: Vec::new() }
    }
}

impl Card {
    /// Whether a GPU is this card or a slice of it.
    pub fn holds(&self, gpu: &Gpu) -> bool {
        same(&self.uuid, &gpu.uuid) || self.slice(gpu).is_some() || same(&self.pci, &gpu.pci)
    }

    pub fn slice(&self, gpu: &Gpu) -> Option<&Slice> {
        self.slices.iter().flatten().find(|slice| same(&slice.uuid, &gpu.uuid))
    }
}

/// False where either is unknown.
fn same(a: &Option<String>, b: &Option<String>) -> bool {
    a.is_some() && a == b
}

/// `host_free` gives the host's available memory, which is all that an integrated GPU has.
pub fn survey(
    visibility: &Visibility,
    host_free: impl Fn() -> Option<Bytes>,
) -> Result<Survey, String> {
    let join = |devices, cards: &[Card]| order::join(devices, cards, visibility, &host_free);
    let mut survey = match nvml::read() {
        Ok(nvml::Answer::Cards { version, cards, complete, faults }) => {
            let gpus = match complete.then(|| order::predict(&cards, visibility)).flatten() {
                Some(gpus) => gpus,
                None => join(cuda::read()?.devices(), &cards),
            };
            if let (Some(fault), [], None) = (faults.first(), &gpus[..], &visibility.mask) {
                return Err(fault.clone());
            }
            Survey { driver: Driver::Running { version }, cards, gpus, faults }
        }
        // CUDA can work without NVML: in a container with only the `compute` capability, on a
        // Jetson board, or with the toolkit's stub of NVML on the path.
        nvml => match (nvml, cuda::read()) {
            (_, Ok(cuda::Answer::Devices { devices, .. })) if !devices.is_empty() => {
                Survey { gpus: join(devices, &[]), ..Survey::without(RUNNING) }
            }
            (Ok(nvml::Answer::NotLoaded), _) => Survey::without(Driver::NotLoaded),
            (Err(failure), _) | (_, Err(failure)) => return Err(failure),
            (_, Ok(cuda::Answer::NoLibrary(_))) => Survey::without(Driver::NotInstalled),
            (_, Ok(cuda::Answer::Devices { .. })) => Survey::without(RUNNING),
        },
    };
    survey.gpus.iter_mut().for_each(|gpu| gpu.numa_node = gpu.pci.as_deref().and_then(numa_node));
    Ok(survey)
}

const RUNNING: Driver = Driver::Running { version: None };

/// The kernel writes -1 where it does not know.
fn numa_node(pci: &str) -> Option<u32> {
    let file = Path::new("/sys/bus/pci/devices").join(pci).join("numa_node");
    std::fs::read_to_string(file).ok()?.trim().parse().ok()
}

/// An address as Linux and machine files spell it: `0000:3b:00.0`. NVML pads the domain to eight
/// digits, and both drivers use capitals.
fn pci_address(text: &str) -> Option<String> {
    let (domain, rest) = text.split_once(':')?;
    Some(format!("{:04x}:{}", u32::from_str_radix(domain, 16).ok()?, rest.to_lowercase()))
}

/// Whether there is any sign of a driver, found without loading one.
pub fn may_be_installed() -> bool {
    /// The kernel module, the tool that loads it on demand, WSL's GPU and Jetson's.
    const SIGNS: [&str; 5] = [
        "/dev/nvidiactl",
        "/proc/driver/nvidia",
        "/usr/bin/nvidia-modprobe",
        "/dev/dxg",
        "/dev/nvmap",
    ];
    if !cfg!(target_os = "linux") {
        return cfg!(windows);
    }
    // A library on the search path may stand in for the driver, as remote GPUs' libraries do.
    let holds_driver =
        |folder: &PathBuf| [cuda::LIBRARY, nvml::LIBRARY].iter().any(|it| folder.join(it).exists());
    SIGNS.iter().any(|sign| Path::new(sign).exists()) || library_path().iter().any(holds_driver)
}

/// The folders that the loader searches before the system's.
pub fn library_path() -> Vec<PathBuf> {
    std::env::var_os("LD_LIBRARY_PATH").iter().flat_map(std::env::split_paths).collect()
}

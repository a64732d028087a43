//! Reads the cards from NVML, which is loaded at run time.

use nvml_wrapper::enum_wrappers::device::{Clock, ComputeMode};
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper::struct_wrappers::device::ProcessInfo;
use nvml_wrapper::{Device, Nvml};

use super::{Card, Mode, Slice, User, pci_address};
use crate::base::Bytes;
use crate::machine::Capability;

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

pub enum Answer {
    NoLibrary,
    NotLoaded,
    Cards {
        version: Option<String>,
        cards: Vec<Card>,
        /// False if there are more, which are dead or which this process may not open.
        complete: bool,
        /// What went wrong with each dead one.
        faults: Vec<String>,
    },
}

pub fn read() -> Result<Answer, String> {
    let nvml = match Nvml::builder().lib_path(LIBRARY.as_ref()).init() {
        Ok(nvml) => nvml,
        Err(NvmlError::LibloadingError(_)) => return Ok(Answer::NoLibrary),
        Err(NvmlError::DriverNotLoaded) => return Ok(Answer::NotLoaded),
        Err(NvmlError::LibRmVersionMismatch) => {
            return Err("NVML cannot start: the driver's libraries and its kernel module are of \
                        different versions"
                .to_owned());
        }
        Err(error) => return Err(format!("NVML cannot start: {error}")),
    };
    let count = nvml.device_count().map_err(|error| format!("NVML cannot count GPUs: {error}"))?;
    let (mut cards, mut faults) = (Vec::new(), Vec::new());
    for number in 0..count {
        match nvml.device_by_index(number) {
            Ok(device) => cards.push(card(number, &device, count > 1)),
            // A scheduler keeps a job from other jobs' cards.
            Err(NvmlError::NoPermission | NvmlError::OperatingSystem) => {}
            Err(error) => faults.push(format!("NVML cannot read GPU {number}: {error}")),
        }
    }
    let complete = cards.len() == count as usize;
    Ok(Answer::Cards { version: nvml.sys_driver_version().ok(), cards, complete, faults })
}

/// A call that fails leaves its fact unknown, and CUDA is then asked.
fn card(number: u32, device: &Device, has_rivals: bool) -> Card {
    // Before the memory, so that what is allocated between the two calls is not missed.
    let users = users(device);
    let (memory, free) = memory(device);
    let (name, uuid) = (device.name().ok().filter(|it| !it.is_empty()), device.uuid().ok());
    let is_whole = |uuid: &String| uuid.starts_with("GPU-");
    let mig = offered(device.mig_mode());
    let mode = offered(device.compute_mode()).map(|mode| match mode {
        None | Some(ComputeMode::Default) => Mode::Shared,
        Some(ComputeMode::Prohibited) => Mode::Prohibited,
        Some(_) => Mode::Exclusive,
    });
    let compute = device.cuda_compute_capability().ok().filter(|it| it.major > 0);
    let clock = |clock| has_rivals.then(|| device.max_clock_info(clock).ok()).flatten();
    Card {
        number,
        is_odd: name.is_none() || !uuid.iter().all(is_whole) || mig.is_err() || mode.is_err(),
        name,
        // Jetson's has no prefix, though CUDA wants one.
        uuid: uuid.map(|uuid| if is_whole(&uuid) { uuid } else { format!("GPU-{uuid}") }),
        pci: device.pci_info().ok().and_then(|pci| pci_address(&pci.bus_id)),
        memory,
        free,
        compute: compute.map(|it| Capability { major: it.major as u32, minor: it.minor as u32 }),
        // Sleeping laptop GPUs fail this one call in assorted ways, and still compute.
        utilization: device.utilization_rates().ok().map(|rates| f64::from(rates.gpu) / 100.0),
        clocks: clock(Clock::SM).zip(clock(Clock::Memory)),
        mode: mode.unwrap_or_default(),
        users,
        slices: mig.is_ok_and(|it| it.is_some_and(|it| it.current == 1)).then(|| slices(device)),
    }
}

/// The count is the most that the card could hold, so some slots are empty.
fn slices(card: &Device) -> Vec<Slice> {
    let slice = |number| {
        let device = card.mig_device_by_index(number).ok()?;
        let (users, (memory, free)) = (users(&device), memory(&device));
        Some(Slice {
            number,
            name: device.name().ok(),
            uuid: device.uuid().ok(),
            memory,
            free,
            users,
        })
    };
    (0..card.mig_device_count().unwrap_or(0)).filter_map(slice).collect()
}

fn users(device: &Device) -> Option<Vec<User>> {
    let user = |process: ProcessInfo| User {
        id: process.pid,
        memory: match process.used_gpu_memory {
            UsedGpuMemory::Used(bytes) => Some(Bytes(bytes)),
            UsedGpuMemory::Unavailable => None,
        },
    };
    Some(device.running_compute_processes().ok()?.into_iter().map(user).collect())
}

/// CUDA's total, and the free memory. Drivers before 510 do not say how much they reserve, so
/// they give no total, and WSL's 516 has the newer call but fails it.
fn memory(device: &Device) -> (Option<Bytes>, Option<Bytes>) {
    match device.memory_info() {
        Ok(info) if info.total > info.reserved => {
            (Some(Bytes(info.total - info.reserved)), Some(Bytes(info.free)))
        }
        _ => (None, free_memory_v1(device).ok().flatten()),
    }
}

/// nvml-wrapper wraps only the second version of this call.
fn free_memory_v1(device: &Device) -> Result<Option<Bytes>, NvmlError> {
    let call = nvml_sym(device.nvml().lib().nvmlDeviceGetMemoryInfo.as_ref())?;
    // SAFETY: `nvmlMemory_t` is three integers, and the handle lives as long as `device`.
    unsafe {
        let mut info = std::mem::zeroed();
        nvml_try(call(device.handle(), &raw mut info))?;
        Ok((info.total > 0).then_some(Bytes(info.free)))
    }
}

/// `None` for a fact that this card, driver or user does not have, as opposed to a failure.
fn offered<T>(result: Result<T, NvmlError>) -> Result<Option<T>, NvmlError> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(
            NvmlError::NotSupported
            | NvmlError::NoPermission
            | NvmlError::NotFound
            | NvmlError::FunctionNotFound
            | NvmlError::FailedToLoadSymbol(_),
        ) => Ok(None),
        Err(error) => Err(error),
    }
}

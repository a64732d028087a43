//! Reads the cards from NVML, which is loaded at run time.

use nvml_wrapper::error::{NvmlError, nvml_sym, nvml_try};
use nvml_wrapper::{Device, Nvml};

use super::{Card, Slice, pci_address};
use crate::base::Bytes;
use crate::machine::Capability;

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

pub enum Answer {
    NoLibrary,
    NotLoaded,
    Cards {
        version: Option<String>,
        cards: Vec<Card>,
        /// False if there are more, which this process may not open.
        complete: bool,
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
    let mut cards = Vec::new();
    for number in 0..count {
        match nvml.device_by_index(number).and_then(|device| card(number, &device)) {
            Ok(card) => cards.push(card),
            // A scheduler keeps a job from other jobs' cards.
            Err(NvmlError::NoPermission | NvmlError::OperatingSystem) => {}
            Err(error) => return Err(format!("NVML cannot read GPU {number}: {error}")),
        }
    }
    let complete = cards.len() == count as usize;
    Ok(Answer::Cards { version: nvml.sys_driver_version().ok(), cards, complete })
}

fn card(number: u32, device: &Device) -> Result<Card, NvmlError> {
    let (memory, free) = memory(device)?;
    let compute = offered(device.cuda_compute_capability())?;
    let in_mig_mode = offered(device.mig_mode())?.is_some_and(|mode| mode.current == 1);
    Ok(Card {
        number,
        name: device.name()?,
        uuid: offered(device.uuid())?,
        pci: offered(device.pci_info())?.and_then(|pci| pci_address(&pci.bus_id)),
        memory,
        free,
        compute: compute.map(|it| Capability { major: it.major as u32, minor: it.minor as u32 }),
        // Sleeping laptop GPUs fail this one call in assorted ways, and still compute.
        utilization: device.utilization_rates().ok().map(|rates| f64::from(rates.gpu) / 100.0),
        slices: in_mig_mode.then(|| slices(device)).transpose()?,
    })
}

/// The count is the most that the card could hold, so some slots are empty.
fn slices(card: &Device) -> Result<Vec<Slice>, NvmlError> {
    let mut slices = Vec::new();
    for number in 0..offered(card.mig_device_count())?.unwrap_or(0) {
        if let Some(device) = offered(card.mig_device_by_index(number))? {
            let (memory, free) = memory(&device)?;
            let (name, uuid) = (offered(device.name())?, offered(device.uuid())?);
            slices.push(Slice { number, name, uuid, memory, free });
        }
    }
    Ok(slices)
}

/// CUDA's total, and the free memory. Drivers before 510 do not say how much they reserve, so
/// they give no total.
fn memory(device: &Device) -> Result<(Option<Bytes>, Option<Bytes>), NvmlError> {
    Ok(match offered(device.memory_info())? {
        Some(info) => (info.total.checked_sub(info.reserved).map(Bytes), Some(Bytes(info.free))),
        None => (None, offered(free_memory_v1(device))?),
    })
}

/// nvml-wrapper wraps only the second version of this call.
fn free_memory_v1(device: &Device) -> Result<Bytes, NvmlError> {
    let call = nvml_sym(device.nvml().lib().nvmlDeviceGetMemoryInfo.as_ref())?;
    // SAFETY: `nvmlMemory_t` is three integers, and the handle lives as long as `device`.
    unsafe {
        let mut info = std::mem::zeroed();
        nvml_try(call(device.handle(), &raw mut info))?;
        Ok(Bytes(info.free))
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

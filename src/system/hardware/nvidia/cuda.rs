//! Asks the CUDA driver which devices it shows. It applies the mask and the order itself.

use std::ffi::{CStr, c_char, c_int, c_uint};

use libloading::Library;

use super::{Mode, pci_address};
use crate::base::Bytes;
use crate::machine::Capability;
use crate::system::shared_library;

pub const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// `CUresult`.
type Status = c_int;
/// `CUdevice`.
type Handle = c_int;

const SUCCESS: Status = 0;
const STUB_LIBRARY: Status = 34;
const NO_DEVICE: Status = 100;
/// From `cuInit`, this means that it refuses the mask or the order.
const INVALID_DEVICE: Status = 101;

const MULTIPROCESSOR_COUNT: c_int = 16;
const INTEGRATED: c_int = 18;
const COMPUTE_MODE: c_int = 20;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Device {
    pub name: String,
    /// Without its `GPU-` or `MIG-`.
    pub uuid: Option<String>,
    /// Drivers before 470 give a slice its card's UUID.
    pub uuid_is_own: bool,
    pub pci: Option<String>,
    pub memory: Bytes,
    pub compute: Capability,
    pub multiprocessors: u32,
    pub mode: Mode,
    /// Whether its memory is the host's.
    pub is_integrated: bool,
    /// Whether it has an ordinal, and nothing else is known of it.
    pub is_dead: bool,
}

pub enum Answer {
    /// With the reason that it cannot be loaded.
    NoLibrary(String),
    /// By ordinal. `version` is the newest CUDA that the driver runs: `(12, 4)`.
    Devices { version: (u32, u32), devices: Vec<Device> },
}

impl Answer {
    pub fn devices(self) -> Vec<Device> {
        match self {
            Self::NoLibrary(_) => Vec::new(),
            Self::Devices { devices, .. } => devices,
        }
    }
}

/// Makes each declaration a method of [`Cuda`], which is the only way to reach the function.
macro_rules! driver_functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case, reason = "the names are CUDA's")]
        impl Cuda {
            $(fn $name(&self, $($argument: $type),*) -> Result<(), Refusal> {
                let name = stringify!($name);
                type Function = unsafe extern "system" fn($($type),*) -> Status;
                // SAFETY: this is the function's type in `cuda.h`, with each pointer as a
                // reference to all that the function writes.
                let status = unsafe {
                    let function = self.0.get::<Function>(name);
                    function.map_err(|_| Refusal::Missing(name))?($($argument),*)
                };
                if status == SUCCESS { Ok(()) } else { Err(Refusal::Failed(name, status)) }
            })*
        }
    };
}

driver_functions! {
    fn cuInit(flags: c_uint);
    fn cuDriverGetVersion(version: &mut c_int);
    fn cuDeviceGetCount(count: &mut c_int);
    fn cuDeviceGet(device: &mut Handle, ordinal: c_int);
    fn cuDeviceTotalMem_v2(bytes: &mut usize, device: Handle);
    fn cuDeviceGetAttribute(value: &mut c_int, attribute: c_int, device: Handle);
    fn cuDeviceGetName(name: &mut TextBuffer, length: TextLength, device: Handle);
    fn cuDeviceGetPCIBusId(address: &mut TextBuffer, length: TextLength, device: Handle);
    fn cuDeviceGetUuid(uuid: &mut [u8; 16], device: Handle);
    fn cuDeviceGetUuid_v2(uuid: &mut [u8; 16], device: Handle);
    fn cuGetErrorString(status: Status, text: &mut *const c_char);
}

type TextBuffer = [u8; TextLength::Most as usize + 1];

/// An `int` with one value, so that no call can claim a longer buffer than it has.
#[repr(i32)]
enum TextLength {
    Most = 255,
}

/// With the function's name.
enum Refusal {
    Missing(&'static str),
    Failed(&'static str, Status),
}

pub fn read() -> Result<Answer, String> {
    match shared_library::load(LIBRARY.as_ref()).map(Cuda) {
        Ok(cuda) => cuda.answer().map_err(|refusal| cuda.explain(refusal)),
        Err(reason) => Ok(Answer::NoLibrary(reason)),
    }
}

struct Cuda(&'static Library);

impl Cuda {
    fn answer(&self) -> Result<Answer, Refusal> {
        let (mut count, mut version) = (0, 0);
        match self.cuInit(0) {
            Ok(()) => self.cuDeviceGetCount(&mut count)?,
            Err(Refusal::Failed(_, NO_DEVICE | INVALID_DEVICE)) => {}
            Err(Refusal::Failed(_, STUB_LIBRARY)) => {
                return Ok(Answer::NoLibrary(format!("{LIBRARY} is the CUDA toolkit's stub")));
            }
            Err(refusal) => return Err(refusal),
        }
        self.cuDriverGetVersion(&mut version)?;
        let version = (version as u32 / 1000, version as u32 % 1000 / 10);
        let mut devices: Vec<_> = (0..count).map(|ordinal| self.device(ordinal)).collect();
        if devices.iter().all(Result::is_err) {
            devices.pop().transpose()?;
        }
        let dead = || Device { name: "unknown".to_owned(), is_dead: true, ..Device::default() };
        let devices = devices.into_iter().map(|it| it.unwrap_or_else(|_| dead())).collect();
        Ok(Answer::Devices { version, devices })
    }

    fn device(&self, ordinal: c_int) -> Result<Device, Refusal> {
        let (mut device, mut memory) = (0, 0);
        self.cuDeviceGet(&mut device, ordinal)?;
        self.cuDeviceTotalMem_v2(&mut memory, device)?;
        let attribute = |attribute| {
            let mut value = 0;
            self.cuDeviceGetAttribute(&mut value, attribute, device).map(|()| value as u32)
        };
        let own_uuid = uuid(|bytes| self.cuDeviceGetUuid_v2(bytes, device));
        let pci = text(|buffer| self.cuDeviceGetPCIBusId(buffer, TextLength::Most, device));
        Ok(Device {
            name: text(|buffer| self.cuDeviceGetName(buffer, TextLength::Most, device))?,
            uuid_is_own: own_uuid.is_some(),
            uuid: own_uuid.or_else(|| uuid(|bytes| self.cuDeviceGetUuid(bytes, device))),
            pci: pci.ok().and_then(|it| pci_address(&it)),
            memory: Bytes(memory as u64),
            compute: Capability {
                major: attribute(COMPUTE_CAPABILITY_MAJOR)?,
                minor: attribute(COMPUTE_CAPABILITY_MINOR)?,
            },
            multiprocessors: attribute(MULTIPROCESSOR_COUNT)?,
            mode: match attribute(COMPUTE_MODE) {
                Ok(1 | 3) => Mode::Exclusive,
                Ok(2) => Mode::Prohibited,
                _ => Mode::Shared,
            },
            is_integrated: matches!(attribute(INTEGRATED), Ok(1)),
            is_dead: false,
        })
    }

    fn explain(&self, refusal: Refusal) -> String {
        let (function, status) = match refusal {
            Refusal::Missing(function) => return format!("{LIBRARY} has no `{function}`"),
            Refusal::Failed(function, status) => (function, status),
        };
        let mut text = std::ptr::null();
        let _ = self.cuGetErrorString(status, &mut text);
        let reason = match text.is_null() {
            true => "unknown error".into(),
            // SAFETY: the driver gave one of its static strings.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
        };
        format!("CUDA's `{function}` failed with error {status}: {reason}")
    }
}

fn uuid(fill: impl FnOnce(&mut [u8; 16]) -> Result<(), Refusal>) -> Option<String> {
    let mut bytes = [0; 16];
    fill(&mut bytes).ok()?;
    Some([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-"))
}

fn text(fill: impl FnOnce(&mut TextBuffer) -> Result<(), Refusal>) -> Result<String, Refusal> {
    let mut buffer = [0; _];
    fill(&mut buffer)?;
    Ok(CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy().into_owned())
}

//! Asks the CUDA driver which devices it shows. It applies the mask and the order itself.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_uint};

use libloading::{Library, Symbol};

use super::pci_address;
use crate::base::units::Bytes;
use crate::machine::Capability;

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
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;

#[derive(Clone, Debug, PartialEq)]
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

/// Loads a library for good, or gives the loader's reason. NVIDIA's libraries start threads and
/// register exit handlers, so unloading one is not safe.
pub fn load(name: &std::ffi::OsStr) -> Result<&'static Library, String> {
    // SAFETY: this runs the library's initialisers, as TensorFlow would.
    match unsafe { Library::new(name) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

/// Calls a driver function, given the argument types that `cuda.h` declares for it.
macro_rules! call {
    ($cuda:expr, $name:expr, $($argument:expr => $type:ty),*) => {
        $cuda.function::<unsafe extern "system" fn($($type),*) -> Status>($name)
            // SAFETY: each pointer is to a local of the type and size that the function writes.
            .map(|function| unsafe { function($($argument),*) })
    };
}

/// As `call`, where anything but success is an error.
macro_rules! ask {
    ($cuda:expr, $name:expr, $($arguments:tt)*) => {
        call!($cuda, $name, $($arguments)*).and_then(|status| $cuda.check($name, status))
    };
}

pub fn read() -> Result<Answer, String> {
    let cuda = match load(LIBRARY.as_ref()) {
        Ok(library) => Cuda(library),
        Err(reason) => return Ok(Answer::NoLibrary(reason)),
    };
    let mut count = 0;
    match call!(cuda, "cuInit", 0 => c_uint)? {
        STUB_LIBRARY => {
            return Ok(Answer::NoLibrary(format!("{LIBRARY} is the CUDA toolkit's stub")));
        }
        NO_DEVICE | INVALID_DEVICE => {}
        status => {
            cuda.check("cuInit", status)?;
            ask!(cuda, "cuDeviceGetCount", &raw mut count => *mut c_int)?;
        }
    }
    let mut version = 0;
    ask!(cuda, "cuDriverGetVersion", &raw mut version => *mut c_int)?;
    let version = (version as u32 / 1000, version as u32 % 1000 / 10);
    let devices = (0..count).map(|ordinal| cuda.device(ordinal)).collect::<Result<_, _>>()?;
    Ok(Answer::Devices { version, devices })
}

struct Cuda(&'static Library);

impl Cuda {
    fn device(&self, ordinal: c_int) -> Result<Device, String> {
        let (mut device, mut memory) = (0, 0);
        ask!(self, "cuDeviceGet", &raw mut device => *mut Handle, ordinal => c_int)?;
        ask!(self, "cuDeviceTotalMem_v2", &raw mut memory => *mut usize, device => Handle)?;
        let own_uuid = self.uuid("cuDeviceGetUuid_v2", device);
        Ok(Device {
            name: self.text("cuDeviceGetName", device)?,
            uuid_is_own: own_uuid.is_some(),
            uuid: own_uuid.or_else(|| self.uuid("cuDeviceGetUuid", device)),
            pci: self.text("cuDeviceGetPCIBusId", device).ok().and_then(|it| pci_address(&it)),
            memory: Bytes(memory as u64),
            compute: Capability {
                major: self.attribute(COMPUTE_CAPABILITY_MAJOR, device)?,
                minor: self.attribute(COMPUTE_CAPABILITY_MINOR, device)?,
            },
            multiprocessors: self.attribute(MULTIPROCESSOR_COUNT, device)?,
        })
    }

    fn uuid(&self, function: &str, device: Handle) -> Option<String> {
        let mut bytes = [0; 16];
        ask!(self, function, &raw mut bytes => *mut [u8; 16], device => Handle).ok()?;
        let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group]));
        Some(groups.join("-"))
    }

    fn attribute(&self, attribute: c_int, device: Handle) -> Result<u32, String> {
        let mut value = 0;
        ask!(self, "cuDeviceGetAttribute",
            &raw mut value => *mut c_int, attribute => c_int, device => Handle)?;
        Ok(value as u32)
    }

    fn text(&self, function: &str, device: Handle) -> Result<String, String> {
        let mut buffer = [0_u8; 256];
        ask!(self, function, buffer.as_mut_ptr() => *mut u8, 255 => c_int, device => Handle)?;
        Ok(CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy().into_owned())
    }

    fn function<T>(&self, name: &str) -> Result<Symbol<'static, T>, String> {
        // SAFETY: `call` is the only caller, and gives the function's own type.
        unsafe { self.0.get(name) }.map_err(|_| format!("{LIBRARY} has no `{name}`"))
    }

    fn check(&self, function: &str, status: Status) -> Result<(), String> {
        if status == SUCCESS {
            return Ok(());
        }
        let mut text = std::ptr::null();
        let _ =
            call!(self, "cuGetErrorString", status => Status, &raw mut text => *mut *const c_char);
        let reason = match text.is_null() {
            true => "unknown error".into(),
            // SAFETY: the driver gave one of its static strings.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
        };
        Err(format!("CUDA's `{function}` failed with error {status}: {reason}"))
    }
}

//! The functions of TensorFlow's C API that a trial calls, as `c_api.h` declares them.

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use libloading::Library;

use super::library;
use crate::system::shared_library;
use crate::tools::measure::proto::{Refusal, Stage};

/// A pointer to one of the API's opaque types.
pub type Handle = *mut c_void;

/// `TF_Buffer`
#[repr(C)]
pub struct Buffer {
    pub data: *const u8,
    pub length: usize,
    pub deallocator: Handle,
}

/// `TF_Output`
#[repr(C)]
pub struct Port {
    pub operation: Handle,
    pub index: c_int,
}

/// `TF_TString`
pub type Text = [u64; 3];

/// Makes a struct with a field for each function, and `find` to fill it.
macro_rules! functions {
    ($(#[$doc:meta])* $group:ident { $(fn $name:ident($($type:ty),*) $(-> $result:ty)?;)* }) => {
        $(#[$doc])*
        #[allow(non_snake_case, reason = "the names are TensorFlow's")]
        pub struct $group {
            $(pub $name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl $group {
            pub fn find(library: &'static Library) -> Result<Self, Refusal> {
                let missing = |name: &str| refusal(Stage::FindFunction, name);
                // SAFETY: each type is the one in the header, and the library is never unloaded.
                Ok(Self { $($name: *unsafe { library.get(stringify!($name)) }
                    .map_err(|_| missing(stringify!($name)))?,)* })
            }
        }
    };
}

functions! {
    /// What every release has.
    Version { fn TF_Version() -> *const c_char; }
}

functions! {
    Api {
        fn TF_NewStatus() -> Handle;
        fn TF_DeleteStatus(Handle);
        fn TF_GetCode(Handle) -> c_int;
        fn TF_Message(Handle) -> *const c_char;
        fn TF_NewBuffer() -> *mut Buffer;
        fn TF_NewGraph() -> Handle;
        fn TF_GraphOperationByName(Handle, *const c_char) -> Handle;
        fn TF_OperationNumOutputs(Handle) -> c_int;
        fn TF_NewSessionOptions() -> Handle;
        fn TF_SetConfig(Handle, *const u8, usize, Handle);
        fn TF_LoadSessionFromSavedModel(
            Handle, *const Buffer, *const c_char, *const *const c_char, c_int, Handle, *mut Buffer,
            Handle
        ) -> Handle;
        fn TF_SessionRun(
            Handle, *const Buffer, *const Port, *const Handle, c_int, *const Port, *mut Handle,
            c_int, *const Handle, c_int, *mut Buffer, Handle
        );
        fn TF_SessionListDevices(Handle, Handle) -> Handle;
        fn TF_DeviceListCount(Handle) -> c_int;
        fn TF_DeviceListName(Handle, c_int, Handle) -> *const c_char;
        fn TF_AllocateTensor(c_int, *const i64, c_int, usize) -> Handle;
        fn TF_DeleteTensor(Handle);
        fn TF_TensorType(Handle) -> c_int;
        fn TF_NumDims(Handle) -> c_int;
        fn TF_Dim(Handle, c_int) -> i64;
        fn TF_TensorByteSize(Handle) -> usize;
        fn TF_TensorData(Handle) -> *mut u8;
    }
}

functions! {
    /// Only a model with string inputs or outputs needs these.
    Strings {
        fn TF_StringInit(*mut Text);
        fn TF_StringCopy(*mut Text, *const u8, usize);
        fn TF_StringGetDataPointer(*const Text) -> *const u8;
        fn TF_StringGetSize(*const Text) -> usize;
    }
}

pub fn refusal(stage: Stage, message: impl Into<String>) -> Refusal {
    Refusal { stage: stage.into(), message: message.into() }
}

pub fn open(path: &Path) -> Result<&'static Library, Refusal> {
    #[cfg(unix)]
    if let Some(python) = library::interpreter_for(path) {
        use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
        // SAFETY: loading Python starts no interpreter. If it is missing, the next step says so.
        std::mem::forget(unsafe { Library::open(Some(python), RTLD_NOW | RTLD_GLOBAL) });
    }
    shared_library::load(path.as_os_str()).map_err(|cause| refusal(Stage::OpenLibrary, cause))
}

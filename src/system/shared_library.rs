//! Opens a shared library at run time.

use std::error::Error;
use std::ffi::OsStr;

use libloading::Library;

/// Loads it for good, or gives the loader's reason. NVIDIA's libraries and TensorFlow start threads
/// and register exit handlers, so unloading one is not safe.
pub fn load(name: &OsStr) -> Result<&'static Library, String> {
    // SAFETY: this runs the library's initialisers, as any program that uses it would.
    match unsafe { Library::new(name) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

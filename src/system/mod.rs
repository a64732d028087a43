//! The real outside world: disk, environment and hardware.

pub mod hardware;

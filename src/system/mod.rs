//! The real outside world: disk, environment and hardware.

//! Live hardware.

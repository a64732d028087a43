//! Writes a machine as a machine file.

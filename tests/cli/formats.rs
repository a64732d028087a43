//! `formats`

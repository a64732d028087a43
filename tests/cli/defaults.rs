//! `defaults`

//! Turns an existing config into a profile.

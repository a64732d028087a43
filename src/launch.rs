//! What `exec` and the `env` format set.

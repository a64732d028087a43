//! Reads SavedModels.

//! What TensorFlow is, whatever language configures it: its schema, messages, names and models.

pub mod changes;
pub mod device_name;
pub mod message;
pub mod saved_model;
pub mod schema;
pub mod serving;
pub mod setting;
pub mod triton;
pub mod variables;

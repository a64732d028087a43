//! Reads what `proto/` says about a declaration: its comment, and the options of `options.proto`.

use prost_reflect::{DynamicMessage, FileDescriptor, Value};

/// Whether a file is there to declare the options, and holds none of TensorFlow's types.
pub fn is_declared_in(file: &str) -> bool {
    matches!(file, "options.proto" | "google/protobuf/descriptor.proto")
}

/// The comment above the declaration at `path`, as one line.
pub fn description(file: &FileDescriptor, path: &[i32]) -> Option<String> {
    let locations = &file.file_descriptor_proto().source_code_info.as_ref()?.location;
    let comment = locations.iter().find(|at| at.path == path)?.leading_comments.as_ref()?;
    Some(comment.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn option(options: &DynamicMessage, name: &str) -> Option<Value> {
    let mut extensions = options.extensions();
    extensions.find(|(extension, _)| extension.name() == name).map(|(_, value)| value.clone())
}

pub fn text(options: &DynamicMessage, name: &str) -> Option<String> {
    Some(option(options, name)?.as_str()?.to_owned())
}

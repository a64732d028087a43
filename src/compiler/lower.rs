//! Writes a profile's choice of GPUs and memory into the fields that TensorFlow reads.

use crate::base::{Bytes, Code, Diagnostic, Report};
use crate::compiler::evaluate::Evaluated;
use crate::tensorflow::message::{Content, Key, Node, Origin};
use crate::tensorflow::schema::field::{
    config_proto, gpu_options, gpu_options_experimental, gpu_options_experimental_virtual_devices,
};

const VISIBLE_DEVICE_LIST: [Key; 2] =
    [Key::Field(config_proto::GPU_OPTIONS), Key::Field(gpu_options::VISIBLE_DEVICE_LIST)];
const VIRTUAL_DEVICES: [Key; 3] = [
    Key::Field(config_proto::GPU_OPTIONS),
    Key::Field(gpu_options::EXPERIMENTAL),
    Key::Field(gpu_options_experimental::VIRTUAL_DEVICES),
];

fn gpu_count() -> [Key; 2] {
    [Key::Field(config_proto::DEVICE_COUNT), Key::Text("GPU".into())]
}

pub fn lower(evaluated: &mut Evaluated, errors: &mut Report) {
    if evaluated.devices.is_none()
        && evaluated.devices_read.is_none()
        && evaluated.failed_choice.is_none()
    {
        return;
    }
    let conflicts = conflicts(evaluated);
    let config = &mut evaluated.config;
    if evaluated.failed_choice.is_some() || !conflicts.is_empty() {
        errors.extend(conflicts);
        // Rules then stay quiet about GPUs, rather than judge a choice that was never made.
        for path in [&VISIBLE_DEVICE_LIST[..], &VIRTUAL_DEVICES, &gpu_count()] {
            config.set(path, Node { content: Content::Failed, origin: None });
        }
        return;
    }
    let Some(devices) = &evaluated.devices else { return };
    let members = &devices.selection.members;
    if members.is_empty() {
        return config.set(&gpu_count(), Node::new(Content::Int(0), devices.origin));
    }
    config.set(&VISIBLE_DEVICE_LIST, device_list(members.iter().copied(), devices.origin));
    if let Some(memory) = &evaluated.memory {
        let entries = memory.per_gpu.iter().map(|limits| virtual_devices(limits, memory.origin));
        config.set(&VIRTUAL_DEVICES, Node::new(Content::List(entries.collect()), memory.origin));
    }
}

/// The config with its list of GPUs, if it has one, counting from 0.
pub fn renumbered(config: &Node, count: usize) -> Node {
    let mut config = config.clone();
    if let Some(origin) = config.find(&VISIBLE_DEVICE_LIST).and_then(|list| list.origin) {
        config.set(&VISIBLE_DEVICE_LIST, device_list(0..count, origin));
    }
    config
}

fn device_list(ordinals: impl Iterator<Item = usize>, origin: Origin) -> Node {
    let list = ordinals.map(|ordinal| ordinal.to_string()).collect::<Vec<_>>().join(",");
    Node::new(Content::Text(list.into()), origin)
}

fn virtual_devices(limits: &[Bytes], origin: Origin) -> Node {
    let limits =
        limits.iter().map(|limit| Node::new(Content::Float(limit.mebibytes() as f32), origin));
    let key = Key::Field(gpu_options_experimental_virtual_devices::MEMORY_LIMIT_MB);
    Node::new(
        Content::Table(vec![(key, Node::new(Content::List(limits.collect()), origin))]),
        origin,
    )
}

/// The fields that are set by hand although `devices` or `gpu_memory` decides them.
fn conflicts(evaluated: &Evaluated) -> Vec<Diagnostic> {
    let by_hand = |path: &[Key]| {
        evaluated.config.find(path).filter(|node| !matches!(node.content, Content::Failed))?.origin
    };
    let [devices, memory] = evaluated.failed_choice.unwrap_or([
        evaluated.devices.as_ref().map(|devices| devices.origin),
        evaluated.memory.as_ref().map(|memory| memory.origin),
    ]);
    let mut errors = Vec::new();
    for (path, name) in [
        (&VISIBLE_DEVICE_LIST, "gpu_options.visible_device_list"),
        (&gpu_count(), "device_count.GPU"),
    ] {
        let Some(field) = by_hand(path) else { continue };
        let error = match (devices.or(memory), evaluated.devices_read) {
            (Some(devices), _) => conflict(format!("the GPUs are chosen twice, once by `{name}`"))
                .at(devices.setting(), "chooses them"),
            (None, Some(read)) => {
                conflict(format!("`devices` would not see the choice that `{name}` makes"))
                    .at(read, "read here")
            }
            (None, None) => continue,
        };
        errors.push(error.at(field.setting(), "set by hand").help(format!(
            "choose with `devices` alone; `{name} = unset` removes an inherited one"
        )));
    }
    if let Some((memory, field)) = memory.zip(by_hand(&VIRTUAL_DEVICES)) {
        let error = conflict("the memory limits are set twice".to_owned())
            .at(memory.setting(), "writes `virtual_devices`");
        errors.push(
            error
                .at(field.key, "set by hand")
                .help("keep one of the two; `unset` removes an inherited one"),
        );
    }
    errors
}

fn conflict(message: String) -> Diagnostic {
    Code::DeviceConflict.error(message)
}

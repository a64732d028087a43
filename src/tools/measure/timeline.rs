//! A traced step, as a timeline for Perfetto and as its slowest ops.

use std::collections::BTreeMap;

use prost::Message;
use serde::Serialize;
use serde_json::{Value, json};

use super::recorded::{DeviceStepStats, NodeExecStats, RunMetadata};

/// One step's nodes on each device, in the order that they began.
pub struct Step(Vec<DeviceStepStats>);

#[derive(Serialize)]
pub struct Op {
    pub node: String,
    pub op: String,
    /// A node in a loop runs more than once.
    pub runs: usize,
    pub microseconds: i64,
    /// Of the time of all the nodes.
    pub share: f64,
}

impl Step {
    /// From an encoded `RunMetadata`. `None` if TensorFlow recorded no node.
    pub fn read(metadata: &[u8]) -> Option<Self> {
        let mut devices = RunMetadata::decode(metadata).ok()?.step_stats?.dev_stats;
        devices.retain(|device| !device.node_stats.is_empty());
        devices.iter_mut().for_each(|it| it.node_stats.sort_by_key(|node| node.all_start_micros));
        (!devices.is_empty()).then_some(Self(devices))
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeExecStats> {
        self.0.iter().flat_map(|device| &device.node_stats)
    }

    pub fn slowest(&self, most: usize) -> Vec<Op> {
        let total = self.nodes().map(|node| node.all_end_rel_micros).sum::<i64>().max(1);
        let mut nodes = BTreeMap::<_, (usize, i64)>::new();
        for node in self.nodes() {
            let (runs, time) = nodes.entry((&node.node_name, op_of(node))).or_default();
            (*runs, *time) = (*runs + 1, *time + node.all_end_rel_micros);
        }
        let ops = nodes.into_iter().map(|((node, op), (runs, microseconds))| Op {
            node: node.clone(),
            op: op.to_owned(),
            runs,
            microseconds,
            share: microseconds as f64 / total as f64,
        });
        let mut ops: Vec<_> = ops.collect();
        ops.sort_by_key(|op| -op.microseconds);
        ops.truncate(most);
        ops
    }
}

fn op_of(node: &NodeExecStats) -> &str {
    let call = node.timeline_label.split_once(" = ").and_then(|(_, call)| call.split_once('('));
    call.map_or(&node.node_name, |(op, _)| op)
}

/// In Chrome's trace format. Each step begins at 0, so that the profiles line up.
pub fn chrome_trace<'a>(steps: impl IntoIterator<Item = (&'a str, &'a Step)>) -> Value {
    let mut events = Vec::new();
    let devices = steps.into_iter().flat_map(|(title, step)| {
        let origin = step.nodes().map(|node| node.all_start_micros).min().unwrap_or_default();
        step.0.iter().map(move |device| (title, origin, device))
    });
    for ((title, origin, device), process) in devices.zip(1..) {
        let name = format!("{title} on {}", device.device);
        events.push(
            json!({"ph": "M", "name": "process_name", "pid": process, "args": {"name": name}}),
        );
        // TensorFlow does not say which thread ran a node, so each takes the first row that is free.
        let mut busy_until = Vec::new();
        for node in &device.node_stats {
            let (start, time) = (node.all_start_micros - origin, node.all_end_rel_micros);
            let row = busy_until.iter().position(|&end| end <= start).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(row + 1), 0);
            busy_until[row] = start + time;
            events.push(json!({
                "ph": "X", "cat": "op", "name": op_of(node), "ts": start, "dur": time,
                "pid": process, "tid": process * 1000 + row, "args": {"node": node.node_name},
            }));
        }
    }
    json!({ "traceEvents": events })
}

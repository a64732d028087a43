//! Rules that hold a profile against a SavedModel. What they claim was seen in TensorFlow 2.22.

mod missing_device;
mod other_task;
mod too_new;
mod unmatched_watch;

use crate::base::words;
use crate::compiler::check::{Rule, Subject};
use crate::language::program::Consumer;
use crate::tensorflow::saved_model::placement::{Placement, name_some};
use crate::tensorflow::saved_model::quoted;
use crate::tensorflow::schema::field::{config_proto, graph_options};

pub const RULES: &[Rule] =
    &[missing_device::RULE, other_task::RULE, too_new::RULE, unmatched_watch::RULE];

fn placements<'a>(subject: &Subject<'a>) -> &'a [Placement] {
    subject.context.model.map_or(&[], |model| model.placements())
}

/// Whether the session has to find these nodes a device. A function is placed only when it is
/// called, but the graph is placed whole, unless a local session prunes it first.
fn must_be_placed(subject: &Subject<'_>, placement: &Placement) -> bool {
    let options = subject.config.get(config_proto::GRAPH_OPTIONS);
    let prunes = subject.context.consumer != Consumer::Remote
        && options.get(graph_options::PLACE_PRUNED_GRAPH).is_on();
    placement.served || !(placement.in_function || prunes)
}

/// Each device with the nodes that ask for it.
fn requests(placements: &[&Placement]) -> String {
    let requests = placements.chunk_by(|a, b| a.device == b.device).map(|alike| {
        let count = alike.iter().map(|placement| placement.count).sum();
        let nodes = name_some(alike.iter().flat_map(|placement| placement.samples()), count);
        format!("{} (for {nodes})", quoted(&alike[0].device))
    });
    words::list(requests, "and")
}

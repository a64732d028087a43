//! `graph_options.rewrite_options`.

mod lists;
mod passes;
mod settings;
mod toggles;

pub(super) use passes::Grappler;

use super::{Scope, Topic};
use crate::tensorflow::schema::field::config_proto::GRAPH_OPTIONS;
use crate::tensorflow::schema::field::graph_options::REWRITE_OPTIONS;

pub const TOPIC: Topic = Topic {
    title: "Grappler",
    scope: Scope::Fields(&[&[GRAPH_OPTIONS, REWRITE_OPTIONS]]),
    rules: &[
        settings::GRAPPLER_DISABLED,
        lists::UNKNOWN_PASS,
        lists::LIST_OVERRIDES_TOGGLE,
        toggles::TOGGLE_MEANS_OFF,
        toggles::OFF_MEANS_ON,
        toggles::PASS_NEEDS_ONEDNN,
        toggles::SUBGRAPHS_NEED_ARITHMETIC,
        toggles::MIXED_PRECISION_CRASH,
        settings::TOO_FEW_REPLICAS,
        settings::GRAPPLER_TIMEOUT_OVERFLOW,
        settings::OPTIMIZER_ERRORS_NEVER_FAIL,
    ],
};

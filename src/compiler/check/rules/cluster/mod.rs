//! Remote sessions and servers.

mod jobs;
mod leaders;
mod server;

use super::{Scope, Topic};

pub const TOPIC: Topic = Topic {
    title: "Clusters",
    scope: Scope::When(|subject| !subject.is_local()),
    rules: &[
        server::POOLS_IN_CLUSTER,
        jobs::INVALID_JOB,
        jobs::INVALID_TASK,
        jobs::NO_PLACE_FOR_TARGET,
        jobs::FILTERS_EXCLUDE_MASTER,
        server::ISOLATION_OVERRIDDEN,
        server::UNKNOWN_COMPRESSION,
        leaders::INVALID_GROUP_LEADER,
        leaders::INVALID_COORDINATION,
    ],
};

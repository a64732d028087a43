//! Which devices a session has.

mod counts;
mod filters;

use super::{Scope, Topic};
use crate::compiler::check::{Subject, View};
use crate::tensorflow::schema::field::config_proto;

pub const TOPIC: Topic = Topic {
    title: "Devices",
    scope: Scope::Fields(&[&[config_proto::DEVICE_COUNT], &[config_proto::DEVICE_FILTERS]]),
    rules: &[
        counts::NO_CPU_DEVICE,
        counts::TOO_MANY_CPU_DEVICES,
        counts::CPU_DEVICES_ARE_NOT_CORES,
        counts::NEGATIVE_GPU_COUNT,
        counts::UNKNOWN_DEVICE_TYPE,
        filters::INVALID_DEVICE_FILTER,
        filters::FILTER_HIDES_GPUS,
        filters::FILTER_IGNORED,
    ],
};

impl<'a> Subject<'a> {
    pub(super) fn device_count(&self, kind: &str) -> View<'a> {
        self.config.get(config_proto::DEVICE_COUNT).entry(kind)
    }
}

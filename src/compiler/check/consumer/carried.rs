//! The consumers that build their own config, and the few fields that each takes into it.

use super::{Ignored, keras};
use crate::compiler::check::subject::{Path, RUN};
use crate::compiler::check::{Subject, View};
use crate::language::program::Consumer;
use crate::tensorflow::message::Key;
use crate::tensorflow::schema::Field;
use crate::tensorflow::schema::field::config_proto::{self as config, GPU_OPTIONS};
use crate::tensorflow::schema::field::gpu_options as gpu;
use crate::tensorflow::triton;

struct Builder {
    consumer: Consumer,
    carries: fn() -> Vec<Carried>,
    /// For a field that it never takes.
    help: &'static str,
}

pub(super) struct Carried {
    pub path: Path,
    /// Which of its values arrive. Any other is reported, even a zero.
    pub when: fn(&Subject<'_>, View<'_>) -> bool,
    pub otherwise: &'static str,
}

pub(super) const fn always(path: Path) -> Carried {
    Carried { path, when: |_, _| true, otherwise: "" }
}

static BUILDERS: &[Builder] = &[
    Builder {
        consumer: Consumer::Triton,
        carries: triton,
        help: "its TensorFlow backend takes both thread counts, `use_per_session_threads`, \
           `allow_soft_placement` and `gpu_options.per_process_gpu_memory_fraction`: remove \
           the rest, or `unset` what is inherited",
    },
    Builder { consumer: Consumer::Keras, carries: keras::carried, help: keras::NO_CALL },
];

fn triton() -> Vec<Carried> {
    const BY_MASK: &str = "choose with `devices`, which reaches the server as a mask";
    let conditional = [
        Carried {
            path: &[config::INTRA_OP_PARALLELISM_THREADS],
            when: |_, threads| threads.int() >= 0,
            otherwise: "its parameter cannot be negative: write a number of threads",
        },
        Carried {
            path: &[GPU_OPTIONS, gpu::ALLOW_GROWTH],
            when: |subject, grows| {
                let fraction = subject.at(&[GPU_OPTIONS, gpu::PER_PROCESS_GPU_MEMORY_FRACTION]);
                grows.is_on() != fraction.is_on()
            },
            otherwise: "its memory grows on demand unless there is a fraction: remove it, or set \
                        `environment.TF_FORCE_GPU_ALLOW_GROWTH`",
        },
        Carried {
            path: &[GPU_OPTIONS, gpu::VISIBLE_DEVICE_LIST],
            when: |subject, list| !list.is_on() || is_from_devices(subject, list),
            otherwise: BY_MASK,
        },
        Carried {
            path: &[config::DEVICE_COUNT],
            when: |subject, counts| counts.entries().all(|(_, it)| is_from_devices(subject, it)),
            otherwise: BY_MASK,
        },
    ];
    let settings = triton::PARAMETERS.iter().chain(&triton::BACKEND_OPTIONS);
    conditional.into_iter().chain(settings.map(|setting| always(setting.field))).collect()
}

fn is_from_devices(subject: &Subject<'_>, value: View<'_>) -> bool {
    let devices = subject.evaluated.devices.as_ref();
    devices.is_some_and(|devices| value.span() == Some(devices.origin.value))
}

/// Adds each setting that such a consumer does not take.
pub fn find_the_rest<'a>(subject: &Subject<'a>, found: &mut Vec<Ignored<'a>>) {
    let Some(builder) = BUILDERS.iter().find(|it| it.consumer == subject.context.consumer) else {
        return;
    };
    let carried = (builder.carries)();
    let mut pending = fields(&[], subject.config);
    pending.insert(0, (vec![RUN], subject.run));
    while let Some((path, value)) = pending.pop() {
        match carried.iter().find(|it| it.path.starts_with(&path)) {
            Some(below) if below.path != path => pending.extend(fields(&path, value)),
            Some(row) if value.is_set() && !(row.when)(subject, value) => {
                found.push(Ignored { path, value, help: row.otherwise });
            }
            None if value.is_used() => found.push(Ignored { path, value, help: builder.help }),
            _ => {}
        }
    }
}

/// The fields that are set in a message, each with its path, last first.
fn fields<'a>(path: &[&'static Field], message: View<'a>) -> Vec<(Vec<&'static Field>, View<'a>)> {
    let entries = message.node().into_iter().flat_map(|node| node.entries()).rev();
    let fields = entries.filter_map(|(key, _)| match key {
        Key::Field(field) => Some(([path, &[field]].concat(), message.get_or_skip(field))),
        _ => None,
    });
    fields.collect()
}

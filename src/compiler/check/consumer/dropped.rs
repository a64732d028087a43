//! The fields that each consumer accepts and then ignores, as seen in TensorFlow 2.22.1.

use super::Ignored;
use crate::compiler::check::Subject;
use crate::compiler::check::subject::{Path, RUN};
use crate::language::program::Consumer;
use crate::language::program::Consumer::{Eager, Remote, Server, Serving, Session};
use crate::tensorflow::schema::field::config_proto::{EXPERIMENTAL, GRAPH_OPTIONS, RPC_OPTIONS};
use crate::tensorflow::schema::field::{
    config_proto as config, config_proto_experimental as experimental,
    coordination_service_config as coordination, graph_options as graph, rpc_options as rpc,
    run_options as run, run_options_experimental as run_experimental,
};

struct Dropped {
    by: &'static [Consumer],
    paths: &'static [Path],
    help: &'static str,
}

const FOR_CLUSTERS: &str =
    "it is for clusters: remove it, or set `consumer` to \"remote\" or \"server\"";

static DROPPED: &[Dropped] = &[
    Dropped {
        by: &[Session, Serving],
        paths: &[
            &[RPC_OPTIONS],
            &[config::ISOLATE_SESSION_STATE],
            &[config::SHARE_CLUSTER_DEVICES_IN_SESSION],
            &[EXPERIMENTAL, experimental::SHARE_CLUSTER_DEVICES_IN_SESSION],
            &[EXPERIMENTAL, experimental::SHARE_SESSION_STATE_IN_CLUSTERSPEC_PROPAGATION],
            &[EXPERIMENTAL, experimental::COLLECTIVE_GROUP_LEADER],
            &[EXPERIMENTAL, experimental::COORDINATION_CONFIG],
            &[EXPERIMENTAL, experimental::RECV_BUF_MAX_CHUNK],
        ],
        help: FOR_CLUSTERS,
    },
    Dropped {
        by: &[Session, Serving, Eager],
        paths: &[
            &[GRAPH_OPTIONS, graph::ENABLE_RECV_SCHEDULING],
            &[GRAPH_OPTIONS, graph::ENABLE_BFLOAT16_SENDRECV],
            &[GRAPH_OPTIONS, graph::TIMELINE_STEP],
        ],
        help: FOR_CLUSTERS,
    },
    Dropped {
        by: &[Session, Serving, Server, Eager],
        paths: &[&[config::CLUSTER_DEF]],
        help: "only a `grpc://` session brings its own cluster: remove it, or set `consumer = \"remote\"`",
    },
    Dropped {
        by: &[Session, Serving, Remote, Server],
        paths: &[&[EXPERIMENTAL, experimental::DISABLE_EAGER_EXECUTOR_STREAMING_ENQUEUE]],
        help: "it is about eager ops: remove it",
    },
    Dropped {
        by: &[Serving],
        paths: &[&[RUN]],
        help: "the server builds its own for each request: remove it, or write `run = unset`",
    },
    Dropped {
        by: &[Remote],
        paths: &[
            &[config::INTRA_OP_PARALLELISM_THREADS],
            &[config::INTER_OP_PARALLELISM_THREADS],
            &[config::DEVICE_COUNT],
            &[config::GPU_OPTIONS],
            &[config::PLUGGABLE_DEVICE_OPTIONS],
            &[EXPERIMENTAL, experimental::USE_NUMA_AFFINITY],
            &[EXPERIMENTAL, experimental::DISABLE_THREAD_SPINNING],
            &[EXPERIMENTAL, experimental::RECV_BUF_MAX_CHUNK],
            &[RPC_OPTIONS, rpc::CACHE_RPC_RESPONSE],
        ],
        help: "each server settles this as it starts: move it to a profile with `consumer = \"server\"`",
    },
    Dropped {
        by: &[Remote],
        paths: &[&[EXPERIMENTAL, experimental::COORDINATION_CONFIG, coordination::SERVICE_LEADER]],
        help: "the master picks the leader: remove it",
    },
    Dropped {
        by: &[Remote, Server],
        paths: &[
            &[EXPERIMENTAL, experimental::EXECUTOR_TYPE],
            &[EXPERIMENTAL, experimental::USE_TFRT],
            &[GRAPH_OPTIONS, graph::PLACE_PRUNED_GRAPH],
            &[RUN, run::INTER_OP_THREAD_POOL],
            &[RUN, run::EXPERIMENTAL, run_experimental::USE_RUN_HANDLER_POOL],
        ],
        help: "only a local session obeys it: remove it",
    },
    Dropped {
        by: &[Server],
        paths: &[
            &[RPC_OPTIONS, rpc::COMPRESSION_ALGORITHM],
            &[RPC_OPTIONS, rpc::COMPRESSION_LEVEL],
            &[RPC_OPTIONS, rpc::DISABLE_SESSION_CONNECTION_SHARING],
        ],
        help: "it acts between a client and its master: move it to a profile with `consumer = \"remote\"`",
    },
    Dropped {
        by: &[Eager],
        paths: &[
            &[config::SESSION_INTER_OP_THREAD_POOL],
            &[config::USE_PER_SESSION_THREADS],
            &[EXPERIMENTAL, experimental::EXECUTOR_TYPE],
            &[EXPERIMENTAL, experimental::SESSION_METADATA],
            &[EXPERIMENTAL, experimental::USE_TFRT],
            &[RUN],
        ],
        help: "only a session obeys it: remove it",
    },
    Dropped {
        by: &[Eager],
        paths: &[&[GRAPH_OPTIONS, graph::REWRITE_OPTIONS]],
        help: "each function call has its own, in its `config_proto` attribute; \
               for Python and `tfsession.apply`, write `consumer = \"keras\"`",
    },
];

pub fn find<'a>(subject: &Subject<'a>, found: &mut Vec<Ignored<'a>>) {
    for row in DROPPED.iter().filter(|row| row.by.contains(&subject.context.consumer)) {
        for &path in row.paths {
            let value = subject.at(path);
            if value.is_used() {
                found.push(Ignored { path: path.to_vec(), value, help: row.help });
            }
        }
    }
}

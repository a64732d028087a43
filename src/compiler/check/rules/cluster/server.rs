//! Settings that a master refuses or overrides.

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::program::Consumer;
use crate::tensorflow::schema::field::config_proto_experimental::SHARE_SESSION_STATE_IN_CLUSTERSPEC_PROPAGATION;
use crate::tensorflow::schema::field::{config_proto, rpc_options};

pub const POOLS_IN_CLUSTER: Rule = Rule {
    name: "pools-in-cluster",
    severity: Severity::Error,
    summary: "A remote session cannot have its own threads",
    why: "A master refuses `session_inter_op_thread_pool` and `use_per_session_threads`, whether they come \
          from the client's config or the server's.",
    bad: "consumer = \"server\"\nuse_per_session_threads = true",
    good: "consumer = \"server\"\ninter_op_parallelism_threads = 4",
    run: Run::Profile(pools_in_cluster),
};

fn pools_in_cluster(subject: &Subject<'_>, findings: &mut Findings) {
    if !matches!(subject.context.consumer, Consumer::Remote | Consumer::Server) {
        return;
    }
    for field in [config_proto::SESSION_INTER_OP_THREAD_POOL, config_proto::USE_PER_SESSION_THREADS]
    {
        let value = subject.config.get(field);
        if value.is_on() {
            findings
                .flag(
                    value,
                    "only for a local session",
                    format!("the master would refuse a session with `{}`", field.name),
                )
                .help("remove it, and set `inter_op_parallelism_threads` in the server's config");
        }
    }
}

pub const ISOLATION_OVERRIDDEN: Rule = Rule {
    name: "isolation-overridden",
    severity: Severity::Warning,
    summary: "Another field overrides `isolate_session_state`",
    why: "`share_session_state_in_clusterspec_propagation` wins over isolation, even with no `cluster_def`. \
          Without it, a session that brings a `cluster_def` is always isolated.",
    bad: "consumer = \"remote\"\nisolate_session_state = true\nexperimental.share_session_state_in_clusterspec_propagation = true",
    good: "consumer = \"remote\"\nisolate_session_state = true",
    run: Run::Profile(isolation_overridden),
};

fn isolation_overridden(subject: &Subject<'_>, findings: &mut Findings) {
    let isolate = subject.config.get(config_proto::ISOLATE_SESSION_STATE);
    let share = subject.experimental(SHARE_SESSION_STATE_IN_CLUSTERSPEC_PROPAGATION);
    if isolate.is_on() && share.is_on() {
        findings
            .flag(
                isolate,
                "loses",
                "the session would share its variables with the server's other sessions",
            )
            .also(share, "wins")
            .help("remove one of the two");
    }
    let cluster = subject.config.get(config_proto::CLUSTER_DEF);
    if isolate.is_set() && !isolate.is_on() && !share.is_on() && cluster.is_used() {
        findings
            .flag(
                isolate,
                "loses",
                "a session with its own `cluster_def` would not share its variables",
            )
            .also(cluster, "turns isolation on")
            .help(
                "to share them, set `experimental.share_session_state_in_clusterspec_propagation`",
            );
    }
}

pub const UNKNOWN_COMPRESSION: Rule = Rule {
    name: "unknown-compression",
    severity: Severity::Warning,
    summary: "`compression_algorithm` is not `gzip` or `deflate`",
    why: "TensorFlow knows `gzip` and `deflate`, in lower case. It logs any other name, and sends \
          its messages uncompressed.",
    bad: "consumer = \"remote\"\nrpc_options.compression_algorithm = \"zstd\"",
    good: "consumer = \"remote\"\nrpc_options.compression_algorithm = \"gzip\"",
    run: Run::Profile(unknown_compression),
};

fn unknown_compression(subject: &Subject<'_>, findings: &mut Findings) {
    let algorithm =
        subject.config.get(config_proto::RPC_OPTIONS).get(rpc_options::COMPRESSION_ALGORITHM);
    let known = ["gzip", "deflate"];
    if algorithm.is_on() && !known.contains(&algorithm.text()) {
        findings
            .flag(
                algorithm,
                "unknown",
                format!("TensorFlow has no compression {algorithm}, and would use none"),
            )
            .suggest(algorithm.text(), known, "write `\"gzip\"` or `\"deflate\"`");
    }
}

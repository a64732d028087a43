//! Timeouts, the executor, metadata and outputs.

use super::{Scope, Topic};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::changes::{
    DEADLINE_OVERFLOWS, SINGLE_THREADED_REFUSES_DEVICES, SINGLE_THREADED_REFUSES_LOOPS,
    TFRT_IS_SOUGHT,
};
use crate::tensorflow::schema::field::{
    config_proto, config_proto_experimental as experimental, run_options, session_metadata,
};

pub const SINGLE_THREADED: &str = "SINGLE_THREADED_EXECUTOR";

pub const TOPIC: Topic = Topic {
    title: "Steps and executors",
    scope: Scope::Always,
    rules: &[
        NEGATIVE_TIMEOUT,
        TIMEOUT_NOT_ENFORCED,
        TIMEOUT_OVERFLOW,
        UNKNOWN_EXECUTOR,
        SINGLE_THREADED_DEADLOCK,
        SINGLE_THREADED_LOOPS,
        NO_TFRT,
        NEGATIVE_VERSION,
        PARTITION_GRAPHS_DISABLED,
    ],
};

const NEGATIVE_TIMEOUT: Rule = Rule {
    name: "negative-timeout",
    severity: Severity::Warning,
    summary: "`run.timeout_in_ms` is below 0",
    why: "A step cannot lift the session's timeout. TensorFlow ignores a negative one, and \
          `operation_timeout_in_ms` still applies.",
    bad: "operation_timeout_in_ms = 20ms\nrun.timeout_in_ms = -1",
    good: "operation_timeout_in_ms = 20ms\nrun.timeout_in_ms = 24h",
    run: Run::Profile(negative_timeout),
};

fn negative_timeout(subject: &Subject<'_>, findings: &mut Findings) {
    let timeout = subject.run.get(run_options::TIMEOUT_IN_MS);
    if timeout.int() < 0 {
        findings
            .flag(timeout, "has no effect", "TensorFlow ignores a negative timeout for a step")
            .also(subject.config.get(config_proto::OPERATION_TIMEOUT_IN_MS), "applies instead")
            .help("leave it out, or outlast the session's timeout with a long one, such as `24h`");
    }
}

const TIMEOUT_NOT_ENFORCED: Rule = Rule {
    name: "timeout-not-enforced",
    severity: Severity::Warning,
    summary: "A step on the calling thread cannot time out",
    why: "The calling thread is the one that enforces the timeout. While it is busy running the \
          step's ops, it cannot stop them. Only an op that waits, such as on a queue, still times \
          out.",
    bad: "inter_op_parallelism_threads = -1\nrun.timeout_in_ms = 20ms",
    good: "inter_op_parallelism_threads = 1\nrun.timeout_in_ms = 20ms",
    run: Run::Profile(timeout_not_enforced),
};

fn timeout_not_enforced(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(cause) = subject.step_on_caller() else { return };
    if let Some(timeout) = timeout_in_force(subject) {
        findings
            .flag(
                timeout,
                "stops only ops that wait",
                "TensorFlow would let a step compute past this timeout",
            )
            .also(cause, "runs it on the calling thread")
            .help("give the step a pool, even of one thread");
    }
}

fn timeout_in_force<'a>(subject: &Subject<'a>) -> Option<View<'a>> {
    let timeouts = [
        subject.run.get(run_options::TIMEOUT_IN_MS),
        subject.config.get(config_proto::OPERATION_TIMEOUT_IN_MS),
    ];
    timeouts.into_iter().find(|timeout| timeout.int() > 0)
}

const TIMEOUT_OVERFLOW: Rule = Rule {
    name: "timeout-overflow",
    severity: Severity::Warning,
    summary: "A timeout of centuries overflows",
    why: "A step's deadline is counted in nanoseconds since 1970, in 64 bits. With a timeout of more than \
          200 years it can wrap round, and the step then times out at once or kills the process.",
    bad: "run.timeout_in_ms = 9223372036854775807",
    good: "run.timeout_in_ms = 24h",
    run: Run::In(DEADLINE_OVERFLOWS, timeout_overflow),
};

fn timeout_overflow(subject: &Subject<'_>, findings: &mut Findings) {
    const TWO_CENTURIES: i64 = 200 * 365 * 24 * 60 * 60 * 1000;
    if let Some(timeout) = timeout_in_force(subject).filter(|it| it.int() > TWO_CENTURIES) {
        let deed = "may crash, or time out at once";
        findings
            .flag_in(DEADLINE_OVERFLOWS, timeout, "overflows the deadline", deed)
            .help("for no limit, leave both timeouts out");
    }
}

const UNKNOWN_EXECUTOR: Rule = Rule {
    name: "unknown-executor",
    severity: Severity::Warning,
    summary: "The stock build has no such `executor_type`",
    why: "The stock build has `DEFAULT` and `SINGLE_THREADED_EXECUTOR`, in capitals. With any other name \
          the session opens, and every step fails. Allow the rule for a build that registers its own.",
    bad: "devices = \"cpu\"\nexperimental.executor_type = \"single_threaded_executor\"",
    good: "# With `tensorflow = \"2.16\"` at the top of the file:\ndevices = \"cpu\"\nexperimental.executor_type = \"SINGLE_THREADED_EXECUTOR\"",
    run: Run::Profile(unknown_executor),
};

fn unknown_executor(subject: &Subject<'_>, findings: &mut Findings) {
    let (executor, known) =
        (subject.experimental(experimental::EXECUTOR_TYPE), ["DEFAULT", SINGLE_THREADED]);
    if executor.is_on() && !known.contains(&executor.text()) {
        findings
            .flag(
                executor,
                "not in the stock build",
                format!("TensorFlow would fail every step: it has no executor {executor}"),
            )
            .suggest(
                executor.text(),
                known,
                "write `\"SINGLE_THREADED_EXECUTOR\"`, or leave it out",
            );
    }
}

const SINGLE_THREADED_DEADLOCK: Rule = Rule {
    name: "single-threaded-deadlock",
    severity: Severity::Warning,
    summary: "The single-threaded executor has several devices",
    why: "`SINGLE_THREADED_EXECUTOR` holds its thread while it waits for a tensor from another device. \
          A graph that sends a tensor to another device and back hangs for ever, and with one \
          inter-op thread so does any graph that spans two devices. The oldest releases fail the \
          step instead.",
    bad: "device_count.CPU = 2\nexperimental.executor_type = \"SINGLE_THREADED_EXECUTOR\"",
    good: "# With `tensorflow = \"2.16\"` at the top of the file:\ndevices = \"cpu\"\nexperimental.executor_type = \"SINGLE_THREADED_EXECUTOR\"",
    run: Run::Profile(single_threaded_deadlock),
};

fn single_threaded_deadlock(subject: &Subject<'_>, findings: &mut Findings) {
    let executor = subject.experimental(experimental::EXECUTOR_TYPE);
    if executor.text() != SINGLE_THREADED {
        return;
    }
    let cpus = subject.device_count("CPU");
    let help = if cpus.int() > 1 {
        "keep the session to one CPU device, or use the default executor"
    } else if subject.may_use_gpus() {
        "keep the session to one device with `devices = \"cpu\"`, or use the default executor"
    } else {
        return;
    };
    let deed = if subject.is_in(SINGLE_THREADED_REFUSES_DEVICES) { "fail" } else { "hang" };
    let message = format!("TensorFlow can {deed} on a graph that spans two devices");
    findings.flag(executor, "blocks while it waits for another device", message).help(help);
}

const SINGLE_THREADED_LOOPS: Rule = Rule {
    name: "single-threaded-loops",
    severity: Severity::Warning,
    summary: "An old single-threaded executor fails on common graphs",
    why: "In these releases `SINGLE_THREADED_EXECUTOR` fails on a graph with a loop or a condition, and \
          can crash on one with a feed that it does not use. Allow the rule for a graph that is known \
          to run.",
    bad: "devices = \"cpu\"\nexperimental.executor_type = \"SINGLE_THREADED_EXECUTOR\"",
    good: "devices = \"cpu\"\ninter_op_parallelism_threads = -1",
    run: Run::In(SINGLE_THREADED_REFUSES_LOOPS, single_threaded_loops),
};

fn single_threaded_loops(subject: &Subject<'_>, findings: &mut Findings) {
    let executor = subject.experimental(experimental::EXECUTOR_TYPE);
    if executor.text() == SINGLE_THREADED {
        let deed = "would fail on a graph with a loop";
        findings
            .flag_in(SINGLE_THREADED_REFUSES_LOOPS, executor, "runs only simple graphs", deed)
            .help("keep steps on one thread with `inter_op_parallelism_threads = -1` instead");
    }
}

const NO_TFRT: Rule = Rule {
    name: "no-tfrt",
    severity: Severity::Warning,
    summary: "The stock build has no TFRT session",
    why: "With `use_tfrt`, the stock build finds no way to make a session, and fails. Allow the rule for \
          a build that has TFRT linked in.",
    bad: "experimental.use_tfrt = true",
    good: "experimental.use_tfrt = false",
    run: Run::In(TFRT_IS_SOUGHT, no_tfrt),
};

fn no_tfrt(subject: &Subject<'_>, findings: &mut Findings) {
    let tfrt = subject.experimental(experimental::USE_TFRT);
    if tfrt.is_on() {
        findings
            .flag(
                tfrt,
                "not in the stock build",
                "TensorFlow would fail to start, unless it was built with TFRT",
            )
            .help("remove it; for such a build, write `allow = [\"no-tfrt\"]`");
    }
}

const NEGATIVE_VERSION: Rule = Rule {
    name: "negative-version",
    severity: Severity::Error,
    summary: "`session_metadata.version` is below 0",
    why: "A local session refuses a negative version.",
    bad: "experimental.session_metadata = { name = \"ranker\", version = -1 }",
    good: "experimental.session_metadata = { name = \"ranker\", version = 0 }",
    run: Run::Profile(negative_version),
};

fn negative_version(subject: &Subject<'_>, findings: &mut Findings) {
    let version =
        subject.experimental(experimental::SESSION_METADATA).get(session_metadata::VERSION);
    if version.int() < 0 && subject.is_local() {
        findings
            .flag(version, "below 0", "TensorFlow would refuse a session with a negative version")
            .help("write 0 or more");
    }
}

const PARTITION_GRAPHS_DISABLED: Rule = Rule {
    name: "partition-graphs-disabled",
    severity: Severity::Error,
    summary: "A step asks for graphs that the session does not keep",
    why: "With `disable_output_partition_graphs`, a step that sets `output_partition_graphs` fails. It \
          does so after it has run, so its side effects stay.",
    bad: "experimental.disable_output_partition_graphs = true\nrun.output_partition_graphs = true",
    good: "run.output_partition_graphs = true",
    run: Run::Profile(partition_graphs_disabled),
};

fn partition_graphs_disabled(subject: &Subject<'_>, findings: &mut Findings) {
    let wanted = subject.run.get(run_options::OUTPUT_PARTITION_GRAPHS);
    let disabled = subject.experimental(experimental::DISABLE_OUTPUT_PARTITION_GRAPHS);
    if wanted.is_on() && disabled.is_on() {
        findings
            .flag(
                wanted,
                "asks for them",
                "TensorFlow would fail every step: it keeps no partition graphs",
            )
            .also(disabled, "discards them")
            .help("remove one of the two");
    }
}

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::schema::field::{
    config_proto, gpu_options, gpu_options_experimental, graph_options, rewriter_config,
    run_options, thread_pool_option_proto,
};

pub const RULE: Rule = Rule {
    name: "computed-zero",
    severity: Severity::Error,
    summary: "A formula comes to 0, which means no limit",
    why: "In thread counts, timeouts and limits on memory, TensorFlow reads 0 or less as \"no \
          limit\". A formula that rounds down to 0 on a small machine would take everything there. \
          A 0 that you write yourself is accepted.",
    bad: "intra_op_parallelism_threads = cpu.count // 1024",
    good: "intra_op_parallelism_threads = max(1, cpu.count // 1024)",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    let config = subject.config;
    let threads = ("use every CPU of the host", "max(1, ...)");
    let timeout = ("not apply this timeout", "max(1ms, ...)");
    let fraction = ("take nearly all of the GPU's memory", "max(1%, ...)");
    let bound = ("apply its default instead", "max(1MiB, ...)");
    let gpu = config.get(config_proto::GPU_OPTIONS).get(gpu_options::EXPERIMENTAL);
    let grappler = subject.graph(graph_options::REWRITE_OPTIONS);
    let fields = [
        (gpu, gpu_options_experimental::GPU_HOST_MEM_LIMIT_IN_MB, bound),
        (gpu, gpu_options_experimental::KERNEL_TRACKER_MAX_BYTES, bound),
        (grappler, rewriter_config::META_OPTIMIZER_TIMEOUT_MS, timeout),
        (config, config_proto::INTRA_OP_PARALLELISM_THREADS, threads),
        (config, config_proto::INTER_OP_PARALLELISM_THREADS, threads),
        (config, config_proto::OPERATION_TIMEOUT_IN_MS, timeout),
        (subject.run, run_options::TIMEOUT_IN_MS, timeout),
        (
            config.get(config_proto::GPU_OPTIONS),
            gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION,
            fraction,
        ),
        (
            config.get(config_proto::PLUGGABLE_DEVICE_OPTIONS),
            gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION,
            fraction,
        ),
    ];
    let pools = config.get(config_proto::SESSION_INTER_OP_THREAD_POOL).items();
    let pools = pools.map(|pool| (pool, thread_pool_option_proto::NUM_THREADS, threads));
    for (message, field, (effect, floor)) in fields.into_iter().chain(pools) {
        let value = message.get_or_skip(field);
        if let Some(origin) =
            value.origin().filter(|origin| origin.computed && value.number() <= 0.0)
        {
            let error = findings.error(format!(
                "`{}` comes to {}, which TensorFlow reads as no limit",
                field.name,
                value.number()
            ));
            let help = format!("TensorFlow would {effect}; keep it above 0 with `{floor}`");
            findings.add(
                error
                    .at(
                        origin.value,
                        format!("is {} on {}", value.number(), subject.context.machine.title()),
                    )
                    .help(help),
            );
        }
    }
}

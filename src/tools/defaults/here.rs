//! What a default comes to on one machine, where the hardware or the environment decides it.

use crate::base::{Bytes, words};
use crate::machine::{Fact, Gpu, Machine};
use crate::tensorflow::schema::Release;
use crate::tensorflow::variables;

pub struct Here<'a> {
    pub machine: &'a dyn Machine,
    /// The release that was asked about.
    pub release: Option<Release>,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}

impl Here<'_> {
    /// A sentence about the field at `path`, or `None` where its default is the same everywhere.
    pub fn default_of(&self, path: &str) -> Option<String> {
        let set = |name: &str| (self.variable)(name).filter(|text| !text.is_empty());
        let shown = |name: &str| Some(format!("{name}={} applies", words::clipped(&set(name)?)));
        let text = match path {
            "intra_op_parallelism_threads" => self.threads(variables::INTRA_OP_THREADS.name),
            "inter_op_parallelism_threads" => match self.number(variables::INTER_OP_THREADS.name) {
                Some(..0) => {
                    "steps run on the calling thread, since TF_NUM_INTEROP_THREADS is negative"
                        .to_owned()
                }
                _ => self.threads(variables::INTER_OP_THREADS.name),
            },
            "session_inter_op_thread_pool.num_threads" => {
                self.threads(variables::INTER_OP_THREADS.name)
            }
            "device_count" => {
                self.of_gpus(|gpus| format!("1 CPU device and {}", words::count(gpus.len(), "GPU")))
            }
            "gpu_options.visible_device_list" => self.of_each_gpu(|gpu| gpu.name.clone()),
            "gpu_options.per_process_gpu_memory_fraction" => self.of_each_gpu(|gpu| {
                let free = gpu.free.unwrap_or(gpu.memory);
                format!("up to {}", Bytes(free.0 - self.reserve(gpu).0))
            }),
            "gpu_options.experimental.gpu_system_memory_size_in_mb" => {
                self.of_each_gpu(|gpu| self.reserve(gpu).to_string())
            }
            "gpu_options.allow_growth" => match &*set(variables::ALLOW_GROWTH.name)? {
                "true" => "on whatever the field says, from TF_FORCE_GPU_ALLOW_GROWTH".to_owned(),
                "false" => "off whatever the field says, from TF_FORCE_GPU_ALLOW_GROWTH".to_owned(),
                _ => "off: TF_FORCE_GPU_ALLOW_GROWTH counts only as `true` or `false`".to_owned(),
            },
            "gpu_options.experimental.use_cuda_malloc_async" => {
                shown(variables::GPU_ALLOCATOR.name)?
            }
            "gpu_options.experimental.gpu_host_mem_limit_in_mb" => {
                shown(variables::HOST_MEMORY.name)?
            }
            "rpc_options.compression_algorithm" => shown(variables::GRPC_OPTIONS.name)?,
            "graph_options.optimizer_options.global_jit_level" => {
                self.xla_flag("--tf_xla_auto_jit")?
            }
            "graph_options.optimizer_options.cpu_global_jit" => {
                self.xla_flag("--tf_xla_cpu_global_jit")?
            }
            "experimental.mlir_bridge_rollout" => self.xla_flag("--tf_mlir_enable_mlir_bridge")?,
            _ => return None,
        };
        Some(words::printable(&format!("{text}.")))
    }

    /// A variable that holds no number counts as not set.
    fn number(&self, variable: &str) -> Option<i32> {
        (self.variable)(variable)?.trim().parse().ok()
    }

    fn threads(&self, variable: &str) -> String {
        if let Some(threads @ 1..) = self.number(variable) {
            return format!("{}, from {variable}", words::count(threads as usize, "thread"));
        }
        let count = |fact| self.machine.count(fact).unwrap_or(1) as usize;
        let (visible, usable) = (count(Fact::CpuVisible), count(Fact::CpuCount));
        let threads = words::count(visible, "thread");
        if visible <= usable {
            return threads;
        }
        format!("{threads}, although the quota allows {}", words::count(usable, "CPU"))
    }

    fn xla_flag(&self, name: &str) -> Option<String> {
        let flags = (self.variable)(variables::XLA_FLAGS.name)?;
        let flag = flags.split_whitespace().find(|flag| flag.split('=').next() == Some(name))?;
        Some(format!("`{}` applies, from TF_XLA_FLAGS", words::clipped(flag)))
    }

    fn of_gpus(&self, describe: impl Fn(&[Gpu]) -> String) -> String {
        let types = (self.variable)(variables::DEVICE_TYPES.name);
        if types.is_some_and(|types| variables::leaves_out_gpus(&types)) {
            return format!("{}, since TF_ENABLED_DEVICE_TYPES leaves GPUs out", describe(&[]));
        }
        self.machine.gpus().map_or_else(|cause| format!("not known: {cause}"), describe)
    }

    fn of_each_gpu(&self, describe: impl Fn(&Gpu) -> String) -> String {
        self.of_gpus(|gpus| match gpus {
            [] => "no GPU".to_owned(),
            _ => words::list(
                gpus.iter().map(|gpu| format!("GPU {} ({})", gpu.index, describe(gpu))),
                "and",
            ),
        })
    }

    /// What TensorFlow leaves free. The 1800 MiB was measured in 2.22.1, and the rest read in its
    /// source.
    fn reserve(&self, gpu: &Gpu) -> Bytes {
        let free = gpu.free.unwrap_or(gpu.memory).mebibytes();
        let usual = match gpu.compute.major {
            _ if free < 2048 => 225,
            ..=6 => 500,
            7 => 1050,
            8 => 1536,
            _ => 1800,
        };
        let asked =
            self.number(variables::RESERVED_MEMORY.name).and_then(|size| u64::try_from(size).ok());
        Bytes(asked.into_iter().chain([usual]).find(|&size| size <= free).unwrap_or(0) << 20)
    }
}

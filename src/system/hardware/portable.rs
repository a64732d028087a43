//! The CPU and memory facts of macOS and Windows, which offer no sockets or NUMA nodes here.

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use super::{CpuLimits, Throttling};
use crate::base::Bytes;
use crate::machine::rank::{Binding, Rank};

#[derive(Default)]
pub struct Host {}

impl Host {
    pub fn cpu_limits(&self) -> CpuLimits {
        CpuLimits { affinity: self.visible_cpus(), quota: None }
    }

    pub fn visible_cpus(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    pub fn throttling(&self) -> Option<Throttling> {
        None
    }

    pub fn cores(&self) -> Option<usize> {
        System::physical_core_count().ok()
    }

    pub fn sockets(&self) -> Option<usize> {
        None
    }

    pub fn numa_nodes(&self) -> Option<usize> {
        None
    }

    pub fn model(&self) -> Option<String> {
        Some(processors()?.cpus().first()?.brand().trim().to_owned())
    }

    /// Those that matter to TensorFlow's kernels, in Linux's spelling.
    pub fn features(&self) -> Option<Vec<String>> {
        macro_rules! detected {
            ($detect:ident: $($rust:tt => $linux:literal),*) => {
                [$(std::arch::$detect!($rust).then(|| $linux.to_owned())),*]
            };
        }
        #[cfg(target_arch = "x86_64")]
        let features = detected!(is_x86_feature_detected:
            "sse4.1" => "sse4_1", "sse4.2" => "sse4_2", "avx" => "avx", "avx2" => "avx2",
            "fma" => "fma", "f16c" => "f16c", "avxvnni" => "avx_vnni", "avx512f" => "avx512f",
            "avx512vnni" => "avx512_vnni", "avx512bf16" => "avx512_bf16",
            "avx512fp16" => "avx512_fp16");
        #[cfg(target_arch = "aarch64")]
        let features = detected!(is_aarch64_feature_detected:
            "neon" => "asimd", "fp16" => "asimdhp", "dotprod" => "asimddp", "bf16" => "bf16",
            "i8mm" => "i8mm", "sve" => "sve", "sve2" => "sve2");
        Some(features.into_iter().flatten().collect())
    }

    pub fn online_cpus(&self) -> Option<usize> {
        Some(processors()?.cpus().len()).filter(|&count| count > 0)
    }

    /// Other processes' masks are not known here.
    pub fn neighbours(&self, _id: u32, _rank: &Rank, alone: Binding) -> Binding {
        alone
    }

    /// Only Linux has GPUs that share the host's memory.
    pub fn available_memory(&self) -> Option<Bytes> {
        None
    }

    pub fn memory(&self) -> Option<Bytes> {
        let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        Some(Bytes(System::new_with_specifics(ram).ok()?.total_memory()))
            .filter(|total| total.0 > 0)
    }
}

fn processors() -> Option<System> {
    System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing())).ok()
}

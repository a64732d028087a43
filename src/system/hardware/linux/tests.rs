//! Sample `/proc` and `/sys` trees, as containers and schedulers lay them out.

use tempfile::TempDir;

use super::*;

const V2: &str = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw";
const GIB: u64 = 1 << 30;

struct Tree(TempDir);

impl Tree {
    fn new() -> Self {
        Self(TempDir::new().unwrap()).file("proc/meminfo", "MemTotal:  67108864 kB\nMemFree: 1 kB")
    }

    fn in_cgroup(memberships: &str, mounts: &str) -> Self {
        Self::new().file("proc/self/cgroup", memberships).file("proc/self/mountinfo", mounts)
    }

    /// Two sockets, each a NUMA node of four cores. CPU n and n + 8 share a core.
    fn two_sockets() -> Self {
        let mut tree = Self::new()
            .file("sys/devices/system/cpu/online", "0-15")
            .file("sys/devices/system/node/possible", "0-2")
            .file("sys/devices/system/node/node0/cpulist", "0-3,8-11")
            .file("sys/devices/system/node/node1/cpulist", "4-7,12-15")
            .file("sys/devices/system/node/node2/cpulist", "");
        for cpu in 0..16 {
            let (folder, core) = (format!("sys/devices/system/cpu/cpu{cpu}/topology"), cpu % 8);
            tree = tree
                .file(&format!("{folder}/thread_siblings_list"), &format!("{core},{}", core + 8))
                .file(&format!("{folder}/physical_package_id"), &(core / 4).to_string());
        }
        tree
    }

    fn file(self, path: &str, text: &str) -> Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
        self
    }

    fn host(&self, affinity: &str) -> Host {
        let affinity = parse_cpu_list(affinity).unwrap().into();
        Host { root: self.0.path().into(), affinity, limits: OnceLock::new() }
    }

    fn count(&self) -> usize {
        self.host("0-15").cpu_limits().count()
    }

    fn memory(&self) -> u64 {
        self.host("0").memory().unwrap().0
    }
}

#[test]
fn without_limits_the_process_has_its_mask_and_all_memory() {
    let unlimited = Tree::in_cgroup("0::/a", V2)
        .file("sys/fs/cgroup/a/cpu.max", "max 100000")
        .file("sys/fs/cgroup/a/memory.max", "max");
    for tree in [Tree::new(), unlimited] {
        assert_eq!((tree.count(), tree.memory()), (16, 64 * GIB));
    }
}

#[test]
fn a_quota_rounds_down_to_between_one_and_the_mask() {
    for (quota, count) in [("250000 100000", 2), ("5000 100000", 1), ("990000 10000", 16)] {
        let tree = Tree::in_cgroup("0::/", V2).file("sys/fs/cgroup/cpu.max", quota);
        assert_eq!(tree.count(), count, "{quota}");
    }
}

#[test]
fn a_tighter_parent_wins_and_is_named() {
    let tree = Tree::in_cgroup("0::/pod/app:1/task", V2)
        .file("sys/fs/cgroup/pod/cpu.max", "300000 100000")
        .file("sys/fs/cgroup/pod/memory.max", &(2 * GIB).to_string())
        .file("sys/fs/cgroup/pod/app:1/cpu.max", "800000 100000")
        .file("sys/fs/cgroup/pod/app:1/memory.max", &(4 * GIB).to_string())
        .file("sys/fs/cgroup/other/cpu.max", "100000 100000");
    assert_eq!((tree.count(), tree.memory()), (3, 2 * GIB));
    assert!(tree.host("0").cpu_limits().quota.unwrap().file.ends_with("pod/cpu.max"));
}

#[test]
fn v1_controllers_are_found_beside_an_idle_v2_hierarchy() {
    let tree = Tree::in_cgroup(
        "5:cpuset:/elsewhere\n4:cpu,cpuacct:/slurm/job\n3:memory:/slurm/job\n0::/init.scope",
        "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n\
         2 0 0:2 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n\
         3 0 0:3 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n\
         4 0 0:4 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory",
    )
    .file("sys/fs/cgroup/cpu,cpuacct/slurm/job/cpu.cfs_quota_us", "-1")
    .file("sys/fs/cgroup/cpu,cpuacct/slurm/job/cpu.cfs_period_us", "100000")
    .file("sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_quota_us", "200000")
    .file("sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_period_us", "50000")
    .file("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "9223372036854771712")
    .file("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", &(8 * GIB).to_string());
    assert_eq!((tree.count(), tree.memory()), (4, 8 * GIB));
}

#[test]
fn a_v1_container_sees_its_own_cgroup_at_the_mount_point() {
    let tree = Tree::in_cgroup(
        r"4:cpu,memory:/machine\x2d1.scope",
        r"3 0 0:3 /machine\134x2d1.scope /my\040cgroups ro - cgroup cgroup rw,cpu,memory",
    )
    .file("my cgroups/cpu.cfs_quota_us", "600000")
    .file("my cgroups/cpu.cfs_period_us", "100000")
    .file("my cgroups/memory.limit_in_bytes", "9223372036854771712")
    .file("my cgroups/memory.stat", &format!("rss 5\nhierarchical_memory_limit {GIB}"));
    assert_eq!((tree.count(), tree.memory()), (6, GIB));
}

#[test]
fn the_limits_of_a_namespace_do_not_bind_a_process_outside_it() {
    let tree = Tree::in_cgroup("0::/../host", V2).file("sys/fs/cgroup/cpu.max", "100000 100000");
    assert_eq!(tree.count(), 16);
}

#[test]
fn topology_is_counted_among_the_cpus_in_the_mask() {
    let tree = Tree::two_sockets();
    for (mask, expected) in
        [("0-15", [8, 2, 2]), ("0-3", [4, 1, 1]), ("0,8", [1, 1, 1]), ("3-4,11", [2, 2, 2])]
    {
        let host = tree.host(mask);
        assert_eq!([host.cores(), host.sockets(), host.numa_nodes()], expected.map(Some), "{mask}");
        assert_eq!(host.online_cpus(), Some(16));
    }
}

#[test]
fn a_sandbox_without_topology_is_one_socket_of_plain_cores() {
    let tree = Tree::new();
    let host = tree.host("0-3");
    assert_eq!([host.cores(), host.sockets(), host.numa_nodes()], [4, 1, 1].map(Some));
}

#[test]
fn a_mask_from_the_status_file_leaves_out_offline_cpus() {
    let tree = Tree::two_sockets().file("proc/self/status", "Cpus_allowed_list:\t14-2047");
    assert_eq!(tree.host("0").affinity_from_status(), Some([14, 15].into()));
}

#[test]
fn models_and_features_are_read_on_both_architectures() {
    let arm = "processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f";
    for (cpuinfo, model, features) in [
        ("model\t: 1\nmodel name\t: EPYC: 7\nflags\t: avx fma\n\nflags\t: x", "EPYC: 7", "avx fma"),
        (arm, "Neoverse-V2", "fp asimd"),
        (&arm.replace("0x41", "0xc0"), "implementer 0xc0 part 0xd4f", "fp asimd"),
    ] {
        let tree = Tree::new().file("proc/cpuinfo", cpuinfo);
        assert_eq!(tree.host("0").model().unwrap(), model);
        assert_eq!(tree.host("0").features().unwrap().join(" "), features);
    }
}

#[test]
fn the_live_count_is_the_standard_librarys() {
    let expected = std::thread::available_parallelism().unwrap().get();
    assert_eq!(Host::default().cpu_limits().count(), expected);
}

/// The share of rank 0 of 4 on 48 cores in two sockets, where the launcher has `pool` and the
/// ranks that have started have `masks`.
fn share_among(pool: &str, masks: &[&str], quota: Option<usize>) -> String {
    use crate::machine::rank::{Binding, Rank, cores};
    let mut tree = Tree::new();
    for cpu in 0..96 {
        let file = format!("sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        tree = tree.file(&file, &format!("{}-{}", cpu & !1, cpu | 1));
    }
    let ranks = masks
        .iter()
        .enumerate()
        .map(|(rank, mask)| (11 + rank, 10, *mask, format!("A=b\0MPI_LOCALRANKID={rank}\0")));
    for (id, parent, mask, environment) in ranks.chain([(10, 0, pool, String::new())]) {
        tree = tree
            .file(&format!("proc/{id}/stat"), &format!("{id} (a) b) S {parent}{}", " 1".repeat(40)))
            .file(&format!("proc/{id}/status"), &format!("Cpus_allowed_list:\t{mask}"))
            .file(&format!("proc/{id}/environ"), &environment);
    }
    let variables = |name: &str| match name {
        "MPI_LOCALRANKID" => Some("0".to_owned()),
        "MPI_LOCALNRANKS" => Some("4".to_owned()),
        _ => None,
    };
    let (host, rank) = (tree.host(masks[0]), Rank::read(&variables).unwrap());
    let (cpus, cores) = (host.affinity().len(), host.cores().unwrap());
    let alone = Binding { cpus, cores, pool: 96, quota, ..Binding::default() };
    cores::share(&rank, &host.neighbours(11, &rank, alone), &variables).part.to_string()
}

#[test]
fn four_ranks_divide_48_cores_once_however_they_are_bound() {
    let all = "0-95";
    assert_eq!(share_among(all, &[all; 4], None), "12");
    assert_eq!(share_among(all, &["0-23", "24-47", "48-71", "72-95"], None), "12");
    assert_eq!(share_among(all, &["0-47", "48-95", "0-47", "48-95"], None), "12");
    assert_eq!(share_among(all, &["0-47", "48-95"], None), "12");
    assert_eq!(share_among(all, &["0-47"; 4], None), "6");
    assert_eq!(share_among("0-15", &["0-15"; 4], None), "2");
    assert_eq!(share_among(all, &["0-15"; 4], None), "2");
    assert_eq!(share_among(all, &[all; 4], Some(8)), "2");
}

#[test]
fn throttling_is_read_where_the_quota_is_set() {
    let v2 = Tree::in_cgroup("0::/pod/app", V2)
        .file("sys/fs/cgroup/pod/cpu.max", "200000 100000")
        .file("sys/fs/cgroup/pod/cpu.stat", "nr_periods 50\nnr_throttled 7\nthrottled_usec 3000")
        .file("sys/fs/cgroup/pod/app/cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_usec 0");
    let v1 = Tree::in_cgroup("3:cpu:/", "3 0 0:3 / /cpu rw - cgroup cgroup rw,cpu")
        .file("cpu/cpu.cfs_quota_us", "200000")
        .file("cpu/cpu.cfs_period_us", "100000")
        .file("cpu/cpu.stat", "nr_periods 50\nnr_throttled 7\nthrottled_time 3000000");
    let waited = std::time::Duration::from_millis(3);
    for host in [v2.host("0-95"), v1.host("0-95")] {
        assert_eq!(host.throttling(), Some(Throttling { periods: 50, throttled: 7, waited }));
        assert_eq!((host.visible_cpus(), host.cpu_limits().count()), (96, 2));
    }
    assert_eq!(Tree::new().host("0").throttling(), None);
}

//! The limits that cgroups v1 and v2 put on this process. An ancestor's limit binds it too.
//!
//! `available_parallelism` finds the same quota, but cannot say where it is set.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::read;
use crate::system::hardware::{Quota, Throttling};

pub fn cpu_quota(root: &Path) -> Option<Quota> {
    let quotas = folders(root, "cpu").into_iter().filter_map(|folder| quota_in(&folder));
    quotas.min_by(|a, b| a.cpus.total_cmp(&b.cpus))
}

/// No limit is `max` in v2 and `-1` in v1, and neither reads as a number here.
fn quota_in(folder: &Path) -> Option<Quota> {
    let (v2, v1) = (folder.join("cpu.max"), folder.join("cpu.cfs_quota_us"));
    let (file, quota, period) = match read(&v2) {
        Some(text) => {
            let (quota, period) = text.split_once(' ')?;
            (v2, quota.parse().ok()?, period.parse().ok()?)
        }
        None => (v1.clone(), number(&v1)?, number(&folder.join("cpu.cfs_period_us"))?),
    };
    (period > 0).then(|| Quota { cpus: quota as f64 / period as f64, file })
}

/// The kernel counts it in the cgroup that has the quota.
pub fn throttling(quota: &Quota) -> Option<Throttling> {
    let stat = read(&quota.file.with_file_name("cpu.stat"))?;
    let v2 = statistic(&stat, "throttled_usec").map(Duration::from_micros);
    Some(Throttling {
        periods: statistic(&stat, "nr_periods")?,
        throttled: statistic(&stat, "nr_throttled")?,
        waited: v2.or_else(|| statistic(&stat, "throttled_time").map(Duration::from_nanos))?,
    })
}

pub fn memory_limit(root: &Path) -> Option<u64> {
    let limits = folders(root, "memory").into_iter().flat_map(|folder| {
        match number(&folder.join("memory.limit_in_bytes")) {
            Some(v1) => [Some(v1), inherited_memory_limit(&folder)],
            None => [number(&folder.join("memory.max")), None],
        }
    });
    limits.flatten().min()
}

/// v1 reports this even for ancestors that a container cannot see.
fn inherited_memory_limit(folder: &Path) -> Option<u64> {
    statistic(&read(&folder.join("memory.stat"))?, "hierarchical_memory_limit")
}

/// Reads one of the lines `name number`.
fn statistic(stat: &str, name: &str) -> Option<u64> {
    stat.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))?.parse().ok()
}

fn number(file: &Path) -> Option<u64> {
    read(file)?.parse().ok()
}

/// The folders of this process's cgroup for a controller and of its visible ancestors.
fn folders(root: &Path, controller: &str) -> Vec<PathBuf> {
    let memberships = read(&root.join("proc/self/cgroup")).unwrap_or_default();
    let Some((version, group)) = membership(&memberships, controller) else { return Vec::new() };
    let mounts = read(&root.join("proc/self/mountinfo")).unwrap_or_default();
    let mut folders = Vec::new();
    for mount in mounts.lines().filter_map(|line| Mount::parse(line, version, controller)) {
        // A container's mount starts at its own cgroup, and a namespace shows outsiders as `..`.
        let Ok(below) = group.strip_prefix(&mount.group) else { continue };
        if below.components().all(|part| part != Component::ParentDir) {
            let top = root.join(mount.point.trim_start_matches('/'));
            folders.extend(below.ancestors().map(|ancestor| top.join(ancestor)));
        }
    }
    folders
}

#[derive(Clone, Copy)]
enum Version {
    V1,
    V2,
}

/// Reads lines of `id:controllers:path`. A controller that v1 does not claim belongs to v2.
fn membership<'a>(lines: &'a str, controller: &str) -> Option<(Version, &'a Path)> {
    let path_of = |wanted: &str| {
        let mut groups = lines.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        groups.find(|(names, _)| lists(names, wanted)).map(|(_, path)| Path::new(path))
    };
    let v1 = path_of(controller).map(|path| (Version::V1, path));
    v1.or_else(|| Some((Version::V2, path_of("")?)))
}

fn lists(names: &str, wanted: &str) -> bool {
    names.split(',').any(|name| name == wanted)
}

struct Mount {
    /// The cgroup that appears at `point`.
    group: String,
    point: String,
}

impl Mount {
    /// Reads `id parent device root point options... - type source options`.
    fn parse(line: &str, version: Version, controller: &str) -> Option<Self> {
        let (place, filesystem) = line.split_once(" - ")?;
        let mut filesystem = filesystem.split(' ');
        let wanted = match (version, filesystem.next()?) {
            (Version::V1, "cgroup") => lists(filesystem.nth(1)?, controller),
            (Version::V2, "cgroup2") => true,
            _ => false,
        };
        let mut paths = wanted.then(|| place.split(' ').skip(3).map(unescape))?;
        Some(Self { group: paths.next()?, point: paths.next()? })
    }
}

/// mountinfo writes these characters in octal. systemd's unit names are full of backslashes.
fn unescape(path: &str) -> String {
    path.replace(r"\040", " ").replace(r"\011", "\t").replace(r"\134", r"\")
}

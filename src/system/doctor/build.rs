//! What an installed wheel says of its own build: whether it has CUDA, and where it looks for it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use object::elf::{DT_RPATH, DT_RUNPATH, FileHeader64};
use object::read::elf::{Dyn, FileHeader};
use object::{Endianness, ReadCache};

use crate::machine::Capability;

/// 1.15 and 2.0 keep their files in the second.
const PACKAGES: [&str; 2] = ["tensorflow", "tensorflow_core"];
/// The library that loads CUDA's, and so whose search path counts.
const FRAMEWORKS: [&str; 3] =
    ["libtensorflow_framework.so.2", "libtensorflow_framework.so.1", "libtensorflow_framework.so"];

pub struct Build {
    /// `None` where the wheel does not say.
    pub has_cuda: Option<bool>,
    /// The oldest GPU that it has kernels for.
    pub oldest: Option<Capability>,
    /// The folders that it searches beside the loader's own.
    pub search_path: Option<Vec<PathBuf>>,
}

impl Build {
    pub fn in_folder(site_packages: &Path) -> Self {
        let packages = PACKAGES.map(|package| site_packages.join(package));
        let read = |it: &PathBuf| fs::read_to_string(it.join("python/platform/build_info.py")).ok();
        let info = packages.iter().find_map(read).unwrap_or_default();
        let mut libraries = packages.iter().flat_map(|it| FRAMEWORKS.map(|name| it.join(name)));
        Self {
            has_cuda: value(&info, "is_cuda_build").map(|it| it.starts_with("True")),
            oldest: value(&info, "cuda_compute_capabilities").and_then(oldest),
            search_path: libraries.find_map(|library| search_path(&library)),
        }
    }
}

/// The text from a key's value on. Releases write `key = x`, `('key', x)` or `'key': x`.
fn value<'a>(info: &'a str, key: &str) -> Option<&'a str> {
    let mut code = info.lines().filter(|line| !line.trim_start().starts_with('#'));
    let rest = code.find_map(|line| Some(line.split_once(key)?.1))?;
    Some(rest.trim_start_matches(['\'', '"', ',', ':', '=', ' ']))
}

/// Reads `['sm_60', 'compute_90']`.
fn oldest(list: &str) -> Option<Capability> {
    let names = list.strip_prefix('[')?.split_once(']')?.0.split(',');
    let number = |name: &str| name.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().ok();
    names.filter_map(number).min().map(|it| Capability { major: it / 10, minor: it % 10 })
}

fn search_path(library: &Path) -> Option<Vec<PathBuf>> {
    let file = &ReadCache::new(File::open(library).ok()?);
    let header = FileHeader64::<Endianness>::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, file).ok()?;
    let (entries, strings) = sections.dynamic(endian, file).ok()??;
    // Read whole, since a path can be longer than the cache will read as one string.
    let strings = sections.section(strings).ok()?;
    let strings = object::read::elf::SectionHeader::data(strings, endian, file).ok()?;
    let text = |tag| {
        let start = entries.iter().find(|entry| entry.tag(endian) == tag)?.val(endian);
        let bytes = strings.get(usize::try_from(start).ok()?..)?.split(|&it| it == 0).next()?;
        Some(String::from_utf8_lossy(bytes))
    };
    let path = text(DT_RUNPATH).or_else(|| text(DT_RPATH)).unwrap_or_default();
    let origin = library.parent()?.to_string_lossy();
    let folder = |entry: &str| {
        fs::canonicalize(entry.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin)).ok()
    };
    Some(path.split(':').filter_map(folder).collect())
}

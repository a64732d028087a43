//! Reads the paths in git's index, versions 2 to 4, as `gitformat-index(5)` lays them out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use prost::bytes::Buf;

const SUBMODULE_MODE: u32 = 0o160_000;
const EXTENDED_FLAG: u16 = 0x4000;
const LENGTH_FLAGS: u16 = 0xfff;

/// Given a path, and whether it is a submodule's.
type Filter = fn(&Path, bool) -> bool;

pub fn paths(file: &Path, wanted: Filter) -> io::Result<Vec<PathBuf>> {
    // A repository has none until something is added.
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let bytes = fs::read(file)?;
    // The index does not say whether its hashes are SHA-1 or SHA-256, but only one of them fits.
    let with_hashes_of = |length| {
        let Index { mut paths, link } = parse(&bytes, length, wanted)?;
        // A split index holds only the changes to a shared one.
        if let Some((hash, deleted)) = link.and_then(|link| link.split_at_checked(length))
            && hash.iter().any(|&byte| byte != 0)
        {
            let shared = file.with_file_name(format!("sharedindex.{}", hex::encode(hash)));
            let shared = shared.is_file().then(|| fs::read(shared))?.ok()?;
            let kept = |(position, _): &(u64, _)| bit(deleted, *position) != Some(true);
            paths.extend(parse(&shared, length, wanted)?.paths.into_iter().filter(kept));
        }
        Some(paths.into_iter().map(|(_, path)| path).collect())
    };
    let paths = [20, 32].into_iter().find_map(with_hashes_of);
    paths.ok_or_else(|| io::Error::other("it is damaged, or in a newer format"))
}

struct Index<'a> {
    /// Each with its position among all the entries.
    paths: Vec<(u64, PathBuf)>,
    /// The extension that a split index has.
    link: Option<&'a [u8]>,
}

fn parse(bytes: &[u8], hash_length: usize, wanted: Filter) -> Option<Index<'_>> {
    let mut rest = bytes.strip_prefix(b"DIRC")?;
    let version = rest.try_get_u32().ok().filter(|version| (2..=4).contains(version))?;
    let (mut index, mut name) = (Index { paths: Vec::new(), link: None }, Vec::new());
    for position in 0..rest.try_get_u32().ok()? {
        let before = rest.len();
        let mode = (&rest.split_off(..40 + hash_length)?[24..]).get_u32();
        let flags = rest.try_get_u16().ok()?;
        rest.split_off(..if flags & EXTENDED_FLAG == 0 { 0 } else { 2 })?;
        // Version 4 gives a name as a change to the end of the one before, and has no padding.
        let dropped = if version == 4 { varint(&mut rest)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend(rest.split_off(..rest.iter().position(|&byte| byte == 0)?)?);
        rest.split_off(..if version == 4 { 1 } else { 8 - (before - rest.len()) % 8 })?;
        if name.len().min(LENGTH_FLAGS.into()) != usize::from(flags & LENGTH_FLAGS) {
            return None;
        }
        #[cfg(unix)]
        let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&name);
        #[cfg(not(unix))]
        let path = str::from_utf8(&name).ok()?;
        if wanted(path.as_ref(), mode == SUBMODULE_MODE) {
            index.paths.push((position.into(), path.into()));
        }
    }
    while rest.len() > hash_length {
        let (signature, length) = (rest.split_off(..4)?, rest.try_get_u32().ok()?);
        let extension = rest.split_off(..length as usize)?;
        index.link = index.link.or((signature == b"link").then_some(extension));
    }
    (rest.len() == hash_length).then_some(index)
}

/// Git's own kind: the high bits come first, and each further byte adds 1 to them.
fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut high = 0_usize;
    loop {
        let byte = *rest.split_off_first()?;
        let number = high.checked_mul(128)? | usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
        high = number.checked_add(1)?;
    }
}

/// One bit of an EWAH bitmap, or `None` past its end. A marker word stands for a run of equal
/// words, and counts the literal words that follow it.
fn bit(bitmap: &[u8], position: u64) -> Option<bool> {
    let mut rest = bitmap.get(4..)?;
    let length = rest.try_get_u32().ok()? as usize;
    let (mut words, mut word) = (rest.get(..length.checked_mul(8)?)?, position / 64);
    loop {
        let marker = words.try_get_u64().ok()?;
        let (run, literals) = (marker >> 1 & 0xffff_ffff, marker >> 33);
        let Some(literal) = word.checked_sub(run) else { return Some(marker & 1 == 1) };
        words.split_off(..usize::try_from(literal.min(literals) * 8).ok()?)?;
        if literal < literals {
            return Some(words.try_get_u64().ok()? >> (position % 64) & 1 == 1);
        }
        word = literal - literals;
    }
}

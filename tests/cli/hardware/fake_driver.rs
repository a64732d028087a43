//! NVML and the CUDA driver for imaginary cards. The tests build this file as a shared library.
//!
//! `FAKE_CARDS` has one card a line, in PCI order: `name;MiB;major;minor;multiprocessors;traits`.
//! "Fastest first" is by multiprocessors. With `--cfg old` it is driver 460, which lacks some calls.
//! Only with `--cfg contexts` can it make a CUDA context. `FAKE_USERS` has one process a line:
//! `card pid MiB`.

#![allow(non_snake_case)]

use std::env::var;
use std::io::Write;

const MIB: u64 = 1 << 20;
const RESERVED: u64 = 480 * MIB;
const USED: u64 = 2048 * MIB;
/// The MIG slots that hold a slice, of seven.
const SLOTS: [usize; 2] = [0, 2];

const NOT_SUPPORTED: i32 = 3;
const NO_PERMISSION: i32 = 4;
const NOT_FOUND: i32 = 6;
const INSUFFICIENT_SIZE: i32 = 7;
const GPU_IS_LOST: i32 = 15;
const UNKNOWN: i32 = 999;

/// A card, or a slice of one. Its handle is `16 * card`, plus `1 + slot` for a slice.
#[derive(Clone)]
struct Device {
    card: usize,
    slot: Option<usize>,
    fields: Vec<String>,
}

fn cards() -> Vec<Device> {
    let text = var("FAKE_CARDS").unwrap_or_default();
    let fields = text.lines().map(|line| line.split(';').map(str::to_owned).collect());
    fields.enumerate().map(|(card, fields)| Device { card, slot: None, fields }).collect()
}

fn device(handle: usize) -> Device {
    Device { slot: (handle % 16).checked_sub(1), ..cards()[handle / 16].clone() }
}

impl Device {
    fn number(&self, field: usize) -> i32 {
        self.fields[field].parse().unwrap()
    }

    fn is(&self, word: &str) -> bool {
        self.fields[5].split(' ').any(|it| it == word)
    }

    fn name(&self) -> String {
        self.fields[0].clone() + if self.slot.is_some() { " MIG 2g.10gb" } else { "" }
    }

    fn total(&self) -> u64 {
        self.number(1) as u64 * MIB / if self.slot.is_some() { 4 } else { 1 }
    }

    /// Each process's ID and bytes.
    fn users(&self) -> Vec<[u64; 2]> {
        let text = var("FAKE_USERS").unwrap_or_default();
        let lines = text.lines().map(|it| Vec::from_iter(it.split(' ').flat_map(str::parse::<u64>)));
        lines.filter(|it| it[0] == self.card as u64).map(|it| [it[1], it[2] * MIB]).collect()
    }

    fn used(&self) -> u64 {
        self.users().iter().map(|user| user[1]).sum::<u64>() + if self.is("idle") { 0 } else { USED }
    }

    fn compute_mode(&self) -> i32 {
        2 * i32::from(self.is("prohibited")) + 3 * i32::from(self.is("exclusive"))
    }

    fn uuid_bytes(&self) -> [u8; 16] {
        let mut bytes = [0; 16];
        bytes[0] = 0xa0 + self.card as u8;
        bytes[15] = self.slot.map_or(0, |slot| slot as u8 + 1);
        bytes
    }

    fn uuid(&self) -> String {
        let [first, .., last] = self.uuid_bytes();
        match self.slot {
            Some(slot) if cfg!(old) => format!("MIG-{}/{slot}/0", device(16 * self.card).uuid()),
            Some(_) => format!("MIG-{first:02x}000000-0000-0000-0000-{last:012x}"),
            None => format!("GPU-{first:02x}000000-0000-0000-0000-{last:012x}"),
        }
    }

    /// No real machine has this domain, so none of its sysfs files apply.
    fn pci(&self, domain_digits: usize) -> String {
        format!("{:0domain_digits$X}:{:02X}:00.0", 0xfa4e, 0x1a + self.card)
    }
}

fn put<T>(target: *mut T, value: T) -> i32 {
    unsafe { target.write_unaligned(value) };
    0
}

fn put_text(target: *mut u8, room: u32, text: &str) -> i32 {
    assert!(text.len() < room as usize);
    unsafe { target.copy_from(format!("{text}\0").as_ptr(), text.len() + 1) };
    0
}

/// Notes that a driver was started, and gives the status that the test asked for.
fn start(driver: &str) -> i32 {
    if let Ok(log) = var("FAKE_LOG") {
        let log = std::fs::File::options().create(true).append(true).open(log);
        writeln!(log.unwrap(), "{driver}").unwrap();
    }
    var(format!("FAKE_{driver}_STATUS")).map_or(0, |status| status.parse().unwrap())
}

/// What CUDA shows, or `None` if it refuses the environment, which it reads once.
fn shown() -> Option<Vec<Device>> {
    static SHOWN: std::sync::OnceLock<Option<Vec<Device>>> = std::sync::OnceLock::new();
    SHOWN.get_or_init(enumerate).clone()
}

fn enumerate() -> Option<Vec<Device>> {
    let mut all = cards();
    all.retain(|card| !card.is("forbidden") && !card.is("lost"));
    match var("CUDA_DEVICE_ORDER").as_deref() {
        Ok("PCI_BUS_ID") => {}
        Ok("FASTEST_FIRST") | Err(_) => all.sort_by_key(|card| (-card.number(4), !card.is("faster"))),
        Ok(_) => return None,
    }
    let slice = |card: &Device, slot| Device { slot: Some(slot), ..card.clone() };
    let parts = |card: &Device, slots: &[usize]| match card.is("mig") {
        true if card.is("unsliced") => Vec::new(),
        true => slots.iter().map(|&slot| slice(card, slot)).collect(),
        false => vec![card.clone()],
    };
    let by_default: Vec<Device> = all.iter().flat_map(|card| parts(card, &SLOTS[..1])).collect();
    let Ok(mask) = var("CUDA_VISIBLE_DEVICES") else { return Some(by_default) };
    let named = mask.split(',').map_while(|entry| match entry.parse::<usize>() {
        Ok(index) => by_default.get(index).cloned(),
        Err(_) if entry.len() <= "GPU-".len() => None,
        Err(_) => {
            all.iter().flat_map(|card| parts(card, &SLOTS)).find(|it| it.uuid().starts_with(entry))
        }
    });
    let named: Vec<Device> = named.collect();
    let distinct: std::collections::HashSet<_> = named.iter().map(Device::uuid).collect();
    (distinct.len() == named.len()).then_some(named)
}

fn ordinal(device: i32) -> Device {
    shown().unwrap().remove(device as usize)
}

macro_rules! export {
    ($($(#[$only:meta])? fn $name:ident $arguments:tt $body:block)*) => {$(
        $(#[$only])?
        #[unsafe(no_mangle)]
        pub extern "C" fn $name $arguments -> i32 $body
    )*};
}

#[cfg(contexts)]
mod fake_contexts;

export! {
    fn nvmlInit_v2() { start("NVML") }
    fn nvmlShutdown() { 0 }
    fn nvmlSystemGetDriverVersion(text: *mut u8, room: u32) {
        put_text(text, room, if cfg!(old) { "460.91.03" } else { "580.65.06" })
    }
    fn nvmlDeviceGetCount_v2(count: *mut u32) { put(count, cards().len() as u32) }
    fn nvmlDeviceGetHandleByIndex_v2(index: u32, handle: *mut usize) {
        match &cards()[index as usize] {
            card if card.is("forbidden") => NO_PERMISSION,
            card if card.is("lost") => GPU_IS_LOST,
            card => put(handle, 16 * card.card),
        }
    }
    fn nvmlDeviceGetName(it: usize, text: *mut u8, room: u32) {
        if device(it).is("garbled") { put(text.cast(), [0xf8u8, 0x95, 0]) } else { put_text(text, room, &device(it).name()) }
    }
    fn nvmlDeviceGetUUID(it: usize, text: *mut u8, room: u32) {
        put_text(text, room, &device(it).uuid()[if device(it).is("jetson") { 4 } else { 0 }..])
    }
    // `busId` follows a 16-byte legacy name and five integers.
    fn nvmlDeviceGetPciInfo_v3(it: usize, info: *mut u8) {
        if device(it).is("jetson") { return NOT_SUPPORTED }
        put_text(info.wrapping_add(36), 32, &device(it).pci(8))
    }
    fn nvmlDeviceGetMemoryInfo(it: usize, info: *mut [u64; 3]) {
        let total = device(it).total();
        if device(it).is("shared") { return NOT_SUPPORTED }
        put(info, [total, total - RESERVED - device(it).used(), RESERVED + device(it).used()])
    }
    #[cfg(not(old))]
    fn nvmlDeviceGetMemoryInfo_v2(it: usize, info: *mut [u64; 5]) {
        let (version, total) = (unsafe { (*info)[0] }, device(it).total());
        assert_eq!(version as u32, 40 | 2 << 24);
        if device(it).is("shared") { return NOT_SUPPORTED }
        if device(it).is("mig") && device(it).slot.is_none() { return NO_PERMISSION }
        if device(it).is("v1") { return UNKNOWN }
        put(info, [version, total, RESERVED, total - RESERVED - device(it).used(), device(it).used()])
    }
    fn nvmlDeviceGetMaxClockInfo(it: usize, _which: i32, clock: *mut u32) {
        put(clock, if device(it).is("faster") { 1700 } else { 1500 })
    }
    fn nvmlDeviceGetComputeMode(it: usize, mode: *mut i32) { put(mode, device(it).compute_mode()) }
    // Each entry is an ID, the bytes, and two IDs of MIG instances.
    fn nvmlDeviceGetComputeRunningProcesses_v3(it: usize, count: *mut u32, entries: *mut [u64; 3]) {
        if device(it).is("unlisted") { return NOT_SUPPORTED }
        let (users, room) = (device(it).users(), unsafe { *count } as usize);
        put(count, users.len() as u32);
        if users.len() > room { return INSUFFICIENT_SIZE }
        users.iter().enumerate().map(|(at, &[id, bytes])| put(entries.wrapping_add(at), [id, bytes, u64::MAX])).sum()
    }
    fn nvmlDeviceGetCudaComputeCapability(it: usize, major: *mut i32, minor: *mut i32) {
        put(major, device(it).number(2)) + put(minor, device(it).number(3))
    }
    fn nvmlDeviceGetUtilizationRates(it: usize, rates: *mut [u32; 2]) {
        if device(it).is("mig") || device(it).is("shared") { NOT_SUPPORTED } else { put(rates, [7, 1]) }
    }
    fn nvmlDeviceGetMigMode(it: usize, current: *mut u32, pending: *mut u32) {
        if device(it).is("mig") { put(current, 1) + put(pending, 1) } else { NOT_SUPPORTED }
    }
    fn nvmlDeviceGetMaxMigDeviceCount(_it: usize, count: *mut u32) { put(count, 7) }
    fn nvmlDeviceGetMigDeviceHandleByIndex(it: usize, slot: u32, handle: *mut usize) {
        let filled = SLOTS.contains(&(slot as usize)) && !device(it).is("unsliced");
        if filled { put(handle, it + 1 + slot as usize) } else { NOT_FOUND }
    }

    fn cuInit(_flags: u32) {
        match (start("CUDA"), shown()) {
            (0, None) => 101,
            (0, Some(devices)) if devices.is_empty() => 100,
            (status, _) => status,
        }
    }
    fn cuGetErrorString(_status: i32, text: *mut *const u8) { put(text, c"system not yet initialized".as_ptr().cast()) }
    fn cuDriverGetVersion(version: *mut i32) { put(version, if cfg!(old) { 11020 } else { 13000 }) }
    fn cuDeviceGetCount(count: *mut i32) { put(count, shown().unwrap().len() as i32) }
    fn cuDeviceGet(it: *mut i32, index: i32) { put(it, index) }
    fn cuDeviceGetName(text: *mut u8, room: u32, it: i32) { put_text(text, room, &ordinal(it).name()) }
    fn cuDeviceGetPCIBusId(text: *mut u8, room: u32, it: i32) { put_text(text, room, &ordinal(it).pci(4)) }
    fn cuDeviceTotalMem_v2(bytes: *mut u64, it: i32) {
        if ordinal(it).is("dead") { return UNKNOWN }
        put(bytes, ordinal(it).total() - if var("WSL_DISTRO_NAME").is_ok() { 0 } else { RESERVED })
    }
    fn cuDeviceGetUuid(uuid: *mut [u8; 16], it: i32) { put(uuid, device(16 * ordinal(it).card).uuid_bytes()) }
    #[cfg(not(old))]
    fn cuDeviceGetUuid_v2(uuid: *mut [u8; 16], it: i32) { put(uuid, ordinal(it).uuid_bytes()) }
    fn cuDeviceGetAttribute(value: *mut i32, attribute: i32, it: i32) {
        put(value, match attribute {
            75 => ordinal(it).number(2),
            76 => ordinal(it).number(3),
            16 => ordinal(it).number(4),
            18 => ordinal(it).is("jetson").into(),
            20 => ordinal(it).compute_mode(),
            // The size of a warp, which will do for every limit that TensorFlow asks about.
            _ => 32,
        })
    }
}

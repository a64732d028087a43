//! The part of the fake driver that only TensorFlow's CUDA build needs: contexts, memory, streams
//! and the CUDA runtime. It is enough to create devices. No kernel runs.

use std::cell::Cell;

use super::{RESERVED, ordinal, put, shown};

const DEVICE_UNAVAILABLE: i32 = 46;

thread_local! {
    /// A context is its device's ordinal plus 1.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

/// A value that no other handle or allocation has. Nothing is ever read through it.
fn fresh(size: usize) -> usize {
    static NEXT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(1 << 44);
    NEXT.fetch_add(size.next_multiple_of(1 << 21), std::sync::atomic::Ordering::Relaxed)
}

fn current() -> i32 {
    CURRENT.get().saturating_sub(1) as i32
}

macro_rules! succeed {
    ($($name:ident)*) => { export! { $(fn $name() { 0 })* } };
}

succeed! {
    cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2 cuDevicePrimaryCtxRelease
    cuDevicePrimaryCtxRelease_v2 cuCtxSynchronize cuStreamSynchronize cuStreamQuery
    cuStreamDestroy_v2 cuStreamWaitEvent cuEventRecord cuEventQuery cuEventSynchronize
    cuEventDestroy_v2 cuMemFree_v2 cuMemFreeHost cuMemsetD8_v2 cuMemsetD8Async cuMemsetD32_v2
    cuMemsetD32Async cudaSetDevice cudaFree cudaGetLastError __cudaRegisterFatBinary
    __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary __cudaRegisterFunction __cudaRegisterVar
}

export! {
    fn cuGetErrorName(_status: i32, text: *mut *const u8) { put(text, c"FAKE".as_ptr().cast()) }
    fn cuDeviceComputeCapability(major: *mut i32, minor: *mut i32, it: i32) {
        put(major, ordinal(it).number(2)) + put(minor, ordinal(it).number(3))
    }
    fn cuDeviceCanAccessPeer(can: *mut i32) { put(can, 0) }
    fn cuDevicePrimaryCtxGetState(_it: i32, flags: *mut u32, active: *mut i32) { put(flags, 0) + put(active, 0) }
    fn cuDevicePrimaryCtxRetain(context: *mut usize, it: i32) {
        if ordinal(it).is("prohibited") { DEVICE_UNAVAILABLE } else { put(context, it as usize + 1) }
    }
    fn cuCtxSetCurrent(context: usize) { CURRENT.set(context); 0 }
    fn cuCtxGetCurrent(context: *mut usize) { put(context, CURRENT.get()) }
    fn cuCtxGetDevice(it: *mut i32) { put(it, current()) }
    fn cuCtxGetStreamPriorityRange(low: *mut i32, high: *mut i32) { put(low, 0) + put(high, -5) }
    fn cuMemGetInfo_v2(free: *mut u64, total: *mut u64) {
        let device = ordinal(current());
        put(free, device.total() - RESERVED - device.used()) + put(total, device.total() - RESERVED)
    }
    fn cuMemAlloc_v2(address: *mut usize, size: usize) { put(address, fresh(size)) }
    fn cuMemHostAlloc(address: *mut *mut u8, size: usize) {
        let layout = std::alloc::Layout::from_size_align(size, 256).unwrap();
        put(address, unsafe { std::alloc::alloc(layout) })
    }
    fn cuMemGetAllocationGranularity(size: *mut usize) { put(size, 1 << 21) }
    fn cuMulticastGetGranularity(size: *mut usize) { put(size, 1 << 21) }
    fn cuStreamCreate(stream: *mut usize) { put(stream, fresh(1)) }
    fn cuStreamCreateWithPriority(stream: *mut usize) { put(stream, fresh(1)) }
    fn cuEventCreate(event: *mut usize) { put(event, fresh(1)) }

    fn cudaRuntimeGetVersion(version: *mut i32) { put(version, 12080) }
    fn cudaDriverGetVersion(version: *mut i32) { super::cuDriverGetVersion(version) }
    fn cudaGetDeviceCount(count: *mut i32) { put(count, shown().unwrap_or_default().len() as i32) }
    fn cudaGetDevice(it: *mut i32) { put(it, current()) }
    fn cudaDeviceGetStreamPriorityRange(low: *mut i32, high: *mut i32) { cuCtxGetStreamPriorityRange(low, high) }
    fn cudnnGetProperty(_which: i32, value: *mut i32) { put(value, 9) }
    fn cublasGetProperty(_which: i32, value: *mut i32) { put(value, 12) }
}

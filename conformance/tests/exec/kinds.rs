//! Each kind of race, leak and other finding, in a few calls.

use std::ptr;

use drygpu_abi::cuda::*;

use crate::driver::{SIZE, allocate, iota, map, pinned, print_first_byte, start, stream, zeros};
use crate::twins::Pair;

pub(crate) const PAIRS: &[Pair] = pairs! {
    write_then_read: "" => "error[race]",
    read_then_write: "" => "error[race]",
    write_then_write: "" => "error[race]",
    blocking_copy_beside_a_non_blocking_stream: "" => "error[race]",
    wait_before_record: "" => "error[race]",
    kernel_beside_a_fill: "" => "error[race]",
    race_across_devices: "--machine 8xh100" => "error[race]",
    pool_memory_freed_on_another_stream: "" => "cuMemFreeAsync",
    leaked_device_memory: "" => "error[leak]",
    leaked_pinned_memory: "" => "error[leak]",
    leaked_managed_memory: "" => "error[leak]",
    leaked_pool_memory: "" => "error[leak]",
    leaked_registration: "" => "error[leak]",
    leaked_array: "" => "error[leak]",
    leaked_stream: "" => "error[leak]",
    leaked_event: "" => "error[leak]",
    leaked_context: "" => "error[leak]",
    leak_left_to_an_exit_handler: "" => "error[leak]",
    leak_after_a_sticky_error: "--fault fail:cuMemcpyHtoD:1" => "error[leak]",
    unmapped_before_a_copy: "" => "error[use-after-free]",
    unmapped_during_a_copy: "" => "error[use-after-free]",
    staged_copy_beside_a_non_blocking_stream: "" => "may not have finished",
    use_after_free: "" => "error[use-after-free]",
    double_free: "" => "error[double-free]",
    uninitialized_read: "" => "error[uninitialized-read]",
    kernel_out_of_bounds: "" => "error[out-of-bounds]",
    peer_not_enabled: "--machine 8xh100" => "error[peer-not-enabled]",
};

/// Does `first` and `second` on two streams, and orders them unless there is a bug.
fn on_two_streams(bug: bool, first: impl Fn(CUdeviceptr, CUstream), second: impl Fn(CUdeviceptr, CUstream)) {
    start(0);
    let (memory, a, b, event) = (zeros(), stream(), stream(), get!(stream.cuEventCreate(0)));
    first(memory, a);
    if !bug {
        ok!(stream.cuEventRecord(event, a));
        ok!(stream.cuStreamWaitEvent(b, event, 0));
    }
    second(memory, b);
    ok!(context.cuCtxSynchronize());
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn fill(memory: CUdeviceptr, stream: CUstream) {
    ok!(copy.cuMemsetD8Async(memory, 7, SIZE, stream));
}

fn download(memory: CUdeviceptr, stream: CUstream) {
    ok!(copy.cuMemcpyDtoHAsync_v2(pinned(0), memory, SIZE, stream));
}

fn write_then_read(bug: bool) {
    on_two_streams(bug, fill, download);
}

fn read_then_write(bug: bool) {
    on_two_streams(bug, download, fill);
}

fn write_then_write(bug: bool) {
    on_two_streams(bug, fill, fill);
}

fn blocking_copy_beside_a_non_blocking_stream(bug: bool) {
    start(0);
    let memory = zeros();
    fill(memory, get!(stream.cuStreamCreate(if bug { CU_STREAM_NON_BLOCKING } else { 0 })));
    print_first_byte(memory);
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn wait_before_record(bug: bool) {
    start(0);
    let (memory, a, b, event) = (zeros(), stream(), stream(), get!(stream.cuEventCreate(0)));
    fill(memory, a);
    let (record, wait) = (|| ok!(stream.cuEventRecord(event, a)), || ok!(stream.cuStreamWaitEvent(b, event, 0)));
    let _ = if bug { (wait(), record()) } else { (record(), wait()) };
    download(memory, b);
    ok!(context.cuCtxSynchronize());
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn kernel_beside_a_fill(bug: bool) {
    start(0);
    let (memory, stream) = (zeros(), stream());
    fill(memory, stream);
    if !bug {
        ok!(stream.cuStreamSynchronize(stream));
    }
    assert_eq!(iota(memory, 16), CUDA_SUCCESS);
    ok!(context.cuCtxSynchronize());
    print_first_byte(memory);
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn race_across_devices(bug: bool) {
    let (first, from, a) = (start(0), zeros(), stream());
    fill(from, a);
    let (second, to, b) = (start(1), zeros(), stream());
    if !bug {
        ok!(stream.cuStreamSynchronize(a));
    }
    ok!(copy.cuMemcpyPeerAsync(to, second, from, first, SIZE, b));
    ok!(stream.cuStreamSynchronize(b));
    print_first_byte(to);
    (0..2).for_each(|device| ok!(context.cuDevicePrimaryCtxReset_v2(device)));
}

fn pool_memory_freed_on_another_stream(bug: bool) {
    start(0);
    let (a, b) = (stream(), stream());
    let memory = get!(pool.cuMemAllocAsync(SIZE, a));
    fill(memory, a);
    ok!(pool.cuMemFreeAsync(memory, if bug { b } else { a }));
    ok!(context.cuCtxSynchronize());
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

macro_rules! leaks {
    ($($name:ident: $object:ident = $create:expr => $destroy:expr;)*) => {$(
        fn $name(bug: bool) {
            start(0);
            let $object = $create;
            if !bug {
                $destroy;
            }
        }
    )*};
}

leaks! {
    leaked_device_memory: memory = allocate() => ok!(memory.cuMemFree_v2(memory));
    leaked_pinned_memory: host = pinned(0) => ok!(memory.cuMemFreeHost(host));
    leaked_managed_memory: memory = get!(memory.cuMemAllocManaged(SIZE, CU_MEM_ATTACH_GLOBAL)) => ok!(memory.cuMemFree_v2(memory));
    leaked_pool_memory: memory = get!(pool.cuMemAllocAsync(SIZE, CUstream::default())) => ok!(pool.cuMemFreeAsync(memory, CUstream::default()));
    leaked_registration: page = registered() => ok!(memory.cuMemHostUnregister(page));
    leaked_array: array = array() => ok!(array.cuArrayDestroy(array));
    leaked_stream: stream = stream() => ok!(stream.cuStreamDestroy_v2(stream));
    leaked_event: event = get!(stream.cuEventCreate(0)) => ok!(stream.cuEventDestroy_v2(event));
    leaked_context: context = get!(context.cuCtxCreate_v2(0, 0)) => ok!(context.cuCtxDestroy_v2(context));
}

fn registered() -> *mut std::ffi::c_void {
    let page = map(ptr::null_mut(), libc::PROT_READ | libc::PROT_WRITE);
    ok!(memory.cuMemHostRegister_v2(page, 4096, 0));
    page
}

fn array() -> CUarray {
    let descriptor = CUDA_ARRAY_DESCRIPTOR { Width: 4, Height: 4, Format: CU_AD_FORMAT_UNSIGNED_INT8, NumChannels: 1 };
    get!(array.cuArrayCreate_v2(&descriptor))
}

fn leak_left_to_an_exit_handler(bug: bool) {
    extern "C" fn release() {
        ok!(context.cuDevicePrimaryCtxRelease_v2(0));
    }
    leaked_device_memory(bug);
    // SAFETY: the handler takes no arguments.
    unsafe { libc::atexit(release) };
}

fn leak_after_a_sticky_error(bug: bool) {
    start(0);
    let (memory, pooled) = (allocate(), get!(pool.cuMemAllocAsync(SIZE, CUstream::default())));
    show!(copy.cuMemcpyHtoD_v2(memory, [1_u8; SIZE].as_ptr().cast(), SIZE));
    show!(pool.cuMemFreeAsync(pooled, CUstream::default()));
    if !bug {
        show!(memory.cuMemFree_v2(memory));
    }
}

fn unmap_if(bug: bool, page: *mut std::ffi::c_void) {
    // SAFETY: the program does not touch the page again.
    assert!(!bug || unsafe { libc::mprotect(page, 4096, libc::PROT_NONE) } == 0);
}

fn unmapped_before_a_copy(bug: bool) {
    start(0);
    let (memory, page) = (zeros(), registered());
    unmap_if(bug, page);
    ok!(copy.cuMemcpyDtoH_v2(page, memory, SIZE));
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn unmapped_during_a_copy(bug: bool) {
    start(0);
    let (memory, page, stream) = (allocate(), registered(), stream());
    ok!(copy.cuMemcpyHtoDAsync_v2(memory, page, SIZE, stream));
    unmap_if(bug, page);
    ok!(stream.cuStreamSynchronize(stream));
    unmap_if(true, page);
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn staged_copy_beside_a_non_blocking_stream(bug: bool) {
    start(0);
    let (memory, other, stream) = (allocate(), zeros(), stream());
    ok!(copy.cuMemcpyHtoD_v2(memory, [1_u8; SIZE].as_ptr().cast(), SIZE));
    fill(other, stream);
    if !bug {
        ok!(stream.cuStreamSynchronize(CUstream::default()));
    }
    download(memory, stream);
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn use_after_free(bug: bool) {
    start(0);
    let memory = allocate();
    let (fill, free) = (|| show!(copy.cuMemsetD8_v2(memory, 0, SIZE)), || ok!(memory.cuMemFree_v2(memory)));
    let _ = if bug { (free(), fill()) } else { (fill(), free()) };
}

pub(crate) fn double_free(bug: bool) {
    start(0);
    let memory = allocate();
    (0..=u8::from(bug)).for_each(|_| _ = call!(memory.cuMemFree_v2(memory)));
}

fn uninitialized_read(bug: bool) {
    start(0);
    let memory = if bug { allocate() } else { zeros() };
    print_first_byte(memory);
    ok!(memory.cuMemFree_v2(memory));
}

fn kernel_out_of_bounds(bug: bool) {
    start(0);
    iota(allocate(), 16 + u64::from(bug));
    show!(context.cuCtxSynchronize());
    ok!(context.cuDevicePrimaryCtxReset_v2(0));
}

fn peer_not_enabled(bug: bool) {
    let (peer, memory) = (start(1), allocate());
    start(0);
    if !bug {
        ok!(context.cuCtxEnablePeerAccess(peer, 0));
    }
    iota(memory, 16);
    show!(context.cuCtxSynchronize());
    (0..2).for_each(|device| ok!(context.cuDevicePrimaryCtxReset_v2(device)));
}

//! What the small programs share: `libcuda.so.1`, loaded as any client loads it, and common steps.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::LazyLock;

use drygpu_abi::cuda::*;

pub(crate) const SIZE: usize = 64;

pub(crate) fn symbol(name: &CStr) -> *const c_void {
    // SAFETY: both strings end with a zero.
    unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "no libcuda.so.1");
        libc::dlsym(library, name.as_ptr())
    }
}

// SAFETY: a driver's symbols have the signatures that `drygpu_abi` declares.
pub(crate) static DRIVER: LazyLock<Functions> = LazyLock::new(|| unsafe { Functions::from_lookup(symbol) });

/// Makes a call, and gives its result.
macro_rules! call {
    ($topic:ident.$name:ident($($argument:expr),*)) => {
        // SAFETY: the programs pass valid addresses, except for the bugs that only the simulator is given.
        unsafe { $crate::driver::DRIVER.$topic.$name.expect(stringify!($name))($($argument),*) }
    };
}

/// Makes a call that must succeed.
macro_rules! ok {
    ($topic:ident.$name:ident $arguments:tt) => {
        assert_eq!(call!($topic.$name $arguments), 0, stringify!($name))
    };
}

/// Makes a call, and prints its result.
macro_rules! show {
    ($topic:ident.$name:ident $arguments:tt) => {
        println!("{}: {}", stringify!($name), $crate::driver::name_of(call!($topic.$name $arguments)))
    };
}

/// Makes a call that must succeed, and gives what it stores through its first argument.
macro_rules! get {
    ($topic:ident.$name:ident($($argument:expr),*)) => {{
        let mut out = Default::default();
        ok!($topic.$name(&raw mut out $(, $argument)*));
        out
    }};
}

pub(crate) fn name_of(result: CUresult) -> &'static str {
    // SAFETY: the driver gives a string that lasts for ever.
    unsafe {
        let mut name = ptr::null();
        assert_eq!(DRIVER.error.cuGetErrorName.unwrap()(result, &mut name), 0);
        CStr::from_ptr(name).to_str().unwrap()
    }
}

/// Makes a device's primary context current.
pub(crate) fn start(device: CUdevice) -> CUcontext {
    ok!(device.cuInit(0));
    let context = get!(context.cuDevicePrimaryCtxRetain(device));
    ok!(context.cuCtxSetCurrent(context));
    context
}

pub(crate) fn stream() -> CUstream {
    get!(stream.cuStreamCreate(CU_STREAM_NON_BLOCKING))
}

pub(crate) fn allocate() -> CUdeviceptr {
    get!(memory.cuMemAlloc_v2(SIZE))
}

/// An allocation of zeros, with nothing pending.
pub(crate) fn zeros() -> CUdeviceptr {
    let memory = allocate();
    ok!(copy.cuMemsetD8_v2(memory, 0, SIZE));
    ok!(context.cuCtxSynchronize());
    memory
}

pub(crate) fn pinned(byte: u8) -> *mut c_void {
    let host = get!(memory.cuMemAllocHost_v2(SIZE));
    write(host, byte);
    host
}

pub(crate) fn write(host: *mut c_void, byte: u8) {
    // SAFETY: every host buffer here has this many bytes.
    unsafe { host.write_bytes(byte, SIZE) };
}

pub(crate) fn print_first_byte(memory: CUdeviceptr) {
    let mut bytes = [0_u8; SIZE];
    ok!(copy.cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), memory, SIZE));
    println!("first byte: {}", bytes[0]);
}

/// Maps a page at `address`, or anywhere if that is null.
pub(crate) fn map(address: *mut c_void, protection: i32) -> *mut c_void {
    let fixed = if address.is_null() { 0 } else { libc::MAP_FIXED };
    // SAFETY: `address` is null, or a page that this function gave.
    let page = unsafe { libc::mmap(address, 4096, protection, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | fixed, -1, 0) };
    assert_ne!(page, libc::MAP_FAILED);
    page
}

/// Launches the built-in kernel that stores 1, 2, 3 and so on in `items` words.
pub(crate) fn iota(mut memory: CUdeviceptr, mut items: u64) -> CUresult {
    let module = get!(kernel.cuModuleLoadData(drygpu_spec::PTX.as_ptr().cast()));
    let function = get!(kernel.cuModuleGetFunction(module, c"drygpu_iota".as_ptr()));
    let mut first = 1_u32;
    let mut params = [(&raw mut memory).cast(), (&raw mut first).cast(), (&raw mut items).cast()];
    call!(kernel.cuLaunchKernel(
        function,
        1,
        1,
        1,
        32,
        1,
        1,
        0,
        CUstream::default(),
        params.as_mut_ptr(),
        ptr::null_mut()
    ))
}

/// Runs `child` in a fork, and waits for it. It ends as a program does, exit handlers included.
pub(crate) fn in_fork(child: impl FnOnce()) {
    // SAFETY: these programs have no other thread when they fork.
    unsafe {
        let (id, mut status) = (libc::fork(), 0);
        if id == 0 {
            child();
            libc::exit(0);
        }
        assert_eq!((libc::waitpid(id, &mut status, 0), status), (id, 0));
    }
}

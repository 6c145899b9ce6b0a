//! One call of the runtime's: its way to the driver, its lazy start, and the thread's last error.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_void};
use std::mem;
use std::sync::OnceLock;

const INSUFFICIENT_DRIVER: u32 = 35;
pub(crate) const MISSING_CONFIGURATION: u32 = 52;
const NOT_READY: u32 = 600;
const NOT_SUPPORTED: u32 = 801;
const UNKNOWN: u32 = 999;

/// The runtime's errors have the driver's numbers.
pub(crate) type Status<T = ()> = Result<T, u32>;

/// In place of an error: the call succeeds, and has no more to do.
const DONE: u32 = u32::MAX;

thread_local! {
    /// With the call that gave it.
    pub(crate) static LAST_ERROR: Cell<(u32, &'static str)> = const { Cell::new((0, "")) };
    /// The device whose primary context the thread gets when it has none.
    pub(crate) static DEVICE: Cell<i32> = const { Cell::new(0) };
}

static LOOKUP: OnceLock<fn(&CStr) -> *const c_void> = OnceLock::new();

/// Makes the runtime a client of these functions, in place of those of `libcuda.so.1`. Only its first use counts.
///
/// # Safety
///
/// `lookup` gives the simulated driver's function for a symbol, or null.
pub unsafe fn connect(lookup: fn(&CStr) -> *const c_void) {
    LOOKUP.get_or_init(|| lookup);
}

/// Leaves this thread as if it had made no call.
pub fn start_thread() {
    LAST_ERROR.take();
    DEVICE.take();
}

fn in_library(symbol: &CStr) -> *const c_void {
    // SAFETY: both strings end in a zero, and the library is never closed.
    unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        if library.is_null() { library } else { libc::dlsym(library, symbol.as_ptr()) }
    }
}

/// A function of the driver's, with its form for the per-thread default stream.
pub(crate) struct Symbol(&'static str, OnceLock<[usize; 2]>);

impl Symbol {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }

    pub(crate) fn address(&self, per_thread: bool) -> usize {
        let find = |suffix| {
            let name = CString::new(format!("{}{suffix}", self.0)).ok()?;
            Some(LOOKUP.get_or_init(|| in_library)(&name) as usize).filter(|&it| it != 0)
        };
        self.1.get_or_init(|| {
            [find(""), find("_ptsz").or_else(|| find("_ptds")).or_else(|| find(""))].map(|it| it.unwrap_or(0))
        })[usize::from(per_thread)]
    }

    /// # Safety
    ///
    /// The arguments are what the function takes, and none is a float or a struct.
    unsafe fn call(&self, per_thread: bool, given: &[u64]) -> u32 {
        type Widest = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64) -> u32;
        let [a, b, c, d, e, f, g, h, i, j, k] = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
        match self.address(per_thread) {
            0 => INSUFFICIENT_DRIVER,
            // SAFETY: in C's convention the caller removes the arguments, so a function ignores those after its own.
            address => unsafe {
                mem::transmute::<*const c_void, Widest>(address as *const c_void)(a, b, c, d, e, f, g, h, i, j, k)
            },
        }
    }
}

pub(crate) struct Call {
    name: &'static str,
    per_thread: bool,
    has_context: Cell<bool>,
    has_driver: Cell<bool>,
}

/// Calls one of the functions that the simulated driver has for the runtime, with some names and then some words.
macro_rules! tell {
    ($symbol:literal $(, $name:expr)* $(; $word:expr)?) => {{
        static SYMBOL: Symbol = Symbol::new(concat!("drygpu_runtime_", $symbol));
        // SAFETY: it takes these, and the names last.
        unsafe { SYMBOL.call(false, &[$($name.as_ptr() as u64, $name.len() as u64,)* $($word as u64)?]) }
    }};
}

pub(crate) fn admit(part: &'static str, given: &[u64]) -> Status {
    let words: [u64; 8] = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
    check(tell!("admit", part; &raw const words))
}

/// Puts in the trace that the call `name` gives an error which the call `origin` has left.
pub(crate) fn recall(name: &'static str, error: &'static [u8], origin: &'static str) {
    tell!("recall", name, error, origin);
}

impl Call {
    pub(crate) fn run(name: &'static str, per_thread: bool, body: impl FnOnce(&Self) -> Status) -> u32 {
        let state = Some(tell!("enter", name)).filter(|&it| it != INSUFFICIENT_DRIVER).unwrap_or(0);
        let call = Self { name, per_thread, has_context: (state & 1 != 0).into(), has_driver: (state & 2 != 0).into() };
        let code = body(&call).err().filter(|&it| it != DONE).unwrap_or(0);
        tell!("leave");
        if code != 0 && code != NOT_READY {
            LAST_ERROR.set((code, name));
        }
        code
    }

    pub(crate) fn need_driver(&self) -> Status {
        static INIT: Symbol = Symbol::new("cuInit");
        if !self.has_driver.get() {
            // SAFETY: `cuInit` takes a number.
            check(unsafe { INIT.call(false, &[0]) })?;
            self.has_driver.set(true);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Symbol::call`].
    pub(crate) unsafe fn driver(&self, symbol: &Symbol, arguments: &[u64]) -> Status {
        // SAFETY: the caller vouches for this call.
        self.need_driver().and_then(|()| check(unsafe { symbol.call(self.per_thread, arguments) }))
    }

    pub(crate) fn refuse(&self) -> Status {
        tell!("refuse", self.name);
        Err(NOT_SUPPORTED)
    }

    /// Ends a call that has nothing to allocate, copy or fill.
    pub(crate) fn need_size(&self, least: u64) -> Status {
        self.need_context().and_then(|()| admit!(runtime_size(least)))
    }

    /// Starts a device's primary context.
    pub(crate) fn primary(&self, device: i32) -> Status<u64> {
        // SAFETY: it writes a handle.
        output(|out| unsafe { driver!(self, cuDevicePrimaryCtxRetain(out, device)) })
    }

    pub(crate) fn set_device(&self, device: i32) -> Status {
        // SAFETY: the context is retained.
        unsafe { driver!(self, cuCtxSetCurrent(self.primary(device)?)) }?;
        DEVICE.set(device);
        self.has_context.set(true);
        Ok(())
    }

    pub(crate) fn has_context(&self) -> bool {
        self.has_context.get()
    }

    pub(crate) fn need_context(&self) -> Status {
        if self.has_context.get() { Ok(()) } else { self.set_device(self.device()?) }
    }

    /// The device of the current context, or else the one that the thread has chosen.
    pub(crate) fn device(&self) -> Status<i32> {
        // SAFETY: they write a handle and a number.
        unsafe {
            match output(|out| driver!(self, cuCtxGetCurrent(out)))? {
                0_u64 => Ok(DEVICE.get()),
                _ => output(|out| driver!(self, cuCtxGetDevice(out))),
            }
        }
    }
}

pub(crate) fn check(code: u32) -> Status {
    if code == 0 { Ok(()) } else { Err(code) }
}

pub(crate) fn given(pointer: u64) -> Status {
    // Edited rules may let null through.
    admit!(runtime_pointer(pointer != 0)).and_then(|()| check(if pointer == 0 { UNKNOWN } else { 0 }))
}

/// What a call writes at the address that it is given.
pub(crate) fn output<T: Default>(call: impl FnOnce(*mut T) -> Status) -> Status<T> {
    let mut value = T::default();
    call(&raw mut value).map(|()| value)
}

/// # Safety
///
/// `out` is null or has room for a `T`.
pub(crate) unsafe fn store<T>(out: u64, value: T) -> Status {
    // SAFETY: as this function requires.
    given(out).map(|()| unsafe { (out as *mut T).write_unaligned(value) })
}

/// # Safety
///
/// `from` is null or has a `T`.
pub(crate) unsafe fn load<T>(from: u64) -> Status<T> {
    // SAFETY: as this function requires.
    given(from).map(|()| unsafe { (from as *const T).read_unaligned() })
}

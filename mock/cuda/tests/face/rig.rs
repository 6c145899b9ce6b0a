//! A bound simulator with a current context, and a short way to call it.

use std::ffi::c_void;
use std::sync::LazyLock;

use drygpu_abi::cuda::*;
use drygpu_mock::Topology;
use drygpu_mock::driver::{Binding, Settings};
use drygpu_mock_cuda::{Cuda, Simulator, symbols};

/// The functions, in the form whose names end in one of `suffixes` where there is one.
pub(crate) fn functions(suffixes: &[&str]) -> Functions {
    let find = |symbol: &std::ffi::CStr| {
        let names = suffixes.iter().chain([&""]).map(|suffix| format!("{}{suffix}", symbol.to_string_lossy()));
        names.map(|name| symbols::implementation(&name)).find(|address| !address.is_null()).unwrap_or_default()
    };
    // SAFETY: the simulated driver gives each symbol the signature that the ABI declares.
    unsafe { Functions::from_lookup(find) }
}

pub(crate) static DRIVER: LazyLock<Functions> = LazyLock::new(|| functions(&[]));

/// Gives a call's result.
macro_rules! status {
    ($topic:ident.$function:ident($($arg:expr),*)) => {{
        let function = $crate::rig::DRIVER.$topic.$function.unwrap();
        // SAFETY: the tests pass only pointers that are valid for what the call does with them.
        unsafe { function($($arg),*) }
    }};
}

/// Makes a call that must succeed.
macro_rules! ok {
    ($topic:ident.$function:ident($($arg:expr),*)) => {
        assert_eq!(status!($topic.$function($($arg),*)), 0, stringify!($function))
    };
}

/// Makes a call that must succeed, and gives what it stores through its first parameter.
macro_rules! get {
    ($topic:ident.$function:ident($($arg:expr),*)) => {{
        let mut out = Default::default();
        ok!($topic.$function(&raw mut out $(, $arg)*));
        out
    }};
}

pub(crate) fn simulator() -> Simulator {
    static MACHINE: LazyLock<Topology> = LazyLock::new(|| Topology::open("4xislands").unwrap());
    Simulator::new(Settings::new(&MACHINE)).unwrap()
}

/// Makes the primary context of device 0 current.
pub(crate) fn start() -> CUcontext {
    ok!(device.cuInit(0));
    let context = get!(context.cuDevicePrimaryCtxRetain(0));
    ok!(context.cuCtxSetCurrent(context));
    context
}

pub(crate) fn enter(simulator: &Simulator) -> Binding<Cuda> {
    let binding = simulator.bind();
    start();
    binding
}

pub(crate) fn host_function(stream: CUstream, body: impl FnOnce() + Send + 'static) {
    extern "C" fn run(body: *mut c_void) {
        // SAFETY: it is the box from below, and the driver calls this once.
        (unsafe { Box::from_raw(body.cast::<Box<dyn FnOnce()>>()) })();
    }
    let body = Box::into_raw(Box::new(Box::new(body) as Box<dyn FnOnce()>));
    ok!(stream.cuLaunchHostFunc(stream, Some(run as _), body.cast()));
}

pub(crate) fn findings(simulator: &Simulator) -> String {
    simulator.take_findings().iter().map(|finding| format!("{finding}\n")).collect()
}

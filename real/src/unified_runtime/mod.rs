//! A pass-through to an installed Unified Runtime, so that the cases judge Intel's Level Zero adapter.
//!
//! It checks nothing, so a wrong handle is undefined behaviour. It exists for the conformance
//! runner, and is no part of the stable API. Every error of [`Layer::Adapter`] means that Unified
//! Runtime has no way to express the call; all others are the runtime's own.

/// Calls a function of the runtime.
macro_rules! ur {
    ($gpu:expr, $topic:ident.$function:ident($($argument:expr),* $(,)?)) => {
        match $gpu.functions.$topic.$function {
            // SAFETY: whoever opened the adapter vouches for handles and addresses. Other pointers are
            // to values that live as long as the runtime uses them.
            Some(function) => super::answer(stringify!($function), unsafe { function($($argument),*) }),
            None => Err(super::no_counterpart(stringify!($function))),
        }
    };
}

/// Calls a function whose last arguments are a list of events to wait for and an event to signal, with neither.
macro_rules! enqueue {
    ($gpu:expr, $topic:ident.$function:ident($($argument:expr),* $(,)?)) => {
        ur!($gpu, $topic.$function($($argument,)* 0, std::ptr::null(), std::ptr::null_mut()))
    };
}

/// Calls a `GetInfo` function for a value of fixed size.
macro_rules! info {
    ($gpu:expr, $topic:ident.$function:ident($($argument:expr),*) -> $type:ty) => {{
        let mut value = <$type>::default();
        let (room, place) = (size_of::<$type>(), (&raw mut value).cast());
        ur!($gpu, $topic.$function($($argument,)* room, place, std::ptr::null_mut())).map(|()| value)
    }};
}

mod adapter;
mod convert;
mod devices;
mod kernels;
mod library;
mod memory;

use std::collections::BTreeMap;

use drygpu_abi::unified_runtime::{Functions, UR_RESULT_SUCCESS, result_name, ur_platform_handle_t, ur_result_t};
use drygpu_spec::{Code, Error, HostPages, Image, Layer, Ptr, Queue, Result};

/// What [`Platform::adapter`](drygpu_spec::Platform::adapter) says.
pub const NAME: &str = "ur";

/// How the message of a call that cannot be expressed starts. What is missing follows.
pub const NO_COUNTERPART: &str = "Unified Runtime has no ";

/// The first Level Zero platform of an installed Unified Runtime.
pub struct UrAdapter {
    functions: Functions,
    release: &'static str,
    platform: ur_platform_handle_t,
    /// Copies of what the caller passed to commands that may not have run yet.
    in_flight: BTreeMap<Queue, Vec<Vec<u8>>>,
    /// Data whose last use cannot be seen: that of released queues, and initial data, which Intel's adapter maps.
    kept_for_good: Vec<Vec<u8>>,
    registered: BTreeMap<Ptr, HostPages>,
    pixel_sizes: BTreeMap<Image, usize>,
}

impl UrAdapter {
    /// Loads `libur_loader.so.0` from the library search path. With `validate`, its layer checks
    /// parameters and bounds. The error is [`Code::Uninitialized`] if there is no supported runtime or no device.
    ///
    /// # Safety
    ///
    /// Every later call must be one for which the portable contract defines an answer, and a
    /// host read or write one that it lets succeed. Even then the runtime may crash, so the process
    /// must be one that can be lost.
    pub unsafe fn open(validate: bool) -> Result<Self> {
        let (functions, release) = library::load()?;
        let mut adapter = Self {
            functions,
            release,
            platform: ur_platform_handle_t::default(),
            in_flight: BTreeMap::new(),
            kept_for_good: Vec::new(),
            registered: BTreeMap::new(),
            pixel_sizes: BTreeMap::new(),
        };
        adapter.start(validate)?;
        adapter.platform = adapter.find_platform()?;
        Ok(adapter)
    }

    /// A copy of `data` that lives until `queue` is finished.
    fn keep(&mut self, queue: Queue, data: &[u8]) -> *mut std::ffi::c_void {
        let mut copy = data.to_vec();
        let address = copy.as_mut_ptr().cast();
        self.in_flight.entry(queue).or_default().push(copy);
        address
    }
}

fn no_counterpart(what: &str) -> Error {
    Error::new(Code::UnsupportedFeature, Layer::Adapter, format!("{NO_COUNTERPART}{what}"))
}

/// The contract's codes are named after the runtime's.
fn answer(function: &str, result: ur_result_t) -> Result<()> {
    if result == UR_RESULT_SUCCESS {
        return Ok(());
    }
    let name = result_name(result).map_or_else(|| format!("error {result}"), str::to_owned);
    let code = Code::from_name(&name.trim_start_matches("UR_RESULT_ERROR_").to_lowercase());
    Err(Error::new(code.unwrap_or(Code::Unknown), Layer::Driver, format!("{name} from {function}")))
}

#[test]
fn every_code_of_the_contract_is_reached_by_its_namesake() {
    let reached: Vec<_> = (1..100).filter_map(|result| answer("urCall", result).err()).map(|it| it.code).collect();
    let unreached: Vec<_> = Code::ALL.iter().filter(|code| !reached.contains(code)).collect();
    assert_eq!(unreached, [&Code::Undefined]);
    let error = answer("urCall", 45).unwrap_err();
    assert_eq!(error.to_string(), "unknown: UR_RESULT_ERROR_INVALID_ARGUMENT from urCall");
}

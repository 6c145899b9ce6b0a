//! Loads a vendor's library, and calls and counts its functions.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};

/// Calls a function through an [`Api`], and gives its result code.
macro_rules! status {
    ($api:expr, $topic:ident.$function:ident($($arg:expr),* $(,)?)) => {
        $api.counted().$topic.$function.expect("`Driver::from_lookup` requires this symbol")($($arg),*)
    };
}

/// As [`status!`], but gives the `Result` that the calling backend's `driver::check` makes of the code.
macro_rules! call {
    ($api:expr, $topic:ident.$function:ident($($arg:expr),* $(,)?)) => {
        super::driver::check(stringify!($function), $crate::library::status!($api, $topic.$function($($arg),*)))
    };
}

/// The names of those of the listed functions that a table lacks.
macro_rules! missing {
    ($functions:expr; $($topic:ident: $($function:ident),*;)*) => {
        [$($($functions.$topic.$function.is_none().then_some(stringify!($function)),)*)*].into_iter().flatten().collect()
    };
}

pub(crate) use {call, missing, status};

/// Gives a way to find a symbol's address, or null. The error is the cause.
///
/// The library stays loaded, because drivers start threads of their own.
///
/// # Safety
///
/// Its initialisers must be sound to run.
pub(crate) unsafe fn open(name: &str) -> Result<impl Fn(&CStr) -> *const c_void + use<>, String> {
    // SAFETY: the caller vouches for it.
    let library = unsafe { libloading::Library::new(name) };
    let library = library.map_err(|error| std::error::Error::source(&error).unwrap_or(&error).to_string())?;
    let library = ManuallyDrop::new(library);
    // SAFETY: a symbol is read only as an address.
    Ok(move |name: &CStr| unsafe {
        library.get::<*const c_void>(name.to_bytes_with_nul()).map_or(std::ptr::null(), |symbol| *symbol)
    })
}

/// One adapter's way to a table of functions.
pub(crate) struct Api<F> {
    pub(crate) functions: F,
    calls: AtomicU64,
}

impl<F> Api<F> {
    pub(crate) fn over(functions: F) -> Self {
        Self { functions, calls: AtomicU64::new(0) }
    }

    /// The table, for one call.
    pub(crate) fn counted(&self) -> &F {
        self.calls.fetch_add(1, Ordering::Relaxed);
        &self.functions
    }

    pub(crate) fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }
}

//! What the simulated runtime library asks of the driver beyond CUDA's API: its calls' names, and its rules.
#![allow(unsafe_code)]

use std::ffi::c_void;

use drygpu_mock::driver::{Driver, name_calls};
use drygpu_mock::validation::{Face, Stop};

use crate::spec::calls;
use crate::{Cuda, Session, Simulator};

/// A constant of the runtime library, which is never unloaded.
#[repr(C)]
struct Name(*const u8, usize);

impl Name {
    fn get(self) -> &'static str {
        // SAFETY: that library passes the parts of such a string.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.0, self.1)) }
    }
}

/// Makes this thread's calls parts of one with this name. Bit 0 says that it has an active context, and bit 1 that the driver has started.
extern "C" fn enter(name: Name) -> u32 {
    let name = name.get();
    let begin = |cuda: &mut Session<'_>| {
        cuda.machine.journal.begin_call_of_library(name);
        name_calls(Some(cuda.machine.journal.call));
        let current = cuda.threads.current();
        let is_active = current != 0 && cuda.contexts.get(current).is_none_or(|it| it.ended.is_none());
        u32::from(is_active) | u32::from(!cuda.devices.is_empty()) << 1
    };
    Simulator::with_current(false, begin).unwrap_or(0)
}

extern "C" fn leave() -> u32 {
    name_calls(None);
    0
}

/// Traces a question about the thread's last error, which the call `origin` has left.
extern "C" fn recall(name: Name, error: Name, origin: Name) -> u32 {
    Simulator::with_current(false, |cuda| {
        cuda.machine.journal.begin_call_of_library(name.get());
        cuda.machine.journal.effect(|| format!("-> {}, left by {}", error.get(), origin.get()));
    });
    0
}

extern "C" fn refuse(name: Name) -> u32 {
    crate::not_modelled(name.get())
}

/// Puts eight words before the rules of this name. Gives zero to go on, an error, or all ones to succeed at once.
unsafe extern "C" fn admit(name: Name, words: *const [u64; 8]) -> u32 {
    // SAFETY: the runtime library passes an array of its own.
    let (name, [a, b, c, d, e, f, g, h]) = (name.get(), unsafe { words.read() });
    let decide = |cuda: &mut Session<'_>| {
        macro_rules! parts {
            ($($part:ident($($arg:expr),*)),*) => {
                match name {
                    $(stringify!($part) => cuda.admit(calls::$part($($arg),*)).map(drop),)*
                    _ => return Cuda::BROKEN,
                }
            };
        }
        let outcome = parts!(
            runtime_pointer(a != 0),
            runtime_flags(a),
            runtime_reset(),
            runtime_peer(a, b, c != 0, d),
            runtime_size(a),
            runtime_direction(a, b != 0, c != 0),
            runtime_end(a != 0, b != 0, c, d, e, f, g, h != 0),
            runtime_slices(a, b),
            runtime_symbol(a != 0, b, c, d, e, f),
            runtime_function(a != 0, b != 0),
            runtime_channels(a, b, c, d, e),
            runtime_sampling(a != 0, b != 0, c != 0, d != 0, e)
        );
        if let Err(Stop::Skipped) = outcome { u32::MAX } else { cuda.conclude(outcome) }
    };
    Simulator::with_current(false, decide).unwrap_or(Cuda::BROKEN)
}

/// The function behind a symbol that only the runtime library uses.
pub fn find(symbol: &str) -> Option<*const c_void> {
    Some(match symbol.strip_prefix("drygpu_runtime_")? {
        "enter" => enter as _,
        "leave" => leave as _,
        "recall" => recall as _,
        "refuse" => refuse as _,
        "admit" => admit as _,
        _ => return None,
    })
}

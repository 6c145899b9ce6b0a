//! `libcudart.so.13`, as a client of the simulated `libcuda.so.1`.
//!
//! Most calls start the driver, make sure of a context, and pass their arguments on, so the driver's rules decide them.
//! What the runtime checks itself is in `rules/cuda/runtime.yaml`, which the driver applies for it.
//! An argument is taken as a word, whatever its C type: a narrow one has undefined upper bits, and a `dim3` takes two.
//! This crate defines no symbol of NVIDIA's, and is not part of the stable interface.

/// Lists a module's entry points. A body has its call as `$call`, and may use `?`.
macro_rules! entries {
    ($call:ident; $($name:ident($($arg:ident $(: $ty:ty)?),*) => $body:expr,)*) => {
        /// The function for a symbol, in its form for the legacy or the per-thread default stream.
        pub(crate) fn find(name: &str, per_thread: bool) -> Option<*const std::ffi::c_void> {
            $(
                #[allow(non_snake_case, clippy::redundant_closure_call, unused_unsafe, unused_variables)]
                unsafe extern "C" fn $name<const PER_THREAD: bool>($($arg: word!($($ty)?)),*) -> u32 {
                    // SAFETY: the caller passes what NVIDIA documents for this function.
                    $crate::call::Call::run(stringify!($name), PER_THREAD, |$call| unsafe { $body })
                }
                if name == stringify!($name) {
                    return Some(if per_thread { $name::<true> as _ } else { $name::<false> as _ });
                }
            )*
            None
        }
    };
}

macro_rules! word {
    () => {
        u64
    };
    ($ty:ty) => {
        $ty
    };
}

/// Makes a call of the driver's. `in` first gives the thread a context, as the runtime does lazily.
macro_rules! driver {
    (in $call:ident, $($rest:tt)*) => { $call.need_context().and_then(|()| driver!($call, $($rest)*)) };
    ($call:ident, $symbol:ident($($arg:expr),*)) => {{
        static SYMBOL: $crate::call::Symbol = $crate::call::Symbol::new(stringify!($symbol));
        $call.driver(&SYMBOL, &[$($arg as u64),*])
    }};
}

/// Puts some numbers before the runtime's own rules of that name. They may end the call with success too.
macro_rules! admit {
    ($part:ident($($arg:expr),*)) => { $crate::call::admit(stringify!($part), &[$($arg as u64),*]) };
}

mod call;
mod code;
mod copies;
mod device;
mod errors;
mod graphs;
mod memory;
mod streams;
mod textures;

use std::ffi::c_void;

pub use call::{connect, start_thread};

fn rows(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.starts_with('#') && !line.starts_with("version "))
}

/// Every symbol that the library exports.
pub fn names() -> impl Iterator<Item = &'static str> {
    rows(include_str!("symbols.txt"))
}

/// The function behind a symbol, if it is modelled.
pub fn modelled(symbol: &str) -> Option<*const c_void> {
    let plain = symbol.strip_suffix("_ptsz").or(symbol.strip_suffix("_ptds"));
    let topics = [code::find, copies::find, device::find, graphs::find, memory::find, streams::find, textures::find];
    let found = topics.into_iter().find_map(|find| find(plain.unwrap_or(symbol), plain.is_some()));
    let plain = (symbol == "cudaCreateChannelDesc").then_some(textures::describe_channels as _);
    found.or(plain).or_else(|| code::registration(symbol)).or_else(|| errors::find(symbol))
}

/// Answers a call that is not modelled, and has the driver count it and say so.
pub fn not_modelled(symbol: &'static str) -> u32 {
    call::Call::run(symbol, false, |call| call.refuse())
}

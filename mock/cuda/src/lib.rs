//! The simulated machine behind the CUDA driver API.
//!
//! Each entry point is validated by `rules/cuda/`, then has its effect. This crate defines no `cu*`
//! symbol, so that it can share a program with the real driver; `drygpu` links the library.
//! It is not part of the stable interface.
#![deny(unsafe_code)]

/// Lists a module's entry points. `+ suffix` adds the name that uses the per-thread default stream.
macro_rules! entries {
    ($($symbol:ident $(+ $suffix:ident)? => $effect:expr,)*) => {
        pub(crate) fn entries() -> Vec<drygpu_mock::driver::Entry> {
            use drygpu_mock::driver::Effect;
            vec![$(
                Effect::<$crate::Cuda, _>::entry::<false>($effect, stringify!($symbol)),
                $(Effect::<$crate::Cuda, _>::entry::<true>($effect, concat!(stringify!($symbol), stringify!($suffix))),)?
            )*]
        }
    };
}

mod attributes;
mod callbacks;
mod code;
mod context;
mod device;
mod events;
mod facts;
mod graphs;
mod memory;
mod operations;
mod polling;
pub mod runtime;
mod state;
mod streams;
pub mod symbols;
mod transfer;

mod spec {
    use drygpu_mock::validation::{Branch, Call, NoBranch, Word};
    include!(concat!(env!("OUT_DIR"), "/cuda.rs"));
}

use std::sync::LazyLock;

use drygpu_abi::cuda::{CUDA_ERROR_NOT_SUPPORTED, CUresult};
pub use drygpu_mock::driver::Entry;
pub use state::Cuda;
pub use symbols::lookup;

/// A simulated CUDA driver.
pub type Simulator = drygpu_mock::driver::Simulator<Cuda>;

type Session<'a> = drygpu_mock::driver::Session<'a, Cuda>;

/// The entry points that are modelled, sorted by symbol.
pub fn modelled() -> &'static [Entry] {
    static ALL: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let by_topic = [
            attributes::entries(),
            code::all_entries(),
            context::all_entries(),
            device::entries(),
            events::entries(),
            graphs::all_entries(),
            memory::all_entries(),
            streams::all_entries(),
            transfer::all_entries(),
        ];
        let mut all = by_topic.concat();
        all.sort_unstable_by_key(|entry| entry.name);
        all
    });
    &ALL
}

/// Answers a call that is not modelled, and says so the first time.
pub fn not_modelled(symbol: &'static str) -> CUresult {
    if symbol == "cuGetExportTable" && symbols::is_called_by_a_compiler() {
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    let newer = modelled().iter().find(|entry| entry.name.strip_suffix("_v2") == Some(symbol));
    let answer = match newer {
        Some(entry) => format!("CUDA_ERROR_NOT_SUPPORTED; it is the obsolete form of {}", entry.name),
        None if symbol == "cuGetExportTable" => {
            "CUDA_ERROR_NOT_SUPPORTED; NVIDIA's runtime library cannot start without it. To get the simulated one, \
            link the program with `nvcc -cudart shared` of CUDA 13"
                .into()
        }
        None => "CUDA_ERROR_NOT_SUPPORTED".into(),
    };
    Simulator::with_current(false, |cuda| cuda.machine.journal.refuse_unmodelled(symbol, &answer));
    CUDA_ERROR_NOT_SUPPORTED
}

/// What `cuDriverGetVersion` gives, without counting as a call. Zero if there is no simulator.
pub fn driver_version() -> i32 {
    Simulator::with_current(false, |cuda| cuda.version()).unwrap_or(0)
}

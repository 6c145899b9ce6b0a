//! The simulated machine as a Level Zero driver.
//!
//! Each entry point is validated by `rules/level-zero/`, then has its effect. This crate defines no
//! `ze*` symbol, so that it can share a program with the real loader; `drygpu` links the library.
//! It is not part of the stable interface.
#![deny(unsafe_code)]

/// Lists a module's entry points.
macro_rules! entries {
    ($($symbol:ident => $effect:expr,)*) => {
        pub(crate) fn entries() -> Vec<drygpu_mock::driver::Entry> {
            use drygpu_mock::driver::Effect;
            vec![$(Effect::<$crate::LevelZero, _>::entry::<false>($effect, stringify!($symbol))),*]
        }
    };
}

mod commands;
mod context;
mod device;
mod driver;
mod events;
mod facts;
mod images;
mod kernels;
mod lists;
mod memory;
mod queues;
mod records;
mod samplers;
mod state;
mod tables;
mod waits;

mod spec {
    use drygpu_mock::validation::{Branch, Call, NoBranch, Word};
    include!(concat!(env!("OUT_DIR"), "/level-zero.rs"));
}

use std::sync::LazyLock;

pub use drygpu_mock::driver::Entry;
pub use state::LevelZero;
pub use tables::{lookup, table_getters};

/// The variable and value with which Unified Runtime gives each allocation to the driver. Its pools hide leaks,
/// overruns and uses after a free. They are left on with no room, since its frees in a queue's order fail without them.
pub const NO_POOLING: (&str, &str) = ("UR_L0_USM_ALLOCATOR", "1;0;host:0,0;device:0,0;shared:0,0;read_only_shared:0,0");

/// A simulated Level Zero driver.
pub type Simulator = drygpu_mock::driver::Simulator<LevelZero>;

type Session<'a> = drygpu_mock::driver::Session<'a, LevelZero>;

/// The entry points that are modelled, sorted by symbol.
pub fn modelled() -> &'static [Entry] {
    static ALL: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let by_topic = [
            commands::all_entries(),
            context::all_entries(),
            device::all_entries(),
            driver::entries(),
            events::entries(),
            images::entries(),
            kernels::all_entries(),
            lists::entries(),
            memory::all_entries(),
            queues::entries(),
            samplers::entries(),
            waits::entries(),
        ];
        let mut all = by_topic.concat();
        all.sort_unstable_by_key(|entry| entry.name);
        all
    });
    &ALL
}

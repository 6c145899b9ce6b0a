//! Every access of a kernel: where it lands, whether it may, and what it races with.
//!
//! An instruction whose lanes all land in one window or one shared variable is checked and run for the whole warp
//! (`together`), and the commonest of those have a shorter way (`words`). Any other goes a lane at a time (`lane`), which is also where a bad address is reported.

mod access;
mod atomic;
mod copies;
mod deferred;
mod describe;
mod global;
mod lane;
mod load_store;
mod owners;
mod padding;
mod reads;
mod region;
mod roots;
mod service;
mod shared;
mod together;
mod words;

pub(super) use copies::Copies;
pub(super) use deferred::{Deferred, Stage};
pub(super) use global::Global;
pub(super) use load_store::extend;
pub(super) use roots::Roots;
pub(super) use shared::{Shared, SharedLayout};

/// What a byte of shared or local memory that nothing wrote reads as.
pub(super) const POISON: u8 = 0xa5;

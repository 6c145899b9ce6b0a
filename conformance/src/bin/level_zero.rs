//! The Level Zero driver that `drygpu exec` gives to the loader. It exports only the getters of its tables.
#![no_main]

#[macro_use]
mod shared_library;

use drygpu_exec::inside::level_zero::{resolve, unload};
use shared_library::slots;

include!(concat!(env!("OUT_DIR"), "/drygpu-level-zero.rs"));

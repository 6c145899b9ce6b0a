//! `libcudart.so.13`, as `drygpu exec` gives it to a program.
#![no_main]

#[macro_use]
mod shared_library;

use drygpu_exec::inside::cuda_runtime::{resolve, unload};
use shared_library::slots;

include!(concat!(env!("OUT_DIR"), "/drygpu-libcudart.rs"));

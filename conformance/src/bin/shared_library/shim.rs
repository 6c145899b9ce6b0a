//! A driver library with no driver in it, for `#[drygpu::test]`. The test's executable says where its functions are.
//!
//! `build.rs` compiles this alone, once for each library, with `DRYGPU_EXPORTS` naming the list of its symbols.

#[macro_use]
mod slots;

use std::ffi::c_void;

type Exports = &'static [(&'static str, unsafe extern "C" fn())];

/// One compiler builds both sides, so they agree on Rust's calling convention.
#[unsafe(export_name = "drygpu_resolve")]
static mut RESOLVE: Option<fn(&str, Exports, &str) -> *const c_void> = None;

fn resolve(name: &str, exports: Exports, stamp: &str) -> *const c_void {
    // SAFETY: it is set once, before the test begins.
    let Some(resolve) = (unsafe { RESOLVE }) else {
        eprintln!("drygpu: a program that a `#[drygpu::test]` starts has no simulator; run it through `drygpu exec`");
        std::process::exit(3)
    };
    resolve(name, exports, stamp)
}

include!(env!("DRYGPU_EXPORTS"));

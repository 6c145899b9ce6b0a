//! Makes a binary into a driver library. Its root imports `slots`, `resolve` and `unload`, and calls `export!`.
//!
//! This crate is compiled as an executable, whose code may not touch thread-local storage once it
//! is linked as a library. All real work is therefore in the `drygpu-exec` crate.

#[macro_use]
pub(crate) mod slots;

use std::arch::global_asm;

#[used]
#[unsafe(link_section = ".fini_array")]
static UNLOAD: extern "C" fn() = crate::unload;

/// `exec` looks for this symbol, to know that the library is of its own build.
#[unsafe(export_name = env!("DRYGPU_BUILD"))]
extern "C" fn build() {}

// The file is installed among programs, so running it says what it is.
#[cfg(target_arch = "x86_64")]
global_asm!(".globl drygpu_entry; drygpu_entry: call {}", sym drygpu_exec::inside::introduce);
#[cfg(target_arch = "aarch64")]
global_asm!(".globl drygpu_entry; drygpu_entry: bl {}", sym drygpu_exec::inside::introduce);

#[used]
#[unsafe(link_section = ".interp")]
static LOADER: [u8; 28] =
    if cfg!(target_arch = "x86_64") { *b"/lib64/ld-linux-x86-64.so.2\0" } else { *b"/lib/ld-linux-aarch64.so.1\0\0" };

//! `libcuda.so.1`, as `drygpu exec` gives it to a program.
//!
//! The `cu*` symbols are defined here and in no library crate, where they would replace NVIDIA's
//! in every binary that depends on drygpu.
#![no_main]

#[macro_use]
mod shared_library;

use drygpu_exec::inside::cuda::{choose_dlsym, resolve, unload};
use shared_library::slots;

include!(concat!(env!("OUT_DIR"), "/drygpu-libcuda.rs"));

/// Leaves the return address alone, by which glibc knows who asks.
#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn dlsym() {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!("push rdi; push rsi; push rax; call {0}; pop rcx; pop rsi; pop rdi; jmp rax", sym choose_dlsym);
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!(
        "stp x29, x30, [sp, #-32]!; stp x0, x1, [sp, #16]",
        "bl {0}; mov x17, x0",
        "ldp x0, x1, [sp, #16]; ldp x29, x30, [sp], #32",
        "br x17",
        sym choose_dlsym,
    );
}

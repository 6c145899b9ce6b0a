//! The exported functions of a driver library. The crate's root has `resolve`, and calls `export!`.
//!
//! An exported function is one jump through a slot. The slot is filled at the first call, so a
//! process that never calls the driver pays nothing, and no constructor has to have run.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Where one exported function jumps to.
#[repr(C)]
pub(crate) struct Slot {
    target: AtomicPtr<c_void>,
    name: &'static str,
}

impl Slot {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { target: AtomicPtr::new(first_call as *mut c_void), name }
    }
}

macro_rules! export {
    ($($name:ident),*) => {
        $(
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            unsafe extern "C" fn $name() {
                static SLOT: slots::Slot = slots::Slot::new(stringify!($name));
                #[cfg(target_arch = "x86_64")]
                std::arch::naked_asm!("lea r11, [rip + {0}]", "jmp [r11]", sym SLOT);
                #[cfg(target_arch = "aarch64")]
                std::arch::naked_asm!("adrp x16, {0}", "add x16, x16, :lo12:{0}", "ldr x17, [x16]", "br x17", sym SLOT);
            }
        )*

        static EXPORTS: &[(&str, unsafe extern "C" fn())] = &[$((stringify!($name), $name)),*];
    };
}

extern "C" fn fill(slot: &Slot) -> *const c_void {
    let target = crate::resolve(slot.name, crate::EXPORTS, env!("DRYGPU_BUILD"));
    slot.target.store(target.cast_mut(), Ordering::Release);
    target
}

/// Fills the slot, and goes on to its target. No modelled call takes a float by value.
#[unsafe(naked)]
unsafe extern "C" fn first_call() {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!(
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push rax",
        "mov rdi, r11; call {0}; mov r11, rax",
        "pop rax; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "jmp r11",
        sym fill,
    );
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!(
        "stp x29, x30, [sp, #-80]!",
        "stp x0, x1, [sp, #16]; stp x2, x3, [sp, #32]; stp x4, x5, [sp, #48]; stp x6, x7, [sp, #64]",
        "mov x0, x16; bl {0}; mov x17, x0",
        "ldp x0, x1, [sp, #16]; ldp x2, x3, [sp, #32]; ldp x4, x5, [sp, #48]; ldp x6, x7, [sp, #64]",
        "ldp x29, x30, [sp], #80",
        "br x17",
        sym fill,
    );
}

/// Lets a program tell this library from the vendor's, however it was loaded.
#[unsafe(export_name = "drygpu_simulated")]
static SIMULATED: u8 = 1;

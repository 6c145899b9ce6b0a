//! Tells whether a call comes from an exit handler or a destructor.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::{mem, ptr};

/// Whether this thread is inside `exit`. It walks the stack, so it is for rare paths.
///
/// A handler of our own could not tell: the handlers in question may run before it.
pub fn is_exiting() -> bool {
    let mut frames = [ptr::null_mut::<c_void>(); 256];
    // SAFETY: the length is that of the array.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int) };
    frames.iter().take(depth.unsigned_abs() as usize).any(|frame| {
        // SAFETY: `about` is plain data, and a name in it belongs to code that is on this stack.
        unsafe {
            let mut about: libc::Dl_info = mem::zeroed();
            // The return address of a function's last call lies just past the function.
            libc::dladdr(frame.wrapping_byte_sub(1), &mut about) != 0
                && !about.dli_sname.is_null()
                && CStr::from_ptr(about.dli_sname) == c"exit"
        }
    })
}

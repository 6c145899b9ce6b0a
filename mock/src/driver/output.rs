//! Shows what kernels have printed.
#![allow(unsafe_code)]

use drygpu_kernel::ir::Stream;

use crate::machine::Machine;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

/// It goes through C's streams, so that it comes after what the program has printed there. The text of a failed
/// assertion is for a program's user, and is left out for a case that expects the failure.
#[cold]
pub(super) fn print(machine: &mut Machine, is_program: bool) {
    for (stream, text) in machine.take_output().into_iter().filter(|it| is_program || it.0 == Stream::Out) {
        // SAFETY: both streams last as long as the process, and `text` has that many bytes.
        unsafe {
            let file = if stream == Stream::Out { stdout } else { stderr };
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), file);
            libc::fflush(file);
        }
    }
}

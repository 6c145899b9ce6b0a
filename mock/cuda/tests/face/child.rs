//! Runs part of a test in a fork.

use std::panic::{self, AssertUnwindSafe};

/// What `call` gives in a child of this process, as far as an exit status can tell.
pub(crate) fn in_a_fork(call: impl FnOnce() -> u32) -> u32 {
    let mut status = 0;
    // SAFETY: the child calls the driver, which is what is tested, and ends at once.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(20);
            libc::_exit(panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| libc::abort()) as i32);
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert!(libc::WIFEXITED(status), "the child hangs, crashes or panics");
    libc::WEXITSTATUS(status) as u32
}

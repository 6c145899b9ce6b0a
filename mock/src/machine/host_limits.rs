//! What the computer that runs the simulator lets it have.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use drygpu_spec::text::Size;

/// The status with which a process ends when the host has no more to give.
const EXIT_STATUS: i32 = 3;

/// Gives a resource's limit, if it has one. The type of its number differs between C libraries.
macro_rules! limit {
    ($resource:ident) => {{
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` is valid for a write.
        unsafe { libc::getrlimit(libc::$resource, &mut limit) };
        Some(limit.rlim_cur).filter(|&bytes| bytes != libc::RLIM_INFINITY)
    }};
}

/// The bytes of address space that the process may have, if there is a limit.
pub fn address_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| limit!(RLIMIT_AS));
    *LIMIT
}

/// The bytes of it that may be writable, if there is a limit.
pub fn writable_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> =
        LazyLock::new(|| limit!(RLIMIT_DATA).into_iter().chain(address_limit()).min());
    *LIMIT
}

/// Says that the host has refused `bytes`, and what limits it.
pub(super) fn refusal(bytes: u64) -> String {
    let cause = match writable_limit() {
        Some(limit) if address_limit() == Some(limit) => format!("`ulimit -v` allows this process {}", Size(limit)),
        Some(limit) => format!("`ulimit -d` allows this process {}", Size(limit)),
        None => "it is out of memory, or the process is at `vm.max_map_count`".into(),
    };
    format!("the host cannot give the simulator {} more: {cause}", Size(bytes))
}

/// Ends the process. No answer of a device's would be true.
#[cold]
pub(super) fn stop(bytes: u64) -> ! {
    // Other threads that run out too wait here, so the message comes once.
    let _first = std::io::stderr().lock();
    eprintln!("drygpu: {}", refusal(bytes));
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(EXIT_STATUS) }
}

//! Registration of the program's own memory.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use drygpu_mock::judge::{Face, Outcome};
use drygpu_spec::{HostPages, page_size};

use crate::Session;
use crate::spec::{access, calls, register_flags};

/// Has the kernel fault the pages in, as pinning does. It fails where the access would.
fn populate(start: u64, end: u64, advice: i32) -> bool {
    // SAFETY: this advice changes no byte, and the kernel checks the range.
    unsafe { libc::madvise(start as *mut _, (end - start) as usize, advice) == 0 }
}

/// The same answer from the list of mappings, for kernels before 5.14.
fn listed_access(maps: &str, mut start: u64, end: u64) -> u64 {
    let mut least = access::WRITE;
    for line in maps.lines() {
        let mut fields = line.split([' ', '-']);
        let mut bound = || fields.next().and_then(|hex| u64::from_str_radix(hex, 16).ok()).unwrap_or(0);
        let range = bound()..bound();
        if start < end && range.contains(&start) {
            let rights = line.split(' ').nth(1).unwrap_or_default();
            least = least.min(if rights.starts_with("rw") { access::WRITE } else { rights.starts_with('r').into() });
            start = range.end;
        }
    }
    if start < end { access::NONE } else { least }
}

/// What the host can do with every byte of a range, as a value of the vocabulary's `access`.
pub(crate) fn host_access(address: u64, size: u64) -> u64 {
    static CAN_POPULATE: LazyLock<bool> = LazyLock::new(|| populate(0, 0, libc::MADV_POPULATE_READ));
    let Some(end) = address.checked_add(size) else { return access::NONE };
    let start = address - address % page_size() as u64;
    if !*CAN_POPULATE {
        listed_access(&std::fs::read_to_string("/proc/self/maps").unwrap_or_default(), start, end)
    } else if populate(start, end, libc::MADV_POPULATE_WRITE) {
        access::WRITE
    } else if populate(start, end, libc::MADV_POPULATE_READ) {
        access::READ
    } else {
        access::NONE
    }
}

fn register(cuda: &mut Session<'_>, address: u64, size: u64, flags: u32) -> Outcome {
    cuda.admit(calls::cuMemHostRegister(address, size, flags))?;
    // SAFETY: CUDA makes the caller keep the range mapped while work uses it.
    let pages = unsafe {
        HostPages::from_raw(address as *mut u8, size as usize, u64::from(flags) & register_flags::READ_ONLY == 0)
    };
    let context = cuda.threads.current();
    cuda.machine.register(pages, context, flags.into())?;
    Ok(())
}

fn unregister(cuda: &mut Session<'_>, address: u64) -> Outcome {
    cuda.admit(calls::cuMemHostUnregister(address))?;
    super::release(cuda, address)
}

entries! {
    cuMemHostRegister_v2 => register,
    cuMemHostUnregister => unregister,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_of_mappings_gives_the_least_access() {
        let maps = "1000-2000 rw-p 0 0:0 0\n2000-3000 r--p 0 0:0 0\n3000-4000 ---p 0 0:0 0\n5000-6000 rw-p 0 0:0 0\n";
        let ranges = [(0x1000, 0x2000), (0x1000, 0x2001), (0x2000, 0x3001), (0x5000, 0x6001), (0x4000, 0x5001)];
        let expected = [access::WRITE, access::READ, access::NONE, access::NONE, access::NONE];
        assert_eq!(ranges.map(|(start, end)| listed_access(maps, start, end)), expected);
    }
}

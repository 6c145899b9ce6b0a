//! Asks the operating system what the program can do with its own memory.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use drygpu_spec::page_size;

/// Has the kernel fault the pages in, as pinning does. It fails where the access would.
fn populate(start: u64, end: u64, advice: i32) -> bool {
    // SAFETY: this advice changes no byte, and the kernel checks the range.
    unsafe { libc::madvise(start as *mut _, (end - start) as usize, advice) == 0 }
}

/// The same answer from the list of mappings, for kernels before 5.14.
fn is_listed(maps: &str, mut start: u64, end: u64, rights: &str) -> bool {
    for line in maps.lines() {
        let mut fields = line.split([' ', '-']);
        let mut bound = || fields.next().and_then(|hex| u64::from_str_radix(hex, 16).ok()).unwrap_or(0);
        let range = bound()..bound();
        if range.contains(&start) && line.split(' ').nth(1).is_some_and(|listed| listed.starts_with(rights)) {
            start = range.end;
        }
    }
    start >= end
}

/// Whether the host can read every byte of a range, and write it too if `write` is set.
pub fn host_allows(address: u64, size: u64, write: bool) -> bool {
    static CAN_POPULATE: LazyLock<bool> = LazyLock::new(|| populate(0, 0, libc::MADV_POPULATE_READ));
    let Some(end) = address.checked_add(size) else { return false };
    let start = address - address % page_size() as u64;
    let (advice, rights) = if write { (libc::MADV_POPULATE_WRITE, "rw") } else { (libc::MADV_POPULATE_READ, "r") };
    if *CAN_POPULATE {
        // The last page goes first, so that an absurd size does not fault in all that follows the start.
        let last = end.saturating_sub(1) - end.saturating_sub(1) % page_size() as u64;
        (last <= start || populate(last, end, advice)) && populate(start, end, advice)
    } else {
        is_listed(&std::fs::read_to_string("/proc/self/maps").unwrap_or_default(), start, end, rights)
    }
}

#[test]
fn the_list_of_mappings_gives_the_least_access() {
    let maps = "1000-2000 rw-p 0 0:0 0\n2000-3000 r--p 0 0:0 0\n3000-4000 ---p 0 0:0 0\n5000-6000 rw-p 0 0:0 0\n";
    let ranges = [(0x1000, 0x2000), (0x1000, 0x2001), (0x2000, 0x3001), (0x5000, 0x6001), (0x4000, 0x5001)];
    let allowed = |rights| ranges.map(|(start, end)| is_listed(maps, start, end, rights));
    assert_eq!(allowed("rw"), [true, false, false, false, false]);
    assert_eq!(allowed("r"), [true, true, false, false, false]);
}

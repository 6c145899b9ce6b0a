//! Ordinary host memory that can be registered without `unsafe`.
#![allow(unsafe_code)]

use std::io;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Ptr;

const HUGE_PAGE: usize = 2 << 20;

/// The operating system's page size, read once per process.
///
/// ```
/// # use drygpu_spec as drygpu;
/// assert!(drygpu::page_size().is_power_of_two());
/// ```
pub fn page_size() -> usize {
    static SIZE: OnceLock<usize> = OnceLock::new();
    // SAFETY: `sysconf` has no preconditions, and POSIX requires this key.
    *SIZE.get_or_init(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize)
}

#[derive(Debug)]
struct Mapping {
    address: usize,
    size: usize,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this value owns the mapping, and every range that points into it holds this value.
        unsafe { libc::munmap(self.address as *mut _, self.size) };
    }
}

/// A range of host memory to register.
///
/// A range from [`new`](Self::new) keeps its pages mapped, and an adapter keeps the range while
/// it is registered, so queued work never meets freed memory. Bytes go in and out by copy,
/// because a device may write them at any time.
///
/// ```
/// # use drygpu_spec::{HostPages, page_size};
/// let pages = HostPages::new(2 * page_size())?;
/// let second = pages.slice(page_size(), page_size()).unwrap();
/// second.write(0, b"hi");
/// assert_eq!(pages.read(page_size(), 2), b"hi");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HostPages {
    address: usize,
    size: usize,
    writable: bool,
    mapping: Option<Arc<Mapping>>,
}

impl HostPages {
    /// Maps `size` zeroed bytes, starting on a page boundary.
    pub fn new(size: usize) -> io::Result<Self> {
        Self::aligned(size, page_size())
    }

    /// Maps `size` zeroed bytes on a 2 MiB boundary, and asks for transparent huge pages. A
    /// kernel that has none gives ordinary pages.
    pub fn huge(size: usize) -> io::Result<Self> {
        let pages = Self::aligned(size, HUGE_PAGE)?;
        // SAFETY: the range is mapped, and this advice does not change its contents.
        unsafe { libc::madvise(pages.address as *mut _, size, libc::MADV_HUGEPAGE) };
        Ok(pages)
    }

    /// Maps a copy of `bytes` that nothing can write.
    pub fn read_only(bytes: &[u8]) -> io::Result<Self> {
        Self::read_only_aligned(bytes, page_size())
    }

    /// As [`read_only`](Self::read_only), for a simulated machine whose pages may be larger.
    #[doc(hidden)]
    pub fn read_only_aligned(bytes: &[u8], align: usize) -> io::Result<Self> {
        let mut pages = Self::aligned(bytes.len(), align)?;
        pages.write(0, bytes);
        // SAFETY: the range is mapped, and no other value refers to it yet.
        if unsafe { libc::mprotect(pages.address as *mut _, pages.size, libc::PROT_READ) } != 0 {
            return Err(io::Error::last_os_error());
        }
        pages.writable = false;
        Ok(pages)
    }

    /// As [`new`](Self::new), for a simulated machine whose pages may be larger.
    #[doc(hidden)]
    pub fn aligned(size: usize, align: usize) -> io::Result<Self> {
        let align = align.max(page_size()).next_power_of_two();
        let padded = size.checked_add(align).ok_or(io::ErrorKind::OutOfMemory)?;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping, at an address that the kernel picks, aliases nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), padded, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = Mapping { address: start as usize, size: padded };
        let address = mapping.address.next_multiple_of(align);
        Ok(Self { address, size, writable: true, mapping: Some(Arc::new(mapping)) })
    }

    /// Describes memory that something else owns.
    ///
    /// # Safety
    ///
    /// While the range is registered, and during [`read`](Self::read) and [`write`](Self::write),
    /// it must be mapped, writable if `writable` says so, and not behind a Rust reference that is
    /// in use. A range that is null, empty or wraps around is never registered.
    pub unsafe fn from_raw(address: *mut u8, size: usize, writable: bool) -> Self {
        Self { address: address as usize, size, writable, mapping: None }
    }

    /// The `size` bytes from `offset` on, if they lie inside this range.
    pub fn slice(&self, offset: usize, size: usize) -> Option<Self> {
        self.holds(offset, size).then(|| Self { address: self.address.wrapping_add(offset), size, ..self.clone() })
    }

    fn holds(&self, offset: usize, size: usize) -> bool {
        offset.checked_add(size).is_some_and(|end| end <= self.size)
    }

    /// The address of the first byte.
    pub fn ptr(&self) -> Ptr {
        Ptr::from_raw(self.address as u64)
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether the host can write it.
    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// Keeps other threads from touching the bytes, for an adapter that is about to. Memory from
    /// [`from_raw`](Self::from_raw) has no lock, as its owner vouches for it.
    ///
    /// All pages share one lock, so that a copy between two ranges needs only one of them.
    #[doc(hidden)]
    #[must_use]
    pub fn lock(&self) -> Option<MutexGuard<'static, ()>> {
        static BYTES: Mutex<()> = Mutex::new(());
        self.mapping.as_ref().map(|_| BYTES.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Copies `size` bytes out.
    ///
    /// # Panics
    ///
    /// If they do not lie inside this range.
    pub fn read(&self, offset: usize, size: usize) -> Vec<u8> {
        assert!(self.holds(offset, size), "{size} bytes at offset {offset} exceed {}", self.size);
        let (start, _lock) = (self.address + offset, self.lock());
        // SAFETY: the bytes are mapped, and locked against other threads. Reads are volatile because a device may be writing.
        (start..start + size).map(|at| unsafe { ptr::read_volatile(at as *const u8) }).collect()
    }

    /// Copies `bytes` in.
    ///
    /// # Panics
    ///
    /// If they do not fit, or the range is read-only.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(self.writable, "the pages are read-only");
        assert!(self.holds(offset, bytes.len()), "{} bytes at offset {offset} exceed {}", bytes.len(), self.size);
        let _lock = self.lock();
        for (at, &byte) in (self.address + offset..).zip(bytes) {
            // SAFETY: the byte is mapped, writable and locked, and no reference to it exists.
            unsafe { ptr::write_volatile(at as *mut u8, byte) };
        }
    }
}

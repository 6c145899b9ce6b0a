//! Tells ThreadSanitizer of the driver's lock, which it cannot see in code that it has not instrumented.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::LazyLock;

pub(super) type Annotation = extern "C" fn(*const c_void);

/// The two functions of `sanitizer/tsan_interface.h`.
#[derive(Clone, Copy)]
pub(super) struct Sanitizer {
    pub acquire: Annotation,
    pub release: Annotation,
}

impl Sanitizer {
    /// Them, if the program has been built with it.
    pub(super) fn find() -> Option<Self> {
        static FOUND: LazyLock<Option<Sanitizer>> = LazyLock::new(|| {
            // SAFETY: the names end with zeros, and stand for such functions if for anything.
            let [acquire, release] = [c"__tsan_acquire", c"__tsan_release"].map(|name| unsafe {
                std::mem::transmute::<*mut c_void, Option<Annotation>>(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()))
            });
            Some(Sanitizer { acquire: acquire?, release: release? })
        });
        *FOUND
    }
}

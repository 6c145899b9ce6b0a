//! The Python frames of a thread. `faulthandler` writes them without the interpreter's lock, which another thread may
//! hold while it waits for the driver.

use std::ffi::c_int;
use std::fs::File;
use std::io::{Read, Seek};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use crate::findings::Frame;

/// A traceback takes hundreds of system calls, so only so many of a test's launches get one.
const MOST_LAUNCHES: u32 = 100;

pub(super) struct Tracebacks {
    file: ManuallyDrop<File>,
    signal: c_int,
    launches: u32,
}

fn frame(line: &str) -> Option<Frame> {
    let (file, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
    let (line, function) = rest.split_once(" in ")?;
    let source = Some(format!("{file}:{line}"));
    Some(Frame { function: Some(function.into()), source, library: "python".into(), offset: 0 })
}

impl Tracebacks {
    pub(super) fn new(file: c_int, signal: c_int) -> Self {
        // SAFETY: the plugin keeps the file open during the test, and it is not closed here.
        Self { file: ManuallyDrop::new(unsafe { File::from_raw_fd(file) }), signal, launches: 0 }
    }

    /// Whether a call is worth a traceback before it has a finding. What a kernel does is found after its launch.
    pub(super) fn wants(&mut self, call: &str) -> bool {
        let wanted = self.launches < MOST_LAUNCHES && call.contains("Launch");
        self.launches += u32::from(wanted);
        wanted
    }

    pub(super) fn take(&mut self) -> Vec<Frame> {
        let (file, mut text) = (&mut *self.file, String::new());
        // SAFETY: the plugin has a handler for this signal during the test.
        let _ = file.set_len(0).and_then(|()| file.rewind()).map(|()| unsafe { libc::raise(self.signal) });
        let _ = file.rewind().and_then(|()| file.read_to_string(&mut text));
        text.lines().filter_map(frame).collect()
    }
}

//! Where in the program each driver call came from.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::{mem, ptr};

use drygpu_mock::Finding;

use crate::findings::{Frame, Stack};

const DEPTH: usize = 64;

/// A thread's name, and its return addresses or else its Python frames.
type Raw = Arc<(String, Vec<usize>, Vec<Frame>)>;

#[derive(Default)]
pub(super) struct Stacks {
    by_call: BTreeMap<u64, Raw>,
    distinct: HashSet<Raw>,
}

/// The base address and the path of the file that holds some code.
fn file_of(address: usize) -> Option<(usize, String)> {
    // SAFETY: `about` is plain data. On success it names a library that is loaded.
    unsafe {
        let mut about: libc::Dl_info = mem::zeroed();
        let is_known = libc::dladdr(address as *const c_void, &mut about) != 0;
        is_known.then(|| (about.dli_fbase as usize, CStr::from_ptr(about.dli_fname).to_string_lossy().into_owned()))
    }
}

fn thread_name() -> String {
    let mut name = [0_u8; 16];
    // SAFETY: a thread's name has at most 16 bytes with its zero.
    let is_main = unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) == 0 && libc::gettid() == libc::getpid() };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
    if is_main { "the main thread".into() } else { format!("thread `{name}`") }
}

/// The program's own frames, with a frame for each inlined function.
fn resolve(addresses: &[usize]) -> Vec<Frame> {
    let is_hosted = super::hosted::FOLDER.get().is_some();
    let (own, mut frames) = (file_of(file_of as *const () as usize).map(|it| it.0).filter(|_| !is_hosted), Vec::new());
    let files = addresses.iter().filter_map(|&address| Some((address, file_of(address)?)));
    for (address, (base, path)) in files.filter(|(_, (base, _))| Some(*base) != own) {
        let (library, before) = (path.rsplit('/').next().unwrap_or_default().to_owned(), frames.len());
        let plain = Frame { function: None, source: None, library, offset: (address - base) as u64 };
        backtrace::resolve(address as *mut c_void, |symbol| {
            let source =
                symbol.filename().zip(symbol.lineno()).map(|(file, line)| format!("{}:{line}", file.display()));
            frames.push(Frame { function: symbol.name().map(|name| format!("{name:#}")), source, ..plain.clone() });
        });
        if frames.len() == before {
            frames.push(plain);
        }
    }
    // What starts a thread tells nothing.
    let is_start = |name: &str| {
        ["__rust_begin_short_backtrace", "drygpu_test_begins", "drygpu::attribute::"].iter().any(|it| name.contains(it))
            || name.starts_with("__libc_start")
            || name == "start_thread"
    };
    frames.truncate(frames.iter().position(|it| it.function.as_deref().is_some_and(is_start)).unwrap_or(frames.len()));
    frames.drain(..frames.iter().take_while(|it| it.library.starts_with("libcudart.so")).count());
    if is_hosted {
        // The simulator is in the same file as the test.
        let is_own = |name: &str| ["drygpu_mock", "drygpu_exec"].iter().any(|it| name.contains(it));
        frames.drain(..frames.iter().rposition(|it| it.function.as_deref().is_some_and(is_own)).map_or(0, |at| at + 1));
        frames.retain(|it| !it.source.as_deref().is_some_and(|source| source.contains("/library/")));
    }
    frames
}

impl Stacks {
    /// Remembers this thread's stack as that of a call, unless `python` gives its frames.
    pub(super) fn record(&mut self, call: u64, python: impl FnOnce() -> Option<Vec<Frame>>) {
        self.by_call.entry(call).or_insert_with(|| {
            let mut addresses = [ptr::null_mut(); DEPTH];
            let frames = python().unwrap_or_default();
            let room = if frames.is_empty() { DEPTH as i32 } else { 0 };
            // SAFETY: there is room for so many.
            let depth = unsafe { libc::backtrace(addresses.as_mut_ptr(), room) };
            let addresses = addresses[..depth.max(0) as usize].iter().map(|&it| it as usize).collect();
            let raw = Arc::new((thread_name(), addresses, frames));
            self.distinct.insert(Arc::clone(&raw));
            self.distinct.get(&raw).map_or(raw, Arc::clone)
        });
    }

    /// Those that are known of the calls that a finding names, in its order.
    pub(super) fn of(&self, finding: &Finding) -> Vec<Stack> {
        let texts = [&finding.message].into_iter().chain(&finding.notes);
        let numbers =
            texts.flat_map(|text| text.split("call ").skip(1)).filter_map(|rest| rest.split_once(',')?.0.parse().ok());
        let mut seen = HashSet::new();
        numbers.filter(|&call| seen.insert(call)).filter_map(|call| self.of_call(call)).collect()
    }

    pub(super) fn of_call(&self, call: u64) -> Option<Stack> {
        let (thread, addresses, python) = &**self.by_call.get(&call)?;
        Some(Stack { call, thread: thread.clone(), frames: [python.clone(), resolve(addresses)].concat() })
    }
}

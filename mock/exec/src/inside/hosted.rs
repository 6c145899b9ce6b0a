//! The simulator inside a test's own executable, behind shims.

use std::error::Error;
use std::ffi::{CString, c_void};
use std::mem;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use drygpu_mock::Finding;
use drygpu_mock::driver::{Driver, Simulator};
use drygpu_mock::topology::Vendor;
use drygpu_mock_cuda::Cuda;
use drygpu_mock_level_zero::LevelZero;

use super::{Exports, Setup, kept};
use crate::library::Library;

/// The folder of the shims, in a process that is their host.
pub(super) static FOLDER: OnceLock<PathBuf> = OnceLock::new();

type Resolve = fn(&str, Exports, &str) -> *const c_void;

/// This process, as the driver behind its shims.
pub struct Host {
    settle: fn(),
    finish: fn() -> (Vec<String>, u64),
}

fn connect(folder: &Path, library: &Library, resolve: Resolve) -> Result<(), Box<dyn Error>> {
    let path = folder.join(library.names[0]);
    let name = CString::new(path.clone().into_os_string().into_vec())?;
    // SAFETY: the file is a shim, which has no constructor. It stays loaded, and its variable has this type.
    unsafe {
        let shim = libc::dlopen(name.as_ptr(), libc::RTLD_NOW);
        let slot = (!shim.is_null()).then(|| libc::dlsym(shim, c"drygpu_resolve".as_ptr())).filter(|it| !it.is_null());
        slot.ok_or_else(|| format!("cannot load {}", path.display()))?.cast::<Option<Resolve>>().write(Some(resolve));
    }
    Ok(())
}

/// Reports leaks. Gives the faults that never fired, and how many calls could have failed.
fn finish<D: Driver>() -> (Vec<String>, u64) {
    let ended = Simulator::<D>::with_current(false, |session| {
        session.shut_down();
        let faults = &session.machine().faults;
        (faults.unfired().map(|fault| format!("the fault {fault} never fired")).collect(), faults.chances)
    });
    ended.unwrap_or_default()
}

impl Host {
    /// Connects the shims in a [`Hosted`](crate::Hosted) folder.
    pub fn start(folder: &Path, stamp: &str) -> Result<Self, Box<dyn Error>> {
        FOLDER.get_or_init(|| folder.into());
        kept::begin();
        if Setup::read(folder, stamp)?.topology.layout().vendor == Vendor::Intel {
            super::start::<LevelZero>(stamp);
            connect(folder, &crate::level_zero::LIBRARY, super::level_zero::resolve)?;
            return Ok(Self { settle: kept::settle::<LevelZero>, finish: finish::<LevelZero> });
        }
        super::start::<Cuda>(stamp);
        connect(folder, &crate::cuda::LIBRARY, super::cuda::resolve)?;
        connect(folder, &crate::cuda::RUNTIME, super::cuda_runtime::resolve)?;
        Ok(Self { settle: kept::settle::<Cuda>, finish: finish::<Cuda> })
    }

    /// Runs what is queued, and takes the findings so far.
    pub fn take_findings(&self) -> Vec<Finding> {
        (self.settle)();
        kept::with(|kept| mem::take(&mut kept.found).into_iter().map(Finding::from).collect()).unwrap_or_default()
    }

    /// Takes the trace so far.
    pub fn take_trace(&self) -> String {
        kept::with(|kept| mem::take(&mut kept.trace)).unwrap_or_default()
    }

    /// Ends the test. Gives all that fails it, and how many of its calls could have failed.
    pub fn finish(&self) -> (Vec<String>, u64) {
        let (unfired, chances) = (self.finish)();
        let found = kept::with(|kept| mem::take(&mut kept.found)).unwrap_or_default();
        let unmodelled = kept::with(|kept| mem::take(&mut kept.unmodelled)).unwrap_or_default();
        let texts = found.iter().map(ToString::to_string).chain(unmodelled.iter().map(ToString::to_string));
        (texts.chain(unfired).collect(), chances)
    }
}

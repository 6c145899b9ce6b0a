//! Finds the runtime's loader, and tells which release it belongs to.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, mem};

use drygpu_abi::unified_runtime::{Functions, ur_native_handle_t};
use drygpu_spec::{Code, Error, Layer, Result};
use libloading::Library;

use crate::library::open;

const LOADER: &str = "libur_loader.so.0";

/// Each supported release of intel-sycl-rt, with the version of the compiler that built it. The
/// runtime has no call that tells them apart: every release says 0.12, whatever its ABI.
const RELEASES: [(&str, &str); 2] = [("2026.1.2", "2026.1.1"), ("2026.2.1", "2026.2.1")];

/// What comes before that version in the file's `.comment` section.
const COMPILER: &[u8] = b"DPC++/C++ Compiler ";

pub(super) fn unavailable(message: String) -> Error {
    Error::new(Code::Uninitialized, Layer::Adapter, message)
}

fn supported() -> String {
    format!("intel-sycl-rt {}", RELEASES.map(|(release, _)| release).join(" or "))
}

/// The runtime's functions and release. It is never unloaded.
pub(super) fn load() -> Result<(Functions, &'static str)> {
    // SAFETY: loading it runs only its own initializers.
    let lookup = unsafe { open(LOADER) }.map_err(|cause| {
        let advice = format!("Install {}, and put its lib folder in LD_LIBRARY_PATH.", supported());
        unavailable(format!("cannot load Unified Runtime: {cause}\n{advice}"))
    })?;
    let path = file_of(lookup(c"urLoaderInit"))
        .ok_or_else(|| unavailable(format!("{LOADER} is not Unified Runtime: it has no urLoaderInit")))?;
    let file = fs::read(&path).map_err(|error| unavailable(format!("cannot read {}: {error}", path.display())))?;
    let release = release_of(&file).map_err(|found| {
        let advice = format!("Unified Runtime's ABI changes between releases; use {}.", supported());
        unavailable(format!("{} is {found}, which is not supported\n{advice}", path.display()))
    })?;
    // SAFETY: a test holds the declarations to the header of each supported release.
    Ok((unsafe { Functions::from_lookup(lookup) }, release))
}

fn file_of(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: `about` is plain data. On success it names a library that is loaded.
    unsafe {
        let mut about: libc::Dl_info = mem::zeroed();
        let found = libc::dladdr(address, &mut about) != 0;
        found.then(|| OsStr::from_bytes(CStr::from_ptr(about.dli_fname).to_bytes()).into())
    }
}

/// The error describes the file.
fn release_of(file: &[u8]) -> Result<&'static str, String> {
    let start = file.windows(COMPILER.len()).rposition(|text| text == COMPILER).ok_or("of an unknown release")?;
    let version = file[start + COMPILER.len()..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.');
    let version: String = version.map(|&byte| char::from(byte)).collect();
    let known = RELEASES.iter().find(|(_, compiler)| *compiler == version);
    known.map(|&(release, _)| release).ok_or_else(|| format!("from oneAPI {version}"))
}

/// Asks Level Zero itself, so that a runtime which ignores the default context fails the cases
/// about it instead of skipping them.
pub(super) fn has_default_context(driver: ur_native_handle_t) -> bool {
    // SAFETY: the runtime has loaded this library and got `driver` from it. The signature is that of ze_api.h.
    unsafe {
        let Ok(loader) = Library::new("libze_loader.so.1") else { return false };
        let get = loader.get::<unsafe extern "C" fn(ur_native_handle_t) -> *mut c_void>(b"zeDriverGetDefaultContext\0");
        get.is_ok_and(|get| !get(driver).is_null())
    }
}

#[test]
fn a_release_is_known_by_its_compiler() {
    assert_eq!(release_of(b"\0oneAPI DPC++/C++ Compiler 2026.1.1 (2026.1.1.20260724)\0"), Ok("2026.1.2"));
    assert_eq!(release_of(b"\0oneAPI DPC++/C++ Compiler 2026.2.10 (x)\0"), Err("from oneAPI 2026.2.10".into()));
    assert_eq!(release_of(b"GCC"), Err("of an unknown release".into()));
}

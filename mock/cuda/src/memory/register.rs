//! Registration of the program's own memory.
#![allow(unsafe_code)]

use drygpu_mock::driver::host_allows;
use drygpu_mock::judge::{Face, Outcome};
use drygpu_spec::HostPages;

use crate::Session;
use crate::spec::{access, calls, register_flags};

/// What the host can do with every byte of a range, as a value of the vocabulary's `access`.
pub(crate) fn host_access(address: u64, size: u64) -> u64 {
    if host_allows(address, size, true) {
        access::WRITE
    } else if host_allows(address, size, false) {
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

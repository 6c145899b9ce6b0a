//! Owns CUDA allocations, registrations and arrays.

use std::ffi::c_void;
use std::sync::Arc;

use drygpu_abi::cuda::*;
use drygpu_spec::{HostPages, ImageFormat, ImageShape, Result};

use super::context::Context;
use super::driver::{call, status};
use crate::backend::Residence;
use crate::refusal::refusal;

/// Device allocations are aligned to this. Others are checked.
const USUAL_ALIGN: usize = 256;

enum Kind {
    Allocated(Residence),
    Registered(HostPages),
}

pub(super) struct Memory {
    context: Arc<Context>,
    base: CUdeviceptr,
    kind: Kind,
}

impl Memory {
    /// Gives the memory, and the address in it that has the alignment.
    pub(super) fn aligned(context: &Arc<Context>, at: Residence, size: usize, align: usize) -> Result<(Self, u64)> {
        let align = align.max(16);
        if align <= USUAL_ALIGN {
            let memory = Self::allocate(context, at, size)?;
            if let address = memory.base
                && address.is_multiple_of(align as u64)
            {
                return Ok((memory, address));
            }
        }
        // A sum that saturates is more than any driver can give.
        let memory = Self::allocate(context, at, size.saturating_add(align - 1))?;
        let address = memory.base.next_multiple_of(align as u64);
        Ok((memory, address))
    }

    fn allocate(context: &Arc<Context>, at: Residence, size: usize) -> Result<Self> {
        context.enter(|api| {
            let (mut base, mut host) = (0, std::ptr::null_mut());
            let everywhere = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
            // SAFETY: the outputs are valid for writes.
            unsafe {
                match at {
                    Residence::Device(_) => call!(api, memory.cuMemAlloc_v2(&mut base, size))?,
                    Residence::Shared(_) => {
                        call!(api, memory.cuMemAllocManaged(&mut base, size, CU_MEM_ATTACH_GLOBAL))?
                    }
                    Residence::Host => {
                        call!(api, memory.cuMemHostAlloc(&mut host, size, everywhere))?;
                        base = host as CUdeviceptr;
                    }
                }
            }
            Ok(Self { context: context.clone(), base, kind: Kind::Allocated(at) })
        })
    }

    pub(super) fn register(context: &Arc<Context>, pages: &HostPages, read_only: bool) -> Result<Self> {
        let access = if read_only { CU_MEMHOSTREGISTER_READ_ONLY } else { 0 };
        let (base, flags) = (pages.ptr().raw(), CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP | access);
        context.enter(|api| {
            // SAFETY: the pages are mapped, and the result keeps them so.
            unsafe { call!(api, memory.cuMemHostRegister_v2(base as *mut c_void, pages.size(), flags)) }?;
            Ok(Self { context: context.clone(), base, kind: Kind::Registered(pages.clone()) })
        })
    }

    /// The one context that can address it, if it is device memory.
    pub(super) fn owner(&self) -> Option<CUcontext> {
        matches!(self.kind, Kind::Allocated(Residence::Device(_))).then_some(self.context.raw)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this value owns the memory, and no command uses it any more.
        let released = self.context.release(|api| unsafe {
            match self.kind {
                Kind::Allocated(Residence::Host) => status!(api, memory.cuMemFreeHost(self.base as *mut c_void)),
                Kind::Allocated(_) => status!(api, memory.cuMemFree_v2(self.base)),
                Kind::Registered(_) => status!(api, memory.cuMemHostUnregister(self.base as *mut c_void)),
            }
        });
        if !released && let Kind::Registered(pages) = &self.kind {
            // The driver would take whatever is mapped there next for these pages.
            std::mem::forget(pages.clone());
        }
    }
}

pub(super) struct Array {
    pub(super) context: Arc<Context>,
    pub(super) raw: CUarray,
}

impl Array {
    pub(super) fn new(context: &Arc<Context>, format: ImageFormat, shape: ImageShape) -> Result<Self> {
        let channel = match format {
            ImageFormat::Rgba8Uint => CU_AD_FORMAT_UNSIGNED_INT8,
            ImageFormat::Rgba16Uint => CU_AD_FORMAT_UNSIGNED_INT16,
            ImageFormat::Rgba32Float => CU_AD_FORMAT_FLOAT,
            _ => return Err(refusal!(UnsupportedFeature, "the CUDA adapter has no {format:?}")),
        };
        // CUDA marks an unused dimension with zero.
        let extent = |axis: usize| if axis < shape.dimensions() { shape.extent()[axis] } else { 0 };
        let descriptor = CUDA_ARRAY3D_DESCRIPTOR {
            Width: extent(0),
            Height: extent(1),
            Depth: extent(2),
            Format: channel,
            NumChannels: 4,
            Flags: 0,
        };
        context.enter(|api| {
            let mut raw = CUarray::default();
            // SAFETY: both pointers are valid.
            unsafe { call!(api, array.cuArray3DCreate_v2(&mut raw, &descriptor)) }?;
            Ok(Self { context: context.clone(), raw })
        })
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: this value owns the array, and no command uses it any more.
        self.context.release(|api| unsafe { status!(api, array.cuArrayDestroy(self.raw)) });
    }
}

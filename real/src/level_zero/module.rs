//! A module of the user's SPIR-V on one GPU.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use drygpu_abi::level_zero::*;
use drygpu_spec::{Code, Error, Grid, Result};

use super::backlog::Backlog;
use super::context::Context;
use super::driver::{call, status, tagged};
use super::list::{List, append};
use super::programs;
use super::topology::Gpu;
use crate::backend::Kernels;
use crate::refusal::require;

/// A launch that waits in the backlog shares what was built.
pub(super) struct Module(Arc<Built>, Arc<Backlog>);

struct Built {
    context: Arc<Context>,
    raw: ze_module_handle_t,
    /// The lock covers a launch, because arguments are a state of the kernel.
    kernels: Mutex<BTreeMap<CString, Kernel>>,
}

#[derive(Clone, Copy)]
struct Kernel {
    raw: ze_kernel_handle_t,
    arguments: usize,
    /// What it declares, without that of its arguments.
    local_memory: u32,
}

/// Gives a failure the contract's `code`, unless it is the device's own.
fn as_code(code: Code) -> impl Fn(Error) -> Error {
    move |error| match error.code {
        Code::DeviceLost | Code::OutOfHostMemory => error,
        Code::OutOfDeviceMemory => Error::new(Code::OutOfResources, error.layer, error.message),
        _ => Error::new(code, error.layer, error.message),
    }
}

impl Module {
    pub(super) fn load(context: &Arc<Context>, gpu: &Gpu, code: &[u8], backlog: &Arc<Backlog>) -> Result<Self> {
        let api = &context.api;
        let raw =
            gpu.health.watch(programs::build(api, context.raw, gpu, code)).map_err(as_code(Code::InvalidBinary))?;
        let built = Built { context: context.clone(), raw, kernels: Mutex::default() };
        let mut properties = tagged!(ze_module_properties_t, ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
        // SAFETY: the module is live, and `properties` is valid for a write.
        unsafe { call!(api, kernel.zeModuleGetProperties(raw, &mut properties)) }?;
        require!(properties.flags == 0, InvalidBinary, "the module needs names that it does not define");
        Ok(Self(Arc::new(built), backlog.clone()))
    }
}

impl Built {
    fn kernels(&self) -> MutexGuard<'_, BTreeMap<CString, Kernel>> {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn kernel(&self, name: &CStr) -> Result<Kernel> {
        let (api, mut kernels) = (&self.context.api, self.kernels());
        if !kernels.contains_key(name) {
            let raw = programs::kernel(api, self.raw, name).map_err(as_code(Code::InvalidKernelName))?;
            let mut it = tagged!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
            // SAFETY: the kernel is live, and `it` is valid for a write.
            let asked = unsafe { call!(api, kernel.zeKernelGetProperties(raw, &mut it)) };
            kernels.insert(
                name.into(),
                Kernel { raw, arguments: it.numKernelArgs as usize, local_memory: it.localMemSize },
            );
            asked?;
        }
        Ok(kernels[name])
    }

    fn set_group(&self, kernel: ze_kernel_handle_t, [x, y, z]: [u32; 3]) -> Result<()> {
        // SAFETY: the kernel is live.
        unsafe { call!(self.context.api, kernel.zeKernelSetGroupSize(kernel, x, y, z)) }
    }

    fn launch(&self, list: &List, kernel: ze_kernel_handle_t, grid: Grid, args: &[Vec<u8>]) -> Result<()> {
        let (api, _locked, [x, y, z]) = (&self.context.api, self.kernels(), grid.blocks);
        let local = (grid.shared > 0).then_some((grid.shared as usize, ptr::null()));
        for (index, (size, value)) in (0..).zip(args.iter().map(|it| (it.len(), it.as_ptr().cast())).chain(local)) {
            // SAFETY: the driver copies the value. Whoever made the `DeviceCode` vouches for its size.
            unsafe { call!(api, kernel.zeKernelSetArgumentValue(kernel, index, size, value)) }?;
        }
        self.set_group(kernel, grid.threads)?;
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        // SAFETY: whoever made the `DeviceCode` vouches for the kernel, which may follow pointers to any allocation.
        unsafe {
            call!(api, kernel.zeKernelSetIndirectAccess(kernel, ANY_ALLOCATION))?;
            append!(list, kernel.zeCommandListAppendLaunchKernel(kernel, &groups))
        }
    }
}

/// `ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST`, `_DEVICE` and `_SHARED`.
const ANY_ALLOCATION: ze_kernel_indirect_access_flags_t = 7;

impl Kernels<Arc<List>> for Module {
    fn launch(&self, list: &Arc<List>, name: &CStr, grid: Grid, args: &[Vec<u8>]) -> Result<()> {
        let (built, args) = (self.0.clone(), args.to_vec());
        let Kernel { raw: kernel, arguments: wanted, local_memory } = built.kernel(name)?;
        let given = args.len() + usize::from(grid.shared > 0);
        require!(wanted == given, InvalidKernelArgs, "{name:?} takes {wanted} arguments, not {given}");
        let (local, most) = (u64::from(local_memory) + u64::from(grid.shared), list.gpu.max_local_memory);
        require!(local <= most.into(), OutOfResources, "{name:?} needs {local} bytes of local memory, of {most}");
        built.set_group(kernel, grid.threads).map_err(as_code(Code::InvalidWorkDimension))?;
        self.1.append(list, None, move |list| built.launch(list, kernel, grid, &args))
    }
}

impl Drop for Built {
    fn drop(&mut self) {
        let api = &self.context.api;
        // SAFETY: this value owns them, and each pending launch holds it.
        unsafe {
            self.kernels().values().for_each(|it| _ = status!(api, kernel.zeKernelDestroy(it.raw)));
            status!(api, kernel.zeModuleDestroy(self.raw));
        }
    }
}

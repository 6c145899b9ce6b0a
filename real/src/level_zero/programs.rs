//! Builds modules and kernels, and keeps the built-in ones.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::CStr;

use drygpu_abi::level_zero::*;
use drygpu_spec::{Error, Result};

use super::driver::{Api, call, status, tagged, text};
use super::spirv;
use super::topology::Gpu;

/// Builds SPIR-V for a GPU. An error has the driver's log.
pub(super) fn build(api: &Api, context: ze_context_handle_t, gpu: &Gpu, code: &[u8]) -> Result<ze_module_handle_t> {
    let (mut module, mut log) = (Default::default(), ze_module_build_log_handle_t::default());
    let desc = tagged!(
        ze_module_desc_t,
        ZE_STRUCTURE_TYPE_MODULE_DESC,
        format: ZE_MODULE_FORMAT_IL_SPIRV,
        inputSize: code.len(),
        pInputModule: code.as_ptr(),
        pBuildFlags: c"".as_ptr(),
    );
    // SAFETY: the pointers are valid.
    let mut built = unsafe { call!(api, kernel.zeModuleCreate(context, gpu.raw, &desc, &mut module, &mut log)) };
    if !log.0.is_null() {
        let mut characters = [0; 4096];
        // SAFETY: the log is live until it is destroyed here, and `characters` has the size that is given.
        unsafe {
            if built.is_err() {
                status!(api, kernel.zeModuleBuildLogGetString(log, &mut characters.len(), characters.as_mut_ptr()));
            }
            status!(api, kernel.zeModuleBuildLogDestroy(log));
        }
        built = built.map_err(|it| Error::new(it.code, it.layer, format!("{}: {}", it.message, text(&characters))));
    }
    built.map(|()| module)
}

pub(super) fn kernel(api: &Api, module: ze_module_handle_t, name: &CStr) -> Result<ze_kernel_handle_t> {
    let desc = tagged!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name.as_ptr());
    let mut kernel = Default::default();
    // SAFETY: the module is live, and the pointers are valid.
    unsafe { call!(api, kernel.zeKernelCreate(module, &desc, &mut kernel)) }.map(|()| kernel)
}

/// The built-in modules and kernels of one context, made for each root device on first use.
#[derive(Default)]
pub(super) struct Programs {
    modules: BTreeMap<ze_device_handle_t, ze_module_handle_t>,
    kernels: BTreeMap<(ze_device_handle_t, &'static CStr), ze_kernel_handle_t>,
}

impl Programs {
    fn module(&mut self, api: &Api, context: ze_context_handle_t, gpu: &Gpu) -> Result<ze_module_handle_t> {
        let vacant = match self.modules.entry(gpu.raw) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(vacant) => vacant,
        };
        let bytes: Vec<_> = spirv::module().into_iter().flat_map(u32::to_le_bytes).collect();
        let module = build(api, context, gpu, &bytes)?;
        Ok(*vacant.insert(module))
    }

    pub(super) fn kernel(
        &mut self,
        api: &Api,
        context: ze_context_handle_t,
        gpu: &Gpu,
        symbol: &'static CStr,
    ) -> Result<ze_kernel_handle_t> {
        if let Some(&kernel) = self.kernels.get(&(gpu.raw, symbol)) {
            return Ok(kernel);
        }
        let kernel = kernel(api, self.module(api, context, gpu)?, symbol)?;
        self.kernels.insert((gpu.raw, symbol), kernel);
        Ok(kernel)
    }

    /// # Safety
    ///
    /// No launch may be pending.
    pub(super) unsafe fn destroy(&mut self, api: &Api) {
        let Self { modules, kernels } = std::mem::take(self);
        // SAFETY: this value owned them, and the caller vouches that nothing uses them.
        unsafe {
            kernels.into_values().for_each(|kernel| _ = status!(api, kernel.zeKernelDestroy(kernel)));
            modules.into_values().for_each(|module| _ = status!(api, kernel.zeModuleDestroy(module)));
        }
    }
}

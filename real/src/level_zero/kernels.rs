//! Builds and launches the built-in kernels.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::CStr;
use std::ptr;

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;
use smallvec::SmallVec;

use super::driver::{Api, call, status, tagged};
use super::list::{List, append};
use super::spirv;
use super::topology::Gpu;
use crate::backend::Value;
use crate::refusal::{refusal, require};

fn group_size(gpu: &Gpu) -> u32 {
    gpu.max_group_size.clamp(1, 256)
}

/// The modules and kernels of one context, made for each root device on first use.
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
        let (words, mut module) = (spirv::module(), Default::default());
        let desc = tagged!(
            ze_module_desc_t,
            ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: ZE_MODULE_FORMAT_IL_SPIRV,
            inputSize: size_of_val(words.as_slice()),
            pInputModule: words.as_ptr().cast(),
            pBuildFlags: c"".as_ptr(),
        );
        // SAFETY: the pointers are valid, and the build log is optional.
        unsafe { call!(api, kernel.zeModuleCreate(context, gpu.raw, &desc, &mut module, ptr::null_mut())) }?;
        Ok(*vacant.insert(module))
    }

    fn kernel(
        &mut self,
        api: &Api,
        context: ze_context_handle_t,
        gpu: &Gpu,
        symbol: &'static CStr,
    ) -> Result<ze_kernel_handle_t> {
        if let Some(&kernel) = self.kernels.get(&(gpu.raw, symbol)) {
            return Ok(kernel);
        }
        let (module, mut kernel) = (self.module(api, context, gpu)?, Default::default());
        let desc = tagged!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: symbol.as_ptr());
        // SAFETY: the module is live, and the pointers are valid.
        unsafe { call!(api, kernel.zeKernelCreate(module, &desc, &mut kernel)) }?;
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

impl List {
    /// Checks a launch now, and gives what appends it.
    pub(super) fn launcher(
        &self,
        name: &str,
        items: usize,
        args: &[Value],
    ) -> Result<impl FnOnce(&Self) -> Result<()> + use<>> {
        let symbol = spirv::symbol(name).ok_or_else(|| {
            refusal!(UnsupportedFeature, "the Level Zero adapter has no code for the kernel {name:?}")
        })?;
        let groups = items.div_ceil(group_size(&self.gpu) as usize);
        require!(groups <= self.gpu.max_groups as usize, OutOfResources, "{items} work items do not fit in one launch");
        let args: SmallVec<[_; 4]> = args.iter().copied().chain([Value::Address(items as u64)]).collect();
        Ok(move |list: &Self| list.launch(symbol, groups as u32, &args))
    }

    fn launch(&self, symbol: &'static CStr, groups: u32, args: &[Value]) -> Result<()> {
        let (api, size) = (&self.context.api, group_size(&self.gpu));
        let groups = ze_group_count_t { groupCountX: groups, groupCountY: 1, groupCountZ: 1 };
        // The lock covers the launch, because arguments are a state of the kernel.
        let mut programs = self.context.programs();
        let kernel = self.gpu.health.watch(programs.kernel(api, self.context.raw, &self.gpu, symbol))?;
        for (index, value) in (0..).zip(args) {
            let (size, value) = match value {
                Value::Address(wide) => (size_of_val(wide), ptr::from_ref(wide).cast()),
                Value::Word(word) => (size_of_val(word), ptr::from_ref(word).cast()),
            };
            // SAFETY: the driver copies the value, which matches the kernel's parameter.
            unsafe { call!(api, kernel.zeKernelSetArgumentValue(kernel, index, size, value)) }?;
        }
        // SAFETY: the memory that the arguments name is in bounds and stays alive; see `Backend`.
        unsafe {
            call!(api, kernel.zeKernelSetGroupSize(kernel, size, 1, 1))?;
            append!(self, kernel.zeCommandListAppendLaunchKernel(kernel, &groups))
        }
    }
}

//! Launches the built-in kernels.

use std::ffi::CStr;
use std::ptr;

use drygpu_abi::level_zero::*;
use drygpu_spec::{Result, builtin_kernel};
use smallvec::SmallVec;

use super::copy::End;
use super::driver::call;
use super::list::{List, append};
use super::spirv;
use super::topology::Gpu;
use crate::backend::Value;
use crate::geometry::Layout;
use crate::refusal::{refusal, require};

type Launch = dyn FnOnce(&List) -> Result<()> + Send;

fn group_size(gpu: &Gpu) -> u32 {
    gpu.max_group_size.clamp(1, 256)
}

impl List {
    /// Checks a launch now, and gives what appends it. The kernel gets a copy of each range of plain host memory.
    pub(super) fn launcher(
        &self,
        name: &str,
        items: usize,
        args: &[Value],
        is_plain: impl Fn(u64) -> bool,
    ) -> Result<Box<Launch>> {
        let symbol = spirv::symbol(name).ok_or_else(|| {
            refusal!(UnsupportedFeature, "the Level Zero adapter has no code for the kernel {name:?}")
        })?;
        let groups = items.div_ceil(group_size(&self.gpu) as usize);
        require!(groups <= self.gpu.max_groups as usize, OutOfResources, "{items} work items do not fit in one launch");
        let params = builtin_kernel(name).unwrap_or_default().iter().zip(args).enumerate();
        let staged: SmallVec<[_; 2]> = params
            .filter_map(|(index, (&param, &value))| match value {
                Value::Address(address) if is_plain(address) => Some((index, param, address)),
                _ => None,
            })
            .collect();
        let mut args: SmallVec<[_; 4]> = args.iter().copied().chain([Value::Address(items as u64)]).collect();
        Ok(Box::new(move |list| {
            let size = items * size_of::<u32>();
            let copy = |to: u64, from: u64| {
                let [to, from] = [to, from].map(|start| End::Linear(Layout::rows(start as usize, size)));
                list.copy(to, from, [size, 1, 1])
            };
            let scratch = if staged.is_empty() { 0 } else { list.scratch(staged.len() * size)? };
            let places = || staged.iter().zip((scratch..).step_by(size));
            for (&(index, param, address), place) in places() {
                args[index] = Value::Address(place);
                param.reads().then(|| copy(place, address)).transpose()?;
            }
            list.launch(symbol, groups as u32, &args)?;
            places().filter(|(it, _)| it.1.writes()).try_for_each(|(it, place)| copy(it.2, place))
        }))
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

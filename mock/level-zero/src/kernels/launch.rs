//! Launches.
#![allow(clippy::too_many_arguments)]

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use drygpu_abi::level_zero::{ze_group_count_t, ze_group_size_t};
use drygpu_kernel::ir::Object;
use drygpu_kernel::run::Code;
use drygpu_kernel::spirv::{self, Argument};
use drygpu_mock::driver::{Count, In, InArray};
use drygpu_mock::machine::{self, DeviceKernel, DeviceLaunch, Failure, Geometry, KernelLaunch, Objects, Operation};
use drygpu_mock::validation::{Face, Outcome, Stop};

use super::Function;
use crate::commands::Slot;
use crate::device::properties::RESIDENT_GROUPS;
use crate::records::Chain;
use crate::spec::calls;
use crate::{LevelZero, Session};

const CANNOT_RUN: Failure = Failure::Unsound("the kernel cannot run");

impl Function {
    /// Its code for the sizes that its local arguments have now.
    fn sized_code(&mut self) -> Result<DeviceKernel, Failure> {
        let (kernel, sizes) = (self.code.clone().or(Err(CANNOT_RUN))?, self.local_sizes());
        if !sizes.is_empty() && self.sized.as_ref().is_none_or(|it| it.0 != sizes) {
            let code = Code::with_sizes(&kernel.module.module.ir, self.index.ok_or(CANNOT_RUN)?, &sizes);
            self.sized = Some((sizes, Arc::new(code.or(Err(CANNOT_RUN))?)));
        }
        Ok(DeviceKernel { code: self.sized.as_ref().map_or(kernel.code, |it| Arc::clone(&it.1)), ..kernel })
    }
}

/// The bytes of a kernel's arguments, and the images that they name.
fn parameters(ze: &mut LevelZero, list: u64, kernel: u64) -> Outcome<(Vec<u8>, Objects)> {
    let (mut bytes, mut images) = (Vec::new(), BTreeMap::<u64, Object>::new());
    for index in 0..ze.kernels.need(kernel)?.arguments.len() {
        let given = &ze.kernels.need(kernel)?.arguments[index];
        bytes.resize(given.place.offset as usize, 0);
        match (given.how, given.number()) {
            (Argument::Image, image @ 1..) => {
                ze.admit(calls::kernel_image(list, image))?;
                images.insert(image, Arc::new(ze.images.need(image)?.for_kernels(&ze.machine)));
                bytes.extend(image.to_le_bytes());
            }
            (Argument::Sampler, sampler @ 1..) => {
                ze.admit(calls::kernel_sampler(list, sampler))?;
                bytes.extend(ze.samplers.need(sampler)?.bits.0.to_le_bytes());
            }
            _ => bytes.extend(given.bytes.iter().flatten()),
        }
    }
    Ok((bytes, (!images.is_empty()).then(|| Arc::new(images))))
}

fn run(ze: &mut Session<'_>, slot: &Slot, handle: u64, groups: ze_group_count_t, is_cooperative: bool) -> Outcome {
    let it = ze.kernels.need(handle)?;
    let geometry = Geometry {
        grid: [groups.groupCountX, groups.groupCountY, groups.groupCountZ].map(u64::from),
        block: it.group,
        shared: 0,
    };
    let [_, height, depth] = [0, 1, 2].map(|axis| geometry.grid[axis] * u64::from(geometry.block[axis]));
    let (name, lack, rows) = (Arc::clone(&it.name), it.code.as_ref().err().cloned(), height.saturating_mul(depth));
    let at_once = if is_cooperative { geometry.grid.into_iter().fold(1, u64::saturating_mul) } else { 0 };
    let call = calls::launch(slot.list, handle, it.arguments.iter().all(|it| it.bytes.is_some()), rows, at_once);
    let explain =
        |stop: Stop| lack.iter().fold(stop.about(&name), |stop, what| stop.with_note(&format!("it has {what}")));
    if let Some(calls::Launch::SkipKernel) = ze.admit(call).map_err(explain)? {
        return slot.append(ze, Operation::Launch(KernelLaunch::skipped(name, geometry)));
    }
    let ((params, objects), it) = (parameters(ze, slot.list, handle)?, ze.kernels.need_mut(handle)?);
    let environment = spirv::environment(it.offset.map(u64::from), it.sub_group());
    let built_in =
        it.built_in.clone().filter(|_| it.offset == [0; 3] && it.arguments.iter().all(|it| it.bytes.is_some()));
    let launch =
        DeviceLaunch { environment, objects, resident: RESIDENT_GROUPS, ..DeviceLaunch::new(it.sized_code()?) };
    // What a built-in kernel touches is known, so a mistake is refused at once.
    if let Some(built_in) = built_in {
        for it in (KernelLaunch { code: machine::Code::Host(built_in), geometry, params: params.clone() }).pointers() {
            ze.admit(calls::kernel_pointer(slot.list, it.address, it.size, it.align, it.writes))?;
        }
    }
    slot.append(ze, Operation::Launch(KernelLaunch::of_device(launch, geometry, params)))
}

/// Defines a launch that takes the kernel's settings as they are.
macro_rules! plain {
    ($call:ident, $is_cooperative:expr $(, $next:ident)?) => {
        |ze: &mut Session<'_>, list: u64, kernel: u64, groups: In<ze_group_count_t>, $($next: Chain,)? signal: u64, count: Count, waits: InArray<u64>| {
            let slot = Slot::new(list, signal, count, waits);
            ze.admit(calls::$call(list, kernel, groups.given(), signal, slot.waits()))?;
            run(ze, &slot, kernel, groups.get().unwrap_or_default(), $is_cooperative $(|| $next.is_cooperative())?)
        }
    };
}

fn launch_with(
    ze: &mut Session<'_>,
    list: u64,
    kernel: u64,
    groups: ze_group_count_t,
    group: ze_group_size_t,
    arguments: In<In<c_void>>,
    next: Chain,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let (slot, group @ [width, height, depth]) =
        (Slot::new(list, signal, count, waits), [group.groupSizeX, group.groupSizeY, group.groupSizeZ]);
    ze.admit(calls::zeCommandListAppendLaunchKernelWithArguments(
        list,
        kernel,
        width,
        height,
        depth,
        signal,
        slot.waits(),
    ))?;
    let function = ze.kernels.need_mut(kernel)?;
    function.group = group;
    for index in 0..function.arguments.len() {
        // SAFETY: the caller passes each parameter that the kernel declares, and for local memory its size.
        unsafe {
            let Some(value) = arguments.at(index).get() else { break };
            let is_local = matches!(function.arguments[index].how, Argument::Local(_));
            let size = if is_local { value.cast().get().unwrap_or(0) } else { function.argument_size(index) };
            function.set_argument(index, size, value);
        }
    }
    run(ze, &slot, kernel, groups, next.is_cooperative())
}

entries! {
    zeCommandListAppendLaunchKernel => plain!(zeCommandListAppendLaunchKernel, false),
    zeCommandListAppendLaunchCooperativeKernel => plain!(zeCommandListAppendLaunchCooperativeKernel, true),
    zeCommandListAppendLaunchKernelWithParameters => plain!(zeCommandListAppendLaunchKernelWithParameters, false, next),
    zeCommandListAppendLaunchKernelWithArguments => launch_with,
}

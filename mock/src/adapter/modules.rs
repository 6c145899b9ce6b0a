//! Modules of the user's own PTX or SPIR-V, and launches of their kernels.

use std::collections::BTreeMap;
use std::sync::Arc;

use drygpu_kernel::spirv::{self, Argument, Signature};
use drygpu_kernel::{ir, ptx, run};
use drygpu_spec::{Arg, Context, DeviceCode, Grid, Module, Queue};

use super::spec::calls;
use super::{Outcome, State};
use crate::machine::{DeviceLaunch, DeviceModule, Failure, Geometry, KernelLaunch, Kind, LoadedModule, Operation};
use crate::validation::{Face, Stop};

/// The numbers of CUDA's device attributes, each with its value on a machine that does not give it: an H100's.
const MAJOR: (u32, u32) = (75, 9);
const MINOR: (u32, u32) = (76, 0);
const MULTIPROCESSORS: (u32, u32) = (16, 132);
const SHARED_PER_BLOCK: (u32, u32) = (97, 232_448);

const CANNOT_RUN: Failure = Failure::Unsound("the kernel cannot run");

#[derive(Debug)]
pub(super) struct ModuleState {
    pub native: u64,
    code: Arc<DeviceModule>,
    /// One for each kernel, if it is SPIR-V.
    signatures: Vec<Signature>,
    /// By root device, from its first launch there.
    loaded: BTreeMap<usize, Arc<LoadedModule>>,
}

/// Builds a module for a device of architecture `sm`, or says why not.
fn build(code: DeviceCode<'_>, sm: u32) -> Result<(ir::Module, Vec<Signature>), String> {
    if let Some(bytes) = code.as_spirv() {
        let linked = spirv::Unit::parse(bytes, |_, _| None).and_then(|unit| spirv::link(&[Arc::new(unit)]));
        let linked = linked.map_err(|what| format!("it has {what}"))?;
        return match linked.missing.first() {
            Some((_, name)) => Err(format!("it does not define `{name}`")),
            None => Ok((linked.module, linked.signatures)),
        };
    }
    let text = code.as_ptx().and_then(|text| text.split('\0').next()).unwrap_or_default();
    let unit = ptx::Unit::parse(text.as_bytes()).map_err(|error| error.to_string())?;
    match unit.header().target {
        target if target.compiles_on(sm) => Ok((ptx::link(&[unit]).map_err(|error| error.to_string())?, Vec::new())),
        target => Err(format!("it is for {target}, and the device is sm_{sm}")),
    }
}

impl State {
    fn attribute(&self, device: usize, (number, default): (u32, u32)) -> u32 {
        let attributes = &self.machine.layout().devices[device].cuda_attributes;
        attributes.get(&(number as _)).map_or(default, |&value| value as u32)
    }

    pub(super) fn loads_ptx(&mut self) -> Outcome<bool> {
        Ok(true)
    }

    pub(super) fn loads_spirv(&mut self) -> Outcome<bool> {
        Ok(true)
    }

    pub(super) fn module_load(&mut self, context: Context, code: DeviceCode<'_>) -> Outcome<Module> {
        let device = self.contexts.get(context.raw()).and_then(|it| it.devices.first()).map_or(0, |it| it.root);
        let sm = 10 * self.attribute(device, MAJOR) + self.attribute(device, MINOR);
        let module = build(code, sm);
        let explain = |stop| module.as_ref().err().into_iter().fold(stop, |stop: Stop, cause| stop.with_note(cause));
        self.admit(calls::module_load(context, module.is_ok())).map_err(explain)?;
        let (module, signatures) = module.or(Err(Failure::Unsound("the module is not valid")))?;
        let code = Arc::new(DeviceModule::new(module));
        let native = self.native_of(context)?;
        self.hold_native(native)?;
        let module = self
            .modules
            .insert(ModuleState { native, code, signatures, loaded: BTreeMap::new() }, self.machine.journal.call);
        self.machine.journal.effect(|| format!("create {}", self.modules.label(module)));
        Ok(Module::from_raw(module))
    }

    pub(super) fn module_release(&mut self, module: Module) -> Outcome {
        self.admit(calls::module_release(module))?;
        let state = self.modules.remove(module.raw(), self.machine.journal.call)?;
        state.loaded.values().for_each(|loaded| self.machine.unload_module(loaded));
        self.let_go_of_native(state.native)
    }

    pub(super) fn module_launch(
        &mut self,
        queue: Queue,
        module: Module,
        name: &str,
        grid: Grid,
        args: &[Arg],
    ) -> Outcome {
        let code = self.modules.get(module.raw()).map(|it| Arc::clone(&it.code));
        let found = code.as_ref().and_then(|code| Some((code, code.find(name)?)));
        let Grid { blocks: [x, y, z], threads: [width, height, depth], shared, .. } = grid;
        let has_buffer = args.iter().any(|arg| arg.bytes().is_none());
        let call = calls::module_launch(queue, module, found.is_some(), x, y, z, width, height, depth, has_buffer);
        self.admit(call).map_err(|stop| stop.about(name))?;

        let ((code, index), queue) = (found.ok_or(Failure::Unsound("the kernel is unknown"))?, self.queue(queue)?);
        let (kernel, lowered, device) = (&code.ir.kernels[index], code.lowered(index), queue.device.root);
        let signature = self.modules.need(module.raw())?.signatures.get(index).cloned();
        let locals =
            signature.iter().flat_map(|it| &it.arguments).filter(|it| matches!(it, Argument::Local(_))).count();
        let local = match signature.as_ref().and_then(|it| it.arguments.last()) {
            Some(&Argument::Local(variable)) if shared > 0 => Some((variable, shared)),
            _ => None,
        };
        let values: Vec<_> = args.iter().filter_map(|arg| arg.bytes()).chain(local.map(|_| vec![0; 8])).collect();
        let fit = kernel.parameters.iter().map(|it| it.size as usize).eq(values.iter().map(Vec::len))
            && (signature.is_none() || locals == usize::from(shared > 0) && local.is_some() == (shared > 0));
        let threads = grid.threads.into_iter().fold(1, u32::saturating_mul);
        let takes_block = kernel.required_block.is_none_or(|it| it == grid.threads)
            && kernel.max_threads.is_none_or(|it| threads <= it);
        let all_shared = u64::from(shared) + u64::from(lowered.as_ref().map_or(0, |it| it.0.shared_bytes()));
        let call = calls::module_kernel(
            fit,
            all_shared,
            self.attribute(device, SHARED_PER_BLOCK),
            takes_block,
            lowered.is_ok(),
        );
        let explain = |stop: Stop| {
            lowered
                .as_ref()
                .err()
                .into_iter()
                .fold(stop.about(name), |stop, what| stop.with_note(&format!("it has {what}")))
        };
        self.admit(call).map_err(explain)?;

        let mut bytes = Vec::new();
        for (place, value) in kernel.parameters.iter().zip(values) {
            bytes.resize(place.offset as usize, 0);
            bytes.extend(value);
        }
        let state = self.modules.need_mut(module.raw())?;
        if !state.loaded.contains_key(&device) {
            state.loaded.insert(device, self.machine.load_module(Arc::clone(code), device, state.native, |_, _| None)?);
        }
        let mut kernel = state.loaded[&device].kernel(index).or(Err(CANNOT_RUN))?;
        if let Some(local) = local {
            kernel.code = Arc::new(run::Code::with_sizes(&code.ir, index, &[local]).or(Err(CANNOT_RUN))?);
        }
        let launch = DeviceLaunch {
            multiprocessors: self.attribute(device, MULTIPROCESSORS),
            environment: signature.map_or_else(Vec::new, |it| spirv::environment([0; 3], it.sub_group_size())),
            ..DeviceLaunch::new(kernel)
        };
        let shared = if local.is_some() { 0 } else { shared };
        let geometry = Geometry { grid: grid.blocks.map(u64::from), block: grid.threads, shared };
        let operation = Operation::Launch(KernelLaunch::of_device(launch, geometry, bytes));
        let mut work = self.machine.lower(operation, device, |_| None).map_err(Failure::from)?;
        let roots: Vec<usize> =
            self.machine.peers.of(device as u64).map(|peer| peer as usize).chain([device]).collect();
        work.restrict(move |it| {
            it.owner == queue.native && (it.kind != Kind::Device || it.device.is_none_or(|own| roots.contains(&own)))
        });
        self.machine.submit(queue.id, &[], work)?;
        Ok(())
    }
}

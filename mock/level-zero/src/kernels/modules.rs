//! Modules: building, linking, and what they say of themselves.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::sync::Arc;

use drygpu_abi::level_zero::*;
use drygpu_kernel::spirv::{self, Linked, Signature, Unit};
use drygpu_mock::driver::{Count, InArray, Out, OutArray, Room, Text};
use drygpu_mock::machine::{DeviceModule, Failure, LoadedModule};
use drygpu_mock::validation::{Cause, Face, Outcome, Stop};

use super::binary;
use crate::records::{Counted, Descriptor, Properties, enumerate, give_text};
use crate::spec::{calls, errors};
use crate::{LevelZero, Session};

pub(crate) struct Module {
    pub context: u64,
    pub device: u64,
    /// None for machine code, which is not read and is taken to have any kernel.
    pub units: Vec<Arc<Unit>>,
    /// What it imports and has not been linked to.
    pub missing: Vec<String>,
    /// Its own kernels and variables, and then those of the modules that it is linked with.
    pub(super) code: Arc<LoadedModule>,
    pub(super) signatures: Vec<Signature>,
    /// Those of its own kernels.
    pub(super) names: Vec<CString>,
    /// The addresses of its own variables.
    variables: Vec<u64>,
    functions: BTreeMap<String, u64>,
}

/// Gives the caller a log, if it wants one and the call has come as far as building.
fn give_log<T>(ze: &mut LevelZero, log: Out<u64>, verdict: &Outcome<T>) -> Outcome {
    const FAILURES: [i64; 3] =
        [errors::MODULE_BUILD_FAILURE, errors::MODULE_LINK_FAILURE, errors::INVALID_NATIVE_BINARY];
    let text = match verdict {
        Ok(_) => Some(String::new()),
        Err(Stop::Refused(refusal)) if matches!(refusal.cause, Cause::Rule(code) | Cause::Fault(code) if FAILURES.contains(&code)) => {
            Some(refusal.message.clone())
        }
        Err(_) => None,
    };
    text.filter(|_| log.given()).map_or(Ok(()), |text| ze.create(log, |ze| &mut ze.logs, text).map(drop))
}

fn create(
    ze: &mut Session<'_>,
    context: u64,
    device: u64,
    desc: Descriptor<ze_module_desc_t>,
    out: Out<u64>,
    log: Out<u64>,
) -> Outcome {
    let (it, inputs) = (desc.get().unwrap_or_default(), desc.inputs());
    let size = inputs.iter().map(|input| input.size).min().unwrap_or(0);
    let given = out.given() && !inputs.is_empty() && inputs.iter().all(|input| input.given());
    let units = match it.format {
        _ if !given || size == 0 => Ok(Vec::new()),
        ZE_MODULE_FORMAT_IL_SPIRV => inputs.iter().map(|input| input.parse().map(Arc::new)).collect(),
        ZE_MODULE_FORMAT_NATIVE => inputs
            .iter()
            .map(|input| binary::read(&input.bytes()?))
            .collect::<Result<Vec<_>, _>>()
            .map(|all| all.concat()),
        _ => Ok(Vec::new()),
    };
    let built = units.and_then(|units| Ok((spirv::link(&units)?, units)));
    let failure = built.as_ref().err().map(|what| format!("the module has {what}"));
    let explain = |stop: Stop| failure.iter().fold(stop, |stop, cause| stop.with_note(cause));
    let verdict =
        ze.admit(calls::zeModuleCreate(context, device, given, it.format, size, built.is_ok())).map_err(explain);
    give_log(ze, log, &verdict)?;
    verdict?;
    let (Linked { module, signatures, missing, functions, .. }, units) =
        built.or(Err(Failure::Unsound("the module is not valid")))?;
    let names = module.kernels.iter().map(|kernel| CString::new(&*kernel.name).unwrap_or_default()).collect();
    let gpu = ze.devices.need(device)?.gpu;
    let code = ze.machine.load_module(Arc::new(DeviceModule::new(module)), gpu, context, |_, _| None)?;
    let (variables, memory) = (code.variables.clone(), &mut ze.machine.memory);
    variables.iter().for_each(|&address| memory.find(address).into_iter().for_each(|id| memory[id].flags = device));
    let missing = missing.into_iter().map(|(_, name)| name).collect();
    ze.create(
        out,
        |ze| &mut ze.modules,
        Module { context, device, units, missing, code, signatures, names, variables, functions },
    )
    .map(drop)
}

fn link(ze: &mut Session<'_>, count: Count, modules: InArray<u64>, log: Out<u64>) -> Outcome {
    let handles = Counted::read(count, modules).items;
    ze.admit(calls::zeModuleDynamicLink(modules.given(), &handles))?;
    handles.iter().try_for_each(|&module| ze.admit(calls::listed_module(module)).map(drop))?;
    let (mut linked, mut failure) = (Vec::new(), None);
    for &handle in handles.iter().filter(|&&handle| ze.modules.get(handle).is_some_and(|it| !it.missing.is_empty())) {
        let others = handles.iter().copied().filter(|&other| other != handle);
        let all = [handle].into_iter().chain(others).map(|it| ze.modules.need(it)).collect::<Result<Vec<_>, _>>()?;
        let units: Vec<_> = all.iter().flat_map(|it| it.units.clone()).collect();
        match spirv::link(&units) {
            Ok(whole) if !whole.missing.is_empty() => {
                failure = whole.missing.first().map(|(_, name)| format!("no module defines `{name}`"))
            }
            Ok(whole) => {
                linked.push((handle, whole, all.iter().flat_map(|it| it.variables.clone()).collect::<Vec<_>>()))
            }
            Err(what) => failure = Some(format!("the modules have {what}")),
        }
    }
    let verdict = ze
        .admit(calls::linking(failure.is_none()))
        .map_err(|stop| failure.iter().fold(stop, |stop, cause| stop.with_note(cause)));
    give_log(ze, log, &verdict)?;
    verdict?;
    for (handle, Linked { module, functions, .. }, addresses) in linked {
        let LevelZero { modules, devices, machine, .. } = &mut **ze;
        let own = modules.need_mut(handle)?;
        let (code, gpu) = (Arc::new(DeviceModule::new(module)), devices.need(own.device)?.gpu);
        own.code = machine.load_module(code, gpu, own.context, |index, _| addresses.get(index).copied())?;
        (own.missing, own.functions) = (Vec::new(), functions);
    }
    Ok(())
}

fn destroy(ze: &mut Session<'_>, module: u64) -> Outcome {
    let kernels = ze.kernels.handles_where(|kernel| kernel.module == module);
    ze.admit(calls::zeModuleDestroy(module, &kernels))?;
    ze.note_late_destruction(module);
    ze.orphans.extend(kernels);
    let LevelZero { modules, kernels, machine, .. } = &mut **ze;
    modules.remove(module, machine.journal.call)?.variables.into_iter().for_each(|address| machine.free_at(address));
    kernels.remove_where(machine.journal.call, |kernel| kernel.module == module);
    Ok(())
}

fn get_properties(ze: &mut Session<'_>, module: u64, out: Properties<ze_module_properties_t>) -> Outcome {
    ze.admit(calls::zeModuleGetProperties(module, out.given()))?;
    let flags = if ze.modules.need(module)?.missing.is_empty() { 0 } else { ZE_MODULE_PROPERTY_FLAG_IMPORTS };
    out.fill(ze_module_properties_t { flags, ..Default::default() });
    Ok(())
}

fn get_names(ze: &mut Session<'_>, module: u64, count: Room, out: OutArray<*const c_char>) -> Outcome {
    ze.admit(calls::zeModuleGetKernelNames(module, count.given()))?;
    enumerate(count, out, &ze.modules.need(module)?.names.iter().map(|name| name.as_ptr()).collect::<Vec<_>>());
    Ok(())
}

fn get_binary(ze: &mut Session<'_>, module: u64, size: Out<usize>, out: Out<u8>) -> Outcome {
    ze.admit(calls::zeModuleGetNativeBinary(module, size.given()))?;
    let bytes = binary::write(&ze.modules.need(module)?.units);
    size.set(bytes.len());
    // SAFETY: the caller gives null, or room for the size that an earlier call gave.
    bytes.into_iter().enumerate().for_each(|(at, byte)| unsafe { out.at(at) }.set(byte));
    Ok(())
}

fn get_variable(ze: &mut Session<'_>, module: u64, name: Text, size: Out<u64>, out: Out<u64>) -> Outcome {
    let find = |(module, name): (&Module, String)| {
        let mut own = module.code.module.ir.variables.iter().zip(&module.variables);
        own.find(|(it, _)| it.name == name).map(|(it, &address)| (it.size, address))
    };
    let found = ze.modules.get(module).zip(name.get()).and_then(find);
    ze.admit(calls::zeModuleGetGlobalPointer(module, name.given(), found.is_some()))?;
    found.into_iter().for_each(|(bytes, address)| (size.set(bytes), out.set(address)).1);
    Ok(())
}

fn get_function(ze: &mut Session<'_>, module: u64, name: Text, out: Out<u64>) -> Outcome {
    let found = ze.modules.get(module).zip(name.get()).and_then(|(module, name)| module.functions.get(&name).copied());
    ze.admit(calls::zeModuleGetFunctionPointer(module, name.given() && out.given(), found.is_some()))?;
    out.set(found.unwrap_or(0));
    Ok(())
}

fn get_log(ze: &mut Session<'_>, log: u64, size: Room<usize>, out: OutArray<c_char, usize>) -> Outcome {
    ze.admit(calls::zeModuleBuildLogGetString(log, size.given()))?;
    give_text(size, out, ze.logs.need(log)?);
    Ok(())
}

fn destroy_log(ze: &mut Session<'_>, log: u64) -> Outcome {
    ze.admit(calls::zeModuleBuildLogDestroy(log))?;
    let call = ze.machine.journal.call;
    Ok(ze.logs.remove(log, call).map(drop)?)
}

entries! {
    zeModuleCreate => create,
    zeModuleDynamicLink => link,
    zeModuleDestroy => destroy,
    zeModuleGetProperties => get_properties,
    zeModuleGetKernelNames => get_names,
    zeModuleGetNativeBinary => get_binary,
    zeModuleGetGlobalPointer => get_variable,
    zeModuleGetFunctionPointer => get_function,
    zeModuleBuildLogGetString => get_log,
    zeModuleBuildLogDestroy => destroy_log,
}

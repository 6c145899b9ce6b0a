//! What the runner knows of the Level Zero core API beyond its declarations.
#![allow(unsafe_code)]

use std::sync::{Arc, LazyLock};

use drygpu_abi::level_zero::*;
use drygpu_mock::topology::Vendor;
use drygpu_mock_level_zero::Simulator;
use drygpu_real::level_zero::{Driver, LevelZeroAdapter, spirv};
use drygpu_spec::cases::{Arguments, Bytes, Value};

use super::live::Lifetime;
use super::rig::Bound;
use super::{DriverApi, DriverTarget, Facts, Library, Stop, marshal};
use crate::target::Target;

pub(crate) static API: DriverApi = DriverApi {
    name: "level-zero",
    vendor: Vendor::Intel,
    simulate: |settings| {
        // SAFETY: the simulated driver gives each symbol the signature that the ABI declares.
        static FUNCTIONS: LazyLock<Library> =
            LazyLock::new(|| library(unsafe { Functions::from_lookup(drygpu_mock_level_zero::lookup) }));
        Ok(Box::new(Bound(Simulator::new(settings)?, FUNCTIONS.clone())))
    },
    adapter: |_| {
        // SAFETY: the simulated driver is a Level Zero driver, and the adapter stays on the bound thread.
        Ok(Box::new(LevelZeroAdapter::new(unsafe { Driver::from_lookup(drygpu_mock_level_zero::lookup) }?)?))
    },
    load: || Driver::load_functions().map(library).map_err(|error| error.message),
    // The documented answers to null arguments come from this layer. A driver may crash on them.
    environment: &[("ZE_ENABLE_VALIDATION_LAYER", "1"), ("ZE_ENABLE_PARAMETER_VALIDATION", "1")],
    start,
    settle,
    shorthand,
    lasts: |_| false,
    takes_memory: |call| call == "zeContextDestroy",
    reveals_faults: &[],
    lifetimes: &[
        Lifetime { host_size: Some(2), ..memory(&["zeMemAllocHost"]) },
        Lifetime { host_size: Some(3), ..memory(&["zeMemAllocShared"]) },
        memory(&["zeMemAllocDevice"]),
        Lifetime::new(&["zeContextCreate", "zeContextCreateEx"], &["zeContextDestroy"]),
        Lifetime::new(&[IMMEDIATE], &["zeCommandListDestroy"]),
        Lifetime::new(&["zeCommandListCreate"], &["zeCommandListDestroy"]),
        Lifetime::new(&[QUEUE], &["zeCommandQueueDestroy"]),
        Lifetime::new(&["zeSamplerCreate"], &["zeSamplerDestroy"]),
        Lifetime::new(&["zeFenceCreate"], &["zeFenceDestroy"]),
        Lifetime::new(&["zeEventPoolCreate"], &["zeEventPoolDestroy"]),
        Lifetime::new(&["zeEventCreate"], &["zeEventDestroy"]),
        Lifetime { within: true, ..Lifetime::new(&["zePhysicalMemCreate"], &["zePhysicalMemDestroy"]) },
        Lifetime::new(&["zeImageCreate"], &["zeImageDestroy"]),
        Lifetime::new(&["zeModuleCreate"], &["zeModuleDestroy"]),
        Lifetime::new(&["zeKernelCreate"], &["zeKernelDestroy"]),
    ],
    callbacks: |_| None,
};

const IMMEDIATE: &str = "zeCommandListCreateImmediate";
const QUEUE: &str = "zeCommandQueueCreate";
const HOST: &str = "ze_host_mem_alloc_desc_t";
const ZERO: Value = Value::Int(0);
const FOREVER: Value = Value::Int(u64::MAX as i128);
/// More drivers, devices or queue groups than any machine has.
const MANY: Value = Value::Int(256);

static SPIRV: LazyLock<Vec<u32>> = LazyLock::new(spirv);

const fn memory(made_by: &'static [&'static str]) -> Lifetime {
    Lifetime { within: true, ..Lifetime::new(made_by, &["zeMemFree", "zeMemFreeExt"]) }
}

fn library(functions: Functions) -> Library {
    // SAFETY: arguments have the declared types. A case vouches for their values, and one that the
    // simulated driver finds undefined never reaches another.
    Arc::new(move |symbol, arguments| unsafe { functions.call(symbol, arguments) })
}

/// A struct, with the fields that are not given left out.
fn desc(target: &DriverTarget<'_>, name: &str, given: &[(&str, Value)]) -> Value {
    let fields = target.abi.layout(name).expect("the ABI declares it").fields.iter().map(|&(field, ..)| {
        (field, given.iter().find(|(name, _)| *name == field).map_or(Value::Null, |(_, value)| value.clone()))
    });
    Value::Record(fields.collect())
}

/// The items that a function with a count gives.
fn items(target: &mut DriverTarget<'_>, call: &str, values: &[Value]) -> Result<Vec<Value>, Stop> {
    if let Value::List(mut outputs) = target.invoke(call, values)?
        && let Some(Value::List(items)) = outputs.pop()
    {
        return Ok(items);
    }
    Err(Stop::Mistake(format!("{call} gave no list")))
}

/// Every case that is not bare has a new context, and an in-order immediate list on device 0.
fn start(target: &mut DriverTarget<'_>, bare: bool) -> Result<Facts, Stop> {
    target.facts =
        vec![("spirv", Value::Pointer(SPIRV.as_ptr() as u64)), ("spirv_size", size_of_val(&SPIRV[..]).into())];
    target.facts.extend(crate::target::spirv::facts());
    if !bare {
        let gpus = desc(target, "ze_init_driver_type_desc_t", &[("flags", ZE_INIT_DRIVER_TYPE_FLAG_GPU.into())]);
        let driver = items(target, "zeInitDrivers", &[MANY, gpus])?.into_iter().next();
        let driver = driver.ok_or_else(|| "there is no Level Zero driver".to_owned())?;
        target.facts.push(("drv", driver.clone()));
        let context = target.invoke("zeContextCreate", &[driver, desc(target, "ze_context_desc_t", &[])])?;
        target.facts.push(("ctx", context));
        let device = device(target, 0)?;
        let list = new_list(target, device.clone())?;
        target.facts.extend([("dev", device), ("list", list)]);
    }
    Ok(std::mem::take(&mut target.facts))
}

fn settle(target: &mut DriverTarget<'_>) -> Result<(), Stop> {
    for (maker, wait) in [(IMMEDIATE, "zeCommandListHostSynchronize"), (QUEUE, "zeCommandQueueSynchronize")] {
        for object in target.live.made_by(maker) {
            target.invoke(wait, &[object, FOREVER])?;
        }
    }
    Ok(())
}

fn shorthand(target: &mut DriverTarget<'_>, mut args: Arguments) -> Result<Value, Stop> {
    match args.name() {
        "device" => device(target, args.take()?),
        "new_list" => new_list(target, args.take()?),
        "new_event" => new_event(target),
        "new_kernel" => new_kernel(target, args.take()?),
        "finish" => target.invoke("zeCommandListHostSynchronize", &[args.take()?, FOREVER]),
        "allocate" => allocate(target, &args.take::<Value>()?.to_string(), args.take()?),
        "map_pages" => map_pages(target, args.take()?, args.take()?, args.take()?),
        "counter_based" => {
            let stype = ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC.into();
            let given = [("stype", stype), ("flags", ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE.into())];
            chained(target, "ze_event_pool_counter_based_exp_desc_t", &given)
        }
        "read" => {
            let (source, size): (Value, usize) = (args.take()?, args.take()?);
            let scratch = target.pages.map(size, 1)?;
            copy(target, Value::Pointer(scratch), source, size)?;
            Ok(target.pages.view(scratch, size).expect("it has just been mapped").read(0, size).into())
        }
        "write" => {
            let (destination, data): (Value, Bytes) = (args.take()?, args.take()?);
            let scratch = target.pages.holding(&data, 1, true)?;
            copy(target, destination, Value::Pointer(scratch), data.len())
        }
        other => Err(Stop::Mistake(format!("the runner does not have the call `{other}`"))),
    }
}

fn device(target: &mut DriverTarget<'_>, index: usize) -> Result<Value, Stop> {
    let driver = target.fact("drv")?;
    let device = items(target, "zeDeviceGet", &[driver, MANY])?.into_iter().nth(index);
    Ok(device.ok_or_else(|| format!("there is no device {index}"))?)
}

fn new_list(target: &mut DriverTarget<'_>, device: Value) -> Result<Value, Stop> {
    let compute = i128::from(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE);
    let groups = items(target, "zeDeviceGetCommandQueueGroupProperties", &[device.clone(), MANY])?;
    let computes = |field: &(&str, Value)| matches!(*field, ("flags", Value::Int(flags)) if flags & compute != 0);
    let ordinal = groups.iter().position(|group| matches!(group, Value::Record(fields) if fields.iter().any(computes)));
    let given = [
        ("ordinal", ordinal.ok_or_else(|| "the device has no queue group for kernels".to_owned())?.into()),
        ("flags", ZE_COMMAND_QUEUE_FLAG_IN_ORDER.into()),
        ("mode", ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS.into()),
    ];
    let values = [target.fact("ctx")?, device, desc(target, "ze_command_queue_desc_t", &given)];
    target.invoke(IMMEDIATE, &values)
}

fn new_event(target: &mut DriverTarget<'_>) -> Result<Value, Stop> {
    let given = [("flags", ZE_EVENT_POOL_FLAG_HOST_VISIBLE.into()), ("count", Value::Int(1))];
    let values = [target.fact("ctx")?, desc(target, "ze_event_pool_desc_t", &given), ZERO, Value::Null];
    let pool = target.invoke("zeEventPoolCreate", &values)?;
    let scopes = ["signal", "wait"].map(|field| (field, ZE_EVENT_SCOPE_FLAG_HOST.into()));
    target.invoke("zeEventCreate", &[pool, desc(target, "ze_event_desc_t", &scopes)])
}

fn new_kernel(target: &mut DriverTarget<'_>, name: Value) -> Result<Value, Stop> {
    let given = [("pInputModule", target.fact("spirv")?), ("inputSize", target.fact("spirv_size")?)];
    let code = desc(target, "ze_module_desc_t", &given);
    let values = [target.fact("ctx")?, target.fact("dev")?, code, Value::Nothing, Value::Null];
    let Value::List(outputs) = target.invoke("zeModuleCreate", &values)? else { unreachable!("it has two outputs") };
    target.invoke("zeKernelCreate", &[outputs[0].clone(), desc(target, "ze_kernel_desc_t", &[("pKernelName", name)])])
}

fn copy(target: &mut DriverTarget<'_>, to: Value, from: Value, size: usize) -> Result<Value, Stop> {
    let list = target.fact("list")?;
    target.invoke(
        "zeCommandListAppendMemoryCopy",
        &[list.clone(), to, from, size.into(), Value::Null, ZERO, Value::Null],
    )?;
    target.invoke("zeCommandListHostSynchronize", &[list, FOREVER])
}

/// The address of a struct, for another's `pNext`.
fn chained(target: &mut DriverTarget<'_>, name: &str, given: &[(&str, Value)]) -> Result<Value, Stop> {
    let bytes = marshal::flat(target.abi.layout(name).expect("the ABI declares it"), &desc(target, name, given))?;
    Ok(Value::Pointer(target.pages.holding(&bytes, 1, true)?))
}

fn map_pages(target: &mut DriverTarget<'_>, pointer: Value, size: Value, flags: Value) -> Result<Value, Stop> {
    let range = [("pSystemMemory", pointer), ("size", size.clone())];
    let next = chained(target, "ze_external_memmap_sysmem_ext_desc_t", &range)?;
    let values = [target.fact("ctx")?, desc(target, HOST, &[("pNext", next), ("flags", flags)]), size, ZERO];
    target.invoke("zeMemAllocHost", &values)
}

fn allocate(target: &mut DriverTarget<'_>, kind: &str, size: usize) -> Result<Value, Stop> {
    let (context, device) = (target.fact("ctx")?, target.fact("dev")?);
    let (on_device, on_host) = (desc(target, "ze_device_mem_alloc_desc_t", &[]), desc(target, HOST, &[]));
    match kind {
        "local" => target.invoke("zeMemAllocDevice", &[context, on_device, size.into(), ZERO, device]),
        "shared" => target.invoke("zeMemAllocShared", &[context, on_device, on_host, size.into(), ZERO, device]),
        "host" => target.invoke("zeMemAllocHost", &[context, on_host, size.into(), ZERO]),
        "mapped" => {
            let size = size.next_multiple_of(target.page_size);
            let pages = Value::Pointer(target.pages.map(size, target.page_size)?);
            map_pages(target, pages, size.into(), ZERO)
        }
        _ => Ok(Value::Pointer(target.pages.map(size, target.page_size)?)),
    }
}

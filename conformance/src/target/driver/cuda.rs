//! What the runner knows of the CUDA driver API beyond its declarations.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::{Arc, LazyLock};

use drygpu_abi::cuda::{CU_MEM_ATTACH_GLOBAL, CUresult, CUstream, Functions};
use drygpu_mock::topology::Vendor;
use drygpu_mock_cuda::Simulator;
use drygpu_real::cuda::{Driver, PTX};
use drygpu_spec::cases::{Arguments, Bytes, Value};

use super::live::Lifetime;
use super::rig::Bound;
use super::{DriverApi, DriverTarget, Facts, Library, Stop, kernels, runtime, tasks};
use crate::target::Target;
use crate::target::hardware::cuda_adapter;
use crate::target::ptx::Program;

pub(crate) static API: DriverApi = DriverApi {
    name: "cuda",
    vendor: Vendor::Nvidia,
    simulate: |settings| {
        static FUNCTIONS: LazyLock<Library> = LazyLock::new(|| {
            // SAFETY: the simulated driver gives each symbol the signature that the ABI declares.
            runtime::beside(library(unsafe { Functions::from_lookup(drygpu_mock_cuda::lookup) }), &runtime::SIMULATED)
        });
        drygpu_mock_cuda_runtime::start_thread();
        Ok(Box::new(Bound(Simulator::new(settings)?, FUNCTIONS.clone())))
    },
    adapter: |devices| {
        // SAFETY: the simulated driver is a CUDA driver, and the adapter stays on the bound thread.
        Ok(Box::new(cuda_adapter(unsafe { Driver::from_lookup(drygpu_mock_cuda::lookup) }?, devices)?))
    },
    load: || {
        Ok(runtime::beside(library(Driver::load_functions().map_err(|error| error.message)?), &runtime::INSTALLED))
    },
    environment: &[],
    start,
    settle,
    shorthand,
    lasts: |call| {
        let parts = ["CtxCreate", "CtxDestroy", "CtxDetach", "PrimaryCtxRe", "EnablePeer", "Set", "Trim"];
        let is_of_code =
            ["cuFunc", "cuKernel", "cuParam", "cuGraph", "cuMemSetAccess"].iter().any(|start| call.starts_with(start));
        call != "cuCtxSetCurrent"
            && !call.starts_with("cuStream")
            && !is_of_code
            && parts.iter().any(|part| call.contains(part))
    },
    takes_memory: |call| {
        ["cuCtxDestroy", "cuCtxDetach", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset", "cudaDeviceReset"]
            .contains(&call)
    },
    reveals_faults: &["cuCtxSynchronize"],
    lifetimes: &[
        Lifetime {
            host_size: Some(0),
            ..Lifetime::new(&["cuMemAllocHost", "cuMemHostAlloc"], &["cuMemFreeHost", "cuMemFree"])
        },
        Lifetime {
            host_size: Some(0),
            ..Lifetime::new(&["cuMemAllocManaged"], &["cuMemFree", "cuMemFreeAsync", "cuMemFreeHost"])
        },
        Lifetime::new(
            &["cuMemAlloc", "cuMemAllocPitch", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"],
            &["cuMemFree", "cuMemFreeAsync"],
        ),
        Lifetime::new(&["cuMemHostRegister"], &["cuMemHostUnregister"]),
        Lifetime::new(&["cuMemPoolCreate"], &["cuMemPoolDestroy"]),
        Lifetime::new(&["cuArrayCreate", "cuArray3DCreate"], &["cuArrayDestroy"]),
        Lifetime::new(&["cuTexObjectCreate"], &["cuTexObjectDestroy"]),
        Lifetime::new(&["cuSurfObjectCreate"], &["cuSurfObjectDestroy"]),
        Lifetime::new(&["cuStreamCreate", "cuStreamCreateWithPriority"], &["cuStreamDestroy"]),
        Lifetime::new(&["cuEventCreate"], &["cuEventDestroy"]),
        Lifetime::new(&["cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"], &["cuModuleUnload"]),
        Lifetime::new(&["cuLibraryLoadData", "cuLibraryLoadFromFile"], &["cuLibraryUnload"]),
        Lifetime::new(&["cuGraphCreate", "cuGraphClone", "cuStreamEndCapture"], &["cuGraphDestroy"]),
        Lifetime::new(&["cuGraphInstantiateWithFlags"], &["cuGraphExecDestroy"]),
        Lifetime::new(&["cuMemCreate", "cuMemRetainAllocationHandle"], &["cuMemRelease"]),
        Lifetime::new(&["cuLinkCreate"], &["cuLinkDestroy"]),
    ],
    callbacks: |name| match name {
        "calling_function" => Some(calling_function as *const () as u64),
        "host_function" => Some(host_function as *const () as u64),
        "stream_callback" => Some(stream_callback as *const () as u64),
        _ => None,
    },
};

fn library(functions: Functions) -> Library {
    // SAFETY: arguments have the declared types. A case vouches for their values, and one that the
    // simulated driver finds undefined never reaches another.
    Arc::new(move |symbol, arguments| unsafe { functions.call(symbol, arguments) }.map(u64::from))
}

extern "C" fn host_function(task: *mut c_void) {
    tasks::perform(task as u64);
}

/// It calls only the simulated driver, so it is harmless on any other.
extern "C" fn calling_function(task: *mut c_void) {
    // SAFETY: the simulated driver gives each symbol the signature that the ABI declares.
    let simulated = library(unsafe { Functions::from_lookup(drygpu_mock_cuda::lookup) });
    if let Some(result) = simulated("cuCtxSynchronize", &[]) {
        tasks::note_answer(task as u64, result as u32);
    }
}

extern "C" fn stream_callback(_: CUstream, _: CUresult, task: *mut c_void) {
    tasks::perform(task as u64);
}

const ZERO: Value = Value::Int(0);

/// Every case that is not bare has device 0's primary context current, and retained once.
fn start(target: &mut DriverTarget<'_>, bare: bool) -> Result<Facts, Stop> {
    let mut facts = vec![("ptx", Value::Pointer(PTX.as_ptr() as u64))];
    if !bare {
        target.invoke("cuInit", &[ZERO])?;
        let inherited = matches!(target.invoke("cuDevicePrimaryCtxGetState", &[ZERO])?,
            Value::List(state) if matches!(state[..], [_, Value::Int(1)]));
        let context = target.invoke("cuDevicePrimaryCtxRetain", &[ZERO])?;
        // Making a context takes long, so the reference of an earlier case is kept.
        if inherited {
            target.invoke("cuDevicePrimaryCtxRelease", &[ZERO])?;
            target.unsure = false;
        }
        target.invoke("cuCtxSetCurrent", std::slice::from_ref(&context))?;
        // A graph of an earlier case may have set `CU_CTX_LMEM_RESIZE_TO_MAX`.
        if inherited && matches!(target.invoke("cuCtxGetFlags", &[])?, Value::Int(flags) if flags & 16 != 0) {
            target.invoke("cuCtxSetFlags", &[ZERO])?;
        }
        facts.push(("ctx", context));
    }
    Ok(facts)
}

fn settle(target: &mut DriverTarget<'_>) -> Result<(), Stop> {
    let context = target.fact("ctx")?;
    target.invoke("cuCtxSetCurrent", &[context])?;
    target.invoke("cuCtxSynchronize", &[]).map(drop)
}

fn shorthand(target: &mut DriverTarget<'_>, mut args: Arguments) -> Result<Value, Stop> {
    match args.name() {
        "allocate" => allocate(target, &args.take::<Value>()?.to_string(), args.take()?),
        "read" => {
            let (source, size): (Value, usize) = (args.take()?, args.take()?);
            let scratch = target.pages.map(size, 1)?;
            copy(target, Value::Pointer(scratch), source, size)?;
            Ok(target.pages.view(scratch, size).expect("it has just been mapped").read(0, size).into())
        }
        "write" => {
            let (destination, data): (Value, Bytes) = (args.take()?, args.take()?);
            let scratch = target.pages.holding(&data, 1, true)?;
            copy(target, destination, Value::Pointer(scratch), data.len())?;
            target.invoke("cuCtxSynchronize", &[])
        }
        "run_kernel" => {
            let (text, blocks, threads, input): (_, _, _, Bytes) =
                (args.take()?, args.take()?, args.take()?, args.take()?);
            Ok(kernels::run(
                target,
                &Program { text, blocks, threads, input: input.to_vec(), output: args.take()?, optimized: false },
            )?
            .into())
        }
        "as_function" => match args.take()? {
            Value::Handle(_, raw) => Ok(Value::Handle(Some("CUfunction"), raw)),
            other => Ok(other),
        },
        "as_pointer" => match args.take()? {
            Value::Handle(_, raw) => Ok(Value::Pointer(raw)),
            other => Ok(other),
        },
        "symbol" if target.simulated.is_some() => Ok(Value::Pointer(runtime::register_variable(args.take()?))),
        "symbol" => Err("`symbol` needs `findings`".to_owned().into()),
        "difference" => kernels::difference(target, &args.take::<String>()?).map(Value::Str),
        other => Err(Stop::Mistake(format!("the runner does not have the call `{other}`"))),
    }
}

pub(super) fn copy(target: &mut DriverTarget<'_>, to: Value, from: Value, size: usize) -> Result<Value, Stop> {
    target.invoke("cuCtxSynchronize", &[])?;
    target.invoke("cuMemcpy", &[to, from, size.into()])
}

fn allocate(target: &mut DriverTarget<'_>, kind: &str, size: usize) -> Result<Value, Stop> {
    match kind {
        "device" => target.invoke("cuMemAlloc", &[size.into()]),
        "managed" => target.invoke("cuMemAllocManaged", &[size.into(), CU_MEM_ATTACH_GLOBAL.into()]),
        "pinned" => target.invoke("cuMemAllocHost", &[size.into()]),
        "pooled" => {
            let memory = target.invoke("cuMemAllocAsync", &[size.into(), Value::Null])?;
            target.invoke("cuStreamSynchronize", &[Value::Null]).map(|_| memory)
        }
        _ => {
            let pages = Value::Pointer(target.pages.map(size, target.page_size)?);
            if kind == "registered" {
                target.invoke("cuMemHostRegister", &[pages.clone(), size.into(), ZERO])?;
            }
            Ok(pages)
        }
    }
}

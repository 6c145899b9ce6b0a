//! Every modelled entry point, with null, stale and foreign handles and absurd sizes.

use std::collections::BTreeSet;

use drygpu_abi::cuda::*;
use drygpu_mock_cuda::{modelled, symbols};

use crate::arguments::{Arguments, panics};
use crate::rig::{DRIVER, enter, findings, functions, simulator};

const PER_THREAD: [&str; 2] = ["_ptsz", "_ptds"];
const CALLS: usize = 60;
/// Symbols that the ABI does not declare, and the size of each parameter in `cuda.h`.
const UNDECLARED: [(&str, &[usize]); 7] = [
    ("cuDeviceGetUuid", &[8, 4]),
    ("cuDevicePrimaryCtxRelease", &[4]),
    ("cuDevicePrimaryCtxReset", &[4]),
    ("cuModuleLoad", &[8, 8]),
    ("cuProfilerStart", &[]),
    ("cuProfilerStop", &[]),
    ("cuStreamGetCtx_v2", &[8, 8, 8]),
];

fn plain(symbol: &str) -> &str {
    PER_THREAD.iter().find_map(|suffix| symbol.strip_suffix(suffix)).unwrap_or(symbol)
}

#[test]
fn every_entry_point_takes_what_the_abi_declares() {
    let abi = Arguments::new(declarations(), 0);
    for entry in modelled() {
        // A narrow value comes in a whole register, and the entry point cuts it.
        let declared = abi.params_of(plain(entry.name));
        let declared = declared.map(|params| params.iter().map(|param| abi.size_of(param.ty).max(4)).collect());
        let listed = || UNDECLARED.iter().find(|it| it.0 == plain(entry.name)).map(|it| it.1.to_vec());
        assert_eq!(Some(entry.param_sizes.to_vec()), declared.or_else(listed), "{}", entry.name);
    }
}

extern "C" fn do_nothing(_: *mut std::ffi::c_void) {}

/// One object of each kind, in the current context.
fn objects() -> (Vec<(&'static str, u64)>, Vec<u64>) {
    let module: CUmodule = get!(kernel.cuModuleLoadData(drygpu_spec::PTX.as_ptr().cast()));
    let shape = CUDA_ARRAY3D_DESCRIPTOR { Width: 16, Height: 16, Depth: 16, Format: 1, NumChannels: 1, Flags: 0 };
    let (stream, event): (CUstream, CUevent) = (get!(stream.cuStreamCreate(0)), get!(stream.cuEventCreate(0)));
    let location = CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: 0 };
    let pool: CUmemoryPool =
        get!(pool.cuMemPoolCreate(&CUmemPoolProps { allocType: 1, location, ..Default::default() }));
    let function: CUfunction = get!(kernel.cuModuleGetFunction(module, c"drygpu_iota".as_ptr()));
    let array: CUarray = get!(array.cuArray3DCreate_v2(&shape));
    let context: CUcontext = get!(context.cuCtxGetCurrent());
    let pinned: *mut std::ffi::c_void = get!(memory.cuMemAllocHost_v2(4096));
    let memory: u64 = get!(memory.cuMemAlloc_v2(4096));
    ok!(copy.cuMemsetD8Async(memory, 1, 4096, stream));
    ok!(stream.cuEventRecord(event, stream));
    let (none, text) = (std::ptr::null_mut::<u8>(), drygpu_spec::PTX.as_ptr().cast());
    let library: CUlibrary =
        get!(kernel.cuLibraryLoadData(text, none.cast(), none.cast(), 0, none.cast(), none.cast(), 0));
    let kernel: CUkernel = get!(kernel.cuLibraryGetKernel(library, c"drygpu_iota".as_ptr()));
    let graph: CUgraph = get!(graph.cuGraphCreate(0));
    let node: CUgraphNode = get!(node.cuGraphAddEventRecordNode(graph, std::ptr::null(), 0, event));
    let wait: CUgraphNode = get!(node.cuGraphAddEventWaitNode(graph, std::ptr::null(), 0, event));
    let host = CUDA_HOST_NODE_PARAMS { r#fn: Some(do_nothing), userData: none.cast() };
    let host: CUgraphNode = get!(node.cuGraphAddHostNode(graph, std::ptr::null(), 0, &host));
    let object: CUuserObject = get!(graph.cuUserObjectCreate(none.cast(), Some(do_nothing), 8, 1));
    let executable: CUgraphExec = get!(graph.cuGraphInstantiateWithFlags(graph, 0));
    let handles = [
        ("CUcontext", context.0),
        ("CUstream", stream.0),
        ("CUevent", event.0),
        ("CUmemoryPool", pool.0),
        ("CUarray", array.0),
        ("CUmodule", module.0),
        ("CUfunction", function.0),
        ("CUlibrary", library.0),
        ("CUkernel", kernel.0),
        ("CUgraph", graph.0),
        ("CUgraphNode", node.0),
        ("CUgraphNode", wait.0),
        ("CUgraphNode", host.0),
        ("CUuserObject", object.0),
        ("CUgraphExec", executable.0),
    ];
    let (managed, pooled) = (get!(memory.cuMemAllocManaged(4096, 1)), get!(pool.cuMemAllocAsync(4096, stream)));
    let addresses = vec![memory, memory + 4095, memory + 4096, pinned as u64, managed, pooled];
    (handles.map(|(ty, handle)| (ty, handle as u64)).to_vec(), addresses)
}

#[test]
fn no_argument_makes_an_entry_point_crash_or_panic() {
    let (per_thread, before) = (functions(&PER_THREAD), panics());
    let mut succeeded = BTreeSet::new();
    for (seed, entry) in (0..).zip(modelled()) {
        let (mut arguments, symbol) = (Arguments::new(declarations(), seed), plain(entry.name));
        let Some(params) = arguments.params_of(symbol) else { continue };
        let simulator = simulator();
        let _binding = enter(&simulator);
        let doomed = get!(context.cuCtxCreate_v2(0, 1));
        let (stale, freed) = objects();
        ok!(context.cuCtxDestroy_v2(doomed));
        ok!(pool.cuMemPoolDestroy(CUmemoryPool(stale[3].1 as _)));
        (arguments.live, arguments.addresses) = objects();
        arguments.addresses.extend([freed[0], freed[3]]);
        arguments.stale = stale;
        // A graph that is given itself as a child doubles.
        for _ in 0..if symbol == "cuGraphAddChildGraphNode" { CALLS / 3 } else { CALLS } {
            let values: Vec<Vec<u8>> = params.iter().map(|param| arguments.value(param.name, param.ty)).collect();
            let table = if symbol == entry.name { &*DRIVER } else { &per_thread };
            // SAFETY: what the caller has to vouch for is null or valid, and outlives the simulator.
            let result = unsafe { table.call(symbol, &values.iter().map(Vec::as_slice).collect::<Vec<_>>()) };
            assert_eq!(panics(), before, "{} panics with {values:x?}", entry.name);
            succeeded.extend((result == Some(CUDA_SUCCESS)).then_some(entry.name));
        }
        simulator.finish();
    }
    assert!(
        succeeded.len() > modelled().len() * 3 / 4,
        "only {} of {} get past their rules",
        succeeded.len(),
        modelled().len()
    );
}

#[test]
fn a_copy_far_beyond_ordinary_memory_is_refused() {
    let simulator = simulator();
    let _binding = enter(&simulator);
    let (mut to, from) = ([0_u8; 64], [1_u8; 64]);
    let (dst, src) = (to.as_mut_ptr() as u64, from.as_ptr() as u64);
    for size in [1 << 40, 1 << 50, usize::MAX] {
        assert_eq!(status!(copy.cuMemcpy(dst, src, size)), CUDA_ERROR_INVALID_VALUE);
        assert!(findings(&simulator).starts_with("error[out-of-bounds]"));
    }
    ok!(copy.cuMemcpy(dst, src, 64));
    assert_eq!(to, from);
    let (mut to, from) = (vec![0_u8; 17 << 20], vec![1_u8; 17 << 20]);
    ok!(copy.cuMemcpy(to.as_mut_ptr() as u64, from.as_ptr() as u64, from.len()));
    assert_eq!((to[0], to[to.len() - 1], findings(&simulator)), (1, 1, String::new()));
}

#[test]
fn a_module_is_not_read_from_an_endless_file() {
    type Load = unsafe extern "C" fn(*mut CUmodule, *const std::ffi::c_char) -> CUresult;
    let _binding = enter(&simulator());
    // SAFETY: that is the symbol's signature, and both pointers are valid.
    let result = unsafe {
        let load: Load = std::mem::transmute(symbols::implementation("cuModuleLoad"));
        load(&mut CUmodule::default(), c"/dev/zero".as_ptr())
    };
    assert_eq!(result, CUDA_ERROR_INVALID_IMAGE);
}

#[test]
fn the_profiler_calls_need_only_a_context() {
    let _binding = enter(&simulator());
    // SAFETY: that is the symbols' signature.
    let call =
        |name| unsafe { std::mem::transmute::<*const _, extern "C" fn() -> CUresult>(symbols::implementation(name))() };
    assert_eq!(["cuProfilerStart", "cuProfilerStop"].map(call), [CUDA_SUCCESS; 2]);
    ok!(context.cuCtxPopCurrent_v2(std::ptr::null_mut()));
    assert_eq!(["cuProfilerStart", "cuProfilerStop"].map(call), [CUDA_ERROR_INVALID_CONTEXT; 2]);
}

#[test]
fn a_kernels_fault_stays_in_the_context_of_its_stream() {
    let _binding = enter(&simulator());
    let other = get!(context.cuCtxCreate_v2(0, 1));
    let (handles, _) = objects();
    let (stream, function) = (CUstream(handles[1].1 as _), CUfunction(handles[6].1 as _));
    ok!(context.cuCtxPopCurrent_v2(std::ptr::null_mut()));
    let mut values = [0_u64, 0, 1];
    let mut params = values.each_mut().map(|value| std::ptr::from_mut(value).cast());
    let (params, extra) = (params.as_mut_ptr(), std::ptr::null_mut());
    let launched = status!(kernel.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, params, extra));
    assert_eq!([launched, status!(context.cuCtxSynchronize_v2(other))], [CUDA_ERROR_ILLEGAL_ADDRESS; 2]);
    ok!(context.cuCtxSynchronize());
}

//! Every modelled entry point, with null, stale and foreign handles and absurd sizes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use drygpu_abi::level_zero::*;
use drygpu_mock::Topology;
use drygpu_mock::driver::Settings;
use drygpu_mock_level_zero::{Simulator, lookup, modelled};

use crate::arguments::{Arguments, panics};
use crate::rig::at;

const CALLS: usize = 60;

fn call(symbol: &str, values: &[Vec<u8>]) -> u64 {
    // SAFETY: the simulated driver gives each symbol the signature that the ABI declares.
    static DRIVER: LazyLock<Functions> = LazyLock::new(|| unsafe { Functions::from_lookup(lookup) });
    // SAFETY: what the caller has to vouch for is null or valid, and outlives the simulator.
    unsafe { DRIVER.call(symbol, &values.iter().map(Vec::as_slice).collect::<Vec<_>>()) }.expect(symbol)
}

/// Makes a call that must succeed, with each word cut to the size of its parameter.
fn ok(symbol: &str, words: &[u64]) {
    let sizes = modelled().iter().find(|entry| entry.name == symbol).expect(symbol).param_sizes;
    let values: Vec<Vec<u8>> =
        words.iter().zip(sizes).map(|(word, &size)| word.to_le_bytes()[..size].to_vec()).collect();
    assert_eq!(call(symbol, &values), 0, "{symbol}");
}

/// The same, for a call that gives a result through its next parameter.
fn make(symbol: &str, words: &[u64]) -> u64 {
    let mut made = 0_u64;
    ok(symbol, &[words, &[&raw mut made as u64, 0]].concat());
    made
}

/// A context with one object of each kind.
fn objects(driver: u64, device: u64) -> (Vec<(&'static str, u64)>, Vec<u64>) {
    let context = make("zeContextCreate", &[driver, at(&ze_context_desc_t::default())]);
    let list = make("zeCommandListCreateImmediate", &[context, device, at(&ze_command_queue_desc_t::default())]);
    let pool = ze_event_pool_desc_t { flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE, count: 4, ..Default::default() };
    let pool = make("zeEventPoolCreate", &[context, at(&pool), 0, 0]);
    let event = make("zeEventCreate", &[pool, at(&ze_event_desc_t::default())]);
    let shape = ze_image_desc_t { r#type: ZE_IMAGE_TYPE_3D, width: 4, height: 4, depth: 4, ..Default::default() };
    let image = make("zeImageCreate", &[context, device, at(&shape)]);
    let (format, code) = (ZE_MODULE_FORMAT_NATIVE, b"\x7fELF");
    let module = ze_module_desc_t { format, inputSize: code.len(), pInputModule: code.as_ptr(), ..Default::default() };
    let (mut built, mut log) = (0_u64, 0_u64);
    ok("zeModuleCreate", &[context, device, at(&module), &raw mut built as u64, &raw mut log as u64]);
    let kernel = ze_kernel_desc_t { pKernelName: c"drygpu_iota".as_ptr(), ..Default::default() };
    let kernel = make("zeKernelCreate", &[built, at(&kernel)]);
    let host = make("zeMemAllocHost", &[context, at(&ze_host_mem_alloc_desc_t::default()), 4096, 0]);
    let memory = make("zeMemAllocDevice", &[context, at(&ze_device_mem_alloc_desc_t::default()), 4096, 0, device]);
    ok("zeCommandListAppendMemoryFill", &[list, memory, at(&1_u8), 1, 4096, event, 0, 0]);
    ok("zeCommandListHostSynchronize", &[list, u64::MAX]);
    let sampler = make("zeSamplerCreate", &[context, device, at(&ze_sampler_desc_t::default())]);
    let handles = vec![
        ("ze_context_handle_t", context),
        ("ze_command_list_handle_t", list),
        ("ze_event_pool_handle_t", pool),
        ("ze_event_handle_t", event),
        ("ze_image_handle_t", image),
        ("ze_sampler_handle_t", sampler),
        ("ze_module_handle_t", built),
        ("ze_module_build_log_handle_t", log),
        ("ze_kernel_handle_t", kernel),
    ];
    (handles, vec![memory, host, memory + 4095, memory + 4096])
}

#[test]
fn no_argument_makes_an_entry_point_crash_or_panic() {
    let (machine, before) = (Topology::open("2xintel").unwrap(), panics());
    let mut succeeded = BTreeSet::new();
    for (seed, entry) in (0..).zip(modelled()) {
        let mut arguments = Arguments::new(declarations(), seed);
        let Some(params) = arguments.params_of(entry.name) else { continue };
        let binding = Simulator::new(Settings::new(&machine)).unwrap().bind();
        ok("zeInit", &[0]);
        let mut count = 1_u32;
        let driver = make("zeDriverGet", &[&raw mut count as u64]);
        let device = make("zeDeviceGet", &[driver, &raw mut count as u64]);
        let (stale, freed) = objects(driver, device);
        ok("zeContextDestroy", &[stale[0].1]);
        (arguments.live, arguments.addresses) = objects(driver, device);
        arguments.live.extend([("ze_driver_handle_t", driver), ("ze_device_handle_t", device)]);
        let (mut two, mut vertices) = (2_u32, [0_u64; 2]);
        ok("zeFabricVertexGetExp", &[driver, &raw mut two as u64, vertices.as_mut_ptr() as u64]);
        let edge = make("zeFabricEdgeGetExp", &[vertices[0], vertices[1], &raw mut count as u64]);
        arguments.live.extend([("ze_fabric_vertex_handle_t", vertices[0]), ("ze_fabric_edge_handle_t", edge)]);
        arguments.addresses.extend(&freed[..2]);
        arguments.stale = stale;
        for _ in 0..CALLS {
            let values: Vec<Vec<u8>> = params.iter().map(|param| arguments.value(param.name, param.ty)).collect();
            let result = call(entry.name, &values);
            assert_eq!(panics(), before, "{} panics with {values:x?}", entry.name);
            succeeded.extend((result == 0).then_some(entry.name));
        }
        binding.simulator().finish();
    }
    assert!(succeeded.len() > modelled().len() * 3 / 4, "only {} get past their rules", succeeded.len());
}

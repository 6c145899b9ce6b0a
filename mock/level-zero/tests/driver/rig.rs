//! A driver with a context over all devices, and calls by name.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Binding, Settings};
use drygpu_mock::{Finding, Topology};
use drygpu_mock_level_zero::{LevelZero, Simulator, lookup, modelled};

pub(crate) const FOREVER: u64 = u64::MAX;
pub(crate) const SIZE: u64 = 64;

pub(crate) fn at<T: ?Sized>(value: &T) -> u64 {
    std::ptr::from_ref(value).cast::<u8>() as u64
}

pub(crate) fn at_mut<T: ?Sized>(value: &mut T) -> u64 {
    std::ptr::from_mut(value).cast::<u8>() as u64
}

/// Calls a function with each word cut to the size of its parameter.
pub(crate) fn call(name: &str, words: &[u64]) -> u32 {
    let sizes = modelled().iter().find(|entry| entry.name == name).expect(name).param_sizes;
    let words: Vec<[u8; 8]> = words.iter().map(|word| word.to_le_bytes()).collect();
    let arguments: Vec<&[u8]> = words.iter().zip(sizes).map(|(word, &size)| &word[..size]).collect();
    // SAFETY: the functions are the simulator's, and the tests keep what they point at alive.
    unsafe { Functions::from_lookup(lookup).call(name, &arguments) }.expect(name) as u32
}

#[track_caller]
pub(crate) fn ok(name: &str, words: &[u64]) {
    assert_eq!(call(name, words), 0, "{name}");
}

/// Calls a function whose last parameter is its result.
#[track_caller]
pub(crate) fn make(name: &str, words: &[u64]) -> u64 {
    let mut made = 0_u64;
    ok(name, &[words, &[at_mut(&mut made)]].concat());
    made
}

pub(crate) fn event(pool: u64, index: u32) -> u64 {
    make("zeEventCreate", &[pool, at(&ze_event_desc_t { index, ..Default::default() })])
}

fn append(name: &str, words: &[u64], signal: u64, waits: &[u64]) -> u32 {
    call(name, &[words, &[signal, waits.len() as u64, at(waits)]].concat())
}

pub(crate) fn fill(list: u64, dst: u64, byte: u8, signal: u64, waits: &[u64]) -> u32 {
    append("zeCommandListAppendMemoryFill", &[list, dst, at(&byte), 1, SIZE], signal, waits)
}

pub(crate) fn copy(list: u64, dst: u64, src: u64, signal: u64, waits: &[u64]) -> u32 {
    append("zeCommandListAppendMemoryCopy", &[list, dst, src, SIZE], signal, waits)
}

pub(crate) fn barrier(list: u64, waits: &[u64]) -> u32 {
    append("zeCommandListAppendBarrier", &[list], 0, waits)
}

pub(crate) fn finish(list: u64) -> u32 {
    call("zeCommandListHostSynchronize", &[list, FOREVER])
}

pub(crate) fn show(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{finding}\n")).collect()
}

pub(crate) struct Rig {
    binding: Option<Binding<LevelZero>>,
    pub driver: u64,
    pub devices: [u64; 2],
    pub context: u64,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::on("2xintel", &[])
    }

    pub(crate) fn on(machine: &str, faults: &[&str]) -> Self {
        let faults = faults.iter().map(|fault| fault.parse().unwrap()).collect();
        let binding =
            Simulator::new(Settings { faults, ..Settings::new(&Topology::open(machine).unwrap()) }).unwrap().bind();
        Self::start(Some(binding))
    }

    /// With no binding, the calls go to the process's simulator.
    pub(crate) fn start(binding: Option<Binding<LevelZero>>) -> Self {
        ok("zeInit", &[0]);
        let (driver, mut devices) = (make("zeDriverGet", &[at_mut(&mut 1_u32)]), [0_u64; 2]);
        ok("zeDeviceGet", &[driver, at_mut(&mut 2_u32), at_mut(&mut devices)]);
        Self {
            binding,
            driver,
            devices,
            context: make("zeContextCreate", &[driver, at(&ze_context_desc_t::default())]),
        }
    }

    pub(crate) fn simulator(&self) -> &Simulator {
        self.binding.as_ref().unwrap().simulator()
    }

    /// The findings so far.
    pub(crate) fn findings(&self) -> String {
        show(&self.simulator().take_findings())
    }

    pub(crate) fn list(&self, device: usize) -> u64 {
        self.list_with(device, ZE_COMMAND_QUEUE_FLAG_IN_ORDER)
    }

    pub(crate) fn list_with(&self, device: usize, flags: u32) -> u64 {
        let desc = ze_command_queue_desc_t { flags, ..Default::default() };
        make("zeCommandListCreateImmediate", &[self.context, self.devices[device], at(&desc)])
    }

    pub(crate) fn memory(&self, device: usize) -> u64 {
        make(
            "zeMemAllocDevice",
            &[self.context, at(&ze_device_mem_alloc_desc_t::default()), SIZE, 0, self.devices[device]],
        )
    }

    pub(crate) fn pool(&self, counter_based: bool) -> u64 {
        let stype = if counter_based { ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC } else { 0x7fff_0000 };
        let chained = ze_event_pool_counter_based_exp_desc_t { stype, ..Default::default() };
        let desc = ze_event_pool_desc_t { pNext: at(&chained) as _, flags: 1, count: 4, ..Default::default() };
        make("zeEventPoolCreate", &[self.context, at(&desc), 0, 0])
    }
}

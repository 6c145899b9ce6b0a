//! Damaged SPIR-V is refused, or runs with every access checked.

use drygpu::{Adapter, Arg, ContextFlags, DeviceCode, Grid, MockAdapter, QueueFlags};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const SAMPLE: &[u8] = include_bytes!("../src/target/spirv/sample.spv");

/// Whether the module loaded.
fn load_and_launch(bytes: &[u8]) -> drygpu::Result<bool> {
    let mut gpu = MockAdapter::on("2xintel");
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices[..1], ContextFlags::empty())?;
    let queue = gpu.queue_create(context, devices[0], QueueFlags::empty())?;
    let data = Arg::Ptr(gpu.usm_device_alloc(context, devices[0], 64, 0)?);
    // SAFETY: on the mock any bytes are safe.
    let module = gpu.module_load(context, unsafe { DeviceCode::spirv(bytes) });
    if let Ok(module) = module {
        let _ = gpu.module_launch(queue, module, "count", Grid::new([2, 1, 1], [1; 3]), &[Arg::U32(1), data]);
        let _ = gpu.module_launch(queue, module, "mirror", Grid::new([1; 3], [4, 1, 1]).with_shared(16), &[data]);
    }
    let _findings = gpu.finish();
    Ok(module.is_ok())
}

#[test]
fn damaged_modules_never_panic() {
    let (words, mut random) = (SAMPLE.as_chunks::<4>().0, Xoshiro256PlusPlus::seed_from_u64(1));
    let rounds = std::env::var("DRYGPU_ROUNDS").map_or(3000, |text| text.parse().unwrap());
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let damaged = |_: &usize| {
        let mut words = words.to_vec();
        for _ in 0..=below(3) {
            let (at, other) = (below(words.len()), words[below(words.len())]);
            let own = u32::from_le_bytes(words[at]);
            let choices = [own ^ 1 << below(32), own & !0xffff | below(420) as u32, below(60) as u32, u32::MAX];
            words[at] = choices.get(below(5)).map_or(other, |word| word.to_le_bytes());
        }
        let bytes = words.as_flattened();
        load_and_launch(if below(20) == 0 { &bytes[..below(bytes.len())] } else { bytes }).unwrap()
    };
    let loaded = (0..rounds).filter(damaged).count();
    assert!(loaded > rounds / 10 && loaded < rounds * 9 / 10, "{loaded} of {rounds} loaded");
}

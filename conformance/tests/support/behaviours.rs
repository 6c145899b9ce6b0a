//! Short programs for the contract's main behaviours, whose driver calls the snapshots show.

use drygpu::{
    Adapter, Arg, Context, ContextFlags, HostPages, MemoryFlags, Queue, QueueFlags, RegisterFlags, Result, Topology,
};
use drygpu_mock::driver::{Driver, Settings, Simulator};

pub(crate) const SIZE: usize = 64;

/// A context over all devices, and a queue on each of the first two.
pub(crate) type TwoQueues = (Context, Queue, Queue);

pub(crate) fn settings(machine: &str) -> Settings {
    Settings { trace: true, ..Settings::new(&Topology::open(machine).unwrap()) }
}

/// The trace of `program` over a simulated `D`. It gets what `prepare` made, and the driver must have no finding.
pub(crate) fn trace<D: Driver, A: Adapter, T>(
    machine: &str,
    open: fn() -> Result<A>,
    prepare: impl Fn(&mut dyn Adapter) -> Result<T>,
    program: impl Fn(&mut dyn Adapter, T) -> Result<()>,
) -> String {
    let simulator = Simulator::<D>::new(settings(machine)).unwrap();
    let _binding = simulator.bind();
    let mut gpu = open().unwrap();
    let prepared = prepare(&mut gpu).unwrap();
    let start = simulator.trace().len();
    program(&mut gpu, prepared).unwrap();
    let trace = simulator.trace().split_off(start);
    drop(gpu);
    assert_eq!(simulator.finish(), []);
    trace
}

pub(crate) fn two_queues(gpu: &mut dyn Adapter) -> Result<TwoQueues> {
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices, ContextFlags::empty())?;
    let mut queue = |index: usize| gpu.queue_create(context, devices[index], QueueFlags::empty());
    Ok((context, queue(0)?, queue(1)?))
}

pub(crate) fn peer_copy(gpu: &mut dyn Adapter, (context, a, b): TwoQueues) -> Result<()> {
    let devices = gpu.devices()?;
    let src = gpu.usm_device_alloc(context, devices[0], SIZE, 0)?;
    let (dst, mut bytes) = (gpu.usm_device_alloc(context, devices[1], SIZE, 0)?, [0; SIZE]);
    gpu.usm_fill(a, src, &[7], SIZE)?;
    gpu.usm_copy(a, dst, src, SIZE)?;
    gpu.queue_finish(a)?;
    gpu.usm_read(b, dst, &mut bytes)?;
    assert_eq!(bytes, [7; SIZE]);
    Ok(())
}

pub(crate) fn migration(gpu: &mut dyn Adapter, (context, a, b): TwoQueues) -> Result<()> {
    let (buffer, mut bytes) = (gpu.buffer_create(context, MemoryFlags::empty(), SIZE, None)?, [0; 4]);
    gpu.buffer_fill(a, buffer, 0, &[1], SIZE)?;
    gpu.queue_finish(a)?;
    gpu.buffer_write(b, buffer, 1, &[2, 2])?;
    gpu.queue_finish(b)?;
    for queue in [a, a, b] {
        gpu.buffer_read(queue, buffer, 0, &mut bytes)?;
        assert_eq!(bytes, [1, 2, 2, 1]);
    }
    Ok(())
}

pub(crate) fn registration(gpu: &mut dyn Adapter, (context, a, _): TwoQueues) -> Result<()> {
    let pages = HostPages::new(64 << 10).unwrap();
    gpu.register_host_memory(context, &pages.slice(0, 100).unwrap(), RegisterFlags::empty()).unwrap_err();
    gpu.register_host_memory(context, &pages, RegisterFlags::empty())?;
    gpu.kernel_launch(a, "iota", 2, &[Arg::Ptr(pages.ptr()), Arg::U32(5)])?;
    gpu.queue_finish(a)?;
    gpu.unregister_host_memory(context, pages.ptr())?;
    assert_eq!(pages.read(0, 8), [5, 0, 0, 0, 6, 0, 0, 0]);
    Ok(())
}

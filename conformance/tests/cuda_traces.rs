//! The driver calls that the real CUDA adapter makes, so that an extra copy or context shows in a diff.
#![allow(unsafe_code)]

use drygpu::cuda::{CudaAdapter, Driver, Options};
use drygpu::{
    Adapter, Arg, Context, ContextFlags, HostPages, MemoryFlags, Queue, QueueFlags, RegisterFlags, Result, Topology,
};
use drygpu_mock::driver::Settings;
use drygpu_mock_cuda::Simulator;
use insta::assert_snapshot;

const SIZE: usize = 64;

/// The trace of `program`, which gets what `prepare` made. The driver must have no finding.
fn trace<T>(
    machine: &str,
    prepare: impl Fn(&mut CudaAdapter) -> Result<T>,
    program: impl Fn(&mut CudaAdapter, T) -> Result<()>,
) -> String {
    let simulator =
        Simulator::new(Settings { trace: true, ..Settings::new(&Topology::open(machine).unwrap()) }).unwrap();
    let _binding = simulator.bind();
    // SAFETY: the simulated driver is a CUDA driver, and the adapter stays on this thread.
    let driver = unsafe { Driver::from_lookup(drygpu_mock_cuda::lookup) }.unwrap();
    let mut gpu = CudaAdapter::new(driver, Options::default()).unwrap();
    let prepared = prepare(&mut gpu).unwrap();
    let start = simulator.trace().len();
    program(&mut gpu, prepared).unwrap();
    let trace = simulator.trace().split_off(start);
    drop(gpu);
    assert_eq!(simulator.finish(), []);
    // Nearly every call stands between these two.
    let mut noise = false;
    let lines = trace.lines().filter(|line| {
        if !line.starts_with("  ") {
            noise = line.contains("cuCtxPushCurrent") || line.contains("cuCtxPopCurrent");
        }
        !noise
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A context over all devices, and a queue on each of the first two.
fn two_queues(gpu: &mut CudaAdapter) -> Result<(Context, Queue, Queue)> {
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices, ContextFlags::empty())?;
    let mut queue = |index: usize| gpu.queue_create(context, devices[index], QueueFlags::empty());
    Ok((context, queue(0)?, queue(1)?))
}

#[test]
fn default_context() {
    assert_snapshot!(trace("2xpcie-no-peer", CudaAdapter::devices, |gpu, devices| {
        let (first, second) = (devices[0], devices[1]);
        for devices in [&[first, second][..], &[second, first, second], &[first]] {
            let context = gpu.context_create(devices, ContextFlags::empty())?;
            gpu.usm_device_alloc(context, first, SIZE, 0)?;
        }
        Ok(())
    }));
}

#[test]
fn peer_copy() {
    for (name, machine) in [("peer_copy_direct", "4xislands"), ("peer_copy_staged", "2xpcie-no-peer")] {
        let trace = trace(machine, two_queues, |gpu, (context, a, b)| {
            let devices = gpu.devices()?;
            let src = gpu.usm_device_alloc(context, devices[0], SIZE, 0)?;
            let (dst, mut bytes) = (gpu.usm_device_alloc(context, devices[1], SIZE, 0)?, [0; SIZE]);
            gpu.usm_fill(a, src, &[7], SIZE)?;
            gpu.usm_copy(a, dst, src, SIZE)?;
            gpu.queue_finish(a)?;
            gpu.usm_read(b, dst, &mut bytes)?;
            assert_eq!(bytes, [7; SIZE]);
            Ok(())
        });
        assert_snapshot!(name, trace);
    }
}

#[test]
fn migration() {
    for (name, machine) in [("migration_migratable", "4xislands"), ("migration_none", "2xpcie-no-peer")] {
        let trace = trace(machine, two_queues, |gpu, (context, a, b)| {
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
        });
        assert_snapshot!(name, trace);
    }
}

#[test]
fn registration() {
    assert_snapshot!(trace("4xislands", two_queues, |gpu, (context, a, _)| {
        let pages = HostPages::new(64 << 10).unwrap();
        gpu.register_host_memory(context, &pages.slice(0, 100).unwrap(), RegisterFlags::empty()).unwrap_err();
        gpu.register_host_memory(context, &pages, RegisterFlags::empty())?;
        gpu.kernel_launch(a, "iota", 2, &[Arg::Ptr(pages.ptr()), Arg::U32(5)])?;
        gpu.queue_finish(a)?;
        gpu.unregister_host_memory(context, pages.ptr())?;
        assert_eq!(pages.read(0, 8), [5, 0, 0, 0, 6, 0, 0, 0]);
        Ok(())
    }));
}

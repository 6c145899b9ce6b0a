//! The driver calls that the real CUDA adapter makes, so that an extra copy or context shows in a diff.
#![allow(unsafe_code)]

#[path = "support/behaviours.rs"]
mod behaviours;

use behaviours::{SIZE, two_queues};
use drygpu::cuda::{CudaAdapter, Driver, Options};
use drygpu::{Adapter, ContextFlags, Result, Topology};
use drygpu_mock::driver::Settings;
use drygpu_mock_cuda::Simulator;
use insta::assert_snapshot;

/// The trace of `program`, which gets what `prepare` made. The driver must have no finding.
fn trace<T>(
    machine: &str,
    prepare: impl Fn(&mut dyn Adapter) -> Result<T>,
    program: impl Fn(&mut dyn Adapter, T) -> Result<()>,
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

#[test]
fn default_context() {
    assert_snapshot!(trace(
        "2xpcie-no-peer",
        |gpu| gpu.devices(),
        |gpu, devices| {
            let (first, second) = (devices[0], devices[1]);
            for devices in [&[first, second][..], &[second, first, second], &[first]] {
                let context = gpu.context_create(devices, ContextFlags::empty())?;
                gpu.usm_device_alloc(context, first, SIZE, 0)?;
            }
            Ok(())
        }
    ));
}

#[test]
fn peer_copy() {
    assert_snapshot!("peer_copy_direct", trace("4xislands", two_queues, behaviours::peer_copy));
    assert_snapshot!("peer_copy_staged", trace("2xpcie-no-peer", two_queues, behaviours::peer_copy));
}

#[test]
fn migration() {
    assert_snapshot!("migration_migratable", trace("4xislands", two_queues, behaviours::migration));
    assert_snapshot!("migration_none", trace("2xpcie-no-peer", two_queues, behaviours::migration));
}

#[test]
fn registration() {
    assert_snapshot!(trace("4xislands", two_queues, behaviours::registration));
}

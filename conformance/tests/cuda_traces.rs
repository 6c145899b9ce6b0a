//! The driver calls that the real CUDA adapter makes, so that an extra copy or context shows in a diff.
#![allow(unsafe_code)]

#[path = "support/behaviours.rs"]
mod behaviours;

use behaviours::{SIZE, two_queues};
use drygpu::cuda::{CudaAdapter, Driver, Options};
use drygpu::{Adapter, ContextFlags, Result};
use drygpu_mock_cuda::Cuda;
use insta::assert_snapshot;

fn open() -> Result<CudaAdapter> {
    // SAFETY: the simulated driver is a CUDA driver, and the adapter stays on this thread.
    CudaAdapter::new(unsafe { Driver::from_lookup(drygpu_mock_cuda::lookup) }?, Options::default())
}

fn trace<T>(
    machine: &str,
    prepare: impl Fn(&mut dyn Adapter) -> Result<T>,
    program: impl Fn(&mut dyn Adapter, T) -> Result<()>,
) -> String {
    let trace = behaviours::trace::<Cuda, _, _>(machine, open, prepare, program);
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

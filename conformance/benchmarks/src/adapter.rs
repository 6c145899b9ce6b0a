//! The real CUDA adapter on hardware: what it adds to the driver, and what its peer copies gain.

use std::time::Instant;

use drygpu_benchmarks::{Cuda, best_of};
use drygpu_real::cuda::{CudaAdapter, Driver, Options};
use drygpu_spec::text::Size;
use drygpu_spec::{Adapter, ContextFlags, MemoryFlags, QueueFlags, Result};

use crate::{Outcome, plot};

fn repeats(size: usize) -> usize {
    ((64 << 20) / size).clamp(3, 300)
}

/// A copy and the wait for it, through the adapter and as the same two driver calls.
pub(crate) fn overhead() -> Outcome {
    const LARGEST: usize = 64 << 20;
    let (cuda, mut gpu) = (Cuda::load()?, CudaAdapter::new(Driver::load()?, Options::default())?);
    cuda.enter(0);
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices, ContextFlags::empty())?;
    let (queue, stream) = (gpu.queue_create(context, devices[0], QueueFlags::empty())?, cuda.stream());
    let mut on_device = || gpu.usm_device_alloc(context, devices[0], LARGEST, 0);
    let (dst, other) = (on_device()?, on_device()?);
    let pinned = gpu.usm_host_alloc(context, LARGEST, 0)?;
    println!("\n| Copy and wait | Driver, ns | Adapter, ns | Added |\n|---|--:|--:|--:|");
    for (name, src) in [("pinned memory", pinned), ("device memory", other)] {
        for size in [4 << 10, 1 << 20, LARGEST] {
            // Rounds alternate, so that a change of clock speed meets both.
            let (mut raw, mut wrapped) = (f64::INFINITY, f64::INFINITY);
            for _ in 0..15 {
                raw = raw.min(best_of(1, repeats(size), || cuda.copy_and_finish(stream, dst.raw(), src.raw(), size)));
                let mut copy = || gpu.usm_copy(queue, dst, src, size).and_then(|()| gpu.queue_finish(queue));
                wrapped = wrapped.min(best_of(1, repeats(size), || copy().expect("the copy is valid")));
            }
            println!(
                "| {} from {name} | {raw:.0} | {wrapped:.0} | {:+.1}% |",
                Size(size as u64),
                (wrapped / raw - 1.0) * 100.0
            );
        }
    }
    Ok(())
}

/// Microseconds for the fastest of several runs of `work`, each after an untimed `prepare`.
fn fastest<A>(
    gpu: &mut A,
    size: usize,
    prepare: impl Fn(&mut A) -> Result<()>,
    work: impl Fn(&mut A) -> Result<()>,
) -> Result<f64> {
    (0..repeats(size).clamp(4, 20)).try_fold(f64::INFINITY, |best, _| {
        prepare(gpu)?;
        let start = Instant::now();
        work(gpu).map(|()| best.min(start.elapsed().as_secs_f64() * 1e6))
    })
}

/// For each size: a buffer's move between two unlinked devices of one context, and a copy across two contexts.
fn moves(options: Options) -> Result<Vec<[f64; 2]>> {
    let gpu = &mut CudaAdapter::new(Driver::load()?, options.logical_devices(3))?;
    let devices = gpu.devices()?;
    let (all, other) = (
        gpu.context_create(&devices, ContextFlags::empty())?,
        gpu.context_create(&devices[1..2], ContextFlags::empty())?,
    );
    let mut queue = |context, index: usize| gpu.queue_create(context, devices[index], QueueFlags::empty());
    let (first, unlinked, foreign) = (queue(all, 0)?, queue(all, 2)?, queue(other, 1)?);
    let time = |size| {
        let (src, dst) = (
            gpu.buffer_create(all, MemoryFlags::empty(), size, None)?,
            gpu.buffer_create(other, MemoryFlags::empty(), size, None)?,
        );
        let write = |gpu: &mut CudaAdapter, queue, size| {
            gpu.buffer_fill(queue, src, 0, &[1], size).and_then(|()| gpu.queue_finish(queue))
        };
        // A write to part of a stale buffer moves all of it first.
        let migration = fastest(gpu, size, |gpu| write(gpu, first, size), |gpu| write(gpu, unlinked, 1))?;
        let copy = |gpu: &mut CudaAdapter| {
            gpu.buffer_copy_across(foreign, dst, 0, first, src, 0, size).and_then(|()| gpu.queue_finish(foreign))
        };
        let across = fastest(gpu, size, |gpu| write(gpu, first, size), copy)?;
        gpu.buffer_release(src).and(gpu.buffer_release(dst)).map(|()| [migration, across])
    };
    sizes().map(time).collect()
}

fn sizes() -> impl Iterator<Item = usize> {
    (12..=28).step_by(2).map(|bits| 1 << bits)
}

/// The driver's peer copy against the adapter's own staging, between logical devices of one GPU.
pub(crate) fn peer_copies(plot_path: &str) -> Outcome {
    let (peer, staged) = (moves(Options::default())?, moves(Options::default().without_peer_copy())?);
    let mut rows = Vec::new();
    for (kind, title) in ["Migration with no link", "Copy across contexts"].into_iter().enumerate() {
        println!("\n| {title} | Peer copy, µs | Through the host, µs | Times faster |\n|---|--:|--:|--:|");
        rows = sizes()
            .zip(peer.iter().zip(&staged))
            .map(|(size, (peer, staged))| (size as u64, [peer[kind], staged[kind]]))
            .collect();
        for (size, [peer, staged]) in &rows {
            println!("| {} | {peer:.0} | {staged:.0} | {:.1} |", Size(*size), staged / peer);
        }
    }
    let mut gpu = CudaAdapter::new(Driver::load()?, Options::default())?;
    let device = gpu.devices()?[0];
    let series = ["peer copy", "through the host"].into_iter().enumerate();
    let chart = plot::Chart {
        title: format!("Time to copy a buffer between two contexts of one {}", gpu.device_info(device)?.name),
        names: rows.iter().map(|row| Size(row.0).to_string()).collect(),
        lowest: 1.0,
        marks: ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms"],
        series: series.map(|(at, name)| (name, rows.iter().map(|row| row.1[at]).collect())).collect(),
    };
    Ok(std::fs::write(plot_path, chart.svg())?)
}

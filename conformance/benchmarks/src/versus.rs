//! The same calls on NVIDIA's driver and under `drygpu exec`.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use drygpu_benchmarks::{Cuda, best_of};
use drygpu_spec::{HostPages, page_size};

use crate::{Outcome, output};

const LARGE: usize = 64 << 20;

/// Prints a line of nanoseconds for each kind of work, on whichever driver the process finds.
pub(crate) fn calls() -> Outcome {
    let start = Instant::now();
    let cuda = Cuda::load()?;
    cuda.enter(0);
    println!("Load, init, first context\t{}", start.elapsed().as_nanos());
    // The small allocation keeps the real driver from returning its chunk after each free.
    let (device, _kept, stream, page) =
        (cuda.alloc(LARGE), cuda.alloc(256), cuda.stream(), HostPages::new(page_size())?);
    let (source, mut target, mut offset) = (vec![1; LARGE], vec![2; LARGE], 0);
    let time = |name: &str, count, work: &mut dyn FnMut()| println!("{name}\t{}", best_of(9, count, work));
    time("Allocate and free 256 bytes", 5000, &mut || cuda.alloc_free());
    time("Copy 64 bytes to the device", 5000, &mut || cuda.upload(device, &source[..64]));
    cuda.finish();
    time("Fill, record, wait", 5000, &mut || {
        cuda.fill(stream, device, 1, 64);
        cuda.wait(stream);
    });
    time("Register and unregister a page", 200, &mut || cuda.pin_unpin(&page));
    time("Pointer query", 50_000, &mut || {
        offset += 1;
        cuda.query(device + offset);
    });
    time("Copy 64 MiB to the device", 3, &mut || {
        cuda.upload(device, &source);
        cuda.finish();
    });
    time("`memcpy` of 64 MiB", 3, &mut || black_box(&mut target).copy_from_slice(&source));
    Ok(())
}

pub(crate) fn compare(drygpu: &str) -> Outcome {
    let me = std::env::current_exe()?;
    let real = output(Command::new(&me).arg("calls"))?;
    let simulated =
        output(Command::new(drygpu).args(["exec", "--strict", "--allow", "leak", "--"]).arg(&me).arg("calls"))?;
    println!("| Work | NVIDIA's driver, ns | drygpu, ns | Times faster |\n|---|--:|--:|--:|");
    for (real, simulated) in real
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .zip(simulated.lines().filter_map(|line| line.split_once('\t')))
    {
        let (name, real, simulated): (_, f64, f64) = (real.0, real.1.parse()?, simulated.1.parse()?);
        println!("| {name} | {real:.0} | {simulated:.0} | {:.2} |", real / simulated);
    }
    Ok(())
}

//! Runs the pipeline on the mock or on NVIDIA hardware, and checks its result.

use std::env;
use std::error::Error;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use drygpu::cuda::{CudaAdapter, Driver, Options};
use drygpu::{Adapter, MockAdapter, Topology};

const WORDS: u32 = 100_000;
const CHUNK: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

/// A line that sums the run up.
type Outcome = Result<String, Box<dyn Error>>;

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let outcome = match &args[..] {
        [] => on_the_mock("4xislands"),
        [flag, machine] if flag == "--machine" => on_the_mock(machine),
        [flag] if flag == "--cuda" => on_cuda(),
        _ => {
            eprintln!("usage: pipeline [--machine NAME|FILE | --cuda]");
            return ExitCode::from(2);
        }
    };
    let outcome = outcome.inspect(|summary| println!("{summary}")).inspect_err(|error| eprintln!("{error}"));
    outcome.map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS)
}

fn on_the_mock(machine: &str) -> Outcome {
    check(&mut MockAdapter::new(&Topology::open(machine)?))
}

fn on_cuda() -> Outcome {
    let driver = Driver::load()?;
    let options = if driver.device_count() == 1 { Options::default().logical_devices(3) } else { Options::default() };
    check(&mut CudaAdapter::new(driver, options)?)
}

fn check(gpu: &mut dyn Adapter) -> Outcome {
    let (platform, devices) = (gpu.platform()?, gpu.devices()?);
    let kind = if platform.logical_devices { "logical devices" } else { "devices" };
    println!("{} adapter, {} {kind}: {}", platform.adapter, devices.len(), gpu.device_info(devices[0])?.name);

    let input: Vec<u32> = (0..WORDS).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
    if drygpu_example::run(gpu, &input, CHUNK)? != drygpu_example::expected(&input, devices.len()) {
        return Err("the result differs from the host's".into());
    }
    let counts = gpu.statistics()?;
    let (direct, staged) = (counts.direct_transfers, counts.staged_transfers);
    Ok(format!("{WORDS} words correct; {direct} direct and {staged} staged transfers"))
}

#[test]
fn the_program_checks_its_result() {
    assert_eq!(on_the_mock("4xislands").unwrap(), "100000 words correct; 26 direct and 13 staged transfers");
}

//! Prints the figures of `docs/performance.md` as Markdown.

mod adapter;
mod kernels;
mod plot;
mod scale;
mod versus;

use std::error::Error;
use std::process::ExitCode;

type Outcome = Result<(), Box<dyn Error>>;

const USAGE: &str = "usage: drygpu-benchmarks scale
       drygpu-benchmarks calls
       drygpu-benchmarks kernels DRYGPU FOLDER [PLOT.svg]
       drygpu-benchmarks spirv DRYGPU FOLDER
       drygpu-benchmarks hardware DRYGPU PLOT.svg
       drygpu-benchmarks peer-copies PLOT.svg
`calls` times whichever CUDA driver it finds. `hardware` needs an NVIDIA GPU, and `peer-copies` is its last part.
`kernels` needs one for its plot. DRYGPU is the path of a release build of drygpu, and FOLDER is what `kernels/build` has filled.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["scale"] => scale::all(),
        ["scale", name, factor] => scale::one(name, factor),
        ["calls"] => versus::calls(),
        ["hardware", drygpu, plot] => {
            versus::compare(drygpu).and_then(|()| adapter::overhead()).and_then(|()| adapter::peer_copies(plot))
        }
        ["kernels", drygpu, folder] => kernels::compare(drygpu, folder, None),
        ["kernels", drygpu, folder, plot] => kernels::compare(drygpu, folder, Some(plot)),
        ["spirv", drygpu, folder] => kernels::spirv(drygpu, folder),
        ["peer-copies", plot] => adapter::peer_copies(plot),
        _ => Err(USAGE.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Runs a command, and gives what it prints.
fn output(command: &mut std::process::Command) -> Result<String, Box<dyn Error>> {
    let output =
        command.stderr(std::process::Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8(output.stdout)?)
    } else {
        Err(format!("{command:?}: {}", output.status).into())
    }
}

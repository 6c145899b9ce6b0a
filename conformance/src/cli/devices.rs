//! `drygpu devices`

use std::path::PathBuf;

use drygpu_mock::Topology;
use drygpu_spec::{Adapter, Error};

use super::{Devices, Exit, Opener, Output};
use crate::atomic_file;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Time the links too, and write a machine file for --machine
    #[arg(long, value_name = "FILE.yaml")]
    capture: Option<PathBuf>,
}

pub(super) fn run(options: &Options, open: Opener, output: &mut Output) -> Result<(), Exit> {
    options.capture.as_deref().map(atomic_file::probe).transpose()?;
    let no_device = |error: Error| Exit::NoDevice(error.message);
    let (mut gpu, _) = open(Devices::Physical).map_err(no_device)?;
    output.print(describe(&mut *gpu).map_err(no_device)?)?;
    if let Some(path) = &options.capture {
        atomic_file::write(path, &Topology::capture_with_speeds(&mut *gpu).map_err(no_device)?.to_yaml())?;
        output.print(format_args!("wrote {}\n", path.display()))?;
    }
    Ok(())
}

fn describe(gpu: &mut dyn Adapter) -> drygpu_spec::Result<String> {
    let (platform, devices) = (gpu.platform()?, gpu.devices()?);
    let mut text = format!("{} driver {}\n", platform.adapter, platform.driver);
    for (index, &device) in devices.iter().enumerate() {
        let info = gpu.device_info(device)?;
        text += &format!("  {index}: {}, {} MiB", info.name, info.memory >> 20);
        let mut peers = Vec::new();
        for (index, &peer) in devices.iter().enumerate() {
            peers.extend(gpu.peer_info(device, peer)?.access.then(|| index.to_string()));
        }
        text += &if peers.is_empty() { "\n".into() } else { format!(", can access {}\n", peers.join(", ")) };
    }
    Ok(text)
}

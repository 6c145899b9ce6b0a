//! The program's own kernels: loaded modules, and launches that `drygpu-kernel` runs on the machine's memory.

#[allow(unsafe_code)]
pub(super) mod built_in;
mod findings;
mod heap;
#[allow(unsafe_code)]
mod host;
mod launch;
mod meter;
mod module;
mod program;

use std::collections::BTreeMap;

use drygpu_kernel::ir::Stream;
pub use launch::{DeviceLaunch, Objects};
pub use module::{DeviceKernel, DeviceModule, LoadedModule};
pub use program::MOST_THREADS;

use super::{Machine, Point};

/// What kernels have printed is passed on before the host waits for them, once there is so much of it.
const MAX_OUTPUT: usize = 8 << 20;

/// What launches leave behind them.
#[derive(Debug, Default)]
pub(super) struct DeviceCode {
    heap: heap::Heap,
    /// How many variables have been loaded.
    variables: u64,
    /// What has been printed, each part with the launch for which the host must wait to see it.
    output: Vec<(Option<Point>, Stream, Vec<u8>)>,
    /// By the first address of an allocation, the kernel that last stored unwritten values in it, and notes on those.
    unwritten_stores: BTreeMap<u64, (String, Vec<String>)>,
}

impl DeviceCode {
    fn print(&mut self, launch: Point, stream: Stream, text: &[u8]) {
        match self.output.last_mut().filter(|(point, to, _)| (*point, *to) == (Some(launch), stream)) {
            Some((.., earlier)) if earlier.len() < MAX_OUTPUT => earlier.extend(text),
            full => {
                if full.is_some() {
                    self.release_output();
                }
                self.output.push((Some(launch), stream, text.to_vec()));
            }
        }
    }

    fn release_output(&mut self) {
        self.output.iter_mut().for_each(|(point, ..)| *point = None);
    }
}

impl Machine {
    /// Whether kernels have printed something that has not been taken.
    #[inline]
    pub fn has_output(&self) -> bool {
        !self.device_code.output.is_empty()
    }

    /// What the kernels that the host has waited for have printed. Hardware shows it no sooner.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        let Self { device_code, queues, .. } = self;
        let due =
            device_code.output.extract_if(.., |(point, ..)| point.is_none_or(|it| it.count <= queues.told(it.queue)));
        due.map(|(_, stream, text)| (stream, text)).collect()
    }
}

//! Tests of the shared layers over a fake backend, some of which can also run on a GPU.

mod behaviour;
mod driver;
mod failures;
mod fake;
mod model;

use drygpu_spec::{Adapter, Context, ContextFlags, Device, Queue, QueueFlags, Result};

/// A context over all root devices, with a queue on each.
struct Rig {
    devices: Vec<Device>,
    context: Context,
    queues: Vec<Queue>,
}

impl Rig {
    fn new(gpu: &mut dyn Adapter) -> Result<Self> {
        let devices = gpu.devices()?;
        let context = gpu.context_create(&devices, ContextFlags::empty())?;
        let queues = devices.iter().map(|&device| gpu.queue_create(context, device, QueueFlags::empty()));
        Ok(Self { queues: queues.collect::<Result<_>>()?, devices, context })
    }
}

/// Holds `later` back until the commands now in `earlier` are complete.
fn order(gpu: &mut dyn Adapter, earlier: Queue, later: Queue) -> Result<()> {
    let event = gpu.event_record(earlier)?;
    gpu.queue_wait(later, &[event])?;
    gpu.event_release(event)
}

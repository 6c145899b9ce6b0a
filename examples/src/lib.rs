//! A pipeline over all of a machine's GPUs, written against [`Adapter`] alone.
//!
//! The input passes through the devices a chunk at a time, so they all work at once. Each device
//! has room for one chunk, which takes two waits: for the chunk to be ready on the device before,
//! and for the device after to have taken the last one.
#![forbid(unsafe_code)]

use std::num::NonZeroUsize;

use drygpu::{Adapter, Arg, Context, ContextFlags, Event, Ptr, Queue, QueueFlags, Result};

const WORD: usize = size_of::<u32>();

/// Passes `input` through every device, `chunk` words at a time. Device `n` adds `n + 1` to each word.
///
/// ```
/// let mut gpu = drygpu::MockAdapter::on("2xintel");
/// assert_eq!(drygpu_example::run(&mut gpu, &[10, 20, 30], 2.try_into()?)?, [13, 23, 33]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(gpu: &mut dyn Adapter, input: &[u32], chunk: NonZeroUsize) -> Result<Vec<u32>> {
    if input.is_empty() {
        return Ok(Vec::new());
    }
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices, ContextFlags::empty())?;
    let mut pipeline = Pipeline { gpu, context, queues: Vec::new(), memory: Vec::new(), events: Vec::new() };
    let output = pipeline.process(input, chunk.get().min(input.len()));
    let closed = pipeline.close();
    output.and_then(|output| closed.map(|()| output))
}

/// What [`run`] gives on a machine of so many devices, worked out on the host.
pub fn expected(input: &[u32], devices: usize) -> Vec<u32> {
    let sum: u32 = (1..).take(devices).sum();
    input.iter().map(|word| word.wrapping_add(sum)).collect()
}

/// Everything that has to be given back, however far the work gets.
struct Pipeline<'a> {
    gpu: &'a mut dyn Adapter,
    context: Context,
    queues: Vec<Queue>,
    memory: Vec<Ptr>,
    events: Vec<Event>,
}

#[derive(Clone, Copy)]
struct Stage {
    queue: Queue,
    slot: Ptr,
    increment: u32,
}

impl Pipeline<'_> {
    fn process(&mut self, input: &[u32], chunk: usize) -> Result<Vec<u32>> {
        let stages = self.stages(chunk * WORD)?;
        let output = self.gpu.usm_host_alloc(self.context, size_of_val(input), 0)?;
        self.memory.push(output);

        let (first, last) = (stages[0], stages[stages.len() - 1]);
        for (index, words) in input.chunks(chunk).enumerate() {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            self.gpu.usm_write(first.queue, first.slot, &bytes)?;
            self.compute(first, words.len())?;
            for (&from, &to) in stages.iter().zip(&stages[1..]) {
                self.order(from.queue, to.queue)?;
                self.gpu.usm_copy(to.queue, to.slot, from.slot, bytes.len())?;
                self.order(to.queue, from.queue)?;
                self.compute(to, words.len())?;
            }
            self.gpu.usm_copy(last.queue, output + index * chunk * WORD, last.slot, bytes.len())?;
        }

        let mut bytes = vec![0; size_of_val(input)];
        self.gpu.queue_finish(last.queue)?;
        self.gpu.host_read(output, &mut bytes)?;
        Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    fn stages(&mut self, size: usize) -> Result<Vec<Stage>> {
        let mut stages = Vec::new();
        for (device, increment) in self.gpu.context_info(self.context)?.devices.into_iter().zip(1..) {
            let queue = self.gpu.queue_create(self.context, device, QueueFlags::empty())?;
            self.queues.push(queue);
            let slot = self.gpu.usm_device_alloc(self.context, device, size, 0)?;
            self.memory.push(slot);
            stages.push(Stage { queue, slot, increment });
        }
        Ok(stages)
    }

    fn compute(&mut self, stage: Stage, words: usize) -> Result<()> {
        self.gpu.kernel_launch(stage.queue, "add", words, &[Arg::Ptr(stage.slot), Arg::U32(stage.increment)])
    }

    /// Puts the later commands of `then` behind the commands that `first` has now.
    fn order(&mut self, first: Queue, then: Queue) -> Result<()> {
        let event = self.gpu.event_record(first)?;
        self.events.push(event);
        self.gpu.queue_wait(then, &[event])
    }

    /// Gives everything back, going on past errors, and returns the first.
    fn close(self) -> Result<()> {
        let Self { gpu, context, queues, memory, events } = self;
        // After a failure there may be commands in flight, which must not outlive their memory.
        let mut results: Vec<Result<()>> = queues.iter().map(|&queue| gpu.queue_finish(queue)).collect();
        results.extend(events.into_iter().map(|event| gpu.event_release(event)));
        results.extend(memory.into_iter().map(|ptr| gpu.usm_free(context, ptr)));
        results.extend(queues.into_iter().map(|queue| gpu.queue_release(queue)));
        results.push(gpu.context_release(context));
        results.into_iter().collect()
    }
}

/// The pages of the manual that have examples in Rust.
#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../../docs/adapters.md")]
    mod adapters {}
    #[doc = include_str!("../../docs/conformance.md")]
    mod conformance {}
    #[doc = include_str!("../../docs/findings.md")]
    mod findings {}
    #[doc = include_str!("../../docs/fuzzing.md")]
    mod fuzzing {}
    #[doc = include_str!("../../docs/testing.md")]
    mod testing {}
}

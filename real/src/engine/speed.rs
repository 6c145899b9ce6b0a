//! Times the direct route between two devices against staging through the host.

use std::sync::Arc;
use std::time::{Duration, Instant};

use drygpu_spec::{QueueFlags, Result};

use super::{Block, Engine, LaneId, Native};
use crate::backend::{Backend, DeviceIndex, Residence};

/// Large enough that the links' bandwidth, not the calls' latency, decides.
const BYTES: usize = 16 << 20;
/// The fastest counts, which leaves out the first round's one-time costs.
const ROUNDS: usize = 4;

impl<B: Backend> Engine<B> {
    /// How many times faster the direct copy is. The copies do not count as transfers.
    pub(crate) fn measure(&mut self, native: &Arc<Native<B>>, from: DeviceIndex, to: DeviceIndex) -> Result<f64> {
        let allocate = |device| native.allocate(&self.backend, Residence::Device(device), BYTES, 0);
        let blocks = Arc::new([allocate(from)?, allocate(to)?]);
        let [src, dst] = &*blocks;
        self.on_new_lane(native, from, &blocks, |engine, lane| {
            engine.fill(lane, src, 0, &[0], BYTES)?;
            engine.finish(lane)
        })?;
        self.on_new_lane(native, to, &blocks, |engine, lane| {
            let direct = engine.time(lane, |engine| engine.copy_once(lane, dst.at(0), src.at(0), [BYTES, 1, 1]))?;
            let staged = engine.time(lane, |engine| engine.copy_staged(lane, dst.at(0), src.at(0), [BYTES, 1, 1]))?;
            Ok(staged.div_duration_f64(direct))
        })
    }

    fn on_new_lane<T>(
        &mut self,
        native: &Arc<Native<B>>,
        device: DeviceIndex,
        blocks: &Arc<[Block<B>; 2]>,
        work: impl FnOnce(&mut Self, LaneId) -> Result<T>,
    ) -> Result<T> {
        let lane = self.open(native, device, QueueFlags::empty())?;
        let outcome = work(self, lane);
        self.hold(lane, blocks.clone());
        self.close(lane);
        self.reap();
        outcome
    }

    fn time(&mut self, lane: LaneId, copy: impl Fn(&mut Self) -> Result<()>) -> Result<Duration> {
        let mut best = Duration::MAX;
        for _ in 0..ROUNDS {
            let start = Instant::now();
            copy(self)?;
            self.finish(lane)?;
            best = best.min(start.elapsed());
        }
        Ok(best.max(Duration::from_nanos(1)))
    }
}

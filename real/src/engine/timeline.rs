//! Knows which commands are still pending, orders streams, and keeps alive what commands use.
//!
//! A lane numbers the commands of one stream. Using memory costs no more than noting such a
//! number; an event is recorded only once something has to wait for it.

use std::collections::VecDeque;
use std::sync::Arc;

use drygpu_spec::{Code, QueueFlags, Result};
use smallvec::SmallVec;

use super::{Engine, Native, Staging};
use crate::backend::{Backend, DeviceIndex};

/// A lane that the host never waits for is polled each time it gathers this many more objects.
const POLL_INTERVAL: usize = 64;

/// Names a lane. One that is gone has completed all its commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LaneId(u64);

/// The moment at which a lane has run this many commands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub(crate) lane: LaneId,
    count: u64,
}

/// The latest use of something on each lane.
#[derive(Debug, Default)]
pub(crate) struct Uses(SmallVec<[Point; 2]>);

impl Uses {
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.0.iter().copied()
    }

    fn covers(&self, point: Point) -> bool {
        self.points().any(|known| known.lane == point.lane && known.count >= point.count)
    }
}

pub(super) type Held = Arc<dyn Send + Sync>;

pub(super) struct Lane<B: Backend> {
    /// What to drop once so many commands are complete, in rising order.
    held: VecDeque<(u64, Held)>,
    /// Events recorded after so many commands, in rising order.
    marks: VecDeque<(u64, Arc<B::Event>)>,
    /// Points of other lanes that this one already waits for.
    awaited: Uses,
    submitted: u64,
    completed: u64,
    closed: bool,
    pub(super) stream: B::Stream,
    /// Streams on other devices, for copies that `stream` cannot run. It waits for all their work.
    pub(super) helpers: Vec<(DeviceIndex, B::Stream)>,
    pub(super) device: DeviceIndex,
    pub(super) native: Arc<Native<B>>,
}

impl<B: Backend> Lane<B> {
    fn complete(&mut self, count: u64) {
        self.completed = self.completed.max(count);
        while self.held.pop_front_if(|(count, _)| *count <= self.completed).is_some() {}
        while self.marks.pop_front_if(|(count, _)| *count <= self.completed).is_some() {}
    }

    /// The first mark that covers `count` commands.
    fn mark_after(&self, count: u64) -> Option<(u64, Arc<B::Event>)> {
        self.marks.get(self.marks.partition_point(|(marked, _)| *marked < count)).cloned()
    }

    /// An event that covers `count` commands, recorded now if there is none.
    fn mark(&mut self, backend: &B, count: u64) -> Result<(u64, Arc<B::Event>)> {
        if let Some(mark) = self.mark_after(count) {
            return Ok(mark);
        }
        let mark = (self.submitted, Arc::new(backend.record(&self.stream)?));
        self.marks.push_back(mark.clone());
        Ok(mark)
    }

    /// Learns without blocking what has completed. After an error it only knows less.
    fn poll(&mut self, backend: &B) {
        let wanted = if self.closed { Some(self.submitted) } else { self.held.back().map(|(count, _)| *count) };
        if let Some(count) = wanted.filter(|count| *count > self.completed) {
            let _ = self.mark(backend, count);
        }
        while let Some((count, event)) = self.marks.front() {
            let Ok(true) = backend.is_complete(event) else { break };
            self.complete(*count);
        }
    }
}

impl<B: Backend> Engine<B> {
    pub(crate) fn open(&mut self, native: &Arc<Native<B>>, device: DeviceIndex, flags: QueueFlags) -> Result<LaneId> {
        let lane = Lane {
            held: VecDeque::new(),
            marks: VecDeque::new(),
            awaited: Uses::default(),
            submitted: 0,
            completed: 0,
            closed: false,
            stream: self.backend.create_stream(&native.context, device, flags)?,
            helpers: Vec::new(),
            device,
            native: native.clone(),
        };
        self.lanes_made += 1;
        self.lanes.insert(LaneId(self.lanes_made), lane);
        Ok(LaneId(self.lanes_made))
    }

    /// Lets [`reap`](Self::reap) drop the lane once its commands are complete.
    pub(crate) fn close(&mut self, lane: LaneId) {
        self.lane(lane).0.closed = true;
    }

    pub(crate) fn reap(&mut self) {
        self.lanes.retain(|_, lane| {
            if lane.closed && lane.completed < lane.submitted {
                lane.poll(&self.backend);
            }
            !lane.closed || (lane.completed < lane.submitted && !self.backend.is_lost(lane.device))
        });
    }

    pub(super) fn lane(&mut self, lane: LaneId) -> (&mut Lane<B>, &B) {
        (self.lanes.get_mut(&lane).expect("a lane outlives its queue"), &self.backend)
    }

    pub(crate) fn device_of(&self, lane: LaneId) -> Option<DeviceIndex> {
        self.lanes.get(&lane).map(|lane| lane.device)
    }

    pub(crate) fn native_of(&self, lane: LaneId) -> Arc<Native<B>> {
        self.lanes[&lane].native.clone()
    }

    /// Gives the lane one command. It counts even if it fails, as part of it may be queued.
    pub(crate) fn submit(&mut self, lane: LaneId, command: impl FnOnce(&B, &B::Stream) -> Result<()>) -> Result<()> {
        let (lane, backend) = self.lane(lane);
        lane.submitted += 1;
        command(backend, &lane.stream)
    }

    fn is_pending(&self, point: Point) -> bool {
        self.lanes.get(&point.lane).is_some_and(|lane| lane.completed < point.count)
    }

    /// Notes that the lane's commands so far may use something.
    pub(crate) fn note(&self, uses: &mut Uses, lane: LaneId) {
        self.add(uses, Point { lane, count: self.lanes[&lane].submitted });
    }

    fn add(&self, uses: &mut Uses, point: Point) {
        if let Some(known) = uses.0.iter_mut().find(|known| known.lane == point.lane) {
            known.count = known.count.max(point.count);
        } else {
            uses.0.retain(|known| self.is_pending(*known));
            uses.0.push(point);
        }
    }

    /// Keeps `object` alive until the lane's commands so far are complete.
    pub(crate) fn hold(&mut self, lane: LaneId, object: Held) {
        let (lane, backend) = self.lane(lane);
        if lane.completed < lane.submitted {
            lane.held.push_back((lane.submitted, object));
            if lane.held.len().is_multiple_of(POLL_INTERVAL) {
                lane.poll(backend);
            }
        }
    }

    /// Drops `object` once `points` have passed.
    pub(super) fn retire(&mut self, object: Held, points: impl Iterator<Item = Point>) {
        for point in points {
            if self.is_pending(point) {
                self.hold(point.lane, object.clone());
                // Device memory is too large to wait for the next regular poll.
                let (lane, backend) = self.lane(point.lane);
                lane.poll(backend);
            }
        }
    }

    /// An event for the lane's commands so far.
    pub(crate) fn record(&mut self, id: LaneId) -> Result<(Point, Arc<B::Event>)> {
        let (lane, backend) = self.lane(id);
        let (count, event) = lane.mark(backend, lane.submitted)?;
        if lane.marks.len().is_multiple_of(POLL_INTERVAL) {
            lane.poll(backend);
        }
        Ok((Point { lane: id, count }, event))
    }

    /// Holds the lane's later commands back until the event is complete.
    pub(crate) fn follow_event(&mut self, id: LaneId, event: &Arc<B::Event>) -> Result<()> {
        let (lane, backend) = self.lane(id);
        // The wait may last until the host acts, so earlier commands need a mark in front of it.
        if backend.platform().host_events && lane.completed < lane.submitted {
            lane.mark(backend, lane.submitted)?;
        }
        let outcome = self.submit(id, |backend, stream| backend.stream_wait(stream, event));
        self.hold(id, event.clone());
        outcome
    }

    /// Holds the lane's later commands back until `uses` are complete.
    pub(super) fn follow(&mut self, id: LaneId, uses: &Uses) -> Result<()> {
        for point in uses.points() {
            if point.lane == id || !self.is_pending(point) || self.lanes[&id].awaited.covers(point) {
                continue;
            }
            let (other, backend) = self.lane(point.lane);
            let (count, event) = other.mark(backend, point.count)?;
            self.follow_event(id, &event)?;
            let mut awaited = std::mem::take(&mut self.lane(id).0.awaited);
            self.add(&mut awaited, Point { count, ..point });
            self.lane(id).0.awaited = awaited;
        }
        Ok(())
    }

    /// Blocks until the lane's commands are complete.
    pub(crate) fn finish(&mut self, lane: LaneId) -> Result<()> {
        let (lane, backend) = self.lane(lane);
        backend.finish(&lane.stream)?;
        lane.complete(lane.submitted);
        Ok(())
    }

    /// Takes note that the host has seen a point pass.
    pub(crate) fn passed(&mut self, point: Point) {
        if let Some(lane) = self.lanes.get_mut(&point.lane) {
            lane.complete(point.count);
        }
    }

    /// Blocks until nothing before `point` can run any more, which is also so on a lost device.
    pub(crate) fn settle(&mut self, point: Point) -> Result<()> {
        if !self.is_pending(point) {
            return Ok(());
        }
        let (lane, backend) = self.lane(point.lane);
        let outcome = match lane.mark_after(point.count) {
            Some((count, event)) => backend.host_wait(&event).map(|()| lane.complete(count)),
            None => self.finish(point.lane),
        };
        outcome.or_else(|error| if error.code == Code::DeviceLost { Ok(()) } else { Err(error) })
    }

    /// Pinned memory for a command of the lane, with unspecified contents.
    pub(crate) fn staging(&mut self, lane: LaneId, size: usize) -> Result<Staging<B>> {
        let (lane, backend) = self.lane(lane);
        if let Some(staging) = lane.native.pooled_staging(size) {
            return Ok(staging);
        }
        lane.poll(backend);
        lane.native.pooled_staging(size).map_or_else(|| lane.native.new_staging(backend, size), Ok)
    }
}

impl<B: Backend> Drop for Engine<B> {
    fn drop(&mut self) {
        for lane in self.lanes.values().filter(|lane| lane.completed < lane.submitted) {
            // Nobody is left to tell of a failure.
            let _ = self.backend.finish(&lane.stream);
        }
    }
}

//! Copies: picks the route between two devices, and stages the caller's slices.

use std::sync::Arc;

use drygpu_spec::{Connection, QueueFlags, Result};

use super::{Engine, LaneId, Staging};
use crate::backend::{Backend, DeviceIndex, Place, Residence};
use crate::geometry::{Layout, Region, volume};

/// One end of a copy, and the one device whose memory it is.
pub(crate) struct Side<'a, B: Backend> {
    pub(super) place: Place<'a, B>,
    pub(super) device: Option<DeviceIndex>,
}

impl<B: Backend> Clone for Side<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for Side<'_, B> {}

impl<B: Backend> Side<'_, B> {
    fn is_packed(&self, region: Region) -> bool {
        matches!(self.place, Place::Linear(_, layout) if layout.is_packed(region))
    }
}

impl<B: Backend> Engine<B> {
    /// Queues a copy by the route that the two ends' connection allows.
    pub(crate) fn copy(&mut self, lane: LaneId, dst: Side<B>, src: Side<B>, region: Region) -> Result<()> {
        match src.device.zip(dst.device).map(|(from, to)| self.connection(from, to)) {
            None | Some(Connection::Unified) => self.copy_once(lane, dst, src, region),
            Some(Connection::Migratable) => {
                self.copy_direct(lane, dst, src, region).map(|()| self.direct_transfers += 1)
            }
            Some(Connection::None) => self.copy_staged(lane, dst, src, region).map(|()| self.staged_transfers += 1),
        }
    }

    /// Over the link. An array that only its own device can read is first laid out in that device's memory.
    fn copy_direct(&mut self, lane: LaneId, dst: Side<B>, src: Side<B>, region: Region) -> Result<()> {
        let private = matches!(src.place, Place::Array(..)) && !B::FOREIGN_ARRAYS;
        let Some(owner) = src.device.filter(|_| private) else { return self.copy_once(lane, dst, src, region) };
        let block = self.lanes[&lane].native.allocate(&self.backend, Residence::Device(owner), volume(region), 0)?;
        let flat = block.side(Layout::packed(0, region));
        let outcome = self.copy_once(lane, flat, src, region).and_then(|()| self.copy_once(lane, dst, flat, region));
        self.hold(lane, Arc::new(block));
        outcome
    }

    pub(super) fn copy_staged(&mut self, lane: LaneId, dst: Side<B>, src: Side<B>, region: Region) -> Result<()> {
        let staging = self.staging(lane, volume(region))?;
        let host = staging.block().side(Layout::packed(0, region));
        let outcome = self.copy_once(lane, host, src, region).and_then(|()| self.copy_once(lane, dst, host, region));
        self.hold(lane, Arc::new(staging));
        outcome
    }

    /// Queues one driver copy, on a device that reaches both ends.
    pub(super) fn copy_once(&mut self, lane: LaneId, dst: Side<B>, src: Side<B>, region: Region) -> Result<()> {
        let packed = dst.is_packed(region) && src.is_packed(region);
        let region = if packed { [volume(region), 1, 1] } else { region };
        let copy = |backend: &B, stream: &B::Stream| backend.copy(stream, dst.place, src.place, region);
        let owner = dst.device.or(src.device).filter(|_| !(packed && B::FOREIGN_COPIES));
        match owner.filter(|&owner| self.connection(owner, self.lanes[&lane].device) != Connection::Unified) {
            Some(owner) => self.submit_elsewhere(lane, owner, copy),
            None => self.submit(lane, copy),
        }
    }

    /// Runs a command on another device, at this position in the lane's order.
    fn submit_elsewhere(
        &mut self,
        id: LaneId,
        device: DeviceIndex,
        command: impl FnOnce(&B, &B::Stream) -> Result<()>,
    ) -> Result<()> {
        let (_, fork) = self.record(id)?;
        let (lane, backend) = self.lane(id);
        let index = lane.helpers.iter().position(|(known, _)| *known == device).unwrap_or(lane.helpers.len());
        if index == lane.helpers.len() {
            lane.helpers.push((device, backend.create_stream(&lane.native.context, device, QueueFlags::empty())?));
        }
        let helper = &lane.helpers[index].1;
        let join = backend.stream_wait(helper, &fork).and_then(|()| command(backend, helper));
        let join = join.and_then(|()| backend.record(helper));
        let outcome = join.and_then(|join| {
            let join = Arc::new(join);
            let outcome = self.submit(id, |backend, stream| backend.stream_wait(stream, &join));
            self.hold(id, Arc::new((fork.clone(), join)));
            outcome
        });
        if outcome.is_err() {
            // The lane does not cover the helper's work, so none may stay pending.
            let (lane, backend) = self.lane(id);
            let _ = backend.finish(&lane.helpers[index].1);
        }
        outcome
    }

    /// Queues a copy from pinned memory that holds the region with no gaps.
    pub(crate) fn upload_from(
        &mut self,
        lane: LaneId,
        dst: Side<B>,
        staging: Arc<Staging<B>>,
        region: Region,
    ) -> Result<()> {
        let outcome = self.copy_once(lane, dst, staging.block().side(Layout::packed(0, region)), region);
        self.hold(lane, staging);
        outcome
    }

    /// Queues a copy of the bytes that `produce` writes now.
    pub(crate) fn upload(
        &mut self,
        lane: LaneId,
        dst: Side<B>,
        region: Region,
        produce: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let mut staging = self.staging(lane, volume(region))?;
        produce(staging.bytes());
        self.upload_from(lane, dst, Arc::new(staging), region)
    }

    /// Blocks until the region is in pinned memory, with no gaps.
    pub(crate) fn download(&mut self, lane: LaneId, src: Side<B>, region: Region) -> Result<Staging<B>> {
        let staging = self.staging(lane, volume(region))?;
        let host = staging.block().side(Layout::packed(0, region));
        match self.copy_once(lane, host, src, region).and_then(|()| self.finish(lane)) {
            Ok(()) => Ok(staging),
            Err(error) => {
                self.hold(lane, Arc::new(staging));
                Err(error)
            }
        }
    }
}

//! Runs commands that have passed validation: orders them, stages host data and moves memory.

mod fill;
mod migration;
mod native;
mod speed;
mod timeline;
mod transfer;

use std::collections::BTreeMap;

use drygpu_spec::Connection;

pub(crate) use migration::{Access, Shape, StoreId, Stores};
pub(crate) use native::{Block, Native, Staging};
pub(crate) use timeline::{LaneId, Point, Uses};

use crate::backend::{Backend, DeviceIndex};

/// A backend, and the streams that work has been given to.
pub(crate) struct Engine<B: Backend> {
    lanes: BTreeMap<LaneId, timeline::Lane<B>>,
    lanes_made: u64,
    pub(crate) backend: B,
    pub(crate) direct_transfers: u64,
    pub(crate) staged_transfers: u64,
}

impl<B: Backend> Engine<B> {
    pub(crate) fn new(backend: B) -> Self {
        Self { lanes: BTreeMap::new(), lanes_made: 0, backend, direct_transfers: 0, staged_transfers: 0 }
    }

    pub(crate) fn root(&self, device: DeviceIndex) -> DeviceIndex {
        self.backend.devices()[device].root
    }

    /// How data gets from one device to another within a native context.
    pub(crate) fn connection(&self, from: DeviceIndex, to: DeviceIndex) -> Connection {
        match (self.root(from), self.root(to)) {
            (from, to) if from == to => Connection::Unified,
            (from, to) => self.backend.connection(from, to),
        }
    }
}

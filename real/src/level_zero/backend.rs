//! Presents the owning Level Zero types as a `Backend`.

use std::sync::Arc;

use drygpu_abi::level_zero::ze_driver_handle_t;
use drygpu_spec::{Connection, HostPages, ImageFormat, ImageShape, PeerInfo, Platform, QueueFlags, Result};

use super::Driver;
use super::context::Context;
use super::driver::Api;
use super::event::Event;
use super::list::List;
use super::memory::{Image, Memory};
use super::topology::{Gpu, Topology};
use crate::backend::{Backend, Description, DeviceIndex, Place, Residence, Value};
use crate::geometry::Region;
use crate::refusal::refusal;

pub(super) struct LevelZero {
    api: Arc<Api>,
    driver: ze_driver_handle_t,
    topology: Topology,
}

impl LevelZero {
    pub(super) fn new(driver: &Driver) -> Result<Self> {
        let api = Arc::new(driver.api());
        Ok(Self { topology: Topology::query(&api, driver)?, api, driver: driver.raw })
    }

    fn gpu(&self, device: DeviceIndex) -> &Gpu {
        &self.topology.devices[device].gpu
    }
}

impl Backend for LevelZero {
    type Context = Arc<Context>;
    type Stream = List;
    type Event = Event;
    type Memory = Memory;
    type Array = Image;

    const FOREIGN_COPIES: bool = false;
    const FOREIGN_ARRAYS: bool = false;

    fn platform(&self) -> &Platform {
        &self.topology.platform
    }

    fn driver_calls(&self) -> u64 {
        self.api.calls()
    }

    fn devices(&self) -> &[Description] {
        &self.topology.descriptions
    }

    fn is_lost(&self, device: DeviceIndex) -> bool {
        self.gpu(device).health.is_lost()
    }

    fn peer_info(&self, device: DeviceIndex, peer: DeviceIndex) -> PeerInfo {
        self.topology.peers[device][peer]
    }

    fn connection(&self, from: DeviceIndex, to: DeviceIndex) -> Connection {
        if self.topology.peers[to][from].access { Connection::Migratable } else { Connection::None }
    }

    /// Level Zero has no switch: where there is a link, access is always on.
    fn enable_peer(&self, _device: DeviceIndex, _peer: DeviceIndex) -> Result<()> {
        Ok(())
    }

    fn disable_peer(&self, _device: DeviceIndex, _peer: DeviceIndex) -> Result<()> {
        Ok(())
    }

    fn default_context(&self) -> Result<Arc<Context>> {
        let raw = self.topology.default_context;
        Ok(Context::borrowed(
            &self.api,
            raw.ok_or_else(|| refusal!(UnsupportedFeature, "there is no default context"))?,
        ))
    }

    /// The context sees whole GPUs, because memory is allocated on root devices.
    fn create_context(&self, devices: &[DeviceIndex]) -> Result<Arc<Context>> {
        let mut roots = Vec::new();
        for root in devices.iter().map(|&device| self.gpu(device).raw) {
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
        Context::create(&self.api, self.driver, &mut roots)
    }

    fn create_stream(&self, context: &Arc<Context>, device: DeviceIndex, flags: QueueFlags) -> Result<List> {
        List::new(context, &self.topology.devices[device], flags)
    }

    fn finish(&self, list: &List) -> Result<()> {
        list.finish()
    }

    fn record(&self, list: &List) -> Result<Event> {
        list.record()
    }

    fn stream_wait(&self, list: &List, event: &Event) -> Result<()> {
        list.wait(event)
    }

    fn host_wait(&self, event: &Event) -> Result<()> {
        event.wait()
    }

    fn is_complete(&self, event: &Event) -> Result<bool> {
        event.is_complete()
    }

    fn create_host_event(&self, context: &Arc<Context>) -> Result<Event> {
        Event::new(context)
    }

    fn signal(&self, event: &Event) -> Result<()> {
        event.signal()
    }

    fn allocate(&self, context: &Arc<Context>, at: Residence, size: usize, align: usize) -> Result<(Memory, u64)> {
        let align = align.max(16);
        let memory = match at {
            Residence::Host => Memory::host(context, size, align),
            Residence::Device(device) => Memory::device(context, self.gpu(device), size, align),
            Residence::Shared(device) => Memory::shared(context, self.gpu(device), size, align),
        }?;
        let address = memory.base;
        Ok((memory, address))
    }

    fn register(&self, context: &Arc<Context>, pages: &HostPages, read_only: bool) -> Result<Memory> {
        Memory::map(context, pages, read_only)
    }

    fn create_array(
        &self,
        context: &Arc<Context>,
        device: DeviceIndex,
        format: ImageFormat,
        shape: ImageShape,
    ) -> Result<Image> {
        Image::new(context, self.gpu(device), format, shape)
    }

    fn copy(&self, list: &List, dst: Place<Self>, src: Place<Self>, region: Region) -> Result<()> {
        list.copy(dst, src, region)
    }

    fn can_fill(&self, address: u64, pattern_size: usize) -> bool {
        pattern_size.is_power_of_two()
            && pattern_size <= self.topology.max_pattern
            && address.is_multiple_of(pattern_size as u64)
    }

    fn fill(&self, list: &List, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        list.fill(address, pattern, size)
    }

    fn launch(&self, list: &List, name: &str, items: usize, args: &[Value]) -> Result<()> {
        list.launch(name, items, args)
    }
}

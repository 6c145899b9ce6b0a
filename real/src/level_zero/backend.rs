//! Presents the owning Level Zero types as a `Backend`.

use std::sync::Arc;

use drygpu_abi::level_zero::ze_driver_handle_t;
use drygpu_spec::{Connection, HostPages, ImageFormat, ImageShape, PeerInfo, Platform, QueueFlags, Result};
use smallvec::SmallVec;

use super::Driver;
use super::backlog::Backlog;
use super::context::Context;
use super::copy::{End, LONGEST_SPAN};
use super::driver::Api;
use super::event::Event;
use super::event_pools::EventPools;
use super::list::List;
use super::memory::{Image, Memory};
use super::module::Module;
use super::topology::{Gpu, Topology};
use super::unmapped::Unmapped;
use crate::backend::{Backend, Description, DeviceIndex, Kernels, Language, Place, Residence, Value};
use crate::geometry::Region;
use crate::refusal::refusal;

/// What keeps an allocation or a registration alive. Commands go by address.
type Storage = Box<dyn Send + Sync>;

pub(super) struct LevelZero {
    api: Arc<Api>,
    driver: ze_driver_handle_t,
    topology: Topology,
    backlog: Arc<Backlog>,
    unmapped: Arc<Unmapped>,
}

impl LevelZero {
    pub(super) fn new(driver: &Driver) -> Result<Self> {
        let api = Arc::new(driver.api());
        Ok(Self {
            topology: Topology::query(&api, driver)?,
            api,
            driver: driver.raw,
            backlog: Arc::default(),
            unmapped: Arc::default(),
        })
    }

    fn events(&self) -> EventPools {
        let peers = &self.topology.peers;
        EventPools::new(peers.iter().all(|row| row.iter().filter(|peer| peer.access).count() == peers.len() - 1))
    }

    fn gpu(&self, device: DeviceIndex) -> &Gpu {
        &self.topology.devices[device].gpu
    }
}

fn end(place: Place<LevelZero>, region: Region) -> End {
    match place {
        Place::Linear(_, layout) => End::Linear(layout),
        Place::Array(image, origin) => End::Image(image.raw, image.region(origin, region)),
    }
}

impl Backend for LevelZero {
    type Context = Arc<Context>;
    type Stream = Arc<List>;
    type Event = Arc<Event>;
    type Memory = Storage;
    type Array = Image;

    const FOREIGN_COPIES: bool = false;
    const FOREIGN_ARRAYS: bool = false;
    const CONCURRENT_SHARED: bool = false;
    const LANGUAGE: Option<Language> = Some(Language::Spirv);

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
            self.topology.peers.len(),
            self.events(),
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
        Context::create(&self.api, self.driver, &mut roots, self.events())
    }

    fn create_stream(&self, context: &Arc<Context>, device: DeviceIndex, flags: QueueFlags) -> Result<Arc<List>> {
        List::new(context, &self.topology.devices[device], flags).map(Arc::new)
    }

    fn finish(&self, list: &Arc<List>) -> Result<()> {
        self.backlog.finish(list)
    }

    fn record(&self, list: &Arc<List>) -> Result<Arc<Event>> {
        let event = Event::new(&list.context, Some(list.gpu.clone()))?;
        let signalled = event.clone();
        self.backlog.append(list, None, move |list| list.signal(&signalled)).map(|()| event)
    }

    fn stream_wait(&self, list: &Arc<List>, event: &Arc<Event>) -> Result<()> {
        let awaited = event.clone();
        self.backlog.append(list, Some(event), move |list| list.wait(&awaited))
    }

    fn host_wait(&self, event: &Arc<Event>) -> Result<()> {
        self.backlog.wait(event)
    }

    fn is_complete(&self, event: &Arc<Event>) -> Result<bool> {
        event.is_complete()
    }

    fn create_host_event(&self, context: &Arc<Context>) -> Result<Arc<Event>> {
        Event::new(context, None)
    }

    fn signal(&self, event: &Arc<Event>) -> Result<()> {
        event.signal().and_then(|()| self.backlog.release())
    }

    fn allocate(&self, context: &Arc<Context>, at: Residence, size: usize, align: usize) -> Result<(Storage, u64)> {
        let align = align.max(16);
        let memory = match at {
            Residence::Host => Memory::host(context, size, align),
            Residence::Device(device) => Memory::device(context, self.gpu(device), size, align),
            // Intel's driver lets no second GPU use a shared allocation, and the contract lets all of the context.
            Residence::Shared(_) if context.has_several => Memory::host(context, size, align),
            Residence::Shared(device) => Memory::shared(context, self.gpu(device), size, align),
        }?;
        let address = memory.base;
        Ok((Box::new(memory), address))
    }

    fn register(&self, context: &Arc<Context>, pages: &HostPages, read_only: bool) -> Result<Storage> {
        Ok(match context.has_several {
            true => Box::new(self.unmapped.add(pages, Arc::as_ptr(context).addr())),
            false => Box::new(Memory::map(context, pages, read_only)?),
        })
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

    fn copy(&self, list: &Arc<List>, dst: Place<Self>, src: Place<Self>, region: Region) -> Result<()> {
        let (dst, src) = (end(dst, region), end(src, region));
        self.backlog.append(list, None, move |list| list.copy(dst, src, region))
    }

    fn can_fill(&self, address: u64, pattern_size: usize) -> bool {
        pattern_size.is_power_of_two()
            && pattern_size <= self.topology.max_pattern.min(LONGEST_SPAN)
            && address.is_multiple_of(pattern_size as u64)
            && !self.unmapped.has(address)
    }

    fn fill(&self, list: &Arc<List>, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        let pattern = SmallVec::<[u8; 16]>::from_slice(pattern);
        self.backlog.append(list, None, move |list| list.fill(address, &pattern, size))
    }

    fn launch(&self, list: &Arc<List>, name: &str, items: usize, args: &[Value]) -> Result<()> {
        let is_plain = |address| list.context.has_several && self.unmapped.has(address);
        self.backlog.append(list, None, list.launcher(name, items, args, is_plain)?)
    }

    fn load(&self, context: &Arc<Context>, device: DeviceIndex, code: &[u8]) -> Result<Arc<dyn Kernels<Arc<List>>>> {
        Ok(Arc::new(Module::load(context, self.gpu(device), code, &self.backlog)?))
    }
}

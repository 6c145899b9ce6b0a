//! Presents the owning CUDA types as a `Backend`.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Arc;

use drygpu_spec::{Connection, HostPages, ImageFormat, ImageShape, PeerInfo, Platform, QueueFlags, Result};

use super::driver::Api;
use super::memory::{Array, Memory};
use super::module::Module;
use super::native::{Families, Family};
use super::stream::{Event, Stream};
use super::topology::Topology;
use super::{Driver, Options};
use crate::backend::{Backend, Description, DeviceIndex, Kernels, Language, Place, Residence, Value};
use crate::geometry::Region;

pub(super) struct Cuda {
    families: Families,
    topology: Topology,
    api: Arc<Api>,
}

impl Cuda {
    pub(super) fn new(driver: &Driver, options: Options) -> Result<Self> {
        let api = Arc::new(driver.api());
        let topology = Topology::query(&api, driver.device_count(), options)?;
        Ok(Self { families: Families::new(topology.gpus.clone(), !topology.platform.logical_devices), topology, api })
    }
}

impl Backend for Cuda {
    type Context = Arc<Family>;
    type Stream = Stream;
    type Event = Event;
    type Memory = Memory;
    type Array = Array;

    const FOREIGN_COPIES: bool = true;
    const LANGUAGE: Option<Language> = Some(Language::Ptx);

    fn platform(&self) -> &Platform {
        &self.topology.platform
    }

    fn driver_calls(&self) -> u64 {
        self.api.calls()
    }

    fn devices(&self) -> &[Description] {
        &self.topology.descriptions
    }

    fn cuda_attributes(&self, device: DeviceIndex) -> BTreeMap<u32, i32> {
        self.topology.attributes(&self.api, device)
    }

    fn is_lost(&self, device: DeviceIndex) -> bool {
        self.topology.gpus[device].health.is_lost()
    }

    fn peer_info(&self, device: DeviceIndex, peer: DeviceIndex) -> PeerInfo {
        self.topology.peers[device][peer]
    }

    fn connection(&self, from: DeviceIndex, to: DeviceIndex) -> Connection {
        self.topology.connection(from, to)
    }

    fn enable_peer(&self, device: DeviceIndex, peer: DeviceIndex) -> Result<()> {
        self.families.enable((device, peer))
    }

    fn disable_peer(&self, device: DeviceIndex, peer: DeviceIndex) -> Result<()> {
        self.families.disable((device, peer));
        Ok(())
    }

    fn default_context(&self) -> Result<Arc<Family>> {
        Ok(self.families.default.clone())
    }

    fn create_context(&self, devices: &[DeviceIndex]) -> Result<Arc<Family>> {
        Ok(self.families.create(devices[0]))
    }

    fn create_stream(&self, family: &Arc<Family>, device: DeviceIndex, flags: QueueFlags) -> Result<Stream> {
        Stream::new(&self.families.context(family, device)?, flags)
    }

    fn finish(&self, stream: &Stream) -> Result<()> {
        stream.finish()
    }

    fn record(&self, stream: &Stream) -> Result<Event> {
        stream.record()
    }

    fn stream_wait(&self, stream: &Stream, event: &Event) -> Result<()> {
        stream.wait(event)
    }

    fn host_wait(&self, event: &Event) -> Result<()> {
        event.wait()
    }

    fn is_complete(&self, event: &Event) -> Result<bool> {
        event.is_complete()
    }

    fn allocate(&self, family: &Arc<Family>, at: Residence, size: usize, align: usize) -> Result<(Memory, u64)> {
        let context = match at {
            Residence::Host => self.families.any_context(family)?,
            Residence::Device(device) | Residence::Shared(device) => self.families.context(family, device)?,
        };
        Memory::aligned(&context, at, size, align)
    }

    fn register(&self, family: &Arc<Family>, pages: &HostPages, read_only: bool) -> Result<Memory> {
        Memory::register(&self.families.any_context(family)?, pages, read_only)
    }

    fn create_array(
        &self,
        family: &Arc<Family>,
        device: DeviceIndex,
        format: ImageFormat,
        shape: ImageShape,
    ) -> Result<Array> {
        Array::new(&self.families.context(family, device)?, format, shape)
    }

    fn copy(&self, stream: &Stream, dst: Place<Self>, src: Place<Self>, region: Region) -> Result<()> {
        stream.copy(dst, src, region)
    }

    fn can_fill(&self, address: u64, pattern_size: usize) -> bool {
        Stream::can_fill(address, pattern_size)
    }

    fn fill(&self, stream: &Stream, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        stream.fill(address, pattern, size)
    }

    fn launch(&self, stream: &Stream, name: &str, items: usize, args: &[Value]) -> Result<()> {
        stream.launch(name, items, args)
    }

    fn load(&self, family: &Arc<Family>, device: DeviceIndex, code: &[u8]) -> Result<Arc<dyn Kernels<Stream>>> {
        let text = CStr::from_bytes_until_nul(code).unwrap_or_default();
        Ok(Arc::new(Module::load(self.families.context(family, device)?, text)?))
    }
}

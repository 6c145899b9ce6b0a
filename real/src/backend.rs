//! What the shared layers need from a driver.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drygpu_spec::{
    Code, Connection, DeviceInfo, Grid, HostPages, ImageFormat, ImageShape, PeerInfo, Platform, QueueFlags, Result,
};

use crate::geometry::{Layout, Region};

/// A position in [`Backend::devices`].
pub(crate) type DeviceIndex = usize;

/// A root device or a sub-device.
pub(crate) struct Description {
    /// All but `parent` is the backend's to fill in.
    pub(crate) info: DeviceInfo,
    /// Its own index, for a root device.
    pub(crate) root: DeviceIndex,
}

/// Whether a GPU has been lost.
#[derive(Default)]
pub(crate) struct Health(AtomicBool);

impl Health {
    pub(crate) fn is_lost(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Passes on the result of a call about the GPU, and remembers a loss.
    pub(crate) fn watch<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| _ = self.0.fetch_or(error.code == Code::DeviceLost, Ordering::Relaxed))
    }
}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Residence {
    Host,
    Device(DeviceIndex),
    Shared(DeviceIndex),
}

/// One end of a copy.
pub(crate) enum Place<'a, B: Backend> {
    Linear(&'a B::Memory, Layout),
    /// With the first byte, row and slice.
    Array(&'a B::Array, [usize; 3]),
}

impl<B: Backend> Clone for Place<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for Place<'_, B> {}

/// A kernel argument, with buffers turned into addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Address(u64),
    Word(u32),
}

/// What a module is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Ptx,
    Spirv,
}

/// A module on one device.
pub(crate) trait Kernels<Stream>: Send + Sync {
    /// The grid is one that a device can take. The rest is the driver's to check.
    fn launch(&self, stream: &Stream, name: &CStr, grid: Grid, args: &[Vec<u8>]) -> Result<()>;
}

/// A driver. Its objects release themselves when dropped, in any order.
///
/// A backend validates nothing. The shared layers pass only ranges that are in bounds, not empty
/// and usable from the stream's device, and keep every object alive until the commands that use
/// it are complete. The backends' `unsafe` blocks rely on that.
pub(crate) trait Backend: Sized + 'static {
    type Context: Send + Sync + 'static;
    type Stream: Send + Sync + 'static;
    type Event: Send + Sync + 'static;
    type Memory: Send + Sync + 'static;
    type Array: Send + Sync + 'static;

    /// Whether any stream of a context can run a gapless copy to or from any device's memory.
    const FOREIGN_COPIES: bool;
    /// Whether a device can copy from an array of another one that it is connected to.
    const FOREIGN_ARRAYS: bool = true;
    /// Whether the host may touch a shared allocation while a device uses other bytes of it.
    const CONCURRENT_SHARED: bool = true;
    /// What [`load`](Self::load) takes.
    const LANGUAGE: Option<Language> = None;

    fn platform(&self) -> &Platform;
    fn driver_calls(&self) -> u64;
    fn devices(&self) -> &[Description];
    fn cuda_attributes(&self, _device: DeviceIndex) -> BTreeMap<u32, i32> {
        BTreeMap::new()
    }
    fn is_lost(&self, device: DeviceIndex) -> bool;

    /// Like the other peer methods, this takes two different root devices.
    fn peer_info(&self, device: DeviceIndex, peer: DeviceIndex) -> PeerInfo;
    fn connection(&self, from: DeviceIndex, to: DeviceIndex) -> Connection;
    /// Applies to every context, present and future.
    fn enable_peer(&self, device: DeviceIndex, peer: DeviceIndex) -> Result<()>;
    fn disable_peer(&self, device: DeviceIndex, peer: DeviceIndex) -> Result<()>;

    /// Called at most once, and only if the platform has one.
    fn default_context(&self) -> Result<Self::Context>;
    fn create_context(&self, devices: &[DeviceIndex]) -> Result<Self::Context>;

    fn create_stream(&self, context: &Self::Context, device: DeviceIndex, flags: QueueFlags) -> Result<Self::Stream>;
    fn finish(&self, stream: &Self::Stream) -> Result<()>;
    fn record(&self, stream: &Self::Stream) -> Result<Self::Event>;
    /// Holds the stream's later commands back until the event is complete.
    fn stream_wait(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()>;
    fn host_wait(&self, event: &Self::Event) -> Result<()>;
    fn is_complete(&self, event: &Self::Event) -> Result<bool>;

    fn create_host_event(&self, _context: &Self::Context) -> Result<Self::Event> {
        Err(crate::refusal::refusal!(UnsupportedFeature, "the driver has no host events"))
    }

    fn signal(&self, _event: &Self::Event) -> Result<()> {
        Err(crate::refusal::refusal!(UnsupportedFeature, "the driver has no host events"))
    }

    /// Gives the allocation and its address, a multiple of `align` and of 16.
    fn allocate(
        &self,
        context: &Self::Context,
        at: Residence,
        size: usize,
        align: usize,
    ) -> Result<(Self::Memory, u64)>;
    /// The result keeps `pages` alive. Devices use the host's addresses.
    fn register(&self, context: &Self::Context, pages: &HostPages, read_only: bool) -> Result<Self::Memory>;
    fn create_array(
        &self,
        context: &Self::Context,
        device: DeviceIndex,
        format: ImageFormat,
        shape: ImageShape,
    ) -> Result<Self::Array>;

    /// Between two devices' memory, this is asked only where they are connected, and the ends are of the
    /// stream's context. A platform with a peer copy has neither limit, and its streams wait for any context's events.
    fn copy(&self, stream: &Self::Stream, dst: Place<Self>, src: Place<Self>, region: Region) -> Result<()>;
    /// Whether [`fill`](Self::fill) takes such a pattern there. Other fills are built from copies.
    fn can_fill(&self, address: u64, pattern_size: usize) -> bool;
    /// `size` is a whole number of patterns.
    fn fill(&self, stream: &Self::Stream, address: u64, pattern: &[u8], size: usize) -> Result<()>;
    /// Runs a built-in kernel.
    fn launch(&self, stream: &Self::Stream, name: &str, items: usize, args: &[Value]) -> Result<()>;

    /// The last byte of PTX is its only zero.
    fn load(
        &self,
        _context: &Self::Context,
        _device: DeviceIndex,
        _code: &[u8],
    ) -> Result<Arc<dyn Kernels<Self::Stream>>> {
        Err(crate::refusal::refusal!(UnsupportedFeature, "the driver takes no modules"))
    }
}

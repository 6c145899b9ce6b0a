//! The portable contract as a Rust trait.

mod error;
mod flags;
mod handles;
mod host_pages;
mod info;
mod kernel;
mod methods;
mod module;
mod shapes;

use std::collections::BTreeMap;

pub use error::{Code, Error, Layer, Result};
pub use flags::{ContextFlags, MapFlags, MemoryFlags, QueueFlags, RegisterFlags};
pub use handles::{Buffer, Context, Device, Event, Image, Module, Ptr, Queue};
pub use host_pages::{HostPages, page_size};
pub use info::{
    Connection, ContextInfo, DeviceInfo, MemoryInfo, MemoryKind, PeerInfo, Platform, PointerInfo, QueueInfo, Statistics,
};
pub use kernel::{Arg, Param, Reach, builtin_kernel};
pub use module::{DeviceCode, Grid};
pub use shapes::{ImageFormat, ImageShape, Rect};

fn unsupported<T>(call: &str) -> Result<T> {
    Err(Error::new(Code::UnsupportedFeature, Layer::Adapter, format!("this adapter has no {call}")))
}

fn refuse_if(wrong: bool, code: Code, cause: &str) -> Result<()> {
    if wrong { Err(Error::new(code, Layer::Adapter, cause)) } else { Ok(()) }
}

/// A GPU runtime, mock or real. It follows Unified Runtime and the SYCL extensions.
///
/// Each method's errors are the rules of the same name in `rules/adapter/`.
///
/// A method that takes a [`Queue`] puts a command in it and returns before the command runs,
/// unless it says that it blocks. A queue runs its commands in order. Commands of different
/// queues are unordered until [`queue_wait`](Self::queue_wait) or a wait on the host orders them.
///
/// An adapter that reports no images, host events or host registration can leave their methods
/// out: the default bodies conform.
///
/// No command borrows from the caller: a `&[u8]` is copied before the method returns, and a
/// method with a `&mut [u8]` blocks until it is filled.
///
/// ```
/// # use drygpu_spec as drygpu;
/// use drygpu::{Adapter, ContextFlags, QueueFlags, Result};
///
/// fn sevens(gpu: &mut dyn Adapter) -> Result<[u8; 4]> {
///     let device = gpu.devices()?[0];
///     let context = gpu.context_create(&[device], ContextFlags::empty())?;
///     let queue = gpu.queue_create(context, device, QueueFlags::empty())?;
///     let ptr = gpu.usm_device_alloc(context, device, 4, 0)?;
///     let mut bytes = [0; 4];
///     gpu.usm_fill(queue, ptr, &[7], 4)?;
///     gpu.usm_read(queue, ptr, &mut bytes)?;
///     gpu.usm_free(context, ptr)?;
///     gpu.queue_release(queue)?;
///     gpu.context_release(context)?;
///     Ok(bytes)
/// }
/// ```
#[allow(clippy::too_many_arguments)]
pub trait Adapter {
    /// Describes the adapter and its driver.
    fn platform(&mut self) -> Result<Platform>;

    /// Counts what the adapter has done.
    fn statistics(&mut self) -> Result<Statistics> {
        unsupported("statistics")
    }

    /// The root devices, in the same order every time.
    fn devices(&mut self) -> Result<Vec<Device>>;

    /// The parts of a root device, which all use its memory. Empty if it has none.
    fn sub_devices(&mut self, device: Device) -> Result<Vec<Device>>;

    /// Describes a device.
    fn device_info(&mut self, device: Device) -> Result<DeviceInfo>;

    /// The values of `cuDeviceGetAttribute` for a device, by number, for a captured machine to keep.
    /// Empty unless CUDA drives the device, or a mock's machine file gives some.
    fn cuda_attributes(&mut self, _device: Device) -> Result<BTreeMap<u32, i32>> {
        Ok(BTreeMap::new())
    }

    /// What `device` can do with `peer`'s memory. In all peer calls a sub-device stands for its
    /// root, and a device is not its own peer.
    fn peer_info(&mut self, device: Device, peer: Device) -> Result<PeerInfo>;

    /// How many times faster `device` fetches `peer`'s memory than staging through the host does:
    /// exactly 1 if it has no direct way, or if both are the same device. A real adapter times
    /// both ways on the first call.
    fn peer_speed(&mut self, device: Device, peer: Device) -> Result<f64>;

    /// Lets kernels and fills on `device` use `peer`'s device allocations, in every context. The
    /// reverse direction does not change. Copies need no enabling.
    fn peer_enable(&mut self, device: Device, peer: Device) -> Result<()>;

    /// Undoes [`peer_enable`](Self::peer_enable).
    fn peer_disable(&mut self, device: Device, peer: Device) -> Result<()>;

    /// Creates a context with one reference.
    ///
    /// If `devices` is the set of all root devices and the driver has a default context, that is
    /// the native context behind it; otherwise it gets one of its own. Allocations, registrations,
    /// events, buffers and images belong to the native context, so contexts that share one can
    /// use each other's.
    fn context_create(&mut self, devices: &[Device], flags: ContextFlags) -> Result<Context>;

    /// Adds a reference.
    fn context_retain(&mut self, context: Context) -> Result<()>;

    /// Drops a reference. The last one ends the handle. Queues, events, buffers and images keep
    /// working, and a native context other than the default one ends with the last of them.
    fn context_release(&mut self, context: Context) -> Result<()>;

    /// Describes a context.
    fn context_info(&mut self, context: Context) -> Result<ContextInfo>;

    /// How data gets from `from` to `to`. Between different native contexts it is always `None`.
    fn connection(&mut self, from: (Context, Device), to: (Context, Device)) -> Result<Connection>;

    /// Creates a queue for one of the context's devices.
    fn queue_create(&mut self, context: Context, device: Device, flags: QueueFlags) -> Result<Queue>;

    /// Ends the handle. Commands already in the queue still run.
    fn queue_release(&mut self, queue: Queue) -> Result<()>;

    /// Describes a queue.
    fn queue_info(&mut self, queue: Queue) -> Result<QueueInfo>;

    /// Blocks until all of the queue's commands are complete.
    fn queue_finish(&mut self, queue: Queue) -> Result<()>;

    /// Holds the queue's later commands back until `events` are complete.
    fn queue_wait(&mut self, queue: Queue, events: &[Event]) -> Result<()>;

    /// Creates an event that is complete once the queue's earlier commands are.
    fn event_record(&mut self, queue: Queue) -> Result<Event>;

    /// Blocks until `events` are complete.
    fn event_wait(&mut self, events: &[Event]) -> Result<()>;

    /// Whether the event is complete. Seeing `true` counts as having waited for it.
    fn event_complete(&mut self, event: Event) -> Result<bool>;

    /// Ends the handle. Queues that already wait for the event still do.
    fn event_release(&mut self, event: Event) -> Result<()>;

    /// Creates an event that [`host_event_signal`](Self::host_event_signal) completes.
    fn host_event_create(&mut self, context: Context) -> Result<Event> {
        self.context_info(context)?;
        unsupported("host events")
    }

    /// Completes a host event.
    fn host_event_signal(&mut self, _event: Event) -> Result<()> {
        unsupported("host events")
    }

    /// Allocates host memory that the context's devices can use. `align` is zero or a power of two.
    fn usm_host_alloc(&mut self, context: Context, size: usize, align: usize) -> Result<Ptr>;

    /// Allocates memory on `device`.
    fn usm_device_alloc(&mut self, context: Context, device: Device, size: usize, align: usize) -> Result<Ptr>;

    /// Allocates memory that the host and the context's devices can all use.
    fn usm_shared_alloc(&mut self, context: Context, device: Device, size: usize, align: usize) -> Result<Ptr>;

    /// Frees an allocation. The caller first waits for the commands that use it.
    fn usm_free(&mut self, context: Context, ptr: Ptr) -> Result<()>;

    /// Describes the context's allocation or registered range that holds `ptr`.
    fn pointer_info(&mut self, context: Context, ptr: Ptr) -> Result<PointerInfo>;

    /// Copies `size` bytes. Between two devices' allocations the way depends on their
    /// [`connection`](Self::connection), whichever device the queue feeds.
    fn usm_copy(&mut self, queue: Queue, dst: Ptr, src: Ptr, size: usize) -> Result<()>;

    /// Copies `height` rows of `width` bytes.
    fn usm_copy_2d(
        &mut self,
        queue: Queue,
        dst: Ptr,
        dst_pitch: usize,
        src: Ptr,
        src_pitch: usize,
        width: usize,
        height: usize,
    ) -> Result<()>;

    /// Repeats `pattern` over `size` bytes.
    fn usm_fill(&mut self, queue: Queue, dst: Ptr, pattern: &[u8], size: usize) -> Result<()>;

    /// Repeats `pattern` over `height` rows of `width` bytes. It runs on from row to row.
    fn usm_fill_2d(
        &mut self,
        queue: Queue,
        dst: Ptr,
        pitch: usize,
        pattern: &[u8],
        width: usize,
        height: usize,
    ) -> Result<()>;

    /// Copies `data` to `dst`.
    fn usm_write(&mut self, queue: Queue, dst: Ptr, data: &[u8]) -> Result<()>;

    /// Copies from `src` to `data`, and blocks until the queue has done so.
    fn usm_read(&mut self, queue: Queue, src: Ptr, data: &mut [u8]) -> Result<()>;

    /// Writes host, shared, registered or mapped memory from the host, now, waiting for nothing.
    fn host_write(&mut self, dst: Ptr, data: &[u8]) -> Result<()>;

    /// Reads host, shared, registered or mapped memory from the host, now, waiting for nothing.
    fn host_read(&mut self, src: Ptr, data: &mut [u8]) -> Result<()>;

    /// Makes whole pages of host memory act as a host allocation of the context.
    fn register_host_memory(&mut self, context: Context, pages: &HostPages, flags: RegisterFlags) -> Result<()> {
        refuse_if(pages.ptr() == Ptr::NULL, Code::InvalidNullPointer, "the pointer is null")?;
        self.context_info(context)?;
        refuse_if(!RegisterFlags::all().contains(flags), Code::InvalidEnumeration, "a flag is unknown")?;
        refuse_if(pages.size() == 0, Code::InvalidValue, "the size is zero")?;
        unsupported("host memory registration")
    }

    /// Ends the registration that starts at `ptr`. The memory keeps its contents. The caller
    /// first waits for the commands that use it.
    fn unregister_host_memory(&mut self, context: Context, ptr: Ptr) -> Result<()> {
        refuse_if(ptr == Ptr::NULL, Code::InvalidNullPointer, "the pointer is null")?;
        self.context_info(context)?;
        unsupported("host memory registration")
    }

    /// Creates a buffer. `data` is its contents, and goes with [`MemoryFlags::COPY_DATA`].
    ///
    /// A device allocates the buffer when a command of one of its queues first uses it; devices
    /// with a [`Connection::Unified`] share one allocation. A command on a device that is out of
    /// date first moves the whole buffer there, unless it overwrites all of it without reading.
    /// The move is direct if a device that is up to date is [`Connection::Migratable`] to this
    /// one, and otherwise goes through the host. A write leaves every other device out of date.
    /// Initial data counts as written by the first device that uses the buffer.
    fn buffer_create(
        &mut self,
        context: Context,
        flags: MemoryFlags,
        size: usize,
        data: Option<&[u8]>,
    ) -> Result<Buffer>;

    /// Creates a sub-buffer: a view of part of `buffer`, which moves with it and keeps its bytes
    /// alive. With no access flag it has its parent's.
    fn buffer_partition(
        &mut self,
        _buffer: Buffer,
        _flags: MemoryFlags,
        _offset: usize,
        _size: usize,
    ) -> Result<Buffer> {
        unsupported("sub-buffers")
    }

    /// Ends the handle. Commands already queued keep the bytes alive.
    fn buffer_release(&mut self, buffer: Buffer) -> Result<()>;

    /// Describes a buffer.
    fn buffer_info(&mut self, buffer: Buffer) -> Result<MemoryInfo>;

    /// Copies `data` into the buffer.
    fn buffer_write(&mut self, queue: Queue, buffer: Buffer, offset: usize, data: &[u8]) -> Result<()>;

    /// Copies from the buffer to `data`, and blocks until the queue has done so.
    fn buffer_read(&mut self, queue: Queue, buffer: Buffer, offset: usize, data: &mut [u8]) -> Result<()>;

    /// Copies `size` bytes between buffers, or within one.
    fn buffer_copy(
        &mut self,
        queue: Queue,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()>;

    /// Repeats `pattern` over `size` bytes of the buffer.
    fn buffer_fill(&mut self, queue: Queue, buffer: Buffer, offset: usize, pattern: &[u8], size: usize) -> Result<()>;

    /// Copies a `region` (bytes, rows, slices) of `data` into the buffer.
    fn buffer_write_rect(
        &mut self,
        _queue: Queue,
        _buffer: Buffer,
        _buffer_rect: Rect,
        _data: &[u8],
        _data_rect: Rect,
        _region: [usize; 3],
    ) -> Result<()> {
        unsupported("rectangular copies")
    }

    /// Copies a `region` of the buffer into `data`, whose other bytes stay, and blocks until the
    /// queue has done so.
    fn buffer_read_rect(
        &mut self,
        _queue: Queue,
        _buffer: Buffer,
        _buffer_rect: Rect,
        _data: &mut [u8],
        _data_rect: Rect,
        _region: [usize; 3],
    ) -> Result<()> {
        unsupported("rectangular copies")
    }

    /// Copies a `region` between buffers, or within one.
    fn buffer_copy_rect(
        &mut self,
        _queue: Queue,
        _dst: Buffer,
        _dst_rect: Rect,
        _src: Buffer,
        _src_rect: Rect,
        _region: [usize; 3],
    ) -> Result<()> {
        unsupported("rectangular copies")
    }

    /// Gives the host a copy of part of the buffer, for [`host_read`](Self::host_read) and
    /// [`host_write`](Self::host_write), and blocks until the queue has made it. Each mapping has
    /// an address of its own.
    fn buffer_map(
        &mut self,
        _queue: Queue,
        _buffer: Buffer,
        _flags: MapFlags,
        _offset: usize,
        _size: usize,
    ) -> Result<Ptr> {
        unsupported("mapping")
    }

    /// Ends a mapping. One that was made for writing is copied back, as a command of `queue`.
    fn buffer_unmap(&mut self, _queue: Queue, _buffer: Buffer, _ptr: Ptr) -> Result<()> {
        unsupported("mapping")
    }

    /// Creates an image, which moves between devices as a buffer does. Pixels in `data`, here and
    /// in reads and writes, have no gaps between rows or slices.
    fn image_create(
        &mut self,
        context: Context,
        flags: MemoryFlags,
        _format: ImageFormat,
        _shape: ImageShape,
        _data: Option<&[u8]>,
    ) -> Result<Image> {
        self.context_info(context)?;
        refuse_if(!MemoryFlags::all().contains(flags), Code::InvalidEnumeration, "a flag is unknown")?;
        unsupported("images")
    }

    /// Ends the handle. Commands already queued keep the pixels alive.
    fn image_release(&mut self, _image: Image) -> Result<()> {
        unsupported("images")
    }

    /// Describes an image.
    fn image_info(&mut self, _image: Image) -> Result<MemoryInfo> {
        unsupported("images")
    }

    /// Copies `data` into a `region` of pixels.
    fn image_write(
        &mut self,
        _queue: Queue,
        _image: Image,
        _origin: [usize; 3],
        _region: [usize; 3],
        _data: &[u8],
    ) -> Result<()> {
        unsupported("images")
    }

    /// Copies a `region` of pixels to `data`, and blocks until the queue has done so.
    fn image_read(
        &mut self,
        _queue: Queue,
        _image: Image,
        _origin: [usize; 3],
        _region: [usize; 3],
        _data: &mut [u8],
    ) -> Result<()> {
        unsupported("images")
    }

    /// Copies a `region` of pixels between images of one format, or within one.
    fn image_copy(
        &mut self,
        _queue: Queue,
        _dst: Image,
        _dst_origin: [usize; 3],
        _src: Image,
        _src_origin: [usize; 3],
        _region: [usize; 3],
    ) -> Result<()> {
        unsupported("images")
    }

    /// Whether a copy across contexts, from one device's memory to another's, is one copy of the
    /// driver's. It always is where the driver has a [peer copy](Platform::peer_copy), with or
    /// without a link. Otherwise it is if there is a [`connection`](Self::connection).
    fn copies_direct(&mut self, _from: (Context, Device), _to: (Context, Device)) -> Result<bool> {
        unsupported("copies across contexts")
    }

    /// Copies `size` bytes from memory of one queue's context to memory of another's.
    ///
    /// `src_queue` reads the source and `dst_queue` writes the target, each in its turn among its
    /// own commands, so no event is needed between the contexts. Where they do not share a native
    /// context and the driver has no peer copy, the call blocks until the source has been read.
    ///
    /// ```
    /// # use drygpu_spec as drygpu;
    /// use drygpu::{Adapter, Ptr, Queue, Result};
    ///
    /// /// Each end is a queue and memory of its context.
    /// fn hand_over(gpu: &mut dyn Adapter, from: (Queue, Ptr), to: (Queue, Ptr)) -> Result<[u8; 4]> {
    ///     let mut bytes = [0; 4];
    ///     gpu.usm_fill(from.0, from.1, &[7], 4)?;
    ///     gpu.usm_copy_across(to.0, to.1, from.0, from.1, 4)?;
    ///     gpu.usm_read(to.0, to.1, &mut bytes)?;
    ///     Ok(bytes)
    /// }
    /// ```
    fn usm_copy_across(
        &mut self,
        _dst_queue: Queue,
        _dst: Ptr,
        _src_queue: Queue,
        _src: Ptr,
        _size: usize,
    ) -> Result<()> {
        unsupported("copies across contexts")
    }

    /// As [`usm_copy_across`](Self::usm_copy_across), between buffers. Each is used on its own queue's device.
    fn buffer_copy_across(
        &mut self,
        _dst_queue: Queue,
        _dst: Buffer,
        _dst_offset: usize,
        _src_queue: Queue,
        _src: Buffer,
        _src_offset: usize,
        _size: usize,
    ) -> Result<()> {
        unsupported("copies across contexts")
    }

    /// As [`buffer_copy_across`](Self::buffer_copy_across), for a `region` of pixels of images of one format.
    fn image_copy_across(
        &mut self,
        _dst_queue: Queue,
        _dst: Image,
        _dst_origin: [usize; 3],
        _src_queue: Queue,
        _src: Image,
        _src_origin: [usize; 3],
        _region: [usize; 3],
    ) -> Result<()> {
        unsupported("copies across contexts")
    }

    /// Runs a kernel over `items` work items. Every adapter has the [built-in](builtin_kernel) ones.
    fn kernel_launch(&mut self, queue: Queue, name: &str, items: usize, args: &[Arg]) -> Result<()>;

    /// Whether [`module_load`](Self::module_load) takes PTX.
    fn loads_ptx(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Whether it takes SPIR-V. An adapter that takes neither can leave out the methods for modules.
    fn loads_spirv(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Loads the caller's own kernels. Each device of the context gets its own copy of the module's variables.
    fn module_load(&mut self, _context: Context, _code: DeviceCode<'_>) -> Result<Module> {
        unsupported("modules")
    }

    /// Ends the handle. Launches already queued keep the module alive.
    fn module_release(&mut self, _module: Module) -> Result<()> {
        unsupported("modules")
    }

    /// Runs the kernel `name` of a module. Each argument has the size of its parameter, and none is a buffer.
    fn module_launch(&mut self, _queue: Queue, _module: Module, _name: &str, _grid: Grid, _args: &[Arg]) -> Result<()> {
        unsupported("modules")
    }
}

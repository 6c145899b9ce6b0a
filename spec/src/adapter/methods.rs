//! The methods of `Adapter` as a list, for implementations that treat them all alike.

/// Calls the macro `$each` with any further tokens and then `name(param: Type, ...) -> Output;`
/// for each method. The types must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! adapter_methods {
    ($each:path $(, $($first:tt)*)?) => {
        $each! {
            $($($first)*)?
            platform() -> Platform;
            statistics() -> Statistics;
            devices() -> Vec<Device>;
            sub_devices(device: Device) -> Vec<Device>;
            device_info(device: Device) -> DeviceInfo;
            cuda_attributes(device: Device) -> std::collections::BTreeMap<u32, i32>;
            peer_info(device: Device, peer: Device) -> PeerInfo;
            peer_speed(device: Device, peer: Device) -> f64;
            peer_enable(device: Device, peer: Device) -> ();
            peer_disable(device: Device, peer: Device) -> ();

            context_create(devices: &[Device], flags: ContextFlags) -> Context;
            context_retain(context: Context) -> ();
            context_release(context: Context) -> ();
            context_info(context: Context) -> ContextInfo;
            connection(from: (Context, Device), to: (Context, Device)) -> Connection;

            queue_create(context: Context, device: Device, flags: QueueFlags) -> Queue;
            queue_release(queue: Queue) -> ();
            queue_info(queue: Queue) -> QueueInfo;
            queue_finish(queue: Queue) -> ();
            queue_wait(queue: Queue, events: &[Event]) -> ();
            event_record(queue: Queue) -> Event;
            event_wait(events: &[Event]) -> ();
            event_complete(event: Event) -> bool;
            event_release(event: Event) -> ();
            host_event_create(context: Context) -> Event;
            host_event_signal(event: Event) -> ();

            usm_host_alloc(context: Context, size: usize, align: usize) -> Ptr;
            usm_device_alloc(context: Context, device: Device, size: usize, align: usize) -> Ptr;
            usm_shared_alloc(context: Context, device: Device, size: usize, align: usize) -> Ptr;
            usm_free(context: Context, ptr: Ptr) -> ();
            pointer_info(context: Context, ptr: Ptr) -> PointerInfo;
            register_host_memory(context: Context, pages: &HostPages, flags: RegisterFlags) -> ();
            unregister_host_memory(context: Context, ptr: Ptr) -> ();
            usm_copy(queue: Queue, dst: Ptr, src: Ptr, size: usize) -> ();
            usm_copy_2d(queue: Queue, dst: Ptr, dst_pitch: usize, src: Ptr, src_pitch: usize, width: usize, height: usize) -> ();
            usm_fill(queue: Queue, dst: Ptr, pattern: &[u8], size: usize) -> ();
            usm_fill_2d(queue: Queue, dst: Ptr, pitch: usize, pattern: &[u8], width: usize, height: usize) -> ();
            usm_write(queue: Queue, dst: Ptr, data: &[u8]) -> ();
            usm_read(queue: Queue, src: Ptr, data: &mut [u8]) -> ();
            host_write(dst: Ptr, data: &[u8]) -> ();
            host_read(src: Ptr, data: &mut [u8]) -> ();

            buffer_create(context: Context, flags: MemoryFlags, size: usize, data: Option<&[u8]>) -> Buffer;
            buffer_partition(buffer: Buffer, flags: MemoryFlags, offset: usize, size: usize) -> Buffer;
            buffer_release(buffer: Buffer) -> ();
            buffer_info(buffer: Buffer) -> MemoryInfo;
            buffer_write(queue: Queue, buffer: Buffer, offset: usize, data: &[u8]) -> ();
            buffer_read(queue: Queue, buffer: Buffer, offset: usize, data: &mut [u8]) -> ();
            buffer_copy(queue: Queue, dst: Buffer, dst_offset: usize, src: Buffer, src_offset: usize, size: usize) -> ();
            buffer_fill(queue: Queue, buffer: Buffer, offset: usize, pattern: &[u8], size: usize) -> ();
            buffer_write_rect(queue: Queue, buffer: Buffer, rect: Rect, data: &[u8], data_rect: Rect, region: [usize; 3]) -> ();
            buffer_read_rect(queue: Queue, buffer: Buffer, rect: Rect, data: &mut [u8], data_rect: Rect, region: [usize; 3]) -> ();
            buffer_copy_rect(queue: Queue, dst: Buffer, dst_rect: Rect, src: Buffer, src_rect: Rect, region: [usize; 3]) -> ();
            buffer_map(queue: Queue, buffer: Buffer, flags: MapFlags, offset: usize, size: usize) -> Ptr;
            buffer_unmap(queue: Queue, buffer: Buffer, ptr: Ptr) -> ();

            image_create(context: Context, flags: MemoryFlags, format: ImageFormat, shape: ImageShape, data: Option<&[u8]>) -> Image;
            image_release(image: Image) -> ();
            image_info(image: Image) -> MemoryInfo;
            image_write(queue: Queue, image: Image, origin: [usize; 3], region: [usize; 3], data: &[u8]) -> ();
            image_read(queue: Queue, image: Image, origin: [usize; 3], region: [usize; 3], data: &mut [u8]) -> ();
            image_copy(queue: Queue, dst: Image, dst_origin: [usize; 3], src: Image, src_origin: [usize; 3], region: [usize; 3]) -> ();

            copies_direct(from: (Context, Device), to: (Context, Device)) -> bool;
            usm_copy_across(dst_queue: Queue, dst: Ptr, src_queue: Queue, src: Ptr, size: usize) -> ();
            buffer_copy_across(dst_queue: Queue, dst: Buffer, dst_offset: usize, src_queue: Queue, src: Buffer, src_offset: usize, size: usize) -> ();
            image_copy_across(dst_queue: Queue, dst: Image, dst_origin: [usize; 3], src_queue: Queue, src: Image, src_origin: [usize; 3], region: [usize; 3]) -> ();

            kernel_launch(queue: Queue, name: &str, items: usize, args: &[Arg]) -> ();
            loads_ptx() -> bool;
            loads_spirv() -> bool;
            module_load(context: Context, code: DeviceCode<'_>) -> Module;
            module_release(module: Module) -> ();
            module_launch(queue: Queue, module: Module, name: &str, grid: Grid, args: &[Arg]) -> ();
        }
    };
}

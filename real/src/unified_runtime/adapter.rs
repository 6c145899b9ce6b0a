//! Each method of the contract as its counterpart in the runtime.

use std::ptr::{self, null, null_mut};

use drygpu_abi::unified_runtime::*;
use drygpu_spec::*;

use super::convert::*;
use super::memory::{holds_box, usm_desc};
use super::{UrAdapter, no_counterpart};

impl Adapter for UrAdapter {
    fn platform(&mut self) -> Result<Platform> {
        self.describe_platform()
    }

    fn statistics(&mut self) -> Result<Statistics> {
        Err(no_counterpart("transfer counts"))
    }

    fn devices(&mut self) -> Result<Vec<Device>> {
        self.devices_of(self.platform)
    }

    fn sub_devices(&mut self, device: Device) -> Result<Vec<Device>> {
        self.partition(device)
    }

    fn device_info(&mut self, device: Device) -> Result<DeviceInfo> {
        self.describe_device(device)
    }

    fn peer_info(&mut self, device: Device, peer: Device) -> Result<PeerInfo> {
        self.describe_peer(device, peer)
    }

    fn peer_speed(&mut self, _: Device, _: Device) -> Result<f64> {
        Err(no_counterpart("link speeds"))
    }

    fn peer_enable(&mut self, device: Device, peer: Device) -> Result<()> {
        ur!(self, platform.urUsmP2PEnablePeerAccessExp(device.ur(), peer.ur()))
    }

    fn peer_disable(&mut self, device: Device, peer: Device) -> Result<()> {
        ur!(self, platform.urUsmP2PDisablePeerAccessExp(device.ur(), peer.ur()))
    }

    fn context_create(&mut self, devices: &[Device], flags: ContextFlags) -> Result<Context> {
        let (stype, devices, mut context) = (UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES, list(devices), Default::default());
        let properties = ur_context_properties_t { stype, pNext: null_mut(), flags: flags.bits() };
        ur!(self, platform.urContextCreate(devices.len() as u32, devices.as_ptr(), &properties, &mut context))?;
        Ok(Context::from_ur(context))
    }

    fn context_retain(&mut self, context: Context) -> Result<()> {
        ur!(self, platform.urContextRetain(context.ur()))
    }

    fn context_release(&mut self, context: Context) -> Result<()> {
        ur!(self, platform.urContextRelease(context.ur()))
    }

    fn context_info(&mut self, context: Context) -> Result<ContextInfo> {
        self.describe_context(context)
    }

    fn connection(&mut self, from: (Context, Device), to: (Context, Device)) -> Result<Connection> {
        self.infer_connection(from, to)
    }

    fn queue_create(&mut self, context: Context, device: Device, flags: QueueFlags) -> Result<Queue> {
        let (stype, mut queue) = (UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, Default::default());
        let properties = ur_queue_properties_t { stype, pNext: null_mut(), flags: queue_flags(flags) };
        ur!(self, queue.urQueueCreate(context.ur(), device.ur(), &properties, &mut queue))?;
        Ok(Queue::from_ur(queue))
    }

    fn queue_release(&mut self, queue: Queue) -> Result<()> {
        // Its commands may outlive it, and another queue may get its handle.
        self.kept_for_good.extend(self.in_flight.remove(&queue).into_iter().flatten());
        ur!(self, queue.urQueueRelease(queue.ur()))
    }

    fn queue_info(&mut self, queue: Queue) -> Result<QueueInfo> {
        let (queue, mut about) = (queue.ur(), QueueInfo::default());
        let context = info!(self, queue.urQueueGetInfo(queue, UR_QUEUE_INFO_CONTEXT) -> ur_context_handle_t)?;
        let device = info!(self, queue.urQueueGetInfo(queue, UR_QUEUE_INFO_DEVICE) -> ur_device_handle_t)?;
        (about.context, about.device) = (unless_null(context), unless_null(device));
        Ok(about)
    }

    fn queue_finish(&mut self, queue: Queue) -> Result<()> {
        ur!(self, queue.urQueueFinish(queue.ur()))?;
        self.in_flight.remove(&queue);
        Ok(())
    }

    fn queue_wait(&mut self, queue: Queue, events: &[Event]) -> Result<()> {
        let events = list(events);
        let first = events.first().map_or(null(), |_| events.as_ptr());
        ur!(self, queue.urEnqueueEventsWait(queue.ur(), events.len() as u32, first, null_mut()))
    }

    fn event_record(&mut self, queue: Queue) -> Result<Event> {
        let mut event = Default::default();
        ur!(self, queue.urEnqueueEventsWait(queue.ur(), 0, null(), &mut event))?;
        // Another queue may wait only for a command that has been submitted.
        ur!(self, queue.urQueueFlush(queue.ur()))?;
        Ok(Event::from_ur(event))
    }

    fn event_wait(&mut self, events: &[Event]) -> Result<()> {
        let events = list(events);
        ur!(self, queue.urEventWait(events.len() as u32, events.as_ptr()))
    }

    fn event_complete(&mut self, event: Event) -> Result<bool> {
        let what = UR_EVENT_INFO_COMMAND_EXECUTION_STATUS;
        Ok(info!(self, queue.urEventGetInfo(event.ur(), what) -> ur_event_status_t)? == UR_EVENT_STATUS_COMPLETE)
    }

    fn event_release(&mut self, event: Event) -> Result<()> {
        ur!(self, queue.urEventRelease(event.ur()))
    }

    fn host_event_create(&mut self, _: Context) -> Result<Event> {
        Err(no_counterpart("host events"))
    }

    fn host_event_signal(&mut self, _: Event) -> Result<()> {
        Err(no_counterpart("host events"))
    }

    fn usm_host_alloc(&mut self, context: Context, size: usize, align: usize) -> Result<Ptr> {
        let (about, pool, mut ptr) = (usm_desc(align)?, Default::default(), null_mut());
        ur!(self, usm.urUSMHostAlloc(context.ur(), &about, pool, size, &mut ptr)).map(|()| Ptr::from_ur(ptr))
    }

    fn usm_device_alloc(&mut self, context: Context, device: Device, size: usize, align: usize) -> Result<Ptr> {
        let (about, pool, mut ptr) = (usm_desc(align)?, Default::default(), null_mut());
        ur!(self, usm.urUSMDeviceAlloc(context.ur(), device.ur(), &about, pool, size, &mut ptr))?;
        Ok(Ptr::from_ur(ptr))
    }

    fn usm_shared_alloc(&mut self, context: Context, device: Device, size: usize, align: usize) -> Result<Ptr> {
        let (about, pool, mut ptr) = (usm_desc(align)?, Default::default(), null_mut());
        ur!(self, usm.urUSMSharedAlloc(context.ur(), device.ur(), &about, pool, size, &mut ptr))?;
        Ok(Ptr::from_ur(ptr))
    }

    fn usm_free(&mut self, context: Context, ptr: Ptr) -> Result<()> {
        ur!(self, usm.urUSMFree(context.ur(), ptr.ur()))
    }

    fn pointer_info(&mut self, context: Context, ptr: Ptr) -> Result<PointerInfo> {
        self.describe_pointer(context, ptr)
    }

    fn usm_copy(&mut self, queue: Queue, dst: Ptr, src: Ptr, size: usize) -> Result<()> {
        enqueue!(self, usm.urEnqueueUSMMemcpy(queue.ur(), false, dst.ur(), src.ur(), size))
    }

    fn usm_copy_2d(
        &mut self,
        queue: Queue,
        dst: Ptr,
        dst_pitch: usize,
        src: Ptr,
        src_pitch: usize,
        width: usize,
        height: usize,
    ) -> Result<()> {
        let (queue, dst, src) = (queue.ur(), dst.ur(), src.ur());
        enqueue!(self, usm.urEnqueueUSMMemcpy2D(queue, false, dst, dst_pitch, src, src_pitch, width, height))
    }

    fn usm_fill(&mut self, queue: Queue, dst: Ptr, pattern: &[u8], size: usize) -> Result<()> {
        let kept = self.keep(queue, pattern);
        enqueue!(self, usm.urEnqueueUSMFill(queue.ur(), dst.ur(), pattern.len(), kept, size))
    }

    fn usm_fill_2d(
        &mut self,
        queue: Queue,
        dst: Ptr,
        pitch: usize,
        pattern: &[u8],
        width: usize,
        height: usize,
    ) -> Result<()> {
        let kept = self.keep(queue, pattern);
        enqueue!(self, usm.urEnqueueUSMFill2D(queue.ur(), dst.ur(), pitch, pattern.len(), kept, width, height))
    }

    fn usm_write(&mut self, queue: Queue, dst: Ptr, data: &[u8]) -> Result<()> {
        let kept = self.keep(queue, data);
        enqueue!(self, usm.urEnqueueUSMMemcpy(queue.ur(), false, dst.ur(), kept, data.len()))
    }

    fn usm_read(&mut self, queue: Queue, src: Ptr, data: &mut [u8]) -> Result<()> {
        enqueue!(self, usm.urEnqueueUSMMemcpy(queue.ur(), true, data.as_mut_ptr().cast(), src.ur(), data.len()))
    }

    fn host_write(&mut self, dst: Ptr, data: &[u8]) -> Result<()> {
        // SAFETY: whoever opened the adapter vouches for the range.
        unsafe { ptr::copy(data.as_ptr(), dst.ur().cast(), data.len()) };
        Ok(())
    }

    fn host_read(&mut self, src: Ptr, data: &mut [u8]) -> Result<()> {
        // SAFETY: as above.
        unsafe { ptr::copy(src.ur().cast(), data.as_mut_ptr(), data.len()) };
        Ok(())
    }

    fn register_host_memory(&mut self, context: Context, pages: &HostPages, flags: RegisterFlags) -> Result<()> {
        let (stype, flags) = (UR_STRUCTURE_TYPE_EXP_USM_HOST_ALLOC_REGISTER_PROPERTIES, register_flags(flags));
        let properties = ur_exp_usm_host_alloc_register_properties_t { stype, pNext: null_mut(), flags };
        ur!(self, register.urUSMHostAllocRegisterExp(context.ur(), pages.ptr().ur(), pages.size(), &properties))?;
        self.registered.insert(pages.ptr(), pages.clone());
        Ok(())
    }

    fn unregister_host_memory(&mut self, context: Context, ptr: Ptr) -> Result<()> {
        ur!(self, register.urUSMHostAllocUnregisterExp(context.ur(), ptr.ur()))?;
        self.registered.remove(&ptr);
        Ok(())
    }

    fn buffer_create(
        &mut self,
        context: Context,
        flags: MemoryFlags,
        size: usize,
        data: Option<&[u8]>,
    ) -> Result<Buffer> {
        self.new_buffer(context, flags, size, data)
    }

    fn buffer_partition(&mut self, buffer: Buffer, flags: MemoryFlags, origin: usize, size: usize) -> Result<Buffer> {
        let region = ur_buffer_region_t { stype: UR_STRUCTURE_TYPE_BUFFER_REGION, pNext: null(), origin, size };
        let (kind, mut part) = (UR_BUFFER_CREATE_TYPE_REGION, Default::default());
        ur!(self, memory.urMemBufferPartition(buffer.ur(), memory_flags(flags), kind, &region, &mut part))?;
        Ok(Buffer::from_ur(part))
    }

    fn buffer_release(&mut self, buffer: Buffer) -> Result<()> {
        ur!(self, memory.urMemRelease(buffer.ur()))
    }

    fn buffer_info(&mut self, buffer: Buffer) -> Result<MemoryInfo> {
        self.describe_memory(buffer.ur())
    }

    fn buffer_write(&mut self, queue: Queue, buffer: Buffer, offset: usize, data: &[u8]) -> Result<()> {
        let kept = self.keep(queue, data);
        enqueue!(self, memory.urEnqueueMemBufferWrite(queue.ur(), buffer.ur(), false, offset, data.len(), kept))
    }

    fn buffer_read(&mut self, queue: Queue, buffer: Buffer, offset: usize, data: &mut [u8]) -> Result<()> {
        let (size, dst) = (data.len(), data.as_mut_ptr().cast());
        enqueue!(self, memory.urEnqueueMemBufferRead(queue.ur(), buffer.ur(), true, offset, size, dst))
    }

    fn buffer_copy(
        &mut self,
        queue: Queue,
        dst: Buffer,
        dst_offset: usize,
        src: Buffer,
        src_offset: usize,
        size: usize,
    ) -> Result<()> {
        enqueue!(self, memory.urEnqueueMemBufferCopy(queue.ur(), src.ur(), dst.ur(), src_offset, dst_offset, size))
    }

    fn buffer_fill(&mut self, queue: Queue, buffer: Buffer, offset: usize, pattern: &[u8], size: usize) -> Result<()> {
        let kept = self.keep(queue, pattern);
        enqueue!(self, memory.urEnqueueMemBufferFill(queue.ur(), buffer.ur(), kept, pattern.len(), offset, size))
    }

    fn buffer_write_rect(
        &mut self,
        queue: Queue,
        buffer: Buffer,
        place: Rect,
        data: &[u8],
        host: Rect,
        region: [usize; 3],
    ) -> Result<()> {
        holds_box(data, host, region)?;
        let kept = self.keep(queue, data);
        enqueue! { self, memory.urEnqueueMemBufferWriteRect(
            queue.ur(), buffer.ur(), false, offset(place.origin), offset(host.origin), extent(region),
            place.row_pitch, place.slice_pitch, host.row_pitch, host.slice_pitch, kept,
        ) }
    }

    fn buffer_read_rect(
        &mut self,
        queue: Queue,
        buffer: Buffer,
        place: Rect,
        data: &mut [u8],
        host: Rect,
        region: [usize; 3],
    ) -> Result<()> {
        holds_box(data, host, region)?;
        enqueue! { self, memory.urEnqueueMemBufferReadRect(
            queue.ur(), buffer.ur(), true, offset(place.origin), offset(host.origin), extent(region),
            place.row_pitch, place.slice_pitch, host.row_pitch, host.slice_pitch, data.as_mut_ptr().cast(),
        ) }
    }

    fn buffer_copy_rect(
        &mut self,
        queue: Queue,
        dst: Buffer,
        to: Rect,
        src: Buffer,
        from: Rect,
        region: [usize; 3],
    ) -> Result<()> {
        enqueue! { self, memory.urEnqueueMemBufferCopyRect(
            queue.ur(), src.ur(), dst.ur(), offset(from.origin), offset(to.origin), extent(region),
            from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch,
        ) }
    }

    fn buffer_map(&mut self, queue: Queue, buffer: Buffer, flags: MapFlags, offset: usize, size: usize) -> Result<Ptr> {
        let (queue, buffer, flags, mut ptr) = (queue.ur(), buffer.ur(), map_flags(flags), null_mut());
        ur!(
            self,
            memory.urEnqueueMemBufferMap(queue, buffer, true, flags, offset, size, 0, null(), null_mut(), &mut ptr)
        )?;
        Ok(Ptr::from_ur(ptr))
    }

    fn buffer_unmap(&mut self, queue: Queue, buffer: Buffer, ptr: Ptr) -> Result<()> {
        enqueue!(self, memory.urEnqueueMemUnmap(queue.ur(), buffer.ur(), ptr.ur()))
    }

    fn image_create(
        &mut self,
        context: Context,
        flags: MemoryFlags,
        format: ImageFormat,
        shape: ImageShape,
        data: Option<&[u8]>,
    ) -> Result<Image> {
        self.new_image(context, flags, format, shape, data)
    }

    fn image_release(&mut self, image: Image) -> Result<()> {
        ur!(self, memory.urMemRelease(image.ur()))
    }

    fn image_info(&mut self, image: Image) -> Result<MemoryInfo> {
        self.describe_memory(image.ur())
    }

    fn image_write(
        &mut self,
        queue: Queue,
        image: Image,
        at: [usize; 3],
        region: [usize; 3],
        data: &[u8],
    ) -> Result<()> {
        self.holds_pixels(data, image, region)?;
        let (kept, at, region) = (self.keep(queue, data), offset(at), extent(region));
        enqueue!(self, memory.urEnqueueMemImageWrite(queue.ur(), image.ur(), false, at, region, 0, 0, kept))
    }

    fn image_read(
        &mut self,
        queue: Queue,
        image: Image,
        at: [usize; 3],
        region: [usize; 3],
        data: &mut [u8],
    ) -> Result<()> {
        self.holds_pixels(data, image, region)?;
        let (dst, at, region) = (data.as_mut_ptr().cast(), offset(at), extent(region));
        enqueue!(self, memory.urEnqueueMemImageRead(queue.ur(), image.ur(), true, at, region, 0, 0, dst))
    }

    fn image_copy(
        &mut self,
        queue: Queue,
        dst: Image,
        to: [usize; 3],
        src: Image,
        from: [usize; 3],
        region: [usize; 3],
    ) -> Result<()> {
        let (from, to, region) = (offset(from), offset(to), extent(region));
        enqueue!(self, memory.urEnqueueMemImageCopy(queue.ur(), src.ur(), dst.ur(), from, to, region))
    }

    fn kernel_launch(&mut self, queue: Queue, name: &str, items: usize, args: &[Arg]) -> Result<()> {
        self.launch(queue, name, items, args)
    }
}

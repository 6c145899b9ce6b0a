//! Owns Level Zero allocations, mappings of system memory, and images.
//!
//! Each is made on a root device: what is made on a sub-device is for that sub-device alone, while
//! the contract shares memory among all parts of a GPU.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use drygpu_abi::level_zero::*;
use drygpu_spec::{HostPages, ImageFormat, ImageShape, Result};

use super::context::Context;
use super::driver::{call, status, tagged};
use super::topology::Gpu;
use crate::refusal::{refusal, require};

pub(super) struct Memory {
    context: Arc<Context>,
    pub(super) base: u64,
    mapped: Option<HostPages>,
}

fn host_desc() -> ze_host_mem_alloc_desc_t {
    tagged!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC)
}

/// Refuses a size that the GPU's allocations may not have.
fn device_desc(gpu: &Gpu, size: usize) -> Result<ze_device_mem_alloc_desc_t> {
    let most = gpu.max_allocation;
    require!(size as u64 <= most, OutOfDeviceMemory, "{size} bytes is more than the {most} of one allocation");
    Ok(tagged!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC))
}

impl Memory {
    fn new(context: &Arc<Context>, allocate: impl FnOnce(&mut *mut c_void) -> Result<()>) -> Result<Self> {
        let mut base = ptr::null_mut();
        allocate(&mut base)?;
        Ok(Self { context: context.clone(), base: base as u64, mapped: None })
    }

    pub(super) fn host(context: &Arc<Context>, size: usize, align: usize) -> Result<Self> {
        // SAFETY: the pointers are valid.
        Self::new(context, |base| unsafe {
            call!(context.api, memory.zeMemAllocHost(context.raw, &host_desc(), size, align, base))
        })
    }

    pub(super) fn device(context: &Arc<Context>, gpu: &Gpu, size: usize, align: usize) -> Result<Self> {
        let (api, desc) = (&context.api, device_desc(gpu, size)?);
        // SAFETY: the context sees the device, and the pointers are valid.
        let memory = gpu.health.watch(Self::new(context, |base| unsafe {
            call!(api, memory.zeMemAllocDevice(context.raw, &desc, size, align, gpu.raw, base))
        }))?;
        // A driver may back it lazily, and would then run out of memory in some later command.
        let base = memory.base as *mut c_void;
        // SAFETY: the range is the new allocation.
        let result = unsafe { call!(api, context.zeContextMakeMemoryResident(context.raw, gpu.raw, base, size)) };
        gpu.health.watch(result).map(|()| memory)
    }

    pub(super) fn shared(context: &Arc<Context>, gpu: &Gpu, size: usize, align: usize) -> Result<Self> {
        let (api, desc) = (&context.api, device_desc(gpu, size)?);
        // SAFETY: the context sees the device, and the pointers are valid.
        gpu.health.watch(Self::new(context, |base| unsafe {
            call!(api, memory.zeMemAllocShared(context.raw, &desc, &host_desc(), size, align, gpu.raw, base))
        }))
    }

    pub(super) fn map(context: &Arc<Context>, pages: &HostPages, read_only: bool) -> Result<Self> {
        let (address, size) = (pages.ptr().raw(), pages.size());
        let system = tagged!(
            ze_external_memmap_sysmem_ext_desc_t,
            ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
            pSystemMemory: address as *mut c_void,
            size: size as u64,
        );
        let flags = if read_only { ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY } else { 0 };
        let desc = ze_host_mem_alloc_desc_t { pNext: ptr::from_ref(&system).cast(), flags, ..host_desc() };
        // SAFETY: the pages are whole and mapped, and the result keeps them so.
        let mut memory = Self::new(context, |base| unsafe {
            call!(context.api, memory.zeMemAllocHost(context.raw, &desc, size, 1, base))
        })?;
        memory.mapped = Some(pages.clone());
        require!(memory.base == address, UnsupportedFeature, "the driver did not map the pages at their own address");
        Ok(memory)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this value owns the memory, and no command uses it any more.
        let freed = unsafe { status!(self.context.api, memory.zeMemFree(self.context.raw, self.base as *mut c_void)) };
        if freed != ZE_RESULT_SUCCESS {
            // The pages have to outlive their mapping.
            std::mem::forget(self.mapped.take());
        }
    }
}

pub(super) struct Image {
    context: Arc<Context>,
    pub(super) raw: ze_image_handle_t,
    pixel_size: usize,
}

impl Image {
    pub(super) fn new(context: &Arc<Context>, gpu: &Gpu, format: ImageFormat, shape: ImageShape) -> Result<Self> {
        let (layout, channel) = match format {
            ImageFormat::Rgba8Uint => (ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT),
            ImageFormat::Rgba16Uint => (ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16, ZE_IMAGE_FORMAT_TYPE_UINT),
            ImageFormat::Rgba32Float => (ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, ZE_IMAGE_FORMAT_TYPE_FLOAT),
            _ => return Err(refusal!(UnsupportedFeature, "the Level Zero adapter has no {format:?}")),
        };
        let (kind, [width, height, depth]) = (shape.dimensions() - 1, shape.extent());
        let most = gpu.max_image_extent[kind] as usize;
        require!(width.max(height).max(depth) <= most, InvalidImageSize, "an extent of {shape:?} is above {most}");
        let desc = tagged!(
            ze_image_desc_t,
            ZE_STRUCTURE_TYPE_IMAGE_DESC,
            flags: ZE_IMAGE_FLAG_KERNEL_WRITE,
            r#type: [ZE_IMAGE_TYPE_1D, ZE_IMAGE_TYPE_2D, ZE_IMAGE_TYPE_3D][kind],
            format: ze_image_format_t {
                layout,
                r#type: channel,
                x: ZE_IMAGE_FORMAT_SWIZZLE_R,
                y: ZE_IMAGE_FORMAT_SWIZZLE_G,
                z: ZE_IMAGE_FORMAT_SWIZZLE_B,
                w: ZE_IMAGE_FORMAT_SWIZZLE_A,
            },
            width: width as u64,
            height: height as u32,
            depth: depth as u32,
        );
        let mut raw = Default::default();
        // SAFETY: the context sees the device, and the pointers are valid.
        gpu.health.watch(unsafe { call!(context.api, image.zeImageCreate(context.raw, gpu.raw, &desc, &mut raw)) })?;
        Ok(Self { context: context.clone(), raw, pixel_size: format.pixel_size() })
    }

    /// Takes a position and a size whose first numbers count bytes.
    pub(super) fn region(&self, origin: [usize; 3], size: [usize; 3]) -> ze_image_region_t {
        let pixels = |[x, y, z]: [usize; 3]| [x / self.pixel_size, y, z].map(|count| count as u32);
        let ([x, y, z], [width, height, depth]) = (pixels(origin), pixels(size));
        ze_image_region_t { originX: x, originY: y, originZ: z, width, height, depth }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: this value owns the image, and no command uses it any more.
        unsafe { status!(self.context.api, image.zeImageDestroy(self.raw)) };
    }
}

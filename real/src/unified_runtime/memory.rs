//! The calls about memory that take more than one line to express.

use std::ffi::c_void;
use std::ptr::null_mut;

use drygpu_abi::unified_runtime::*;
use drygpu_spec::{
    Buffer, Context, Image, ImageFormat, ImageShape, MemoryFlags, MemoryInfo, MemoryKind, PointerInfo, Ptr, Rect,
    Result,
};

use super::convert::{Handle, memory_flags, unless_null};
use super::{UrAdapter, no_counterpart};

/// The runtime takes host data by address alone, so it cannot be told of a slice of the wrong length.
fn expressible(length_fits: bool) -> Result<()> {
    if length_fits { Ok(()) } else { Err(no_counterpart("lengths of host data")) }
}

fn volume(region: [usize; 3], unit: usize) -> usize {
    region.into_iter().fold(unit, usize::saturating_mul)
}

/// Refuses a box that does not lie inside `data`. An empty one touches nothing.
pub(super) fn holds_box(data: &[u8], rect: Rect, region: [usize; 3]) -> Result<()> {
    let row = if rect.row_pitch == 0 { region[0] } else { rect.row_pitch };
    let slice = if rect.slice_pitch == 0 { row.saturating_mul(region[1]) } else { rect.slice_pitch };
    let step = |(axis, pitch): (usize, usize)| rect.origin[axis].saturating_add(region[axis] - 1).saturating_mul(pitch);
    let last = || [1, row, slice].into_iter().enumerate().map(step).fold(0, usize::saturating_add);
    expressible(region.contains(&0) || last() < data.len())
}

pub(super) fn usm_desc(align: usize) -> Result<ur_usm_desc_t> {
    let align = align.try_into().map_err(|_| no_counterpart("alignments of more than 32 bits"))?;
    Ok(ur_usm_desc_t { stype: UR_STRUCTURE_TYPE_USM_DESC, align, ..Default::default() })
}

impl UrAdapter {
    pub(super) fn describe_pointer(&self, context: Context, ptr: Ptr) -> Result<PointerInfo> {
        let (context, ptr, mut about) = (context.ur(), ptr.ur(), PointerInfo::default());
        about.kind = match info!(self, usm.urUSMGetMemAllocInfo(context, ptr, UR_USM_ALLOC_INFO_TYPE) -> u32)? {
            UR_USM_TYPE_HOST => MemoryKind::Host,
            UR_USM_TYPE_DEVICE => MemoryKind::Device,
            UR_USM_TYPE_SHARED => MemoryKind::Shared,
            _ => return Ok(about),
        };
        let base = info!(self, usm.urUSMGetMemAllocInfo(context, ptr, UR_USM_ALLOC_INFO_BASE_PTR) -> *mut c_void)?;
        about.base = unless_null(base);
        about.size = info!(self, usm.urUSMGetMemAllocInfo(context, ptr, UR_USM_ALLOC_INFO_SIZE) -> usize)?;
        // The runtime gives no device for host memory, but an error.
        if about.kind != MemoryKind::Host {
            let what = UR_USM_ALLOC_INFO_DEVICE;
            about.device =
                unless_null(info!(self, usm.urUSMGetMemAllocInfo(context, ptr, what) -> ur_device_handle_t)?);
        }
        Ok(about)
    }

    /// The runtime does not count allocations, and the runner passes over steps that ask for them.
    pub(super) fn describe_memory(&self, memory: ur_mem_handle_t) -> Result<MemoryInfo> {
        let mut about = MemoryInfo::default();
        about.size = info!(self, memory.urMemGetInfo(memory, UR_MEM_INFO_SIZE) -> usize)?;
        Ok(about)
    }

    fn keep_initial(&mut self, data: Option<&[u8]>, size: usize) -> Result<*mut c_void> {
        let Some(data) = data else { return Ok(null_mut()) };
        expressible(data.len() == size)?;
        Ok(self.kept_for_good.push_mut(data.to_vec()).as_mut_ptr().cast())
    }

    pub(super) fn new_buffer(
        &mut self,
        context: Context,
        flags: MemoryFlags,
        size: usize,
        data: Option<&[u8]>,
    ) -> Result<Buffer> {
        let (stype, mut buffer) = (UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, ur_mem_handle_t::default());
        let properties = ur_buffer_properties_t { stype, pNext: null_mut(), pHost: self.keep_initial(data, size)? };
        ur!(self, memory.urMemBufferCreate(context.ur(), memory_flags(flags), size, &properties, &mut buffer))?;
        Ok(Buffer::from_ur(buffer))
    }

    pub(super) fn new_image(
        &mut self,
        context: Context,
        mut flags: MemoryFlags,
        format: ImageFormat,
        shape: ImageShape,
        data: Option<&[u8]>,
    ) -> Result<Image> {
        let channels = match format {
            ImageFormat::Rgba8Uint => UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
            ImageFormat::Rgba16Uint => UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16,
            ImageFormat::Rgba32Float => UR_IMAGE_CHANNEL_TYPE_FLOAT,
            _ => return Err(no_counterpart("such image format")),
        };
        let layout = ur_image_format_t { channelOrder: UR_IMAGE_CHANNEL_ORDER_RGBA, channelType: channels };
        let [width, height, depth] = shape.extent();
        let about = ur_image_desc_t {
            stype: UR_STRUCTURE_TYPE_IMAGE_DESC,
            r#type: [UR_MEM_TYPE_IMAGE1D, UR_MEM_TYPE_IMAGE2D, UR_MEM_TYPE_IMAGE3D][shape.dimensions() - 1],
            width,
            height,
            depth,
            ..Default::default()
        };
        // In the contract no access flag means this one. The runtime does not say so.
        if !flags.intersects(MemoryFlags::READ_ONLY | MemoryFlags::WRITE_ONLY) {
            flags |= MemoryFlags::READ_WRITE;
        }
        let data = self.keep_initial(data, volume(shape.extent(), format.pixel_size()))?;
        let mut image = ur_mem_handle_t::default();
        ur!(self, memory.urMemImageCreate(context.ur(), memory_flags(flags), &layout, &about, data, &mut image))?;
        self.pixel_sizes.insert(Image::from_ur(image), format.pixel_size());
        Ok(Image::from_ur(image))
    }

    /// Refuses data that is not the size of `region`. An empty region or an unknown image is the runtime's to refuse.
    pub(super) fn holds_pixels(&self, data: &[u8], image: Image, region: [usize; 3]) -> Result<()> {
        let size = volume(region, self.pixel_sizes.get(&image).copied().unwrap_or(0));
        expressible(size == 0 || size == data.len())
    }
}

#[test]
fn a_box_may_reach_the_last_byte_and_no_further() {
    let rect = Rect { origin: [1, 1, 0], row_pitch: 4, slice_pitch: 0 };
    assert!(holds_box(&[0; 11], rect, [2, 2, 1]).is_ok());
    assert!(holds_box(&[0; 10], rect, [2, 2, 1]).is_err());
    assert!(holds_box(&[0; 11], Rect { row_pitch: usize::MAX, ..rect }, [2, 2, 1]).is_err());
}

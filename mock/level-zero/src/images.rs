//! Images: device memory that the program has no address of. Here their rows have no gaps.
#![allow(clippy::too_many_arguments)]
#![allow(unsafe_code)]

use drygpu_abi::level_zero::*;
use drygpu_kernel::ops::image;
use drygpu_kernel::ops::texture::{Channel, Texels};
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{AllocationId, Area, Kind, Machine, Operation, Place, Purpose, Request};
use drygpu_mock::validation::{Face, Outcome};

use crate::commands::{Slot, rows};
use crate::records::Properties;
use crate::spec::calls;
use crate::{LevelZero, Session};

/// A part of an image. Null is all of it.
type Part = In<ze_image_region_t>;
/// The origin and the extent of a part, in pixels.
type Pixels = ([u64; 3], [u64; 3]);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    pub context: u64,
    pub device: u64,
    pub allocation: AllocationId,
    /// In pixels.
    pub extent: [u64; 3],
    /// As it was described, which is what a copy between images takes for all of it.
    described: [u64; 3],
    /// The layout and the type of its channels.
    pub format: (u32, u32),
    swizzle: [u8; 4],
    pixel: u64,
}

impl Image {
    pub(crate) fn for_kernels(&self, machine: &Machine) -> image::Image {
        let ((count, bits), (extent, address)) =
            (channels(self.format.0), (self.extent, machine.memory[self.allocation].base));
        let kind = match self.format.1 {
            ZE_IMAGE_FORMAT_TYPE_FLOAT => Channel::Float,
            ZE_IMAGE_FORMAT_TYPE_SINT | ZE_IMAGE_FORMAT_TYPE_SNORM => Channel::Signed,
            _ => Channel::Unsigned,
        };
        let texels = Texels {
            address,
            extent,
            pitch: extent[0] * self.pixel,
            channel: (kind, bits as u8 / 8),
            channels: count as u8,
        };
        let is_normalized = matches!(self.format.1, ZE_IMAGE_FORMAT_TYPE_UNORM | ZE_IMAGE_FORMAT_TYPE_SNORM);
        image::Image { texels, is_normalized, swizzle: self.swizzle }
    }
}

/// The number of channels and the bits of each, or zeros for a packed or planar layout.
fn channels(layout: u32) -> (u64, u64) {
    match layout {
        ZE_IMAGE_FORMAT_LAYOUT_8 => (1, 8),
        ZE_IMAGE_FORMAT_LAYOUT_16 => (1, 16),
        ZE_IMAGE_FORMAT_LAYOUT_32 => (1, 32),
        ZE_IMAGE_FORMAT_LAYOUT_8_8 => (2, 8),
        ZE_IMAGE_FORMAT_LAYOUT_16_16 => (2, 16),
        ZE_IMAGE_FORMAT_LAYOUT_32_32 => (2, 32),
        ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 => (4, 8),
        ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 => (4, 16),
        ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 => (4, 32),
        _ => (0, 0),
    }
}

/// `ZE_IMAGE_FORMAT_SWIZZLE_D`.
const SWIZZLE_DEPTH: u32 = 7;

fn create(ze: &mut Session<'_>, context: u64, device: u64, desc: In<ze_image_desc_t>, out: Out<u64>) -> Outcome {
    let (it, given) = (desc.get().unwrap_or_default(), desc.given() && out.given());
    let (format, (count, bits)) = ((it.format.layout, it.format.r#type), channels(it.format.layout));
    ze.admit(calls::zeImageCreate(
        context,
        device,
        given,
        it.flags,
        it.r#type,
        format.0,
        format.1,
        bits,
        it.width,
        it.height,
        it.depth,
        it.miplevels,
    ))?;
    let height = if it.r#type == ZE_IMAGE_TYPE_1D { 1 } else { it.height };
    let depth = if it.r#type == ZE_IMAGE_TYPE_3D { it.depth } else { 1 };
    let (extent, pixel) = ([it.width, height.into(), depth.into()], count * bits / 8);
    let described = [it.width, it.height.into(), it.depth.into()];
    let size = extent.into_iter().fold(pixel, u64::saturating_mul);
    let request = Request::new(Kind::Device, Some(ze.devices.need(device)?.gpu), size);
    let label = Some(ze.images.label(ze.images.next_handle()));
    let allocation = ze.machine.allocate(Request { owner: context, purpose: Purpose::Variable, label, ..request })?;
    // Intel's driver reads the depth channel as red.
    let channel = |which: u32| if which == SWIZZLE_DEPTH { 0 } else { which.min(u8::MAX.into()) as u8 };
    let swizzle = [it.format.x, it.format.y, it.format.z, it.format.w].map(channel);
    ze.create(
        out,
        |ze| &mut ze.images,
        Image { context, device, allocation, extent, described, format, swizzle, pixel },
    )
    .map(drop)
}

fn destroy(ze: &mut Session<'_>, image: u64) -> Outcome {
    ze.admit(calls::zeImageDestroy(image))?;
    ze.note_late_destruction(image);
    let LevelZero { images, machine, .. } = &mut **ze;
    machine.free(images.remove(image, machine.journal.call)?.allocation);
    Ok(())
}

/// Intel's driver gives every image the id 0.
fn get_allocation(
    ze: &mut Session<'_>,
    context: u64,
    image: u64,
    out: Properties<ze_image_allocation_ext_properties_t>,
) -> Outcome {
    ze.admit(calls::zeImageGetAllocPropertiesExt(context, image, out.given()))?;
    out.fill(Default::default());
    Ok(())
}

fn get_layout(ze: &mut Session<'_>, image: u64, out: Properties<ze_image_memory_properties_exp_t>) -> Outcome {
    ze.admit(calls::zeImageGetMemoryPropertiesExp(image, out.given()))?;
    let Image { extent: [width, height, depth], pixel, .. } = *ze.images.need(image)?;
    let (row, slice) = (width * pixel, width * pixel * height);
    out.fill(ze_image_memory_properties_exp_t {
        size: slice * depth,
        rowPitch: row,
        slicePitch: slice,
        ..Default::default()
    });
    Ok(())
}

fn make_resident(ze: &mut Session<'_>, context: u64, device: u64, image: u64) -> Outcome {
    ze.admit(calls::zeContextMakeImageResident(context, device, image)).map(drop)
}

fn evict(ze: &mut Session<'_>, context: u64, device: u64, image: u64) -> Outcome {
    ze.admit(calls::zeContextEvictImage(context, device, image)).map(drop)
}

fn pixels(ze: &LevelZero, image: u64, part: Option<ze_image_region_t>) -> Pixels {
    match part {
        Some(it) => {
            ([it.originX, it.originY, it.originZ].map(u64::from), [it.width, it.height, it.depth].map(u64::from))
        }
        None => ([0; 3], ze.images.get(image).map_or([0; 3], |image| image.extent)),
    }
}

/// The same for a copy between images. Intel's driver copies nothing of one that was described with a side of zero.
fn described(ze: &LevelZero, image: u64, part: Option<ze_image_region_t>) -> Pixels {
    let (origin, extent) = pixels(ze, image, part);
    let is_empty = part.is_none() && ze.images.get(image).is_some_and(|it| it.described.contains(&0));
    (origin, if is_empty { [extent[0], extent[1], 0] } else { extent })
}

/// Validates and finds a part of an image.
fn region(ze: &mut LevelZero, image: u64, ([x, y, z], [width, height, depth]): Pixels) -> Outcome<Place> {
    ze.admit(calls::image_region(image, x, y, z, width, height, depth))?;
    let Image { extent, pixel, .. } = *ze.images.need(image)?;
    let row = extent[0] * pixel;
    Ok(Place::Image(image, Area::cuboid([x * pixel, y, z], [width * pixel, height, depth], row, row * extent[1])))
}

/// Copies between a part of an image and memory that has these row and slice pitches.
///
/// # Safety
///
/// As for [`LevelZero::place`].
unsafe fn transfer(
    ze: &mut Session<'_>,
    slot: &Slot,
    image: u64,
    part: Part,
    address: u64,
    pitches: [u32; 2],
    to_memory: bool,
) -> Outcome {
    let part = pixels(ze, image, part.get());
    let inside = region(ze, image, part)?;
    let area = Area::cuboid([0; 3], inside.area().extent, pitches[0].into(), pitches[1].into());
    // SAFETY: as this function requires.
    let outside = unsafe { rows(ze, slot.list, address, area, to_memory) }?;
    let (dst, src) = if to_memory { (outside, inside) } else { (inside, outside) };
    slot.append(ze, Operation::Copy { dst, src })
}

fn upload(
    ze: &mut Session<'_>,
    list: u64,
    image: u64,
    src: u64,
    part: Part,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendImageCopyFromMemory(list, image, src, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { transfer(ze, &slot, image, part, src, [0; 2], false) }
}

fn upload_pitched(
    ze: &mut Session<'_>,
    list: u64,
    image: u64,
    src: u64,
    part: Part,
    pitch: u32,
    slice_pitch: u32,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendImageCopyFromMemoryExt(list, image, src, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { transfer(ze, &slot, image, part, src, [pitch, slice_pitch], false) }
}

fn download(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    image: u64,
    part: Part,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendImageCopyToMemory(list, image, dst, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { transfer(ze, &slot, image, part, dst, [0; 2], true) }
}

fn download_pitched(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    image: u64,
    part: Part,
    pitch: u32,
    slice_pitch: u32,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendImageCopyToMemoryExt(list, image, dst, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { transfer(ze, &slot, image, part, dst, [pitch, slice_pitch], true) }
}

fn copy_part(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    src: u64,
    dst_part: Part,
    src_part: Part,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    let (to, from) = (described(ze, dst, dst_part.get()), described(ze, src, src_part.get()));
    ze.admit(calls::zeCommandListAppendImageCopyRegion(list, dst, src, to.1 == from.1, signal, slot.waits()))?;
    let (src, dst) = (region(ze, src, from)?, region(ze, dst, to)?);
    slot.append(ze, Operation::Copy { dst, src })
}

fn copy_whole(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    src: u64,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    let (to, from) = (described(ze, dst, None), described(ze, src, None));
    ze.admit(calls::zeCommandListAppendImageCopy(list, dst, src, to == from, signal, slot.waits()))?;
    let (src, dst) = (region(ze, src, from)?, region(ze, dst, to)?);
    slot.append(ze, Operation::Copy { dst, src })
}

entries! {
    zeImageCreate => create,
    zeImageDestroy => destroy,
    zeImageGetAllocPropertiesExt => get_allocation,
    zeImageGetMemoryPropertiesExp => get_layout,
    zeContextMakeImageResident => make_resident,
    zeContextEvictImage => evict,
    zeCommandListAppendImageCopyFromMemory => upload,
    zeCommandListAppendImageCopyFromMemoryExt => upload_pitched,
    zeCommandListAppendImageCopyToMemory => download,
    zeCommandListAppendImageCopyToMemoryExt => download_pitched,
    zeCommandListAppendImageCopyRegion => copy_part,
    zeCommandListAppendImageCopy => copy_whole,
}

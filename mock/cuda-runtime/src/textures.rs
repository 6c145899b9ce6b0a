//! Arrays, and texture and surface objects.

use drygpu_abi::cuda::*;

use crate::call::{Call, Status, load, output, require, store};
use crate::errors::{INVALID_CHANNELS, INVALID_FILTER, INVALID_NORMALIZATION};
use crate::memory::{ByValue, Copy3D, End};

/// The driver's formats, with the `cudaChannelFormatKind` and the bits of their channels.
const FORMATS: [(CUarray_format, i32, i32); 8] = [
    (CU_AD_FORMAT_SIGNED_INT8, 0, 8),
    (CU_AD_FORMAT_SIGNED_INT16, 0, 16),
    (CU_AD_FORMAT_SIGNED_INT32, 0, 32),
    (CU_AD_FORMAT_UNSIGNED_INT8, 1, 8),
    (CU_AD_FORMAT_UNSIGNED_INT16, 1, 16),
    (CU_AD_FORMAT_UNSIGNED_INT32, 1, 32),
    (CU_AD_FORMAT_HALF, FLOAT, 16),
    (CU_AD_FORMAT_FLOAT, FLOAT, 32),
];
const FLOAT: i32 = 2;
/// `cudaChannelFormatKindNone`. The kinds after it are packed or compressed.
const NONE: i32 = 3;

/// `cudaChannelFormatDesc`.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Channels {
    bits: [i32; 4],
    kind: i32,
}

/// `cudaResourceDesc`. An array is where the address is.
#[derive(Default)]
#[repr(C)]
struct Resource {
    kind: u32,
    address: u64,
    channels: Channels,
    sizes: [usize; 3],
    spare: [u64; 9],
    flags: u32,
}

/// `cudaTextureDesc`.
#[repr(C)]
struct Sampling {
    edges: [u32; 3],
    filter: u32,
    normalizes_values: u32,
    is_srgb: u32,
    border: [f32; 4],
    is_normalized: u32,
    for_mipmaps: [u32; 7],
}

pub(crate) extern "C" fn describe_channels(x: i32, y: i32, z: i32, w: i32, kind: i32) -> Channels {
    Channels { bits: [x, y, z, w], kind }
}

impl Channels {
    fn of(format: CUarray_format, count: u32) -> Self {
        let (_, kind, bits) = FORMATS.into_iter().find(|it| it.0 == format).unwrap_or_default();
        Self { bits: [0, 1, 2, 3].map(|channel| if channel < count { bits } else { 0 }), kind }
    }

    /// The driver's format and number of channels.
    fn lower(self, call: &Call) -> Status<(CUarray_format, u32)> {
        (self.kind > NONE).then(|| call.refuse()).transpose()?;
        let mut all = FORMATS.into_iter().flat_map(|it| [1, 2, 4].map(|count| (it.0, count)));
        all.find(|&(format, count)| Self::of(format, count) == self).ok_or(INVALID_CHANNELS)
    }
}

impl Call {
    fn shape(&self, array: u64) -> Status<(CUDA_ARRAY3D_DESCRIPTOR, Channels)> {
        // SAFETY: it writes a descriptor.
        let it: CUDA_ARRAY3D_DESCRIPTOR =
            output(|out| unsafe { driver!(in self, cuArray3DGetDescriptor_v2(out, array)) })?;
        Ok((it, Channels::of(it.Format, it.NumChannels)))
    }

    /// The bytes of one of an array's elements.
    pub(crate) fn element_size(&self, array: u64) -> Status<u64> {
        self.shape(array).map(|(_, channels)| channels.bits.iter().sum::<i32>() as u64 / 8)
    }

    unsafe fn allocate_array(&self, out: u64, channels: Channels, extent: [u64; 3], flags: u32) -> Status {
        let (mut it, (format, count)) =
            (CUDA_ARRAY3D_DESCRIPTOR { Flags: flags, ..Default::default() }, channels.lower(self)?);
        ([it.Width, it.Height, it.Depth], it.Format, it.NumChannels) =
            (extent.map(|side| side as usize), format, count);
        // SAFETY: the caller vouches for the output.
        unsafe { driver!(in self, cuArray3DCreate_v2(out, &raw const it)) }
    }

    /// A resource as the driver takes it, and its channels.
    fn resource(&self, given: Resource) -> Status<(CUDA_RESOURCE_DESC, Channels)> {
        let mut it = CUDA_RESOURCE_DESC::default();
        (*it.resType(), *it.devPtr(), *it.flags()) = (given.kind, given.address, given.flags);
        match given.kind {
            CU_RESOURCE_TYPE_ARRAY => return Ok((it, self.shape(given.address)?.1)),
            CU_RESOURCE_TYPE_LINEAR => *it.sizeInBytes() = given.sizes[0],
            CU_RESOURCE_TYPE_PITCH2D => [*it.width(), *it.height(), *it.pitchInBytes()] = given.sizes,
            _ => return Ok((it, Channels::default())),
        }
        (*it.format(), *it.numChannels()) = given.channels.lower(self)?;
        Ok((it, given.channels))
    }

    unsafe fn create_texture(&self, out: u64, resource: Resource, how: Sampling, view: u64) -> Status {
        let ((resource, channels), normalizes) = (self.resource(resource)?, how.normalizes_values != 0);
        let (is_float, is_narrow) = (channels.kind == FLOAT, channels.bits[0] < 32);
        require(how.filter == 0 || is_float || normalizes && is_narrow, INVALID_FILTER)?;
        require(!normalizes || !is_float && is_narrow, INVALID_NORMALIZATION)?;
        let flags = [
            (!normalizes, CU_TRSF_READ_AS_INTEGER),
            (how.is_normalized != 0, CU_TRSF_NORMALIZED_COORDINATES),
            (how.is_srgb != 0, CU_TRSF_SRGB),
        ];
        let it = CUDA_TEXTURE_DESC {
            addressMode: how.edges,
            filterMode: how.filter,
            flags: flags.into_iter().filter(|it| it.0).map(|it| it.1).sum(),
            borderColor: how.border,
            ..Default::default()
        };
        // SAFETY: the caller vouches for the output.
        unsafe { driver!(in self, cuTexObjectCreate(out, &raw const resource, &raw const it, view)) }
    }

    /// Copies rows of bytes, where an end may be an array.
    unsafe fn copy_rows(
        &self,
        dst: End,
        src: End,
        [width, height]: [u64; 2],
        kind: u32,
        stream: Option<u64>,
    ) -> Status {
        // SAFETY: the caller vouches for both ends.
        unsafe { self.copy_bytes(&Copy3D { src, dst, extent: [width, height, 1], kind }, stream) }
    }

    /// The width and the height of a run of bytes that starts at `x` in an array. It is part of a row, or whole rows.
    fn run_of(&self, array: u64, x: u64, size: u64) -> Status<[u64; 2]> {
        match self.shape(array)?.0.Width as u64 * self.element_size(array)? {
            row if x.saturating_add(size) <= row => Ok([size, 1]),
            row if x == 0 && size.is_multiple_of(row) => Ok([row, size / row]),
            _ => self.refuse().map(|()| [0; 2]),
        }
    }
}

fn array(array: u64, x: u64, y: u64) -> End {
    End { array, origin: [x, y, 0], ..End::default() }
}

fn rows(address: u64, pitch: u64) -> End {
    End { memory: [address, pitch, 0, 0], ..End::default() }
}

entries! { c;
    cudaMallocArray(out, channels, width, height, flags: u32) => c.allocate_array(out, load(channels)?, [width, height, 0], flags),
    cudaMalloc3DArray(out, channels, extent: ByValue<3>, flags: u32) => c.allocate_array(out, load(channels)?, extent.0, flags),
    cudaFreeArray(it) => if it == 0 { c.need_context() } else { driver!(in c, cuArrayDestroy(it)) },
    cudaGetChannelDesc(out, it) => store(out, c.shape(it)?.1),
    // Each output may be null.
    cudaArrayGetInfo(channels, extent, flags, it) => c.shape(it).map(|(it, own)| {
        _ = (store(channels, own), store(extent, [it.Width, it.Height, it.Depth]), store(flags, it.Flags));
    }),

    cudaMemcpy2DToArray(dst, x, y, src, pitch, width, height, kind: u32) => c.copy_rows(array(dst, x, y), rows(src, pitch), [width, height], kind, None),
    cudaMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height, kind: u32, stream) =>
        c.copy_rows(array(dst, x, y), rows(src, pitch), [width, height], kind, Some(stream)),
    cudaMemcpy2DFromArray(dst, pitch, src, x, y, width, height, kind: u32) => c.copy_rows(rows(dst, pitch), array(src, x, y), [width, height], kind, None),
    cudaMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height, kind: u32, stream) =>
        c.copy_rows(rows(dst, pitch), array(src, x, y), [width, height], kind, Some(stream)),
    cudaMemcpy2DArrayToArray(dst, x, y, src, from_x, from_y, width, height, kind: u32) =>
        c.copy_rows(array(dst, x, y), array(src, from_x, from_y), [width, height], kind, None),
    cudaMemcpyToArray(dst, x, y, src, size, kind: u32) =>
        c.run_of(dst, x, size).and_then(|run| c.copy_rows(array(dst, x, y), rows(src, run[0]), run, kind, None)),
    cudaMemcpyFromArray(dst, src, x, y, size, kind: u32) =>
        c.run_of(src, x, size).and_then(|run| c.copy_rows(rows(dst, run[0]), array(src, x, y), run, kind, None)),

    cudaCreateTextureObject(out, resource, how, view) => c.create_texture(out, load(resource)?, load(how)?, view),
    cudaCreateSurfaceObject(out, resource) => c.resource(load(resource)?).and_then(|(it, _)| driver!(in c, cuSurfObjectCreate(out, &raw const it))),
    cudaDestroyTextureObject(it) => driver!(in c, cuTexObjectDestroy(it)),
    cudaDestroySurfaceObject(it) => driver!(in c, cuSurfObjectDestroy(it)),
}

//! Arrays, and texture and surface objects.

use drygpu_abi::cuda::*;
use drygpu_abi::cuda_runtime::cudaTextureDesc;

use crate::call::{Call, Status, load, output, store};
use crate::copies::{ByValue, Copy3D, End};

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

pub(crate) extern "C" fn describe_channels(x: i32, y: i32, z: i32, w: i32, kind: i32) -> Channels {
    Channels { bits: [x, y, z, w], kind }
}

impl Channels {
    fn of(format: CUarray_format, count: u32) -> Self {
        let (_, kind, bits) = FORMATS.into_iter().find(|it| it.0 == format).unwrap_or_default();
        Self { bits: [0, 1, 2, 3].map(|channel| if channel < count { bits } else { 0 }), kind }
    }

    /// The driver's format and number of channels.
    fn lower(self) -> Status<(CUarray_format, u32)> {
        let [x, y, z, w] = self.bits;
        admit!(runtime_channels(x, y, z, w, self.kind))?;
        let mut all = FORMATS.into_iter().flat_map(|it| [1, 2, 4].map(|count| (it.0, count)));
        Ok(all.find(|&(format, count)| Self::of(format, count) == self).unwrap_or_default())
    }

    fn bytes(self) -> u64 {
        self.bits.iter().map(|&bits| bits as u64 / 8).fold(0, u64::wrapping_add)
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
        self.shape(array).map(|(_, channels)| channels.bytes())
    }

    unsafe fn allocate_array(&self, out: u64, channels: Channels, extent: [u64; 3], flags: u32) -> Status {
        let (mut it, (format, count)) =
            (CUDA_ARRAY3D_DESCRIPTOR { Flags: flags, ..Default::default() }, channels.lower()?);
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
        (*it.format(), *it.numChannels()) = given.channels.lower()?;
        Ok((it, given.channels))
    }

    /// The reverse.
    fn raise(mut it: CUDA_RESOURCE_DESC) -> Resource {
        let (kind, channels) = (*it.resType(), Channels::of(*it.format(), *it.numChannels()));
        Resource {
            kind,
            address: *it.devPtr(),
            channels,
            sizes: [*it.width(), *it.height(), *it.pitchInBytes()],
            ..Resource::default()
        }
    }

    unsafe fn create_texture(&self, out: u64, resource: Resource, how: u64, view: u64) -> Status {
        let given = how != 0;
        // SAFETY: the caller vouches for the description.
        let how = if given { unsafe { load(how) }? } else { cudaTextureDesc::default() };
        let ((resource, channels), normalizes) = (self.resource(resource)?, how.readMode != 0);
        admit!(runtime_sampling(given, how.filterMode != 0, normalizes, channels.kind == FLOAT, channels.bits[0]))?;
        let flags = [
            (!normalizes, CU_TRSF_READ_AS_INTEGER),
            (how.normalizedCoords != 0, CU_TRSF_NORMALIZED_COORDINATES),
            (how.sRGB != 0, CU_TRSF_SRGB),
        ];
        let it = CUDA_TEXTURE_DESC {
            addressMode: how.addressMode,
            filterMode: how.filterMode,
            flags: flags.into_iter().filter(|it| it.0).map(|it| it.1).sum(),
            borderColor: how.borderColor,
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
        unsafe { self.copy_bytes(&Copy3D { src, dst, extent: [width, height, 1], kind }, false, stream) }
    }

    /// Copies a run of bytes that starts at `x` and `y` in an array and goes on through its rows.
    unsafe fn copy_run(
        &self,
        [it, x, y, other, size]: [u64; 5],
        to_array: bool,
        kind: u32,
        stream: Option<u64>,
    ) -> Status {
        self.need_size(size)?;
        let row = (self.shape(it)?.0.Width as u64 * self.element_size(it)?).max(1);
        let first = if x == 0 { 0 } else { size.min(row.checked_sub(x).filter(|&it| it > 0).unwrap_or(size)) };
        let (whole, below) = ((size - first) / row, y.saturating_add((x > 0).into()));
        let parts = [
            (x, y, 0, [first, 1]),
            (0, below, first, [row, whole]),
            (0, below.saturating_add(whole), first + whole * row, [(size - first) % row, 1]),
        ];
        parts.into_iter().filter(|it| !it.3.contains(&0)).try_for_each(|(x, y, skipped, extent)| {
            let (own, other) = (array(it, x, y), rows(other.wrapping_add(skipped), row.max(extent[0])));
            let (dst, src) = if to_array { (own, other) } else { (other, own) };
            // SAFETY: the caller vouches for the run.
            unsafe { self.copy_rows(dst, src, extent, kind, stream) }
        })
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
    cudaMemcpyToArray(dst, x, y, src, size, kind: u32) => c.copy_run([dst, x, y, src, size], true, kind, None),
    cudaMemcpyFromArray(dst, src, x, y, size, kind: u32) => c.copy_run([src, x, y, dst, size], false, kind, None),
    cudaMemcpyToArrayAsync(dst, x, y, src, size, kind: u32, stream) => c.copy_run([dst, x, y, src, size], true, kind, Some(stream)),
    cudaMemcpyFromArrayAsync(dst, src, x, y, size, kind: u32, stream) => c.copy_run([src, x, y, dst, size], false, kind, Some(stream)),

    cudaCreateTextureObject(out, resource, how, view) => c.create_texture(out, load(resource)?, how, view),
    cudaCreateSurfaceObject(out, resource) => c.resource(load(resource)?).and_then(|(it, _)| driver!(in c, cuSurfObjectCreate(out, &raw const it))),
    cudaGetTextureObjectResourceDesc(out, it) => store(out, Call::raise(output(|out| driver!(in c, cuTexObjectGetResourceDesc(out, it)))?)),
    cudaGetSurfaceObjectResourceDesc(out, it) => store(out, Call::raise(output(|out| driver!(in c, cuSurfObjectGetResourceDesc(out, it)))?)),
    // The attribute is for texels of 16 bytes. Smaller ones count as 4 at least.
    cudaDeviceGetTexture1DLinearMaxWidth(out, channels, device: i32) => {
        let channels: Channels = load(channels)?;
        channels.lower().and_then(|_| store(out, 16 * c.attribute(69, device)? as u64 / channels.bytes().max(4)))
    },
    cudaDestroyTextureObject(it) => driver!(in c, cuTexObjectDestroy(it)),
    cudaDestroySurfaceObject(it) => driver!(in c, cuSurfObjectDestroy(it)),
}

//! Texture and surface objects. A launch takes with it those that there are.

use std::any::Any;
use std::sync::Arc;

use drygpu_abi::cuda::*;
use drygpu_kernel::ops::texture::{Channel, Edge, Texels, Texture};
use drygpu_mock::driver::{In, Out};
use drygpu_mock::validation::{Face, Outcome};

use crate::spec::{array_format, calls};
use crate::{Cuda, Session};

const EDGES: [Edge; 4] = [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Border];

/// A texture, or without `how` a surface, as the program described it.
#[derive(Debug)]
pub(crate) struct Object {
    pub context: u64,
    resource: CUDA_RESOURCE_DESC,
    how: Option<CUDA_TEXTURE_DESC>,
}

/// The kind of a format's channels, and the bytes of each.
pub(super) fn channel(format: CUarray_format) -> (Channel, u8) {
    match format.into() {
        array_format::U8 => (Channel::Unsigned, 1),
        array_format::U16 => (Channel::Unsigned, 2),
        array_format::U32 => (Channel::Unsigned, 4),
        array_format::I8 => (Channel::Signed, 1),
        array_format::I16 => (Channel::Signed, 2),
        array_format::I32 => (Channel::Signed, 4),
        array_format::F16 => (Channel::Float, 2),
        _ => (Channel::Float, 4),
    }
}

impl Cuda {
    /// Validates a resource.
    fn texels(&mut self, mut it: CUDA_RESOURCE_DESC) -> Outcome<Texels> {
        let (kind, address, format, channels) = (*it.resType(), *it.devPtr(), *it.format(), *it.numChannels());
        self.admit(calls::resource(kind, address != 0, *it.flags()))?;
        if kind == CU_RESOURCE_TYPE_ARRAY {
            self.admit(calls::array_resource(address))?;
            let array = self.arrays.need(address)?;
            let ([pitch, height, depth], shape) = (array.whole.extent, array.shape);
            let (address, extent) = (self.machine.memory[array.allocation].base, [shape.Width as u64, height, depth]);
            return Ok(Texels {
                address,
                extent,
                pitch,
                channel: channel(shape.Format),
                channels: shape.NumChannels as u8,
            });
        }
        let (channel, is_linear) = (channel(format), kind == CU_RESOURCE_TYPE_LINEAR);
        let [width, height, pitch] = match is_linear {
            true => [*it.sizeInBytes() / (usize::from(channel.1) * channels.max(1) as usize), 1, 0],
            false => [*it.width(), *it.height(), *it.pitchInBytes()],
        }
        .map(|it| it as u64);
        self.admit(calls::memory_resource(address % 512, format, channels, is_linear, width, height, pitch))?;
        Ok(Texels { address, extent: [width, height, 1], pitch, channel, channels: channels as u8 })
    }

    fn add_object(
        &mut self,
        resource: CUDA_RESOURCE_DESC,
        how: Option<CUDA_TEXTURE_DESC>,
        it: impl Any + Send + Sync,
    ) -> u64 {
        let object = Object { context: self.threads.current(), resource, how };
        let handle = self.objects.insert(object, self.machine.journal.call);
        Arc::make_mut(self.sampled.get_or_insert_default()).insert(handle, Arc::new(it));
        handle
    }

    pub(crate) fn remove_objects(&mut self, test: impl Fn(&Object) -> bool) {
        self.objects.remove_where(self.machine.journal.call, test);
        self.sampled.iter_mut().for_each(|all| Arc::make_mut(all).retain(|&handle, _| self.objects.is_live(handle)));
    }
}

fn create_texture(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    resource: In<CUDA_RESOURCE_DESC>,
    how: In<CUDA_TEXTURE_DESC>,
    view: In<CUDA_RESOURCE_VIEW_DESC>,
) -> Outcome {
    let given = out.given() && resource.given() && how.given();
    let (mut resource, how) = (resource.get().unwrap_or_default(), how.get().unwrap_or_default());
    cuda.admit(calls::cuTexObjectCreate(given, how.addressMode[0], how.filterMode, how.flags, view.given()))?;
    // Plain linear memory is only fetched from, and has zeros around it.
    let is_linear = *resource.resType() == CU_RESOURCE_TYPE_LINEAR;
    let texture = Texture {
        texels: cuda.texels(resource)?,
        edges: how.addressMode.map(|mode| if is_linear { Edge::Border } else { EDGES[mode as usize % EDGES.len()] }),
        border: how.borderColor.map(|it| if is_linear { 0 } else { it.to_bits() }),
        is_filtered: how.filterMode != 0,
        is_normalized: how.flags & CU_TRSF_NORMALIZED_COORDINATES != 0,
        keeps_integers: how.flags & CU_TRSF_READ_AS_INTEGER != 0,
    };
    out.set(cuda.add_object(resource, Some(how), texture));
    Ok(())
}

fn create_surface(cuda: &mut Session<'_>, out: Out<u64>, resource: In<CUDA_RESOURCE_DESC>) -> Outcome {
    let mut it = resource.get().unwrap_or_default();
    cuda.admit(calls::cuSurfObjectCreate(out.given() && resource.given(), *it.resType()))?;
    let texels = cuda.texels(it)?;
    out.set(cuda.add_object(it, None, texels));
    Ok(())
}

/// Defines the calls that are the same for both kinds.
macro_rules! destroy {
    ($call:ident) => {
        |cuda: &mut Session<'_>, object: u64| -> Outcome {
            let is_live = cuda.objects.is_live(object);
            cuda.admit(calls::$call(object, is_live))?;
            let Cuda { objects, sampled, machine, .. } = &mut **cuda;
            sampled.iter_mut().for_each(|all| _ = Arc::make_mut(all).remove(&object));
            Ok((object != 0).then(|| objects.remove(object, machine.journal.call)).transpose().map(drop)?)
        }
    };
}

macro_rules! describe {
    ($call:ident, $ty:ty, $part:expr) => {
        |cuda: &mut Session<'_>, out: Out<$ty>, object: u64| -> Outcome {
            let part: Option<$ty> = cuda.objects.get(object).and_then($part);
            cuda.admit(calls::$call(out.given(), part.is_some()))?;
            out.set(part.unwrap_or_default());
            Ok(())
        }
    };
}

entries! {
    cuTexObjectCreate => create_texture,
    cuSurfObjectCreate => create_surface,
    cuTexObjectDestroy => destroy!(cuTexObjectDestroy),
    cuSurfObjectDestroy => destroy!(cuSurfObjectDestroy),
    cuTexObjectGetResourceDesc => describe!(cuTexObjectGetResourceDesc, CUDA_RESOURCE_DESC, |it| Some(it.resource)),
    cuSurfObjectGetResourceDesc => describe!(cuSurfObjectGetResourceDesc, CUDA_RESOURCE_DESC, |it| Some(it.resource)),
    cuTexObjectGetTextureDesc => describe!(cuTexObjectGetTextureDesc, CUDA_TEXTURE_DESC, |it| it.how),
}

//! Arrays: device memory that only copies, textures and surfaces reach. Here their rows have no gaps.

use drygpu_abi::cuda::{CUDA_ARRAY_DESCRIPTOR, CUDA_ARRAY3D_DESCRIPTOR};
use drygpu_mock::driver::{In, Out};
use drygpu_mock::machine::{AllocationId, Area, Kind, Purpose, Request};
use drygpu_mock::validation::{Face, Outcome};

use crate::spec::calls;
use crate::{Cuda, Session};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub context: u64,
    pub allocation: AllocationId,
    pub whole: Area,
    pub(super) shape: CUDA_ARRAY3D_DESCRIPTOR,
}

impl Array {
    pub(crate) fn element_size(&self) -> u64 {
        self.whole.extent[0].checked_div(self.shape.Width as u64).unwrap_or(0)
    }
}

fn add(cuda: &mut Cuda, out: Out<u64>, shape: CUDA_ARRAY3D_DESCRIPTOR) -> Outcome {
    let channel = u64::from(super::textures::channel(shape.Format).1);
    let row = (shape.Width as u64).saturating_mul(channel * u64::from(shape.NumChannels));
    let whole = Area::cuboid([0; 3], [row, shape.Height.max(1) as u64, shape.Depth.max(1) as u64], 0, 0);
    let (context, label) = (cuda.threads.current(), Some(cuda.arrays.label(cuda.arrays.next_handle())));
    let request = Request::new(Kind::Device, Some(cuda.contexts.need(context)?.gpu), whole.size());
    // Its address is for kernels, and the program is never told of it.
    let allocation = cuda.machine.allocate(Request { owner: context, purpose: Purpose::Variable, label, ..request })?;
    out.set(cuda.arrays.insert(Array { context, allocation, whole, shape }, cuda.machine.journal.call));
    Ok(())
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, shape: In<CUDA_ARRAY_DESCRIPTOR>) -> Outcome {
    let CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = shape.get().unwrap_or_default();
    cuda.admit(calls::cuArrayCreate(out.given(), Width, Height, Format, NumChannels))?;
    add(cuda, out, CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth: 0, Format, NumChannels, Flags: 0 })
}

fn create_3d(cuda: &mut Session<'_>, out: Out<u64>, shape: In<CUDA_ARRAY3D_DESCRIPTOR>) -> Outcome {
    let it = shape.get().unwrap_or_default();
    cuda.admit(calls::cuArray3DCreate(
        out.given(),
        it.Width,
        it.Height,
        it.Depth,
        it.Format,
        it.NumChannels,
        it.Flags,
    ))?;
    add(cuda, out, it)
}

fn destroy(cuda: &mut Session<'_>, array: u64) -> Outcome {
    cuda.admit(calls::cuArrayDestroy(array))?;
    let allocation = cuda.arrays.need(array)?.allocation;
    super::settle(cuda, allocation)?;
    let Cuda { arrays, machine, .. } = &mut **cuda;
    machine.free(arrays.remove(array, machine.journal.call)?.allocation);
    Ok(())
}

fn get_descriptor(cuda: &mut Session<'_>, out: Out<CUDA_ARRAY_DESCRIPTOR>, array: u64) -> Outcome {
    cuda.admit(calls::cuArrayGetDescriptor(out.given(), array))?;
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = cuda.arrays.need(array)?.shape;
    out.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels });
    Ok(())
}

fn get_descriptor_3d(cuda: &mut Session<'_>, out: Out<CUDA_ARRAY3D_DESCRIPTOR>, array: u64) -> Outcome {
    cuda.admit(calls::cuArray3DGetDescriptor(out.given(), array))?;
    out.set(cuda.arrays.need(array)?.shape);
    Ok(())
}

entries! {
    cuArrayCreate_v2 => create,
    cuArray3DCreate_v2 => create_3d,
    cuArrayDestroy => destroy,
    cuArrayGetDescriptor_v2 => get_descriptor,
    cuArray3DGetDescriptor_v2 => get_descriptor_3d,
}

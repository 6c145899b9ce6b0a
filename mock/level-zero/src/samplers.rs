//! Samplers.

use drygpu_abi::level_zero::*;
use drygpu_kernel::ops::image;
use drygpu_mock::driver::{In, Out};
use drygpu_mock::validation::{Face, Outcome};

use crate::Session;
use crate::spec::calls;

/// SPIR-V's number for each `ze_sampler_address_mode_t`.
const ADDRESSING: [u32; 5] = [0, 3, 1, 2, 4];

#[derive(Debug)]
pub(crate) struct Sampler {
    pub context: u64,
    pub bits: image::Sampler,
}

fn create(ze: &mut Session<'_>, context: u64, device: u64, desc: In<ze_sampler_desc_t>, out: Out<u64>) -> Outcome {
    let (it, given) = (desc.get().unwrap_or_default(), desc.given() && out.given());
    ze.admit(calls::zeSamplerCreate(context, device, given, it.addressMode, it.filterMode))?;
    let addressing = ADDRESSING.get(it.addressMode as usize).copied().unwrap_or(0);
    let bits = image::Sampler::new(addressing, it.isNormalized != 0, it.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR);
    ze.create(out, |ze| &mut ze.samplers, Sampler { context, bits }).map(drop)
}

fn destroy(ze: &mut Session<'_>, sampler: u64) -> Outcome {
    ze.admit(calls::zeSamplerDestroy(sampler))?;
    ze.note_late_destruction(sampler);
    let call = ze.machine.journal.call;
    Ok(ze.samplers.remove(sampler, call).map(drop)?)
}

entries! {
    zeSamplerCreate => create,
    zeSamplerDestroy => destroy,
}

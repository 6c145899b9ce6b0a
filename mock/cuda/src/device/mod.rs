//! Starting the driver, and asking about devices and their links.

mod attributes;
mod visible;

use std::ffi::c_char;

use drygpu_abi::cuda::{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR};
use drygpu_mock::driver::{Count, Out, OutArray, Text};
use drygpu_mock::machine::Failure;
use drygpu_mock::topology::Vendor;
use drygpu_mock::validation::{Face, Outcome, Stop};
use drygpu_mock::{Gpu, Link};

use crate::spec::{calls, errors, link_attribute};
use crate::{Cuda, Session};

/// The attributes that give a device's domain, bus and device numbers.
const PCI_POSITION: [u32; 3] = [50, 33, 34];

/// One visible device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Device {
    /// Its number in the machine.
    pub gpu: usize,
    /// The primary context, once it has been retained. The handle outlives a release or a reset.
    pub primary: u64,
    pub retains: u64,
    /// Whether one of those references is the runtime library's.
    pub has_runtime: bool,
    pub primary_flags: u32,
    pub default_pool: u64,
    /// Zero while it is the default pool.
    pub pool: u64,
}

impl Cuda {
    pub(crate) fn device(&self, ordinal: i64) -> Result<&Device, Failure> {
        usize::try_from(ordinal)
            .ok()
            .and_then(|at| self.devices.get(at))
            .ok_or(Failure::Unsound("there is no such device"))
    }

    pub(crate) fn device_mut(&mut self, ordinal: i32) -> Result<&mut Device, Failure> {
        self.device(ordinal.into())?;
        Ok(&mut self.devices[ordinal as usize])
    }

    fn gpu(&self, ordinal: i32) -> Result<&Gpu, Failure> {
        Ok(&self.machine.layout().devices[self.device(ordinal.into())?.gpu])
    }

    pub(crate) fn attribute_of(&self, ordinal: i64, number: u32) -> Option<i32> {
        attributes::attribute(self.machine.layout(), self.device(ordinal).ok()?.gpu, number)
    }

    pub(crate) fn link(&self, ordinal: i64, peer: i64) -> Option<Link> {
        self.machine
            .layout()
            .link(self.device(ordinal).ok()?.gpu, self.device(peer).ok()?.gpu)
            .filter(|link| link.access)
    }

    fn pci_position(&self, ordinal: i32) -> [i32; 3] {
        PCI_POSITION.map(|number| self.attribute_of(ordinal.into(), number).unwrap_or(0))
    }

    fn visible_gpus(&self) -> Vec<usize> {
        let layout = self.machine.layout();
        let count = if layout.vendor == Vendor::Intel { 0 } else { layout.devices.len() };
        let variable = std::env::var_os("CUDA_VISIBLE_DEVICES").filter(|_| self.reads_environment);
        match self.visible_devices.as_ref().map(Into::into).or(variable) {
            Some(variable) => visible::listed(&variable.to_string_lossy(), count),
            None => (0..count).collect(),
        }
    }
}

fn init(cuda: &mut Session<'_>, flags: u32) -> Outcome {
    let gpus = if cuda.devices.is_empty() {
        cuda.visible_gpus()
    } else {
        cuda.devices.iter().map(|device| device.gpu).collect()
    };
    cuda.admit(calls::cuInit(flags, &gpus.iter().map(|&gpu| gpu as u64).collect::<Vec<_>>()))?;
    if cuda.devices.is_empty() {
        cuda.devices = gpus.into_iter().map(|gpu| Device { gpu, ..Device::default() }).collect();
    }
    Ok(())
}

fn version(cuda: &mut Session<'_>, out: Out<i32>) -> Outcome {
    cuda.admit(calls::cuDriverGetVersion(out.given()))?;
    out.set(cuda.version());
    Ok(())
}

fn count(cuda: &mut Session<'_>, out: Out<i32>) -> Outcome {
    cuda.admit(calls::cuDeviceGetCount(out.given()))?;
    out.set(cuda.devices.len() as i32);
    Ok(())
}

fn get(cuda: &mut Session<'_>, out: Out<i32>, ordinal: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGet(out.given(), ordinal))?;
    out.set(ordinal);
    Ok(())
}

fn name(cuda: &mut Session<'_>, out: OutArray<c_char, i32>, capacity: Count<i32>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetName(out.given(), capacity.get(), device))?;
    out.set_text(&cuda.gpu(device)?.name, capacity);
    Ok(())
}

fn uuid(cuda: &mut Session<'_>, out: Out<[u8; 16]>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetUuid(out.given(), device))?;
    out.set(visible::uuid(cuda.device(device.into())?.gpu));
    Ok(())
}

fn total_memory(cuda: &mut Session<'_>, out: Out<u64>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceTotalMem(out.given(), device))?;
    out.set(cuda.gpu(device)?.memory);
    Ok(())
}

fn attribute(cuda: &mut Session<'_>, out: Out<i32>, number: u32, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetAttribute(out.given(), number, device))?;
    out.set(cuda.attribute_of(device.into(), number).ok_or(Failure::Unsound("there is no such attribute"))?);
    Ok(())
}

fn compute_capability(cuda: &mut Session<'_>, major: Out<i32>, minor: Out<i32>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceComputeCapability(major.given() && minor.given(), device))?;
    major.set(cuda.attribute_of(device.into(), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR).unwrap_or(0));
    minor.set(cuda.attribute_of(device.into(), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR).unwrap_or(0));
    Ok(())
}

fn pci_bus_id(cuda: &mut Session<'_>, out: OutArray<c_char, i32>, capacity: Count<i32>, device: i32) -> Outcome {
    let branch = cuda.admit(calls::cuDeviceGetPCIBusId(out.given(), capacity.get(), device))?;
    let [domain, bus, slot] = cuda.pci_position(device);
    out.set_text(&format!("{domain:04X}:{bus:02X}:{slot:02X}.0"), capacity);
    branch.map_or(Ok(()), |calls::CuDeviceGetPCIBusId::CutShortAndFail| Err(Stop::Answer(errors::INVALID_VALUE)))
}

fn by_pci_bus_id(cuda: &mut Session<'_>, out: Out<i32>, text: Text) -> Outcome {
    let position = text.get().and_then(|text| visible::pci_position(&text));
    let found =
        (0..cuda.devices.len() as i32).find(|&ordinal| Some(cuda.pci_position(ordinal)) == position).unwrap_or(-1);
    cuda.admit(calls::cuDeviceGetByPCIBusId(out.given(), position.is_some(), found))?;
    out.set(found);
    Ok(())
}

fn can_access_peer(cuda: &mut Session<'_>, out: Out<i32>, device: i32, peer: i32) -> Outcome {
    cuda.admit(calls::cuDeviceCanAccessPeer(out.given(), device, peer))?;
    out.set(cuda.link(device.into(), peer.into()).is_some().into());
    Ok(())
}

fn peer_attribute(cuda: &mut Session<'_>, out: Out<i32>, attribute: u32, device: i32, peer: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetP2PAttribute(out.given(), attribute, device, peer))?;
    let link = cuda.link(device.into(), peer.into());
    out.set(match attribute.into() {
        link_attribute::ACCESS | link_attribute::ARRAY_ACCESS => link.is_some().into(),
        link_attribute::ATOMICS => link.is_some_and(|link| link.atomics).into(),
        // A lower rank is a faster link: it is the number of this device's speeds that are higher.
        link_attribute::RANK => {
            let speeds =
                (0..cuda.devices.len() as i64).filter_map(|other| Some(cuda.link(device.into(), other)?.speed));
            let faster = speeds.filter(|&speed| link.is_some_and(|link| speed > link.speed)).map(f64::to_bits);
            faster.collect::<std::collections::BTreeSet<_>>().len() as i32
        }
        _ => 0,
    });
    Ok(())
}

entries! {
    cuInit => init,
    cuDriverGetVersion => version,
    cuDeviceGetCount => count,
    cuDeviceGet => get,
    cuDeviceGetName => name,
    cuDeviceGetUuid => uuid,
    cuDeviceGetUuid_v2 => uuid,
    cuDeviceTotalMem_v2 => total_memory,
    cuDeviceGetAttribute => attribute,
    cuDeviceComputeCapability => compute_capability,
    cuDeviceGetPCIBusId => pci_bus_id,
    cuDeviceGetByPCIBusId => by_pci_bus_id,
    cuDeviceCanAccessPeer => can_access_peer,
    cuDeviceGetP2PAttribute => peer_attribute,
}

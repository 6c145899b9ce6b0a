//! Device attributes: an H200's, with what the machine file changes.

use drygpu_mock::topology::Layout;

const PCI_BUS_ID: u32 = 33;
const MANAGED_MEMORY: u32 = 83;
const CONCURRENT_MANAGED_ACCESS: u32 = 89;
const HOST_REGISTER_SUPPORTED: u32 = 99;
const READ_ONLY_HOST_REGISTER_SUPPORTED: u32 = 113;
/// The limits on textures and surfaces.
const IMAGE_LIMITS: [std::ops::RangeInclusive<u32>; 7] =
    [21..=29, 42..=43, 45..=49, 52..=54, 55..=68, 69..=74, 77..=77];

/// By number, from 1. Measured with driver 580, apart from the position on the PCI bus.
#[rustfmt::skip]
const H200: [i32; 147] = [
    1024, 1024, 1024, 64, 2147483647, 65535, 65535, 49152, 65536, 32, // from 1
    2147483647, 65536, 1980000, 512, 1, 132, 0, 0, 1, 0, // from 11
    131072, 131072, 65536, 16384, 16384, 16384, 32768, 32768, 2048, 512, // from 21
    1, 1, 0, 0, 0, 3201000, 6016, 62914560, 2048, 3, // from 31
    1, 32768, 2048, 1, 32768, 32768, 8192, 8192, 32768, 0, // from 41
    32, 32768, 32768, 2046, 32768, 131072, 65536, 16384, 16384, 16384, // from 51
    32768, 2048, 32768, 32768, 2048, 32768, 32768, 2046, 268435456, 131072, // from 61
    65000, 2097120, 32768, 32768, 9, 0, 32768, 1, 1, 1, // from 71
    233472, 65536, 1, 0, 0, 0, 2, 0, 1, 1, // from 81
    1, 0, 0, 0, 1, 1, 232448, 0, 1, 0, // from 91
    0, 1, 1, 0, 0, 32, 1, 39321600, 134217728, 1, // from 101
    1024, 1, 1, 1, 1, 1, 1, 100, 9, 1, // from 111
    1, 1, 1, 1, 1, 4, 1, 1, 1, 0, // from 121
    -1, 0, 0, 0, 0, 0, 0, 0, 590680286, 415174878, // from 131
    1, 1, 0, 1, 1, 0, 0, // from 141
];

/// The value of an attribute of a root device, if there is such an attribute.
pub(crate) fn attribute(layout: &Layout, gpu: usize, number: u32) -> Option<i32> {
    let device = layout.devices.get(gpu)?;
    let usual = || match number {
        PCI_BUS_ID => Some((gpu as i32 + 1) % 256),
        MANAGED_MEMORY | CONCURRENT_MANAGED_ACCESS => Some(device.shared_memory.into()),
        HOST_REGISTER_SUPPORTED => Some(device.host_registration.into()),
        READ_ONLY_HOST_REGISTER_SUPPORTED => Some((device.host_registration && device.read_only_registration).into()),
        _ if !device.images && IMAGE_LIMITS.iter().any(|limits| limits.contains(&number)) => Some(0),
        _ => H200.get((number as usize).checked_sub(1)?).copied(),
    };
    device.cuda_attributes.get(&number).copied().or_else(usual)
}

//! What a device says of itself. Numbers that the machine file does not give are plausible, and measured nowhere.

use drygpu_abi::level_zero::*;
use drygpu_kernel::spirv::SUB_GROUP_SIZES;
use drygpu_mock::driver::Room;
use drygpu_mock::validation::{Face, Outcome};

use crate::Session;
use crate::records::{Properties, PropertiesArray, name_field};
use crate::spec::{Facts, calls, image_type};

pub(crate) const QUEUE_GROUPS: usize = 2;
/// The ordinal of the group that only copies.
pub(crate) const COPY_GROUP: u32 = 1;
pub(crate) const LOCAL_MEMORY: u32 = 128 << 10;
/// How many work-groups run at once.
pub(crate) const RESIDENT_GROUPS: u32 = 256;
pub(crate) const QUEUES: u32 = 4;
/// Of the group that only copies. The other takes any pattern.
pub(crate) const LONGEST_PATTERN: usize = 128;
pub(crate) const LARGEST_GROUP: u32 = 1024;

const INTEL: u32 = 0x8086;
/// Unified Runtime picks its second adapter from this version on.
const IP_VERSION: u32 = 0x0500_4000;
pub(crate) const NANOSECONDS_PER_TICK: u64 = 80;

fn general(ze: &mut Session<'_>, handle: u64, out: Properties<ze_device_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetProperties(handle, out.given()))?;
    let device = *ze.devices.need(handle)?;
    let per_second = out.stype() == Some(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
    let properties = ze_device_properties_t {
        r#type: ZE_DEVICE_TYPE_GPU,
        vendorId: INTEL,
        flags: if device.parent == 0 { 0 } else { ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE },
        subdeviceId: device.tile.filter(|_| device.parent != 0).unwrap_or(0) as u32,
        coreClockRate: 1600,
        maxMemAllocSize: ze.largest_allocation(handle),
        maxHardwareContexts: 65536,
        numThreadsPerEU: 8,
        physicalEUSimdWidth: 16,
        numEUsPerSubslice: 8,
        numSubslicesPerSlice: 32,
        numSlices: device.tiles as u32,
        timerResolution: if per_second { 1_000_000_000 / NANOSECONDS_PER_TICK } else { NANOSECONDS_PER_TICK },
        timestampValidBits: 64,
        kernelTimestampValidBits: 64,
        uuid: ze_device_uuid_t { id: device.uuid() },
        name: name_field(&ze.machine.layout().devices[device.gpu].name),
        ..Default::default()
    };
    out.fill(properties);
    let version = ze_device_ip_version_ext_t { ipVersion: IP_VERSION, ..Default::default() };
    out.fill_chained(version);
    Ok(())
}

fn compute(ze: &mut Session<'_>, device: u64, out: Properties<ze_device_compute_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetComputeProperties(device, out.given()))?;
    let properties = ze_device_compute_properties_t {
        maxTotalGroupSize: LARGEST_GROUP,
        maxGroupSizeX: LARGEST_GROUP,
        maxGroupSizeY: LARGEST_GROUP,
        maxGroupSizeZ: LARGEST_GROUP,
        maxGroupCountX: u32::MAX,
        maxGroupCountY: u32::MAX,
        maxGroupCountZ: u32::MAX,
        maxSharedLocalMemory: LOCAL_MEMORY,
        numSubGroupSizes: SUB_GROUP_SIZES.len() as u32,
        subGroupSizes: std::array::from_fn(|at| SUB_GROUP_SIZES.get(at).copied().unwrap_or(0)),
        ..Default::default()
    };
    out.fill(properties);
    Ok(())
}

fn module(ze: &mut Session<'_>, device: u64, out: Properties<ze_device_module_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetModuleProperties(device, out.given()))?;
    let rounding =
        ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF;
    let floats = rounding | ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_FMA;
    let properties = ze_device_module_properties_t {
        spirvVersionSupported: version(1, 5),
        flags: ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
        fp16flags: floats,
        fp32flags: floats,
        fp64flags: floats,
        maxArgumentsSize: 2048,
        printfBufferSize: 4 << 20,
        ..Default::default()
    };
    out.fill(properties);
    // Loads and stores, sums, and minima and maxima, in global and in local memory.
    let all = 0b111 << 16 | 0b111;
    out.fill_chained(ze_float_atomic_ext_properties_t {
        fp16Flags: all,
        fp32Flags: all,
        fp64Flags: all,
        ..Default::default()
    });
    Ok(())
}

fn queue_groups(
    ze: &mut Session<'_>,
    device: u64,
    count: Room,
    out: PropertiesArray<ze_command_queue_group_properties_t>,
) -> Outcome {
    ze.admit(calls::zeDeviceGetCommandQueueGroupProperties(device, count.given()))?;
    let group = ze_command_queue_group_properties_t {
        flags: ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
        maxMemoryFillPatternSize: LONGEST_PATTERN,
        numQueues: QUEUES,
        ..Default::default()
    };
    let flags = group.flags
        | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
        | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    let groups: [_; QUEUE_GROUPS] =
        [ze_command_queue_group_properties_t { flags, maxMemoryFillPatternSize: usize::MAX, ..group }, group];
    out.enumerate(count, &groups);
    Ok(())
}

fn memory(
    ze: &mut Session<'_>,
    device: u64,
    count: Room,
    out: PropertiesArray<ze_device_memory_properties_t>,
) -> Outcome {
    ze.admit(calls::zeDeviceGetMemoryProperties(device, count.given()))?;
    let properties = ze_device_memory_properties_t {
        maxClockRate: 3200,
        maxBusWidth: 256,
        totalSize: ze.devices.need(device)?.memory,
        name: name_field("Simulated memory"),
        ..Default::default()
    };
    out.enumerate(count, &[properties]);
    Ok(())
}

fn memory_access(ze: &mut Session<'_>, device: u64, out: Properties<ze_device_memory_access_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetMemoryAccessProperties(device, out.given()))?;
    let full = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    let shared = if ze.has_shared_memory(device) { full } else { 0 };
    // Intel's driver shares an allocation only among the parts of a lone card.
    let (own, gpu) = (ze.devices.need(device)?, |&root: &u64| ze.devices.get(root).map(|it| it.gpu));
    let has_parts = ze.roots.iter().all(|root| gpu(root) == Some(own.gpu)) && (ze.roots.len() > 1 || own.parent != 0);
    let properties = ze_device_memory_access_properties_t {
        hostAllocCapabilities: ZE_MEMORY_ACCESS_CAP_FLAG_RW,
        deviceAllocCapabilities: full,
        sharedSingleDeviceAllocCapabilities: shared,
        sharedCrossDeviceAllocCapabilities: if has_parts { shared } else { 0 },
        ..Default::default()
    };
    out.fill(properties);
    Ok(())
}

fn caches(
    ze: &mut Session<'_>,
    device: u64,
    count: Room,
    out: PropertiesArray<ze_device_cache_properties_t>,
) -> Outcome {
    ze.admit(calls::zeDeviceGetCacheProperties(device, count.given()))?;
    out.enumerate(count, &[ze_device_cache_properties_t { cacheSize: 16 << 20, ..Default::default() }]);
    Ok(())
}

fn images(ze: &mut Session<'_>, device: u64, out: Properties<ze_device_image_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetImageProperties(device, out.given()))?;
    let properties = ze_device_image_properties_t {
        maxImageDims1D: ze.longest_side(image_type::LINE) as u32,
        maxImageDims2D: ze.longest_side(image_type::PLANE) as u32,
        maxImageDims3D: ze.longest_side(image_type::VOLUME) as u32,
        maxSamplers: 16,
        maxReadImageArgs: 128,
        maxWriteImageArgs: 128,
        ..Default::default()
    };
    out.fill(if ze.has_images(device) { properties } else { Default::default() });
    Ok(())
}

fn external_memory(
    ze: &mut Session<'_>,
    device: u64,
    out: Properties<ze_device_external_memory_properties_t>,
) -> Outcome {
    ze.admit(calls::zeDeviceGetExternalMemoryProperties(device, out.given()))?;
    out.fill(Default::default());
    Ok(())
}

entries! {
    zeDeviceGetProperties => general,
    zeDeviceGetComputeProperties => compute,
    zeDeviceGetModuleProperties => module,
    zeDeviceGetCommandQueueGroupProperties => queue_groups,
    zeDeviceGetMemoryProperties => memory,
    zeDeviceGetMemoryAccessProperties => memory_access,
    zeDeviceGetCacheProperties => caches,
    zeDeviceGetImageProperties => images,
    zeDeviceGetExternalMemoryProperties => external_memory,
}

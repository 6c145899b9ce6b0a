//! Asks the driver what its GPUs and their sub-devices can do, and how they are linked.

use std::sync::Arc;

use drygpu_abi::level_zero::*;
use drygpu_spec::{DeviceInfo, PeerInfo, Platform, Result, page_size};

use super::Driver;
use super::driver::{Api, call, enumerate, tagged, text};
use crate::backend::{Description, Health};
use crate::refusal::refusal;

/// The first version of the API whose mappings can be read-only.
const READ_ONLY_MAPPINGS: ze_api_version_t = version(1, 16);
/// Intel's driver has them from release 26.18, which reports 1.15. This is its build, the low half of its version.
const READ_ONLY_BUILD: u32 = 38308;

/// A root device, and its limits.
pub(super) struct Gpu {
    pub(super) raw: ze_device_handle_t,
    pub(super) max_allocation: u64,
    /// By the number of dimensions, less one.
    pub(super) max_image_extent: [u32; 3],
    pub(super) max_group_size: u32,
    pub(super) max_groups: u32,
    pub(super) max_local_memory: u32,
    pub(super) health: Health,
}

/// A root device or a sub-device.
pub(super) struct Device {
    pub(super) raw: ze_device_handle_t,
    pub(super) gpu: Arc<Gpu>,
    /// The ordinal of a queue group that runs every kind of command.
    pub(super) group: u32,
}

pub(super) struct Topology {
    pub(super) platform: Platform,
    /// The root devices come first.
    pub(super) devices: Vec<Device>,
    pub(super) descriptions: Vec<Description>,
    /// By the root device that accesses, then by the one that owns the memory.
    pub(super) peers: Vec<Vec<PeerInfo>>,
    /// The longest fill pattern that every device takes.
    pub(super) max_pattern: usize,
    pub(super) default_context: Option<ze_context_handle_t>,
}

impl Topology {
    pub(super) fn query(api: &Api, driver: &Driver) -> Result<Self> {
        let mut version = 0;
        let mut properties = tagged!(ze_driver_properties_t, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
        // SAFETY: both outputs are valid for a write.
        unsafe {
            call!(api, driver.zeDriverGetApiVersion(driver.raw, &mut version))?;
            call!(api, driver.zeDriverGetProperties(driver.raw, &mut properties))?;
        }
        let read_only = version >= READ_ONLY_MAPPINGS || properties.driverVersion & 0xffff >= READ_ONLY_BUILD;
        // SAFETY: the driver is live. One that has no default context gives null.
        let default_context =
            api.counted().default_context.zeDriverGetDefaultContext.map(|get| unsafe { get(driver.raw) });
        let default_context = default_context.filter(|context| !context.0.is_null());

        let mut platform = Platform::default();
        platform.adapter = "level-zero".into();
        platform.driver = format!("{}.{}", version >> 16, version & 0xffff);
        platform.page_size = page_size();
        platform.default_context = default_context.is_some();
        platform.host_events = true;

        let links = |&device| driver.devices.iter().map(|&peer| link(api, device, peer)).collect();
        let peers = driver.devices.iter().map(links).collect::<Result<_>>()?;
        let (devices, descriptions) = (Vec::new(), Vec::new());
        let mut topology = Self { platform, devices, descriptions, peers, max_pattern: usize::MAX, default_context };
        for (root, &raw) in driver.devices.iter().enumerate() {
            let (gpu, mut info) = describe(api, raw)?;
            info.host_registration = driver.has_extension(extensions::SYSTEM_MEMORY_MAPPING);
            info.read_only_registration = info.host_registration && read_only;
            topology.add(api, raw, Arc::new(gpu), Description { info, root })?;
        }
        for (root, &raw) in driver.devices.iter().enumerate() {
            // SAFETY: `enumerate` passes a count and room for that many.
            let parts = enumerate(Default::default(), |count, out| unsafe {
                call!(api, device.zeDeviceGetSubDevices(raw, count, out))
            })?;
            for part in parts {
                let (gpu, info) = (topology.devices[root].gpu.clone(), topology.descriptions[root].info.clone());
                topology.add(api, part, gpu, Description { info, root })?;
            }
        }
        Ok(topology)
    }

    fn add(&mut self, api: &Api, raw: ze_device_handle_t, gpu: Arc<Gpu>, description: Description) -> Result<()> {
        let blank = tagged!(ze_command_queue_group_properties_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
        // SAFETY: `enumerate` passes a count and room for that many.
        let groups = enumerate(blank, |count, out| unsafe {
            call!(api, device.zeDeviceGetCommandQueueGroupProperties(raw, count, out))
        })?;
        let both = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        let group = groups.iter().position(|group| group.flags & both == both).ok_or_else(|| {
            refusal!(Uninitialized, "{} has no queue group for both kernels and copies", description.info.name)
        })?;
        self.max_pattern = self.max_pattern.min(groups[group].maxMemoryFillPatternSize);
        self.devices.push(Device { raw, gpu, group: group as u32 });
        self.descriptions.push(description);
        Ok(())
    }
}

fn describe(api: &Api, raw: ze_device_handle_t) -> Result<(Gpu, DeviceInfo)> {
    let properties = api.properties(raw)?;
    let mut compute = tagged!(ze_device_compute_properties_t, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    let mut access = tagged!(ze_device_memory_access_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    let mut images = tagged!(ze_device_image_properties_t, ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES);
    let blank = tagged!(ze_device_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
    // SAFETY: the outputs are valid for writes, and `enumerate` passes a count and room for that many.
    let memories = unsafe {
        call!(api, device.zeDeviceGetComputeProperties(raw, &mut compute))?;
        call!(api, device.zeDeviceGetMemoryAccessProperties(raw, &mut access))?;
        call!(api, device.zeDeviceGetImageProperties(raw, &mut images))?;
        enumerate(blank, |count, out| call!(api, device.zeDeviceGetMemoryProperties(raw, count, out)))?
    };
    let mut info = DeviceInfo::default();
    info.name = text(&properties.name);
    info.memory = memories.iter().map(|memory| memory.totalSize).sum();
    info.shared_memory = access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0;
    info.images = images.maxImageDims1D != 0;
    let gpu = Gpu {
        raw,
        max_allocation: properties.maxMemAllocSize,
        max_image_extent: [images.maxImageDims1D, images.maxImageDims2D, images.maxImageDims3D],
        max_group_size: compute.maxGroupSizeX.min(compute.maxTotalGroupSize),
        max_groups: compute.maxGroupCountX,
        max_local_memory: compute.maxSharedLocalMemory,
        health: Health::default(),
    };
    Ok((gpu, info))
}

fn link(api: &Api, device: ze_device_handle_t, peer: ze_device_handle_t) -> Result<PeerInfo> {
    let (mut can, mut link) = (0, tagged!(ze_device_p2p_properties_t, ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES));
    if device != peer {
        // SAFETY: the outputs are valid for writes.
        unsafe {
            call!(api, device.zeDeviceCanAccessPeer(device, peer, &mut can))?;
            call!(api, device.zeDeviceGetP2PProperties(device, peer, &mut link))?;
        }
    }
    let mut info = PeerInfo::default();
    info.access = can != 0 && link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS != 0;
    info.atomics = info.access && link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS != 0;
    Ok(info)
}

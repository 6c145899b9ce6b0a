//! Starts the runtime, and describes its platform, devices and contexts.

use std::ffi::c_void;
use std::ptr::null_mut;

use drygpu_abi::unified_runtime::*;
use drygpu_spec::{Connection, Context, ContextInfo, Device, DeviceInfo, PeerInfo, Platform, Result, page_size};

use super::convert::{Handle, unless_null};
use super::library::{has_default_context, unavailable};
use super::{NAME, UrAdapter};

/// Asks for a count, and then for so many items.
fn items<T: Clone + Default>(get: impl Fn(u32, *mut T, *mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    get(0, null_mut(), &mut count)?;
    let mut items = vec![T::default(); count as usize];
    if count > 0 {
        get(count, items.as_mut_ptr(), null_mut())?;
    }
    Ok(items)
}

/// Asks for a size, and then for a string of that size.
fn text(get: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    let mut size = 0;
    get(0, null_mut(), &mut size)?;
    let mut bytes = vec![0_u8; size];
    get(size, bytes.as_mut_ptr().cast(), null_mut())?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
}

impl UrAdapter {
    pub(super) fn start(&self, validate: bool) -> Result<()> {
        let mut config = ur_loader_config_handle_t::default();
        ur!(self, loader.urLoaderConfigCreate(&mut config))?;
        // The layer's other two parts, for leaks and lifetimes, only write to a log.
        for layer in [c"UR_LAYER_PARAMETER_VALIDATION", c"UR_LAYER_BOUNDS_CHECKING"].iter().filter(|_| validate) {
            ur!(self, loader.urLoaderConfigEnableLayer(config, layer.as_ptr()))?;
        }
        let started = ur!(self, loader.urLoaderInit(0, config));
        ur!(self, loader.urLoaderConfigRelease(config))?;
        started.map_err(|error| unavailable(format!("Unified Runtime did not start: {}", error.message)))
    }

    pub(super) fn find_platform(&self) -> Result<ur_platform_handle_t> {
        // An adapter whose driver is missing fails these calls, and another may still have a device.
        let adapters = items(|room, list, count| ur!(self, platform.urAdapterGet(room, list, count)));
        let platforms = adapters.into_iter().flatten().flat_map(|adapter| {
            items(|room, list, count| ur!(self, platform.urPlatformGet(adapter, room, list, count)))
        });
        let suits = |&platform: &ur_platform_handle_t| {
            let backend = info!(self, platform.urPlatformGetInfo(platform, UR_PLATFORM_INFO_BACKEND) -> ur_backend_t);
            backend == Ok(UR_BACKEND_LEVEL_ZERO) && self.devices_of(platform).is_ok_and(|all| !all.is_empty())
        };
        platforms.flatten().find(suits).ok_or_else(|| {
            let advice = "It needs libze_loader.so.1 in the library search path, and an Intel GPU or --machine.";
            unavailable(format!("Unified Runtime {} finds no Level Zero device\n{advice}", self.release))
        })
    }

    pub(super) fn devices_of(&self, platform: ur_platform_handle_t) -> Result<Vec<Device>> {
        let get = |room, list, count| ur!(self, platform.urDeviceGet(platform, UR_DEVICE_TYPE_ALL, room, list, count));
        Ok(items(get)?.into_iter().map(Device::from_ur).collect())
    }

    pub(super) fn describe_platform(&self) -> Result<Platform> {
        let [name, version] = [UR_PLATFORM_INFO_NAME, UR_PLATFORM_INFO_VERSION].map(|what| {
            text(|room, value, size| ur!(self, platform.urPlatformGetInfo(self.platform, what, room, value, size)))
        });
        let mut driver = 0;
        ur!(self, platform.urPlatformGetNativeHandle(self.platform, &mut driver))?;
        let generation = if name?.ends_with("V2") { "v2" } else { "v1" };
        let mut platform = Platform::default();
        platform.adapter = NAME.into();
        platform.driver = format!("{} ({generation} adapter, Level Zero {})", self.release, version?);
        platform.page_size = page_size();
        platform.default_context = has_default_context(driver);
        Ok(platform)
    }

    pub(super) fn partition(&self, device: Device) -> Result<Vec<Device>> {
        let device = device.ur();
        if info!(self, platform.urDeviceGetInfo(device, UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES) -> u32)? == 0 {
            return Ok(Vec::new());
        }
        let value = ur_device_partition_value_t { affinity_domain: UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA };
        let by_tile = ur_device_partition_property_t { r#type: UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, value };
        let how = ur_device_partition_properties_t {
            stype: UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
            pNext: null_mut(),
            pProperties: &by_tile,
            PropCount: 1,
        };
        let parts = items(|room, list, count| ur!(self, platform.urDevicePartition(device, &how, room, list, count)))?;
        Ok(parts.into_iter().map(Device::from_ur).collect())
    }

    fn parent(&self, device: Device) -> Result<Option<Device>> {
        let what = UR_DEVICE_INFO_PARENT_DEVICE;
        info!(self, platform.urDeviceGetInfo(device.ur(), what) -> ur_device_handle_t).map(unless_null)
    }

    pub(super) fn describe_device(&self, device: Device) -> Result<DeviceInfo> {
        let mut about = DeviceInfo::default();
        about.parent = self.parent(device)?;
        let device = device.ur();
        let has = |what| info!(self, platform.urDeviceGetInfo(device, what) -> ur_bool_t).map(|it| it != 0);
        let what = UR_DEVICE_INFO_NAME;
        about.name = text(|room, value, size| ur!(self, platform.urDeviceGetInfo(device, what, room, value, size)))?;
        about.memory = info!(self, platform.urDeviceGetInfo(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE) -> u64)?;
        let what = UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT;
        about.shared_memory = info!(self, platform.urDeviceGetInfo(device, what) -> u32)? != 0;
        about.images = has(UR_DEVICE_INFO_IMAGE_SUPPORT)?;
        about.host_registration = self.functions.register.urUSMHostAllocRegisterExp.is_some()
            && has(UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP)?;
        about.read_only_registration = about.host_registration;
        Ok(about)
    }

    pub(super) fn describe_peer(&self, device: Device, peer: Device) -> Result<PeerInfo> {
        let has = |what| info!(self, platform.urUsmP2PPeerAccessGetInfoExp(device.ur(), peer.ur(), what) -> i32);
        let mut about = PeerInfo::default();
        about.access = has(UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT)? != 0;
        about.atomics = has(UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT)? != 0;
        Ok(about)
    }

    pub(super) fn describe_context(&self, context: Context) -> Result<ContextInfo> {
        let context = context.ur();
        let count = info!(self, platform.urContextGetInfo(context, UR_CONTEXT_INFO_NUM_DEVICES) -> u32)?;
        let mut devices = vec![ur_device_handle_t::default(); count as usize];
        let (room, list, mut native) = (size_of_val(&*devices), devices.as_mut_ptr().cast(), 0);
        ur!(self, platform.urContextGetInfo(context, UR_CONTEXT_INFO_DEVICES, room, list, null_mut()))?;
        ur!(self, platform.urContextGetNativeHandle(context, &mut native))?;
        let mut about = ContextInfo::default();
        about.devices = devices.into_iter().map(Device::from_ur).collect();
        about.references = info!(self, platform.urContextGetInfo(context, UR_CONTEXT_INFO_REFERENCE_COUNT) -> u32)?;
        about.native = native as u64;
        Ok(about)
    }

    /// The runtime has no such query. Cases need one to choose their devices, so it is worked out from others.
    pub(super) fn infer_connection(&self, from: (Context, Device), to: (Context, Device)) -> Result<Connection> {
        let root = |device| self.parent(device).map(|parent| parent.unwrap_or(device));
        let (source, reader) = (root(from.1)?, root(to.1)?);
        Ok(if self.describe_context(from.0)?.native != self.describe_context(to.0)?.native {
            Connection::None
        } else if source == reader {
            Connection::Unified
        } else if self.describe_peer(reader, source)?.access {
            Connection::Migratable
        } else {
            Connection::None
        })
    }
}

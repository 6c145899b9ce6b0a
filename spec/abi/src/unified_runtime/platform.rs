//! Adapters, platforms, devices, peers and contexts.

use std::ffi::{c_uint, c_void};

use super::ur_result_t;

crate::declare::topic! {
    handles {
        ur_adapter_handle_t, ur_platform_handle_t, ur_device_handle_t, ur_context_handle_t,
    }
    integers {
        ur_structure_type_t = c_uint;
        ur_native_handle_t = usize;
        ur_bool_t = u8;
        ur_backend_t = c_uint;
        ur_platform_info_t = c_uint;
        ur_device_type_t = c_uint;
        ur_device_info_t = c_uint;
        ur_device_partition_t = c_uint;
        ur_exp_peer_info_t = c_uint;
        ur_context_info_t = c_uint;
    }
    constants {
        ur_structure_type_t {
            UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES = 0,
            UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES = 26,
        }
        ur_backend_t { UR_BACKEND_LEVEL_ZERO = 1, }
        ur_platform_info_t {
            UR_PLATFORM_INFO_NAME = 1,
            UR_PLATFORM_INFO_VERSION = 3,
            UR_PLATFORM_INFO_BACKEND = 6,
        }
        ur_device_type_t { UR_DEVICE_TYPE_ALL = 2, }
        ur_device_info_t {
            UR_DEVICE_INFO_IMAGE_SUPPORT = 29,
            UR_DEVICE_INFO_GLOBAL_MEM_SIZE = 46,
            UR_DEVICE_INFO_NAME = 66,
            UR_DEVICE_INFO_PARENT_DEVICE = 75,
            UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES = 77,
            UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT = 85,
        }
        ur_device_partition_t { UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 0x1088, }
        u32 { UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA = 1, }
        ur_exp_peer_info_t {
            UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT = 0,
            UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT = 1,
        }
        ur_context_info_t {
            UR_CONTEXT_INFO_NUM_DEVICES = 0,
            UR_CONTEXT_INFO_DEVICES = 1,
            UR_CONTEXT_INFO_REFERENCE_COUNT = 2,
        }
    }
    structs {
        ur_device_partition_value_t { affinity_domain: u32, }
        ur_device_partition_property_t { r#type: ur_device_partition_t, value: ur_device_partition_value_t, }
        ur_device_partition_properties_t {
            stype: ur_structure_type_t,
            pNext: *mut c_void,
            pProperties: *const ur_device_partition_property_t,
            PropCount: usize,
        }
        ur_context_properties_t { stype: ur_structure_type_t, pNext: *mut c_void, flags: u32, }
    }
    functions PlatformFunctions -> ur_result_t {
        urAdapterGet(room: u32, adapters: *mut ur_adapter_handle_t, count: *mut u32);
        urPlatformGet(adapter: ur_adapter_handle_t, room: u32, platforms: *mut ur_platform_handle_t, count: *mut u32);
        urPlatformGetInfo(
            platform: ur_platform_handle_t, what: ur_platform_info_t, room: usize, value: *mut c_void, size: *mut usize,
        );
        urPlatformGetNativeHandle(platform: ur_platform_handle_t, native: *mut ur_native_handle_t);
        urDeviceGet(
            platform: ur_platform_handle_t, kind: ur_device_type_t, room: u32, devices: *mut ur_device_handle_t,
            count: *mut u32,
        );
        urDeviceGetInfo(
            device: ur_device_handle_t, what: ur_device_info_t, room: usize, value: *mut c_void, size: *mut usize,
        );
        urDevicePartition(
            device: ur_device_handle_t, how: *const ur_device_partition_properties_t, room: u32,
            parts: *mut ur_device_handle_t, count: *mut u32,
        );
        urUsmP2PEnablePeerAccessExp(device: ur_device_handle_t, peer: ur_device_handle_t);
        urUsmP2PDisablePeerAccessExp(device: ur_device_handle_t, peer: ur_device_handle_t);
        urUsmP2PPeerAccessGetInfoExp(
            device: ur_device_handle_t, peer: ur_device_handle_t, what: ur_exp_peer_info_t, room: usize,
            value: *mut c_void, size: *mut usize,
        );
        urContextCreate(
            count: u32, devices: *const ur_device_handle_t, properties: *const ur_context_properties_t,
            context: *mut ur_context_handle_t,
        );
        urContextRetain(context: ur_context_handle_t);
        urContextRelease(context: ur_context_handle_t);
        urContextGetInfo(
            context: ur_context_handle_t, what: ur_context_info_t, room: usize, value: *mut c_void, size: *mut usize,
        );
        urContextGetNativeHandle(context: ur_context_handle_t, native: *mut ur_native_handle_t);
    }
}

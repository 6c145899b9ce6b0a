//! Devices, their properties and the links between them.

use std::ffi::{c_char, c_void};

use super::*;

crate::declare::topic! {
    handles { ze_device_handle_t }
    integers {
        ze_device_type_t = u32;
        ze_device_property_flags_t = u32;
        ze_device_module_flags_t = u32;
        ze_device_fp_flags_t = u32;
        ze_command_queue_group_property_flags_t = u32;
        ze_memory_access_cap_flags_t = u32;
        ze_device_p2p_property_flags_t = u32;
        ze_bandwidth_unit_t = u32;
        ze_latency_unit_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 3,
            ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 4,
            ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 5,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 6,
            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 7,
            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 8,
            ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES = 9,
            ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES = 10,
            ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES = 11,
            ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES = 12,
            ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f,
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 = 0x20006,
            ZE_STRUCTURE_TYPE_DEVICE_P2P_BANDWIDTH_EXP_PROPERTIES = 0x2000a,
        }
        ze_device_type_t {
            ZE_DEVICE_TYPE_GPU = 1,
            ZE_DEVICE_TYPE_CPU = 2,
        }
        ze_device_property_flags_t {
            ZE_DEVICE_PROPERTY_FLAG_INTEGRATED = 1,
            ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE = 2,
            ZE_DEVICE_PROPERTY_FLAG_ECC = 4,
            ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING = 8,
        }
        ze_device_module_flags_t {
            ZE_DEVICE_MODULE_FLAG_FP16 = 1,
            ZE_DEVICE_MODULE_FLAG_FP64 = 2,
            ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 4,
            ZE_DEVICE_MODULE_FLAG_DP4A = 8,
        }
        ze_device_fp_flags_t {
            ZE_DEVICE_FP_FLAG_DENORM = 1,
            ZE_DEVICE_FP_FLAG_INF_NAN = 2,
            ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST = 4,
            ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO = 8,
            ZE_DEVICE_FP_FLAG_ROUND_TO_INF = 16,
            ZE_DEVICE_FP_FLAG_FMA = 32,
        }
        ze_command_queue_group_property_flags_t {
            ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1,
            ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY = 2,
            ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS = 4,
            ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS = 8,
        }
        ze_memory_access_cap_flags_t {
            ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1,
            ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC = 2,
            ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT = 4,
            ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC = 8,
        }
        ze_device_p2p_property_flags_t {
            ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS = 1,
            ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS = 2,
        }
        ze_bandwidth_unit_t {
            ZE_BANDWIDTH_UNIT_UNKNOWN = 0,
            ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC = 1,
            ZE_BANDWIDTH_UNIT_BYTES_PER_CLOCK = 2,
        }
        ze_latency_unit_t {
            ZE_LATENCY_UNIT_UNKNOWN = 0,
            ZE_LATENCY_UNIT_NANOSEC = 1,
        }
    }
    structs {
        ze_device_uuid_t {
            id: [u8; 16],
        }
        ze_native_kernel_uuid_t {
            id: [u8; 16],
        }
        ze_device_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            r#type: ze_device_type_t,
            vendorId: u32,
            deviceId: u32,
            flags: ze_device_property_flags_t,
            subdeviceId: u32,
            coreClockRate: u32,
            maxMemAllocSize: u64,
            maxHardwareContexts: u32,
            maxCommandQueuePriority: u32,
            numThreadsPerEU: u32,
            physicalEUSimdWidth: u32,
            numEUsPerSubslice: u32,
            numSubslicesPerSlice: u32,
            numSlices: u32,
            timerResolution: u64,
            timestampValidBits: u32,
            kernelTimestampValidBits: u32,
            uuid: ze_device_uuid_t,
            name: [c_char; 256],
        }
        ze_device_ip_version_ext_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            ipVersion: u32,
        }
        ze_device_compute_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            maxTotalGroupSize: u32,
            maxGroupSizeX: u32,
            maxGroupSizeY: u32,
            maxGroupSizeZ: u32,
            maxGroupCountX: u32,
            maxGroupCountY: u32,
            maxGroupCountZ: u32,
            maxSharedLocalMemory: u32,
            numSubGroupSizes: u32,
            subGroupSizes: [u32; 8],
        }
        ze_device_module_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            spirvVersionSupported: u32,
            flags: ze_device_module_flags_t,
            fp16flags: ze_device_fp_flags_t,
            fp32flags: ze_device_fp_flags_t,
            fp64flags: ze_device_fp_flags_t,
            maxArgumentsSize: u32,
            printfBufferSize: u32,
            nativeKernelSupported: ze_native_kernel_uuid_t,
        }
        ze_command_queue_group_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: ze_command_queue_group_property_flags_t,
            maxMemoryFillPatternSize: usize,
            numQueues: u32,
        }
        ze_device_memory_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: u32,
            maxClockRate: u32,
            maxBusWidth: u32,
            totalSize: u64,
            name: [c_char; 256],
        }
        ze_device_memory_access_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            hostAllocCapabilities: ze_memory_access_cap_flags_t,
            deviceAllocCapabilities: ze_memory_access_cap_flags_t,
            sharedSingleDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
            sharedCrossDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
            sharedSystemAllocCapabilities: ze_memory_access_cap_flags_t,
        }
        ze_device_cache_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: u32,
            cacheSize: usize,
        }
        ze_device_image_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            maxImageDims1D: u32,
            maxImageDims2D: u32,
            maxImageDims3D: u32,
            maxImageBufferSize: u64,
            maxImageArraySlices: u32,
            maxSamplers: u32,
            maxReadImageArgs: u32,
            maxWriteImageArgs: u32,
        }
        ze_device_external_memory_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            memoryAllocationImportTypes: u32,
            memoryAllocationExportTypes: u32,
            imageImportTypes: u32,
            imageExportTypes: u32,
        }
        ze_device_p2p_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: ze_device_p2p_property_flags_t,
        }
        ze_device_p2p_bandwidth_exp_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            logicalBandwidth: u32,
            physicalBandwidth: u32,
            bandwidthUnit: ze_bandwidth_unit_t,
            logicalLatency: u32,
            physicalLatency: u32,
            latencyUnit: ze_latency_unit_t,
        }
    }
    /// Devices.
    functions DeviceFunctions -> ze_result_t {
        zeDeviceGet(driver: ze_driver_handle_t, count: *mut u32, devices: *mut ze_device_handle_t);
        zeDeviceGetRootDevice(device: ze_device_handle_t, root: *mut ze_device_handle_t);
        zeDeviceGetSubDevices(device: ze_device_handle_t, count: *mut u32, devices: *mut ze_device_handle_t);
        zeDeviceGetProperties(device: ze_device_handle_t, properties: *mut ze_device_properties_t);
        zeDeviceGetComputeProperties(device: ze_device_handle_t, properties: *mut ze_device_compute_properties_t);
        zeDeviceGetModuleProperties(device: ze_device_handle_t, properties: *mut ze_device_module_properties_t);
        zeDeviceGetCommandQueueGroupProperties(
            device: ze_device_handle_t,
            count: *mut u32,
            properties: *mut ze_command_queue_group_properties_t,
        );
        zeDeviceGetMemoryProperties(
            device: ze_device_handle_t,
            count: *mut u32,
            properties: *mut ze_device_memory_properties_t,
        );
        zeDeviceGetMemoryAccessProperties(
            device: ze_device_handle_t,
            properties: *mut ze_device_memory_access_properties_t,
        );
        zeDeviceGetCacheProperties(
            device: ze_device_handle_t,
            count: *mut u32,
            properties: *mut ze_device_cache_properties_t,
        );
        zeDeviceGetImageProperties(device: ze_device_handle_t, properties: *mut ze_device_image_properties_t);
        zeDeviceGetExternalMemoryProperties(
            device: ze_device_handle_t,
            properties: *mut ze_device_external_memory_properties_t,
        );
        zeDeviceGetP2PProperties(
            device: ze_device_handle_t,
            peer: ze_device_handle_t,
            properties: *mut ze_device_p2p_properties_t,
        );
        zeDeviceCanAccessPeer(device: ze_device_handle_t, peer: ze_device_handle_t, can: *mut ze_bool_t);
        zeDeviceGetStatus(device: ze_device_handle_t);
        zeDeviceGetGlobalTimestamps(device: ze_device_handle_t, host_time: *mut u64, device_time: *mut u64);
        zeDeviceSynchronize(device: ze_device_handle_t);
    }
}

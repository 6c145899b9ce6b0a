//! Starting the API, and asking about drivers.

use std::ffi::{c_char, c_void};

use super::*;

crate::declare::topic! {
    handles { ze_driver_handle_t }
    integers {
        ze_api_version_t = u32;
        ze_init_flags_t = u32;
        ze_init_driver_type_flags_t = u32;
        ze_ipc_property_flags_t = u32;
        ze_driver_ddi_handle_ext_flags_t = u32;
        ze_driver_memory_free_policy_ext_flags_t = u32;
        ze_bool_t = u8;
        ze_structure_type_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 1,
            ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES = 2,
            ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES = 0x10009,
            ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021,
            ZE_STRUCTURE_TYPE_DRIVER_DDI_HANDLES_EXT_PROPERTIES = 0x20027,
        }
        ze_api_version_t {
            ZE_API_VERSION_1_0 = 0x10000,
            ZE_API_VERSION_1_7 = 0x10007,
            ZE_API_VERSION_1_10 = 0x1000a,
            ZE_API_VERSION_1_13 = 0x1000d,
            ZE_API_VERSION_1_14 = 0x1000e,
        }
        ze_init_flags_t {
            ZE_INIT_FLAG_GPU_ONLY = 1,
            ZE_INIT_FLAG_VPU_ONLY = 2,
        }
        ze_init_driver_type_flags_t {
            ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1,
            ZE_INIT_DRIVER_TYPE_FLAG_NPU = 2,
        }
        ze_ipc_property_flags_t {
            ZE_IPC_PROPERTY_FLAG_MEMORY = 1,
            ZE_IPC_PROPERTY_FLAG_EVENT_POOL = 2,
        }
        ze_driver_ddi_handle_ext_flags_t {
            ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED = 1,
        }
        ze_driver_memory_free_policy_ext_flags_t {
            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE = 1,
            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE = 2,
        }
    }
    structs {
        ze_base_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
        }
        ze_base_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
        }
        ze_init_driver_type_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_init_driver_type_flags_t,
        }
        ze_driver_uuid_t {
            id: [u8; 16],
        }
        ze_driver_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            uuid: ze_driver_uuid_t,
            driverVersion: u32,
        }
        ze_driver_ipc_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: ze_ipc_property_flags_t,
        }
        ze_driver_extension_properties_t {
            name: [c_char; 256],
            version: u32,
        }
        ze_driver_ddi_handles_ext_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: ze_driver_ddi_handle_ext_flags_t,
        }
        ze_driver_memory_free_ext_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            freePolicies: ze_driver_memory_free_policy_ext_flags_t,
        }
    }
    /// Drivers.
    functions DriverFunctions -> ze_result_t {
        zeInit(flags: ze_init_flags_t);
        zeInitDrivers(
            count: *mut u32,
            drivers: *mut ze_driver_handle_t,
            #[input] desc: *mut ze_init_driver_type_desc_t,
        );
        zeDriverGet(count: *mut u32, drivers: *mut ze_driver_handle_t);
        zeDriverGetApiVersion(driver: ze_driver_handle_t, version: *mut ze_api_version_t);
        zeDriverGetProperties(driver: ze_driver_handle_t, properties: *mut ze_driver_properties_t);
        zeDriverGetIpcProperties(driver: ze_driver_handle_t, properties: *mut ze_driver_ipc_properties_t);
        zeDriverGetExtensionProperties(
            driver: ze_driver_handle_t,
            count: *mut u32,
            properties: *mut ze_driver_extension_properties_t,
        );
        zeDriverGetLastErrorDescription(driver: ze_driver_handle_t, text: *mut *const c_char);
        zeDriverGetExtensionFunctionAddress(driver: ze_driver_handle_t, name: *const c_char, address: *mut *mut c_void);
    }
}

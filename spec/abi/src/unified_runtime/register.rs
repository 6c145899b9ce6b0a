//! Registered host memory, which only 2026.2.1 has.

use std::ffi::c_void;

use super::{ur_context_handle_t, ur_device_info_t, ur_result_t, ur_structure_type_t};

crate::declare::topic! {
    handles {}
    integers {}
    constants {
        ur_structure_type_t { UR_STRUCTURE_TYPE_EXP_USM_HOST_ALLOC_REGISTER_PROPERTIES = 0x7000, }
        ur_device_info_t { UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP = 0x2090, }
        u32 { UR_EXP_USM_HOST_ALLOC_REGISTER_FLAG_READ_ONLY = 1, }
    }
    structs {
        ur_exp_usm_host_alloc_register_properties_t { stype: ur_structure_type_t, pNext: *mut c_void, flags: u32, }
    }
    functions RegisterFunctions -> ur_result_t {
        urUSMHostAllocRegisterExp(
            context: ur_context_handle_t, ptr: *mut c_void, size: usize,
            properties: *const ur_exp_usm_host_alloc_register_properties_t,
        );
        urUSMHostAllocUnregisterExp(context: ur_context_handle_t, ptr: *mut c_void);
    }
}

//! Contexts and residency.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles { ze_context_handle_t }
    integers {
        ze_context_flags_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_CONTEXT_DESC = 13,
        }
        ze_context_flags_t {
            ZE_CONTEXT_FLAG_TBD = 1,
        }
    }
    structs {
        ze_context_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_context_flags_t,
        }
    }
    /// Contexts.
    functions ContextFunctions -> ze_result_t {
        zeContextCreate(driver: ze_driver_handle_t, desc: *const ze_context_desc_t, context: *mut ze_context_handle_t);
        zeContextCreateEx(
            driver: ze_driver_handle_t,
            desc: *const ze_context_desc_t,
            count: u32,
            #[input] devices: *mut ze_device_handle_t,
            context: *mut ze_context_handle_t,
        );
        zeContextDestroy(context: ze_context_handle_t);
        zeContextGetStatus(context: ze_context_handle_t);
        zeContextMakeMemoryResident(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            ptr: *mut c_void,
            size: usize,
        );
        zeContextEvictMemory(context: ze_context_handle_t, device: ze_device_handle_t, ptr: *mut c_void, size: usize);
        zeContextMakeImageResident(context: ze_context_handle_t, device: ze_device_handle_t, image: ze_image_handle_t);
        zeContextEvictImage(context: ze_context_handle_t, device: ze_device_handle_t, image: ze_image_handle_t);
    }
}

//! Unified shared memory.

use std::ffi::{c_uint, c_void};

use super::{
    ur_context_handle_t, ur_device_handle_t, ur_event_handle_t, ur_queue_handle_t, ur_result_t, ur_structure_type_t,
};

crate::declare::topic! {
    handles { ur_usm_pool_handle_t }
    integers {
        ur_usm_alloc_info_t = c_uint;
        ur_usm_type_t = c_uint;
    }
    constants {
        ur_structure_type_t { UR_STRUCTURE_TYPE_USM_DESC = 7, }
        ur_usm_alloc_info_t {
            UR_USM_ALLOC_INFO_TYPE = 0,
            UR_USM_ALLOC_INFO_BASE_PTR = 1,
            UR_USM_ALLOC_INFO_SIZE = 2,
            UR_USM_ALLOC_INFO_DEVICE = 3,
        }
        ur_usm_type_t { UR_USM_TYPE_HOST = 1, UR_USM_TYPE_DEVICE = 2, UR_USM_TYPE_SHARED = 3, }
    }
    structs {
        ur_usm_desc_t { stype: ur_structure_type_t, pNext: *const c_void, hints: u32, align: u32, }
    }
    functions UsmFunctions -> ur_result_t {
        urUSMHostAlloc(
            context: ur_context_handle_t, about: *const ur_usm_desc_t, pool: ur_usm_pool_handle_t, size: usize,
            ptr: *mut *mut c_void,
        );
        urUSMDeviceAlloc(
            context: ur_context_handle_t, device: ur_device_handle_t, about: *const ur_usm_desc_t,
            pool: ur_usm_pool_handle_t, size: usize, ptr: *mut *mut c_void,
        );
        urUSMSharedAlloc(
            context: ur_context_handle_t, device: ur_device_handle_t, about: *const ur_usm_desc_t,
            pool: ur_usm_pool_handle_t, size: usize, ptr: *mut *mut c_void,
        );
        urUSMFree(context: ur_context_handle_t, ptr: *mut c_void);
        urUSMGetMemAllocInfo(
            context: ur_context_handle_t, ptr: *const c_void, what: ur_usm_alloc_info_t, room: usize,
            value: *mut c_void, size: *mut usize,
        );
        urEnqueueUSMMemcpy(
            queue: ur_queue_handle_t, blocking: bool, dst: *mut c_void, src: *const c_void, size: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueUSMMemcpy2D(
            queue: ur_queue_handle_t, blocking: bool, dst: *mut c_void, dst_pitch: usize, src: *const c_void,
            src_pitch: usize, width: usize, height: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueUSMFill(
            queue: ur_queue_handle_t, dst: *mut c_void, pattern_size: usize, pattern: *const c_void, size: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueUSMFill2D(
            queue: ur_queue_handle_t, dst: *mut c_void, pitch: usize, pattern_size: usize, pattern: *const c_void,
            width: usize, height: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
    }
}

//! Copies and fills.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles {}
    integers {}
    constants {}
    structs {
        ze_copy_region_t {
            originX: u32,
            originY: u32,
            originZ: u32,
            width: u32,
            height: u32,
            depth: u32,
        }
        ze_image_region_t {
            originX: u32,
            originY: u32,
            originZ: u32,
            width: u32,
            height: u32,
            depth: u32,
        }
    }
    /// Copies and fills.
    functions CopyFunctions -> ze_result_t {
        zeCommandListAppendMemoryCopy(
            list: ze_command_list_handle_t,
            dst: *mut c_void,
            src: *const c_void,
            size: usize,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendMemoryFill(
            list: ze_command_list_handle_t,
            ptr: *mut c_void,
            pattern: *const c_void,
            pattern_size: usize,
            size: usize,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendMemoryCopyRegion(
            list: ze_command_list_handle_t,
            dst: *mut c_void,
            dst_region: *const ze_copy_region_t,
            dst_pitch: u32,
            dst_slice_pitch: u32,
            src: *const c_void,
            src_region: *const ze_copy_region_t,
            src_pitch: u32,
            src_slice_pitch: u32,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendMemoryCopyFromContext(
            list: ze_command_list_handle_t,
            dst: *mut c_void,
            src_context: ze_context_handle_t,
            src: *const c_void,
            size: usize,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopy(
            list: ze_command_list_handle_t,
            dst: ze_image_handle_t,
            src: ze_image_handle_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopyRegion(
            list: ze_command_list_handle_t,
            dst: ze_image_handle_t,
            src: ze_image_handle_t,
            dst_region: *const ze_image_region_t,
            src_region: *const ze_image_region_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopyToMemory(
            list: ze_command_list_handle_t,
            dst: *mut c_void,
            src: ze_image_handle_t,
            src_region: *const ze_image_region_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopyFromMemory(
            list: ze_command_list_handle_t,
            dst: ze_image_handle_t,
            src: *const c_void,
            dst_region: *const ze_image_region_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopyToMemoryExt(
            list: ze_command_list_handle_t,
            dst: *mut c_void,
            src: ze_image_handle_t,
            src_region: *const ze_image_region_t,
            dst_pitch: u32,
            dst_slice_pitch: u32,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendImageCopyFromMemoryExt(
            list: ze_command_list_handle_t,
            dst: ze_image_handle_t,
            src: *const c_void,
            dst_region: *const ze_image_region_t,
            src_pitch: u32,
            src_slice_pitch: u32,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
    }
}

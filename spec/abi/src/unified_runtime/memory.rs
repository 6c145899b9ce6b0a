//! Buffers and images.

use std::ffi::{c_uint, c_void};

use super::{ur_context_handle_t, ur_event_handle_t, ur_queue_handle_t, ur_result_t, ur_structure_type_t};

crate::declare::topic! {
    handles { ur_mem_handle_t }
    integers {
        ur_mem_info_t = c_uint;
        ur_mem_type_t = c_uint;
        ur_buffer_create_type_t = c_uint;
        ur_image_channel_order_t = c_uint;
        ur_image_channel_type_t = c_uint;
    }
    constants {
        ur_structure_type_t {
            UR_STRUCTURE_TYPE_IMAGE_DESC = 1,
            UR_STRUCTURE_TYPE_BUFFER_PROPERTIES = 2,
            UR_STRUCTURE_TYPE_BUFFER_REGION = 3,
        }
        u32 {
            UR_MEM_FLAG_READ_WRITE = 1,
            UR_MEM_FLAG_WRITE_ONLY = 2,
            UR_MEM_FLAG_READ_ONLY = 4,
            UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER = 32,
            UR_MAP_FLAG_READ = 1,
            UR_MAP_FLAG_WRITE = 2,
            UR_MAP_FLAG_WRITE_INVALIDATE_REGION = 4,
        }
        ur_mem_info_t { UR_MEM_INFO_SIZE = 0, }
        ur_mem_type_t { UR_MEM_TYPE_IMAGE2D = 0, UR_MEM_TYPE_IMAGE3D = 1, UR_MEM_TYPE_IMAGE1D = 3, }
        ur_buffer_create_type_t { UR_BUFFER_CREATE_TYPE_REGION = 0, }
        ur_image_channel_order_t { UR_IMAGE_CHANNEL_ORDER_RGBA = 5, }
        ur_image_channel_type_t {
            UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 = 10,
            UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16 = 11,
            UR_IMAGE_CHANNEL_TYPE_FLOAT = 14,
        }
    }
    structs {
        ur_buffer_properties_t { stype: ur_structure_type_t, pNext: *mut c_void, pHost: *mut c_void, }
        ur_buffer_region_t { stype: ur_structure_type_t, pNext: *const c_void, origin: usize, size: usize, }
        ur_rect_offset_t { x: u64, y: u64, z: u64, }
        ur_rect_region_t { width: u64, height: u64, depth: u64, }
        ur_image_format_t { channelOrder: ur_image_channel_order_t, channelType: ur_image_channel_type_t, }
        ur_image_desc_t {
            stype: ur_structure_type_t,
            pNext: *const c_void,
            r#type: ur_mem_type_t,
            width: usize,
            height: usize,
            depth: usize,
            arraySize: usize,
            rowPitch: usize,
            slicePitch: usize,
            numMipLevel: u32,
            numSamples: u32,
        }
    }
    functions MemoryFunctions -> ur_result_t {
        urMemBufferCreate(
            context: ur_context_handle_t, flags: u32, size: usize, properties: *const ur_buffer_properties_t,
            buffer: *mut ur_mem_handle_t,
        );
        urMemBufferPartition(
            buffer: ur_mem_handle_t, flags: u32, kind: ur_buffer_create_type_t, region: *const ur_buffer_region_t,
            part: *mut ur_mem_handle_t,
        );
        urMemImageCreate(
            context: ur_context_handle_t, flags: u32, format: *const ur_image_format_t, about: *const ur_image_desc_t,
            data: *mut c_void, image: *mut ur_mem_handle_t,
        );
        urMemRelease(memory: ur_mem_handle_t);
        urMemGetInfo(memory: ur_mem_handle_t, what: ur_mem_info_t, room: usize, value: *mut c_void, size: *mut usize);
        urEnqueueMemBufferRead(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, blocking: bool, offset: usize, size: usize,
            dst: *mut c_void, count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferWrite(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, blocking: bool, offset: usize, size: usize,
            src: *const c_void, count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferCopy(
            queue: ur_queue_handle_t, src: ur_mem_handle_t, dst: ur_mem_handle_t, src_offset: usize, dst_offset: usize,
            size: usize, count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferFill(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, pattern: *const c_void, pattern_size: usize,
            offset: usize, size: usize, count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferReadRect(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, blocking: bool, origin: ur_rect_offset_t,
            host_origin: ur_rect_offset_t, region: ur_rect_region_t, row_pitch: usize, slice_pitch: usize,
            host_row_pitch: usize, host_slice_pitch: usize, dst: *mut c_void,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferWriteRect(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, blocking: bool, origin: ur_rect_offset_t,
            host_origin: ur_rect_offset_t, region: ur_rect_region_t, row_pitch: usize, slice_pitch: usize,
            host_row_pitch: usize, host_slice_pitch: usize, src: *mut c_void,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferCopyRect(
            queue: ur_queue_handle_t, src: ur_mem_handle_t, dst: ur_mem_handle_t, src_origin: ur_rect_offset_t,
            dst_origin: ur_rect_offset_t, region: ur_rect_region_t, src_row_pitch: usize, src_slice_pitch: usize,
            dst_row_pitch: usize, dst_slice_pitch: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemBufferMap(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, blocking: bool, flags: u32, offset: usize, size: usize,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t, ptr: *mut *mut c_void,
        );
        urEnqueueMemUnmap(
            queue: ur_queue_handle_t, buffer: ur_mem_handle_t, ptr: *mut c_void,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemImageRead(
            queue: ur_queue_handle_t, image: ur_mem_handle_t, blocking: bool, origin: ur_rect_offset_t,
            region: ur_rect_region_t, row_pitch: usize, slice_pitch: usize, dst: *mut c_void,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemImageWrite(
            queue: ur_queue_handle_t, image: ur_mem_handle_t, blocking: bool, origin: ur_rect_offset_t,
            region: ur_rect_region_t, row_pitch: usize, slice_pitch: usize, src: *mut c_void,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEnqueueMemImageCopy(
            queue: ur_queue_handle_t, src: ur_mem_handle_t, dst: ur_mem_handle_t, src_origin: ur_rect_offset_t,
            dst_origin: ur_rect_offset_t, region: ur_rect_region_t,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
    }
}

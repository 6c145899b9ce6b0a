//! Queues and events.

use std::ffi::{c_uint, c_void};

use super::{ur_context_handle_t, ur_device_handle_t, ur_result_t, ur_structure_type_t};

crate::declare::topic! {
    handles { ur_queue_handle_t, ur_event_handle_t }
    integers {
        ur_queue_info_t = c_uint;
        ur_event_info_t = c_uint;
        ur_event_status_t = c_uint;
    }
    constants {
        ur_structure_type_t { UR_STRUCTURE_TYPE_QUEUE_PROPERTIES = 14, }
        u32 {
            UR_QUEUE_FLAG_PRIORITY_LOW = 1 << 5,
            UR_QUEUE_FLAG_PRIORITY_HIGH = 1 << 6,
            UR_QUEUE_FLAG_SUBMISSION_BATCHED = 1 << 7,
            UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE = 1 << 8,
        }
        ur_queue_info_t { UR_QUEUE_INFO_CONTEXT = 0, UR_QUEUE_INFO_DEVICE = 1, }
        ur_event_info_t { UR_EVENT_INFO_COMMAND_EXECUTION_STATUS = 3, }
        ur_event_status_t { UR_EVENT_STATUS_COMPLETE = 0, }
    }
    structs {
        ur_queue_properties_t { stype: ur_structure_type_t, pNext: *mut c_void, flags: u32, }
    }
    functions QueueFunctions -> ur_result_t {
        urQueueCreate(
            context: ur_context_handle_t, device: ur_device_handle_t, properties: *const ur_queue_properties_t,
            queue: *mut ur_queue_handle_t,
        );
        urQueueRelease(queue: ur_queue_handle_t);
        urQueueFinish(queue: ur_queue_handle_t);
        urQueueFlush(queue: ur_queue_handle_t);
        urQueueGetInfo(
            queue: ur_queue_handle_t, what: ur_queue_info_t, room: usize, value: *mut c_void, size: *mut usize,
        );
        urEnqueueEventsWait(
            queue: ur_queue_handle_t, count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
        urEventWait(count: u32, events: *const ur_event_handle_t);
        urEventRelease(event: ur_event_handle_t);
        urEventGetInfo(
            event: ur_event_handle_t, what: ur_event_info_t, room: usize, value: *mut c_void, size: *mut usize,
        );
    }
}

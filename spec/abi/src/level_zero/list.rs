//! Command lists, command queues and fences.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles { ze_command_list_handle_t, ze_command_queue_handle_t, ze_fence_handle_t }
    integers {
        ze_command_queue_flags_t = u32;
        ze_command_queue_mode_t = u32;
        ze_command_queue_priority_t = u32;
        ze_command_list_flags_t = u32;
        ze_fence_flags_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 14,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC = 15,
            ZE_STRUCTURE_TYPE_FENCE_DESC = 18,
        }
        ze_command_queue_flags_t {
            ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY = 1,
            ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 2,
            ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT = 4,
        }
        ze_command_queue_mode_t {
            ZE_COMMAND_QUEUE_MODE_DEFAULT = 0,
            ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS = 1,
            ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,
        }
        ze_command_queue_priority_t {
            ZE_COMMAND_QUEUE_PRIORITY_NORMAL = 0,
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW = 1,
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH = 2,
        }
        ze_command_list_flags_t {
            ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING = 1,
            ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT = 2,
            ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY = 4,
            ZE_COMMAND_LIST_FLAG_IN_ORDER = 8,
        }
        ze_fence_flags_t {
            ZE_FENCE_FLAG_SIGNALED = 1,
        }
    }
    structs {
        ze_command_queue_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            ordinal: u32,
            index: u32,
            flags: ze_command_queue_flags_t,
            mode: ze_command_queue_mode_t,
            priority: ze_command_queue_priority_t,
        }
        ze_command_list_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            commandQueueGroupOrdinal: u32,
            flags: ze_command_list_flags_t,
        }
        ze_fence_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_fence_flags_t,
        }
    }
    /// Command lists, command queues and fences.
    functions ListFunctions -> ze_result_t {
        zeCommandListCreateImmediate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_command_queue_desc_t,
            list: *mut ze_command_list_handle_t,
        );
        zeCommandListCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_command_list_desc_t,
            list: *mut ze_command_list_handle_t,
        );
        zeCommandListDestroy(list: ze_command_list_handle_t);
        zeCommandListClose(list: ze_command_list_handle_t);
        zeCommandListReset(list: ze_command_list_handle_t);
        zeCommandListHostSynchronize(list: ze_command_list_handle_t, timeout: u64);
        zeCommandListGetDeviceHandle(list: ze_command_list_handle_t, device: *mut ze_device_handle_t);
        zeCommandListGetContextHandle(list: ze_command_list_handle_t, context: *mut ze_context_handle_t);
        zeCommandListGetOrdinal(list: ze_command_list_handle_t, ordinal: *mut u32);
        zeCommandListIsImmediate(list: ze_command_list_handle_t, immediate: *mut ze_bool_t);
        zeCommandListAppendBarrier(
            list: ze_command_list_handle_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendWriteGlobalTimestamp(
            list: ze_command_list_handle_t,
            #[address] dst: *mut u64,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendQueryKernelTimestamps(
            list: ze_command_list_handle_t,
            count: u32,
            #[input] events: *mut ze_event_handle_t,
            dst: *mut c_void,
            offsets: *const usize,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListImmediateAppendCommandListsExp(
            list: ze_command_list_handle_t,
            count: u32,
            #[input] lists: *mut ze_command_list_handle_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendMemoryRangesBarrier(
            list: ze_command_list_handle_t,
            count: u32,
            sizes: *const usize,
            #[input] ranges: *mut *const c_void,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListImmediateGetIndex(list: ze_command_list_handle_t, index: *mut u32);
        zeCommandQueueGetOrdinal(queue: ze_command_queue_handle_t, ordinal: *mut u32);
        zeCommandQueueGetIndex(queue: ze_command_queue_handle_t, index: *mut u32);
        zeCommandQueueCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_command_queue_desc_t,
            queue: *mut ze_command_queue_handle_t,
        );
        zeCommandQueueDestroy(queue: ze_command_queue_handle_t);
        zeCommandQueueExecuteCommandLists(
            queue: ze_command_queue_handle_t,
            count: u32,
            #[input] lists: *mut ze_command_list_handle_t,
            fence: ze_fence_handle_t,
        );
        zeCommandQueueSynchronize(queue: ze_command_queue_handle_t, timeout: u64);
        zeFenceCreate(queue: ze_command_queue_handle_t, desc: *const ze_fence_desc_t, fence: *mut ze_fence_handle_t);
        zeFenceDestroy(fence: ze_fence_handle_t);
        zeFenceHostSynchronize(fence: ze_fence_handle_t, timeout: u64);
        zeFenceQueryStatus(fence: ze_fence_handle_t);
        zeFenceReset(fence: ze_fence_handle_t);
    }
}

//! Events and their pools.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles { ze_event_handle_t, ze_event_pool_handle_t }
    integers {
        ze_event_pool_flags_t = u32;
        ze_event_scope_flags_t = u32;
        ze_event_counter_based_flags_t = u32;
        ze_event_pool_counter_based_exp_flags_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 16,
            ZE_STRUCTURE_TYPE_EVENT_DESC = 17,
            ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC = 0x20014,
            ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC = 0x2003a,
        }
        ze_event_pool_flags_t {
            ZE_EVENT_POOL_FLAG_HOST_VISIBLE = 1,
            ZE_EVENT_POOL_FLAG_IPC = 2,
            ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP = 4,
            ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP = 8,
        }
        ze_event_scope_flags_t {
            ZE_EVENT_SCOPE_FLAG_SUBDEVICE = 1,
            ZE_EVENT_SCOPE_FLAG_DEVICE = 2,
            ZE_EVENT_SCOPE_FLAG_HOST = 4,
        }
        ze_event_pool_counter_based_exp_flags_t {
            ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE = 1,
            ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE = 2,
        }
    }
    structs {
        ze_event_pool_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_event_pool_flags_t,
            count: u32,
        }
        ze_event_pool_counter_based_exp_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_event_pool_counter_based_exp_flags_t,
        }
        ze_event_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            index: u32,
            signal: ze_event_scope_flags_t,
            wait: ze_event_scope_flags_t,
        }
        ze_event_counter_based_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_event_counter_based_flags_t,
            signal: ze_event_scope_flags_t,
            wait: ze_event_scope_flags_t,
        }
        ze_kernel_timestamp_data_t {
            kernelStart: u64,
            kernelEnd: u64,
        }
        ze_kernel_timestamp_result_t {
            global: ze_kernel_timestamp_data_t,
            context: ze_kernel_timestamp_data_t,
        }
    }
    /// Events and their pools.
    functions EventFunctions -> ze_result_t {
        zeEventPoolCreate(
            context: ze_context_handle_t,
            desc: *const ze_event_pool_desc_t,
            count: u32,
            #[input] devices: *mut ze_device_handle_t,
            pool: *mut ze_event_pool_handle_t,
        );
        zeEventPoolDestroy(pool: ze_event_pool_handle_t);
        zeEventCreate(pool: ze_event_pool_handle_t, desc: *const ze_event_desc_t, event: *mut ze_event_handle_t);
        zeEventCounterBasedCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_event_counter_based_desc_t,
            event: *mut ze_event_handle_t,
        );
        zeEventDestroy(event: ze_event_handle_t);
        zeEventHostSignal(event: ze_event_handle_t);
        zeEventHostSynchronize(event: ze_event_handle_t, timeout: u64);
        zeEventQueryStatus(event: ze_event_handle_t);
        zeEventHostReset(event: ze_event_handle_t);
        zeEventQueryKernelTimestamp(event: ze_event_handle_t, times: *mut ze_kernel_timestamp_result_t);
        zeCommandListAppendSignalEvent(list: ze_command_list_handle_t, event: ze_event_handle_t);
        zeCommandListAppendWaitOnEvents(
            list: ze_command_list_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendEventReset(list: ze_command_list_handle_t, event: ze_event_handle_t);
    }
}

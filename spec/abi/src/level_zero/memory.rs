//! Host, device, shared and mapped system memory.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles {}
    integers {
        ze_device_mem_alloc_flags_t = u32;
        ze_host_mem_alloc_flags_t = u32;
        ze_memory_type_t = u32;
        ze_relaxed_allocation_limits_exp_flags_t = u32;
        ze_memory_advice_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 21,
            ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 22,
            ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 23,
            ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC = 0x1000a,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x20001,
            ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC = 0x20037,
        }
        ze_device_mem_alloc_flags_t {
            ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_CACHED = 1,
            ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_UNCACHED = 2,
            ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT = 4,
        }
        ze_host_mem_alloc_flags_t {
            ZE_HOST_MEM_ALLOC_FLAG_BIAS_CACHED = 1,
            ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED = 2,
            ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED = 4,
            ZE_HOST_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT = 8,
            ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY = 16,
        }
        ze_memory_type_t {
            ZE_MEMORY_TYPE_UNKNOWN = 0,
            ZE_MEMORY_TYPE_HOST = 1,
            ZE_MEMORY_TYPE_DEVICE = 2,
            ZE_MEMORY_TYPE_SHARED = 3,
            ZE_MEMORY_TYPE_HOST_IMPORTED = 4,
        }
        ze_relaxed_allocation_limits_exp_flags_t {
            ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE = 1,
        }
        ze_memory_advice_t {
            ZE_MEMORY_ADVICE_SET_READ_MOSTLY = 0,
            ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY = 1,
            ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION = 2,
            ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION = 3,
            ZE_MEMORY_ADVICE_SET_NON_ATOMIC_MOSTLY = 4,
            ZE_MEMORY_ADVICE_CLEAR_NON_ATOMIC_MOSTLY = 5,
            ZE_MEMORY_ADVICE_BIAS_CACHED = 6,
            ZE_MEMORY_ADVICE_BIAS_UNCACHED = 7,
            ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION = 8,
            ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION = 9,
        }
    }
    structs {
        ze_device_mem_alloc_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_device_mem_alloc_flags_t,
            ordinal: u32,
        }
        ze_host_mem_alloc_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_host_mem_alloc_flags_t,
        }
        ze_external_memmap_sysmem_ext_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            pSystemMemory: *mut c_void,
            size: u64,
        }
        ze_relaxed_allocation_limits_exp_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_relaxed_allocation_limits_exp_flags_t,
        }
        ze_memory_free_ext_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            freePolicy: ze_driver_memory_free_policy_ext_flags_t,
        }
        ze_memory_allocation_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            r#type: ze_memory_type_t,
            id: u64,
            pageSize: u64,
        }
    }
    /// Memory.
    functions MemoryFunctions -> ze_result_t {
        zeMemAllocHost(
            context: ze_context_handle_t,
            host_desc: *const ze_host_mem_alloc_desc_t,
            size: usize,
            alignment: usize,
            ptr: *mut *mut c_void,
        );
        zeMemAllocDevice(
            context: ze_context_handle_t,
            device_desc: *const ze_device_mem_alloc_desc_t,
            size: usize,
            alignment: usize,
            device: ze_device_handle_t,
            ptr: *mut *mut c_void,
        );
        zeMemAllocShared(
            context: ze_context_handle_t,
            device_desc: *const ze_device_mem_alloc_desc_t,
            host_desc: *const ze_host_mem_alloc_desc_t,
            size: usize,
            alignment: usize,
            device: ze_device_handle_t,
            ptr: *mut *mut c_void,
        );
        zeMemFree(context: ze_context_handle_t, ptr: *mut c_void);
        zeMemFreeExt(context: ze_context_handle_t, desc: *const ze_memory_free_ext_desc_t, ptr: *mut c_void);
        zeMemGetAllocProperties(
            context: ze_context_handle_t,
            ptr: *const c_void,
            properties: *mut ze_memory_allocation_properties_t,
            device: *mut ze_device_handle_t,
        );
        zeMemGetAddressRange(
            context: ze_context_handle_t,
            ptr: *const c_void,
            base: *mut *mut c_void,
            size: *mut usize,
        );
        zeCommandListAppendMemoryPrefetch(list: ze_command_list_handle_t, ptr: *const c_void, size: usize);
        zeCommandListAppendMemAdvise(
            list: ze_command_list_handle_t,
            device: ze_device_handle_t,
            ptr: *const c_void,
            size: usize,
            advice: ze_memory_advice_t,
        );
    }
}

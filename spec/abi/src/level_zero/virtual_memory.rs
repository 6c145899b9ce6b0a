//! Virtual and physical memory, and memory that other processes open.

use std::ffi::{c_char, c_void};

use super::*;

crate::declare::topic! {
    handles { ze_physical_mem_handle_t }
    integers {
        ze_physical_mem_flags_t = u32;
        ze_memory_access_attribute_t = u32;
        ze_ipc_memory_flags_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC = 0x20,
        }
        ze_memory_access_attribute_t {
            ZE_MEMORY_ACCESS_ATTRIBUTE_NONE = 0,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE = 1,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY = 2,
        }
    }
    structs {
        ze_physical_mem_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_physical_mem_flags_t,
            size: usize,
        }
        ze_ipc_mem_handle_t {
            data: [c_char; 64],
        }
    }
    /// Virtual, physical and shared memory.
    functions VirtualMemoryFunctions -> ze_result_t {
        zeVirtualMemQueryPageSize(context: ze_context_handle_t, device: ze_device_handle_t, size: usize, page: *mut usize);
        zeVirtualMemReserve(context: ze_context_handle_t, start: *const c_void, size: usize, ptr: *mut *mut c_void);
        zeVirtualMemFree(context: ze_context_handle_t, ptr: *const c_void, size: usize);
        zePhysicalMemCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            #[input] desc: *mut ze_physical_mem_desc_t,
            physical: *mut ze_physical_mem_handle_t,
        );
        zePhysicalMemDestroy(context: ze_context_handle_t, physical: ze_physical_mem_handle_t);
        zeVirtualMemMap(
            context: ze_context_handle_t,
            ptr: *const c_void,
            size: usize,
            physical: ze_physical_mem_handle_t,
            offset: usize,
            access: ze_memory_access_attribute_t,
        );
        zeVirtualMemUnmap(context: ze_context_handle_t, ptr: *const c_void, size: usize);
        zeVirtualMemSetAccessAttribute(
            context: ze_context_handle_t,
            ptr: *const c_void,
            size: usize,
            access: ze_memory_access_attribute_t,
        );
        zeVirtualMemGetAccessAttribute(
            context: ze_context_handle_t,
            ptr: *const c_void,
            size: usize,
            access: *mut ze_memory_access_attribute_t,
            same: *mut usize,
        );
        zeMemGetIpcHandle(context: ze_context_handle_t, ptr: *const c_void, handle: *mut ze_ipc_mem_handle_t);
        zeMemOpenIpcHandle(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            handle: ze_ipc_mem_handle_t,
            flags: ze_ipc_memory_flags_t,
            ptr: *mut *mut c_void,
        );
        zeMemCloseIpcHandle(context: ze_context_handle_t, ptr: *const c_void);
        zeMemPutIpcHandle(context: ze_context_handle_t, handle: ze_ipc_mem_handle_t);
    }
}

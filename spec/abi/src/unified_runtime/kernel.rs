//! Programs, kernels and launches.

use std::ffi::{c_char, c_uint, c_void};

use super::{
    ur_context_handle_t, ur_device_handle_t, ur_event_handle_t, ur_mem_handle_t, ur_queue_handle_t, ur_result_t,
    ur_structure_type_t,
};

crate::declare::topic! {
    handles { ur_program_handle_t, ur_kernel_handle_t }
    integers { ur_exp_kernel_arg_type_t = c_uint; }
    constants {
        ur_structure_type_t { UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES = 0x5000, }
        ur_exp_kernel_arg_type_t {
            UR_EXP_KERNEL_ARG_TYPE_VALUE = 0,
            UR_EXP_KERNEL_ARG_TYPE_POINTER = 1,
            UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ = 2,
        }
    }
    structs {
        ur_exp_kernel_arg_mem_obj_tuple_t { hMem: ur_mem_handle_t, flags: u32, }
        ur_exp_kernel_arg_value_t { memObjTuple: ur_exp_kernel_arg_mem_obj_tuple_t, }
        ur_exp_kernel_arg_properties_t {
            stype: ur_structure_type_t,
            pNext: *mut c_void,
            r#type: ur_exp_kernel_arg_type_t,
            index: u32,
            size: usize,
            value: ur_exp_kernel_arg_value_t,
        }
    }
    opaque { ur_program_properties_t, ur_kernel_launch_ext_properties_t }
    functions KernelFunctions -> ur_result_t {
        urProgramCreateWithIL(
            context: ur_context_handle_t, code: *const c_void, size: usize, properties: *const ur_program_properties_t,
            program: *mut ur_program_handle_t,
        );
        urProgramBuildExp(
            program: ur_program_handle_t, count: u32, #[input] devices: *mut ur_device_handle_t, flags: u32,
            options: *const c_char,
        );
        urProgramRelease(program: ur_program_handle_t);
        urKernelCreate(program: ur_program_handle_t, name: *const c_char, kernel: *mut ur_kernel_handle_t);
        urKernelRelease(kernel: ur_kernel_handle_t);
        urEnqueueKernelLaunchWithArgsExp(
            queue: ur_queue_handle_t, kernel: ur_kernel_handle_t, dimensions: u32, offset: *const usize,
            items: *const usize, group: *const usize, arg_count: u32, args: *const ur_exp_kernel_arg_properties_t,
            properties: *const ur_kernel_launch_ext_properties_t,
            count: u32, after: *const ur_event_handle_t, done: *mut ur_event_handle_t,
        );
    }
}

//! Modules, kernels and launches.

use std::ffi::{c_char, c_void};

use super::*;

crate::declare::topic! {
    handles { ze_module_handle_t, ze_module_build_log_handle_t, ze_kernel_handle_t }
    integers {
        ze_module_format_t = u32;
        ze_module_property_flags_t = u32;
        ze_cache_config_flags_t = u32;
        ze_kernel_flags_t = u32;
        ze_kernel_indirect_access_flags_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_MODULE_DESC = 27,
            ZE_STRUCTURE_TYPE_MODULE_PROPERTIES = 28,
            ZE_STRUCTURE_TYPE_KERNEL_DESC = 29,
            ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 30,
            ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES = 0x21,
            ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES = 0x10003,
            ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES = 0x10013,
            ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC = 0x20002,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC = 0x20036,
        }
        ze_module_property_flags_t {
            ZE_MODULE_PROPERTY_FLAG_IMPORTS = 1,
        }
        ze_module_format_t {
            ZE_MODULE_FORMAT_IL_SPIRV = 0,
            ZE_MODULE_FORMAT_NATIVE = 1,
        }
        ze_kernel_flags_t {
            ZE_KERNEL_FLAG_FORCE_RESIDENCY = 1,
            ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY = 2,
        }
        ze_kernel_indirect_access_flags_t {
            ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1,
            ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 2,
            ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 4,
        }
    }
    structs {
        ze_module_constants_t {
            numConstants: u32,
            pConstantIds: *const u32,
            pConstantValues: *mut *const c_void,
        }
        ze_module_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            format: ze_module_format_t,
            inputSize: usize,
            pInputModule: *const u8,
            pBuildFlags: *const c_char,
            pConstants: *const ze_module_constants_t,
        }
        ze_module_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            flags: u32,
        }
        ze_kernel_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_kernel_flags_t,
            pKernelName: *const c_char,
        }
        ze_kernel_uuid_t {
            kid: [u8; 16],
            mid: [u8; 16],
        }
        ze_kernel_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            numKernelArgs: u32,
            requiredGroupSizeX: u32,
            requiredGroupSizeY: u32,
            requiredGroupSizeZ: u32,
            requiredNumSubGroups: u32,
            requiredSubgroupSize: u32,
            maxSubgroupSize: u32,
            maxNumSubgroups: u32,
            localMemSize: u32,
            privateMemSize: u32,
            spillMemSize: u32,
            uuid: ze_kernel_uuid_t,
        }
        ze_module_program_exp_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            count: u32,
            inputSizes: *const usize,
            pInputModules: *mut *const u8,
            pBuildFlags: *mut *const c_char,
            pConstants: *mut *const ze_module_constants_t,
        }
        ze_kernel_max_group_size_properties_ext_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            maxGroupSize: u32,
        }
        ze_kernel_preferred_group_size_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            preferredMultiple: u32,
        }
        ze_float_atomic_ext_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            fp16Flags: u32,
            fp32Flags: u32,
            fp64Flags: u32,
        }
        ze_command_list_append_launch_kernel_param_cooperative_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            isCooperative: ze_bool_t,
        }
        ze_group_size_t {
            groupSizeX: u32,
            groupSizeY: u32,
            groupSizeZ: u32,
        }
        ze_group_count_t {
            groupCountX: u32,
            groupCountY: u32,
            groupCountZ: u32,
        }
    }
    /// Modules, kernels and launches.
    functions KernelFunctions -> ze_result_t {
        zeModuleCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_module_desc_t,
            module: *mut ze_module_handle_t,
            log: *mut ze_module_build_log_handle_t,
        );
        zeModuleDynamicLink(count: u32, #[input] modules: *mut ze_module_handle_t, log: *mut ze_module_build_log_handle_t);
        zeModuleGetNativeBinary(module: ze_module_handle_t, size: *mut usize, #[input] bytes: *mut u8);
        zeModuleGetGlobalPointer(module: ze_module_handle_t, name: *const c_char, size: *mut usize, ptr: *mut *mut c_void);
        zeModuleGetFunctionPointer(module: ze_module_handle_t, name: *const c_char, function: *mut *mut c_void);
        zeKernelSetCacheConfig(kernel: ze_kernel_handle_t, flags: ze_cache_config_flags_t);
        zeKernelSetGlobalOffsetExp(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32);
        zeKernelSuggestMaxCooperativeGroupCount(kernel: ze_kernel_handle_t, groups: *mut u32);
        zeKernelGetIndirectAccess(kernel: ze_kernel_handle_t, flags: *mut ze_kernel_indirect_access_flags_t);
        zeKernelGetSourceAttributes(kernel: ze_kernel_handle_t, size: *mut u32, #[input] text: *mut *mut c_char);
        zeCommandListAppendLaunchCooperativeKernel(
            list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t,
            groups: *const ze_group_count_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendLaunchKernelWithParameters(
            list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t,
            groups: *const ze_group_count_t,
            next: *const c_void,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeModuleDestroy(module: ze_module_handle_t);
        zeModuleGetKernelNames(module: ze_module_handle_t, count: *mut u32, names: *mut *const c_char);
        zeModuleGetProperties(module: ze_module_handle_t, properties: *mut ze_module_properties_t);
        zeModuleBuildLogGetString(log: ze_module_build_log_handle_t, size: *mut usize, text: *mut c_char);
        zeModuleBuildLogDestroy(log: ze_module_build_log_handle_t);
        zeKernelCreate(module: ze_module_handle_t, desc: *const ze_kernel_desc_t, kernel: *mut ze_kernel_handle_t);
        zeKernelDestroy(kernel: ze_kernel_handle_t);
        zeKernelGetName(kernel: ze_kernel_handle_t, size: *mut usize, name: *mut c_char);
        zeKernelGetProperties(kernel: ze_kernel_handle_t, properties: *mut ze_kernel_properties_t);
        zeKernelSetGroupSize(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32);
        zeKernelSuggestGroupSize(
            kernel: ze_kernel_handle_t,
            items_x: u32,
            items_y: u32,
            items_z: u32,
            x: *mut u32,
            y: *mut u32,
            z: *mut u32,
        );
        zeKernelSetArgumentValue(kernel: ze_kernel_handle_t, index: u32, size: usize, value: *const c_void);
        zeKernelSetIndirectAccess(kernel: ze_kernel_handle_t, flags: ze_kernel_indirect_access_flags_t);
        zeCommandListAppendLaunchKernelWithArguments(
            list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t,
            groups: ze_group_count_t,
            group: ze_group_size_t,
            #[input] arguments: *mut *mut c_void,
            next: *const c_void,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
        zeCommandListAppendLaunchKernel(
            list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t,
            groups: *const ze_group_count_t,
            signal: ze_event_handle_t,
            wait_count: u32,
            #[input] waits: *mut ze_event_handle_t,
        );
    }
}

//! Result codes, and starting the loader.

use std::ffi::{c_char, c_uint};

crate::declare::topic! {
    handles { ur_loader_config_handle_t }
    integers { ur_result_t = c_uint; }
    constants {
        ur_result_t {
            UR_RESULT_SUCCESS = 0,
            UR_RESULT_ERROR_INVALID_OPERATION = 1,
            UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES = 2,
            UR_RESULT_ERROR_INVALID_QUEUE = 3,
            UR_RESULT_ERROR_INVALID_VALUE = 4,
            UR_RESULT_ERROR_INVALID_CONTEXT = 5,
            UR_RESULT_ERROR_INVALID_BINARY = 7,
            UR_RESULT_ERROR_INVALID_PROGRAM = 8,
            UR_RESULT_ERROR_INVALID_BUFFER_SIZE = 10,
            UR_RESULT_ERROR_INVALID_MEM_OBJECT = 11,
            UR_RESULT_ERROR_INVALID_EVENT = 12,
            UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST = 13,
            UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE = 15,
            UR_RESULT_ERROR_DEVICE_NOT_FOUND = 18,
            UR_RESULT_ERROR_INVALID_DEVICE = 19,
            UR_RESULT_ERROR_DEVICE_LOST = 20,
            UR_RESULT_ERROR_DEVICE_PARTITION_FAILED = 23,
            UR_RESULT_ERROR_INVALID_WORK_DIMENSION = 26,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGS = 27,
            UR_RESULT_ERROR_INVALID_KERNEL_NAME = 29,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX = 30,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE = 31,
            UR_RESULT_ERROR_INVALID_IMAGE_SIZE = 33,
            UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR = 34,
            UR_RESULT_ERROR_UNINITIALIZED = 37,
            UR_RESULT_ERROR_OUT_OF_HOST_MEMORY = 38,
            UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 39,
            UR_RESULT_ERROR_OUT_OF_RESOURCES = 40,
            UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE = 41,
            UR_RESULT_ERROR_UNSUPPORTED_VERSION = 43,
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE = 44,
            UR_RESULT_ERROR_INVALID_ARGUMENT = 45,
            UR_RESULT_ERROR_INVALID_NULL_HANDLE = 46,
            UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE = 47,
            UR_RESULT_ERROR_INVALID_NULL_POINTER = 48,
            UR_RESULT_ERROR_INVALID_SIZE = 49,
            UR_RESULT_ERROR_UNSUPPORTED_SIZE = 50,
            UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT = 51,
            UR_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT = 52,
            UR_RESULT_ERROR_INVALID_ENUMERATION = 53,
            UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION = 54,
            UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT = 55,
            UR_RESULT_ERROR_OVERLAPPING_REGIONS = 62,
            UR_RESULT_ERROR_INVALID_HOST_PTR = 63,
            UR_RESULT_ERROR_INVALID_USM_SIZE = 64,
            UR_RESULT_ERROR_ADAPTER_SPECIFIC = 66,
            UR_RESULT_ERROR_LAYER_NOT_PRESENT = 67,
            UR_RESULT_ERROR_UNKNOWN = 0x7fff_fffe,
        }
    }
    structs {}
    functions LoaderFunctions -> ur_result_t {
        urLoaderConfigCreate(config: *mut ur_loader_config_handle_t);
        urLoaderConfigEnableLayer(config: ur_loader_config_handle_t, name: *const c_char);
        urLoaderConfigRelease(config: ur_loader_config_handle_t);
        urLoaderInit(flags: u32, config: ur_loader_config_handle_t);
    }
}

/// The name of a result code, if it is one of those declared here.
pub fn result_name(result: ur_result_t) -> Option<&'static str> {
    crate::declare::constant_name(DECLARATIONS, result)
}

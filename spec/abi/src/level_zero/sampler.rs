//! Samplers: how a kernel reads an image.

use std::ffi::c_void;

use super::*;

crate::declare::topic! {
    handles { ze_sampler_handle_t }
    integers {
        ze_sampler_address_mode_t = u32;
        ze_sampler_filter_mode_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f,
        }
        ze_sampler_address_mode_t {
            ZE_SAMPLER_ADDRESS_MODE_NONE = 0,
            ZE_SAMPLER_ADDRESS_MODE_REPEAT = 1,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP = 2,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3,
            ZE_SAMPLER_ADDRESS_MODE_MIRROR = 4,
        }
        ze_sampler_filter_mode_t {
            ZE_SAMPLER_FILTER_MODE_NEAREST = 0,
            ZE_SAMPLER_FILTER_MODE_LINEAR = 1,
        }
    }
    structs {
        ze_sampler_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            addressMode: ze_sampler_address_mode_t,
            filterMode: ze_sampler_filter_mode_t,
            isNormalized: ze_bool_t,
        }
    }
    /// Samplers.
    functions SamplerFunctions -> ze_result_t {
        zeSamplerCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_sampler_desc_t,
            sampler: *mut ze_sampler_handle_t,
        );
        zeSamplerDestroy(sampler: ze_sampler_handle_t);
    }
}

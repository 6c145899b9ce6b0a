//! Images: memory with an opaque layout.

use std::ffi::{c_void};

use super::*;

crate::declare::topic! {
    handles { ze_image_handle_t }
    integers {
        ze_image_flags_t = u32;
        ze_image_type_t = u32;
        ze_image_format_layout_t = u32;
        ze_image_format_type_t = u32;
        ze_image_format_swizzle_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_IMAGE_DESC = 19,
            ZE_STRUCTURE_TYPE_IMAGE_PROPERTIES = 20,
            ZE_STRUCTURE_TYPE_IMAGE_ALLOCATION_EXT_PROPERTIES = 0x1000c,
            ZE_STRUCTURE_TYPE_IMAGE_MEMORY_EXP_PROPERTIES = 0x20007,
        }
        ze_image_flags_t {
            ZE_IMAGE_FLAG_KERNEL_WRITE = 1,
            ZE_IMAGE_FLAG_BIAS_UNCACHED = 2,
        }
        ze_image_type_t {
            ZE_IMAGE_TYPE_1D = 0,
            ZE_IMAGE_TYPE_1DARRAY = 1,
            ZE_IMAGE_TYPE_2D = 2,
            ZE_IMAGE_TYPE_2DARRAY = 3,
            ZE_IMAGE_TYPE_3D = 4,
            ZE_IMAGE_TYPE_BUFFER = 5,
        }
        ze_image_format_layout_t {
            ZE_IMAGE_FORMAT_LAYOUT_8 = 0,
            ZE_IMAGE_FORMAT_LAYOUT_16 = 1,
            ZE_IMAGE_FORMAT_LAYOUT_32 = 2,
            ZE_IMAGE_FORMAT_LAYOUT_8_8 = 3,
            ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 = 4,
            ZE_IMAGE_FORMAT_LAYOUT_16_16 = 5,
            ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6,
            ZE_IMAGE_FORMAT_LAYOUT_32_32 = 7,
            ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8,
        }
        ze_image_format_type_t {
            ZE_IMAGE_FORMAT_TYPE_UINT = 0,
            ZE_IMAGE_FORMAT_TYPE_SINT = 1,
            ZE_IMAGE_FORMAT_TYPE_UNORM = 2,
            ZE_IMAGE_FORMAT_TYPE_SNORM = 3,
            ZE_IMAGE_FORMAT_TYPE_FLOAT = 4,
        }
        ze_image_format_swizzle_t {
            ZE_IMAGE_FORMAT_SWIZZLE_R = 0,
            ZE_IMAGE_FORMAT_SWIZZLE_G = 1,
            ZE_IMAGE_FORMAT_SWIZZLE_B = 2,
            ZE_IMAGE_FORMAT_SWIZZLE_A = 3,
            ZE_IMAGE_FORMAT_SWIZZLE_0 = 4,
            ZE_IMAGE_FORMAT_SWIZZLE_1 = 5,
            ZE_IMAGE_FORMAT_SWIZZLE_X = 6,
        }
    }
    structs {
        ze_image_format_t {
            layout: ze_image_format_layout_t,
            r#type: ze_image_format_type_t,
            x: ze_image_format_swizzle_t,
            y: ze_image_format_swizzle_t,
            z: ze_image_format_swizzle_t,
            w: ze_image_format_swizzle_t,
        }
        ze_image_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            flags: ze_image_flags_t,
            r#type: ze_image_type_t,
            format: ze_image_format_t,
            width: u64,
            height: u32,
            depth: u32,
            arraylevels: u32,
            miplevels: u32,
        }
        ze_image_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            samplerFilterFlags: u32,
        }
        ze_image_allocation_ext_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            id: u64,
        }
        ze_image_memory_properties_exp_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            size: u64,
            rowPitch: u64,
            slicePitch: u64,
        }
    }
    /// Images.
    functions ImageFunctions -> ze_result_t {
        zeImageGetProperties(
            device: ze_device_handle_t,
            desc: *const ze_image_desc_t,
            properties: *mut ze_image_properties_t,
        );
        zeImageCreate(
            context: ze_context_handle_t,
            device: ze_device_handle_t,
            desc: *const ze_image_desc_t,
            image: *mut ze_image_handle_t,
        );
        zeImageDestroy(image: ze_image_handle_t);
        zeImageGetAllocPropertiesExt(
            context: ze_context_handle_t,
            image: ze_image_handle_t,
            properties: *mut ze_image_allocation_ext_properties_t,
        );
        zeImageGetMemoryPropertiesExp(image: ze_image_handle_t, properties: *mut ze_image_memory_properties_exp_t);
    }
}

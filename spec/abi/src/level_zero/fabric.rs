//! The fabric: devices as vertices, and their links as edges.

use std::ffi::{c_char, c_void};

use super::*;

crate::declare::topic! {
    handles { ze_fabric_vertex_handle_t, ze_fabric_edge_handle_t }
    integers {
        ze_fabric_vertex_exp_type_t = u32;
        ze_fabric_edge_exp_duplexity_t = u32;
    }
    constants {
        ze_structure_type_t {
            ZE_STRUCTURE_TYPE_FABRIC_VERTEX_EXP_PROPERTIES = 0x2000b,
            ZE_STRUCTURE_TYPE_FABRIC_EDGE_EXP_PROPERTIES = 0x2000c,
        }
        ze_fabric_vertex_exp_type_t {
            ZE_FABRIC_VERTEX_EXP_TYPE_DEVICE = 1,
            ZE_FABRIC_VERTEX_EXP_TYPE_SUBDEVICE = 2,
        }
        ze_fabric_edge_exp_duplexity_t {
            ZE_FABRIC_EDGE_EXP_DUPLEXITY_FULL_DUPLEX = 2,
        }
    }
    structs {
        ze_uuid_t {
            id: [u8; 16],
        }
        ze_fabric_vertex_pci_exp_address_t {
            domain: u32,
            bus: u32,
            device: u32,
            function: u32,
        }
        ze_fabric_vertex_exp_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            uuid: ze_uuid_t,
            r#type: ze_fabric_vertex_exp_type_t,
            remote: ze_bool_t,
            address: ze_fabric_vertex_pci_exp_address_t,
        }
        ze_fabric_edge_exp_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            uuid: ze_uuid_t,
            model: [c_char; 256],
            bandwidth: u32,
            bandwidthUnit: ze_bandwidth_unit_t,
            latency: u32,
            latencyUnit: ze_latency_unit_t,
            duplexity: ze_fabric_edge_exp_duplexity_t,
        }
    }
    /// The fabric.
    functions FabricFunctions -> ze_result_t {
        zeFabricVertexGetExp(driver: ze_driver_handle_t, count: *mut u32, vertices: *mut ze_fabric_vertex_handle_t);
        zeFabricVertexGetSubVerticesExp(vertex: ze_fabric_vertex_handle_t, count: *mut u32, vertices: *mut ze_fabric_vertex_handle_t);
        zeFabricVertexGetPropertiesExp(vertex: ze_fabric_vertex_handle_t, properties: *mut ze_fabric_vertex_exp_properties_t);
        zeFabricVertexGetDeviceExp(vertex: ze_fabric_vertex_handle_t, device: *mut ze_device_handle_t);
        zeDeviceGetFabricVertexExp(device: ze_device_handle_t, vertex: *mut ze_fabric_vertex_handle_t);
        zeFabricEdgeGetExp(
            first: ze_fabric_vertex_handle_t,
            second: ze_fabric_vertex_handle_t,
            count: *mut u32,
            edges: *mut ze_fabric_edge_handle_t,
        );
        zeFabricEdgeGetVerticesExp(
            edge: ze_fabric_edge_handle_t,
            first: *mut ze_fabric_vertex_handle_t,
            second: *mut ze_fabric_vertex_handle_t,
        );
        zeFabricEdgeGetPropertiesExp(edge: ze_fabric_edge_handle_t, properties: *mut ze_fabric_edge_exp_properties_t);
    }
}

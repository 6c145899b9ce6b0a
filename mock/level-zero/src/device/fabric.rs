//! The fabric. Each device has a vertex, and each link an edge. Their handles are made when they are first asked for.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Out, OutArray, Room};
use drygpu_mock::machine::Handles;
use drygpu_mock::validation::{Face, Outcome};

use crate::records::{Properties, enumerate, name_field};
use crate::spec::{Facts, calls};
use crate::{LevelZero, Session};

/// The handle of `object`, which is added unless the table has it.
fn intern<T: PartialEq>(ze: &mut LevelZero, table: fn(&mut LevelZero) -> &mut Handles<T>, object: T) -> Outcome<u64> {
    let known = table(ze).handles_where(|it| *it == object).pop();
    Ok(known.map_or_else(|| ze.add(table, object), Ok)?)
}

fn give_vertices(ze: &mut LevelZero, devices: Vec<u64>, count: Room, out: OutArray<u64>) -> Outcome {
    let vertices = devices.into_iter().map(|device| intern(ze, |ze| &mut ze.vertices, device));
    enumerate(count, out, &vertices.collect::<Outcome<Vec<_>>>()?);
    Ok(())
}

fn get_vertices(ze: &mut Session<'_>, driver: u64, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeFabricVertexGetExp(driver, count.given()))?;
    let roots = ze.roots.clone();
    give_vertices(ze, roots, count, out)
}

fn get_sub_vertices(ze: &mut Session<'_>, vertex: u64, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeFabricVertexGetSubVerticesExp(vertex, count.given()))?;
    let parent = *ze.vertices.need(vertex)?;
    let children = ze.devices.handles_where(|child| child.parent == parent);
    give_vertices(ze, children, count, out)
}

fn get_vertex(ze: &mut Session<'_>, device: u64, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeDeviceGetFabricVertexExp(device, out.given()))?;
    out.set(intern(ze, |ze| &mut ze.vertices, device)?);
    Ok(())
}

fn get_device(ze: &mut Session<'_>, vertex: u64, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeFabricVertexGetDeviceExp(vertex, out.given()))?;
    out.set(*ze.vertices.need(vertex)?);
    Ok(())
}

/// A machine has no PCI addresses, so this one is zero, as Intel's driver leaves it then.
fn describe_vertex(ze: &mut Session<'_>, vertex: u64, out: Properties<ze_fabric_vertex_exp_properties_t>) -> Outcome {
    ze.admit(calls::zeFabricVertexGetPropertiesExp(vertex, out.given()))?;
    let device = ze.devices.need(*ze.vertices.need(vertex)?)?;
    let r#type =
        if device.parent == 0 { ZE_FABRIC_VERTEX_EXP_TYPE_DEVICE } else { ZE_FABRIC_VERTEX_EXP_TYPE_SUBDEVICE };
    out.fill(ze_fabric_vertex_exp_properties_t { uuid: ze_uuid_t { id: device.uuid() }, r#type, ..Default::default() });
    Ok(())
}

/// An edge joins two devices, or two sub-devices, that can access each other.
fn get_edges(ze: &mut Session<'_>, first: u64, second: u64, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeFabricEdgeGetExp(first, second, count.given()))?;
    let (a, b) = (*ze.vertices.need(first)?, *ze.vertices.need(second)?);
    let is_joined = a != b && (ze.root(a) == a) == (ze.root(b) == b) && ze.can_access(a, b) && ze.can_access(b, a);
    let ends = if a < b { [first, second] } else { [second, first] };
    let edge = is_joined.then(|| intern(ze, |ze| &mut ze.edges, ends)).transpose()?;
    enumerate(count, out, edge.as_slice());
    Ok(())
}

fn get_ends(ze: &mut Session<'_>, edge: u64, first: Out<u64>, second: Out<u64>) -> Outcome {
    ze.admit(calls::zeFabricEdgeGetVerticesExp(edge, first.given() && second.given()))?;
    [first, second].into_iter().zip(ze.edges.need(edge)?).for_each(|(out, &vertex)| out.set(vertex));
    Ok(())
}

/// A machine gives no bandwidth or latency, and the API has zero for unknown ones.
fn describe_edge(ze: &mut Session<'_>, edge: u64, out: Properties<ze_fabric_edge_exp_properties_t>) -> Outcome {
    ze.admit(calls::zeFabricEdgeGetPropertiesExp(edge, out.given()))?;
    let mut id = *b"drygpu-edge\0\0\0\0\0";
    for (at, &vertex) in [12, 14].into_iter().zip(ze.edges.need(edge)?) {
        id[at..at + 2].copy_from_slice(&ze.devices.need(*ze.vertices.need(vertex)?)?.uuid()[14..]);
    }
    let (uuid, model, duplexity) =
        (ze_uuid_t { id }, name_field("Simulated link"), ZE_FABRIC_EDGE_EXP_DUPLEXITY_FULL_DUPLEX);
    out.fill(ze_fabric_edge_exp_properties_t { uuid, model, duplexity, ..Default::default() });
    Ok(())
}

entries! {
    zeFabricVertexGetExp => get_vertices,
    zeFabricVertexGetSubVerticesExp => get_sub_vertices,
    zeFabricVertexGetPropertiesExp => describe_vertex,
    zeFabricVertexGetDeviceExp => get_device,
    zeDeviceGetFabricVertexExp => get_vertex,
    zeFabricEdgeGetExp => get_edges,
    zeFabricEdgeGetVerticesExp => get_ends,
    zeFabricEdgeGetPropertiesExp => describe_edge,
}

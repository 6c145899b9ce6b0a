//! Lists of a graph's nodes and edges, and changes to its edges.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use drygpu_mock::driver::{Count, InArray, OutArray, Room, Text};
use drygpu_mock::validation::{Face, Outcome, Stop};

use super::Graphs;
use crate::spec::{calls, errors};
use crate::{Cuda, Session};

/// An edge's data counts as one word, and only plain edges, whose word is zero, are modelled.
pub(super) type Words = InArray<u64, usize>;
type Slots = OutArray<u64, usize>;

impl Cuda {
    fn edges(&mut self, graph: u64) -> Outcome<Vec<[u64; 2]>> {
        let mut all = Vec::new();
        for node in self.graph(graph)?.nodes.clone() {
            all.extend(self.graphs.nodes.need(node)?.after.iter().map(|&before| [before, node]));
        }
        all.sort_unstable();
        Ok(all)
    }

    pub(super) fn plain_edges(&mut self, data: Option<Words>, count: Count<usize>) -> Outcome {
        self.admit(calls::edge_data(data.into_iter().flat_map(|it| it.items(count)).fold(0, u64::max))).map(drop)
    }
}

/// Gives the count alone if the arrays are null. Otherwise it fills them, with zeros after the last row.
fn list<const N: usize>(
    cuda: &mut Cuda,
    rows: &[[u64; N]],
    columns: [Slots; N],
    data: Option<Slots>,
    room: Room<usize>,
) -> Outcome {
    let (has_room, wanted) = (room.given(), columns[0].given());
    let (count, answer) = room.open();
    cuda.require(has_room && columns.iter().all(|it| it.given() == wanted) && (!wanted || count.items() > 0))?;
    for (index, column) in columns.into_iter().enumerate() {
        column
            .places(count)
            .zip(0..)
            .for_each(|(place, at)| place.set(rows.get::<usize>(at).map_or(0, |row| row[index])));
    }
    data.into_iter().flat_map(|it| it.places(count)).for_each(|place| place.set(0));
    answer.set(if wanted { rows.len().min(count.items()) } else { rows.len() });
    Ok(())
}

/// Defines a call that lists nodes.
macro_rules! nodes {
    ($call:ident $(, $data:ident)?; |$cuda:ident, $handle:ident| $nodes:expr) => {
        |$cuda: &mut Session<'_>, $handle: u64, out: Slots, $($data: Slots,)? room: Room<usize>| {
            $cuda.admit(calls::$call($handle))?;
            let rows: Vec<_> = $nodes.into_iter().map(|node| [node]).collect();
            list($cuda, &rows, [out], None$(.or(Some($data)))?, room)
        }
    };
}

fn roots(cuda: &mut Cuda, graph: u64) -> Outcome<Vec<u64>> {
    let mut nodes = cuda.graph(graph)?.nodes.clone();
    nodes.retain(|&node| cuda.graphs.nodes.get(node).is_some_and(|it| it.after.is_empty()));
    Ok(nodes)
}

fn dependents(cuda: &mut Cuda, node: u64) -> Outcome<Vec<u64>> {
    let graph = cuda.node(node)?.graph;
    Ok(cuda.edges(graph)?.into_iter().filter(|edge| edge[0] == node).map(|edge| edge[1]).collect())
}

fn get_edges(cuda: &mut Session<'_>, graph: u64, ends: [Slots; 2], data: Option<Slots>, room: Room<usize>) -> Outcome {
    cuda.admit(calls::cuGraphGetEdges(graph))?;
    let edges = cuda.edges(graph)?;
    list(cuda, &edges, ends, data, room)
}

/// Writes the nodes and edges in the language of Graphviz. The labels are drygpu's own.
fn draw(cuda: &mut Session<'_>, graph: u64, path: Text, _flags: u32) -> Outcome {
    cuda.admit(calls::cuGraphDebugDotPrint(graph))?;
    let (edges, mut text) = (cuda.edges(graph)?, "digraph dot {\n".to_owned());
    cuda.require(path.given())?;
    let Graphs { graphs, nodes, .. } = &cuda.graphs;
    for &node in &graphs.need(graph)?.nodes {
        text += &format!("{node} [label=\"{}, from {}\"];\n", nodes.label(node), nodes.need(node)?.origin);
    }
    text.extend(edges.iter().map(|[from, to]| format!("{from} -> {to};\n")));
    let written = std::fs::write(OsStr::from_bytes(&path.bytes().unwrap_or_default()), text + "}\n");
    written.or(Err(Stop::Answer(errors::OPERATING_SYSTEM)))
}

/// Those before an edge that is refused stay changed, as on hardware.
fn change(
    cuda: &mut Cuda,
    graph: u64,
    [from, to]: [Words; 2],
    data: Option<Words>,
    count: Count<usize>,
    adds: bool,
) -> Outcome {
    if adds { cuda.graph(graph).map(drop) } else { cuda.plain_graph(graph) }?;
    cuda.require(count.items() == 0 || from.given() && to.given())?;
    cuda.plain_edges(data, count)?;
    for (from, to) in from.items(count).zip(to.items(count)) {
        cuda.nodes_of(graph, &[from, to], 2)?;
        let is_there = cuda.graphs.nodes.need(to)?.after.contains(&from);
        cuda.require(is_there != adds)?;
        let after = &mut cuda.graphs.nodes.need_mut(to)?.after;
        if adds { after.push(from) } else { after.retain(|&before| before != from) }
    }
    Ok(())
}

macro_rules! changes {
    ($call:ident, $adds:literal $(, $data:ident)?) => {
        |cuda: &mut Session<'_>, graph: u64, from: Words, to: Words, $($data: Words,)? count: Count<usize>| {
            cuda.admit(calls::$call(graph))?;
            change(cuda, graph, [from, to], None$(.or(Some($data)))?, count, $adds)
        }
    };
}

entries! {
    cuGraphDebugDotPrint => draw,
    cuGraphGetNodes => nodes!(cuGraphGetNodes; |cuda, graph| cuda.graph(graph)?.nodes.clone()),
    cuGraphGetRootNodes => nodes!(cuGraphGetRootNodes; |cuda, graph| roots(cuda, graph)?),
    cuGraphNodeGetDependencies => nodes!(cuGraphNodeGetDependencies; |cuda, node| cuda.node(node)?.after.clone()),
    cuGraphNodeGetDependencies_v2 => nodes!(cuGraphNodeGetDependencies, data; |cuda, node| cuda.node(node)?.after.clone()),
    cuGraphNodeGetDependentNodes => nodes!(cuGraphNodeGetDependentNodes; |cuda, node| dependents(cuda, node)?),
    cuGraphNodeGetDependentNodes_v2 => nodes!(cuGraphNodeGetDependentNodes, data; |cuda, node| dependents(cuda, node)?),
    cuGraphGetEdges => |cuda: &mut Session<'_>, graph, from, to, room| get_edges(cuda, graph, [from, to], None, room),
    cuGraphGetEdges_v2 => |cuda: &mut Session<'_>, graph, from, to, data, room| get_edges(cuda, graph, [from, to], Some(data), room),
    cuGraphAddDependencies => changes!(cuGraphAddDependencies, true),
    cuGraphAddDependencies_v2 => changes!(cuGraphAddDependencies, true, data),
    cuGraphRemoveDependencies => changes!(cuGraphRemoveDependencies, false),
    cuGraphRemoveDependencies_v2 => changes!(cuGraphRemoveDependencies, false, data),
}

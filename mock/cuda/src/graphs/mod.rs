//! Graphs: their nodes and edges, their capture from streams, and their launches.

mod capture;
mod edges;
mod launch;
mod memory;
mod nodes;
mod user_objects;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

pub(crate) use capture::Captures;
use drygpu_abi::cuda::*;
use drygpu_mock::driver::{Entry, Out};
use drygpu_mock::machine::{Description, Handles, Operation, Origin, Place};
use drygpu_mock::validation::{Face, Outcome};
pub(crate) use memory::GraphMemory;
pub(crate) use nodes::KernelNode;

use crate::attributes::Attributes;
use crate::spec::calls;
use crate::{Cuda, Session};

pub(crate) fn all_entries() -> Vec<Entry> {
    let parts = [capture::entries(), edges::entries(), launch::entries(), memory::entries(), nodes::entries()];
    [entries(), parts.concat(), user_objects::entries()].concat()
}

pub(crate) type HostFunction = unsafe extern "C" fn(u64);

/// What a node does.
#[derive(Clone)]
pub(crate) enum Action {
    Empty,
    Kernel(Arc<KernelNode>),
    /// Its target and its source, and those as the program would describe them.
    Copy(Place, Place, Described<CUDA_MEMCPY3D>),
    Fill(CUDA_MEMSET_NODE_PARAMS),
    /// A write of a value, or a wait for one.
    Value(Operation),
    Host(HostFunction, u64),
    /// A graph that the node owns.
    Child(u64),
    Wait(u64),
    Record(u64),
    Allocate(Arc<GraphMemory>),
    Free(Arc<GraphMemory>),
}

/// A struct of the program's, whose pointers are only given back to it.
#[derive(Clone, Copy)]
pub(crate) struct Described<T>(pub T);

// SAFETY: its pointers are never followed.
#[allow(unsafe_code)]
unsafe impl<T> Send for Described<T> {}

impl Action {
    fn kind(&self) -> CUgraphNodeType {
        match self {
            Self::Empty => CU_GRAPH_NODE_TYPE_EMPTY,
            Self::Kernel(_) => CU_GRAPH_NODE_TYPE_KERNEL,
            Self::Copy(..) => CU_GRAPH_NODE_TYPE_MEMCPY,
            Self::Fill(_) => CU_GRAPH_NODE_TYPE_MEMSET,
            Self::Value(_) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            Self::Host(..) => CU_GRAPH_NODE_TYPE_HOST,
            Self::Child(_) => CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Wait(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Self::Record(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Self::Allocate(_) => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
        }
    }
}

struct Node {
    graph: u64,
    action: Action,
    /// The nodes that it depends on.
    after: Vec<u64>,
    /// The call that gave it its action.
    origin: Origin,
    attributes: Attributes,
}

#[derive(Default)]
struct Graph {
    /// Oldest first.
    nodes: Vec<u64>,
    /// For a clone, its node for each of the original's.
    twins: BTreeMap<u64, u64>,
    is_child: bool,
    /// Whether a node allocates or frees.
    has_memory: bool,
    references: user_objects::References,
}

pub(crate) struct Graphs {
    graphs: Handles<Graph>,
    nodes: Handles<Node>,
    executables: Handles<launch::Executable>,
    /// By address.
    memory: BTreeMap<u64, Arc<GraphMemory>>,
    /// By device.
    usage: BTreeMap<i32, memory::Usage>,
    user_objects: Handles<Weak<user_objects::UserObject>>,
    /// The program's own.
    references: user_objects::References,
}

impl Graphs {
    pub(crate) fn new() -> Self {
        let (graphs, nodes) = (Handles::new("graph", 11), Handles::new("node", 12));
        let (executables, user_objects) = (Handles::new("executable graph", 13), Handles::new("user object", 16));
        let (memory, usage, references) = Default::default();
        Self { graphs, nodes, executables, memory, usage, user_objects, references }
    }

    pub(crate) fn is_released(&self, handle: u64) -> bool {
        self.graphs.is_released(handle) || self.nodes.is_released(handle) || self.executables.is_released(handle)
    }

    pub(crate) fn describe(&self, handle: u64) -> Option<Description> {
        self.graphs
            .describe(handle)
            .or_else(|| self.nodes.describe(handle))
            .or_else(|| self.executables.describe(handle))
            .or_else(|| self.user_objects.describe(handle))
    }

    pub(crate) fn leaks(&self) -> Vec<drygpu_mock::Finding> {
        [self.graphs.leaks_where(|graph| !graph.is_child), self.executables.leaks()].concat()
    }

    fn add(&mut self, graph: u64, after: Vec<u64>, action: Action, origin: Origin) -> Outcome<u64> {
        let owner = self.graphs.need_mut(graph)?;
        owner.has_memory |= matches!(action, Action::Allocate(_) | Action::Free(_));
        let node = self.nodes.insert(Node { graph, action, after, origin, attributes: Attributes::default() }, origin);
        owner.nodes.push(node);
        Ok(node)
    }

    fn duplicate(&mut self, graph: u64, is_child: bool, call: Origin) -> Outcome<u64> {
        let copy = Graph { is_child, references: self.graphs.need(graph)?.references.clone(), ..Graph::default() };
        let (clone, mut twins) = (self.graphs.insert(copy, call), BTreeMap::new());
        for node in self.graphs.need(graph)?.nodes.clone() {
            let Node { action, origin, .. } = self.nodes.need(node)?;
            let (origin, action) = match (*origin, action.clone()) {
                (origin, Action::Child(child)) => (origin, Action::Child(self.duplicate(child, true, call)?)),
                other => other,
            };
            twins.insert(node, self.add(clone, Vec::new(), action, origin)?);
        }
        for (&node, &twin) in &twins {
            self.nodes.need_mut(twin)?.after = self.nodes.need(node)?.after.iter().map(|it| twins[it]).collect();
            self.nodes.need_mut(twin)?.attributes = self.nodes.need(node)?.attributes.clone();
        }
        self.graphs.need_mut(clone)?.twins = twins;
        Ok(clone)
    }

    fn remove_node(&mut self, node: u64, call: Origin) -> Outcome {
        if let Action::Child(child) = self.nodes.remove(node, call)?.action { self.remove(child, call) } else { Ok(()) }
    }

    fn remove(&mut self, graph: u64, call: Origin) -> Outcome {
        self.graphs.remove(graph, call)?.nodes.into_iter().try_for_each(|node| self.remove_node(node, call))
    }
}

/// The parts of rules that the calls on graphs share.
impl Cuda {
    pub(crate) fn require(&mut self, valid: bool) -> Outcome {
        self.admit(calls::valid_argument(valid)).map(drop)
    }

    fn graph(&mut self, graph: u64) -> Outcome<&Graph> {
        self.admit(calls::graph_object(graph, self.graphs.graphs.is_live(graph)))?;
        Ok(self.graphs.graphs.need(graph)?)
    }

    fn node(&mut self, node: u64) -> Outcome<&Node> {
        self.admit(calls::graph_object(node, self.graphs.nodes.is_live(node)))?;
        Ok(self.graphs.nodes.need(node)?)
    }

    pub(crate) fn node_attributes(&mut self, node: u64) -> Outcome<&mut Attributes> {
        let is_kernel = matches!(self.node(node)?.action, Action::Kernel(_));
        self.require(is_kernel)?;
        Ok(&mut self.graphs.nodes.need_mut(node)?.attributes)
    }

    /// A graph that is to be copied or to lose a part.
    fn plain_graph(&mut self, graph: u64) -> Outcome {
        let has_memory = self.graph(graph)?.has_memory;
        self.admit(calls::plain_graph(has_memory)).map(drop)
    }

    /// Nodes that must all be of `graph`, each once.
    fn nodes_of(&mut self, graph: u64, nodes: &[u64], count: usize) -> Outcome {
        self.require(nodes.len() == count && nodes.iter().collect::<std::collections::BTreeSet<_>>().len() == count)?;
        for &node in nodes {
            let is_own = self.node(node)?.graph == graph;
            self.require(is_own)?;
        }
        Ok(())
    }
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, flags: u32) -> Outcome {
    cuda.admit(calls::cuGraphCreate(out.given(), flags))?;
    let call = cuda.machine.journal.call;
    out.set(cuda.graphs.graphs.insert(Graph::default(), call));
    Ok(())
}

fn destroy(cuda: &mut Session<'_>, graph: u64) -> Outcome {
    let (state, is_captured) = (cuda.graphs.graphs.get(graph), cuda.captures.of_graph(graph).is_some());
    let (is_live, is_child) = (state.is_some(), state.is_some_and(|it| it.is_child));
    cuda.admit(calls::cuGraphDestroy(graph, is_live, is_child, is_captured))?;
    let call = cuda.machine.journal.call;
    cuda.graphs.remove(graph, call)?;
    cuda.sweep_graph_memory();
    Ok(())
}

fn clone(cuda: &mut Session<'_>, out: Out<u64>, graph: u64) -> Outcome {
    cuda.admit(calls::cuGraphClone(graph))?;
    cuda.require(out.given())?;
    cuda.plain_graph(graph)?;
    let call = cuda.machine.journal.call;
    out.set(cuda.graphs.duplicate(graph, false, call)?);
    Ok(())
}

fn find_in_clone(cuda: &mut Session<'_>, out: Out<u64>, node: u64, clone: u64) -> Outcome {
    cuda.admit(calls::cuGraphNodeFindInClone(node, clone))?;
    let twin = cuda.graph(clone)?.twins.get(&node).copied().filter(|&twin| cuda.graphs.nodes.is_live(twin));
    cuda.require(out.given() && twin.is_some())?;
    out.set(twin.unwrap_or(0));
    Ok(())
}

fn get_type(cuda: &mut Session<'_>, node: u64, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuGraphNodeGetType(node))?;
    let kind = cuda.node(node)?.action.kind();
    cuda.require(out.given()).map(|()| out.set(kind))
}

fn destroy_node(cuda: &mut Session<'_>, node: u64) -> Outcome {
    cuda.admit(calls::cuGraphDestroyNode(node))?;
    let (graph, call) = (cuda.node(node)?.graph, cuda.machine.journal.call);
    cuda.plain_graph(graph)?;
    let Graphs { graphs, nodes, .. } = &mut cuda.graphs;
    graphs.need_mut(graph)?.nodes.retain(|&other| other != node);
    for &other in &graphs.need(graph)?.nodes {
        nodes.need_mut(other)?.after.retain(|&before| before != node);
    }
    cuda.captures.forget_node(node);
    cuda.graphs.remove_node(node, call)
}

entries! {
    cuGraphCreate => create,
    cuGraphDestroy => destroy,
    cuGraphClone => clone,
    cuGraphNodeFindInClone => find_in_clone,
    cuGraphNodeGetType => get_type,
    cuGraphDestroyNode => destroy_node,
}

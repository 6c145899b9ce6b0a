//! Nodes from the program's parameters, and back.
#![allow(unsafe_code)]

use std::mem;

use drygpu_abi::cuda::*;
use drygpu_mock::driver::{Count, In, Out};
use drygpu_mock::machine::{Failure, KernelLaunch};
use drygpu_mock::validation::{Face, Outcome};

use super::edges::Words;
use super::launch::{mismatch, name, take_over};
use super::{Action, HostFunction};
use crate::spec::calls;
use crate::{Cuda, Session, code, transfer};

const OTHER_KIND: Failure = Failure::Unsound("the node is of another kind");

/// A launch, and what is needed to describe it to the program.
pub(crate) struct KernelNode {
    pub launch: KernelLaunch,
    pub function: u64,
    pub context: u64,
    pub shape: [u32; 7],
    /// The address of each parameter among the launch's bytes.
    pub parameters: Vec<usize>,
}

/// # Safety
///
/// The parameters are those that the kernel declares.
unsafe fn kernel(cuda: &mut Session<'_>, it: Option<CUDA_KERNEL_NODE_PARAMS>) -> Outcome<Action> {
    cuda.require(it.is_some())?;
    let it = it.unwrap_or_default();
    let shape = [it.gridDimX, it.gridDimY, it.gridDimZ, it.blockDimX, it.blockDimY, it.blockDimZ, it.sharedMemBytes];
    let function = if it.func.0.is_null() { it.kern.0 } else { it.func.0 };
    // SAFETY: `In` is a pointer, and the caller vouches for both lists.
    unsafe {
        code::node(
            cuda,
            function as u64,
            shape,
            mem::transmute::<*mut _, In<_>>(it.kernelParams),
            mem::transmute::<*mut _, In<_>>(it.extra),
        )
    }
}

macro_rules! kernel_params {
    ($to:ident from $it:expr $(, $rest:expr)?) => {{
        let it = $it;
        kernel_params!($to, it; func, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, kernelParams, extra; $($rest)?)
    }};
    ($to:ident, $it:ident; $($field:ident),*; $($rest:expr)?) => { $to { $($field: $it.$field,)* $(..$rest)? } };
}

fn widened(it: CUDA_KERNEL_NODE_PARAMS_v1) -> CUDA_KERNEL_NODE_PARAMS {
    kernel_params!(CUDA_KERNEL_NODE_PARAMS from it, Default::default())
}

impl KernelNode {
    fn params(&self) -> CUDA_KERNEL_NODE_PARAMS {
        let mut it = CUDA_KERNEL_NODE_PARAMS {
            func: CUfunction(self.function as _),
            ctx: CUcontext(self.context as _),
            ..Default::default()
        };
        [it.gridDimX, it.gridDimY, it.gridDimZ, it.blockDimX, it.blockDimY, it.blockDimZ, it.sharedMemBytes] =
            self.shape;
        it.kernelParams = self.parameters.as_ptr().cast_mut().cast();
        it
    }
}

fn host(cuda: &mut Cuda, it: Option<CUDA_HOST_NODE_PARAMS>) -> Outcome<Action> {
    let it = it.unwrap_or_default();
    // SAFETY: a pointer and a word are passed alike.
    let function = unsafe { mem::transmute::<CUhostFn, Option<HostFunction>>(it.r#fn) };
    cuda.require(function.is_some())?;
    Ok(Action::Host(function.ok_or(Failure::Unsound("the function is null"))?, it.userData as u64))
}

fn event(cuda: &mut Cuda, event: u64) -> Outcome<u64> {
    cuda.admit(calls::graph_object(event, cuda.events.is_live(event))).map(|_| event)
}

fn child(cuda: &mut Cuda, graph: u64) -> Outcome<Action> {
    cuda.plain_graph(graph)?;
    Ok(Action::Child(cuda.graphs.duplicate(graph, true, cuda.machine.journal.call)?))
}

fn allocation(cuda: &mut Cuda, params: Out<CUDA_MEM_ALLOC_NODE_PARAMS>) -> Outcome<Action> {
    let it = params.get().unwrap_or_default();
    let CUmemPoolProps { allocType, location, .. } = it.poolProps;
    cuda.admit(calls::allocation_node(it.bytesize, allocType, location.r#type, location.id))?;
    let (action, dptr) = cuda.allocation_node(cuda.device(location.id.into())?.gpu, it.bytesize as u64)?;
    params.set(CUDA_MEM_ALLOC_NODE_PARAMS { dptr, ..it });
    Ok(action)
}

/// The action of a node of any kind.
///
/// # Safety
///
/// As for [`kernel`].
unsafe fn any(cuda: &mut Session<'_>, params: Out<CUgraphNodeParams>) -> Outcome<Action> {
    // SAFETY: the struct starts with its type and three reserved words. Its own struct comes after those.
    unsafe {
        let [kind, reserved @ ..] = params.cast::<[u32; 4]>().get().unwrap_or([u32::MAX; 4]);
        let (own, mut whole) = (params.cast::<[u32; 4]>().at(1), params.get().unwrap_or_default());
        let ownership = if kind == CU_GRAPH_NODE_TYPE_GRAPH { *whole.ownership() } else { 0 };
        cuda.admit(calls::any_node(kind, reserved.into_iter().fold(0, u32::max), ownership))?;
        match kind {
            CU_GRAPH_NODE_TYPE_KERNEL => kernel(cuda, own.cast().get()),
            CU_GRAPH_NODE_TYPE_MEMCPY => transfer::copy_node(cuda, Some(*whole.copyParams())),
            CU_GRAPH_NODE_TYPE_MEMSET => transfer::fill_node(cuda, own.cast().get()),
            CU_GRAPH_NODE_TYPE_HOST => host(cuda, own.cast().get()),
            CU_GRAPH_NODE_TYPE_GRAPH => child(cuda, whole.graph().0 as u64),
            CU_GRAPH_NODE_TYPE_WAIT_EVENT => event(cuda, whole.event().0 as u64).map(Action::Wait),
            CU_GRAPH_NODE_TYPE_EVENT_RECORD => event(cuda, whole.event().0 as u64).map(Action::Record),
            CU_GRAPH_NODE_TYPE_MEM_ALLOC => allocation(cuda, own.cast()),
            CU_GRAPH_NODE_TYPE_MEM_FREE => cuda.free_node(*whole.dptr()),
            _ => Ok(Action::Empty),
        }
    }
}

type Maker<'a, 'b> = &'a dyn Fn(&mut Session<'b>) -> Outcome<Action>;

fn add<'a>(
    cuda: &mut Session<'a>,
    out: Out<u64>,
    graph: u64,
    after: Words,
    count: Count<usize>,
    make: Maker<'_, 'a>,
) -> Outcome {
    let after: Vec<_> = after.items(count).collect();
    cuda.graph(graph)?;
    cuda.require(out.given())?;
    cuda.nodes_of(graph, &after, count.items())?;
    let (action, call) = (make(cuda)?, cuda.machine.journal.call);
    out.set(cuda.graphs.add(graph, after, action, call)?);
    Ok(())
}

/// Gives a node another action of its kind: in its graph, or in an executable one alone.
fn set<'a>(cuda: &mut Session<'a>, executable: Option<u64>, node: u64, make: Maker<'_, 'a>) -> Outcome {
    let (kind, call) = (cuda.node(node)?.action.kind(), cuda.machine.journal.call);
    let action = make(cuda)?;
    cuda.require(action.kind() == kind)?;
    let label = cuda.graphs.nodes.label(node);
    if let Some(executable) = executable {
        let step = cuda.step(executable, node)?;
        (step.action, step.name) = (action, name(label, call));
    } else {
        let node = cuda.graphs.nodes.need_mut(node)?;
        (node.action, node.origin) = (action, call);
    }
    Ok(())
}

fn set_child(cuda: &mut Session<'_>, executable: u64, node: u64, graph: u64) -> Outcome {
    cuda.graph(graph)?;
    let (new, step) = (cuda.graphs.steps(graph), cuda.step(executable, node)?);
    let new = new.filter(|new| matches!(step.action, Action::Child(_)) && mismatch(&step.inner, new).is_none());
    let fits = new.map(|new| take_over(&mut step.inner, new)).is_some();
    cuda.require(fits)
}

fn add_any(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    graph: u64,
    after: Words,
    data: Words,
    count: Count<usize>,
    params: Out<CUgraphNodeParams>,
) -> Outcome {
    cuda.admit(calls::cuGraphAddNode(graph))?;
    cuda.plain_edges(Some(data), count)?;
    // SAFETY: the caller passed a kernel and its parameters together.
    add(cuda, out, graph, after, count, &|cuda| unsafe { any(cuda, params) })
}

fn set_any_step(cuda: &mut Session<'_>, executable: u64, node: u64, params: Out<CUgraphNodeParams>) -> Outcome {
    cuda.admit(calls::cuGraphExecNodeSetParams(executable, node))?;
    let mut it = params.get().unwrap_or_default();
    match *it.r#type() {
        CU_GRAPH_NODE_TYPE_GRAPH => set_child(cuda, executable, node, it.graph().0 as u64),
        // SAFETY: the caller passed a kernel and its parameters together.
        _ => set(cuda, Some(executable), node, &|cuda| unsafe { any(cuda, params) }),
    }
}

/// Defines the call that adds a node, or that sets it in a graph or an executable one. `$action` may use `?`.
macro_rules! node {
    (add $call:ident |$cuda:ident $(, $arg:ident: $ty:ty)*| $action:expr) => {
        |cuda: &mut Session<'_>, out: Out<u64>, graph: u64, after: Words, count: Count<usize> $(, $arg: $ty)*| {
            cuda.admit(calls::$call(graph))?;
            add(cuda, out, graph, after, count, &|$cuda| $action)
        }
    };
    (set $call:ident |$cuda:ident $(, $arg:ident: $ty:ty)*| $action:expr) => {
        |cuda: &mut Session<'_>, node: u64 $(, $arg: $ty)*| {
            cuda.admit(calls::$call(node))?;
            set(cuda, None, node, &|$cuda| $action)
        }
    };
    (exec $call:ident |$cuda:ident $(, $arg:ident: $ty:ty)*| $action:expr) => {
        |cuda: &mut Session<'_>, executable: u64, node: u64 $(, $arg: $ty)*| {
            cuda.admit(calls::$call(executable, node))?;
            set(cuda, Some(executable), node, &|$cuda| $action)
        }
    };
    (get $call:ident $ty:ty, $pattern:pat => $value:expr) => {
        |cuda: &mut Session<'_>, node: u64, out: Out<$ty>| {
            cuda.admit(calls::$call(node))?;
            let value = if let $pattern = &cuda.node(node)?.action { Some($value) } else { None };
            cuda.require(out.given() && value.is_some())?;
            out.set(value.ok_or(OTHER_KIND)?);
            Ok(())
        }
    };
}

/// The same for a kernel, in a struct of which `$widen` makes the newest.
macro_rules! kernel_node {
    ($how:ident $call:ident, $ty:ty, $widen:expr) => {
        // SAFETY: the caller passed the function and its parameters together.
        node!($how $call |cuda, it: In<$ty>| unsafe { kernel(cuda, it.get().map($widen)) })
    };
}

entries! {
    // SAFETY: the caller passed a kernel and its parameters together.
    cuGraphAddNode => node!(add cuGraphAddNode |cuda, it: Out<CUgraphNodeParams>| unsafe { any(cuda, it) }),
    cuGraphAddNode_v2 => add_any,
    // SAFETY: as above.
    cuGraphNodeSetParams => node!(set cuGraphNodeSetParams |cuda, it: Out<CUgraphNodeParams>| unsafe { any(cuda, it) }),
    cuGraphExecNodeSetParams => set_any_step,

    cuGraphAddEmptyNode => node!(add cuGraphAddEmptyNode |_cuda| Ok(Action::Empty)),
    cuGraphAddKernelNode => kernel_node!(add cuGraphAddKernelNode, CUDA_KERNEL_NODE_PARAMS_v1, widened),
    cuGraphAddKernelNode_v2 => kernel_node!(add cuGraphAddKernelNode, CUDA_KERNEL_NODE_PARAMS, |it| it),
    cuGraphKernelNodeSetParams => kernel_node!(set cuGraphKernelNodeSetParams, CUDA_KERNEL_NODE_PARAMS_v1, widened),
    cuGraphKernelNodeSetParams_v2 => kernel_node!(set cuGraphKernelNodeSetParams, CUDA_KERNEL_NODE_PARAMS, |it| it),
    cuGraphExecKernelNodeSetParams => kernel_node!(exec cuGraphExecKernelNodeSetParams, CUDA_KERNEL_NODE_PARAMS_v1, widened),
    cuGraphExecKernelNodeSetParams_v2 => kernel_node!(exec cuGraphExecKernelNodeSetParams, CUDA_KERNEL_NODE_PARAMS, |it| it),
    cuGraphKernelNodeGetParams => node!(get cuGraphKernelNodeGetParams CUDA_KERNEL_NODE_PARAMS_v1,
        Action::Kernel(it) => kernel_params!(CUDA_KERNEL_NODE_PARAMS_v1 from it.params())),
    cuGraphKernelNodeGetParams_v2 => node!(get cuGraphKernelNodeGetParams CUDA_KERNEL_NODE_PARAMS, Action::Kernel(it) => it.params()),

    cuGraphAddMemcpyNode => node!(add cuGraphAddMemcpyNode |cuda, it: In<CUDA_MEMCPY3D>, _context: u64| transfer::copy_node(cuda, it.get())),
    cuGraphMemcpyNodeSetParams => node!(set cuGraphMemcpyNodeSetParams |cuda, it: In<CUDA_MEMCPY3D>| transfer::copy_node(cuda, it.get())),
    cuGraphExecMemcpyNodeSetParams =>
        node!(exec cuGraphExecMemcpyNodeSetParams |cuda, it: In<CUDA_MEMCPY3D>, _context: u64| transfer::copy_node(cuda, it.get())),
    cuGraphMemcpyNodeGetParams => node!(get cuGraphMemcpyNodeGetParams CUDA_MEMCPY3D, Action::Copy(.., it) => it.0),

    cuGraphAddMemsetNode =>
        node!(add cuGraphAddMemsetNode |cuda, it: In<CUDA_MEMSET_NODE_PARAMS>, _context: u64| transfer::fill_node(cuda, it.get())),
    cuGraphMemsetNodeSetParams => node!(set cuGraphMemsetNodeSetParams |cuda, it: In<CUDA_MEMSET_NODE_PARAMS>| transfer::fill_node(cuda, it.get())),
    cuGraphExecMemsetNodeSetParams =>
        node!(exec cuGraphExecMemsetNodeSetParams |cuda, it: In<CUDA_MEMSET_NODE_PARAMS>, _context: u64| transfer::fill_node(cuda, it.get())),
    cuGraphMemsetNodeGetParams => node!(get cuGraphMemsetNodeGetParams CUDA_MEMSET_NODE_PARAMS, Action::Fill(it) => *it),

    cuGraphAddHostNode => node!(add cuGraphAddHostNode |cuda, it: In<CUDA_HOST_NODE_PARAMS>| host(cuda, it.get())),
    cuGraphHostNodeSetParams => node!(set cuGraphHostNodeSetParams |cuda, it: In<CUDA_HOST_NODE_PARAMS>| host(cuda, it.get())),
    cuGraphExecHostNodeSetParams => node!(exec cuGraphExecHostNodeSetParams |cuda, it: In<CUDA_HOST_NODE_PARAMS>| host(cuda, it.get())),
    cuGraphHostNodeGetParams => node!(get cuGraphHostNodeGetParams [u64; 2], Action::Host(function, data) => [*function as usize as u64, *data]),

    cuGraphAddEventRecordNode => node!(add cuGraphAddEventRecordNode |cuda, it: u64| event(cuda, it).map(Action::Record)),
    cuGraphEventRecordNodeSetEvent => node!(set cuGraphEventRecordNodeSetEvent |cuda, it: u64| event(cuda, it).map(Action::Record)),
    cuGraphExecEventRecordNodeSetEvent => node!(exec cuGraphExecEventRecordNodeSetEvent |cuda, it: u64| event(cuda, it).map(Action::Record)),
    cuGraphEventRecordNodeGetEvent => node!(get cuGraphEventRecordNodeGetEvent u64, Action::Record(it) => *it),
    cuGraphAddEventWaitNode => node!(add cuGraphAddEventWaitNode |cuda, it: u64| event(cuda, it).map(Action::Wait)),
    cuGraphEventWaitNodeSetEvent => node!(set cuGraphEventWaitNodeSetEvent |cuda, it: u64| event(cuda, it).map(Action::Wait)),
    cuGraphExecEventWaitNodeSetEvent => node!(exec cuGraphExecEventWaitNodeSetEvent |cuda, it: u64| event(cuda, it).map(Action::Wait)),
    cuGraphEventWaitNodeGetEvent => node!(get cuGraphEventWaitNodeGetEvent u64, Action::Wait(it) => *it),

    cuGraphAddChildGraphNode => node!(add cuGraphAddChildGraphNode |cuda, graph: u64| child(cuda, graph)),
    cuGraphExecChildGraphNodeSetParams => |cuda: &mut Session<'_>, executable: u64, node: u64, graph: u64| {
        cuda.admit(calls::cuGraphExecChildGraphNodeSetParams(executable, node)).and_then(|_| set_child(cuda, executable, node, graph))
    },
    cuGraphChildGraphNodeGetGraph => node!(get cuGraphChildGraphNodeGetGraph u64, Action::Child(it) => *it),

    cuGraphAddMemAllocNode => node!(add cuGraphAddMemAllocNode |cuda, it: Out<CUDA_MEM_ALLOC_NODE_PARAMS>| allocation(cuda, it)),
    cuGraphMemAllocNodeGetParams => node!(get cuGraphMemAllocNodeGetParams CUDA_MEM_ALLOC_NODE_PARAMS, Action::Allocate(it) => it.params()),
    cuGraphAddMemFreeNode => node!(add cuGraphAddMemFreeNode |cuda, address: u64| cuda.free_node(address)),
    cuGraphMemFreeNodeGetParams => node!(get cuGraphMemFreeNodeGetParams u64, Action::Free(it) => it.address),
}

//! Executable graphs. A launch gives each branch a queue of its own, so nodes that no edge orders can race.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use drygpu_abi::cuda::*;
use drygpu_mock::driver::Out;
use drygpu_mock::machine::{After, Failure, Label, Operation, Origin, Point, Work};
use drygpu_mock::validation::{Face, Outcome};

use super::user_objects::UserObject;
use super::{Action, Graphs};
use crate::operations::issue;
use crate::spec::calls;
use crate::streams::{Stream, named};
use crate::{Cuda, Session, callbacks, transfer};

/// Only so many nodes of a process get a name of their own in findings, since those are never freed.
const MAX_NAMES: usize = 50_000;

/// A node, after all that it depends on.
#[derive(Clone)]
pub(super) struct Step {
    pub node: u64,
    pub action: Action,
    pub is_enabled: bool,
    /// For a child graph.
    pub inner: Vec<Step>,
    /// The indices of the steps that it depends on.
    after: Vec<usize>,
    /// What findings call the launch while it is at this step.
    pub name: &'static str,
}

impl Step {
    fn has_kernel(&self) -> bool {
        matches!(self.action, Action::Kernel(_)) || self.inner.iter().any(Self::has_kernel)
    }
}

pub(super) struct Executable {
    pub steps: Vec<Step>,
    graph: u64,
    flags: u64,
    /// The end of its latest launch, which the next one comes after.
    last: Option<Point>,
    objects: Vec<Arc<UserObject>>,
}

pub(super) fn name(node: Label, origin: Origin) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let name = format!("cuGraphLaunch (its {node}, from {origin})");
    match NAMES.try_lock() {
        Ok(names) if names.contains(&*name) => names.get(&*name).copied(),
        Ok(mut names) if names.len() < MAX_NAMES => Some(&*name.leak()).inspect(|name| _ = names.insert(name)),
        _ => None,
    }
    .unwrap_or("cuGraphLaunch")
}

impl Graphs {
    /// The steps of a graph, unless it has a cycle.
    pub(super) fn steps(&self, graph: u64) -> Option<Vec<Step>> {
        let (nodes, mut steps, mut places) = (&self.graphs.get(graph)?.nodes, Vec::new(), BTreeMap::new());
        let (mut waiting, mut dependents) = (BTreeMap::new(), BTreeMap::<u64, Vec<u64>>::new());
        for &node in nodes {
            let after = &self.nodes.get(node)?.after;
            waiting.insert(node, after.len());
            after.iter().for_each(|&before| dependents.entry(before).or_default().push(node));
        }
        let mut ready: BTreeSet<u64> = waiting.iter().filter(|(_, left)| **left == 0).map(|(&node, _)| node).collect();
        while let Some(node) = ready.pop_first() {
            let it = self.nodes.get(node)?;
            let inner = if let Action::Child(child) = it.action { self.steps(child)? } else { Vec::new() };
            let (after, name) =
                (it.after.iter().map(|before| places[before]).collect(), name(self.nodes.label(node), it.origin));
            places.insert(node, steps.len());
            steps.push(Step { node, action: it.action.clone(), is_enabled: true, inner, after, name });
            for &next in dependents.get(&node).into_iter().flatten() {
                let left = waiting.get_mut(&next)?;
                *left -= 1;
                ready.extend((*left == 0).then_some(next));
            }
        }
        (steps.len() == nodes.len()).then_some(steps)
    }
}

impl Cuda {
    pub(super) fn executable(&mut self, handle: u64) -> Outcome<&mut Executable> {
        self.admit(calls::graph_object(handle, self.graphs.executables.is_live(handle)))?;
        Ok(self.graphs.executables.need_mut(handle)?)
    }

    /// The step of an executable graph for a node of the graph that it was made from.
    pub(super) fn step(&mut self, executable: u64, node: u64) -> Outcome<&mut Step> {
        fn find(steps: &mut [Step], node: u64) -> Option<&mut Step> {
            steps.iter_mut().find_map(|step| if step.node == node { Some(step) } else { find(&mut step.inner, node) })
        }
        let is_known = find(&mut self.executable(executable)?.steps, node).is_some();
        self.require(is_known)?;
        Ok(find(&mut self.graphs.executables.need_mut(executable)?.steps, node)
            .ok_or(Failure::Unsound("the node is not in the graph"))?)
    }
}

fn instantiate(cuda: &mut Cuda, out: Out<u64>, graph: u64, flags: u64) -> Outcome {
    cuda.admit(calls::instantiation(out.given(), flags))?;
    let state = cuda.graph(graph)?;
    let (is_child, has_memory, steps) = (state.is_child, state.has_memory, cuda.graphs.steps(graph));
    cuda.admit_beside_captures()?;
    let is_taken = has_memory && cuda.graphs.executables.values().any(|it| it.graph == graph);
    cuda.admit(calls::instantiable(is_child, is_taken, steps.is_none()))?;
    let objects = cuda.graphs.objects_of(graph);
    let executable = Executable { steps: steps.unwrap_or_default(), graph, flags, last: None, objects };
    if executable.steps.iter().any(Step::has_kernel) {
        cuda.keep_local_memory();
    }
    out.set(cuda.graphs.executables.insert(executable, cuda.machine.journal.call));
    Ok(())
}

fn instantiate_with_log(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    graph: u64,
    _culprit: Out<u64>,
    _log: Out<u8>,
    _size: u64,
) -> Outcome {
    cuda.admit(calls::cuGraphInstantiate(graph))?;
    instantiate(cuda, out, graph, 0)
}

fn instantiate_with_flags(cuda: &mut Session<'_>, out: Out<u64>, graph: u64, flags: u64) -> Outcome {
    cuda.admit(calls::cuGraphInstantiateWithFlags(graph))?;
    cuda.require(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD == 0)?;
    instantiate(cuda, out, graph, flags)
}

fn instantiate_with_params(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    graph: u64,
    params: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
) -> Outcome {
    cuda.admit(calls::cuGraphInstantiateWithParams(graph))?;
    cuda.require(params.given())?;
    let given = params.get().unwrap_or_default();
    let outcome = instantiate(cuda, out, graph, given.flags);
    let result_out = match outcome {
        Ok(()) => CUDA_GRAPH_INSTANTIATE_SUCCESS,
        Err(_) if cuda.graphs.graphs.is_live(graph) && cuda.graphs.steps(graph).is_none() => {
            CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE
        }
        Err(_) => CUDA_GRAPH_INSTANTIATE_ERROR,
    };
    params.set(CUDA_GRAPH_INSTANTIATE_PARAMS { hErrNode_out: CUgraphNode::default(), result_out, ..given });
    outcome
}

fn get_flags(cuda: &mut Session<'_>, executable: u64, out: Out<u64>) -> Outcome {
    cuda.admit(calls::cuGraphExecGetFlags(executable))?;
    let flags = cuda.executable(executable)?.flags
        & !(CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD | CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    cuda.require(out.given()).map(|()| out.set(flags))
}

fn destroy(cuda: &mut Session<'_>, executable: u64) -> Outcome {
    let is_live = cuda.graphs.executables.is_live(executable);
    cuda.admit(calls::cuGraphExecDestroy(executable, is_live))?;
    let call = cuda.machine.journal.call;
    cuda.graphs.executables.remove(executable, call)?;
    cuda.sweep_graph_memory();
    Ok(())
}

/// Why `new` cannot take the place of `old`, and the node that is to blame if one is.
pub(super) fn mismatch(old: &[Step], new: &[Step]) -> Option<(CUgraphExecUpdateResult, u64)> {
    if old.len() != new.len() {
        return Some((CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, 0));
    }
    old.iter().zip(new).find_map(|(old, new)| match () {
        () if old.action.kind() != new.action.kind() => Some((CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, new.node)),
        () if old.after != new.after => Some((CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, new.node)),
        () => mismatch(&old.inner, &new.inner),
    })
}

pub(super) fn take_over(old: &mut [Step], new: Vec<Step>) {
    for (old, new) in old.iter_mut().zip(new) {
        (old.action, old.name) = (new.action, new.name);
        take_over(&mut old.inner, new.inner);
    }
}

fn update(
    cuda: &mut Session<'_>,
    executable: u64,
    graph: u64,
    has_out: bool,
    report: impl FnOnce(u32, u64),
) -> Outcome {
    cuda.admit(calls::cuGraphExecUpdate(executable, graph))?;
    cuda.require(has_out)?;
    cuda.graph(graph)?;
    let new = cuda.graphs.steps(graph);
    let old = &mut cuda.executable(executable)?.steps;
    let flaw = new.as_ref().map_or(Some((CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, 0)), |new| mismatch(old, new));
    take_over(old, new.filter(|_| flaw.is_none()).unwrap_or_default());
    if flaw.is_none() {
        cuda.executable(executable)?.objects = cuda.graphs.objects_of(graph);
    }
    let (result, culprit) = flaw.unwrap_or_default();
    report(result, culprit);
    cuda.sweep_graph_memory();
    cuda.admit(calls::graph_update(result)).map(drop)
}

fn switchable(cuda: &mut Cuda, executable: u64, node: u64) -> Outcome<&mut bool> {
    let is_work = matches!(cuda.step(executable, node)?.action, Action::Kernel(_) | Action::Copy(..) | Action::Fill(_));
    cuda.require(is_work)?;
    Ok(&mut cuda.step(executable, node)?.is_enabled)
}

fn set_enabled(cuda: &mut Session<'_>, executable: u64, node: u64, is_enabled: u32) -> Outcome {
    cuda.admit(calls::cuGraphNodeSetEnabled(executable, node))?;
    *switchable(cuda, executable, node)? = is_enabled != 0;
    Ok(())
}

fn get_enabled(cuda: &mut Session<'_>, executable: u64, node: u64, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuGraphNodeGetEnabled(executable, node))?;
    cuda.require(out.given())?;
    out.set((*switchable(cuda, executable, node)?).into());
    Ok(())
}

fn perform(cuda: &mut Session<'_>, stream: Stream, step: &Step) -> Outcome {
    match &step.action {
        _ if !step.is_enabled => Ok(()),
        Action::Empty => Ok(()),
        Action::Kernel(kernel) => issue(cuda, stream, &[], Operation::Launch(kernel.launch.clone())),
        // SAFETY: the program vouches for the memory that a node names, whenever it launches its graph.
        #[allow(unsafe_code)]
        &Action::Copy(dst, src, _) => unsafe { transfer::replay(cuda, dst, src, stream) },
        Action::Fill(params) => issue(cuda, stream, &[], transfer::fill_of(params)),
        Action::Value(operation) => issue(cuda, stream, &[], operation.clone()),
        &Action::Host(function, data) => callbacks::add_function(cuda, stream, function, data),
        Action::Child(_) => run(cuda, stream, &step.inner),
        &Action::Wait(event) | &Action::Record(event) => {
            let is_live = cuda.events.is_live(event);
            cuda.admit(calls::graph_object(event, is_live))?;
            if let Action::Wait(_) = step.action {
                cuda.wait_for_event(event, stream)
            } else {
                cuda.record_event(event, stream).map(drop)
            }
        }
        Action::Allocate(memory) => cuda.turn_graph_memory(memory, true, Some(stream)),
        Action::Free(memory) => cuda.turn_graph_memory(memory, false, Some(stream)),
    }
}

/// Queues the steps after what `stream` has now, and before what it gets later.
fn run(cuda: &mut Session<'_>, stream: Stream, steps: &[Step]) -> Outcome {
    let (start, call) = (cuda.mark(stream)?, cuda.machine.journal.call);
    // Each queue, with its last step. A step goes on in the queue of one that it depends on, if nothing has yet.
    let (mut branches, mut ends) = (Vec::<(Stream, usize)>::new(), Vec::<(usize, Point)>::new());
    let outcome = steps.iter().enumerate().try_for_each(|(index, step)| {
        let continued =
            step.after.iter().map(|&before| (before, ends[before].0)).find(|&(before, at)| branches[at].1 == before);
        let at = continued.map_or(branches.len(), |(_, at)| at);
        if at == branches.len() {
            branches.push((
                if at == 0 { stream } else { cuda.side_stream(stream, Label("graph branch", at as u64)) },
                index,
            ));
        }
        let (own, others) = (branches[at].0, step.after.iter().map(|&before| ends[before].1));
        for point in others.chain(step.after.is_empty().then_some(start)).filter(|point| point.queue != own.queue) {
            cuda.enqueue(own, Some(After::Point(point)), Work::Nothing)?;
        }
        cuda.machine.journal.call.name = step.name;
        perform(cuda, own, step)?;
        branches[at].1 = index;
        ends.push((at, cuda.machine.tail(own.queue)));
        Ok(())
    });
    cuda.machine.journal.call = call;
    let joined = branches.into_iter().skip(1).map(|(branch, _)| cuda.join_side_stream(stream, branch));
    joined.fold(outcome, Result::and)
}

fn launch(cuda: &mut Session<'_>, executable: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuGraphLaunch(executable, stream))?;
    let Executable { steps, flags, last, objects, .. } = cuda.executable(executable)?;
    let objects = objects.clone();
    let (steps, frees_first, last) =
        (steps.clone(), *flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH != 0, *last);
    let (stream, mut own) = (cuda.stream(stream)?, BTreeSet::new());
    for step in &steps {
        let was_live = matches!(&step.action, Action::Allocate(it) | Action::Free(it) if cuda.is_allocated(it));
        match &step.action {
            Action::Allocate(it) if own.insert(it.address) => {
                cuda.admit(calls::graph_memory(was_live && !frees_first, false))?
            }
            Action::Free(it) => cuda.admit(calls::graph_memory(false, !was_live && !own.contains(&it.address)))?,
            _ => None,
        };
    }
    if let Some(point) = last.filter(|&point| point.queue != stream.queue && !cuda.machine.is_awaited(point)) {
        cuda.enqueue(stream, Some(After::Point(point)), Work::Nothing)?;
    }
    cuda.is_replaying = true;
    let outcome = run(cuda, stream, &steps);
    cuda.is_replaying = false;
    if !objects.is_empty() {
        callbacks::add(cuda, stream, Box::new(|_| drop(objects)))?;
    }
    let end = cuda.machine.tail(stream.queue);
    cuda.graphs.executables.need_mut(executable).into_iter().for_each(|it| it.last = Some(end));
    outcome
}

fn upload(cuda: &mut Session<'_>, executable: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuGraphUpload(executable, stream))?;
    cuda.executable(executable)?;
    cuda.stream_as_it_is(stream).map(drop)
}

fn update_with_info(
    cuda: &mut Session<'_>,
    executable: u64,
    graph: u64,
    out: Out<CUgraphExecUpdateResultInfo>,
) -> Outcome {
    update(cuda, executable, graph, out.given(), |result, node| {
        out.set(CUgraphExecUpdateResultInfo {
            result,
            errorNode: CUgraphNode(node as _),
            errorFromNode: CUgraphNode::default(),
        });
    })
}

entries! {
    cuGraphInstantiate => instantiate_with_log,
    cuGraphInstantiate_v2 => instantiate_with_log,
    cuGraphInstantiateWithFlags => instantiate_with_flags,
    cuGraphInstantiateWithParams + _ptsz => instantiate_with_params,
    cuGraphExecGetFlags => get_flags,
    cuGraphExecDestroy => destroy,
    cuGraphExecUpdate => |cuda: &mut Session<'_>, executable, graph, node: Out<u64>, out: Out<u32>| {
        update(cuda, executable, graph, out.given(), |result, culprit| (out.set(result), node.set(culprit)).0)
    },
    cuGraphExecUpdate_v2 => update_with_info,
    cuGraphNodeSetEnabled => set_enabled,
    cuGraphNodeGetEnabled => get_enabled,
    cuGraphLaunch + _ptsz => launch,
    cuGraphUpload + _ptsz => upload,
}

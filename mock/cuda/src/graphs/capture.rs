//! Streams whose commands become nodes, and the calls that spoil such a capture.

use std::collections::{BTreeMap, BTreeSet};

use drygpu_abi::cuda::{CU_STREAM_CAPTURE_MODE_GLOBAL as GLOBAL, CU_STREAM_CAPTURE_MODE_RELAXED as RELAXED};
use drygpu_mock::driver::{Count, Out};
use drygpu_mock::machine::{Origin, QueueId};
use drygpu_mock::validation::{Face, Outcome};

use super::edges::Words;
use super::{Action, Graph};
use crate::spec::{calls, capture};
use crate::streams::{PER_THREAD, Stream, named};
use crate::{Cuda, Session};

/// Zeros for the data of so many edges.
static PLAIN_EDGES: [u64; 4096] = [0; 4096];

struct Capture {
    graph: u64,
    /// Whether the graph was the program's before.
    is_borrowed: bool,
    origin: Stream,
    mode: u32,
    thread: u64,
    invalidated_by: Option<Origin>,
}

/// A point in a capture, which a stream or an event is at.
#[derive(Clone, Debug)]
pub(crate) struct Captured {
    id: u64,
    after: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Captures {
    live: BTreeMap<u64, Capture>,
    streams: BTreeMap<QueueId, (Stream, Captured)>,
    /// The events whose last record was captured.
    pub events: BTreeMap<u64, Captured>,
    /// By thread, where it is not the global one.
    modes: BTreeMap<u64, u32>,
    issued: u64,
}

impl Captures {
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.live.is_empty()
    }

    pub(super) fn of_graph(&self, graph: u64) -> Option<u64> {
        self.live.iter().find(|(_, it)| it.graph == graph).map(|(&id, _)| id)
    }

    fn of_stream(&self, stream: Stream) -> Option<u64> {
        self.streams.get(&stream.queue).map(|(_, at)| at.id)
    }

    /// A value of the vocabulary's `capture`.
    fn status(&self, id: Option<u64>) -> u64 {
        match id.map(|id| self.live.get(&id)) {
            None => capture::NONE,
            Some(None) => capture::ENDED,
            Some(Some(it)) => it.invalidated_by.map_or(capture::ACTIVE, |_| capture::INVALIDATED),
        }
    }

    /// Those with a blocking stream, which the legacy stream would have to wait for.
    fn blocking(&self, stream: Stream) -> Vec<u64> {
        let blocks = |it: &Stream| stream.is_legacy() && it.context == stream.context && !it.is_non_blocking();
        self.streams.values().filter(|(it, _)| blocks(it)).map(|(_, at)| at.id).collect()
    }

    pub(super) fn forget_node(&mut self, node: u64) {
        let points = self.streams.values_mut().map(|(_, at)| at).chain(self.events.values_mut());
        points.for_each(|at| at.after.retain(|&other| other != node));
    }
}

impl Cuda {
    pub(crate) fn is_being_captured(&self, handle: u64) -> bool {
        let is_it = |it: &Stream| {
            self.streams
                .get(handle)
                .map_or(handle == PER_THREAD && self.is_own_stream(*it), |own| own.queue == it.queue)
        };
        self.captures.streams.values().any(|(it, _)| is_it(it))
    }

    /// Invalidates these captures if `outcome` is a refusal.
    pub(super) fn spoiling<T>(&mut self, ids: impl IntoIterator<Item = u64>, outcome: Outcome<T>) -> Outcome {
        for id in ids.into_iter().filter(|_| outcome.is_err()) {
            self.captures
                .live
                .entry(id)
                .and_modify(|it| _ = it.invalidated_by.get_or_insert(self.machine.journal.call));
        }
        outcome.map(drop)
    }

    /// Passes on the outcome of a launch, whose failure invalidates its stream's capture.
    #[inline]
    pub(crate) fn spoiling_stream(&mut self, handle: u64, outcome: Outcome) -> Outcome {
        if outcome.is_ok() || self.captures.is_idle() {
            return outcome;
        }
        let id = self.any_stream(handle).ok().and_then(|stream| self.captures.of_stream(stream));
        self.spoiling(id, outcome)
    }

    /// Admits a use of a stream while captures are under way, and says whether it is being captured.
    #[cold]
    pub(crate) fn admit_in_capture(&mut self, stream: Stream, records: bool) -> Outcome<bool> {
        let (id, blocking) = (self.captures.of_stream(stream), self.captures.blocking(stream));
        let outcome = self.admit(calls::stream_in_capture(self.captures.status(id), records, blocking.len()));
        self.spoiling(blocking.into_iter().chain(id), outcome).map(|()| id.is_some())
    }

    /// For a call that a capture would not see, and that its mode may forbid.
    #[inline]
    pub(crate) fn admit_beside_captures(&mut self) -> Outcome {
        if self.captures.is_idle() { Ok(()) } else { self.admit_beside(None) }
    }

    /// The same, or for a wait for all of a `context`, which no mode allows.
    #[cold]
    pub(crate) fn admit_beside(&mut self, context: Option<u64>) -> Outcome {
        let thread = self.threads.id();
        let mode = self.captures.modes.get(&thread).copied().unwrap_or(GLOBAL);
        let forbids = |it: &Capture| match context {
            Some(context) => it.origin.context == context,
            None => {
                mode != RELAXED
                    && if it.thread == thread { it.mode != RELAXED } else { (it.mode, mode) == (GLOBAL, GLOBAL) }
            }
        };
        let ids: Vec<u64> = self.captures.live.iter().filter(|(_, it)| forbids(it)).map(|(&id, _)| id).collect();
        let outcome = self.admit(calls::call_beside_capture(ids.len()));
        self.spoiling(ids, outcome)
    }

    /// For a question about an event. One that `waits` invalidates the capture that has the event.
    #[inline(always)]
    pub(crate) fn admit_event(&mut self, event: u64, waits: bool) -> Outcome {
        if self.captures.events.is_empty() { Ok(()) } else { self.admit_captured_event(event, waits) }
    }

    #[cold]
    fn admit_captured_event(&mut self, event: u64, waits: bool) -> Outcome {
        let id = self.captures.events.get(&event).map(|at| at.id);
        let outcome = self.admit(calls::captured_event(self.captures.status(id)));
        self.spoiling(id.filter(|_| waits), outcome)
    }

    /// Adds a node for a stream that is being captured.
    #[cold]
    pub(crate) fn capture(&mut self, stream: Stream, action: Action) -> Outcome {
        let attributes = self.attributes_of(stream);
        let Some((_, at)) = self.captures.streams.get_mut(&stream.queue) else { return Ok(()) };
        let (graph, call) = (self.captures.live[&at.id].graph, self.machine.journal.call);
        at.after = vec![self.graphs.add(graph, at.after.clone(), action, call)?];
        self.graphs.nodes.need_mut(at.after[0])?.attributes = attributes;
        self.machine.journal.effect(|| format!("capture {}", self.graphs.nodes.label(at.after[0])));
        Ok(())
    }

    pub(crate) fn capture_record(&mut self, stream: Stream, event: u64) {
        self.captures.events.extend(self.captures.streams.get(&stream.queue).map(|(_, at)| (event, at.clone())));
    }

    /// A wait by a stream that is being captured, or for an event that was. It may bring the stream into the capture.
    #[cold]
    pub(crate) fn capture_wait(&mut self, stream: Stream, event: u64) -> Outcome {
        let (own, theirs) = (self.captures.of_stream(stream), self.captures.events.get(&event).cloned());
        let (other, is_recorded) = (theirs.as_ref().map(|at| at.id), self.events.need(event)?.record.is_some());
        let call = calls::wait_in_capture(
            self.captures.status(own),
            self.captures.status(other),
            own == other,
            is_recorded,
            stream.is_legacy(),
        );
        let outcome = self.admit(call);
        self.spoiling(own.into_iter().chain(other), outcome)?;
        if let Some(Captured { id, mut after }) = theirs {
            let (_, at) =
                self.captures.streams.entry(stream.queue).or_insert((stream, Captured { id, after: Vec::new() }));
            after.retain(|node| !at.after.contains(node));
            at.after.extend(after);
        }
        Ok(())
    }

    fn close_capture(&mut self, id: u64) -> Option<Capture> {
        self.captures.streams.retain(|_, (_, at)| at.id != id);
        self.captures.live.remove(&id)
    }

    fn discard(&mut self, capture: &Capture) {
        if !capture.is_borrowed && self.graphs.remove(capture.graph, self.machine.journal.call).is_ok() {
            self.sweep_graph_memory();
        }
    }

    /// Takes streams that have ended out of their captures, and drops the captures that they began.
    pub(crate) fn end_captures_of(&mut self, has_ended: impl Fn(Stream) -> bool) {
        self.captures.streams.retain(|_, (stream, _)| !has_ended(*stream));
        let ids: Vec<u64> =
            self.captures.live.iter().filter(|(_, it)| has_ended(it.origin)).map(|(&id, _)| id).collect();
        ids.into_iter().for_each(|id| self.close_capture(id).iter().for_each(|it| self.discard(it)));
    }

    /// The nodes of a capture that its first stream does not come after.
    fn unjoined(&self, capture: &Capture) -> usize {
        let (mut seen, mut next) = (BTreeSet::new(), self.captures.streams[&capture.origin.queue].1.after.clone());
        while let Some(node) = next.pop() {
            next.extend(self.graphs.nodes.get(node).filter(|_| seen.insert(node)).into_iter().flat_map(|it| &it.after));
        }
        let id = self.captures.of_stream(capture.origin);
        let points = self.captures.streams.values().map(|(_, at)| at).filter(|at| Some(at.id) == id);
        points.flat_map(|at| &at.after).filter(|node| !seen.contains(node)).count()
    }
}

fn start(cuda: &mut Cuda, handle: u64, mode: u32, given: Option<u64>, after: Vec<u64>) -> Outcome {
    let (stream, call) = (cuda.any_stream(handle)?, cuda.machine.journal.call);
    cuda.admit(calls::new_capture(mode, stream.is_legacy(), cuda.captures.status(cuda.captures.of_stream(stream))))?;
    let (graph, thread) =
        (given.unwrap_or_else(|| cuda.graphs.graphs.insert(Graph::default(), call)), cuda.threads.id());
    let captures = &mut cuda.captures;
    captures.issued += 1;
    let capture = Capture { graph, is_borrowed: given.is_some(), origin: stream, mode, thread, invalidated_by: None };
    captures.live.insert(captures.issued, capture);
    captures.streams.insert(stream.queue, (stream, Captured { id: captures.issued, after }));
    Ok(())
}

fn begin(cuda: &mut Session<'_>, stream: u64, mode: u32) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamBeginCapture(stream))?;
    start(cuda, stream, mode, None, Vec::new())
}

fn begin_to_graph(
    cuda: &mut Session<'_>,
    stream: u64,
    graph: u64,
    after: Words,
    data: Words,
    count: Count<usize>,
    mode: u32,
) -> Outcome {
    let (stream, after): (_, Vec<_>) = (named(cuda, stream), after.items(count).collect());
    cuda.admit(calls::cuStreamBeginCaptureToGraph(stream))?;
    cuda.graph(graph)?;
    cuda.nodes_of(graph, &after, count.items())?;
    cuda.plain_edges(Some(data), count)?;
    start(cuda, stream, mode, Some(graph), after)
}

fn end(cuda: &mut Session<'_>, stream: u64, out: Out<u64>) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamEndCapture(stream))?;
    let stream = cuda.any_stream(stream)?;
    let (id, thread) = (cuda.captures.of_stream(stream), cuda.threads.id());
    let capture = id.map(|id| &cuda.captures.live[&id]);
    let is_origin = capture.is_some_and(|it| it.origin.queue == stream.queue);
    let is_allowed = capture.is_some_and(|it| it.mode == RELAXED || it.thread == thread);
    let (unjoined, cause) = capture.map_or((0, None), |it| (cuda.unjoined(it), it.invalidated_by));
    let status = cuda.captures.status(id);
    let outcome = cuda.admit(calls::end_of_capture(status, is_origin, is_allowed, unjoined));
    let outcome = outcome
        .map_err(|stop| cause.into_iter().fold(stop, |stop, call| stop.with_note(&format!("invalidated by: {call}"))));
    out.set(0);
    match id.filter(|_| is_origin).and_then(|id| cuda.close_capture(id)) {
        Some(capture) if outcome.is_ok() && out.given() => out.set(capture.graph),
        Some(capture) => cuda.discard(&capture),
        None => {}
    }
    cuda.spoiling(id, outcome)
}

/// The status of a stream that is asked about, and where it is in an active capture.
fn describe(cuda: &mut Cuda, handle: u64, status: Out<u32>) -> Outcome<Option<(u64, &Captured)>> {
    let stream = cuda.any_stream(handle)?;
    cuda.admit(calls::stream_in_capture(capture::NONE, false, cuda.captures.blocking(stream).len()))?;
    let value = cuda.captures.status(cuda.captures.of_stream(stream));
    status.set(value as u32);
    let at = cuda.captures.streams.get(&stream.queue).filter(|_| value == capture::ACTIVE);
    Ok(at.map(|(_, at)| (cuda.captures.live[&at.id].graph, at)))
}

fn is_capturing(cuda: &mut Session<'_>, stream: u64, status: Out<u32>) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamIsCapturing(stream, status.given()))?;
    describe(cuda, stream, status).map(drop)
}

fn get_info(
    cuda: &mut Session<'_>,
    stream: u64,
    status: Out<u32>,
    [id, graph, after, data, count]: [Out<u64>; 5],
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamGetCaptureInfo(stream))?;
    cuda.require(status.given())?;
    if let Some((handle, at)) = describe(cuda, stream, status)? {
        id.set(at.id);
        graph.set(handle);
        after.set(at.after.as_ptr() as u64);
        data.set(if at.after.len() <= PLAIN_EDGES.len() { PLAIN_EDGES.as_ptr() as u64 } else { 0 });
        count.set(at.after.len() as u64);
    }
    Ok(())
}

fn update(
    cuda: &mut Session<'_>,
    stream: u64,
    after: Words,
    data: Option<Words>,
    count: Count<usize>,
    flags: u32,
) -> Outcome {
    let (stream, mut after): (_, Vec<_>) = (named(cuda, stream), after.items(count).collect());
    cuda.admit(calls::cuStreamUpdateCaptureDependencies(stream))?;
    let stream = cuda.stream_or_capture(stream)?;
    cuda.admit(calls::new_dependencies(stream.is_captured, flags))?;
    let graph = cuda.captures.of_stream(stream).map_or(0, |id| cuda.captures.live[&id].graph);
    cuda.nodes_of(graph, &after, count.items())?;
    cuda.plain_edges(data, count)?;
    if let Some((_, at)) = cuda.captures.streams.get_mut(&stream.queue) {
        at.after.retain(|node| flags == 0 && !after.contains(node));
        at.after.append(&mut after);
    }
    Ok(())
}

fn exchange_mode(cuda: &mut Session<'_>, mode: Out<u32>) -> Outcome {
    cuda.require(mode.given())?;
    let (thread, new) = (cuda.threads.id(), mode.get().unwrap_or(GLOBAL));
    mode.set(cuda.captures.modes.remove(&thread).unwrap_or(GLOBAL));
    cuda.captures.modes.extend((new != GLOBAL).then_some((thread, new)));
    Ok(())
}

entries! {
    cuStreamBeginCapture_v2 + _ptsz => begin,
    cuStreamBeginCaptureToGraph + _ptsz => begin_to_graph,
    cuStreamEndCapture + _ptsz => end,
    cuStreamIsCapturing + _ptsz => is_capturing,
    cuStreamGetCaptureInfo + _ptsz => |cuda: &mut Session<'_>, stream, status, id| get_info(cuda, stream, status, [id, Out::null(), Out::null(), Out::null(), Out::null()]),
    cuStreamGetCaptureInfo_v2 + _ptsz => |cuda: &mut Session<'_>, stream, status, id, graph, after, count| get_info(cuda, stream, status, [id, graph, after, Out::null(), count]),
    cuStreamGetCaptureInfo_v3 + _ptsz => |cuda: &mut Session<'_>, stream, status, id, graph, after, data, count| get_info(cuda, stream, status, [id, graph, after, data, count]),
    cuStreamUpdateCaptureDependencies + _ptsz => |cuda: &mut Session<'_>, stream, after, count, flags| update(cuda, stream, after, None, count, flags),
    cuStreamUpdateCaptureDependencies_v2 + _ptsz => |cuda: &mut Session<'_>, stream, after, data, count, flags| update(cuda, stream, after, Some(data), count, flags),
    cuThreadExchangeStreamCaptureMode => exchange_mode,
}

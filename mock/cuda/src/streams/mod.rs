//! Streams, and the order that the legacy stream imposes.

mod barriers;
mod calls;
mod host_functions;
mod values;

use drygpu_mock::driver::Entry;
use drygpu_mock::machine::{After, Label, Machine, Point, QueueId, Work};
use drygpu_mock::validation::Outcome;
use smallvec::SmallVec;

use crate::spec::Facts;
use crate::{Cuda, Session};

pub(crate) fn all_entries() -> Vec<Entry> {
    [calls::entries(), host_functions::entries(), values::entries()].concat()
}

pub(crate) const LEGACY: u64 = 1;
pub(crate) const PER_THREAD: u64 = 2;
/// From the least to the greatest, as an H100 and an H200 give them.
pub(crate) const PRIORITIES: (i32, i32) = (0, -5);

/// A stream of any of the three kinds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream {
    pub queue: QueueId,
    pub context: u64,
    pub gpu: usize,
    order: Order,
    /// The one that it was made with.
    pub priority: i32,
    /// Whether what it is given becomes a node of a graph.
    pub is_captured: bool,
}

/// What a stream's commands wait for without being told to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    /// The earlier commands of the context's blocking streams.
    Legacy,
    /// The earlier commands of the context's legacy stream.
    Blocking,
    NonBlocking,
}

/// The queues of one context.
#[derive(Debug, Default)]
pub(crate) struct Queues {
    legacy: Option<QueueId>,
    /// Each thread's stream, by the thread's id.
    per_thread: Vec<(u64, QueueId)>,
    /// The blocking streams that have work which the host has not waited for.
    busy: Unawaited,
    /// Destroyed streams that still had such work.
    orphans: Unawaited,
    /// What all later work waits for, in streams that are yet to be made too.
    barriers: Vec<Point>,
    /// The streams that have had work since the last of those was added.
    behind_barriers: Vec<QueueId>,
}

/// Queues that may have work which the host has not waited for.
#[derive(Debug, Default)]
struct Unawaited {
    /// Sorted.
    queues: Vec<QueueId>,
    sweep_at: usize,
}

impl Unawaited {
    #[inline]
    fn add(&mut self, queue: QueueId, machine: &Machine) {
        if self.queues.binary_search(&queue).is_err() {
            if self.queues.len() >= self.sweep_at {
                self.sweep(machine);
            }
            self.queues.insert(self.queues.partition_point(|&other| other < queue), queue);
        }
    }

    #[inline]
    fn sweep(&mut self, machine: &Machine) -> &[QueueId] {
        self.queues.retain(|&queue| !machine.is_awaited(machine.tail(queue)));
        self.sweep_at = 2 * self.queues.len();
        &self.queues
    }
}

impl Queues {
    pub(crate) fn is_default(&self, queue: QueueId) -> bool {
        self.legacy == Some(queue) || self.per_thread.iter().any(|own| own.1 == queue)
    }

    /// Lets go of a stream's queue. Its work goes on, as part of the context.
    fn retire(&mut self, queue: QueueId, machine: &mut Machine) {
        self.orphans.add(queue, machine);
        self.behind_barriers.retain(|&other| other != queue);
        machine.release_queue(queue);
    }
}

impl Stream {
    pub(crate) fn is_legacy(self) -> bool {
        self.order == Order::Legacy
    }

    /// Whether it is in no order with the legacy stream.
    #[inline]
    pub(crate) fn is_non_blocking(self) -> bool {
        self.order == Order::NonBlocking
    }
}

/// The handle that a stream argument stands for: null is the default stream of the entry point's name.
#[inline]
pub(crate) fn named(cuda: &Session<'_>, stream: u64) -> u64 {
    cuda.named_stream.set(stream);
    if stream == 0 && cuda.variant { PER_THREAD } else { stream }
}

impl Cuda {
    /// Looks a stream up, to give it work.
    #[inline(always)]
    pub(crate) fn stream(&mut self, handle: u64) -> Outcome<Stream> {
        let stream = self.stream_as_it_is(handle)?;
        if self.has_barriers {
            self.put_behind_barriers(stream)?;
        }
        Ok(stream)
    }

    /// The same for work that can be captured.
    #[inline(always)]
    pub(crate) fn stream_or_capture(&mut self, handle: u64) -> Outcome<Stream> {
        let stream = self.look_up(handle, true)?;
        if self.has_barriers && !stream.is_captured {
            self.put_behind_barriers(stream)?;
        }
        Ok(stream)
    }

    /// Looks a stream up, for a call that cannot be captured.
    #[inline(always)]
    pub(crate) fn stream_as_it_is(&mut self, handle: u64) -> Outcome<Stream> {
        self.look_up(handle, false)
    }

    #[inline(always)]
    pub(crate) fn look_up(&mut self, handle: u64, records: bool) -> Outcome<Stream> {
        let stream = self.any_stream(handle)?;
        if self.captures.is_idle() {
            Ok(stream)
        } else {
            Ok(Stream { is_captured: self.admit_in_capture(stream, records)?, ..stream })
        }
    }

    /// A queue beside `stream`, until [`Self::join_side_stream`].
    pub(crate) fn side_stream(&mut self, stream: Stream, label: Label) -> Stream {
        Stream {
            queue: self.machine.create_queue(stream.gpu, stream.context, label),
            order: Order::NonBlocking,
            ..stream
        }
    }

    pub(crate) fn join_side_stream(&mut self, stream: Stream, side: Stream) -> Outcome {
        let joined = self.enqueue(stream, Some(After::Point(self.machine.tail(side.queue))), Work::Nothing);
        self.machine.release_queue(side.queue);
        joined.map(drop)
    }

    /// Looks a stream up, whether or not it is being captured. The current context's default streams are made on first use.
    #[inline(always)]
    pub(crate) fn any_stream(&mut self, handle: u64) -> Outcome<Stream> {
        if handle > PER_THREAD {
            Ok(*self.streams.need(handle)?)
        } else {
            self.default_stream(self.threads.current(), handle)
        }
    }

    #[inline(always)]
    fn default_stream(&mut self, context: u64, handle: u64) -> Outcome<Stream> {
        let state = self.contexts.need(context)?;
        match state.queues.legacy {
            Some(queue) if handle != PER_THREAD => {
                Ok(Stream { queue, context, gpu: state.gpu, order: Order::Legacy, priority: 0, is_captured: false })
            }
            _ => self.find_default_stream(context, handle),
        }
    }

    fn find_default_stream(&mut self, context: u64, handle: u64) -> Outcome<Stream> {
        let thread = self.threads.id();
        let number = self.contexts.label(context).1;
        let state = self.contexts.need_mut(context)?;
        let mut create = |label| self.machine.create_queue(state.gpu, context, label);
        let (queue, order) = if handle != PER_THREAD {
            let queue = state.queues.legacy.unwrap_or_else(|| create(Label("the legacy stream of context", number)));
            (*state.queues.legacy.insert(queue), Order::Legacy)
        } else if let Some(&(_, queue)) = state.queues.per_thread.iter().find(|(owner, _)| *owner == thread) {
            (queue, Order::Blocking)
        } else {
            self.thread_streams += 1;
            let queue = create(Label("per-thread stream", self.thread_streams));
            state.queues.per_thread.push((thread, queue));
            (queue, Order::Blocking)
        };
        Ok(Stream { queue, context, gpu: state.gpu, order, priority: 0, is_captured: false })
    }

    /// Whether it is this thread's own stream.
    pub(crate) fn is_own_stream(&self, stream: Stream) -> bool {
        self.contexts
            .get(self.threads.current())
            .is_some_and(|it| it.queues.per_thread.contains(&(self.threads.id(), stream.queue)))
    }

    /// Ends the per-thread streams of threads that have ended.
    pub(crate) fn retire_thread_streams(&mut self) {
        for context in self.contexts.handles() {
            let Ok(queues) = self.contexts.need_mut(context).map(|it| &mut it.queues) else { continue };
            let ended: Vec<_> = queues.per_thread.extract_if(.., |(id, _)| !self.threads.is_known(*id)).collect();
            ended.into_iter().for_each(|(_, queue)| queues.retire(queue, &mut self.machine));
        }
    }

    /// The points in other streams that a stream's next command comes after.
    #[inline]
    fn implied(&mut self, stream: Stream) -> Outcome<SmallVec<[Point; 4]>> {
        if stream.order == Order::NonBlocking {
            return Ok(SmallVec::new());
        }
        // From here on the program may have ordered other streams behind the staged copy.
        self.staged = None;
        let (queues, machine) = (&mut self.contexts.need_mut(stream.context)?.queues, &self.machine);
        let is_busy = |queue: &QueueId| !machine.is_awaited(machine.tail(*queue));
        if stream.order == Order::Blocking {
            queues.busy.add(stream.queue, machine);
            return Ok(queues.legacy.filter(is_busy).map(|queue| machine.tail(queue)).into_iter().collect());
        }
        Ok(queues.busy.sweep(machine).iter().map(|&queue| machine.tail(queue)).collect())
    }

    /// Queues `work`, after `also` if that is given.
    #[inline(always)]
    pub(crate) fn enqueue(&mut self, stream: Stream, also: Option<After>, work: Work) -> Outcome<Point> {
        if stream.order == Order::NonBlocking {
            return Ok(self.machine.submit(stream.queue, also.as_slice(), work)?);
        }
        self.enqueue_in_order(stream, also, work)
    }

    fn enqueue_in_order(&mut self, stream: Stream, also: Option<After>, work: Work) -> Outcome<Point> {
        let after: SmallVec<[After; 4]> = self.implied(stream)?.into_iter().map(After::Point).chain(also).collect();
        Ok(self.machine.submit(stream.queue, &after, work)?)
    }

    /// The legacy streams of other contexts, which a copy on a legacy stream is in order with if
    /// it touches their device memory.
    pub(crate) fn neighbours(&mut self, stream: Stream, owners: [u64; 2]) -> Outcome<SmallVec<[Stream; 2]>> {
        let mut others = SmallVec::new();
        for owner in owners {
            if owner != 0 && owner != stream.context && stream.order == Order::Legacy {
                for context in self.keepers(owner, stream.context) {
                    let other = self.default_stream(context, LEGACY)?;
                    self.put_behind_barriers(other)?;
                    others.push(other);
                }
            }
        }
        Ok(others)
    }

    /// The contexts that an allocation of `owner` belongs to, seen from `context`. A pool's belongs to those of its device.
    fn keepers(&self, owner: u64, context: u64) -> SmallVec<[u64; 1]> {
        match self.pools.get(owner) {
            None => self.contexts.is_live(owner).then_some(owner).into_iter().collect(),
            Some(pool) if self.device_of(context) == i64::from(pool.ordinal) => SmallVec::new(),
            Some(pool) => self.contexts.handles_where(|it| it.ordinal == pool.ordinal && it.ended.is_none()).into(),
        }
    }

    /// Queues `work` after what `others` have queued, and before what they queue later.
    pub(crate) fn enqueue_across(&mut self, stream: Stream, others: &[Stream], work: Work) -> Outcome<Point> {
        for &other in others {
            let point = self.mark(other)?;
            self.enqueue(stream, Some(After::Point(point)), Work::Nothing)?;
        }
        let done = self.enqueue(stream, None, work)?;
        others.iter().try_for_each(|&other| self.enqueue(other, Some(After::Point(done)), Work::Nothing).map(drop))?;
        Ok(done)
    }

    /// The point after everything that a stream's next command would wait for.
    #[inline(always)]
    pub(crate) fn mark(&mut self, stream: Stream) -> Outcome<Point> {
        if stream.order == Order::NonBlocking || self.implied(stream)?.is_empty() {
            Ok(self.machine.tail(stream.queue))
        } else {
            self.enqueue(stream, None, Work::Nothing)
        }
    }

    /// Every queue of a context that may have work.
    pub(crate) fn queues_of(&self, context: u64) -> Vec<QueueId> {
        let Some(queues) = self.contexts.get(context).map(|context| &context.queues) else { return Vec::new() };
        let created = self.streams.values().filter(|stream| stream.context == context).map(|stream| stream.queue);
        let mut all: Vec<QueueId> = created.chain(queues.legacy).chain(queues.orphans.queues.iter().copied()).collect();
        all.extend(queues.per_thread.iter().map(|&(_, queue)| queue));
        all.sort_unstable();
        all
    }
}

/// Blocks until a stream has done all that its next command would wait for.
#[inline]
pub(crate) fn finish(cuda: &mut Session<'_>, stream: Stream) -> Outcome {
    let tail = cuda.machine.tail(stream.queue);
    cuda.implied(stream)?.into_iter().chain([tail]).try_for_each(|point| crate::callbacks::wait(cuda, point))
}

/// After [`finish`], takes in what other threads queued while it slept, so that a blocking copy
/// has a place in the stream's order. What a host function holds back comes after the copy.
#[inline]
pub(crate) fn catch_up(cuda: &mut Session<'_>, stream: Stream) -> Outcome {
    while cuda.callbacks.issued > 0 || cuda.callbacks.has_paused {
        let queues = cuda.implied(stream)?.into_iter().map(|point| point.queue).chain([stream.queue]);
        let mut tails = queues.map(|queue| cuda.machine.unblocked_tail(queue));
        let Some(point) = tails.find(|&point| !cuda.machine.is_awaited(point)) else { break };
        crate::callbacks::reach_end(cuda, point)?;
    }
    Ok(())
}

/// Blocks until every stream of a context is idle.
pub(crate) fn finish_context(cuda: &mut Session<'_>, context: u64) -> Outcome {
    cuda.staged = None;
    let tails: Vec<Point> = cuda.queues_of(context).into_iter().map(|queue| cuda.machine.tail(queue)).collect();
    tails.into_iter().try_for_each(|point| crate::callbacks::wait(cuda, point))
}

/// The same for a context that is about to end, which it does even if a kernel of it fails.
pub(crate) fn empty_context(cuda: &mut Session<'_>, context: u64) -> Outcome {
    finish_context(cuda, context).or_else(|stop| if cuda.machine.trap(context).is_some() { Ok(()) } else { Err(stop) })
}

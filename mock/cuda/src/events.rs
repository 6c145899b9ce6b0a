//! Events. Only an event's last record counts.

use std::time::Instant;

use drygpu_mock::driver::Out;
use drygpu_mock::machine::{After, Origin, Point, Work};
use drygpu_mock::validation::{Face, Outcome};

use crate::callbacks::wait;
use crate::graphs::Action;
use crate::operations::signal;
use crate::spec::{calls, event_flags};
use crate::streams::{Stream, named};
use crate::{Cuda, Session};

/// The machine has no clock, so time is counted in calls. Under `exec` the host's time between the records is added.
const MILLISECONDS_PER_CALL: f32 = 0.001;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub context: u64,
    pub flags: u32,
    pub record: Option<(Point, Origin)>,
    /// A record on another stream that the last one replaced.
    replaced: Option<(Point, Origin)>,
    /// Whether other processes have it too.
    pub is_shared: bool,
    /// When the host recorded it, if time is real.
    time: Option<Instant>,
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, flags: u32) -> Outcome {
    cuda.admit(calls::cuEventCreate(out.given(), flags))?;
    out.set(cuda.add_event(flags));
    Ok(())
}

fn destroy(cuda: &mut Session<'_>, event: u64) -> Outcome {
    cuda.admit(calls::cuEventDestroy(event))?;
    let call = cuda.machine.journal.call;
    cuda.events.remove(event, call)?;
    cuda.captures.events.remove(&event);
    Ok(())
}

impl Cuda {
    pub(crate) fn add_event(&mut self, flags: u32) -> u64 {
        let event = Event {
            context: self.threads.current(),
            flags,
            record: None,
            replaced: None,
            is_shared: false,
            time: None,
        };
        let event = self.events.insert(event, self.machine.journal.call);
        self.machine.journal.effect(|| format!("create {}", self.events.label(event)));
        event
    }

    /// Gives the point of the record, if other processes have the event.
    #[inline(always)]
    pub(crate) fn record_event(&mut self, event: u64, stream: Stream) -> Outcome<Option<Point>> {
        let point = self.mark(stream)?;
        let point = if self.has_barriers { self.with_barriers(stream, point)? } else { point };
        Ok(set(self, event, point)?.is_shared.then_some(point))
    }

    pub(crate) fn wait_for_event(&mut self, event: u64, stream: Stream) -> Outcome {
        let state = *self.events.need(event)?;
        let (label, call) = (self.events.label(event), self.machine.journal.call.number);
        let Some((point, last)) = state.record else {
            self.machine
                .hint(stream.queue, format!("note: {label} was waited on in call {call} but had not been recorded"));
            return Ok(());
        };
        if let Some((_, first)) = state.replaced.filter(|&(earlier, _)| !self.machine.is_awaited(earlier)) {
            let note = format!(
                "note: {label} was recorded in calls {} and {}; the wait in call {call} is for the last alone",
                first.number, last.number
            );
            self.machine.hint(stream.queue, note);
        }
        self.enqueue(stream, Some(After::Point(point)), Work::Nothing).map(drop)
    }
}

/// An event's record or wait is no work, so it does not put the stream behind its context's barriers.
#[inline(always)]
fn give_record(cuda: &mut Session<'_>, stream: u64, event: u64, is_external: bool) -> Outcome {
    let stream = cuda.look_up(stream, true)?;
    if is_external {
        cuda.capture(stream, Action::Record(event))
    } else if stream.is_captured {
        cuda.capture_record(stream, event);
        Ok(())
    } else {
        signal(cuda, stream, event)
    }
}

#[inline(always)]
fn set(cuda: &mut Cuda, event: u64, point: Point) -> Outcome<&Event> {
    if !cuda.captures.events.is_empty() {
        cuda.captures.events.remove(&event);
    }
    let event = cuda.events.need_mut(event)?;
    if cuda.reads_environment && u64::from(event.flags) & event_flags::DISABLE_TIMING == 0 {
        event.time = Some(Instant::now());
    }
    event.replaced =
        event.record.replace((point, cuda.machine.journal.call)).filter(|(earlier, _)| earlier.queue != point.queue);
    Ok(event)
}

fn record(cuda: &mut Session<'_>, event: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuEventRecord(event, stream))?;
    give_record(cuda, stream, event, false)
}

fn record_with_flags(cuda: &mut Session<'_>, event: u64, stream: u64, flags: u32) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuEventRecordWithFlags(event, stream, flags))?;
    give_record(cuda, stream, event, flags == 1)
}

fn stream_wait(cuda: &mut Session<'_>, stream: u64, event: u64, flags: u32) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamWaitEvent(stream, event, flags))?;
    let stream = cuda.look_up(stream, true)?;
    if flags == 1 {
        cuda.capture(stream, Action::Wait(event))
    } else if stream.is_captured || cuda.captures.events.contains_key(&event) {
        cuda.capture_wait(stream, event)
    } else {
        cuda.wait_for_event(event, stream)
    }
}

fn record_context(cuda: &mut Session<'_>, context: u64, event: u64) -> Outcome {
    cuda.admit(calls::cuCtxRecordEvent(context, event))?;
    let point = cuda.mark_context(context)?;
    set(cuda, event, point).map(drop)
}

fn context_wait(cuda: &mut Session<'_>, context: u64, event: u64) -> Outcome {
    cuda.admit(calls::cuCtxWaitEvent(context, event))?;
    cuda.events.need(event)?.record.map_or(Ok(()), |(point, _)| cuda.hold_context(context, point))
}

fn synchronize(cuda: &mut Session<'_>, event: u64) -> Outcome {
    cuda.admit(calls::cuEventSynchronize(event))?;
    cuda.admit_event(event, true)?;
    cuda.admit_beside_captures()?;
    cuda.events.need(event)?.record.map_or(Ok(()), |(point, _)| wait(cuda, point))
}

fn ready(cuda: &mut Session<'_>, events: &[Event]) -> Outcome {
    crate::callbacks::query(cuda, events.iter().filter_map(|event| Some(event.record?.0)))
}

fn query(cuda: &mut Session<'_>, event: u64) -> Outcome {
    cuda.admit(calls::cuEventQuery(event))?;
    cuda.admit_event(event, true)?;
    cuda.admit_beside_captures()?;
    let event = *cuda.events.need(event)?;
    ready(cuda, &[event])
}

fn elapsed(cuda: &mut Session<'_>, out: Out<f32>, start: u64, end: u64) -> Outcome {
    cuda.admit(calls::cuEventElapsedTime(out.given(), start, end))?;
    [start, end].into_iter().try_for_each(|event| cuda.admit_event(event, false))?;
    let events = [*cuda.events.need(start)?, *cuda.events.need(end)?];
    ready(cuda, &events)?;
    let [start, end] = events.map(|event| event.record.map_or(0, |(_, call)| call.number as i64));
    let since = |later: Event, earlier: Event| {
        later.time.zip(earlier.time).map_or(0.0, |(a, b)| (a - b).as_secs_f32() * 1000.0)
    };
    out.set((end - start) as f32 * MILLISECONDS_PER_CALL + since(events[1], events[0]) - since(events[0], events[1]));
    Ok(())
}

entries! {
    cuEventCreate => create,
    cuEventDestroy_v2 => destroy,
    cuEventRecord + _ptsz => record,
    cuEventRecordWithFlags + _ptsz => record_with_flags,
    cuStreamWaitEvent + _ptsz => stream_wait,
    cuCtxRecordEvent => record_context,
    cuCtxWaitEvent => context_wait,
    cuEventSynchronize => synchronize,
    cuEventQuery => query,
    cuEventElapsedTime => elapsed,
    cuEventElapsedTime_v2 => elapsed,
}

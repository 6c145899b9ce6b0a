//! The entry points that make, end, wait for and describe streams.

use drygpu_mock::driver::Out;
use drygpu_mock::machine::Point;
use drygpu_mock::validation::{Face, Outcome};
use smallvec::SmallVec;

use super::{Order, PRIORITIES, Stream, named};
use crate::spec::{calls, stream_flags};
use crate::{Cuda, Session};

fn add(cuda: &mut Cuda, out: Out<u64>, flags: u32, priority: i32) -> Outcome {
    let (context, label) = (cuda.threads.current(), cuda.streams.label(cuda.streams.next_handle()));
    let gpu = cuda.contexts.need(context)?.gpu;
    let queue = cuda.machine.create_queue(gpu, context, label);
    let order = if u64::from(flags) & stream_flags::NON_BLOCKING != 0 { Order::NonBlocking } else { Order::Blocking };
    let stream =
        Stream { queue, context, gpu, order, priority: priority.clamp(PRIORITIES.1, PRIORITIES.0), is_captured: false };
    out.set(cuda.streams.insert(stream, cuda.machine.journal.call));
    cuda.machine.journal.effect(|| format!("create {label} in {}", cuda.contexts.label(context)));
    Ok(())
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, flags: u32) -> Outcome {
    cuda.admit(calls::cuStreamCreate(out.given(), flags))?;
    add(cuda, out, flags, 0)
}

fn create_with_priority(cuda: &mut Session<'_>, out: Out<u64>, flags: u32, priority: i32) -> Outcome {
    cuda.admit(calls::cuStreamCreateWithPriority(out.given(), flags, priority))?;
    add(cuda, out, flags, priority)
}

fn destroy(cuda: &mut Session<'_>, stream: u64) -> Outcome {
    cuda.admit(calls::cuStreamDestroy(stream))?;
    let Cuda { streams, contexts, machine, .. } = &mut **cuda;
    let stream = streams.remove(stream, machine.journal.call)?;
    contexts.need_mut(stream.context)?.queues.retire(stream.queue, machine);
    cuda.stream_attributes.remove(&stream.queue);
    cuda.end_captures_of(|it| it.queue == stream.queue);
    Ok(())
}

/// The points at which a stream is idle. The legacy stream is busy while any blocking stream is.
#[inline]
fn idle_points(cuda: &mut Cuda, stream: u64) -> Outcome<SmallVec<[Point; 4]>> {
    let stream = cuda.stream_as_it_is(stream)?;
    cuda.admit_beside_captures()?;
    cuda.staged.take_if(|_| stream.order == Order::Blocking);
    let mut points = if stream.order == Order::Legacy { cuda.implied(stream)? } else { SmallVec::new() };
    points.push(cuda.machine.tail(stream.queue));
    Ok(points)
}

fn synchronize(cuda: &mut Session<'_>, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamSynchronize(stream))?;
    idle_points(cuda, stream)?.into_iter().try_for_each(|point| crate::callbacks::wait(cuda, point))
}

fn query(cuda: &mut Session<'_>, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamQuery(stream))?;
    let points = idle_points(cuda, stream)?;
    crate::callbacks::query(cuda, points)
}

/// Defines a call that gives one property of a stream.
macro_rules! property {
    ($call:ident, $look_up:ident, $ty:ty, |$cuda:pat_param, $stream:ident| $value:expr) => {
        |cuda: &mut Session<'_>, stream: u64, out: Out<$ty>| -> Outcome {
            let stream = named(cuda, stream);
            cuda.admit(calls::$call(stream, out.given()))?;
            let ($stream, $cuda) = (cuda.$look_up(stream)?, &**cuda);
            out.set($value);
            Ok(())
        }
    };
}

fn context_and_green(cuda: &mut Session<'_>, stream: u64, out: Out<u64>, green: Out<u64>) -> Outcome {
    property!(cuStreamGetCtx, any_stream, u64, |_, stream| stream.context)(cuda, stream, out)?;
    green.set(0);
    Ok(())
}

entries! {
    cuStreamCreate => create,
    cuStreamCreateWithPriority => create_with_priority,
    cuStreamDestroy_v2 => destroy,
    cuStreamSynchronize + _ptsz => synchronize,
    cuStreamQuery + _ptsz => query,
    cuStreamGetCtx + _ptsz => property!(cuStreamGetCtx, any_stream, u64, |_, stream| stream.context),
    cuStreamGetCtx_v2 + _ptsz => context_and_green,
    cuStreamGetFlags + _ptsz => property!(cuStreamGetFlags, stream_as_it_is, u32, |_, stream| (stream.order == Order::NonBlocking).into()),
    cuStreamGetPriority + _ptsz => property!(cuStreamGetPriority, any_stream, i32, |cuda, stream| cuda.attributes_of(stream).priority()),
    cuStreamGetId + _ptsz => property!(cuStreamGetId, stream_as_it_is, u64, |_, stream| stream.queue.number()),
    cuStreamGetDevice + _ptsz => property!(cuStreamGetDevice, any_stream, i32, |cuda, stream| cuda.contexts.need(stream.context)?.ordinal),
}

//! Command queues and their fences. A queue is a list that only regular lists feed.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::Failure;
use drygpu_mock::validation::{Face, Outcome};

use crate::events::Signal;
use crate::lists::List;
use crate::records::Counted;
use crate::spec::calls;
use crate::{LevelZero, Session, waits};

#[derive(Debug)]
pub(crate) struct Fence {
    pub context: u64,
    pub queue: u64,
    pub signal: Signal,
}

fn create(
    ze: &mut Session<'_>,
    context: u64,
    device: u64,
    desc: In<ze_command_queue_desc_t>,
    out: Out<u64>,
) -> Outcome {
    let (given, it) = (desc.given() && out.given(), desc.get().unwrap_or_default());
    ze.admit(calls::zeCommandQueueCreate(
        context,
        device,
        given,
        it.ordinal,
        it.index,
        it.flags,
        it.mode,
        it.priority,
    ))?;
    let queue =
        List { in_order: false, ..List::new(ze, context, device, it, ze.queues.label(ze.queues.next_handle()))? };
    ze.create(out, |ze| &mut ze.queues, queue).map(drop)
}

fn destroy(ze: &mut Session<'_>, queue: u64) -> Outcome {
    ze.admit(calls::zeCommandQueueDestroy(queue))?;
    ze.note_late_destruction(queue);
    let LevelZero { queues, machine, .. } = &mut **ze;
    queues.remove(queue, machine.journal.call)?.release(machine);
    Ok(())
}

fn execute(ze: &mut Session<'_>, queue: u64, count: Count, lists: InArray<u64>, fence: u64) -> Outcome {
    let all = Counted::read(count, lists).items;
    ze.admit(calls::zeCommandQueueExecuteCommandLists(queue, lists.given(), &all, fence))?;
    ze.admit_lists(queue, &all)?;
    let signal = Signal::By(ze.replay(queue, &all)?, ze.queues.need(queue)?.device);
    ze.fences.need_mut(fence).into_iter().for_each(|fence| fence.signal = signal);
    waits::after_submitting(ze, queue)
}

fn synchronize(ze: &mut Session<'_>, queue: u64, timeout: u64) -> Outcome {
    ze.admit(calls::zeCommandQueueSynchronize(queue, timeout))?;
    waits::for_list(ze, queue, timeout)
}

fn create_fence(ze: &mut Session<'_>, queue: u64, desc: In<ze_fence_desc_t>, out: Out<u64>) -> Outcome {
    let flags = desc.get().unwrap_or_default().flags;
    ze.admit(calls::zeFenceCreate(queue, desc.given() && out.given(), flags))?;
    let (context, signal) = (ze.queues.need(queue)?.context, if flags == 0 { Signal::Missing } else { Signal::Given });
    ze.create(out, |ze| &mut ze.fences, Fence { context, queue, signal }).map(drop)
}

fn destroy_fence(ze: &mut Session<'_>, fence: u64) -> Outcome {
    ze.admit(calls::zeFenceDestroy(fence))?;
    ze.note_late_destruction(fence);
    let call = ze.machine.journal.call;
    Ok(ze.fences.remove(fence, call).map(drop)?)
}

fn wait(ze: &mut Session<'_>, fence: u64, timeout: u64) -> Outcome {
    match ze.fences.need(fence)?.signal {
        // Intel's driver does not wait for a fence that no queue has been given.
        Signal::Missing => Err(waits::NOT_READY),
        Signal::Given => Ok(()),
        Signal::By(point, device) => waits::until(ze, timeout, |ze| ze.finish(device, &[point], timeout)),
    }
}

fn reset(ze: &mut Session<'_>, fence: u64) -> Outcome {
    ze.admit(calls::zeFenceReset(fence))?;
    ze.fences.need_mut(fence).map(|fence| fence.signal = Signal::Missing).map_err(Failure::into)
}

/// Defines a call that gives one setting of a queue.
macro_rules! setting {
    ($call:ident, $field:ident) => {
        |ze: &mut Session<'_>, queue: u64, out: Out<u32>| -> Outcome {
            ze.admit(calls::$call(queue, out.given()))?;
            out.set(ze.queues.need(queue)?.engine.$field);
            Ok(())
        }
    };
}

entries! {
    zeCommandQueueCreate => create,
    zeCommandQueueDestroy => destroy,
    zeCommandQueueExecuteCommandLists => execute,
    zeCommandQueueSynchronize => synchronize,
    zeCommandQueueGetOrdinal => setting!(zeCommandQueueGetOrdinal, ordinal),
    zeCommandQueueGetIndex => setting!(zeCommandQueueGetIndex, index),
    zeFenceCreate => create_fence,
    zeFenceDestroy => destroy_fence,
    zeFenceReset => reset,
    zeFenceHostSynchronize => |ze: &mut Session<'_>, it: u64, timeout: u64| ze.admit(calls::zeFenceHostSynchronize(it, timeout)).and_then(|_| wait(ze, it, timeout)),
    zeFenceQueryStatus => |ze: &mut Session<'_>, it: u64| ze.admit(calls::zeFenceQueryStatus(it)).and_then(|_| wait(ze, it, 0)),
}

//! Memory and events that other processes open.

use drygpu_mock::driver::Out;
use drygpu_mock::machine::{Failure, Ticket};
use drygpu_mock::validation::{Face, Outcome};

use super::UNKNOWN;
use crate::spec::{calls, event_flags};
use crate::{Cuda, Session, callbacks};

const EVENT: u64 = u64::from_le_bytes(*b"drygpu-e");

fn export(cuda: &mut Session<'_>, out: Out<Ticket>, address: u64) -> Outcome {
    cuda.admit(calls::cuIpcGetMemHandle(out.given(), address))?;
    let allocation = cuda.machine.memory.find(address).ok_or(UNKNOWN)?;
    cuda.check_registrations();
    out.set(cuda.machine.share(allocation)?);
    Ok(())
}

fn open(cuda: &mut Session<'_>, out: Out<u64>, handle: Ticket, flags: u32) -> Outcome {
    let (file, owner) = (handle.open(), cuda.threads.current());
    cuda.admit(calls::cuIpcOpenMemHandle(out.given(), flags))?;
    cuda.admit(calls::foreign_handle(handle.is_own()))?;
    cuda.require(file.is_some())?;
    let gpu = cuda.contexts.need(owner)?.gpu;
    out.set(cuda.machine.open_shared(file.ok_or(Failure::Unsound("the memory is gone"))?, gpu, owner, 0)?);
    Ok(())
}

fn close(cuda: &mut Session<'_>, address: u64) -> Outcome {
    let is_open = cuda.machine.is_opened(address);
    cuda.require(is_open)?;
    cuda.machine.close_shared(address).map_or(Ok(()), |_| super::release(cuda, address))
}

/// From now on a record of the event waits for its stream, so in every process it is complete once it is recorded.
fn export_event(cuda: &mut Session<'_>, out: Out<Ticket>, event: u64) -> Outcome {
    cuda.admit(calls::cuIpcGetEventHandle(out.given(), event))?;
    let event = cuda.events.need_mut(event)?;
    event.is_shared = true;
    out.set(Ticket::new(EVENT));
    event.record.map_or(Ok(()), |(point, _)| callbacks::wait(cuda, point))
}

fn open_event(cuda: &mut Session<'_>, out: Out<u64>, handle: Ticket) -> Outcome {
    cuda.admit(calls::cuIpcOpenEventHandle(out.given()))?;
    cuda.admit(calls::event_handle(handle.tag == EVENT))?;
    cuda.admit(calls::foreign_handle(handle.is_own()))?;
    let event = Cuda::add_event(cuda, (event_flags::INTERPROCESS | event_flags::DISABLE_TIMING) as u32);
    cuda.events.need_mut(event)?.is_shared = true;
    out.set(event);
    Ok(())
}

entries! {
    cuIpcGetMemHandle => export,
    cuIpcOpenMemHandle => open,
    cuIpcOpenMemHandle_v2 => open,
    cuIpcCloseMemHandle => close,
    cuIpcGetEventHandle => export_event,
    cuIpcOpenEventHandle => open_event,
}

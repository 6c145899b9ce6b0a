//! Appends a command to a list, between the events that it waits for and the one that it signals.

mod copies;
mod recorded;
mod timestamps;

pub(crate) use copies::rows;
use drygpu_mock::driver::{Count, Entry, InArray};
use drygpu_mock::machine::{After, Allocation, Kind, Operation, Place, Point, Semaphore, Work};
use drygpu_mock::validation::{Face, Outcome, Stop};
pub(crate) use recorded::Recording;

use crate::events::Signal;
use crate::lists::{Barrier, List};
use crate::records::Counted;
use crate::spec::{calls, errors};
use crate::{LevelZero, Session, waits};

pub(crate) fn all_entries() -> Vec<Entry> {
    [entries(), copies::entries(), recorded::entries(), timestamps::entries()].concat()
}

/// What a list is given.
#[derive(Clone, Debug)]
pub(crate) enum Command {
    Operation(Operation),
    /// Writes the times of an event, or else the device's time.
    Times(Place, Option<u64>),
}

impl From<Operation> for Command {
    fn from(operation: Operation) -> Self {
        Self::Operation(operation)
    }
}

/// Where a command goes, and its events.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub list: u64,
    /// Null for none.
    pub signal: u64,
    waits: Counted,
    barrier: Barrier,
}

impl LevelZero {
    /// What the kernels of a list may use.
    fn reach(&self, &List { context, gpu, .. }: &List) -> impl Fn(&Allocation) -> bool + use<> {
        let layout = self.machine.layout();
        let peers: Vec<bool> = (0..layout.devices.len())
            .map(|peer| peer == gpu || layout.link(gpu, peer).is_some_and(|it| it.access))
            .collect();
        let maps = self.first_gpu(context) == Some(gpu);
        move |it| match it.kind {
            _ if it.owner != context => false,
            Kind::Device => it.device.is_none_or(|own| peers[own]),
            Kind::Registered => maps,
            Kind::Host | Kind::Shared => true,
        }
    }

    /// The work that a command is now. `is_kept` says whether an earlier call gave it.
    fn lower(&mut self, runner: u64, command: Command, is_kept: bool) -> Outcome<Work> {
        let operation = match command {
            Command::Operation(operation) => operation,
            Command::Times(dst, event) => {
                let times = event.map(|event| self.events.get(event).map_or([0; 2], |it| it.times).repeat(2));
                Operation::Upload {
                    dst,
                    data: times.unwrap_or_else(|| vec![self.tick()]).into_iter().flat_map(u64::to_ne_bytes).collect(),
                }
            }
        };
        let gpu = self.runner(runner)?.gpu;
        let mut work = match self.machine.lower(operation, gpu, |image| Some(self.images.get(image)?.allocation)) {
            Ok(work) => work,
            Err(invalid) => {
                let is_reported =
                    self.machine.report_invalid(invalid, is_kept, self.describe("image", invalid.image()));
                return Err(if is_reported { Stop::Answer(errors::INVALID_ARGUMENT) } else { invalid.into() });
            }
        };
        if let Work::Program(_) = work {
            work.restrict(self.reach(self.runner(runner)?));
        }
        self.admit(calls::ranges(work.overlaps_itself()))?;
        Ok(work)
    }
}

impl Slot {
    pub(crate) fn new(list: u64, signal: u64, count: Count, waits: InArray<u64>) -> Self {
        Self { list, signal, waits: Counted::read(count, waits), barrier: Barrier::default() }
    }

    /// One with no events, that is in order with all of its list.
    fn barrier(list: u64) -> Self {
        Self { list, signal: 0, waits: Counted::default(), barrier: Barrier::FULL }
    }

    pub(crate) fn waits(&self) -> &[u64] {
        &self.waits.items
    }

    /// Validates its events.
    fn admit(&self, ze: &mut LevelZero) -> Outcome {
        self.waits.admit(ze)?;
        self.waits().iter().try_for_each(|&event| ze.admit(calls::wait_event(self.list, event)).map(drop))?;
        if self.signal != 0 {
            ze.admit(calls::signal_event(self.list, self.signal))?;
        }
        Ok(())
    }

    /// Lowers a command, validates the events, and queues it on an immediate list or a queue.
    fn submit(&self, ze: &mut LevelZero, runner: u64, command: Command) -> Outcome<Point> {
        let reset = if let Command::Operation(Operation::Reset(event)) = command { Some(event) } else { None };
        let work = ze.lower(runner, command, runner != self.list)?;
        self.admit(ze)?;
        reset.into_iter().try_for_each(|event| ze.admit(calls::wait_event(self.list, event)).map(drop))?;
        let mut after = Vec::new();
        for &event in self.waits() {
            match ze.events.need(event)?.signal_for(runner, &ze.machine) {
                Signal::Missing => {
                    let is_later = ze.events.need_mut(event)?.await_signal();
                    ze.admit(calls::missing_signal(event, is_later))?;
                    after.push(After::Semaphore(Semaphore(event)));
                }
                Signal::Given => {}
                Signal::By(point, _) => after.push(After::Point(point)),
            }
        }
        let list = ze.lists.need_mut(runner).or(ze.queues.need_mut(runner))?;
        let (device, converts) = (list.device, list.in_order && runner == self.list);
        let point = list.submit(&mut ze.machine, &mut ze.stalls, after, self.barrier, work)?;
        for &event in self.waits() {
            ze.events.need_mut(event)?.used_by(point, &ze.machine);
        }
        if self.signal != 0 {
            ze.signal_at(self.signal, point, device, converts)?;
        }
        reset.map_or(Ok(()), |event| ze.reset_at(event, runner, point))?;
        Ok(point)
    }

    /// Every command of a list comes through here. The slot and the command are all that submitting it takes.
    pub(crate) fn append(&self, ze: &mut Session<'_>, command: impl Into<Command>) -> Outcome {
        let command = command.into();
        if ze.lists.need(self.list)?.recording.is_none() {
            self.submit(ze, self.list, command)?;
            return waits::after_submitting(ze, self.list);
        }
        ze.admit(calls::recorded(self.list))?;
        if let Command::Operation(Operation::Copy { .. }) = command {
            ze.lower(self.list, command.clone(), false)?;
        }
        self.admit(ze)?;
        let kept = (ze.machine.journal.call, self.clone(), command);
        ze.lists.need_mut(self.list)?.recording.get_or_insert_default().commands.push(kept);
        Ok(())
    }
}

fn barrier(ze: &mut Session<'_>, list: u64, signal: u64, count: Count, waits: InArray<u64>) -> Outcome {
    // A barrier that is given events waits for those alone.
    let slot =
        Slot { barrier: Barrier { follows: count.get() == 0, holds: true }, ..Slot::new(list, signal, count, waits) };
    ze.admit(calls::zeCommandListAppendBarrier(list, signal, slot.waits()))?;
    slot.append(ze, Operation::Nothing)
}

/// It orders all memory, and not only the ranges.
#[allow(clippy::too_many_arguments)]
fn barrier_of_ranges(
    ze: &mut Session<'_>,
    list: u64,
    _: u32,
    sizes: u64,
    ranges: u64,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot { barrier: Barrier::FULL, ..Slot::new(list, signal, count, waits) };
    ze.admit(calls::zeCommandListAppendMemoryRangesBarrier(list, sizes != 0 && ranges != 0, signal, slot.waits()))?;
    slot.append(ze, Operation::Nothing)
}

fn wait(ze: &mut Session<'_>, list: u64, count: Count, waits: InArray<u64>) -> Outcome {
    let slot = Slot { barrier: Barrier { follows: false, holds: true }, ..Slot::new(list, 0, count, waits) };
    ze.admit(calls::zeCommandListAppendWaitOnEvents(list, waits.given(), slot.waits()))?;
    slot.append(ze, Operation::Nothing)
}

/// The API does not say whether a signal or a reset waits for the commands before it. Here it does.
fn after_all(list: u64, signal: u64) -> Slot {
    Slot { list, signal, waits: Counted::default(), barrier: Barrier { follows: true, holds: false } }
}

fn signal(ze: &mut Session<'_>, list: u64, event: u64) -> Outcome {
    ze.admit(calls::zeCommandListAppendSignalEvent(list, event))?;
    after_all(list, event).append(ze, Operation::Nothing)
}

fn reset(ze: &mut Session<'_>, list: u64, event: u64) -> Outcome {
    ze.admit(calls::zeCommandListAppendEventReset(list, event))?;
    after_all(list, 0).append(ze, Operation::Reset(event))
}

// These two are hints, which the API lets a driver ignore.
fn prefetch(ze: &mut Session<'_>, list: u64, address: u64, size: u64) -> Outcome {
    ze.admit(calls::zeCommandListAppendMemoryPrefetch(list, address, size)).map(drop)
}

fn advise(ze: &mut Session<'_>, list: u64, device: u64, address: u64, size: u64, advice: u32) -> Outcome {
    ze.admit(calls::zeCommandListAppendMemAdvise(list, device, address, size, advice)).map(drop)
}

entries! {
    zeCommandListAppendBarrier => barrier,
    zeCommandListAppendMemoryRangesBarrier => barrier_of_ranges,
    zeCommandListAppendWaitOnEvents => wait,
    zeCommandListAppendSignalEvent => signal,
    zeCommandListAppendEventReset => reset,
    zeCommandListAppendMemoryPrefetch => prefetch,
    zeCommandListAppendMemAdvise => advise,
}

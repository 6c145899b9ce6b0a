//! Event pools, and the state of an event.
//!
//! A command that waits for an event with no signal is behind the semaphore whose number is the event's handle.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{Failure, Machine, Point, Semaphore};
use drygpu_mock::validation::{Face, Outcome};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::records::{Counted, Descriptor};
use crate::spec::calls;
use crate::{LevelZero, Session};

/// The release of Intel's driver from which a reset makes an event regular again.
const RESET_CONVERTS_BACK: (u32, u32) = (26, 31);

#[derive(Debug)]
pub(crate) struct Pool {
    pub context: u64,
    pub capacity: u64,
    /// Its live events, by index.
    pub events: FxHashMap<u64, u64>,
    flags: u32,
    counter_based: bool,
}

/// What makes an event signalled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    /// Nothing has been asked to.
    Missing,
    /// It is signalled, and that orders nothing.
    Given,
    /// A command of this device.
    By(Point, u64),
}

/// A reset that a list has been given, and what it ends.
#[derive(Clone, Copy, Debug)]
struct Reset {
    list: u64,
    at: Point,
    ends: Signal,
}

#[derive(Debug)]
pub(crate) struct Event {
    pub context: u64,
    pub counter_based: bool,
    /// Whether Intel's driver has made it counter-based unasked, or `None` while it still may.
    pub converted: Option<bool>,
    /// When its latest command started and ended.
    pub times: [u64; 2],
    /// Null for one that has none.
    pub pool: u64,
    index: u64,
    signal: Signal,
    reset: Option<Reset>,
    /// While commands wait for a signal that nothing has been asked for: whether a reset has been queued since the first did.
    awaited: Option<bool>,
    /// Each queue's latest command that names it.
    users: SmallVec<[Point; 2]>,
}

impl Event {
    fn new(context: u64, counter_based: bool) -> Self {
        // A counter-based event that no command has been given has nothing to wait for.
        let signal = if counter_based { Signal::Given } else { Signal::Missing };
        let (converted, times, pool, index, reset, awaited, users) = Default::default();
        Self { context, counter_based, converted, times, pool, index, signal, reset, awaited, users }
    }

    /// What a wait by `list`, or by the host for null, ends with. To others, a reset that cannot run yet has not happened.
    pub(crate) fn signal_for(&self, list: u64, machine: &Machine) -> Signal {
        let is_ahead = |reset: &Reset| reset.list != list && machine.obstacle(reset.at).is_some();
        self.reset
            .filter(is_ahead)
            .map(|reset| reset.ends)
            .filter(|&ends| ends != Signal::Missing)
            .unwrap_or(self.signal)
    }

    /// Notes a wait for a signal that is missing, and says whether that must be a later one than another wait is still due.
    pub(crate) fn await_signal(&mut self) -> bool {
        *self.awaited.get_or_insert(false)
    }

    pub(crate) fn is_busy(&self, machine: &Machine) -> bool {
        self.users.iter().any(|&point| !machine.is_awaited(point))
    }

    pub(crate) fn used_by(&mut self, point: Point, machine: &Machine) {
        self.users.retain(|user| user.queue != point.queue && !machine.is_awaited(*user));
        self.users.push(point);
    }
}

impl LevelZero {
    pub(crate) fn signal_now(&mut self, event: u64) -> Outcome {
        let state = self.events.need_mut(event)?;
        (state.signal, state.reset, state.awaited) = (Signal::Given, None, None);
        self.machine.signal_semaphore(Semaphore(event), None);
        Ok(())
    }

    /// Has the command that ends at `point` signal an event. One of an immediate list that is in order `converts` it.
    pub(crate) fn signal_at(&mut self, handle: u64, point: Point, device: u64, converts: bool) -> Result<(), Failure> {
        let is_old = self.machine.layout().driver_release.is_some_and(|it| it < RESET_CONVERTS_BACK);
        let (times, event) = ([self.tick(), self.tick()], self.events.need_mut(handle)?);
        (event.times, event.converted) = (times, Some(converts && event.converted != Some(false)));
        event.used_by(point, &self.machine);
        // Of two signals the first to come counts, and one that cannot run yet comes later than one that can.
        let overtakes = matches!(event.signal, Signal::By(first, _)
            if self.machine.obstacle(first).is_some() && self.machine.obstacle(point).is_none());
        let is_given_anew = event.converted == Some(true) && event.signal == Signal::Given && is_old;
        if event.counter_based || is_given_anew || event.signal == Signal::Missing || overtakes {
            (event.signal, event.awaited) = (Signal::By(point, device), None);
            self.machine.signal_semaphore(Semaphore(handle), Some(point));
        } else {
            let (event, call) = (self.events.label(handle), self.machine.journal.call);
            self.machine.hint(point.queue, format!("note: {event} had not been reset when {call}, was to signal it"));
        }
        Ok(())
    }

    /// Has the command of `list` that ends at `at` reset an event.
    pub(crate) fn reset_at(&mut self, handle: u64, list: u64, at: Point) -> Result<(), Failure> {
        let event = self.events.need_mut(handle)?;
        event.used_by(at, &self.machine);
        event.awaited = event.awaited.map(|is_reset| is_reset || self.machine.obstacle(at).is_some());
        event.reset = Some(Reset { list, at, ends: event.signal_for(0, &self.machine) });
        (event.signal, event.converted) = (Signal::Missing, Some(false));
        Ok(())
    }
}

fn create_pool(
    ze: &mut Session<'_>,
    context: u64,
    desc: Descriptor<ze_event_pool_desc_t>,
    count: Count,
    devices: InArray<u64>,
    out: Out<u64>,
) -> Outcome {
    let (it, devices) = (desc.get().unwrap_or_default(), Counted::read(count, devices));
    let counter_based = desc.has(ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
    let given = desc.given() && out.given();
    ze.admit(calls::zeEventPoolCreate(context, given, it.flags, it.count, counter_based, &devices.items))?;
    devices.admit_devices(ze)?;
    let pool =
        Pool { context, capacity: it.count.into(), events: FxHashMap::default(), flags: it.flags, counter_based };
    ze.create(out, |ze| &mut ze.pools, pool).map(drop)
}

fn destroy_pool(ze: &mut Session<'_>, pool: u64) -> Outcome {
    let mut events: Vec<u64> = ze.pools.get(pool).iter().flat_map(|pool| pool.events.values().copied()).collect();
    events.sort_unstable();
    ze.admit(calls::zeEventPoolDestroy(pool, &events))?;
    ze.note_late_destruction(pool);
    let call = ze.machine.journal.call;
    ze.pools.remove(pool, call)?;
    ze.orphans.extend(&events);
    Ok(events.into_iter().try_for_each(|event| ze.events.remove(event, call).map(drop))?)
}

fn create(ze: &mut Session<'_>, pool: u64, desc: In<ze_event_desc_t>, out: Out<u64>) -> Outcome {
    let it = desc.get().unwrap_or_default();
    ze.admit(calls::zeEventCreate(pool, desc.given() && out.given(), it.index, it.signal, it.wait))?;
    let (&Pool { context, counter_based, flags, .. }, index) = (ze.pools.need(pool)?, it.index.into());
    let converted = (flags & ZE_EVENT_POOL_FLAG_IPC != 0).then_some(false);
    let event = Event { converted, pool, index, ..Event::new(context, counter_based) };
    let handle = ze.create(out, |ze| &mut ze.events, event)?;
    ze.pools.need_mut(pool)?.events.insert(index, handle);
    Ok(())
}

fn create_counter(
    ze: &mut Session<'_>,
    context: u64,
    device: u64,
    desc: In<ze_event_counter_based_desc_t>,
    out: Out<u64>,
) -> Outcome {
    let (it, given) = (desc.get().unwrap_or_default(), desc.given() && out.given());
    ze.admit(calls::zeEventCounterBasedCreate(
        context,
        device,
        given,
        it.flags,
        it.signal,
        it.wait,
        !it.pNext.is_null(),
    ))?;
    ze.create(out, |ze| &mut ze.events, Event::new(context, true)).map(drop)
}

fn destroy(ze: &mut Session<'_>, event: u64) -> Outcome {
    ze.admit(calls::zeEventDestroy(event))?;
    if ze.orphans.remove(&event) {
        return Ok(());
    }
    ze.note_late_destruction(event);
    let call = ze.machine.journal.call;
    let Event { pool, index, .. } = ze.events.remove(event, call)?;
    ze.pools.need_mut(pool).into_iter().for_each(|pool| _ = pool.events.remove(&index));
    Ok(())
}

fn host_reset(ze: &mut Session<'_>, event: u64) -> Outcome {
    ze.admit(calls::zeEventHostReset(event))?;
    let LevelZero { events, machine, .. } = &mut **ze;
    let state = events.need_mut(event)?;
    if state.converted == Some(true) && machine.layout().driver_release.is_some_and(|it| it < RESET_CONVERTS_BACK) {
        // It has no command to wait for, which for such an event means that it is complete.
        (state.signal, state.reset) = (Signal::Given, None);
        return Ok(());
    }
    state.converted.take_if(|is_converted| *is_converted);
    // A signal that the host has not waited for may come after the reset, so here it does.
    if !matches!(state.signal, Signal::By(point, _) if !machine.is_awaited(point)) {
        (state.signal, state.reset) = (Signal::Missing, None);
    }
    Ok(())
}

entries! {
    zeEventPoolCreate => create_pool,
    zeEventPoolDestroy => destroy_pool,
    zeEventCreate => create,
    zeEventCounterBasedCreate => create_counter,
    zeEventDestroy => destroy,
    zeEventHostReset => host_reset,
}

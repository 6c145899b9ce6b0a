//! How the host waits. Work runs at once when it is waited for, so only a missing signal or a program takes time.

use std::time::{Duration, Instant};

use drygpu_mock::Finding;
use drygpu_mock::driver::{Stall, threads};
use drygpu_mock::machine::{Failure, Point, Semaphore, Trap};
use drygpu_mock::validation::{Face, Outcome, Stop};
use drygpu_spec::FindingKind;

use crate::events::Signal;
use crate::lists::List;
use crate::spec::{Facts, calls, errors};
use crate::{LevelZero, Session};

pub(crate) const FOREVER: u64 = u64::MAX;
/// A longer time-out is a way of saying that there is none.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);
/// How often a wait without a limit asks whether another thread can still end it.
const POLL: Duration = Duration::from_millis(100);
/// After so long, such a wait says what it is waiting for.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) const NOT_READY: Stop = Stop::Answer(errors::NOT_READY);
const LOST: Stop = Stop::Answer(errors::DEVICE_LOST);

impl LevelZero {
    /// The finding for a wait behind `semaphore`, or behind itself.
    pub(crate) fn endless_wait(&self, waiter: String, semaphore: Option<Semaphore>) -> Finding {
        let event = semaphore.and_then(|Semaphore(event)| self.events.describe(event));
        let cause =
            event.as_ref().map_or("it waits for itself".into(), |event| format!("nothing signals {}", event.name));
        let held_up = |list: &List| {
            let (label, other) = (list.label, list.behind?);
            let note =
                format!("note: {label} cannot pass the wait of {other}, which has the same device and queue index");
            self.machine.stuck().iter().any(|stuck| stuck.0 == label).then_some(note)
        };
        Finding::new(FindingKind::EndlessWait, format!("{waiter} can never end: {cause}"))
            .with_notes(event.into_iter().flat_map(|event| event.notes))
            .with_notes(self.lists.handles().into_iter().filter_map(|list| held_up(self.lists.get(list)?)))
    }

    /// Waits for commands of `device`, or with no time to do so, asks about them.
    pub(crate) fn finish(&mut self, device: u64, points: &[Point], timeout: u64) -> Outcome {
        if self.lost(device) {
            Err(LOST)
        } else if timeout > 0 {
            Ok(points.iter().try_for_each(|&point| self.machine.wait_for_a_slice(point))?)
        } else if points.iter().try_fold(true, |all, &point| self.machine.poll(point).map(|done| all && done))? {
            Ok(())
        } else {
            Err(NOT_READY)
        }
    }
}

/// Tells the threads that wait that a signal may have come.
#[inline]
pub(crate) fn announce(ze: &mut Session<'_>) {
    if ze.sleepers > 0 {
        ze.stranded.clear();
        ze.wake();
    }
}

/// Repeats `attempt` while it is blocked or paused, as long as `timeout` nanoseconds allow and another thread might signal.
pub(crate) fn until(ze: &mut Session<'_>, timeout: u64, attempt: impl Fn(&mut LevelZero) -> Outcome) -> Outcome {
    let limit = Some(Duration::from_nanos(timeout)).filter(|&limit| limit <= LONGEST_TIMEOUT);
    let (mut start, mut watch, mut stall) = (None, Watch::default(), Stall::default());
    loop {
        let semaphore = match attempt(ze) {
            Err(Stop::Failed(Failure::Blocked(semaphore))) => semaphore,
            Err(Stop::Failed(Failure::Paused(pause))) => {
                match limit {
                    Some(limit) if start.get_or_insert_with(Instant::now).elapsed() >= limit => return Err(NOT_READY),
                    Some(_) => ze.rest(pause, &mut Stall::default()),
                    None => ze.rest_or_give_up(pause, &mut stall, ze.reads_environment),
                }
                continue;
            }
            Err(Stop::Failed(Failure::Trapped(Trap::Assertion))) if ze.reads_environment => {
                // As Intel's driver does, once the message is out.
                ze.sleep(Some(Duration::ZERO));
                std::process::abort()
            }
            outcome => return outcome,
        };
        if let Some(limit) = limit {
            let left = limit.saturating_sub(start.get_or_insert_with(Instant::now).elapsed());
            if left.is_zero() {
                return Err(NOT_READY);
            }
            sleep(ze, left);
            continue;
        }
        // If a device is lost, the signal was most likely to come from it.
        let lost = semaphore.is_some_and(|Semaphore(event)| ze.has_lost_device(ze.context_of(event)));
        // A simulator that is not the process's own shares that with threads which never call, such as a test runner's.
        let impatient = watch.quiet >= PATIENCE && (lost || !ze.reads_environment);
        if impatient || !watch.give_others_a_turn(ze) {
            return Err(if lost { LOST } else { Failure::Blocked(semaphore).into() });
        }
    }
}

/// Says whether all of `pause` passed.
fn sleep(ze: &mut Session<'_>, pause: Duration) -> bool {
    ze.sleepers += 1;
    let passed = ze.sleep(Some(pause));
    ze.sleepers -= 1;
    passed
}

/// What a wait without a limit has seen since another thread last signalled or appended anything.
#[derive(Default)]
struct Watch {
    quiet: Duration,
    parked: Option<Vec<String>>,
}

impl Watch {
    /// Sleeps a little, unless no other thread can ever act again. Says whether it did.
    fn give_others_a_turn(&mut self, ze: &mut Session<'_>) -> bool {
        let thread = threads::current();
        ze.stranded.push(thread.clone());
        let parked = threads::all_parked(&ze.stranded);
        let hopeless = parked.as_ref().is_some_and(|others| others.is_empty() || parked == self.parked);
        if !hopeless {
            if self.quiet >= PATIENCE {
                let call = ze.machine.journal.call;
                let text = || format!("{call}, waits for a signal that only another thread can still give");
                ze.machine.journal.notice("long wait", text);
            }
            *self = if sleep(ze, POLL) { Self { quiet: self.quiet + POLL, parked } } else { Self::default() };
        }
        ze.stranded.retain(|other| *other != thread);
        !hopeless
    }
}

/// Ends a call that has given commands to an immediate list or a queue.
pub(crate) fn after_submitting(ze: &mut Session<'_>, runner: u64) -> Outcome {
    announce(ze);
    if ze.runner(runner)?.synchronous { for_list(ze, runner, FOREVER) } else { Ok(()) }
}

/// Waits for the commands that a list or a queue has now.
pub(crate) fn for_list(ze: &mut Session<'_>, list: u64, timeout: u64) -> Outcome {
    let state = ze.runner(list)?;
    let (device, tails) = (state.device, state.tails(&ze.machine));
    until(ze, timeout, |ze| ze.finish(device, &tails, timeout))
}

pub(crate) fn for_event(ze: &mut Session<'_>, event: u64, timeout: u64) -> Outcome {
    until(ze, timeout, |ze| {
        // Another thread may have destroyed it.
        if !ze.events.is_live(event) {
            ze.admit(calls::still_waiting(event))?;
        }
        match ze.events.need(event)?.signal_for(0, &ze.machine) {
            Signal::Missing => Err(Failure::Blocked(Some(Semaphore(event))).into()),
            Signal::Given => Ok(()),
            Signal::By(point, device) => ze.finish(device, &[point], timeout),
        }
    })
}

fn host_signal(ze: &mut Session<'_>, event: u64) -> Outcome {
    ze.admit(calls::zeEventHostSignal(event))?;
    ze.signal_now(event)?;
    announce(ze);
    Ok(())
}

fn synchronize_list(ze: &mut Session<'_>, list: u64, timeout: u64) -> Outcome {
    ze.admit(calls::zeCommandListHostSynchronize(list, timeout))?;
    for_list(ze, list, timeout)
}

fn synchronize_event(ze: &mut Session<'_>, event: u64, timeout: u64) -> Outcome {
    ze.admit(calls::zeEventHostSynchronize(event, timeout))?;
    for_event(ze, event, timeout)
}

fn query_event(ze: &mut Session<'_>, event: u64) -> Outcome {
    ze.admit(calls::zeEventQueryStatus(event))?;
    for_event(ze, event, 0)
}

fn synchronize_device(ze: &mut Session<'_>, device: u64) -> Outcome {
    ze.admit(calls::zeDeviceSynchronize(device))?;
    let lists =
        ze.lists.values().chain(ze.queues.values()).filter(|it| it.device == device || ze.root(it.device) == device);
    let mut tails: Vec<Point> = lists.flat_map(|list| list.tails(&ze.machine)).collect();
    tails.sort_unstable();
    until(ze, FOREVER, |ze| ze.finish(device, &tails, FOREVER))
}

entries! {
    zeEventHostSignal => host_signal,
    zeCommandListHostSynchronize => synchronize_list,
    zeEventHostSynchronize => synchronize_event,
    zeEventQueryStatus => query_event,
    zeDeviceSynchronize => synchronize_device,
}

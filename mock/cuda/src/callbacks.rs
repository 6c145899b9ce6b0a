//! Host functions in streams, and the waits that may depend on them.
//!
//! They run on a thread of the driver's, without the lock, as they do on hardware. Each is a gate
//! in its stream. To stay late, one runs when something waits for it; to let a program wait for
//! it by other means, it also runs after a short delay.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use drygpu_mock::Schedule;
use drygpu_mock::judge::{Face, Outcome};
use drygpu_mock::machine::{After, Failure, Gate, Point, Region, Work};

use crate::polling::Patience;
use crate::spec::{Facts, calls};
use crate::streams::named;
use crate::{Session, Simulator};

const DELAY: Duration = Duration::from_millis(20);
/// How long a wait gives way to a host function that it does not depend on.
const COURTESY: Duration = Duration::from_secs(1);

struct Callback {
    after: Point,
    /// When it runs even if nothing waits for it.
    due: Instant,
    context: u64,
    /// Takes the context's sticky error.
    run: Box<dyn FnOnce(u32) + Send>,
}

#[derive(Default)]
pub(crate) struct Callbacks {
    /// By gate.
    queued: BTreeMap<u64, Callback>,
    pub issued: u64,
    /// True at least while one is queued or running.
    pub has_worker: bool,
    /// The gates of those that something is waiting for. No other gate holds them back.
    wanted: BTreeSet<u64>,
    patience: Patience,
    courtesy: Patience,
    /// The id of the thread that is running one.
    pub running_on: Option<u64>,
}

fn want(cuda: &mut Session<'_>, gate: Gate) {
    if cuda.callbacks.queued.contains_key(&gate.0) && cuda.callbacks.wanted.insert(gate.0) {
        cuda.wake();
    }
}

/// Lets host functions return whose later commands may race with what the host is about to wait for,
/// or with the accesses `now`. One that does not return may be waiting for the host, which orders the two.
#[cold]
pub(crate) fn give_way(cuda: &mut Session<'_>, now: &[(Region, bool)]) {
    let deadline = Instant::now() + cuda.callbacks.courtesy.of(COURTESY);
    while let Some(gate) = cuda.machine.contested_gate(now).filter(|_| !cuda.in_callback()) {
        want(cuda, gate);
        let in_time = !cuda.sleep(Some(deadline.saturating_duration_since(Instant::now())));
        cuda.callbacks.courtesy.learn(in_time);
        if !in_time {
            return;
        }
    }
}

/// To call before the host learns that `point` is complete.
#[inline]
fn prepare(cuda: &mut Session<'_>, point: Point) {
    if cuda.callbacks.has_worker && !cuda.machine.is_awaited(point) && cuda.machine.obstacle(point).is_none() {
        give_way(cuda, &[]);
    }
    cuda.check_registrations();
}

/// Blocks until `point` is complete. Other threads may make calls meanwhile.
#[inline]
pub(crate) fn wait(cuda: &mut Session<'_>, point: Point) -> Outcome {
    loop {
        prepare(cuda, point);
        match cuda.machine.wait(point) {
            Err(Failure::Blocked(Some(gate))) if !cuda.in_callback() => {
                want(cuda, gate);
                cuda.sleep(None);
            }
            outcome => return Ok(outcome?),
        }
    }
}

/// Whether `point` is complete. Asking makes progress, so a polling loop ends.
pub(crate) fn poll(cuda: &mut Session<'_>, point: Point) -> bool {
    if let Some(gate) = cuda.machine.obstacle(point) {
        want(cuda, gate);
    }
    prepare(cuda, point);
    cuda.machine.poll(point)
}

fn work(simulator: &Simulator) {
    let mut cuda = simulator.session();
    while let Some((&oldest, &Callback { due, .. })) = cuda.callbacks.queued.first_key_value() {
        let (wanted, left) = (cuda.callbacks.wanted.first().copied(), due.saturating_duration_since(Instant::now()));
        let Some(gate) = wanted.or(left.is_zero().then_some(oldest)) else {
            cuda.sleep(Some(left));
            continue;
        };
        let gate = cuda.machine.contested_gate(&[]).map_or(gate, |contested| contested.0);
        cuda.callbacks.wanted.remove(&gate);
        cuda.callbacks.patience.learn(wanted.is_some());
        let Some(Callback { after, context, run, .. }) = cuda.callbacks.queued.remove(&gate) else { break };
        cuda.check_registrations();
        // Every gate before it is open, so this cannot block. It counts as a wait of the host's,
        // because the function may tell other threads that the work before it is done.
        let _ = cuda.machine.wait(after);
        let status = cuda.sticky_error(context) as u32;
        cuda.callbacks.running_on = Some(cuda.threads.id());
        drop(cuda);
        run(status);
        cuda = simulator.session();
        cuda.callbacks.running_on = None;
        cuda.check_registrations();
        cuda.machine.open_next_gate(after.queue, Gate(gate));
        cuda.wake();
    }
    cuda.callbacks.has_worker = false;
}

fn add(cuda: &mut Session<'_>, stream: u64, run: Box<dyn FnOnce(u32) + Send>) -> Outcome {
    let stream = cuda.stream(stream)?;
    if let Some(simulator) = cuda.simulator().filter(|_| !cuda.callbacks.has_worker) {
        let body = move || {
            let _binding = simulator.bind();
            work(&simulator);
        };
        thread::Builder::new().name("drygpu-callbacks".into()).spawn(body).map_err(|_| Failure::OutOfHostMemory)?;
        cuda.callbacks.has_worker = true;
    }
    cuda.callbacks.issued += 1;
    let (after, gate) = (cuda.mark(stream)?, Gate(cuda.callbacks.issued));
    cuda.enqueue(stream, Some(After::Gate(gate)), Work::Nothing)?;
    let due = Instant::now() + cuda.callbacks.patience.of(DELAY);
    cuda.callbacks.queued.insert(gate.0, Callback { after, due, context: stream.context, run });
    if cuda.machine.schedule() == Schedule::Eager {
        want(cuda, gate);
    }
    Ok(())
}

const NO_FUNCTION: Failure = Failure::Unsound("the function is null");

fn launch_host_function(
    cuda: &mut Session<'_>,
    stream: u64,
    function: Option<unsafe extern "C" fn(u64)>,
    data: u64,
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuLaunchHostFunc(stream, function.is_some()))?;
    let function = function.ok_or(NO_FUNCTION)?;
    let run = move |status| {
        // Unlike a stream callback, it is not called in a context that has failed.
        if status == 0 {
            // SAFETY: the caller vouches for the function and its argument.
            unsafe { function(data) };
        }
    };
    add(cuda, stream, Box::new(run))
}

fn add_callback(
    cuda: &mut Session<'_>,
    stream: u64,
    function: Option<unsafe extern "C" fn(u64, u32, u64)>,
    data: u64,
    flags: u32,
) -> Outcome {
    let handle = named(cuda, stream);
    cuda.admit(calls::cuStreamAddCallback(handle, function.is_some(), flags))?;
    let function = function.ok_or(NO_FUNCTION)?;
    // SAFETY: the caller vouches for the function and its argument.
    add(cuda, handle, Box::new(move |status| unsafe { function(stream, status, data) }))
}

entries! {
    cuLaunchHostFunc + _ptsz => launch_host_function,
    cuStreamAddCallback + _ptsz => add_callback,
}

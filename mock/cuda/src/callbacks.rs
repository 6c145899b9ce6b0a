//! Host functions in streams, and the waits that may depend on them.
//!
//! They run on a thread of the driver's, without the lock, as they do on hardware. Each is a semaphore
//! in its stream. To stay late, one runs when something waits for it; to let a program wait for
//! it by other means, it also runs after a short delay.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use drygpu_mock::Schedule;
use drygpu_mock::driver::Stall;
use drygpu_mock::machine::{After, Failure, Pause, Point, Region, Semaphore, Work};
use drygpu_mock::validation::{Outcome, Stop};

use crate::graphs::HostFunction;
use crate::polling::Patience;
use crate::spec::{Facts, errors};
use crate::streams::Stream;
use crate::{Session, Simulator};

const DELAY: Duration = Duration::from_millis(20);
/// How long a wait gives way to a host function that it does not depend on.
const COURTESY: Duration = Duration::from_secs(1);

struct Callback {
    after: Point,
    /// The number of the call that queued it.
    call: u64,
    /// When it runs even if nothing waits for it.
    due: Instant,
    context: u64,
    /// Takes the context's sticky error.
    run: Box<dyn FnOnce(u32) + Send>,
}

#[derive(Default)]
pub(crate) struct Callbacks {
    /// By semaphore.
    queued: BTreeMap<u64, Callback>,
    pub issued: u64,
    /// True at least while one is queued or running.
    pub has_worker: bool,
    /// Whether a wait has ever let go of the lock between two slices of a kernel.
    pub has_paused: bool,
    /// The semaphores of those that something is waiting for. No other semaphore holds them back.
    wanted: BTreeSet<u64>,
    patience: Patience,
    courtesy: Patience,
    /// The id of the thread that is running one.
    pub running_on: Option<u64>,
}

fn want(cuda: &mut Session<'_>, semaphore: Semaphore) {
    if cuda.callbacks.queued.contains_key(&semaphore.0) && cuda.callbacks.wanted.insert(semaphore.0) {
        cuda.wake();
    }
}

/// Lets host functions return whose later commands may race with what the host is about to wait for,
/// or with the accesses `now`. One that does not return may be waiting for the host, which orders the two.
#[cold]
pub(crate) fn give_way(cuda: &mut Session<'_>, now: &[(Region, bool)]) {
    let deadline = Instant::now() + cuda.callbacks.courtesy.of(COURTESY);
    while let Some(semaphore) = cuda.machine.contested_semaphore(now).filter(|_| !cuda.in_callback()) {
        want(cuda, semaphore);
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

/// Runs what `point` needs, with the lock free between the slices of a kernel.
#[inline(always)]
pub(crate) fn reach_end(cuda: &mut Session<'_>, point: Point) -> Result<(), Failure> {
    let mut stall = Stall::default();
    loop {
        match cuda.machine.wait_for_a_slice(point) {
            Err(Failure::Paused(pause)) => rest(cuda, pause, &mut stall),
            outcome => return outcome,
        }
    }
}

#[cold]
fn rest(cuda: &mut Session<'_>, pause: Pause, stall: &mut Stall) {
    cuda.callbacks.has_paused = true;
    cuda.rest_or_give_up(pause, stall, cuda.reads_environment);
    cuda.check_registrations();
}

/// Blocks until `point` is complete. Other threads may make calls meanwhile.
#[inline]
pub(crate) fn wait(cuda: &mut Session<'_>, point: Point) -> Outcome {
    loop {
        prepare(cuda, point);
        match reach_end(cuda, point) {
            Err(Failure::Blocked(Some(semaphore))) if !cuda.in_callback() => {
                want(cuda, semaphore);
                cuda.sleep(None);
            }
            outcome => return Ok(outcome?),
        }
    }
}

/// Answers whether all `points` are complete. Asking makes progress, so a polling loop ends.
pub(crate) fn query(cuda: &mut Session<'_>, points: impl IntoIterator<Item = Point>) -> Outcome {
    let mut outcome = Ok(());
    for point in points {
        if let Some(semaphore) = cuda.machine.obstacle(point) {
            want(cuda, semaphore);
        }
        prepare(cuda, point);
        if !cuda.machine.poll(point)? {
            outcome = Err(Stop::Answer(errors::NOT_READY));
        }
    }
    outcome
}

fn work(simulator: &Simulator) {
    let mut cuda = simulator.session();
    let mut stall = Stall::default();
    while let Some((&oldest, &Callback { due, .. })) = cuda.callbacks.queued.first_key_value() {
        let (wanted, left) = (cuda.callbacks.wanted.first().copied(), due.saturating_duration_since(Instant::now()));
        let Some(semaphore) = wanted.or(left.is_zero().then_some(oldest)) else {
            cuda.sleep(Some(left));
            continue;
        };
        let mut semaphore = cuda.machine.contested_semaphore(&[]).map_or(semaphore, |contested| contested.0);
        cuda.check_registrations();
        if let Some(after) = cuda.callbacks.queued.get(&semaphore).map(|callback| callback.after)
            && let Err(Failure::Paused(pause)) = cuda.machine.reach(after)
        {
            // The kernel before it may be waiting for what another host function does.
            let ready = cuda.callbacks.queued.iter().find(|(_, callback)| cuda.machine.has_run(callback.after));
            let Some((&ready, _)) = ready else {
                rest(&mut cuda, pause, &mut stall);
                continue;
            };
            semaphore = ready;
        }
        stall = Stall::default();
        cuda.callbacks.wanted.remove(&semaphore);
        cuda.callbacks.patience.learn(wanted.is_some());
        let Some(Callback { after, call, context, run, .. }) = cuda.callbacks.queued.remove(&semaphore) else { break };
        cuda.machine.tell(after, call);
        let status = cuda.sticky_error(context) as u32;
        cuda.callbacks.running_on = Some(cuda.threads.id());
        drop(cuda);
        run(status);
        cuda = simulator.session();
        cuda.callbacks.running_on = None;
        cuda.check_registrations();
        cuda.machine.signal_next_semaphore(after.queue, Semaphore(semaphore));
        cuda.wake();
    }
    cuda.callbacks.has_worker = false;
}

/// Queues `run`, which takes the context's sticky error.
pub(crate) fn add(cuda: &mut Session<'_>, stream: Stream, run: Box<dyn FnOnce(u32) + Send>) -> Outcome {
    if let Some(simulator) = cuda.simulator().filter(|_| !cuda.callbacks.has_worker) {
        let body = move || {
            let _binding = simulator.bind();
            work(&simulator);
        };
        thread::Builder::new().name("drygpu-callbacks".into()).spawn(body).map_err(|_| Failure::OutOfHostMemory)?;
        cuda.callbacks.has_worker = true;
    }
    cuda.callbacks.issued += 1;
    let (after, semaphore) = (cuda.mark(stream)?, Semaphore(cuda.callbacks.issued));
    cuda.enqueue(stream, Some(After::Semaphore(semaphore)), Work::Nothing)?;
    let due = Instant::now() + cuda.callbacks.patience.of(DELAY);
    let call = cuda.machine.journal.call.number;
    cuda.machine.relay(after, call);
    cuda.callbacks.queued.insert(semaphore.0, Callback { after, call, due, context: stream.context, run });
    if cuda.machine.schedule() == Schedule::Eager {
        want(cuda, semaphore);
    }
    Ok(())
}

/// Unlike a stream callback, such a function is not called in a context that has failed.
pub(crate) fn add_function(cuda: &mut Session<'_>, stream: Stream, function: HostFunction, data: u64) -> Outcome {
    // SAFETY: the program has given the function and its argument together.
    #[allow(unsafe_code)]
    let run = move |status| {
        if status == 0 {
            // SAFETY: the program gave this function to be called with this data.
            unsafe { function(data) }
        }
    };
    add(cuda, stream, Box::new(run))
}

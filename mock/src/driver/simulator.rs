//! A simulated driver behind its lock, and how calls reach it.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use drygpu_spec::rules::Rule;

use super::sanitizer::Sanitizer;
use super::{Driver, Session, Settings, Sink};
use crate::{Fault, Finding};

const NAP: Duration = Duration::from_micros(50);

pub(super) struct Locked<D> {
    pub driver: D,
    pub sink: Option<Box<dyn Sink>>,
    pub watches_host: bool,
}

/// What the threads that call one simulator share.
pub(super) struct Shared<D> {
    locked: Mutex<Locked<D>>,
    /// Held by the one thread that is trying for a busy lock. The others sleep here, out of its holder's way.
    turnstile: Mutex<()>,
    /// Whether that thread has had its nap, so that no other may go before it.
    is_owed: AtomicBool,
    pub(super) sanitizer: Option<Sanitizer>,
    pub(super) changed: Condvar,
    pub(super) this: Weak<Self>,
}

impl<D> Shared<D> {
    /// A panic has already failed its call and been printed, so later calls go on.
    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Locked<D>> {
        let taken = (!self.is_owed.load(Ordering::Relaxed)).then(|| self.locked.try_lock().ok());
        taken.flatten().unwrap_or_else(|| self.lock_when_busy())
    }

    /// A call is far shorter than a wake-up, so queueing on the lock would make the holder pay
    /// for one at every call. A nap lets it work on undisturbed, and after that it has to give way.
    #[cold]
    fn lock_when_busy(&self) -> MutexGuard<'_, Locked<D>> {
        let _turn = self.turnstile.lock();
        if !self.locked.is_poisoned() {
            thread::sleep(NAP);
        }
        self.is_owed.store(true, Ordering::Relaxed);
        let guard = self.locked.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_owed.store(false, Ordering::Relaxed);
        guard
    }
}

/// A simulated driver. Clones refer to the same one.
pub struct Simulator<D>(pub(super) Arc<Shared<D>>);

impl<D> Clone for Simulator<D> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// The simulator that one thread is bound to, if any.
///
/// It has no destructor, so that it still answers while the thread exits. A call shares the `Rc`, whose count
/// costs less than the simulator's atomic one.
pub struct BoundSimulator<D>(Cell<ManuallyDrop<Option<Rc<Simulator<D>>>>>);

impl<D> BoundSimulator<D> {
    /// That of a thread with no binding.
    pub const fn none() -> Self {
        Self(Cell::new(ManuallyDrop::new(None)))
    }

    #[inline]
    fn replace(&self, simulator: Option<Rc<Simulator<D>>>) -> Option<Rc<Simulator<D>>> {
        ManuallyDrop::into_inner(self.0.replace(ManuallyDrop::new(simulator)))
    }

    #[inline]
    fn get(&self) -> Option<Rc<Simulator<D>>> {
        let simulator = self.replace(None);
        self.0.set(ManuallyDrop::new(simulator.clone()));
        simulator
    }
}

/// Sends one thread's calls to a simulator until it is dropped.
#[must_use]
pub struct Binding<D: Driver> {
    simulator: Simulator<D>,
    /// Restored at the end. It is kept alive, because bindings can be dropped in any order.
    previous: Option<Rc<Simulator<D>>>,
}

thread_local! {
    /// The locks that a thread holds while it forks, so that the child gets a state that is whole.
    static FORKING: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

impl<D: Driver> Simulator<D> {
    /// A driver that no thread's calls go to yet.
    pub fn new(settings: Settings) -> Result<Self, String> {
        let mut driver = D::new(&settings)?;
        let rules = driver.rules().clone();
        let machine = driver.machine_mut();
        for fault in &settings.faults {
            machine.inject(fault, &rules).map_err(|message| format!("fault {fault}: {message}"))?;
        }
        machine.set_schedule(settings.schedule);
        settings.allowed.iter().for_each(|&kind| machine.journal.allow(kind));
        if settings.trace {
            machine.journal.start_trace();
        }
        if let Some(sink) = &settings.sink {
            (machine.journal.announces_calls, machine.journal.is_unlimited) =
                (sink.wants_every_call(), sink.wants_every_finding());
        }
        if settings.watches_host {
            machine.watch_downloads();
        }
        let locked = Mutex::new(Locked { driver, sink: settings.sink, watches_host: settings.watches_host });
        Ok(Self(Arc::new_cyclic(|this| Shared {
            locked,
            turnstile: Mutex::new(()),
            is_owed: AtomicBool::new(false),
            sanitizer: Sanitizer::find(),
            changed: Condvar::new(),
            this: this.clone(),
        })))
    }

    /// Sends this thread's calls here.
    pub fn bind(&self) -> Binding<D> {
        D::route().ever_bound.store(true, Ordering::Relaxed);
        let previous = D::route().bound.with(|bound| bound.replace(Some(Rc::new(self.clone()))));
        Binding { simulator: self.clone(), previous }
    }

    /// Sends the calls of every unbound thread to what `make` gives at the first of them.
    pub fn install_with(make: fn() -> Self) {
        if D::route().make.set(make).is_ok() {
            // SAFETY: the handlers are functions of a library that is never unloaded once it has state.
            unsafe { libc::pthread_atfork(Some(before_fork::<D>), Some(after_fork), Some(in_child::<D>)) };
        }
    }

    /// The process's simulator, once a call has made it.
    pub fn installed() -> Option<&'static Self> {
        D::route().installed.get()
    }

    /// Runs `call` on the simulator that this thread's calls go to. That lasts until `call` ends, even if
    /// its binding does not.
    #[inline]
    pub fn with_current<T>(variant: bool, call: impl FnOnce(&mut Session<'_, D>) -> T) -> Option<T> {
        let route = D::route();
        let bound = if route.ever_bound.load(Ordering::Relaxed) { route.bound.with(BoundSimulator::get) } else { None };
        let simulator = match &bound {
            Some(simulator) => simulator,
            None => route.installed.get().or_else(|| route.make.get().map(|make| route.installed.get_or_init(make)))?,
        };
        Some(call(&mut Session::open(&simulator.0, variant)))
    }

    /// Locks the driver.
    pub fn session(&self) -> Session<'_, D> {
        Session::open(&self.0, false)
    }

    /// Whether a moment comes, within `limit`, at which no call holds the driver.
    pub fn falls_idle_within(&self, limit: Duration) -> bool {
        let start = Instant::now();
        while matches!(self.0.locked.try_lock(), Err(TryLockError::WouldBlock)) {
            if start.elapsed() > limit {
                return false;
            }
            std::thread::yield_now();
        }
        true
    }

    /// Runs all queued work, without the program having waited for it.
    pub fn drain(&self) {
        self.session().machine_mut().drain();
    }

    /// The findings that no sink has taken.
    pub fn take_findings(&self) -> Vec<Finding> {
        let mut session = self.session();
        session.machine_mut().journal.reset_limit();
        session.machine_mut().journal.take_findings()
    }

    /// Runs what is queued and reports leaks. Gives the findings that no sink has taken.
    pub fn finish(&self) -> Vec<Finding> {
        self.session().shut_down();
        self.take_findings()
    }

    /// The trace that no sink has taken.
    pub fn trace(&self) -> String {
        self.session().machine().journal.trace().to_owned()
    }

    /// What the program has set up, for a person.
    pub fn summary(&self) -> String {
        self.session().summary()
    }

    /// The faults whose call has not come.
    pub fn unfired_faults(&self) -> Vec<Fault> {
        self.session().machine().faults.unfired().cloned().collect()
    }

    /// The rule that decided the latest call.
    pub fn last_rule(&self) -> Option<Rule> {
        self.session().last_rule().cloned()
    }

    /// The ids of the rules that have decided a call, sorted, if decisions are kept.
    pub fn rules_matched(&self) -> Vec<String> {
        self.session().rules_matched()
    }
}

impl<D: Driver> Binding<D> {
    /// The simulator that it binds.
    pub fn simulator(&self) -> &Simulator<D> {
        &self.simulator
    }
}

impl<D: Driver> Drop for Binding<D> {
    fn drop(&mut self) {
        drop(D::route().bound.with(|bound| bound.replace(self.previous.take())));
    }
}

extern "C" fn before_fork<D: Driver>() {
    // Another thread may be making the simulator, and in the child it would never finish.
    let route = D::route();
    let shared = route.make.get().map(|make| &route.installed.get_or_init(make).0);
    let guard = shared.map(|shared| (shared.turnstile.lock(), shared.locked.lock()));
    let _ = FORKING.try_with(|held| held.borrow_mut().push(Box::new(guard)));
}

extern "C" fn after_fork() {
    let _ = FORKING.try_with(|held| held.borrow_mut().clear());
}

extern "C" fn in_child<D: Driver>() {
    after_fork();
    // The lock can only be taken here if the fork came too late in the thread's life to hold it.
    if let Some(mut locked) = Simulator::<D>::installed().and_then(|simulator| simulator.0.locked.try_lock().ok()) {
        locked.driver.forked();
    }
}

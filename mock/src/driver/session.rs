//! One thread's hold on a simulated driver, for the length of a call.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use super::sanitizer::{Annotation, Sanitizer};
use super::simulator::{Locked, Shared};
use super::{Driver, Simulator, Sink};
use crate::machine::{Journal, Origin};

const HELD: &str = "the lock is held except inside a wait";

/// The locked driver. Letting go of it passes on what the driver has to say.
pub struct Session<'a, D: Driver> {
    shared: &'a Shared<D>,
    guard: Option<MutexGuard<'a, Locked<D>>>,
    /// Whether the call came through the second name of its entry point, such as CUDA's per-thread one.
    pub variant: bool,
}

thread_local! {
    /// The thread's id, and the call that its calls are parts of.
    static THREAD: (Cell<u64>, Cell<Option<Origin>>) = const { (Cell::new(0), Cell::new(None)) };
}

/// Makes this thread's calls parts of a call of a library's, whose name and number they take. `None` ends that.
pub fn name_calls(name: Option<Origin>) {
    THREAD.with(|(_, own)| own.set(name));
}

#[inline]
fn thread() -> (u64, Option<Origin>) {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    THREAD.with(|(id, name)| {
        if id.get() == 0 {
            id.set(ISSUED.fetch_add(1, Ordering::Relaxed) + 1);
        }
        (id.get(), name.get())
    })
}

impl<D: Driver> Locked<D> {
    #[inline(always)]
    fn enter(&mut self) {
        let (id, name) = thread();
        self.driver.enter(id);
        self.driver.machine_mut().journal.caller = name;
        if self.watches_host {
            super::watch::end(self.driver.machine_mut());
        }
    }
}

impl<D> Shared<D> {
    #[inline(always)]
    fn annotate(&self, which: fn(Sanitizer) -> Annotation) {
        if let Some(sanitizer) = self.sanitizer {
            which(sanitizer)(std::ptr::from_ref(self).cast());
        }
    }
}

impl<'a, D: Driver> Session<'a, D> {
    #[inline(always)]
    pub(super) fn open(shared: &'a Shared<D>, variant: bool) -> Self {
        let mut guard = shared.lock();
        shared.annotate(|it| it.acquire);
        guard.enter();
        Self { shared, guard: Some(guard), variant }
    }

    /// Lets other threads in until one calls [`wake`](Self::wake) or `limit` passes, and says
    /// whether it passed. Anything may have changed meanwhile, so look objects up again.
    pub fn sleep(&mut self, limit: Option<Duration>) -> bool {
        self.flush();
        let (call, guard) = (self.machine().journal.call, self.guard.take().expect(HELD));
        self.shared.annotate(|it| it.release);
        let (mut guard, passed) = match limit {
            Some(limit) => {
                let (guard, result) =
                    self.shared.changed.wait_timeout(guard, limit).unwrap_or_else(PoisonError::into_inner);
                (guard, result.timed_out())
            }
            None => (self.shared.changed.wait(guard).unwrap_or_else(PoisonError::into_inner), false),
        };
        self.shared.annotate(|it| it.acquire);
        guard.enter();
        guard.driver.machine_mut().journal.call = call;
        self.guard = Some(guard);
        passed
    }

    /// Ends the [`sleep`](Self::sleep) of every other thread.
    pub fn wake(&self) {
        self.shared.changed.notify_all();
    }

    /// The simulator, for a thread of the driver's own to keep.
    pub fn simulator(&self) -> Option<Simulator<D>> {
        self.shared.this.upgrade().map(Simulator)
    }

    #[inline(always)]
    fn flush(&mut self) {
        let is_due = |it: &Locked<D>| {
            it.watches_host || it.driver.machine().has_output() || it.driver.machine().journal.has_news()
        };
        if self.guard.as_deref().is_some_and(is_due) {
            self.speak();
        }
    }

    #[inline(never)]
    fn speak(&mut self) {
        let Some(Locked { driver, sink, watches_host }) = self.guard.as_deref_mut() else { return };
        if driver.machine().has_output() {
            super::output::print(driver.machine_mut(), sink.is_some());
        }
        if let Some(sink) = sink
            && driver.machine().journal.has_news()
        {
            pass_on(&mut driver.machine_mut().journal, sink.as_mut());
        }
        if *watches_host {
            super::watch::begin(driver.machine_mut());
        }
    }
}

fn pass_on(journal: &mut Journal, sink: &mut dyn Sink) {
    sink.call(journal.call, std::mem::take(&mut journal.unmodelled));
    let trace = journal.take_trace();
    if !trace.is_empty() {
        sink.trace(&trace);
    }
    journal.take_notices().iter().for_each(|text| sink.notice(text));
    journal.take_findings().iter().for_each(|finding| sink.finding(finding));
}

impl<D: Driver> Drop for Session<'_, D> {
    #[inline]
    fn drop(&mut self) {
        self.flush();
        self.shared.annotate(|it| it.release);
    }
}

impl<D: Driver> Deref for Session<'_, D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        &self.guard.as_ref().expect(HELD).driver
    }
}

impl<D: Driver> DerefMut for Session<'_, D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D {
        &mut self.guard.as_mut().expect(HELD).driver
    }
}

//! Keeps commands from the driver until the host events in front of them are signalled.
//!
//! A device's lists share an engine, and one that waits holds up the others. So the driver gets a
//! wait only for a signal that it already has, and all that it has can finish without the host.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use drygpu_spec::Result;

use super::event::Event;
use super::list::List;
use crate::refusal::refusal;

type Command = Box<dyn FnOnce(&List) -> Result<()> + Send>;

struct Entry {
    list: Arc<List>,
    after: Option<Arc<Event>>,
    command: Command,
}

/// In the order in which they came, so a signal is in front of its waits.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Vec<Entry>>);

fn holds(entries: &[Entry], list: &Arc<List>) -> bool {
    entries.iter().rev().any(|entry| Arc::ptr_eq(&entry.list, list))
}

fn is_ready(entries: &[Entry], list: &Arc<List>, after: Option<&Arc<Event>>) -> bool {
    after.is_none_or(|event| event.is_issued()) && !holds(entries, list)
}

impl Backlog {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `command` in its turn on `list`, once the driver has the signal of `after`.
    pub(super) fn append(
        &self,
        list: &Arc<List>,
        after: Option<&Arc<Event>>,
        command: impl FnOnce(&List) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let mut entries = self.entries();
        if is_ready(&entries, list, after) {
            return command(list);
        }
        entries.push(Entry { list: list.clone(), after: after.cloned(), command: Box::new(command) });
        Ok(())
    }

    /// Runs all that a new signal lets go, and gives the first error.
    pub(super) fn release(&self) -> Result<()> {
        let (mut entries, mut outcome) = (self.entries(), Ok(()));
        for entry in std::mem::take(&mut *entries) {
            if entry.list.gpu.health.is_lost() {
                // The engine has let go of what the command uses.
            } else if is_ready(&entries, &entry.list, entry.after.as_ref()) {
                outcome = outcome.and((entry.command)(&entry.list));
            } else {
                entries.push(entry);
            }
        }
        outcome
    }

    pub(super) fn finish(&self, list: &Arc<List>) -> Result<()> {
        list.finish()?;
        if holds(&self.entries(), list) { self.refuse_wait() } else { Ok(()) }
    }

    pub(super) fn wait(&self, event: &Event) -> Result<()> {
        if event.is_issued() { event.wait() } else { self.refuse_wait() }
    }

    /// Waits for the commands in front of the held ones. Only the caller could let those go.
    fn refuse_wait(&self) -> Result<()> {
        self.entries().iter().for_each(|entry| _ = entry.list.finish());
        Err(refusal!(InvalidOperation, "the wait would never end: it is behind a host event with no signal"))
    }
}

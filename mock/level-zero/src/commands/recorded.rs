//! Regular command lists, which keep their commands until a queue or an immediate list is given them.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{Operation, Origin, Point};
use drygpu_mock::validation::{Face, Outcome};

use super::{Command, Slot};
use crate::lists::{Barrier, List};
use crate::records::Counted;
use crate::spec::calls;
use crate::{LevelZero, Session};

#[derive(Debug, Default)]
pub(crate) struct Recording {
    pub is_closed: bool,
    pub(super) commands: Vec<(Origin, Slot, Command)>,
    /// The end of its latest run.
    pub end: Option<Point>,
}

impl LevelZero {
    /// Validates lists that `runner` is to run.
    pub(crate) fn admit_lists(&mut self, runner: u64, lists: &[u64]) -> Outcome {
        lists.iter().try_for_each(|&list| self.admit(calls::executed(runner, list)).map(drop))
    }

    /// Queues the commands of some lists on an immediate list or a queue, and gives their end. Each list follows all before it.
    pub(crate) fn replay(&mut self, runner: u64, lists: &[u64]) -> Outcome<Point> {
        let (call, between) = (self.machine.journal.call, Slot::barrier(runner));
        let mut end = between.submit(self, runner, Operation::Nothing.into())?;
        for &list in lists {
            let List { in_order, recording, .. } = self.lists.need(list)?;
            let (in_order, commands) =
                (*in_order, recording.iter().flat_map(|it| it.commands.clone()).collect::<Vec<_>>());
            for (origin, mut slot, command) in commands {
                slot.barrier = if in_order { Barrier::FULL } else { slot.barrier };
                // A finding names the call that appended the command.
                self.machine.journal.call = origin;
                let submitted = slot.submit(self, runner, command);
                self.machine.journal.call = call;
                submitted?;
            }
            end = between.submit(self, runner, Operation::Nothing.into())?;
            self.lists.need_mut(list)?.recording.iter_mut().for_each(|it| it.end = Some(end));
        }
        Ok(end)
    }
}

fn create(ze: &mut Session<'_>, context: u64, device: u64, desc: In<ze_command_list_desc_t>, out: Out<u64>) -> Outcome {
    let (given, it) = (desc.given() && out.given(), desc.get().unwrap_or_default());
    ze.admit(calls::zeCommandListCreate(context, device, given, it.commandQueueGroupOrdinal, it.flags))?;
    let queue = ze_command_queue_desc_t { ordinal: it.commandQueueGroupOrdinal, ..Default::default() };
    let mut list = List::new(ze, context, device, queue, ze.lists.label(ze.lists.next_handle()))?;
    (list.in_order, list.recording) = (it.flags & ZE_COMMAND_LIST_FLAG_IN_ORDER != 0, Some(Recording::default()));
    ze.create(out, |ze| &mut ze.lists, list).map(drop)
}

fn close(ze: &mut Session<'_>, list: u64) -> Outcome {
    ze.admit(calls::zeCommandListClose(list))?;
    ze.lists.need_mut(list)?.recording.iter_mut().for_each(|it| it.is_closed = true);
    Ok(())
}

fn reset(ze: &mut Session<'_>, list: u64) -> Outcome {
    ze.admit(calls::zeCommandListReset(list))?;
    ze.lists.need_mut(list)?.recording.iter_mut().for_each(|it| *it = Recording::default());
    Ok(())
}

/// A `Count` of another type, since the call has two.
fn append(
    ze: &mut Session<'_>,
    list: u64,
    many: Count<i32>,
    lists: InArray<u64, i32>,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let (all, first): (Vec<_>, _) =
        (lists.items(many).collect(), Slot { waits: Counted::read(count, waits), ..Slot::barrier(list) });
    ze.admit(calls::zeCommandListImmediateAppendCommandListsExp(list, lists.given(), &all, signal, first.waits()))?;
    ze.admit_lists(list, &all)?;
    let last = Slot { signal, ..Slot::barrier(list) };
    last.admit(ze)?;
    first.submit(ze, list, Operation::Nothing.into())?;
    ze.replay(list, &all)?;
    last.append(ze, Operation::Nothing)
}

entries! {
    zeCommandListCreate => create,
    zeCommandListClose => close,
    zeCommandListReset => reset,
    zeCommandListImmediateAppendCommandListsExp => append,
}

//! Runs a program for one slice, and checks its footprint when it ends.

use std::mem;

use drygpu_spec::FindingKind;

use super::{Pause, Program, Step, View};
use crate::Finding;
use crate::machine::history::Stamp;
use crate::machine::races::Actor;
use crate::machine::{AllocationId, Footprint, Machine, Point, QueueId, Work};

/// The instructions of one slice. Other threads can make calls between two.
const BUDGET: u64 = 1 << 18;

impl Machine {
    /// Runs a slice of the program that is next in a queue.
    #[inline(never)]
    pub(in crate::machine) fn step_program(&mut self, id: QueueId) -> Result<(), Pause> {
        self.advance(id, |program, view| program.step(view, BUDGET))
    }

    /// Reports that the spinning program at `point` can never end, and fails it.
    pub fn end_spinning(&mut self, point: Point) {
        if self.queues.get(point.queue).is_some_and(|queue| queue.run + 1 == point.count) {
            let _ = self.advance(point.queue, |program, view| program.abandon(view));
        }
    }

    fn advance(
        &mut self,
        id: QueueId,
        step: impl FnOnce(&mut dyn Program, &mut View<'_>) -> Step,
    ) -> Result<(), Pause> {
        let queue = &mut self.queues[id];
        let (point, label, context) = (Point { queue: id, count: queue.run + 1 }, queue.label, queue.context);
        let Some(command) = queue.pending.front_mut() else { return Ok(()) };
        let actor = Actor { origin: command.origin, queue: Some(label) };
        // The work is taken out for the moment, so that the machine can change beside it.
        let Work::Program(mut task) = mem::replace(&mut command.work, Work::Nothing) else { return Ok(()) };
        let step = step(&mut *task.program, &mut View::new(self, point, actor, &task.may_reach));
        if let Step::Yield { progress } = step {
            self.queues[id].pending[0].work = Work::Program(task);
            return Err(if progress { Pause::Working } else { Pause::Spinning(point) });
        }
        self.queues[id].pending.pop_front();
        self.queues[id].run += 1;
        self.fold(point, actor, &task.program.footprint());
        self.forget_program(point);
        self.sweep_heap();
        if let Step::Fault(trap) = step {
            self.journal.effect(|| format!("{label}: {} fails", task.name()));
            self.programs.traps.push((context, trap));
            self.queues.of_context(context).into_iter().for_each(|queue| self.abandon_queue(queue));
        }
        Ok(())
    }

    /// Checks a footprint against all that came before and after the program was placed, and remembers it.
    fn fold(&mut self, point: Point, actor: Actor, footprint: &[Footprint]) {
        let pending = &self.programs.pending[&point];
        let awaited = pending.acquired.as_ref().unwrap_or(&self.programs.placed[&pending.placed]).clone();
        let clock = pending.clock.clone();
        let before = |queue| if queue == point.queue { u64::MAX } else { clock.count(queue).max(awaited.count(queue)) };
        // One bug is one finding, however many chunks it spans.
        let (mut raced, mut touched) = (Vec::new(), Vec::<AllocationId>::new());
        for part in footprint {
            self.memory.absorb(part);
            let original = self.original(part.allocation);
            if !touched.contains(&part.allocation) && part.parts().next().is_some() {
                touched.push(part.allocation);
                self.prune(original);
            }
            for (mode, bytes) in part.parts() {
                let (stamp, history) =
                    (Stamp { count: point.count, origin: actor.origin, mode }, &self.memory[original].history);
                let conflict = || history.conflict_with_program(point, part.chunk, bytes, mode, before);
                if let Some(conflict) = (!raced.contains(&original)).then(conflict).flatten() {
                    raced.push(original);
                    self.programs.doubts.retain(|(_, doubted, _)| *doubted != original);
                    self.report_race(original, Some(point.queue), stamp, conflict);
                }
                let settled = self.programs.settled(&self.queues, point.queue);
                self.memory[original].history.record_program(point.queue, settled, stamp, part.chunk, bytes);
            }
        }
        touched.into_iter().for_each(|allocation| self.report_if_freed(point, actor, allocation));
    }

    fn report_if_freed(&mut self, point: Point, user: Actor, id: AllocationId) {
        let pending = &self.programs.pending[&point];
        let mut since = self.programs.kept.iter().rev().take_while(|kept| kept.tick >= pending.submitted);
        let used = since.find(|kept| kept.allocation == id && pending.seen.contains(&kept.key()));
        let Some(call) = used.and_then(|kept| kept.freed_by) else { return };
        let allocation = &self.memory[id];
        let message = format!("{call}, frees {} while a command still uses it", allocation.label);
        let notes = [format!("used by: {user} with no wait since"), allocation.provenance()];
        self.journal.report(Finding::new(FindingKind::FreeInUse, message).with_notes(notes));
    }
}

//! Runs one command.

use std::ops::Range;

use drygpu_spec::FindingKind;

use super::kernel::Launch;
use super::queues::Command;
use super::races::Actor;
use super::store::POISON;
use super::work::Access;
use super::{Bound, Kernel, Kind, Machine, Pause, Point, QueueId, Region, Work};
use crate::Finding;

impl Machine {
    /// Runs a queue's next command, for which all is ready, or one slice of it if it is a program.
    #[inline]
    pub(super) fn run_next(&mut self, id: QueueId) -> Result<(), Pause> {
        if self.has_pending_programs() && matches!(self.queues[id].pending[0].work, Work::Program(_)) {
            return self.step_program(id);
        }
        self.run_whole(id);
        Ok(())
    }

    fn run_whole(&mut self, id: QueueId) {
        let queue = &mut self.queues[id];
        let Some(Command { origin, ref work, .. }) = queue.pending.pop_front() else { return };
        queue.run += 1;
        let (point, actor) = (Point { queue: id, count: queue.run }, Actor { origin, queue: Some(queue.label) });
        self.queues.captured -= work.captured();
        work.each_access(|Access { region, reads, writes }| {
            if reads && !self.memory[region.allocation].watches.is_empty() {
                self.read_source(point, actor, region);
            }
            if writes && self.sources.are_watched() && self.memory[region.allocation].kind != Kind::Device {
                self.check_sources(true);
            }
        });
        self.perform(actor, work);
        work.each_access(|access| self.memory.let_go(access.region.allocation));
    }

    #[inline(always)]
    fn perform(&mut self, actor: Actor, work: &Work) {
        match *work {
            Work::Nothing | Work::Claim(_) | Work::Program(_) => {}
            Work::Copy { dst, src } => {
                let is_whole = |bytes: &Range<u64>| bytes.end - bytes.start >= src.area.size();
                let unwritten = self.memory.copy(dst, src).filter(|it| self.reports_partial_copies || is_whole(it));
                self.report_unwritten(actor, src, unwritten);
            }
            Work::Move { dst, src } => _ = self.memory.copy(dst, src),
            Work::Upload { dst, ref data, .. } => self.memory.scatter(dst, data),
            Work::Fill { dst, ref pattern } => self.memory.fill(dst, pattern),
            Work::Launch { ref kernel, items, ref args } => self.launch(actor, kernel, items, args),
            Work::Parts(ref parts) => self.perform_parts(actor, parts),
        }
    }

    #[cold]
    fn perform_parts(&mut self, actor: Actor, parts: &[Work]) {
        parts.iter().for_each(|part| self.perform(actor, part));
    }

    #[inline(never)]
    fn launch(&mut self, actor: Actor, kernel: &Kernel, items: usize, args: &[Bound]) {
        let mut launch = Launch { kernel, items, args: Vec::new() };
        for (param, arg) in kernel.params().iter().zip(args) {
            launch.args.push(match *arg {
                Bound::Scalar(bits) => bits.to_ne_bytes().to_vec(),
                Bound::Memory(region) => {
                    let mut bytes = vec![POISON; region.area.size() as usize];
                    if param.reads() {
                        let unwritten = self.memory.gather(region, &mut bytes);
                        self.report_unwritten(actor, region, unwritten);
                    }
                    bytes
                }
            });
        }
        kernel.run(&mut launch);
        for ((param, arg), bytes) in kernel.params().iter().zip(args).zip(&launch.args) {
            if let (true, Bound::Memory(region)) = (param.writes(), arg) {
                self.memory.scatter(*region, bytes);
            }
        }
    }

    #[inline]
    pub(super) fn report_unwritten(&mut self, actor: Actor, region: Region, unwritten: Option<Range<u64>>) {
        let Some(bytes) = unwritten.filter(|_| self.reports_uninitialized) else { return };
        let original = self.original(region.allocation);
        let allocation = &self.memory[original];
        let message = format!("{actor} reads bytes {bytes:?} of {}, which nothing has written", allocation.label);
        let finding = Finding::new(FindingKind::UninitializedRead, message).with_notes([allocation.provenance()]);
        self.report_unless_raced(original, self.trace_unwritten(region.allocation, finding));
    }
}

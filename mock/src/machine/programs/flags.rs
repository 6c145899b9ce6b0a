//! The order that a kernel makes by acquiring a flag, for the commands that come after that kernel.
//!
//! It is known only when the kernel has run, so a race that it may explain waits until then.

use std::collections::VecDeque;

use crate::Finding;
use crate::machine::clock::Clock;
use crate::machine::{Machine, Point};

/// The acquisitions that are remembered, and the races that can wait. A later acquisition covers more than an earlier one.
const MOST: usize = 256;

/// One of two accesses that conflict: its command, unless the host made it, and the number of its call.
pub(in crate::machine) type Side = (Option<Point>, u64);

/// A program that has acquired a flag.
#[derive(Debug)]
struct Acquisition {
    by: Point,
    /// All that had run by then.
    after: Clock,
    /// The call in which it ended.
    call: u64,
}

#[derive(Debug)]
struct Doubt {
    /// Each pending program that comes before one side, with the other side.
    hopes: Vec<(Point, Side)>,
    finding: Finding,
}

#[derive(Debug, Default)]
pub(super) struct Flags {
    acquisitions: VecDeque<Acquisition>,
    doubts: Vec<Doubt>,
}

impl Acquisition {
    fn covers(&self, (point, call): Side) -> bool {
        point.map_or(call <= self.call, |point| point.count <= self.after.count(point.queue))
    }
}

impl Machine {
    fn comes_after(&self, later: Option<Point>, program: Point) -> bool {
        later.is_some_and(|later| match self.queues.get(later.queue) {
            _ if later.queue == program.queue => later.count > program.count,
            queue => queue.is_some_and(|it| it.timeline.at(later.count).count(program.queue) >= program.count),
        })
    }

    /// Whether a flag may have let the command at `point` begin, after the host had gone on from that call.
    pub(in crate::machine) fn was_let_go_after(&self, point: Point, call: u64) -> bool {
        self.programs.flags.acquisitions.iter().any(|it| it.call > call && self.comes_after(Some(point), it.by))
    }

    /// Reports a race between the access being checked and an earlier one, unless a flag orders them or may yet.
    pub(in crate::machine) fn report_unless_flagged(&mut self, own: Side, theirs: Side, finding: Finding) {
        // A pending program's place among the host's waits is that of its launch.
        let launch = own.0.and_then(|point| self.programs.placed.get(&self.programs.pending.get(&point)?.placed));
        let is_known = |by: Point| by.count <= launch.map_or(self.queues.awaited(by.queue), |it| it.count(by.queue));
        let orders = |it: &Acquisition| {
            (is_known(it.by) || self.comes_after(own.0, it.by)) && it.covers(theirs)
                || self.comes_after(theirs.0, it.by) && it.covers(own)
        };
        if self.programs.flags.acquisitions.iter().any(orders) {
            return;
        }
        let hopeful = self.programs.pending.iter().filter(|(_, it)| it.may_acquire).map(|(&point, _)| point);
        let pairs = hopeful.flat_map(|program| [(own, theirs), (theirs, own)].map(|sides| (program, sides)));
        let hopes = pairs.filter(|&(program, (later, _))| self.comes_after(later.0, program));
        let hopes: Vec<_> = hopes.map(|(program, (_, other))| (program, other)).collect();
        if hopes.is_empty() {
            self.journal.report(finding);
        } else if self.programs.flags.doubts.len() < MOST {
            self.programs.flags.doubts.push(Doubt { hopes, finding });
        }
    }

    /// Settles the races that waited for the program at `by`. If it acquired a flag, `after` is what had run by then.
    pub(super) fn settle_flags(&mut self, by: Point, after: Option<Clock>) {
        let (Flags { acquisitions, doubts }, call) = (&mut self.programs.flags, self.journal.call.number);
        if let Some(it) = after.map(|after| Acquisition { by, after, call }) {
            doubts.retain(|doubt| !doubt.hopes.iter().any(|&(program, other)| program == by && it.covers(other)));
            acquisitions.drain(..acquisitions.len().saturating_sub(MOST));
            acquisitions.push_back(it);
        }
        doubts.iter_mut().for_each(|doubt| doubt.hopes.retain(|hope| hope.0 != by));
        doubts.extract_if(.., |doubt| doubt.hopes.is_empty()).for_each(|doubt| self.journal.report(doubt.finding));
    }
}

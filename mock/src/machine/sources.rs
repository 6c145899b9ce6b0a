//! Finds the host's changes to memory that a queued command reads.
//!
//! A command that runs before anything waits for it might have run later. So its source is watched until the host
//! can know that it has run: by a wait, by a host function, or by seeing what a later command writes.

use std::collections::VecDeque;

use drygpu_spec::FindingKind;

use super::races::Actor;
use super::{Machine, Point, Region};
use crate::Finding;

/// So many commands that have run are watched at most.
const MOST: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Sources {
    /// Whether the commands that run now do so unasked.
    pub is_early: bool,
    watched: VecDeque<(Point, Actor, Region)>,
}

impl Sources {
    #[inline]
    pub(super) fn are_watched(&self) -> bool {
        !self.watched.is_empty()
    }
}

impl Machine {
    /// Notes that the command at `point` reads its source now.
    #[inline(never)]
    pub(super) fn read_source(&mut self, point: Point, actor: Actor, region: Region) {
        self.memory.hold(region.allocation);
        if !self.sources.is_early {
            return self.check_source((point, actor, region));
        }
        self.sources.watched.push_back((point, actor, region));
        if self.sources.watched.len() > MOST {
            self.sources.watched.pop_front().into_iter().for_each(|oldest| self.check_source(oldest));
        }
    }

    /// Ends the watches of the commands that have run: all of them, or those that the host has waited for.
    #[cold]
    pub(super) fn check_sources(&mut self, all: bool) {
        for watch in std::mem::take(&mut self.sources.watched) {
            if all || self.is_awaited(watch.0) {
                self.check_source(watch);
            } else {
                self.sources.watched.push_back(watch);
            }
        }
    }

    fn check_source(&mut self, (point, actor, region): (Point, Actor, Region)) {
        let is_flagged = self.was_let_go_after(point, actor.origin.number);
        let allocation = &mut self.memory[region.allocation];
        if allocation.end_watch(point, region.area) && !is_flagged {
            let bytes = allocation.bytes(region.area, region.area.size());
            let message = format!("{actor} reads {bytes}, which the host changed after the call");
            let notes = [allocation.provenance(), "note: wait for the command before writing its source".to_owned()];
            self.journal.report(Finding::new(FindingKind::SourceChanged, message).with_notes(notes));
        }
        self.memory.let_go(region.allocation);
    }
}

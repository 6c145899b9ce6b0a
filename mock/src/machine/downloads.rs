//! The pinned memory that commands are to write, for a driver that watches the host's own accesses.

use std::ops::Range;

use drygpu_spec::FindingKind;

use super::races::Actor;
use super::{Area, Identity, Kind, Machine, Origin, Point, Work};
use crate::Finding;

#[derive(Debug)]
pub(super) struct Download {
    point: Point,
    actor: Actor,
    target: Identity,
    area: Area,
}

impl Machine {
    /// Keeps track of downloads from now on.
    pub(crate) fn watch_downloads(&mut self) {
        self.downloads.get_or_insert_default();
    }

    #[cold]
    pub(super) fn note_downloads(&mut self, point: Point, origin: Origin, work: &Work) {
        let actor = self.actor(origin, Some(point.queue));
        work.each_region(|region, writes| {
            let target = *self.memory[region.allocation];
            if writes && matches!(target.kind, Kind::Host | Kind::Registered) && !target.is_pageable() {
                self.downloads.get_or_insert_default().push(Download { point, actor, target, area: region.area });
            }
        });
    }

    /// For each download that the host has not waited for, its addresses, and the pages that may be protected for it.
    pub(crate) fn pending_downloads(&mut self, page: u64) -> Vec<(Range<u64>, Range<u64>)> {
        let mut all = self.downloads.take().unwrap_or_default();
        all.retain(|it| {
            !self.may_be_known(it.point)
                && self.memory.at(it.target.base).is_some_and(|now| now.label == it.target.label)
        });
        let place = |Download { target, area, .. }: &Download| {
            let bytes = target.base + area.offset..target.base + area.end();
            let mut pages = bytes.start / page * page..bytes.end.next_multiple_of(page);
            if target.kind == Kind::Registered {
                // The rest of such a page may be a stack, or the simulator's own heap.
                pages = pages.start.max(target.base.next_multiple_of(page))..pages.end.min(target.end() / page * page);
            }
            (bytes, pages)
        };
        self.downloads.insert(all).iter().map(place).filter(|(_, pages)| !pages.is_empty()).collect()
    }

    /// Reports that the host has touched `address` since the last call, if a download is to write it.
    pub(crate) fn report_touch(&mut self, address: u64) {
        let Some(all) = &mut self.downloads else { return };
        let offset = |it: &Download| address.checked_sub(it.target.base).filter(|&offset| offset < it.target.size);
        let is_hit = |it: &Download| offset(it).is_some_and(|offset| it.area.overlaps(Area::run(offset, 1)));
        let Some(Download { actor, target, .. }) = all.iter().position(is_hit).map(|index| all.remove(index)) else {
            return;
        };
        let (byte, call) = (address - target.base, self.journal.call);
        let finding =
            Finding::new(FindingKind::Race, format!("after {call}, the host touches byte {byte} of {}", target.label));
        self.journal
            .report(finding.with_notes([format!("written by: {actor} with no wait in between"), target.provenance()]));
    }
}

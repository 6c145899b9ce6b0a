//! The bytes that programs turn out to touch, and how an allocation's history keeps them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bitmap::{Bitmap, CHUNK, chunks, within};
use super::history::{Conflict, Stamp};
use super::{AllocationId, Area, Point, QueueId};

/// What a program did to one chunk of an allocation.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// The allocation, as the view resolved it.
    pub allocation: AllocationId,
    /// The chunk's number.
    pub chunk: u64,
    /// Bytes of plain loads.
    pub read: Bitmap,
    /// Bytes of plain stores.
    pub written: Bitmap,
    /// Bytes of atomic and volatile accesses that store nothing.
    pub atomic_read: Bitmap,
    /// Bytes of the other atomic and volatile accesses.
    pub atomic_written: Bitmap,
    /// The stored bytes, of either sort, that hold a value. The others count as never written from now on.
    pub initialized: Bitmap,
}

impl Footprint {
    /// One that touches nothing yet.
    pub fn new(allocation: AllocationId, chunk: u64) -> Self {
        let (read, written, atomic_read, atomic_written, initialized) = Default::default();
        Self { allocation, chunk, read, written, atomic_read, atomic_written, initialized }
    }

    /// Its accesses, writes first.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Mode, &Bitmap)> {
        let all = [
            (Mode::Write, &self.written),
            (Mode::AtomicWrite, &self.atomic_written),
            (Mode::Read, &self.read),
            (Mode::AtomicRead, &self.atomic_read),
        ];
        all.into_iter().filter(|(_, bytes)| !bytes.is_empty())
    }
}

/// A way of touching bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    /// A program's plain store, or an allocation or a free in a queue's order.
    Write,
    /// Any other write that is known when it is queued, or one of the host's.
    Transfer,
    AtomicRead,
    AtomicWrite,
}

impl Mode {
    #[inline]
    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Transfer | Self::AtomicWrite)
    }

    /// Whether two accesses to one byte need an order. A transfer is how the host sets a flag that a kernel polls.
    #[inline]
    pub(super) fn clashes_with(self, other: Self) -> bool {
        let is_tolerated = |pair| {
            matches!(
                pair,
                (Self::AtomicRead, Self::Transfer) | (Self::AtomicRead | Self::AtomicWrite, Self::AtomicWrite)
            )
        };
        (self.writes() || other.writes()) && !is_tolerated((self, other)) && !is_tolerated((other, self))
    }
}

/// The latest access in each mode that one queue's finished programs made to each byte.
#[derive(Debug)]
pub(super) struct Footprints {
    pub queue: QueueId,
    pub latest: Stamp,
    /// By chunk. Two entries of one mode share no byte.
    chunks: BTreeMap<u64, Vec<(Stamp, Bitmap)>>,
}

impl Footprints {
    pub(super) fn new(queue: QueueId, latest: Stamp) -> Self {
        Self { queue, latest, chunks: BTreeMap::new() }
    }

    pub(super) fn last_point(&self) -> Point {
        Point { queue: self.queue, count: self.latest.count }
    }

    /// Each access, from its first byte in a chunk to its last.
    pub(super) fn spans(&self) -> impl Iterator<Item = (Range<u64>, Mode)> {
        let entries = self.chunks.iter().flat_map(|(chunk, all)| all.iter().map(move |it| (chunk * CHUNK, it)));
        entries.map(|(start, (stamp, bytes))| (start + bytes.span().start..start + bytes.span().end, stamp.mode))
    }

    /// The first `settled` commands of the queue can race with nothing any more.
    pub(super) fn record(&mut self, settled: u64, stamp: Stamp, chunk: u64, bytes: &Bitmap) {
        let entries = self.chunks.entry(chunk).or_default();
        entries.retain_mut(|(old, theirs)| {
            if old.mode == stamp.mode && old.count > settled {
                theirs.remove(bytes);
            }
            old.count > settled && !theirs.is_empty()
        });
        entries.push((stamp, bytes.clone()));
        self.latest = stamp;
    }

    /// An access after the first `ordered` commands that clashes with one to `bytes` of a chunk.
    pub(super) fn conflict(&self, chunk: u64, bytes: &Bitmap, mode: Mode, ordered: u64) -> Option<Conflict> {
        let entries = self.chunks.get(&chunk)?.iter();
        entries.filter(|(stamp, _)| stamp.count > ordered && stamp.mode.clashes_with(mode)).find_map(
            |(stamp, theirs)| {
                let Range { start, end } = theirs.first_shared(bytes)?;
                let bytes = chunk * CHUNK + start..chunk * CHUNK + end;
                Some(Conflict { queue: self.queue, stamp: *stamp, bytes, is_program: true })
            },
        )
    }

    /// The same for an area of the allocation.
    #[inline(never)]
    pub(super) fn conflict_with_area(&self, area: Area, mode: Mode, ordered: u64) -> Option<Conflict> {
        area.runs().find_map(|run| {
            let mut touched = self.chunks.range(chunks(&run));
            touched.find_map(|(&chunk, _)| self.conflict(chunk, &Bitmap::run(within(chunk, &run)), mode, ordered))
        })
    }

    #[cfg(test)]
    pub(super) fn entries(&self) -> usize {
        self.chunks.values().map(Vec::len).sum()
    }
}

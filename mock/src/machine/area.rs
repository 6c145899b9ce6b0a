//! Sets of bytes inside an allocation: a run, rows, or slices of rows.

use std::fmt;
use std::ops::Range;

use super::AllocationId;

/// A box of bytes, by offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    /// The first byte.
    pub offset: u64,
    /// Bytes per row, rows per slice, and slices.
    pub extent: [u64; 3],
    /// Bytes from one row to the next.
    pub row_pitch: u64,
    /// Bytes from one slice to the next.
    pub slice_pitch: u64,
}

/// An area of one allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The allocation.
    pub allocation: AllocationId,
    /// The bytes of it.
    pub area: Area,
}

impl Area {
    /// `size` bytes in a row.
    #[inline]
    pub fn run(offset: u64, size: u64) -> Self {
        Self::rows(offset, size, size, 1)
    }

    /// `height` rows of `width` bytes.
    #[inline]
    pub fn rows(offset: u64, pitch: u64, width: u64, height: u64) -> Self {
        Self { offset, extent: [width, height, 1], row_pitch: pitch, slice_pitch: pitch.saturating_mul(height) }
    }

    /// A box at `origin`, where a pitch of zero is the smallest that fits.
    pub fn cuboid(origin: [u64; 3], extent: [u64; 3], row_pitch: u64, slice_pitch: u64) -> Self {
        let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch };
        let slice_pitch = if slice_pitch == 0 { row_pitch.saturating_mul(extent[1]) } else { slice_pitch };
        let rows = origin[1].saturating_mul(row_pitch).saturating_add(origin[2].saturating_mul(slice_pitch));
        Self { offset: rows.saturating_add(origin[0]), extent, row_pitch, slice_pitch }
    }

    /// The same box, `by` bytes further on.
    #[inline]
    pub fn shifted(self, by: u64) -> Self {
        Self { offset: self.offset.saturating_add(by), ..self }
    }

    /// Nearly every area is one row, so each question answers for that first.
    #[inline]
    fn is_row(&self) -> bool {
        self.extent[1] == 1 && self.extent[2] == 1
    }

    /// The number of bytes.
    #[inline]
    pub fn size(&self) -> u64 {
        let [width, height, depth] = self.extent;
        if self.is_row() { width } else { width.saturating_mul(height).saturating_mul(depth) }
    }

    /// One past the last byte.
    #[inline]
    pub fn end(&self) -> u64 {
        if self.is_row() { self.offset.saturating_add(self.extent[0]) } else { self.end_of_rows() }
    }

    fn end_of_rows(&self) -> u64 {
        let [width, height, depth] = self.extent;
        if self.size() == 0 {
            return self.offset;
        }
        let rows =
            (height - 1).saturating_mul(self.row_pitch).saturating_add((depth - 1).saturating_mul(self.slice_pitch));
        self.offset.saturating_add(rows).saturating_add(width)
    }

    /// Whether it lies inside `size` bytes, with its rows in order and apart.
    #[inline]
    pub fn fits(&self, size: u64) -> bool {
        self.end() <= size && (self.is_row() || self.rows_are_apart())
    }

    fn rows_are_apart(&self) -> bool {
        let [width, height, depth] = self.extent;
        let slice = Self::rows(0, self.row_pitch, width, height);
        (height <= 1 || self.row_pitch >= width) && (depth <= 1 || self.slice_pitch >= slice.end())
    }

    /// Whether it has no gaps.
    #[inline]
    pub fn is_dense(&self) -> bool {
        self.is_row() || self.end() - self.offset == self.size()
    }

    /// Each row, in order. The area must [fit](Self::fits) somewhere.
    #[inline]
    pub fn each_row(self) -> impl Iterator<Item = Range<u64>> {
        let [width, height, depth] = self.extent;
        (0..if width == 0 { 0 } else { height * depth }).map(move |row| {
            let skipped = if row == 0 { 0 } else { row / height * self.slice_pitch + row % height * self.row_pitch };
            self.offset + skipped..self.offset + skipped + width
        })
    }

    /// Its bytes in order, as one range if it is dense and as rows if not.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = Range<u64>> {
        if self.is_dense() { Self::run(self.offset, self.size()) } else { self }.each_row()
    }

    /// Visits its [`runs`](Self::runs), at less cost if it is one row.
    #[inline(always)]
    pub(super) fn each_run(self, mut visit: impl FnMut(Range<u64>)) {
        if !self.is_row() {
            self.runs().for_each(visit);
        } else if self.extent[0] > 0 {
            visit(self.offset..self.offset + self.extent[0]);
        }
    }

    /// Whether it has gaps, and so many rows that they are not worth a record each.
    #[inline]
    pub(super) fn has_many_rows(&self) -> bool {
        !self.is_row() && self.extent[1].saturating_mul(self.extent[2]) > 64 && !self.is_dense()
    }

    /// The first of its runs that ends after `offset`.
    fn run_from(&self, offset: u64) -> Option<Range<u64>> {
        let [width, height, depth] = self.extent;
        if self.is_dense() || offset >= self.end() {
            return Some(self.offset..self.end()).filter(|all| offset < all.end && !all.is_empty());
        }
        // The first of some equal parts, so far apart, that ends after `at`.
        let first = |at: u64, length: u64, pitch: u64| at.checked_sub(length).map_or(0, |past| past / pitch + 1);
        let at = offset.saturating_sub(self.offset);
        let slice = if depth == 1 { 0 } else { first(at, (height - 1) * self.row_pitch + width, self.slice_pitch) };
        let row = first(at.saturating_sub(slice * self.slice_pitch), width, self.row_pitch);
        let start = self.offset + slice * self.slice_pitch + row * self.row_pitch;
        Some(start..start + width)
    }

    /// The first run of bytes that are in both. Both must [fit](Self::fits) somewhere.
    pub(super) fn first_shared(self, other: Self) -> Option<Range<u64>> {
        // Rows of one pitch that miss each other twice do so for good.
        let repeats = (self.extent[2], other.extent[2], self.row_pitch) == (1, 1, other.row_pitch);
        let mut from = self.offset.max(other.offset);
        for _ in 0..if repeats { 4 } else { u64::MAX } {
            let (own, theirs) = (self.run_from(from)?, other.run_from(from)?);
            from = own.start.max(theirs.start);
            if from < own.end.min(theirs.end) {
                return Some(from..own.end.min(theirs.end));
            }
        }
        None
    }

    /// Whether a byte is in both.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.end() > other.offset && other.end() > self.offset && self.first_shared(other).is_some()
    }
}

impl Region {
    /// Whether a byte is in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.allocation == other.allocation && self.area.overlaps(other.area)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.offset, self.end())?;
        match self.extent {
            _ if self.is_dense() => Ok(()),
            [width, height, 1] => write!(f, " as {width}x{height}"),
            [width, height, depth] => write!(f, " as {width}x{height}x{depth}"),
        }
    }
}

#[test]
fn two_boxes_first_meet_where_their_bytes_do() {
    let mut random = drygpu_spec::random::Random::new(1);
    let mut any = || {
        let [offset, width, height, depth, row_gap, slice_gap] =
            [24, 3, 5, 2, 4, 4].map(|end| random.below(end) as u64);
        let row_pitch = width + 1 + row_gap;
        Area {
            offset,
            extent: [width + 1, height + 1, depth + 1],
            row_pitch,
            slice_pitch: row_pitch * (height + 1) + slice_gap,
        }
    };
    for (a, b) in (0..5000).map(|_| (any(), any())) {
        let first = a.runs().flatten().find(|byte| b.runs().any(|run| run.contains(byte)));
        assert_eq!(a.first_shared(b).map(|run| run.start), first, "{a:?} {b:?}");
    }
}

//! Where the bytes of a device allocation are: all together, or in pieces if few are written.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bitmap::{CHUNK, chunks, within};
use super::host_limits;

/// The bytes of one chunk from the first that was set to the last. A whole chunk moves only in a write of more than a chunk,
/// which no program makes.
#[derive(Debug, Default)]
pub(super) struct Piece {
    start: usize,
    bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(super) enum Bytes {
    #[default]
    Untouched,
    Whole(Box<[u8]>),
    /// By chunk.
    Pieces(BTreeMap<u64, Piece>),
}

pub(super) fn indices(range: &Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Piece {
    fn cover(&mut self, wanted: Range<usize>) -> &mut [u8] {
        let (old, is_new) = (self.start..self.start + self.bytes.len(), self.bytes.is_empty());
        if wanted.start < old.start || wanted.end > old.end {
            // It grows by as much as it has, so that many small writes copy it a few times only.
            let (start, end) = match (is_new, wanted.start < old.start) {
                (true, _) => (wanted.start, wanted.end),
                (_, true) => (wanted.start.saturating_sub(old.len()), wanted.end.max(old.end)),
                (_, false) => (old.start, (wanted.end + old.len()).min(CHUNK as usize)),
            };
            let mut bytes = zeros((end - start) as u64).into_vec();
            bytes[old.start.saturating_sub(start)..][..old.len()].copy_from_slice(&self.bytes);
            *self = Self { start, bytes };
        }
        &mut self.bytes[wanted.start - self.start..][..wanted.len()]
    }
}

fn zeros(size: u64) -> Box<[u8]> {
    bytemuck::try_zeroed_slice_box(size as usize).unwrap_or_else(|()| host_limits::stop(size))
}

impl Bytes {
    /// Gives `set` each part of `range`, with the number of bytes before it. The allocation has `size` bytes.
    #[inline(always)]
    pub(super) fn write(&mut self, size: u64, range: Range<u64>, mut set: impl FnMut(u64, &mut [u8])) {
        let known = match self {
            Self::Untouched => None,
            Self::Whole(bytes) => Some(&mut bytes[indices(&range)]),
            Self::Pieces(pieces) => pieces.get_mut(&(range.start / CHUNK)).and_then(|piece| {
                let start = ((range.start % CHUNK) as usize).checked_sub(piece.start)?;
                piece.bytes.get_mut(start..start + (range.end - range.start) as usize)
            }),
        };
        match known {
            Some(bytes) => set(0, bytes),
            None => self.write_anew(size, range, &mut set),
        }
    }

    #[inline(never)]
    fn write_anew(&mut self, size: u64, range: Range<u64>, set: &mut dyn FnMut(u64, &mut [u8])) {
        let (length, is_dense) = (range.end - range.start, size <= CHUNK || range.end - range.start >= size / 2);
        match self {
            Self::Untouched if is_dense => *self = Self::Whole(zeros(size)),
            Self::Untouched => *self = Self::Pieces(BTreeMap::new()),
            // One large copy is faster than many of a chunk, since it can pass the processor's caches by.
            Self::Pieces(pieces) if is_dense && length > CHUNK => {
                let mut whole = zeros(size);
                for (chunk, Piece { start, bytes }) in std::mem::take(pieces) {
                    let place = &mut whole[(chunk * CHUNK) as usize + start..];
                    let kept = bytes.len().min(place.len());
                    place[..kept].copy_from_slice(&bytes[..kept]);
                }
                *self = Self::Whole(whole);
            }
            _ => {}
        }
        let Self::Pieces(pieces) = self else { return self.write(size, range, set) };
        for chunk in chunks(&range) {
            let part = within(chunk, &range);
            set(chunk * CHUNK + part.start - range.start, pieces.entry(chunk).or_default().cover(indices(&part)));
        }
    }

    /// Copies out bytes that have been written.
    #[inline]
    pub(super) fn read(&self, offset: u64, mut out: &mut [u8]) {
        let range = offset..offset + out.len() as u64;
        match self {
            Self::Untouched => {}
            Self::Whole(bytes) => out.copy_from_slice(&bytes[indices(&range)]),
            Self::Pieces(pieces) => chunks(&range).for_each(|chunk| {
                let (part, piece) = (indices(&within(chunk, &range)), &pieces[&chunk]);
                let to = out.split_off_mut(..part.len()).expect("the parts come to the range");
                to.copy_from_slice(&piece.bytes[part.start - piece.start..][..part.len()]);
            }),
        }
    }
}

#[test]
fn pieces_keep_their_bytes_as_they_grow_and_join() {
    const SIZE: u64 = 4 * CHUNK + 100;
    let (mut bytes, mut model) = (Bytes::default(), vec![0; SIZE as usize]);
    let small = [5000..5008, 5100..5101, 40..44, CHUNK - 3..CHUNK + 9, 0..1, SIZE - 90..SIZE - 10, SIZE - 1..SIZE];
    let writes = Vec::from_iter(small.into_iter().chain(std::iter::once(CHUNK + 5..4 * CHUNK)));
    for (range, value) in writes.iter().zip(1..) {
        assert!(!matches!(bytes, Bytes::Whole(_)));
        bytes.write(SIZE, range.clone(), |_, part| part.fill(value));
        model[indices(range)].fill(value);
        for range in &writes[..value.into()] {
            let mut out = vec![0; indices(range).len()];
            bytes.read(range.start, &mut out);
            assert_eq!(out, model[indices(range)]);
        }
    }
    assert!(matches!(bytes, Bytes::Whole(_)));
}

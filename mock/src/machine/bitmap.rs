//! Sets of bytes within one chunk of an allocation, at one bit a byte.

use std::ops::Range;

/// An allocation is cut into chunks of so many bytes, counted from its start.
pub const CHUNK: u64 = 64 << 10;
const WORDS: usize = CHUNK as usize / 64;

/// Some of the bytes of a chunk. Byte `i` is bit `i % 64` of word `i / 64`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bitmap {
    /// From the first byte to the last.
    span: Range<u64>,
    /// The words that the span meets, or none if it has no gap.
    words: Box<[u64]>,
}

/// The chunks that a range of an allocation meets.
pub(super) fn chunks(range: &Range<u64>) -> Range<u64> {
    range.start / CHUNK..range.end.div_ceil(CHUNK)
}

/// The part of a range of an allocation that is in `chunk`, counted from the chunk's start.
pub(super) fn within(chunk: u64, range: &Range<u64>) -> Range<u64> {
    let local = |offset: u64| offset.saturating_sub(chunk * CHUNK).min(CHUNK);
    local(range.start)..local(range.end)
}

fn words_of(span: &Range<u64>) -> Range<usize> {
    if span.is_empty() { 0..0 } else { (span.start / 64) as usize..span.end.div_ceil(64) as usize }
}

impl Bitmap {
    /// The bytes of `range`, which ends inside the chunk. `0..CHUNK` is all of them, and `Default` gives none.
    pub fn run(range: Range<u64>) -> Self {
        if range.is_empty() { Self::default() } else { Self { span: range, words: Box::default() } }
    }

    /// The bytes whose bits are set. Words that are missing at the end count as zero.
    pub fn from_words(words: &[u64]) -> Self {
        Self::collect(0..words.len().min(WORDS), |index| words[index])
    }

    fn collect(indices: Range<usize>, word: impl Fn(usize) -> u64) -> Self {
        let mut used = indices.filter(|&index| word(index) != 0);
        let Some(first) = used.next() else { return Self::default() };
        let last = used.next_back().unwrap_or(first);
        let start = first as u64 * 64 + u64::from(word(first).trailing_zeros());
        let end = last as u64 * 64 + 64 - u64::from(word(last).leading_zeros());
        let words: Box<[u64]> = (first..=last).map(word).collect();
        let is_run = words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() == end - start;
        Self { span: start..end, words: if is_run { Box::default() } else { words } }
    }

    /// Whether it has no byte.
    pub fn is_empty(&self) -> bool {
        self.span.is_empty()
    }

    /// From its first byte to its last.
    pub(super) fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    /// The bits of 64 bytes.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        if !self.words.is_empty() {
            return self.words.get(index.wrapping_sub((self.span.start / 64) as usize)).copied().unwrap_or(0);
        }
        let below = |end: u64| ((1u128 << end.saturating_sub(index as u64 * 64).min(64)) - 1) as u64;
        below(self.span.end) & !below(self.span.start)
    }

    fn shared_span(&self, other: &Self) -> Range<u64> {
        self.span.start.max(other.span.start)..self.span.end.min(other.span.end)
    }

    /// The first run of bytes that are in both.
    pub(super) fn first_shared(&self, other: &Self) -> Option<Range<u64>> {
        let (span, both) = (self.shared_span(other), |index| self.word(index) & other.word(index));
        if self.words.is_empty() && other.words.is_empty() {
            return Some(span).filter(|span| !span.is_empty());
        }
        let first = words_of(&span).find(|&index| both(index) != 0)?;
        let skipped = both(first).trailing_zeros();
        let filled = |index| if index == first { both(index) | ((1 << skipped) - 1) } else { both(index) };
        let last = (first..WORDS).find(|&index| filled(index) != u64::MAX).unwrap_or(WORDS);
        Some(first as u64 * 64 + u64::from(skipped)..last as u64 * 64 + u64::from(filled(last).trailing_ones()))
    }

    pub(super) fn add(&mut self, other: &Self) {
        let span = self.span.start.min(other.span.start)..self.span.end.max(other.span.end);
        if self.is_empty() {
            self.clone_from(other);
        } else if !other.is_empty() {
            *self = Self::collect(words_of(&span), |index| self.word(index) | other.word(index));
        }
    }

    pub(super) fn remove(&mut self, other: &Self) {
        let (shared, first) = (self.shared_span(other), words_of(&self.span).start);
        if shared == self.span && (other.words.is_empty() || self == other) {
            *self = Self::default();
        } else if !self.words.is_empty() && self.span.start < shared.start && shared.end < self.span.end {
            // The ends stay, so a copy of many short rows does not build the whole bitmap for each.
            words_of(&shared).for_each(|index| self.words[index - first] &= !other.word(index));
        } else if self.first_shared(other).is_some() {
            *self = Self::collect(words_of(&self.span), |index| self.word(index) & !other.word(index));
        }
    }

    /// Its bytes in `part`, moved so that the part starts at `to`. It must still end inside the chunk.
    pub(super) fn moved(&self, part: Range<u64>, to: u64) -> Self {
        let target = Self::run(to..to + (part.end - part.start));
        let word = |index: usize| {
            // Counting from a word before the chunk keeps this from going below zero.
            let from = index as u64 * 64 + 64 + part.start - to;
            let (high, shift) = ((from / 64) as usize, from % 64);
            let low = high.checked_sub(1).map_or(0, |low| self.word(low));
            ((u128::from(self.word(high)) << 64 | u128::from(low)) >> shift) as u64 & target.word(index)
        };
        Self::collect(words_of(&target.span), word)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn set() -> impl Strategy<Value = (Bitmap, BTreeSet<u64>)> {
        prop::collection::vec((0..200u64, 0..100u64), 0..4).prop_map(|runs| {
            let bytes: BTreeSet<u64> = runs.into_iter().flat_map(|(start, size)| start..start + size).collect();
            let mut words = [0; 5];
            bytes.iter().for_each(|&byte| words[byte as usize / 64] |= 1 << (byte % 64));
            (Bitmap::from_words(&words), bytes)
        })
    }

    fn bytes(bitmap: &Bitmap) -> BTreeSet<u64> {
        (0..512).filter(|&byte| bitmap.word(byte as usize / 64) >> (byte % 64) & 1 == 1).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_bitmap_holds_what_a_set_does((a, in_a) in set(), (b, in_b) in set(), from in 0..150u64, to in 0..150u64) {
            let both = &in_a & &in_b;
            let run = both.first().map(|&start| start..(start..).find(|byte| !both.contains(byte)).unwrap());
            prop_assert_eq!(a.first_shared(&b), run);
            let moved = in_a.range(from..from + 130).map(|byte| byte - from + to).collect();
            prop_assert_eq!(bytes(&a.moved(from..from + 130, to)), moved);
            let (mut sum, mut rest) = (a.clone(), a);
            sum.add(&b);
            rest.remove(&b);
            prop_assert_eq!(rest.is_empty(), in_a.is_subset(&in_b));
            prop_assert_eq!((bytes(&sum), bytes(&rest)), (&in_a | &in_b, &in_a - &in_b));
        }
    }
}

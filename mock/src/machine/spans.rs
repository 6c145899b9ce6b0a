//! A map from ranges of bytes to values. Most hold one range, which then costs no allocation.

use std::ops::Range;

use rangemap::RangeMap;

/// Neighbours with equal values are joined. No range that is passed in is empty.
#[derive(Debug, Default)]
pub(super) enum Spans<V> {
    #[default]
    None,
    One(Range<u64>, V),
    Many(Box<RangeMap<u64, V>>),
}

impl<V: Clone + Eq> Spans<V> {
    #[inline(always)]
    pub(super) fn insert(&mut self, range: Range<u64>, value: V) {
        match self {
            Self::None => *self = Self::One(range, value),
            Self::One(old, same) if *same == value && old.start <= range.end && range.start <= old.end => {
                *old = old.start.min(range.start)..old.end.max(range.end);
            }
            Self::One(old, _) if range.start <= old.start && old.end <= range.end => *self = Self::One(range, value),
            _ => self.insert_among_many(range, value),
        }
    }

    #[inline(never)]
    fn insert_among_many(&mut self, range: Range<u64>, value: V) {
        let map = self.many();
        // Looking is far cheaper than inserting, and programs write the same bytes again and again.
        if !map.get_key_value(&range.start).is_some_and(|(old, same)| range.end <= old.end && *same == value) {
            map.insert(range, value);
        }
    }

    pub(super) fn remove(&mut self, range: Range<u64>) {
        if self.overlapping(range.clone()).next().is_some() {
            self.many().remove(range);
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::None => 0,
            Self::One(..) => 1,
            Self::Many(map) => map.len(),
        }
    }

    /// Whether nothing lies outside `range`.
    pub(super) fn is_within(&self, range: &Range<u64>) -> bool {
        let ends = match self {
            Self::None => None,
            Self::One(only, _) => Some((only, only)),
            Self::Many(map) => {
                map.first_range_value().zip(map.last_range_value()).map(|(first, last)| (first.0, last.0))
            }
        };
        ends.is_none_or(|(first, last)| range.start <= first.start && last.end <= range.end)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        let all = std::mem::take(self);
        all.overlapping(0..u64::MAX)
            .filter(|(_, value)| keep(value))
            .for_each(|(range, value)| self.insert(range, value.clone()));
    }

    fn many(&mut self) -> &mut RangeMap<u64, V> {
        loop {
            *self = Self::Many(Box::new(match self {
                Self::None => RangeMap::new(),
                Self::One(range, value) => RangeMap::from([(range.clone(), value.clone())]),
                Self::Many(map) => return map,
            }));
        }
    }

    /// The values inside `range`, in order, each with its part of it.
    #[inline]
    pub(super) fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, &V)> {
        let Range { start, end } = range;
        let (mut one, mut many) = match self {
            Self::One(old, value) if old.start < end && start < old.end => (Some((old, value)), None),
            Self::None | Self::One(..) => (None, None),
            Self::Many(map) => (None, Some(map.overlapping(range))),
        };
        std::iter::from_fn(move || {
            let (part, value) = one.take().or_else(|| many.as_mut()?.next())?;
            Some((part.start.max(start)..part.end.min(end), value))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn spans_hold_what_an_array_does(edits in prop::collection::vec((0..12u64, 1..5u64, prop::option::of(0..2u8)), 0..6)) {
            let (mut spans, mut array) = (Spans::None, [None; 16]);
            for (start, size, value) in edits {
                array[start as usize..][..size as usize].fill(value);
                match value {
                    Some(value) => spans.insert(start..start + size, value),
                    None => spans.remove(start..start + size),
                }
                let is_outside = |at| array[at as usize].is_some() && !(2..9).contains(&at);
                prop_assert_eq!(spans.is_within(&(2..9)), !(0..16u64).any(is_outside));
                let mut seen = [None; 16];
                spans.overlapping(2..14).for_each(|(part, &value)| seen[part.start as usize..part.end as usize].fill(Some(value)));
                prop_assert_eq!(seen, std::array::from_fn(|at| array[at].filter(|_| (2..14).contains(&at))));
            }
        }
    }
}

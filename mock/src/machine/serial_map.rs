//! A map for keys that count up, in which a lookup is one index and one comparison.

use rustc_hash::FxHashMap;

/// A key's low bits pick its slot. An old entry whose slot a new one needs moves aside to a hash map.
#[derive(Debug)]
pub(super) struct SerialMap<T> {
    /// None, or a power of two of them.
    slots: Vec<Option<(u64, T)>>,
    aside: FxHashMap<u64, T>,
    len: usize,
}

impl<T> Default for SerialMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), aside: FxHashMap::default(), len: 0 }
    }
}

impl<T> SerialMap<T> {
    #[inline]
    fn slot(&self, key: u64) -> usize {
        key as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<&T> {
        match self.slots.get(self.slot(key))? {
            Some((found, value)) if *found == key => Some(value),
            _ => look_aside(|| self.aside.get(&key)),
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        let slot = self.slot(key);
        match self.slots.get_mut(slot)? {
            Some((found, value)) if *found == key => Some(value),
            _ => look_aside(|| self.aside.get_mut(&key)),
        }
    }

    /// `key` is not in the map.
    pub(super) fn insert(&mut self, key: u64, value: T) {
        if self.len == self.slots.len() {
            let empty = std::iter::repeat_with(|| None).take((self.len * 2).max(4)).collect();
            let (slots, aside) = (std::mem::replace(&mut self.slots, empty), std::mem::take(&mut self.aside));
            aside.into_iter().chain(slots.into_iter().flatten()).for_each(|(key, value)| self.seat(key, value));
        }
        self.len += 1;
        self.seat(key, value);
    }

    fn seat(&mut self, key: u64, value: T) {
        let slot = self.slot(key);
        if let Some((key, value)) = self.slots[slot].replace((key, value)) {
            self.aside.insert(key, value);
        }
    }

    pub(super) fn remove(&mut self, key: u64) -> Option<T> {
        let slot = self.slot(key);
        let seated = self.slots.get_mut(slot)?.take_if(|(found, _)| *found == key);
        let value = seated.map(|(_, value)| value).or_else(|| self.aside.remove(&key))?;
        self.len -= 1;
        Some(value)
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Every entry, in no order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        let seated = self.slots.iter().flatten().map(|(key, value)| (*key, value));
        seated.chain(self.aside.iter().map(|(key, value)| (*key, value)))
    }

    /// Every value, in no order.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten().map(|(_, value)| value).chain(self.aside.values_mut())
    }

    /// The keys, lowest first.
    pub(super) fn keys(&self) -> Vec<u64> {
        let mut keys: Vec<u64> = self.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys
    }
}

/// Keeps the hashing out of the callers, so that they are small enough to inline.
#[cold]
#[inline(never)]
fn look_aside<T>(look: impl FnOnce() -> T) -> T {
    look()
}

#[test]
fn old_entries_outlive_the_new_ones_that_take_their_slots() {
    let (mut map, mut model) = (SerialMap::default(), std::collections::BTreeMap::new());
    for key in 1..200u64 {
        map.insert(key, key * 10);
        model.insert(key, key * 10);
        for gone in [key - 1, key / 2].into_iter().filter(|gone| gone % 7 != 1) {
            assert_eq!(map.remove(gone), model.remove(&gone));
        }
        assert_eq!((map.keys(), map.len()), (model.keys().copied().collect(), model.len()));
        for probe in 0..220 {
            assert_eq!(map.get(probe), model.get(&probe));
            assert_eq!(map.get_mut(probe), model.get_mut(&probe));
        }
    }
    assert!(!map.aside.is_empty());
}

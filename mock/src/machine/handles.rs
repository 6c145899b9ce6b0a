//! Tables of objects whose handles are never reused, and the names that messages give them.

use std::collections::VecDeque;
use std::fmt;

use drygpu_spec::FindingKind;

use super::Failure;
use super::serial_map::SerialMap;
use crate::Finding;

/// How many released objects keep their history, so that memory stays flat.
pub(super) const REMEMBERED: usize = 4096;
const SERIAL_BITS: u32 = 40;

/// A call, by its position in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Counts from 1.
    pub number: u64,
    /// The call's name.
    pub name: &'static str,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "call {}, {}", self.number, self.name)
    }
}

/// An object's name, such as `queue 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub &'static str, pub u64);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1)
    }
}

/// How a message refers to an object, and what it adds about it below.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// For use inside a sentence.
    pub name: String,
    /// Where it came from and where it went.
    pub notes: Vec<String>,
}

impl Description {
    /// A name with nothing to add.
    pub fn plain(name: impl ToString) -> Self {
        Self { name: name.to_string(), notes: Vec::new() }
    }
}

/// The objects of one kind.
#[derive(Debug)]
pub struct Handles<T> {
    noun: &'static str,
    base: u64,
    /// Handles are `1 << shift` apart.
    shift: u32,
    issued: u64,
    /// By serial number.
    live: SerialMap<(T, Origin)>,
    /// Handle, creation and release.
    released: VecDeque<(u64, Origin, Origin)>,
}

impl<T> Handles<T> {
    /// An empty table. `tag` keeps its handles apart from those of the API's other tables.
    pub fn new(noun: &'static str, tag: u8) -> Self {
        Self::spaced(noun, u64::from(tag) << SERIAL_BITS, 1)
    }

    /// An empty table whose handles follow `base` at steps of `stride`, a power of two, so that they can be addresses.
    pub fn spaced(noun: &'static str, base: u64, stride: u64) -> Self {
        let (live, released) = Default::default();
        Self { noun, base, shift: stride.trailing_zeros(), issued: 0, live, released }
    }

    /// The handle that the next object gets.
    pub fn next_handle(&self) -> u64 {
        self.base + ((self.issued + 1) << self.shift)
    }

    /// Adds an object that the call `made` creates.
    pub fn insert(&mut self, value: T, made: Origin) -> u64 {
        let handle = self.next_handle();
        self.issued += 1;
        self.live.insert(self.issued, (value, made));
        handle
    }

    /// Takes out an object that the call `by` releases.
    pub fn remove(&mut self, handle: u64, by: Origin) -> Result<T, Failure> {
        let (value, made) = self.live.remove(self.serial(handle)).ok_or(Self::DEAD)?;
        if self.released.len() == REMEMBERED {
            self.released.pop_front();
        }
        self.released.push_back((handle, made, by));
        Ok(value)
    }

    const DEAD: Failure = Failure::Unsound("a handle is not alive");

    /// The object, if it is alive.
    #[inline]
    pub fn get(&self, handle: u64) -> Option<&T> {
        self.live.get(self.serial(handle)).map(|(value, _)| value)
    }

    /// The object, which the rules have shown to be alive.
    #[inline]
    pub fn need(&self, handle: u64) -> Result<&T, Failure> {
        self.get(handle).ok_or(Self::DEAD)
    }

    /// The object, which the rules have shown to be alive.
    #[inline]
    pub fn need_mut(&mut self, handle: u64) -> Result<&mut T, Failure> {
        self.live.get_mut(self.serial(handle)).map(|(value, _)| value).ok_or(Self::DEAD)
    }

    /// Whether the object is alive.
    #[inline]
    pub fn is_live(&self, handle: u64) -> bool {
        self.get(handle).is_some()
    }

    /// Whether the object was alive once.
    pub fn is_released(&self, handle: u64) -> bool {
        self.was_issued(handle) && !self.is_live(handle)
    }

    /// Counts from 1 for this table's handles. No other value gives the number of one of them.
    #[inline]
    fn serial(&self, handle: u64) -> u64 {
        handle.wrapping_sub(self.base).rotate_right(self.shift)
    }

    fn was_issued(&self, handle: u64) -> bool {
        (1..=self.issued).contains(&self.serial(handle))
    }

    /// The handles that are alive, oldest first.
    pub fn handles(&self) -> Vec<u64> {
        self.live.keys().into_iter().map(|serial| self.base + (serial << self.shift)).collect()
    }

    /// The objects that are alive, in no order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.live.iter().map(|(_, (value, _))| value)
    }

    /// The name of one of this table's handles.
    pub fn label(&self, handle: u64) -> Label {
        Label(self.noun, self.serial(handle))
    }

    /// The name and history of a handle, if it is one of this table's.
    pub fn describe(&self, handle: u64) -> Option<Description> {
        let label = self.was_issued(handle).then(|| self.label(handle))?;
        let released = || self.released.iter().rev().find(|entry| entry.0 == handle);
        let notes = match self.live.get(self.serial(handle)) {
            Some((_, made)) => vec![format!("{label}: from {made}")],
            None => match released() {
                Some((_, made, by)) => vec![format!("{label}: from {made}"), format!("released by: {by}")],
                None => vec![format!("{label}: released long ago")],
            },
        };
        Some(Description { name: label.to_string(), notes })
    }

    /// The call that released it, if that was not long ago.
    pub fn released_by(&self, handle: u64) -> Option<Origin> {
        self.released.iter().rev().find(|entry| entry.0 == handle).map(|entry| entry.2)
    }

    /// The finding for an object that is still alive when it should not be.
    pub fn leak(&self, handle: u64) -> Finding {
        let Description { name, notes } = self.describe(handle).unwrap_or_default();
        Finding::new(FindingKind::Leak, format!("{name} is never released")).with_notes(notes)
    }

    /// The live handles whose object passes `test`, oldest first.
    pub fn handles_where(&self, test: impl Fn(&T) -> bool) -> Vec<u64> {
        self.handles().into_iter().filter(|&handle| self.get(handle).is_some_and(&test)).collect()
    }

    /// A leak for each live object that passes `test`.
    pub fn leaks_where(&self, test: impl Fn(&T) -> bool) -> Vec<Finding> {
        self.handles_where(test).into_iter().map(|handle| self.leak(handle)).collect()
    }

    /// Takes out every object that passes `test`, as the call `by` ends what they belong to.
    pub fn remove_where(&mut self, by: Origin, test: impl Fn(&T) -> bool) -> Vec<T> {
        self.handles_where(test).into_iter().filter_map(|handle| self.remove(handle, by).ok()).collect()
    }

    /// A leak for each object that is alive.
    pub fn leaks(&self) -> Vec<Finding> {
        self.leaks_where(|_| true)
    }
}

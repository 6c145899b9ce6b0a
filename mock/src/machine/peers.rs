//! Which parties have enabled access to which. An API decides whether those are devices or contexts.

use std::collections::BTreeSet;

/// A set of directed pairs.
#[derive(Debug, Default)]
pub struct Peers(BTreeSet<(u64, u64)>);

impl Peers {
    /// Lets `from` use `to`'s memory.
    pub fn enable(&mut self, from: u64, to: u64) {
        self.0.insert((from, to));
    }

    /// Undoes [`enable`](Self::enable).
    pub fn disable(&mut self, from: u64, to: u64) {
        self.0.remove(&(from, to));
    }

    /// Whether `from` may use `to`'s memory.
    pub fn is_enabled(&self, from: u64, to: u64) -> bool {
        self.0.contains(&(from, to))
    }

    /// Those whose memory `from` may use.
    pub fn of(&self, from: u64) -> impl Iterator<Item = u64> {
        self.0.range((from, 0)..=(from, u64::MAX)).map(|&(_, to)| to)
    }

    /// Drops every pair that `party` is in.
    pub fn forget(&mut self, party: u64) {
        self.0.retain(|&(from, to)| from != party && to != party);
    }
}

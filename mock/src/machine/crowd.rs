//! An index for a history with many queues, so that an access which meets no other queue's looks at none of them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::QueueId;
use super::spans::Spans;

/// Stands for more than one queue.
const SEVERAL: Option<QueueId> = None;

#[derive(Debug, Default)]
pub(super) struct Crowd {
    /// Who may have read, and who may have written, each byte.
    users: [Spans<Option<QueueId>>; 2],
    /// Where each queue's last declared accesses are in the history.
    pub declared: FxHashMap<QueueId, usize>,
    /// Where its programs' are.
    pub programs: FxHashMap<QueueId, usize>,
    /// The number of entries at which to drop those that can race no more.
    pub prune_at: usize,
}

impl Crowd {
    pub(super) fn note(&mut self, queue: QueueId, bytes: Range<u64>, writes: bool) {
        let users = &mut self.users[usize::from(writes)];
        let shared = users.overlapping(bytes.clone()).filter(|(_, user)| **user != Some(queue));
        let shared: Vec<_> = shared.map(|(part, _)| part).collect();
        users.insert(bytes, Some(queue));
        shared.into_iter().for_each(|part| users.insert(part, SEVERAL));
    }

    /// Whether another queue may have an access that clashes with this one.
    pub(super) fn may_clash(&self, queue: Option<QueueId>, bytes: Range<u64>, writes: bool) -> bool {
        let mut users = self.users[usize::from(!writes)..].iter().flat_map(|it| it.overlapping(bytes.clone()));
        users.any(|(_, user)| *user == SEVERAL || *user != queue)
    }
}

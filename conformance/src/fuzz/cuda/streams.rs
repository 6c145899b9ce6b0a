//! Streams and events.

use super::{DEFAULT_STREAMS, Generator};
use crate::fuzz::script::{bind, step};

impl Generator<'_> {
    pub(super) fn new_stream(&mut self) -> Option<()> {
        let (s, flags) = (self.s, self.s.or(self.s.below(2), &[2, 256]));
        self.streams.push(match s.one_in(2) {
            true => bind!(s, 's', "cuStreamCreate({flags})")?,
            false => bind!(s, 's', "cuStreamCreateWithPriority({flags}, {})", 2 - s.below(10) as isize)?,
        });
        Some(())
    }

    pub(super) fn streams(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        match s.below(5) {
            0 => self.new_stream()?,
            1 => _ = step!(s, "cuStreamGetCtx({stream}) == ctx"),
            2 => {
                step!(s, "cuStreamSynchronize({stream})");
                step!(s, "cuStreamQuery({stream})");
                step!(s, "cuStreamDestroy({stream})");
                self.streams.retain(|other| *other != stream || DEFAULT_STREAMS.contains(&other.as_str()));
                let users = self.memory.iter_mut().chain(self.arrays.iter_mut().map(|array| &mut array.memory));
                users.for_each(|memory| drop(memory.user.take_if(|user| *user == stream)));
            }
            _ => _ = step!(s, "cuStream{}({stream})", s.pick(&["GetFlags", "GetPriority", "GetDevice", "IsCapturing"])),
        }
        Some(())
    }

    pub(super) fn events(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        if self.events.len() < 2 || s.one_in(8) {
            self.events.push(bind!(s, 'e', "cuEventCreate({})", s.or(s.pick(&[0, 0, 1, 2, 3]), &[4, 5, 8, 256]))?);
            return Some(());
        }
        let event = s.pick(&self.events);
        match s.below(9) {
            0 | 1 => step!(s, "cuEventRecord({}, {stream})", s.or_null(&event)),
            2 => step!(s, "cuEventRecordWithFlags({}, {stream}, {})", s.or_null(&event), s.or(0, &[1, 2, 256])),
            3 => step!(s, "cuStreamWaitEvent({stream}, {}, {})", s.or_null(&event), s.or(0, &[1, 2, 256])),
            4 => step!(s, "cuCtx{}Event(ctx, {event})", s.pick(&["Record", "Wait"])),
            5 => step!(s, "cuEventSynchronize({event})") && step!(s, "cuEventQuery({})", s.or_null(&event)),
            6 => {
                self.events.retain(|other| *other != event);
                step!(s, "cuEventDestroy({})", s.or_null(&event))
            }
            _ => {
                let end = s.pick(&self.events);
                step!(s, "cuEventSynchronize({event})");
                step!(s, "cuEventSynchronize({end})");
                // The time differs from run to run, so only the code is compared.
                bind!(s, 'r', "cuEventElapsedTime{}({event}, {end})", s.pick(&["", "_v2"])).is_some()
            }
        };
        Some(())
    }
}

//! Hints about managed memory, and what the driver remembers of them.

use super::Generator;
use crate::fuzz::script::{at, bind, step};

/// A smaller allocation shares pages, and so hints, with its neighbours.
const SIZE: usize = 2 << 20;
/// The hints are for this much of it, so that they overlap.
const HINTED: usize = 16 << 10;

impl Generator<'_> {
    pub(super) fn managed(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        if self.hinted.is_empty() || s.one_in(20) {
            let name = bind!(s, 'm', "cuMemAllocManaged({SIZE}, {})", 1 + s.below(2))?;
            // Only here: driver 580 hung after it had attached memory to the per-thread stream twice.
            if s.one_in(3) {
                step!(s, "cuStreamAttachMemAsync({stream}, {name}, 0, CU_MEM_ATTACH_SINGLE)");
            }
            self.hinted.push((name, s.span(HINTED)));
        }
        // Driver 580 loses track of pages if prefetched ranges overlap in part, so each allocation has one.
        let (name, prefetched) = s.pick(&self.hinted);
        let part = |(offset, length)| format!("{}, {}", at(&name, offset), s.or(length, &[0, SIZE - offset + 1]));
        let range = || part(s.span(HINTED));
        let device = || s.or(s.pick(&["0", "CU_DEVICE_CPU"]), &["99", "-2"]);
        let place = || format!("CUmemLocation({}, {})", s.or(1 + s.below(4), &[0, 5]), s.or(0, &[99]));
        let advice = || s.or(1 + s.below(6), &[0, 7]);
        match s.below(12) {
            0 | 1 => step!(s, "cuMemAdvise({}, {}, {})", range(), advice(), device()),
            2 | 3 => step!(s, "cuMemAdvise_v2({}, {}, {})", range(), advice(), place()),
            4 => step!(s, "cuMemPrefetchAsync({}, {}, {stream})", part(prefetched), device()),
            5 => step!(s, "cuMemPrefetchAsync_v2({}, {}, {}, {stream})", part(prefetched), place(), s.or(0, &[1])),
            6 => {
                let (length, flags) = (s.or(s.pick(&[0, SIZE]), &[SIZE - 1]), 1 + s.below(2));
                step!(s, "cuStreamAttachMemAsync({stream}, {name}, {length}, {flags})")
            }
            _ => {
                let (out, attribute) = (bind!(s, 'r', "cell({})", s.data(12))?, 1 + s.below(8));
                let room = s.or(if attribute == 3 { 4 + 4 * s.below(3) } else { 4 }, &[0, 2, 8]);
                // Driver 580 misjudges a range that starts in the middle of a hinted one and ends beyond it.
                let range = part(s.pick(&[(0, 1 + s.below(HINTED)), (s.below(HINTED), 1)]));
                let attribute = s.or(attribute, &[0, 9]);
                step!(s, "cuCtxSynchronize()");
                match s.one_in(3) {
                    true => step!(s, "cuMemRangeGetAttributes([{out}], [{room}], [{attribute}], 1, {range})"),
                    false => step!(s, "cuMemRangeGetAttribute({out}, {room}, {attribute}, {range})"),
                };
                step!(s, "peek({out}, 12)")
            }
        };
        Some(())
    }
}

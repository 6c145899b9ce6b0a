//! Virtual memory, and a stream's writes of values.

use super::Generator;
use crate::fuzz::script::{bind, step};

/// The granularity of every NVIDIA machine.
const UNIT: &str = "2 MiB";

impl Generator<'_> {
    /// One allocation at two neighbouring addresses, which is written across the seam and read through both.
    pub(super) fn mappings(&mut self) -> Option<()> {
        let s = self.s;
        let properties = "CUmemAllocationProp(type=1, location=CUmemLocation(1, 0))";
        step!(s, "cuMemGetAllocationGranularity({properties}, {})", s.or(s.below(2), &[2]));
        let memory = bind!(s, 'h', "cuMemCreate({}, {properties}, {})", s.or(UNIT, &["0", "4096"]), s.or(0, &[1]))?;
        let start = bind!(s, 'p', "cuMemAddressReserve({}, 0, null, {})", s.or("4 MiB", &["0", "100"]), s.or(0, &[1]))?;
        let mut mapped = 0;
        for place in [&start, &format!("{start} + {UNIT}")] {
            if !step!(s, "cuMemMap({place}, {}, 0, {memory}, {})", s.or(UNIT, &["4096"]), s.or(0, &[1])) {
                break;
            }
            mapped += 1;
            step!(s, "cuMemGetAccess(CUmemLocation(1, 0), {place})");
            step!(s, "cuMemSetAccess({place}, {UNIT}, [CUmemAccessDesc(CUmemLocation(1, 0), 3)], 1)");
        }
        step!(s, "cuMemRelease({memory})");
        if mapped == 2 {
            let (before, after) = (1 + s.below(64), 1 + s.below(64));
            step!(s, "write({start} + {UNIT} - {before}, {})", s.data(before + after));
            step!(s, "read({start} + 2 * {UNIT} - {before}, {before}) + read({start}, {after})");
        }
        for index in 0..mapped {
            step!(s, "cuMemUnmap({start} + {index} * {UNIT}, {UNIT})");
        }
        step!(s, "cuMemAddressFree({start}, 4 MiB)");
        Some(())
    }

    pub(super) fn values(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        let memory = self.operand(&stream);
        let (bits, value) = (s.pick(&[32, 64]), s.below(1 << 32));
        ["device", "pinned"].contains(&memory.kind).then_some(())?;
        let place = format!("{} + {}", memory.name, 8 * s.below(memory.size / 8));
        // Only a value that has just been written is waited for.
        if step!(s, "cuStreamWriteValue{bits}_v2({stream}, {place}{}, {value}, 0)", s.or("", &[" + 1"])) {
            step!(s, "cuStreamWaitValue{bits}_v2({stream}, {place}, {value}, {})", s.below(2));
        }
        Some(())
    }
}

//! Tells the padding of a structure from bytes that a kernel has forgotten to write.
//!
//! Padding fills up to the alignment of a wider member. So a gap counts as that if a store to the same window is wide
//! enough to explain it. An array of one type has no such store.

use crate::ir::Op;
use crate::run::race::Shadow;
use crate::run::{Bitmap, Code};

/// The bytes of a sector that come after one of `set`, up to the next multiple of `align`.
fn filled(mut set: u32, align: usize) -> u32 {
    // Each step has the size of a half, and the first bytes of the lower halves.
    for (half, starts) in [(1, 0x5555_5555), (2, 0x1111_1111), (4, 0x0101_0101), (8, 0x0001_0001)] {
        let any = (0..half).fold(0, |any, byte| any | set >> byte);
        if half < align {
            set |= ((any & starts & !(any >> half)) * ((1 << half) - 1)) << half;
        }
    }
    set
}

/// Those of a window's `unwritten` bytes that are padding.
pub(super) fn padding(code: &Code, shadow: &Shadow, written: &Bitmap, unwritten: &Bitmap) -> Bitmap {
    let sectors = || written.iter().zip(unwritten).map(|(&written, &unwritten)| (written & !unwritten, unwritten));
    if sectors().all(|(set, unwritten)| set == 0 || unwritten == 0) {
        return Bitmap::new();
    }
    let (mut element, mut whole) = (1, 1);
    shadow.each_write(|cell| {
        let instruction = code.sites.get(usize::from(cell.site())).map(|&pc| &code.instructions[pc as usize]);
        if let Some((Op::Store(access), values)) = instruction.map(|it| (&it.op, it.sources.len() - 1)) {
            let size = usize::from(access.size);
            (element, whole) = (element.max(size), whole.max(size * values));
        }
    });
    // What a store carries along is padding only within one value, since the rest of a vector may be of an array.
    let pad = |((set, unwritten), written): ((u32, u32), &u32)| {
        (filled(set, element) | filled(set, whole) & !written) & unwritten
    };
    sectors().zip(written).map(pad).collect()
}

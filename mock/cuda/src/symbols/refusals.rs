//! One function for each symbol that is not modelled, so that it can say which was called.

use std::ffi::c_void;

use drygpu_abi::cuda::CUresult;

const SIDE: usize = 28;
#[cfg(test)]
pub(super) const CAPACITY: usize = SIDE * SIDE;

/// It reads no argument, so it suits any signature.
extern "C" fn refuse<const ROW: usize, const COLUMN: usize>() -> CUresult {
    refuse_symbol(ROW * SIDE + COLUMN)
}

#[inline(never)]
fn refuse_symbol(index: usize) -> CUresult {
    crate::not_modelled(super::SYMBOLS[index].0)
}

macro_rules! square {
    ($($side:literal)*) => { square!(@rows [$($side)*] $($side)*) };
    (@rows $columns:tt $($row:literal)*) => { [$(square!(@row $row $columns)),*] };
    (@row $row:literal [$($column:literal)*]) => { [$(refuse::<$row, $column>),*] };
}

static REFUSALS: [[extern "C" fn() -> CUresult; SIDE]; SIDE] =
    square!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27);

/// The function that refuses the symbol at `index` of the table.
pub(super) fn refusal(index: usize) -> *const c_void {
    REFUSALS[index / SIDE][index % SIDE] as _
}

//! One function for each entry point that is not modelled, so that it can say which was called.

/// A slice of C functions, of which number `i` gives `refuse(i)`. The numbers after the semicolon
/// count from 0, and the slice has the square of their count. The functions read no argument, so they suit any signature.
#[doc(hidden)]
#[macro_export]
macro_rules! refusals {
    ($refuse:expr; $($side:literal)*) => {{
        const SIDE: usize = [$($side),*].len();
        #[inline(never)]
        fn refuse_at(index: usize) -> u32 {
            const REFUSE: fn(usize) -> u32 = $refuse;
            REFUSE(index)
        }
        extern "C" fn refuse<const ROW: usize, const COLUMN: usize>() -> u32 {
            refuse_at(ROW * SIDE + COLUMN)
        }
        static SQUARE: [[extern "C" fn() -> u32; SIDE]; SIDE] = $crate::refusal_square!(@rows refuse [$($side)*] $($side)*);
        SQUARE.as_flattened()
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! refusal_square {
    (@rows $function:ident $columns:tt $($row:literal)*) => { [$($crate::refusal_square!($function $row $columns)),*] };
    ($function:ident $row:literal [$($column:literal)*]) => { [$($function::<$row, $column>),*] };
}

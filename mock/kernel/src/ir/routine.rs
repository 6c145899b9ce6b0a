//! Turns a function of one lane's values into one of a warp's registers.
//!
//! A routine must give an answer for any bits at all, and never panic: it also runs on lanes that are switched off.

use std::sync::Arc;
use std::{mem, ptr};

use super::{LANES, Simd, Vectors, Width, each_lane, for_each_vectors, inlined, lanes};

/// The most sources of a [`Routine::vector`] or a [`Routine::scalar`].
pub(crate) const MAX_SOURCES: usize = 4;

/// One value for each lane, extended with zeros from its register's width.
pub type Row = [u64; LANES];

/// A type that a lane of a register can hold.
pub trait Value: Copy + 'static {
    /// The register that it needs.
    const WIDTH: Width;
    /// Whether a wider register gets copies of its sign.
    const SIGNED: bool = false;

    /// From the low bits.
    fn from_bits(bits: u64) -> Self;

    /// Its bits, extended as [`SIGNED`](Self::SIGNED) says.
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($type:ty: $width:ident, $signed:literal, $from:expr, $to:expr;)*) => {$(
        impl Value for $type {
            const WIDTH: Width = Width::$width;
            const SIGNED: bool = $signed;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits as _)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                $to(self) as u64
            }
        }
    )*};
}

use std::convert::identity;

values! {
    bool: Flag, false, |bits: u64| bits & 1 != 0, identity;
    u8: Word, false, identity::<u8>, identity;
    u16: Word, false, identity::<u16>, identity;
    u32: Word, false, identity::<u32>, identity;
    u64: Wide, false, identity::<u64>, identity;
    i8: Word, true, identity::<i8>, identity;
    i16: Word, true, identity::<i16>, identity;
    i32: Word, true, identity::<i32>, identity;
    i64: Wide, true, identity::<i64>, identity;
    f32: Word, false, f32::from_bits, f32::to_bits;
    f64: Wide, false, f64::from_bits, f64::to_bits;
}

/// A function of one to four [`Value`]s, whose types are `A`, that gives one.
pub trait Scalar<A>: Send + Sync + 'static {
    /// The register that each source needs.
    const SOURCES: &'static [Width];
    /// What it gives.
    type Result: Value;

    /// Calls it on the bits of each source.
    fn call(&self, sources: [u64; MAX_SOURCES]) -> Self::Result;
}

macro_rules! scalars {
    ($($($source:ident $index:literal),*;)*) => {$(
        impl<F: Fn($($source),*) -> R + Send + Sync + 'static, R: Value, $($source: Value),*> Scalar<($($source,)*)> for F {
            const SOURCES: &'static [Width] = &[$($source::WIDTH),*];
            type Result = R;

            #[inline(always)]
            fn call(&self, sources: [u64; MAX_SOURCES]) -> R {
                self($($source::from_bits(sources[$index])),*)
            }
        }
    )*};
}

scalars! { A 0; A 0, B 1; A 0, B 1, C 2; A 0, B 1, C 2, D 3; }

/// The operands of a [`Routine::warp`].
pub struct Lanes<'a> {
    /// The lanes that run it. Only their results are kept.
    pub active: u32,
    /// The instruction's sources.
    pub sources: &'a [Row],
    /// The instruction's results, which start as zeros.
    pub results: &'a mut [Row],
    pub(crate) vectors: Vectors,
    pub(crate) garbage: u64,
    pub(crate) used_garbage: bool,
}

impl Lanes<'_> {
    /// Runs `work`, which should be `#[inline(always)]`, as code for the launch's vector instructions.
    #[inline(always)]
    pub fn with_vectors(&mut self, work: impl FnOnce(&mut Self)) {
        for_each_vectors!([T, F: FnOnce(T)] (work: F, argument: T) -> (), _simd => work(argument));
        // SAFETY: a launch lowers its `vectors` to what the processor has.
        unsafe {
            match self.vectors {
                Vectors::Portable => portable(work, self),
                Vectors::Avx2 => avx2(work, self),
                Vectors::Avx512 => avx512(work, self),
            }
        }
    }

    /// A value that nothing defines, such as that of a lane outside a shuffle's mask. It is a finding if it matters later.
    pub fn garbage(&mut self) -> u64 {
        self.used_garbage = true;
        self.garbage
    }
}

/// Takes the registers, the offsets there of the result and the sources, and the lanes to set.
pub(crate) type VectorFn = unsafe fn(*mut u8, &[u32; 1 + MAX_SOURCES], u32);

pub(crate) type ScalarFn = dyn Fn([u64; MAX_SOURCES]) -> u64 + Send + Sync;

/// A scalar routine's result for the lanes that are `active`. It is called once if they all have the same operands.
#[inline(always)]
pub(crate) fn lane_by_lane<const S: usize>(simd: Simd<S>, function: &ScalarFn, sources: &[Row], active: u32) -> Row {
    let (first, mut others, mut operands) = (active.trailing_zeros() as usize % LANES, 0, [0; MAX_SOURCES]);
    for (operand, row) in operands.iter_mut().zip(sources) {
        *operand = row[first];
        others |= simd.lanes_where_wide(
            #[inline(always)]
            |lane| row[lane] != row[first],
        );
    }
    let mut results = [function(operands); LANES];
    for lane in lanes(others & active) {
        operands.iter_mut().zip(sources).for_each(|(operand, row)| *operand = row[lane]);
        results[lane] = function(operands);
    }
    results
}

#[derive(Clone)]
pub(crate) enum Body {
    Vector { code: [VectorFn; 3], sources: &'static [Width], result: Width, signed: bool },
    Scalar(Arc<ScalarFn>),
    Warp(Arc<dyn Fn(&mut Lanes<'_>) + Send + Sync>),
}

/// What the interpreter may know of a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing.
    Other,
    /// Its result is all the bits of its one source, whose width it has.
    Move,
    /// It compares its first two sources, so its results are unwritten if any bit of those is.
    Compare,
    /// If one of these sources, as bits, is an address, its result is one in the same allocation.
    Carries(u8),
    /// Its result is one of its first two sources.
    Select,
    /// It is [`shuffle`](crate::ops::collective::shuffle).
    Shuffle,
    /// It is [`active_lanes`](crate::ops::collective::active_lanes).
    ActiveLanes,
}

/// The integer arithmetic from which addresses are made. A narrower source is extended as the flag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linear {
    Sum,
    ShiftLeft,
    Extension(bool),
    Product(bool),
    /// A product of two sources, plus the third.
    ProductSum(bool),
}

/// An operation on registers alone.
#[derive(Clone)]
pub struct Routine {
    pub(crate) body: Body,
    pub(crate) role: Role,
    pub(crate) linear: Option<Linear>,
}

impl Routine {
    /// For a common operation, which captures nothing. It becomes vector loops, at a cost in build time.
    pub fn vector<A, F: Scalar<A> + Copy>(_: F) -> Self {
        const { assert!(mem::size_of::<F>() == 0, "a vector routine captures nothing") };
        const {
            let is_logic = matches!(F::SOURCES, [Width::Flag, ..]) && matches!(F::Result::WIDTH, Width::Flag);
            assert!(
                !is_logic || !matches!(F::SOURCES, [.., Width::Word | Width::Wide]),
                "a flag comes after the numbers"
            );
        }
        let code: [VectorFn; 3] = [portable::<A, F>, avx2::<A, F>, avx512::<A, F>];
        let body = Body::Vector { code, sources: F::SOURCES, result: F::Result::WIDTH, signed: F::Result::SIGNED };
        Self { body, role: Role::Other, linear: None }
    }

    /// For any other operation of one lane. It may capture its modes.
    pub fn scalar<A, F: Scalar<A>>(function: F) -> Self {
        Self {
            body: Body::Scalar(Arc::new(move |sources| function.call(sources).bits())),
            role: Role::Other,
            linear: None,
        }
    }

    /// For an operation across lanes, or with many operands. The front end must give it as many as it uses.
    pub fn warp(function: impl Fn(&mut Lanes<'_>) + Send + Sync + 'static) -> Self {
        Self { body: Body::Warp(Arc::new(function)), role: Role::Other, linear: None }
    }

    /// Copies a register.
    pub fn copy(width: Width) -> Self {
        match width {
            Width::Flag => Self::vector(identity::<bool>),
            Width::Word => Self::vector(identity::<u32>),
            Width::Wide => Self::vector(identity::<u64>),
        }
        .with_role(Role::Move)
    }

    /// The same, with a role.
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) fn that_is(self, linear: Linear) -> Self {
        Self { linear: Some(linear), ..self }
    }
}

for_each_vectors!([A, F: Scalar<A> + Copy] (registers: *mut u8, slots: &[u32; 1 + MAX_SOURCES], mask: u32) -> (), simd => {
    // SAFETY: the caller gives the offsets of registers that have the routine's widths.
    unsafe { each::<A, F, _>(simd, registers, slots, mask) }
});

/// # Safety
///
/// `slots` are the offsets in `registers` of the result and the sources, each aligned and of the width that `F` wants.
#[inline(always)]
unsafe fn each<A, F: Scalar<A> + Copy, const S: usize>(
    simd: Simd<S>,
    registers: *mut u8,
    slots: &[u32; 1 + MAX_SOURCES],
    mask: u32,
) {
    // SAFETY: `F` has no bytes and is `Copy`, and `vector` was given a value of it. The caller vouches for the registers.
    unsafe {
        let (function, result): (F, _) = (ptr::dangling::<F>().read(), registers.add(slots[0] as usize));
        let is_wide = const { matches!(F::SOURCES, [Width::Wide, ..]) };
        macro_rules! source {
            ($index:literal) => {{
                let register = registers.add(slots[1 + $index] as usize);
                match const { if $index < F::SOURCES.len() { Some(F::SOURCES[$index]) } else { None } } {
                    None => [0; LANES],
                    Some(Width::Flag) if is_wide => simd.spread_wide(*register.cast()),
                    Some(Width::Flag) => {
                        let words = simd.spread(*register.cast());
                        each_lane(
                            #[inline(always)]
                            |lane| words[lane].into(),
                        )
                    }
                    Some(Width::Word) => each_lane(
                        #[inline(always)]
                        |lane| (*register.cast::<u32>().add(lane)).into(),
                    ),
                    Some(Width::Wide) => *register.cast::<Row>(),
                }
            }};
        }
        let (a, b, c, d) = (source!(0), source!(1), source!(2), source!(3));
        let value = inlined(
            #[inline(always)]
            |lane: usize| function.call([a[lane], b[lane], c[lane], d[lane]]).bits(),
        );
        let flags = match const { F::Result::WIDTH } {
            Width::Word => {
                return simd.blend(
                    &mut *result.cast(),
                    &each_lane(
                        #[inline(always)]
                        |lane| value(lane) as u32,
                    ),
                    mask,
                );
            }
            Width::Wide => return simd.blend_wide(&mut *result.cast(), &each_lane(value), mask),
            // A function of flags alone is worked out for all lanes at once, from its truth table.
            Width::Flag if const { matches!(F::SOURCES, [Width::Flag, ..]) } => {
                let mut flags = 0;
                for row in 0..1u64 << F::SOURCES.len() {
                    let mut lanes =
                        (function.call([row & 1, row >> 1 & 1, row >> 2 & 1, row >> 3]).bits() as u32).wrapping_neg();
                    for index in 0..F::SOURCES.len() {
                        lanes &= *registers.add(slots[1 + index] as usize).cast::<u32>()
                            ^ (row as u32 >> index & 1).wrapping_sub(1);
                    }
                    flags |= lanes;
                }
                flags
            }
            Width::Flag if is_wide => simd.lanes_where_wide(
                #[inline(always)]
                |lane| value(lane) != 0,
            ),
            Width::Flag => simd.lanes_where(
                #[inline(always)]
                |lane| value(lane) != 0,
            ),
        };
        *result.cast::<u32>() = *result.cast::<u32>() & !mask | flags & mask;
    }
}

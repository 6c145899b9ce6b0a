//! What the loop needs of an instruction to take a short way through it.

use super::rewrite::{Rewritten, Source};
use crate::ir::{Body, Linear, MAX_SOURCES, Op, Role, Routine, Space, VectorFn, Width};

/// The instructions that have a short way. Each access is a plain one of a word.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(in crate::run) enum Kind {
    Vector,
    Scalar,
    Branch(u32),
    LoadGlobal,
    LoadShared,
    StoreGlobal,
    StoreShared,
    AddShared,
    Shuffle,
    ActiveLanes,
    /// One that all threads wait at.
    Barrier,
    Exit,
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::run) enum Index {
    #[default]
    Unsigned,
    Signed,
    Wide,
}

/// The access of a word at `base + (index << shift) + offset`. Its registers are given by their offsets.
#[derive(Clone, Copy, Default)]
pub(in crate::run) struct WordAccess {
    /// The instruction. The one before makes its address, unless the index is all of that.
    pub pc: u32,
    pub value: u32,
    pub index: u32,
    /// A wide register that is the same in every lane.
    pub base: u32,
    pub offset: i32,
    pub shift: u8,
    pub form: Index,
    /// Whether it is to shared memory and cannot race.
    pub is_quiet: bool,
}

/// They lie side by side, one for each instruction.
pub(in crate::run) struct Step {
    pub kind: Kind,
    /// The offset of the flags that choose its lanes, and the bits in them to invert.
    pub guard: u32,
    pub invert: u32,
    /// The code of a routine that is a vector loop.
    pub vector: Option<[VectorFn; 3]>,
    /// The result and the sources of such a routine, or of a shuffle.
    pub slots: [u32; 1 + MAX_SOURCES],
    pub access: WordAccess,
}

/// The space, the kind, the value and the offset of an access that has a short way.
pub(super) fn word_access(it: &Rewritten, registers: &[Width]) -> Option<(Space, Kind, Source, i32)> {
    let (access, [global, shared], value) = match (&it.op, &it.results[..], &it.sources[..]) {
        (Op::Load(it, _), &[value], _) if !it.strong => (it, [Some(Kind::LoadGlobal), Some(Kind::LoadShared)], value),
        (Op::Store(it), _, &[_, value]) if !it.strong => {
            (it, [Some(Kind::StoreGlobal), Some(Kind::StoreShared)], value)
        }
        (Op::Atomic(it, update), [], &[_, value]) if update.adds => (it, [None, Some(Kind::AddShared)], value),
        _ => return None,
    };
    let kind = match (access.space, it.sources[0].width(registers)) {
        (Space::Global | Space::Generic, Width::Wide) => global?,
        (Space::Shared, Width::Word | Width::Wide) => shared?,
        _ => return None,
    };
    // A value that is fixed can be had at any width.
    let value = if let Source::Fixed(fixed, Width::Wide) = value { Source::Fixed(fixed, Width::Word) } else { value };
    let is_word = access.size == 4 && value.width(registers) == Width::Word && access.align.is_none_or(|it| it <= 4);
    is_word.then_some((access.space, kind, value, access.offset.try_into().ok()?))
}

/// Whether it is a barrier at which all threads wait, at that very instruction.
pub(super) fn is_for_all(it: &Rewritten) -> bool {
    matches!(it.op, Op::Barrier { waits: true, aligned: true })
        && it.sources[..2].iter().all(|it| it.constant() == Some(0))
}

impl Step {
    /// For the instruction `all[at]`, whose index in the whole code is `start + at`. `offset` gives that of a register.
    pub(super) fn new(
        (all, at): (&[Rewritten], usize),
        start: u32,
        registers: &[Width],
        mut offset: impl FnMut(Source) -> u32,
    ) -> Self {
        let it = &all[at];
        let (guard, wanted) = it.guard.unwrap_or((Source::of_constant(1, Width::Flag), true));
        let operands = || it.results.iter().chain(&it.sources).map(|it| it.width(registers));
        let (kind, vector) = match it.op {
            Op::Compute(Routine { body: Body::Vector { code, sources, result, .. }, .. }) => {
                // The routine trusts this.
                assert!(it.results.len() == 1 && operands().eq([result].into_iter().chain(sources.iter().copied())));
                (Kind::Vector, Some(code))
            }
            Op::Compute(Routine { body: Body::Scalar(_), .. }) if it.sources.len() <= MAX_SOURCES => {
                (Kind::Scalar, None)
            }
            Op::Collective(_, Some(Routine { role: Role::Shuffle, .. })) if operands().eq([Width::Word; 4]) => {
                (Kind::Shuffle, None)
            }
            Op::Compute(Routine { role: Role::ActiveLanes, .. }) if operands().eq([Width::Word]) => {
                (Kind::ActiveLanes, None)
            }
            Op::Branch(target) => (Kind::Branch(start + target), None),
            Op::Barrier { .. } if is_for_all(it) => (Kind::Barrier, None),
            Op::Exit => (Kind::Exit, None),
            _ => (Kind::Other, None),
        };
        let mut slots = [0; _];
        // A source that it lacks is any that it has.
        slots.iter_mut().zip(it.results.iter().chain(it.sources.iter().cycle())).for_each(|(to, &it)| *to = offset(it));
        let invert = if wanted { 0 } else { u32::MAX };
        let mut step = Self { kind, guard: offset(guard), invert, vector, slots, access: WordAccess::default() };

        let user = at + usize::from(it.is_address);
        let was_tried = at > 0 && all[at - 1].is_address;
        if let Some((_, kind, value, added)) = word_access(&all[user], registers).filter(|_| !was_tried) {
            let (scale, base, signed) = match (&it.op, &it.sources[..]) {
                (Op::Compute(it), &[_, scale, base]) => {
                    (scale.constant(), base, it.linear == Some(Linear::ProductSum(true)))
                }
                _ => (None, Source::of_constant(0, Width::Wide), false),
            };
            let form = match it.sources[0].width(registers) {
                Width::Wide => Index::Wide,
                _ if signed => Index::Signed,
                _ => Index::Unsigned,
            };
            let [value, index, base] = [value, it.sources[0], base].map(offset);
            let (pc, shift) = (start + user as u32, scale.map_or(0, u64::ilog2) as u8);
            (step.kind, step.access) =
                (kind, WordAccess { pc, value, index, base, offset: added, shift, form, is_quiet: false });
        }
        step
    }
}

//! Makes a function shorter to run. Each instruction costs about as much as any other, so fewer is faster.
//!
//! A copy gives way to its source, a product joins the sum that takes it, and what is the same in every block moves to
//! the prologue. The address of a word becomes an index times a size plus a base, which an access can check as it is.

use rustc_hash::FxHashMap;

use super::prune::{prune, reads};
use super::rewrite::{Fixed, Prepared, Rewritten, Source, resize, retarget};
use super::shape::Shape;
use super::step::word_access;
use crate::ir::{Body, Linear, Op, Operand, Register, Role, Routine, Space, Special, Width};
use crate::ops::Int;
use crate::ops::integer::{self, Binary};

/// Each value of the prologue keeps a register for good, and a block's registers should fit the processor's cache.
const MAX_PROLOGUE: usize = 160;
const MAX_SCALE: u64 = 1 << 16;
const WIDE: Int = Int { bits: 64, signed: false };

/// How much a value can differ, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    Never,
    /// Only with the thread's place in its block.
    ByThread,
    /// It is set once in each call of the function.
    ByCall,
    Freely,
}

/// An index, whether it has a sign, and what it is multiplied by.
type Scaled = (Source, bool, u64);

struct Simplifier {
    registers: Vec<Width>,
    varies: Vec<Varies>,
    writes: Vec<u32>,
    /// Where in the prologue or the body each register was last set, and where in the body the current basic block starts.
    latest: Vec<Option<usize>>,
    block: usize,
    prologue: Vec<Rewritten>,
    /// How many more instructions that may have.
    room: usize,
    body: Vec<Rewritten>,
    /// What the prologue has made for addresses, by its sources.
    made: FxHashMap<Vec<Source>, Source>,
}

fn routine(instruction: &Rewritten) -> Option<&Routine> {
    if let Op::Compute(it @ Routine { body: Body::Vector { .. }, .. }) = &instruction.op { Some(it) } else { None }
}

impl Simplifier {
    fn varies(&self, source: Source) -> Varies {
        match source {
            Source::Register(register) => self.varies[register.0 as usize],
            Source::Fixed(Fixed::Operand(Operand::Special(special)), _) => match special {
                Special::Thread(_) | Special::Lane | Special::Warp => Varies::ByThread,
                Special::Block(_) | Special::Multiprocessor => Varies::ByCall,
                _ => Varies::Never,
            },
            Source::Fixed(..) => Varies::Never,
            Source::Passed(_) => Varies::Freely,
        }
    }

    /// Whether the prologue can have a value.
    fn is_early(&self, source: Source) -> bool {
        self.varies(source) <= Varies::ByThread
    }

    /// The routine and the sources that made a value, if they would give the same here.
    fn definition(&self, source: Source) -> Option<(&Routine, &[Source])> {
        let register = source.register()?;
        let (at, is_only) = (self.latest[register]?, self.writes[register] == 1);
        let it = if self.is_early(source) { &self.prologue[at] } else { &self.body[at] };
        let is_near = at >= self.block;
        let is_unchanged = |&source: &Source| match source.register() {
            _ if self.is_early(source) => true,
            Some(read) => self.latest[read] < Some(at) && (is_near || self.varies[read] != Varies::Freely),
            None => !matches!(source, Source::Passed(_)),
        };
        let holds = it.guard.is_none() && (is_near || is_only) && it.sources.iter().all(is_unchanged);
        Some((routine(it).filter(|_| holds)?, &it.sources))
    }

    fn linear(&self, source: Source) -> Option<(Linear, &[Source])> {
        self.definition(source).and_then(|(routine, sources)| Some((routine.linear?, sources)))
    }

    fn original(&self, source: Source) -> Source {
        self.definition(source).filter(|it| it.0.role == Role::Move).map_or(source, |it| it.1[0])
    }

    /// Puts an instruction in the prologue if it can be there, and else in the body.
    fn push(&mut self, it: Rewritten, is_in_loop: bool) {
        let varies = it.inputs().map(|source| self.varies(source)).max().unwrap_or(Varies::Never);
        let is_plain = routine(&it).is_some() && it.guard.is_none() && !it.is_address;
        let is_movable = is_plain && varies <= Varies::ByThread && self.room > 0;
        for result in it.results.iter().filter_map(|it| it.register()) {
            if self.writes[result] == 1 && is_movable {
                (self.varies[result], self.latest[result], self.room) =
                    (varies, Some(self.prologue.len()), self.room - 1);
                return self.prologue.push(it);
            } else if self.writes[result] == 1 && !is_in_loop {
                self.varies[result] = Varies::ByCall;
            }
            self.latest[result] = Some(self.body.len());
        }
        self.body.push(it);
    }

    /// An instruction with a new result, for one that is `like` it.
    fn make(&mut self, routine: Routine, width: Width, sources: Vec<Source>, like: &Rewritten) -> Rewritten {
        self.registers.push(width);
        self.varies.push(Varies::Freely);
        self.writes.push(1);
        self.latest.push(None);
        let results = vec![Source::Register(Register(self.registers.len() as u32 - 1))];
        Rewritten {
            op: Op::Compute(routine),
            results,
            sources,
            guard: None,
            location: like.location,
            is_address: false,
        }
    }

    /// The same in the prologue, if that has room.
    fn once(&mut self, routine: Routine, width: Width, sources: Vec<Source>, like: &Rewritten) -> Option<Source> {
        if self.room > 0 && !self.made.contains_key(&sources) {
            let it = self.make(routine, width, sources.clone(), like);
            self.made.insert(sources.clone(), it.results[0]);
            self.push(it, false);
        }
        self.made.get(&sources).copied()
    }

    /// Makes one instruction of a sum and a product that only it reads.
    fn join_product(&self, it: &mut Rewritten, reads: &[u32]) -> Option<()> {
        routine(it).filter(|it| it.linear == Some(Linear::Sum))?;
        let (signed, factors, term) = [[0, 1], [1, 0]].into_iter().find_map(|[own, other]| {
            let (Linear::Product(signed), &[a, b]) = self.linear(it.sources[own])? else { return None };
            (!self.is_early(it.sources[own]) && reads[it.sources[own].register()?] == 1).then_some((
                signed,
                [a, b],
                it.sources[other],
            ))
        })?;
        it.op = Op::Compute(self.product_sum(factors[0], signed, term));
        it.sources = vec![factors[0], factors[1], term];
        Some(())
    }

    fn product_sum(&self, factor: Source, signed: bool, term: Source) -> Routine {
        match [factor, term].map(|it| it.width(&self.registers)) {
            [Width::Wide, _] => integer::multiply_add(Binary::Multiply, WIDE),
            [_, Width::Wide] => integer::multiply_add(Binary::MultiplyWide, Int { bits: 32, signed }),
            _ => integer::multiply_add(Binary::Multiply, Int { bits: 32, signed }),
        }
    }

    /// Takes a wide value apart into an index, and `terms` that are the same everywhere.
    fn split(&self, value: Source, terms: &mut Vec<Source>) -> Scaled {
        let is_fixed = |it: Source| self.varies(it) == Varies::Never;
        let scale = |it: Source| it.constant().filter(|it| it.is_power_of_two() && *it <= MAX_SCALE);
        let (index, signed, scale) = match self.linear(value) {
            Some((Linear::Sum, &[a, b])) if (is_fixed(a) || is_fixed(b)) && terms.len() < 4 => {
                terms.push(if is_fixed(a) { a } else { b });
                return self.split(if is_fixed(a) { b } else { a }, terms);
            }
            Some((Linear::ProductSum(signed), &[a, b, c])) if let Some(scale) = scale(b).filter(|_| is_fixed(c)) => {
                terms.push(c);
                (a, signed, scale)
            }
            Some((Linear::Product(signed), &[a, b])) if let Some(scale) = scale(b) => (a, signed, scale),
            Some((Linear::ShiftLeft, &[a, b])) if let Some(count @ 0..=16) = b.constant() => (a, false, 1 << count),
            _ => (value, false, 1),
        };
        match self.linear(index) {
            Some((Linear::Extension(signed), &[word])) => (word, signed, scale),
            _ => (index, signed, scale),
        }
    }

    /// Moves a small constant from an access's address to its offset.
    fn join_offset(&self, it: &mut Rewritten) -> Option<()> {
        let (Op::Load(access, _) | Op::Store(access) | Op::Atomic(access, _)) = &mut it.op else { return None };
        let (Linear::Sum, &[address, added @ Source::Fixed(_, Width::Wide)]) = self.linear(it.sources[0])? else {
            return None;
        };
        access.offset = access.offset.wrapping_add(i32::try_from(added.constant()? as i64).ok()?.into());
        it.sources[0] = address;
        Some(())
    }

    /// Gives the access of a word an address that is quick to check.
    fn address(&mut self, it: &mut Rewritten) -> Option<()> {
        let (space, ..) =
            word_access(it, &self.registers).filter(|_| it.sources[0].width(&self.registers) == Width::Wide)?;
        if space == Space::Shared && self.is_early(it.sources[0]) {
            it.sources[0] = self.once(resize(Width::Wide, Width::Word, false), Width::Word, vec![it.sources[0]], it)?;
            return Some(());
        }
        let mut terms = Vec::new();
        let (index, signed, scale) = self.split(it.sources[0], &mut terms);
        let mut base = terms.pop()?;
        for term in terms {
            base = self.once(integer::binary(Binary::Add, WIDE), Width::Wide, vec![base, term], it)?;
        }
        let sources = vec![index, Source::of_constant(scale, index.width(&self.registers)), base];
        // What is not scaled may itself be the pointer.
        let role = Role::Carries(0b100 | u8::from(scale == 1));
        let address = self.make(self.product_sum(index, signed, base).with_role(role), Width::Wide, sources, it);
        it.sources[0] = address.results[0];
        self.push(Rewritten { is_address: true, guard: it.guard, ..address }, true);
        Some(())
    }
}

/// Only a kernel's body has a prologue.
pub(super) fn simplify(function: &mut Prepared, is_kernel: bool) {
    prune(function);
    let (count, shape, reads) = (function.registers.len(), Shape::of(&function.instructions), reads(function));
    let mut writes = vec![0; count];
    function
        .instructions
        .iter()
        .flat_map(|it| &it.results)
        .filter_map(|it| it.register())
        .for_each(|it| writes[it] += 1);
    let mut this = Simplifier {
        registers: std::mem::take(&mut function.registers),
        varies: vec![Varies::Freely; count],
        writes,
        latest: vec![None; count],
        block: 0,
        prologue: Vec::new(),
        room: if is_kernel { MAX_PROLOGUE } else { 0 },
        body: Vec::new(),
        made: FxHashMap::default(),
    };
    let mut moved = Vec::new();
    for (at, mut it) in function.instructions.drain(..).enumerate() {
        if at > 0 && shape.blocks[at] != shape.blocks[at - 1] {
            this.block = this.body.len();
        }
        moved.push(this.body.len() as u32);
        let inputs = it.sources.iter_mut().chain(it.guard.as_mut().map(|guard| &mut guard.0));
        inputs.for_each(|source| *source = this.original(*source));
        this.join_product(&mut it, &reads);
        this.join_offset(&mut it);
        this.address(&mut it);
        this.push(it, shape.around(at).is_some());
    }
    moved.iter_mut().for_each(|at| *at += this.prologue.len() as u32);
    retarget(&mut this.body, &moved);
    (function.prologue, function.registers) = (this.prologue.len(), this.registers);
    function.instructions = this.prologue.into_iter().chain(this.body).collect();
    prune(function);
}

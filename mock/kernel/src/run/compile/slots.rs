//! Gives each register a slot. Compilers use a new register for every value, so those that are never live together
//! share one, and so do those of functions that cannot be running together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::components;
use super::rewrite::{Fixed, Prepared, Source};
use super::shape::Shape;
use crate::ir::{Op, Width};
use crate::run::registers::{Slot, size};

/// Widest first, which keeps each aligned. A slot only ever has one width, since lanes lie differently in each.
const WIDTHS: [Width; 3] = [Width::Wide, Width::Word, Width::Flag];

/// A number of slots of each width, by its discriminant.
type Counts = [u32; 3];

struct Frame {
    /// The number of each register's slot among the function's own of its width.
    numbers: Vec<(Width, u32)>,
    counts: Counts,
    first: Counts,
    /// The functions that may call it again before they return, by their index in the module.
    cycle: Vec<u32>,
}

pub(super) struct Slots {
    /// The functions, each after those that it calls unless they call it too.
    pub order: Vec<usize>,
    frames: Vec<Frame>,
    /// The offset of the first slot of each width.
    starts: [u64; 3],
    end: u64,
    others: FxHashMap<Source, Slot>,
    fixed: Vec<(Slot, Fixed)>,
}

impl Slots {
    pub(super) fn new(functions: &[Prepared]) -> Self {
        let places: FxHashMap<u32, usize> = functions.iter().enumerate().map(|(at, it)| (it.index, at)).collect();
        let callees =
            |at: usize| functions[at].callees.iter().filter_map(|index| places.get(index).copied()).collect::<Vec<_>>();
        let mut frames: Vec<Frame> = functions.iter().map(number).collect();
        let (mut order, mut ends) = (Vec::new(), vec![[0; 3]; functions.len()]);
        let most = |a: Counts, b: Counts| std::array::from_fn(|width| a[width].max(b[width]));
        for component in components(0, callees) {
            let first =
                component.iter().flat_map(|&at| callees(at)).fold([0; 3], |first, callee| most(first, ends[callee]));
            let counts = component.iter().fold([0; 3], |counts, &at| most(counts, frames[at].counts));
            for &at in &component {
                ends[at] = std::array::from_fn(|width| first[width] + counts[width]);
                frames[at].first = first;
                frames[at].cycle =
                    callees(at).into_iter().filter(|it| component.contains(it)).map(|it| functions[it].index).collect();
            }
            order.extend(component.into_iter().rev());
        }
        let (mut starts, mut end) = ([0; 3], 0);
        for width in WIDTHS {
            starts[width as usize] = end;
            end += u64::from(ends[0][width as usize]) * u64::from(size(width));
        }
        Self { order, frames, starts, end, others: FxHashMap::default(), fixed: Vec::new() }
    }

    fn slot(&self, function: usize, width: Width, number: u32) -> Slot {
        let number = self.frames[function].first[width as usize] + number;
        Slot { offset: (self.starts[width as usize] + u64::from(number) * u64::from(size(width))) as u32, width }
    }

    pub(super) fn of(&mut self, function: usize, source: Source) -> Slot {
        let width = match source {
            Source::Register(register) => {
                let (width, number) = self.frames[function].numbers[register.0 as usize];
                return self.slot(function, width, number);
            }
            Source::Fixed(_, width) => width,
            Source::Passed(_) => Width::Wide,
        };
        *self.others.entry(source).or_insert_with(|| {
            let offset = self.end.next_multiple_of(size(width).min(64).into());
            self.end = offset + u64::from(size(width));
            let slot = Slot { offset: offset as u32, width };
            if let Source::Fixed(value, _) = source {
                self.fixed.push((slot, value));
            }
            slot
        })
    }

    /// The slots that an instruction of `function` must keep, because it is a call that may come back to it.
    pub(super) fn saved_by(&self, function: usize, op: &Op) -> Box<[Slot]> {
        let Frame { counts, cycle, .. } = &self.frames[function];
        let may_return = match op {
            Op::Call(callee) => cycle.contains(callee),
            Op::CallThrough => !cycle.is_empty(),
            _ => false,
        };
        let all = WIDTHS.into_iter().flat_map(|width| (0..counts[width as usize]).map(move |number| (width, number)));
        if may_return {
            all.map(|(width, number)| self.slot(function, width, number)).collect()
        } else {
            Box::default()
        }
    }

    /// The bytes of all slots, and those that have a fixed value. Offsets mean nothing if the bytes pass `u32::MAX`.
    pub(super) fn finish(self) -> (u64, Vec<(Slot, Fixed)>) {
        (self.end, self.fixed)
    }
}

/// Numbers a function's slots by a linear scan.
fn number(function: &Prepared) -> Frame {
    let shape = Shape::of(&function.instructions);
    // The first and last use of each register, and whether the first sets all of it.
    let mut uses: Vec<Option<(usize, usize, bool)>> = vec![None; function.registers.len()];
    for (at, instruction) in function.instructions.iter().enumerate() {
        let read = instruction.inputs().map(|it| (it, false));
        for (source, sets) in read.chain(instruction.results.iter().map(|&it| (it, instruction.guard.is_none()))) {
            if let Source::Register(register) = source {
                uses[register.0 as usize].get_or_insert((at, at, sets)).1 = at;
            }
        }
    }
    let mut lives: Vec<(usize, usize, usize)> = Vec::new();
    for (register, (first, last, is_set)) in uses.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?))) {
        // Any other value may be carried round a loop.
        let is_local = is_set && shape.blocks[first] == shape.blocks[last];
        let [start, end] = [first, last].map(|at| shape.around(at).filter(|_| !is_local));
        let is_kept = (first + 1..=last).contains(&function.prologue);
        lives.push((
            start.map_or(first, |it| it.0),
            if is_kept { usize::MAX } else { end.map_or(last, |it| it.1) },
            register,
        ));
    }
    lives.sort_unstable();

    let mut numbers: Vec<_> = function.registers.iter().map(|&width| (width, 0)).collect();
    let (mut counts, mut free): (Counts, [Vec<u32>; 3]) = Default::default();
    let mut live = BinaryHeap::<Reverse<(usize, usize)>>::new();
    for (start, end, register) in lives {
        while let Some(&Reverse((_, ended))) = live.peek().filter(|Reverse((last, _))| *last < start) {
            free[numbers[ended].0 as usize].push(numbers[ended].1);
            live.pop();
        }
        let width = numbers[register].0 as usize;
        numbers[register].1 = free[width].pop().unwrap_or_else(|| {
            counts[width] += 1;
            counts[width] - 1
        });
        live.push(Reverse((end, register)));
    }
    Frame { numbers, counts, first: [0; 3], cycle: Vec::new() }
}

//! What blocks that run ahead of their turn do to global memory. It is checked and takes effect when their turn comes.
//!
//! Such a block writes nothing. Where it could differ from a block that runs in its turn, it gives up, and is run again then.

use super::access::{Area, Together};
use super::reads::Reads;
use super::words::ROW;
use crate::ir::{Access, Fault, LANES, Op, PORTABLE, Simd, Space, Vectors, Words, each_lane, for_each_vectors, lanes};
use crate::run::compile::Instruction;
use crate::run::race::{Moment, Use};
use crate::run::state::{BlockState, Core, LaunchState};
use crate::run::warp::Warp;
use crate::run::{Code, Config, Host};

/// Blocks give up when their operands come to more words than this.
const MAX_WORDS: usize = 4 << 20;

enum What {
    /// A block starts, and this was its age when it ended.
    Block(u32),
    /// A plain read: an index into `reads`.
    Read(u32),
    /// A store of a row of `words` at an address.
    Row(u64),
    /// Any other write, whose sources are in `words`.
    Write,
}

struct Entry {
    pc: u32,
    warp: u32,
    mask: u32,
    moment: Moment,
    what: What,
}

/// The accesses of some blocks that follow each other.
#[derive(Default)]
pub(in crate::run) struct Deferred {
    entries: Vec<Entry>,
    words: Vec<u32>,
    /// Of memory that the launch may write. The area of each means nothing.
    reads: Vec<(Together, u32)>,
    /// Of the other memory, by the window's address.
    unwatched: Vec<(u64, Reads)>,
    /// Where the latest block's entry is.
    block: usize,
    /// The instructions that they ran.
    pub executed: u64,
}

impl Deferred {
    /// An empty one that has the room of this.
    pub(in crate::run) fn emptied(mut self) -> Self {
        self.entries.clear();
        self.words.clear();
        self.reads.clear();
        self
    }

    pub(in crate::run) fn start_block(&mut self) {
        self.block = self.entries.len();
        self.entries.push(Entry { pc: 0, warp: 0, mask: 0, moment: [0; _], what: What::Block(0) });
    }

    pub(in crate::run) fn end_block(&mut self, age: u32) {
        self.entries[self.block].what = What::Block(age);
    }

    /// Takes it from the state in which the blocks have run.
    pub(in crate::run) fn take(ahead: &mut LaunchState) -> Option<Self> {
        Some(Self {
            unwatched: ahead.global.take_reads(),
            executed: std::mem::take(&mut ahead.executed),
            ..ahead.deferred.take()?
        })
    }

    /// Whether the blocks have read what they would in their turn, which has come.
    pub(in crate::run) fn holds(&self, launch: &mut LaunchState, host: &mut dyn Host) -> bool {
        let mut is_unchanged = |address, ranges: &mut dyn Iterator<Item = (usize, usize)>| {
            let Ok(window) = launch.global.find(host, 0, address) else { return false };
            let shadow = &launch.global.region(window).tracking.shadow;
            ranges.map(|(offset, size)| shadow.has_write(offset, size)).all(|has_write| !has_write)
        };
        self.reads.iter().all(|(at, mask)| is_unchanged(at.origin, &mut at.ranges(*mask)))
            && self
                .unwatched
                .iter()
                .all(|&(address, _)| is_unchanged(address, &mut [(0, crate::run::CHUNK)].into_iter()))
    }

    /// Makes the accesses, as those of the blocks from number `first` on. `block` and `warps` have never run.
    pub(in crate::run) fn apply(&mut self, first: u64, stage: Stage<'_>) {
        for_each_vectors!([] (this: &mut Deferred, first: u64, stage: Stage<'_>) -> (), simd => this.apply_with(simd, first, stage));
        // SAFETY: a launch lowers its `vectors` to what the processor has.
        unsafe {
            match stage.config.vectors {
                Vectors::Portable => portable(self, first, stage),
                Vectors::Avx2 => avx2(self, first, stage),
                Vectors::Avx512 => avx512(self, first, stage),
            }
        }
    }

    #[inline(always)]
    fn apply_with<const S: usize>(&mut self, simd: Simd<S>, mut next: u64, stage: Stage<'_>) {
        const OPEN: &str = "the block has opened it";
        let Stage { code, config, host, launch, block, warps } = stage;
        let (mut words, mut last_age) = (&self.words[..], None);
        for &Entry { pc, warp, mask, moment, ref what } in &self.entries {
            if let What::Block(age) = *what {
                last_age.replace(age).inspect(|&age| block.order.set_age(&mut launch.timeline, age));
                block.order.start(next, &mut launch.timeline);
                (block.index, next) = (next, next + 1);
                continue;
            }
            let mut core = Core { code, config, host, launch, block, warp: &mut warps[warp as usize], pc };
            core.set_moment(moment);
            let instruction = &code.instructions[pc as usize];
            match *what {
                What::Block(_) => {}
                What::Read(index) => {
                    let at = self.reads[index as usize].0;
                    let area = Area::Global(core.launch.global.find(core.host, pc, at.origin).expect(OPEN));
                    core.check_all(simd, &Together { area, ..at }, mask, Use::Read);
                }
                What::Row(address) => {
                    let row: &Words =
                        words.split_off(..LANES).and_then(<[_]>::first_chunk).expect("a row has its words");
                    let window = core.launch.global.find(core.host, pc, address).expect(OPEN);
                    let first = (address - core.launch.global[window].address) as u32;
                    if core.store_row(simd, window, first, row).is_none() {
                        core.store_row_apart(simd, instruction, address, row);
                    }
                }
                What::Write => {
                    for &slot in &instruction.sources {
                        let register = core.warp.registers.words_mut(slot);
                        register.copy_from_slice(words.split_off(..register.len()).expect("a write has its sources"));
                    }
                    core.execute(simd, instruction, mask);
                }
            }
        }
        last_age.inspect(|&age| block.order.set_age(&mut launch.timeline, age));
        for (address, reads) in self.unwatched.drain(..) {
            let window = launch.global.find(host, 0, address).expect(OPEN);
            launch.global.region(window).tracking.only_read.as_mut().expect("both have the same roots").join(reads);
        }
        launch.executed += self.executed;
    }
}

/// Where deferred accesses are made.
pub(in crate::run) struct Stage<'a> {
    pub code: &'a Code,
    pub config: &'a Config,
    pub host: &'a mut dyn Host,
    pub launch: &'a mut LaunchState,
    pub block: &'a mut BlockState,
    pub warps: &'a mut [Warp],
}

impl Core<'_> {
    /// Gives up running ahead.
    #[cold]
    pub(in crate::run) fn wait_for_turn(&mut self, lanes: u32) {
        self.fault(Fault::Unsupported, lanes);
    }

    #[inline(always)]
    fn defer(&mut self, mask: u32, what: What) -> Option<&mut Deferred> {
        let (moment, pc, warp) = (self.moment()?, self.pc, self.warp.index);
        let deferred =
            self.launch.deferred.as_mut().filter(|it| it.words.len() + LANES * it.reads.len() < MAX_WORDS)?;
        deferred.entries.push(Entry { pc, warp, mask, moment, what });
        Some(deferred)
    }

    /// The bytes of a deferred write count as unwritten, so a read of them gives up.
    #[inline(never)]
    pub(super) fn defer_read(&mut self, at: &Together, mask: u32) {
        let is_stale = self.may_be_unwritten(at) && {
            let region = self.region(at.area);
            lanes(mask).any(|lane| region.unwritten(at.offsets[lane] as usize, at.size) != 0)
        };
        let index = self.launch.deferred.as_ref().map_or(0, |it| it.reads.len() as u32);
        match self.defer(mask, What::Read(index)).filter(|_| !is_stale) {
            Some(deferred) => deferred.reads.push((*at, mask)),
            None => self.wait_for_turn(0),
        }
    }

    #[inline(always)]
    pub(super) fn defer_row(&mut self, window: u32, first: u32, words: &Words) -> Option<()> {
        let address = self.launch.global[window].address + u64::from(first);
        self.defer(u32::MAX, What::Row(address))?.words.extend_from_slice(words);
        self.launch.global.region(window).set_all_unwritten(first as usize, ROW);
        Some(())
    }

    /// Stores a row in the general way.
    #[inline(always)]
    fn store_row_apart<const S: usize>(&mut self, simd: Simd<S>, instruction: &Instruction, address: u64, row: &Words) {
        let (Op::Store(access), &[to, value]) = (&instruction.op, &*instruction.sources) else { return };
        let first = address.wrapping_sub_signed(access.offset);
        // A value that is fixed may have more bits than are stored, and is there already.
        if let Ok(register) = <&mut Words>::try_from(self.warp.registers.words_mut(value)) {
            *register = *row;
        }
        *self.warp.registers.at_mut(to.offset) = each_lane(|lane| first.wrapping_add(4 * lane as u64));
        self.execute(simd, instruction, u32::MAX);
    }

    /// Defers a store or an atomic update with no result, if all is well with it and it is to global memory.
    #[inline(never)]
    pub(in crate::run) fn defer_write(&mut self, instruction: &Instruction, access: &Access, mask: u32) -> bool {
        let values = if let Op::Store(_) = instruction.op { instruction.sources.len() - 1 } else { 1 };
        let (size, mut left) = (usize::from(access.size) * values, mask);
        if !matches!(access.space, Space::Global | Space::Generic)
            || instruction.sources.iter().any(|slot| self.warp.garbage.lanes(slot.offset) & mask != 0)
        {
            return false;
        }
        while left != 0 {
            let Some((at @ Together { area: Area::Global(window), .. }, mask)) =
                self.together(PORTABLE, instruction.sources[0], access, left, size, Use::Read).filter(|it| it.1 != 0)
            else {
                return false;
            };
            if !self.launch.global[window].is_deferrable {
                return false;
            }
            let mut region = self.region(at.area);
            at.ranges(mask).for_each(|(offset, size)| region.set_all_unwritten(offset, size));
            left &= !mask;
        }
        if self.defer(mask, What::Write).is_none() {
            return false;
        }
        if let Some(Deferred { words, .. }) = &mut self.launch.deferred {
            instruction.sources.iter().for_each(|&slot| words.extend_from_slice(self.warp.registers.words_mut(slot)));
        }
        true
    }
}

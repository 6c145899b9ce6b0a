//! The state of a launch, of a block and of the warp that is running.

use rustc_hash::FxHashMap;

use super::barrier::Barriers;
use super::memory::{Deferred, Global, Shared};
use super::race::{BlockOrder, Timeline};
use super::report::Subject;
use super::warp::Warp;
use super::{Code, Host, Report};
use crate::ir::{Fault, Row, Unsupported, Vectors};

/// How a kernel is launched.
#[derive(Clone, Debug)]
pub struct Config {
    /// The blocks along each axis.
    pub grid: [u32; 3],
    /// The threads of a block along each axis. They come to 1,024 at most.
    pub block: [u32; 3],
    /// The lanes of a warp, from 1 to 32. A block has at most 32 warps.
    pub lanes: u32,
    /// The bytes of dynamic shared memory.
    pub shared: u32,
    /// The bytes of the kernel's parameters.
    pub parameters: Vec<u8>,
    /// The address of each of the module's variables.
    pub variables: Vec<u64>,
    /// The values of [`Special::Environment`](crate::ir::Special::Environment).
    pub environment: Vec<u64>,
    /// The multiprocessors of the device.
    pub multiprocessors: u32,
    /// The most blocks that the device holds at once.
    pub resident: u32,
    /// Whether a value that nothing wrote is a finding when it matters.
    pub reports_unwritten: bool,
    /// The vector instructions to use, if the processor has them.
    pub vectors: Vectors,
    /// The cores that a large launch uses, or `None` for those that the process has. It gives the same on any number.
    /// With 0, which is for tests, its one thread tries each batch of blocks before the one ahead of it is applied.
    pub cores: Option<usize>,
}

impl Config {
    /// A launch with no parameters, on a device that holds 1,024 blocks.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        let (parameters, variables, environment) = Default::default();
        Self {
            grid,
            block,
            lanes: 32,
            shared: 0,
            parameters,
            variables,
            environment,
            multiprocessors: 1,
            resident: 1024,
            reports_unwritten: true,
            vectors: Vectors::Avx512,
            cores: None,
        }
    }

    pub(super) fn threads(&self) -> u32 {
        self.block.iter().fold(1, |product, &extent| product.saturating_mul(extent))
    }

    pub(super) fn blocks(&self) -> u64 {
        self.grid.iter().fold(1, |product, &extent| product.saturating_mul(extent.into()))
    }
}

/// Where item number `index` is, when x counts fastest.
pub(super) fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    if index < x { [index as u32, 0, 0] } else { [index % x, index / x % y, index / x / y].map(|it| it as u32) }
}

/// What all blocks share.
#[derive(Default)]
pub(super) struct LaunchState {
    pub global: Global,
    pub timeline: Timeline,
    pub reports: Vec<Report>,
    pub fault: Option<Fault>,
    pub unsupported: Option<Unsupported>,
    /// Counts the writes that changed a byte which other threads can see.
    pub changes: u64,
    /// Counts the instructions that warps have run, roughly.
    pub executed: u64,
    /// The time that has been skipped for threads that watch the clock.
    pub skipped: u64,
    /// By instruction, the latest unwritten memory that it loaded.
    pub unwritten_loads: FxHashMap<u32, (Subject, String)>,
    pub unwritten_stores: Vec<(u64, Report)>,
    pub has_polled: bool,
    /// Room for the operands of routines.
    pub rows: Vec<Row>,
    /// For blocks that run ahead of their turn, the accesses that wait for it.
    pub deferred: Option<Deferred>,
}

impl LaunchState {
    /// One for blocks of the same launch that run ahead of their turn.
    pub(super) fn ahead(&self) -> Self {
        let (global, timeline, unwritten_loads) =
            (self.global.ahead(), self.timeline.anew(), self.unwritten_loads.clone());
        Self { global, timeline, unwritten_loads, ..Self::default() }
    }
}

/// What the warps of a block share.
#[derive(Default)]
pub(super) struct BlockState {
    pub index: u64,
    pub shared: Shared,
    pub order: BlockOrder,
    pub barriers: Barriers,
}

/// One warp at work, with all that it can reach.
pub(super) struct Core<'a> {
    pub code: &'a Code,
    pub config: &'a Config,
    pub host: &'a mut dyn Host,
    pub launch: &'a mut LaunchState,
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    /// The instruction that is being run.
    pub pc: u32,
}

//! What a queued command does, and which bytes that touches.

use std::sync::Arc;

use drygpu_spec::Connection;
use rangemap::RangeSet;
use smallvec::SmallVec;

use super::{AllocationId, Failure, Kernel, Machine, QueueId, Region, Task};

/// An argument of a launch.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    /// The bytes that the kernel touches through a memory parameter.
    Memory(Region),
    /// The bits of a number.
    Scalar(u32),
}

/// The effect of one command.
#[derive(Debug)]
pub enum Work {
    /// None: the command only waits.
    Nothing,
    /// None, but it counts as a write: memory that a queue allocates or frees is its alone at that point.
    Claim(Region),
    /// Copies between regions of one extent.
    Copy {
        /// The target.
        dst: Region,
        /// The source.
        src: Region,
    },
    /// A copy that the API makes and orders for its own purposes. It is no access of the
    /// program's, so it neither races nor reads unwritten bytes.
    Move {
        /// The target.
        dst: Region,
        /// The source.
        src: Region,
    },
    /// Writes bytes that were captured when the command was queued.
    Upload {
        /// The target.
        dst: Region,
        /// As many bytes as it has.
        data: Vec<u8>,
        /// Whether it is the API's own doing, as a move is.
        hidden: bool,
    },
    /// Repeats a pattern.
    Fill {
        /// The target.
        dst: Region,
        /// Not empty.
        pattern: SmallVec<[u8; 16]>,
    },
    /// Runs a kernel whose signature says what it touches.
    Launch {
        /// The kernel.
        kernel: Arc<Kernel>,
        /// The number of work items.
        items: usize,
        /// One for each parameter.
        args: Vec<Bound>,
    },
    /// The copies, uploads or fills that one such command comes to where mappings divide its memory.
    Parts(Vec<Work>),
    /// Runs a program, whose accesses are known only once it has ended.
    Program(Task),
}

/// One use of memory by a command.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub region: Region,
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    pub(super) fn read(region: Region) -> Self {
        Self { region, reads: true, writes: false }
    }

    pub(super) fn write(region: Region) -> Self {
        Self { region, reads: false, writes: true }
    }
}

impl Work {
    pub(super) fn of_parts(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::Parts, |[only]| only)
    }

    /// Visits each region that it is known to touch before it runs, with whether it writes there.
    #[inline(always)]
    pub fn each_region(&self, mut visit: impl FnMut(Region, bool)) {
        self.each_access(
            #[inline(always)]
            |access| visit(access.region, access.writes),
        );
    }

    /// Whether it is a copy that writes bytes which it also reads, through the same addresses or others.
    #[inline]
    pub fn overlaps_itself(&self) -> bool {
        match self {
            Self::Copy { dst, src } => dst.overlaps(*src),
            Self::Parts(_) => {
                let (mut read, mut written) = (Vec::new(), RangeSet::new());
                self.each_region(|Region { allocation, area }, writes| {
                    let bytes = (allocation, area.offset)..(allocation, area.end());
                    if writes { written.insert(bytes) } else { read.push(bytes) }
                });
                read.iter().any(|bytes| written.overlaps(bytes))
            }
            _ => false,
        }
    }

    /// The uses of memory of work that has many.
    #[cold]
    fn accesses(&self) -> Vec<Access> {
        let mut all = Vec::new();
        if let Self::Parts(parts) = self {
            parts.iter().for_each(|part| part.each_access(|access| all.push(access)));
        } else if let Self::Launch { kernel, args, .. } = self {
            for (param, arg) in kernel.params().iter().zip(args) {
                if let Bound::Memory(region) = *arg {
                    all.push(Access { region, reads: param.reads(), writes: param.writes() });
                }
            }
        }
        all
    }

    /// Visits each use of memory, reads of a copy first.
    #[inline(always)]
    pub(super) fn each_access(&self, mut visit: impl FnMut(Access)) {
        match self {
            Self::Nothing | Self::Program(_) => {}
            Self::Parts(_) | Self::Launch { .. } => self.accesses().into_iter().for_each(visit),
            Self::Claim(dst) | Self::Upload { dst, .. } | Self::Fill { dst, .. } => visit(Access::write(*dst)),
            Self::Copy { dst, src } | Self::Move { dst, src } => {
                visit(Access::read(*src));
                visit(Access::write(*dst));
            }
        }
    }

    /// The bytes that it keeps until it runs.
    #[inline]
    pub(super) fn captured(&self) -> usize {
        match self {
            Self::Upload { data, .. } => data.len(),
            Self::Parts(parts) => {
                parts.iter().map(|it| if let Self::Upload { data, .. } = it { data.len() } else { 0 }).sum()
            }
            _ => 0,
        }
    }

    pub(super) fn is_hidden(&self) -> bool {
        matches!(self, Self::Move { .. } | Self::Upload { hidden: true, .. })
    }
}

impl Machine {
    /// Refuses work that could not run safely, whatever the rules say.
    #[inline(always)]
    pub(super) fn vet(&self, work: &Work) -> Result<(), Failure> {
        let mut vetted = Ok(());
        work.each_access(
            #[inline(always)]
            |access| vetted = vetted.and_then(|()| self.vet_access(access)),
        );
        vetted?;
        let sound = match work {
            Work::Nothing | Work::Claim(_) | Work::Program(_) => true,
            Work::Copy { dst, src } | Work::Move { dst, src } => dst.area.extent == src.area.extent,
            Work::Upload { dst, data, .. } => dst.area.size() == data.len() as u64,
            Work::Fill { pattern, .. } => !pattern.is_empty(),
            Work::Launch { kernel, items, args } => kernel.takes(*items, args),
            Work::Parts(parts) => return self.vet_parts(parts),
        };
        if sound { Ok(()) } else { Err(Failure::Unsound("a command's sizes or arguments do not agree")) }
    }

    #[cold]
    fn vet_parts(&self, parts: &[Work]) -> Result<(), Failure> {
        parts.iter().try_for_each(|part| self.vet(part))
    }

    #[inline(always)]
    pub(super) fn vet_access(&self, access: Access) -> Result<(), Failure> {
        self.memory.checked(access.region)?;
        let allowed = !access.writes || self.memory[access.region.allocation].is_writable();
        if allowed { Ok(()) } else { Err(Failure::Unsound("the target's pages are read-only")) }
    }

    #[inline]
    pub(super) fn trace_work(&mut self, queue: QueueId, work: &Work) {
        if let Some(label) =
            self.journal.is_tracing().then(|| self.queues.get(queue)).flatten().map(|queue| queue.label)
        {
            self.show(work).into_iter().for_each(|line| self.journal.effect(|| format!("{label}: {line}")));
        }
    }

    /// The native commands that `work` stands for, as the trace shows them.
    fn show(&self, work: &Work) -> Vec<String> {
        let show = |region: &Region| self.memory.show(*region);
        let staged = |src: AllocationId, dst: AllocationId| self.route(src, dst) == Some(Connection::None);
        match work {
            Work::Nothing | Work::Claim(_) => Vec::new(),
            Work::Parts(parts) => parts.iter().flat_map(|part| self.show(part)).collect(),
            Work::Copy { dst, src } | Work::Move { dst, src } if staged(src.allocation, dst.allocation) => {
                vec![format!("copy {} to the host", show(src)), format!("copy from the host to {}", show(dst))]
            }
            Work::Copy { dst, src } | Work::Move { dst, src } => vec![format!("copy {} to {}", show(src), show(dst))],
            Work::Upload { dst, .. } => vec![format!("copy from the host to {}", show(dst))],
            Work::Program(task) => vec![format!("launch {}", task.name())],
            Work::Fill { dst, .. } => vec![format!("fill {}", show(dst))],
            Work::Launch { kernel, args, .. } => {
                let arg = |arg: &Bound| match arg {
                    Bound::Memory(region) => show(region),
                    Bound::Scalar(bits) => format!("{bits:#x}"),
                };
                vec![format!("launch {}({})", kernel.name(), args.iter().map(arg).collect::<Vec<_>>().join(", "))]
            }
        }
    }
}

//! Carries out a copy of any shape, and decides whether the host waits for it.
//!
//! | Copy | Without `Async` | With `Async` |
//! |---|---|---|
//! | Device to device | returns | returns |
//! | Host to host, or to pageable memory | blocks | blocks |
//! | From pageable memory | blocks | returns, with the bytes captured |
//! | Any other | blocks | returns |
//!
//! `SYNC_MEMOPS`, on the context or on the memory, makes every call without `Async` block.
#![allow(unsafe_code)]

mod batches;
mod fills;
mod linear;
mod nodes;
mod pageable;
mod pitched;
mod staged;

pub(crate) use batches::{Runs, items};
use drygpu_mock::driver::{Entry, host_allows};
use drygpu_mock::machine::{AllocationId, Area, Failure, Kind, Operation, Pageable, Place, Region};
use drygpu_mock::validation::{Face, Outcome};
pub(crate) use nodes::{copy_node, fill_node, fill_of, replay};
use smallvec::SmallVec;
pub(crate) use staged::Staged;

use crate::callbacks::give_way;
use crate::memory::{DORMANT, SYNC_MEMOPS};
use crate::operations::issue;
use crate::spec::{calls, context_flags};
use crate::streams::{Stream, catch_up, finish};
use crate::{Cuda, Session};

pub(crate) fn all_entries() -> Vec<Entry> {
    [batches::entries(), fills::entries(), linear::entries(), pitched::entries()].concat()
}

/// One end of a copy, looked up.
#[derive(Clone, Copy, Debug)]
enum Found {
    Known(Region, Kind),
    /// The area's offsets are addresses.
    Pageable(Area),
}

impl Found {
    #[inline]
    fn is_on_host(self) -> bool {
        matches!(self, Self::Pageable(_) | Self::Known(_, Kind::Host | Kind::Registered))
    }
}

impl Cuda {
    /// Looks at memory that a command of `stream` is about to use, for what the rules cannot see.
    #[inline(always)]
    pub(crate) fn before_use(&mut self, stream: Stream, region: Region, kind: Kind) {
        if self.machine.memory[region.allocation].flags & DORMANT != 0 {
            self.report_dormant(region.allocation);
        } else if kind == Kind::Registered {
            self.probe(region);
        } else if self.staged.is_some() && stream.is_non_blocking() {
            self.warn_if_staged(region);
        }
    }

    fn is_mapped(&self, end: Place) -> bool {
        matches!(end, Place::Address(address, _) if self.machine.memory.mapping(address).is_some())
    }

    /// Whether it is the program's own memory, which the driver does not know.
    fn is_ordinary(&self, end: Place) -> bool {
        matches!(end, Place::Address(at, _) if self.machine.memory.find(at).is_none() && !self.machine.memory.is_reserved(at, 1))
    }

    /// Whether the program has asked that synchronous calls in `context`, or on one of `allocations`, really wait.
    fn always_waits(&self, context: u64, allocations: &[AllocationId]) -> bool {
        u64::from(self.context_flags(context)) & context_flags::SYNC_MEMOPS != 0
            || allocations.iter().any(|&allocation| self.machine.memory[allocation].flags & SYNC_MEMOPS != 0)
    }

    #[inline(always)]
    fn place(&self, end: Place) -> Result<Found, Failure> {
        let memory = &self.machine.memory;
        match end {
            Place::Pageable(_) => Ok(Found::Pageable(end.area())),
            Place::Image(array, area) => {
                Ok(Found::Known(Region { allocation: self.arrays.need(array)?.allocation, area }, Kind::Device))
            }
            Place::Address(address, area) => match memory.at(address) {
                Some(allocation) => Ok(Found::Known(memory.region(address, area)?, allocation.kind)),
                None if address == 0 || !area.shifted(address).fits(isize::MAX as u64) => {
                    Err(Failure::Unsound("a host range is null or wraps"))
                }
                // Asking costs a system call, and the built-in rules have asked where that is worth it.
                None if self.rules().is_edited() && !host_allows(address + area.end().saturating_sub(1), 1, false) => {
                    Err(Failure::Unsound("a host range ends in memory that is not mapped"))
                }
                None => Ok(Found::Pageable(area.shifted(address))),
            },
        }
    }
}

/// Queues a copy that may touch ordinary memory, and waits for it.
///
/// # Safety
///
/// As for [`copy`].
unsafe fn copy_in_turn(cuda: &mut Session<'_>, dst: Place, src: Place, stream: Stream) -> Outcome {
    let [dst, src] = [dst, src].map(|end| match end {
        Place::Address(address, area) if cuda.is_ordinary(end) => {
            // SAFETY: as this function requires, and the command has run or been dropped before it returns.
            Place::Pageable(unsafe { Pageable::new(area.shifted(address)) })
        }
        _ => end,
    });
    // With its turn come, nothing can hold it back.
    finish(cuda, stream)?;
    let (work, _) = cuda.lower(stream, Operation::Copy { dst, src })?;
    let done = cuda.enqueue(stream, None, work)?;
    crate::callbacks::wait(cuda, done)
}

/// # Safety
///
/// As for [`copy`].
#[cold]
unsafe fn copy_mapped(cuda: &mut Session<'_>, dst: Place, src: Place, stream: Stream, is_async: bool) -> Outcome {
    let is_on_device = |end| cuda.is_mapped(end) || matches!(cuda.place(end), Ok(Found::Known(_, Kind::Device)));
    let operation = match src {
        Place::Address(address, area) if is_async && cuda.is_ordinary(src) => {
            // SAFETY: `src` is readable.
            Operation::Upload { dst, data: unsafe { pageable::read(area.shifted(address)) } }
        }
        _ if !cuda.is_ordinary(dst) && (is_async || is_on_device(dst) && is_on_device(src)) => {
            Operation::Copy { dst, src }
        }
        // SAFETY: as this function requires.
        _ => return unsafe { copy_in_turn(cuda, dst, src, stream) },
    };
    issue(cuda, stream, &[], operation)
}

/// It is inlined so that linear copies get a version that knows their shape.
///
/// # Safety
///
/// An end that is not the driver's memory must be the host's until this returns, and writable if it is `dst`.
#[inline(always)]
unsafe fn copy(cuda: &mut Session<'_>, dst: Place, src: Place, stream: u64, is_async: bool) -> Outcome {
    let stream = cuda.stream_or_capture(stream)?;
    if stream.is_captured {
        return cuda.capture(stream, nodes::captured(dst, src));
    } else if cuda.virtual_memory.has_mappings() && (cuda.is_mapped(dst) || cuda.is_mapped(src)) {
        // SAFETY: as this function requires.
        return unsafe { copy_mapped(cuda, dst, src, stream, is_async) };
    }
    let mut places = (cuda.place(dst)?, cuda.place(src)?);
    let blocks = match places {
        (Found::Known(dst, Kind::Device), Found::Known(src, Kind::Device)) => {
            !is_async && cuda.always_waits(stream.context, &[dst.allocation, src.allocation])
        }
        (Found::Pageable(_), _) => true,
        (dst, src) => !is_async || dst.is_on_host() && src.is_on_host(),
    };
    if let (Found::Known(dst, _), Found::Known(src, _)) = places {
        cuda.admit(calls::ranges(dst.overlaps(src) && dst != src))?;
    }
    let owner = |place| {
        if let Found::Known(region, Kind::Device) = place { cuda.machine.memory[region.allocation].owner } else { 0 }
    };
    let owners = [owner(places.0), owner(places.1)];
    let is_local = owners.iter().all(|&owner| owner == 0 || owner == stream.context);
    let others = if is_local { SmallVec::new() } else { cuda.neighbours(stream, owners)? };
    if blocks && !cuda.machine.is_idle() {
        others.iter().chain([&stream]).try_for_each(|&stream| finish(cuda, stream))?;
        if cuda.callbacks.has_worker {
            let known =
                |(place, writes)| if let Found::Known(region, _) = place { Some((region, writes)) } else { None };
            give_way(cuda, &[(places.0, true), (places.1, false)].into_iter().filter_map(known).collect::<Vec<_>>());
        }
        others.iter().chain([&stream]).try_for_each(|&stream| catch_up(cuda, stream))?;
        places = (cuda.place(dst)?, cuda.place(src)?);
    }
    if !blocks {
        let operation = match places.1 {
            // SAFETY: `src` is readable.
            Found::Pageable(src) => Operation::Upload { dst, data: unsafe { pageable::read(src) } },
            Found::Known(..) => Operation::Copy { dst, src },
        };
        return issue(cuda, stream, &others, operation);
    }
    if let Found::Known(region, kind) = places.0 {
        cuda.before_use(stream, region, kind);
    }
    if let Found::Known(region, kind) = places.1 {
        cuda.before_use(stream, region, kind);
    }
    cuda.staged.take_if(|_| !stream.is_non_blocking());
    let queue = stream.queue;
    match places {
        (Found::Known(dst, _), Found::Known(src, _)) => cuda.machine.copy_now(queue, dst, src)?,
        (Found::Known(to, kind), Found::Pageable(src)) => {
            // SAFETY: `src` is readable, and device memory is never the host's.
            unsafe {
                pageable::reading(src, kind != Kind::Device, |data| cuda.machine.write_now(Some(queue), to, data))
            }?;
            if kind == Kind::Device {
                cuda.stage(dst);
            }
        }
        (Found::Pageable(dst), Found::Known(src, kind)) => {
            // SAFETY: `dst` is writable, and device memory is never the host's.
            unsafe {
                pageable::writing(dst, kind != Kind::Device, |out| cuda.machine.read_now(Some(queue), src, out))
            }?;
        }
        // SAFETY: `src` is readable and `dst` is writable.
        (Found::Pageable(dst), Found::Pageable(src)) => unsafe { pageable::write(dst, &pageable::read(src)) },
    }
    Ok(())
}

//! Finds accesses of a kernel's threads that nothing orders.
//!
//! Time is one count for the whole launch, which grows at each barrier, fence or change of block. Each byte keeps a
//! few [`Cell`]s: who touched it, when and how. A thread knows, for each other thread, a time before which all that
//! thread did is ordered before it. What it learns through fences and atomics is kept for whole warps, which can hide
//! a race between two lanes but never invents one.

mod cell;
mod clock;
mod order;
mod plane;
mod shadow;

pub(super) use cell::{Cell, Use};
pub(super) use clock::Clock;
pub(super) use order::{BlockOrder, Moment, Observer, Timeline, WarpOrder};
pub(super) use plane::SECTOR;
pub(super) use shadow::Shadow;

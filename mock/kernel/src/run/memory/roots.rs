//! The allocations that a launch's parameters and variables point into.

use std::ops::Range;
use std::sync::Arc;

use super::access::Touch;
use crate::run::compile::Reach;
use crate::run::report::{Bug, Subject};
use crate::run::state::Core;
use crate::run::{Code, Config, Host, Kind, Place};

#[derive(Clone, Default)]
pub(in crate::run) struct Roots {
    reach: Arc<Reach>,
    /// For each root that is the first address of an allocation: that one's number and addresses.
    starts: Vec<Option<(u64, Range<u64>)>>,
    /// The allocations that stores may be meant for, unless there is no telling.
    written: Option<Vec<u64>>,
}

impl Roots {
    pub(in crate::run) fn new(code: &Code, config: &Config, host: &mut dyn Host) -> Self {
        let values = code.flow.roots.iter().map(|&root| code.value_of(root, config));
        let extents: Vec<_> = values.map(|address| Some((address, host.extent(address)?))).collect();
        let reach = code
            .reach((0..).zip(&extents).fold(0, |pointers, (index, it)| pointers | u64::from(it.is_some()) << index));
        let chosen = |roots: u64| {
            (0..).zip(&extents).filter(move |(index, _)| roots >> index & 1 != 0).filter_map(|it| it.1.as_ref())
        };
        let written = reach.written.map(|roots| chosen(roots).map(|(_, (number, _))| *number).collect());
        // Any other address may be one past the end of the allocation before, or be meant to have a bias.
        let starts =
            extents.into_iter().map(|it| it.filter(|(address, (_, all))| all.start == *address).map(|it| it.1));
        Self { reach, starts: starts.collect(), written }
    }

    pub(super) fn may_write(&self, allocation: u64) -> bool {
        self.written.as_ref().is_none_or(|written| written.contains(&allocation))
    }

    /// The allocation that the access of an instruction is meant for, if there can only be one.
    #[inline(always)]
    pub(super) fn meant(&self, pc: u32) -> Option<&(u64, Range<u64>)> {
        self.starts.get(usize::from(*self.reach.sole_roots.get(pc as usize)?))?.as_ref()
    }
}

impl Core<'_> {
    /// Reports an access that lands in another allocation than its pointer's. Hardware lets it through.
    #[inline]
    pub(super) fn check_neighbour(&mut self, touch: Touch, size: usize, allocation: u64) {
        let Some((meant, Range { start, .. })) =
            self.launch.global.roots.meant(self.pc).filter(|it| it.0 != allocation).cloned()
        else {
            return;
        };
        self.report(Bug(Kind::OutOfBounds, Subject::Allocation(meant), None), touch.lane, |core| {
            let [Place { name, mut notes }, hit] =
                [Some(start), None].map(|it| core.host.describe(touch.address, size as u64, it));
            notes.push(format!("note: that is {}, so hardware would not fault", hit.name));
            Place { name: format!("{} {name}", super::describe::verb(touch.how)), notes }
        });
    }
}

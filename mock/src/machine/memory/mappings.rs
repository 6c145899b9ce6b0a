//! Virtual memory: ranges of addresses that are reserved first, and then mapped to parts of allocations.
//!
//! An allocation that has an address of its own is not listed here, so finding one costs nothing more.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use rangemap::RangeMap;

use super::{AllocationId, Memory};
use crate::machine::handles::REMEMBERED;
use crate::machine::{Failure, Label, Machine, Origin};

/// What a device may do at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rights {
    /// Nothing, as with a new mapping.
    None,
    /// Read.
    Read,
    /// Read and write.
    ReadWrite,
}

/// Addresses that are set aside for mappings. Those that none covers are holes.
#[derive(Clone, Debug)]
pub struct Reservation {
    /// Its name.
    pub label: Label,
    /// Its addresses.
    pub addresses: Range<u64>,
    /// The call that made it.
    pub made: Origin,
}

/// Addresses that stand for a part of an allocation.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// Its addresses.
    pub addresses: Range<u64>,
    /// The allocation, which lives at least as long as the mapping.
    pub allocation: AllocationId,
    /// The byte of the allocation that the first address stands for.
    pub offset: u64,
    /// The call that made it.
    pub made: Origin,
}

/// A mapping that has ended.
#[derive(Debug)]
pub(super) struct Unmapped {
    pub addresses: Range<u64>,
    pub allocation: Label,
    pub offset: u64,
    pub made: Origin,
    pub by: Origin,
}

#[derive(Debug, Default)]
pub(super) struct Mappings {
    /// By first address, as `live` is.
    reservations: BTreeMap<u64, Reservation>,
    live: BTreeMap<u64, Mapping>,
    /// For each device, the mapped addresses that it has been given rights to.
    rights: BTreeMap<usize, RangeMap<u64, Rights>>,
    issued: u64,
    /// The latest that ended.
    ended: VecDeque<Unmapped>,
}

impl Mappings {
    /// The rights of `device` at `address`, and the addresses around it that have the same, if any were given.
    pub(super) fn granted(&self, address: u64, device: usize) -> Option<(&Range<u64>, &Rights)> {
        self.rights.get(&device)?.get_key_value(&address)
    }

    /// The last mapping that `address` was in.
    pub(super) fn unmapped(&self, address: u64) -> Option<&Unmapped> {
        self.ended.iter().rev().find(|mapping| mapping.addresses.contains(&address))
    }

    /// The mappings that have an address in a range that is not empty, from the highest down.
    fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = &Mapping> {
        self.live.range(..range.end).rev().map(|(_, it)| it).take_while(move |it| it.addresses.end > range.start)
    }

    /// `size` addresses from `address` on, once it is known that each is mapped.
    fn mapped(&self, address: u64, size: u64) -> Result<Range<u64>, Failure> {
        let range = address..address.saturating_add(size);
        let shared = |it: &Mapping| it.addresses.end.min(range.end) - it.addresses.start.max(range.start);
        let is_covered = size > 0 && self.overlapping(range.clone()).map(shared).sum::<u64>() == size;
        if is_covered { Ok(range) } else { Err(Failure::Unsound("a range is empty or not all mapped")) }
    }
}

impl Memory {
    /// The reservation that holds `address`.
    pub fn reservation(&self, address: u64) -> Option<&Reservation> {
        let (_, below) = self.mappings.reservations.range(..=address).next_back()?;
        below.addresses.contains(&address).then_some(below)
    }

    /// The mapping that holds `address`.
    pub fn mapping(&self, address: u64) -> Option<&Mapping> {
        let (_, below) = self.mappings.live.range(..=address).next_back()?;
        below.addresses.contains(&address).then_some(below)
    }

    /// The mappings that have an address in a range, from the highest down.
    pub fn mappings_in(&self, address: u64, size: u64) -> impl Iterator<Item = &Mapping> {
        self.mappings.overlapping(address..address.saturating_add(size)).filter(move |_| size > 0)
    }

    /// What `device` may do at an address of a reservation.
    pub fn rights(&self, address: u64, device: usize) -> Rights {
        self.mappings.granted(address, device).map_or(Rights::None, |(_, &rights)| rights)
    }
}

impl Machine {
    /// Sets `size` addresses aside, and gives the first. `align` is zero or a power of two.
    pub fn reserve(&mut self, size: u64, align: u64) -> Result<u64, Failure> {
        if size == 0 {
            return Err(Failure::Unsound("a reservation is empty"));
        }
        let address = self.memory.device_space.reserve(size, align).ok_or(Failure::OutOfHostMemory)?;
        self.memory.foreign.set(0);
        let mappings = &mut self.memory.mappings;
        mappings.issued += 1;
        let (label, addresses) = (Label("reservation", mappings.issued), address..address + size);
        mappings.reservations.insert(address, Reservation { label, addresses, made: self.journal.call });
        self.journal.effect(|| format!("create {label}: {size} bytes"));
        Ok(address)
    }

    /// Ends the reservation that starts at `address`, in which nothing is mapped.
    pub fn unreserve(&mut self, address: u64) -> Result<(), Failure> {
        let mappings = &mut self.memory.mappings;
        let Reservation { label, addresses, .. } =
            mappings.reservations.get(&address).ok_or(Failure::Unsound("no reservation starts at an address"))?.clone();
        if mappings.overlapping(addresses.clone()).next().is_some() {
            return Err(Failure::Unsound("a reservation still has a mapping"));
        }
        mappings.reservations.remove(&address);
        self.memory.device_space.release(address, addresses.end - address);
        self.journal.effect(|| format!("free {label}"));
        Ok(())
    }

    /// Maps a hole of a reservation to the bytes from `offset` on of an allocation that has no address of its own.
    /// No device has rights to it yet.
    pub fn map(&mut self, address: u64, size: u64, allocation: AllocationId, offset: u64) -> Result<(), Failure> {
        let (memory, addresses) = (&mut self.memory, address..address.saturating_add(size));
        let reservation = memory.reservation(address).filter(|it| size > 0 && addresses.end <= it.addresses.end);
        let (label, at) = reservation
            .map(|it| (it.label, address - it.addresses.start))
            .filter(|_| memory.mappings.overlapping(addresses.clone()).next().is_none())
            .ok_or(Failure::Unsound("a range to map is not a hole of a reservation"))?;
        let target = &mut memory[allocation];
        if target.base != 0 || target.is_pageable() || target.is_freed || offset.saturating_add(size) > target.size {
            return Err(Failure::Unsound("an allocation to map has an address, is freed or is too small"));
        }
        target.references += 1;
        self.journal
            .effect(|| format!("map {label}[{:?}] to {}[{:?}]", at..at + size, target.label, offset..offset + size));
        memory.mappings.live.insert(address, Mapping { addresses, allocation, offset, made: self.journal.call });
        Ok(())
    }

    /// Ends the mappings that together are exactly this range. Work that is already queued can still use their bytes.
    pub fn unmap(&mut self, address: u64, size: u64) -> Result<(), Failure> {
        let mappings = &mut self.memory.mappings;
        let range = mappings.mapped(address, size)?;
        let ending: Vec<Mapping> = mappings.overlapping(range.clone()).cloned().collect();
        if ending.iter().any(|it| it.addresses.start < range.start || it.addresses.end > range.end) {
            return Err(Failure::Unsound("a range to unmap has only a part of a mapping"));
        }
        if self.has_pending_programs() {
            ending.iter().for_each(|it| self.keep_for_programs(it.allocation, it.addresses.clone(), it.offset));
        }
        self.memory.mappings.rights.values_mut().for_each(|rights| rights.remove(range.clone()));
        for Mapping { addresses, allocation, offset, made } in ending.into_iter().rev() {
            let (label, mappings) = (self.memory[allocation].label, &mut self.memory.mappings);
            self.journal.effect(|| format!("unmap {label}[{:?}]", offset..offset + (addresses.end - addresses.start)));
            mappings.live.remove(&addresses.start);
            if mappings.ended.len() == REMEMBERED {
                mappings.ended.pop_front();
            }
            mappings.ended.push_back(Unmapped { addresses, allocation: label, offset, made, by: self.journal.call });
            self.free(allocation);
        }
        Ok(())
    }

    /// Whether a command that the host has not waited for uses memory that is mapped in a range, and nowhere else.
    /// Work on other memory may go through its other addresses.
    pub fn is_mapped_in_use(&self, address: u64, size: u64) -> bool {
        let (range, live) = (address..address.saturating_add(size), &self.memory.mappings.live);
        let is_elsewhere = |id| live.iter().any(|(start, it)| it.allocation == id && !range.contains(start));
        self.memory.mappings_in(address, size).any(|it| self.is_in_use(it.allocation) && !is_elsewhere(it.allocation))
    }

    /// Sets what `device` may do in a range that is all mapped.
    pub fn set_rights(&mut self, address: u64, size: u64, device: usize, rights: Rights) -> Result<(), Failure> {
        let range = self.memory.mappings.mapped(address, size)?;
        self.memory.mappings.rights.entry(device).or_default().insert(range, rights);
        Ok(())
    }
}

//! The machine's allocations: making them, finding them by address, and freeing them.

mod alias;
mod allocation;
mod bytes;
mod chunks;
mod describe;
mod export;
mod mappings;
mod pageable;
mod resolve;
mod tickets;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};

use allocation::Backing;
pub use allocation::{Allocation, AllocationId, Identity, Kind, Purpose, Request};
use drygpu_spec::HostPages;
use mappings::Mappings;
pub use mappings::{Mapping, Reservation, Rights};
pub use pageable::Pageable;
pub use resolve::{Unusable, Window};
pub use tickets::Ticket;

use super::address_space::AddressSpace;
use super::handles::REMEMBERED;
use super::store::Store;
use super::{Area, Failure, Label, Machine, Origin, Region};
use crate::topology::Layout;

/// Every allocation, and how much room is left.
#[derive(Debug)]
pub struct Memory {
    allocations: Vec<Option<Allocation>>,
    vacant: Vec<AllocationId>,
    by_address: BTreeMap<u64, AllocationId>,
    /// Start, size and id of the last two allocations found. The rules ask about one pointer many times.
    recent: Cell<[(u64, u64, AllocationId); 2]>,
    /// By a hash of the address, the allocation that was last found there. It saves the tree's cache misses.
    hints: Vec<Cell<AllocationId>>,
    /// The last address found to be the program's own, until the next allocation is made.
    foreign: Cell<u64>,
    mappings: Mappings,
    tickets: tickets::Tickets,
    device_space: AddressSpace,
    host_space: AddressSpace,
    device_room: Vec<u64>,
    /// For each device: its driver's own share, and the bytes that a fault has taken away.
    withheld: Vec<(u64, u64)>,
    host_room: u64,
    issued: u64,
    /// The allocation that stands for all of the program's ordinary memory, once a command has named some.
    pageable: Option<AllocationId>,
    /// The latest allocations that were freed, and by which call.
    freed: VecDeque<(Identity, Origin)>,
}

const NOTHING: (u64, u64, AllocationId) = (0, 0, AllocationId(0));

impl Memory {
    pub(super) fn new(layout: &Layout) -> Self {
        Self {
            allocations: Vec::new(),
            vacant: Vec::new(),
            by_address: BTreeMap::new(),
            recent: Cell::new([NOTHING; 2]),
            hints: Vec::new(),
            foreign: Cell::new(0),
            mappings: Mappings::default(),
            tickets: Default::default(),
            device_space: AddressSpace::for_devices(),
            host_space: AddressSpace::for_host(),
            device_room: layout.devices.iter().map(|gpu| gpu.memory).collect(),
            withheld: vec![(0, 0); layout.devices.len()],
            host_room: layout.host_memory,
            issued: 0,
            pageable: None,
            freed: VecDeque::new(),
        }
    }

    /// The live allocation whose own addresses include `address`.
    #[inline]
    pub fn find(&self, address: u64) -> Option<AllocationId> {
        let [first, second] = self.recent.get();
        if address.wrapping_sub(first.0) < first.1 {
            Some(first.2)
        } else if address.wrapping_sub(second.0) < second.1 {
            Some(second.2)
        } else if address == self.foreign.get() {
            None
        } else {
            self.search(address)
        }
    }

    #[inline(never)]
    fn search(&self, address: u64) -> Option<AllocationId> {
        let hash = (address >> 9).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hint = self.hints.get(((u128::from(hash) * self.hints.len() as u128) >> 64) as usize);
        let holding = |id: AllocationId| {
            let allocation = self.allocations[id.0 as usize]
                .as_ref()
                .filter(|allocation| !allocation.is_freed && allocation.base != 0)?;
            (address.wrapping_sub(allocation.base) < allocation.size).then_some((allocation.base, allocation.size, id))
        };
        let found = hint.and_then(|hint| {
            let below = || holding(*self.by_address.range(..=address).next_back()?.1);
            holding(hint.get()).or_else(|| below().inspect(|&(.., id)| hint.set(id)))
        });
        match found {
            Some(entry) => self.recent.set([entry, self.recent.get()[0]]),
            None if !self.is_reserved(address, 1) => self.foreign.set(address),
            None => {}
        }
        found.map(|(.., id)| id)
    }

    /// The live allocation whose own addresses include `address`.
    #[inline]
    pub fn at(&self, address: u64) -> Option<&Allocation> {
        self.find(address).map(|id| &self[id])
    }

    /// The bytes that `area` covers when its offsets count from `address`.
    #[inline(always)]
    pub fn region(&self, address: u64, area: Area) -> Result<Region, Failure> {
        let allocation = self.find(address).ok_or(Failure::Unsound("a pointer is in no allocation"))?;
        self.checked(Region { allocation, area: area.shifted(address - self[allocation].base) })
    }

    #[inline]
    pub(super) fn checked(&self, region: Region) -> Result<Region, Failure> {
        let fits = region.area.fits(self[region.allocation].size);
        if fits { Ok(region) } else { Err(Failure::Unsound("a range does not fit its allocation")) }
    }

    /// The lowest live allocation that has a byte in the range.
    pub fn first_overlap(&self, address: u64, size: u64) -> Option<&Allocation> {
        let later = || self.by_address.range(address..address.saturating_add(size)).next().map(|(_, &id)| &self[id]);
        self.at(address).filter(|_| size > 0).or_else(later)
    }

    /// Whether the range has an address that the machine has set aside for its own allocations.
    pub fn is_reserved(&self, address: u64, size: u64) -> bool {
        [&self.device_space, &self.host_space].iter().any(|space| space.overlaps(address, address.saturating_add(size)))
    }

    /// A shortcut: true only for an address that is not null and has just been found to be the program's own.
    #[inline]
    pub fn is_known_foreign(&self, address: u64) -> bool {
        address != 0 && address == self.foreign.get()
    }

    /// Whether the host would fault on `address` because it is set aside for devices.
    #[inline]
    pub fn is_device_address(&self, address: u64) -> bool {
        address != self.foreign.get() && self.device_space.overlaps(address, address.saturating_add(1))
    }

    /// Whether `address` was in an allocation that has been freed.
    #[inline]
    pub fn was_freed(&self, address: u64) -> bool {
        self.find(address).is_none() && address != self.foreign.get() && self.was_issued(address)
    }

    #[cold]
    fn was_issued(&self, address: u64) -> bool {
        let Some(space) = [&self.device_space, &self.host_space].into_iter().find(|space| space.has_issued(address))
        else {
            return false;
        };
        let in_gap = |allocation: &Identity| {
            space.footprint(allocation.size).is_some_and(|size| address.wrapping_sub(allocation.base) < size)
        };
        let below = self.by_address.range(..=address).next_back().map(|(_, &id)| &*self[id]);
        let forgotten =
            || self.freed.len() == REMEMBERED && !below.into_iter().chain(self.freed.iter().map(|f| &f.0)).any(in_gap);
        self.reservation(address).is_none() && (self.tombstone(address).is_some() || forgotten())
    }

    fn tombstone(&self, address: u64) -> Option<&(Identity, Origin)> {
        self.freed.iter().rev().find(|(allocation, _)| (allocation.base..allocation.end()).contains(&address))
    }

    /// The live allocations on either side of an address.
    pub(super) fn around(&self, address: u64) -> impl Iterator<Item = AllocationId> {
        let sides = [self.by_address.range(..address).next_back(), self.by_address.range(address..).next()];
        sides.into_iter().flatten().map(|(_, &id)| id)
    }

    /// The live allocations that the program has asked for and that have an address, oldest first.
    /// An alias is not one of them.
    pub fn addressed(&self) -> Vec<AllocationId> {
        let mut ids: Vec<AllocationId> = self.by_address.values().copied().collect();
        ids.retain(|&id| self[id].purpose == Purpose::Program && self.registration(id) == id);
        ids.sort_unstable_by_key(|&id| self[id].label.1);
        ids
    }

    /// Free bytes of a device, or of the host for `None`.
    #[inline]
    pub fn room(&self, device: Option<usize>) -> u64 {
        let Some(device) = device else { return self.host_room };
        let left = |(room, (overhead, taken)): (&u64, &(u64, u64))| room.saturating_sub(*overhead.max(taken));
        self.device_room.get(device).zip(self.withheld.get(device)).map_or(0, left)
    }

    /// Leaves each device at most `bytes` for allocations, as if other programs had the rest.
    pub fn limit_devices(&mut self, bytes: u64) {
        for (room, (_, taken)) in self.device_room.iter().zip(&mut self.withheld) {
            *taken = room.saturating_sub(bytes).max(*taken);
        }
    }

    /// Sets how much of a device's memory its driver uses, and says whether that fits beside the allocations.
    pub fn set_overhead(&mut self, device: usize, bytes: u64) -> bool {
        self.withheld[device].0 = bytes;
        bytes <= self.device_room[device]
    }

    fn account(&mut self, kind: Kind, device: Option<usize>) -> Option<&mut u64> {
        match kind {
            Kind::Device => self.device_room.get_mut(device?),
            Kind::Host | Kind::Shared => Some(&mut self.host_room),
            Kind::Registered => None,
        }
    }

    #[inline(always)]
    fn add(&mut self, request: Request, base: u64, backing: Backing, made: Origin) -> AllocationId {
        let Request { kind, device, size, label, purpose, .. } = request;
        if let Some(room) = self.account(kind, device) {
            *room -= size;
        }
        self.issued += u64::from(label.is_none());
        let label =
            label.unwrap_or(Label(if kind == Kind::Registered { "registration" } else { "allocation" }, self.issued));
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.allocations.push(None);
            if self.allocations.len().is_power_of_two() {
                self.hints = vec![Cell::new(AllocationId(0)); 8 * self.allocations.len()];
            }
            AllocationId(self.allocations.len() as u32 - 1)
        });
        let identity = Identity { label, kind, base, size, device, purpose, made };
        self.allocations[id.0 as usize].get_or_insert_with(|| Allocation::new(identity, &request, backing));
        if base != 0 {
            self.by_address.insert(base, id);
            self.recent.set([(base, size, id), self.recent.get()[0]]);
            self.foreign.set(0);
        }
        if let Some(original) = request.original {
            self.hold(original);
        }
        id
    }

    /// Keeps an allocation's bytes until [`let_go`](Self::let_go), even if it is freed.
    #[inline]
    pub(super) fn hold(&mut self, id: AllocationId) {
        self[id].holders += 1;
    }

    #[inline]
    pub(super) fn let_go(&mut self, id: AllocationId) {
        self[id].holders -= 1;
        if self[id].holders == 0 {
            self.destroy(id);
        }
    }

    fn destroy(&mut self, id: AllocationId) {
        let (Identity { kind, base, size, .. }, original) = (*self[id], self[id].original);
        self.allocations[id.0 as usize] = None;
        self.vacant.push(id);
        match kind {
            Kind::Device if base != 0 => self.device_space.release(base, size),
            Kind::Host | Kind::Shared => self.host_space.release(base, size),
            Kind::Registered if original.is_some() => self.release_alias(base, size),
            Kind::Device | Kind::Registered => {}
        }
        if let Some(original) = original {
            self.let_go(original);
        }
    }
}

impl Machine {
    /// Makes an allocation of device, host or shared memory.
    pub fn allocate(&mut self, request: Request) -> Result<AllocationId, Failure> {
        let (memory, Request { kind, device, size, align, .. }) = (&mut self.memory, request);
        let full = if kind == Kind::Device { Failure::OutOfDeviceMemory } else { Failure::OutOfHostMemory };
        if size == 0 || kind == Kind::Registered {
            return Err(Failure::Unsound("an allocation is empty"));
        } else if memory.account(kind, device).is_some() && size > memory.room(device.filter(|_| kind == Kind::Device))
        {
            return Err(full);
        }
        let (base, backing) = match kind {
            Kind::Device if !request.addressed => (0, Backing::Store(Store::new(size))),
            Kind::Device => (memory.device_space.reserve(size, align).ok_or(full)?, Backing::Store(Store::new(size))),
            _ => {
                let Some(base) = memory.host_space.reserve(size, align) else {
                    // Under a limit it is the simulator that has no room, and the program may well have some.
                    if super::address_limit().is_some() {
                        super::host_limits::stop(size);
                    }
                    self.journal.notice("host limit", || super::host_limits::refusal(size));
                    return Err(full);
                };
                (base, Backing::Host(None))
            }
        };
        let id = memory.add(request, base, backing, self.journal.call);
        if device.is_some() || kind != Kind::Device {
            self.journal.effect(|| format!("allocate {}: {}", memory[id].label, memory[id].contents()));
        }
        Ok(id)
    }

    /// Makes an allocation of the caller's own pages.
    pub fn register(&mut self, pages: HostPages, owner: u64, flags: u64) -> Result<AllocationId, Failure> {
        let (base, size) = (pages.ptr().raw(), pages.size() as u64);
        let taken = self.memory.first_overlap(base, size).is_some() || self.memory.is_reserved(base, size);
        if base == 0 || size == 0 || base.checked_add(size).is_none() || taken {
            return Err(Failure::Unsound("a range to register is null, empty, wraps around or is already known"));
        }
        let request = Request { owner, flags, ..Request::new(Kind::Registered, None, size) };
        let id = self.memory.add(request, base, Backing::Host(Some(pages)), self.journal.call);
        self.journal.effect(|| format!("pin {}: {size} bytes", self.memory[id].label));
        Ok(id)
    }

    /// Gives a registration zeros in place of the caller's pages, and says whether it still had those.
    pub fn detach(&mut self, id: AllocationId) -> bool {
        if let Some(alias) = self.memory[id].alias {
            self.detach(alias);
        }
        let allocation = &mut self.memory[id];
        let attached = matches!(allocation.backing, Backing::Host(Some(_)));
        if attached {
            let mut zeros = Store::new(allocation.size);
            zeros.fill(0..allocation.size, &[0], 0);
            allocation.backing = Backing::Store(zeros);
            allocation.watches.clear();
        }
        attached
    }

    /// Frees or unregisters an allocation. Work that is already queued can still use its bytes.
    ///
    /// One that is mapped lasts until its last mapping ends.
    pub fn free(&mut self, id: AllocationId) {
        self.memory[id].references -= 1;
        if self.memory[id].references > 0 {
            return;
        }
        if let Some(alias) = self.memory[id].alias.take() {
            self.free(alias);
        }
        let identity = *self.memory[id];
        if self.has_pending_programs() && identity.base != 0 {
            self.keep_for_programs(id, identity.base..identity.end(), 0);
        }
        if identity.kind == Kind::Registered {
            // The caller may unmap the pages next, so what can run does, and the rest is cut off from them.
            self.run_users(id);
            self.detach(id);
            self.journal.effect(|| format!("unpin {}", identity.label));
        } else if identity.device.is_some() || identity.kind != Kind::Device {
            self.journal.effect(|| format!("free {}: {}", identity.label, identity.contents()));
        }
        let memory = &mut self.memory;
        memory[id].is_freed = true;
        if let Backing::File(_) = memory[id].backing {
            memory.tickets.given.remove(&identity.base);
            memory.tickets.opened.remove(&identity.base);
        }
        if let Some(room) = memory.account(identity.kind, identity.device) {
            *room += identity.size;
        }
        if identity.base != 0 {
            memory.by_address.remove(&identity.base);
            memory.recent.set(memory.recent.get().map(|entry| if entry.2 == id { NOTHING } else { entry }));
        }
        if identity.base != 0 && (identity.kind != Kind::Registered || memory[id].original.is_some()) {
            if memory.freed.len() == REMEMBERED {
                memory.freed.pop_front();
            }
            memory.freed.push_back((identity, self.journal.call));
        }
        memory.let_go(id);
    }
}

impl Index<AllocationId> for Memory {
    type Output = Allocation;

    #[inline]
    fn index(&self, id: AllocationId) -> &Allocation {
        self.allocations[id.0 as usize].as_ref().expect("an id is dropped when its allocation is freed")
    }
}

impl IndexMut<AllocationId> for Memory {
    #[inline]
    fn index_mut(&mut self, id: AllocationId) -> &mut Allocation {
        self.allocations[id.0 as usize].as_mut().expect("an id is dropped when its allocation is freed")
    }
}

//! The machine's memory as the interpreter sees it.

use std::collections::BTreeMap;

use drygpu_kernel::ir::{Object, Stream};
use drygpu_kernel::run::{self, Place, Stray, Window};

use super::DeviceLaunch;
use crate::machine::{AllocationId, CHUNK, Description, Identity, Kind, Purpose, Rights, Target, Unusable, View};

/// Hardware rounds each allocation up to this, so it does not fault on an access that is a little too far.
const PADDING: u64 = 512;
/// An address that is further than this from every allocation is not taken to be meant for one.
const NEAR: u64 = 1 << 30;
/// Stands for the allocation of an address that is near none.
const NOWHERE: u64 = u64::MAX;

/// The allocations that a launch has opened, by their number in its keys.
pub(super) type Opened = BTreeMap<u64, (AllocationId, Identity)>;

pub(super) struct Host<'a, 'b> {
    pub view: &'a mut View<'b>,
    pub launch: &'a DeviceLaunch,
    pub opened: &'a mut Opened,
}

impl Host<'_, '_> {
    /// The allocation for which an address outside all was most likely meant.
    fn meant(&self, address: u64) -> Option<(AllocationId, Identity)> {
        let memory = &self.view.machine.memory;
        let neighbours = memory.around(address).map(|id| (id, *memory[id]));
        let distance = |(id, it): &(AllocationId, Identity)| {
            // An index is far more often too large than negative, and more often into memory that the launch uses.
            let bytes = if address < it.base {
                (it.base - address).saturating_mul(8)
            } else {
                address.saturating_sub(it.end())
            };
            (!self.opened.contains_key(&id.number()) && bytes > PADDING, bytes)
        };
        let known = self.opened.values().copied().filter(|(_, it)| it.base != 0);
        neighbours.chain(known).filter(|it| distance(it).1 < NEAR).min_by_key(distance)
    }

    fn absent(&self, address: u64, why: Unusable) -> Stray {
        let meant = self.meant(address).filter(|_| why == Unusable::Unknown);
        let memory = &self.view.machine.memory;
        let pads =
            |id: &AllocationId| (memory[*id].end()..memory[*id].end().next_multiple_of(PADDING)).contains(&address);
        let padded = memory.around(address).find(pads).filter(|_| why == Unusable::Unknown);
        let (is_padding, meant) = (padded.is_some(), padded.or(meant.map(|(id, _)| id)));
        let kind = if why == Unusable::Freed { run::Kind::UseAfterFree } else { run::Kind::OutOfBounds };
        Stray { kind, allocation: meant.map_or(NOWHERE, |id| id.number()), fatal: !is_padding }
    }

    /// Why the launch may not use what is at an address, if it may not.
    fn refusal(&self, Target { window, identity, is_reachable }: &Target) -> Option<run::Kind> {
        let is_remote = identity.device.is_some_and(|device| device != self.view.queue().device);
        if identity.purpose == Purpose::Heap {
            return (!self.view.machine.device_code.heap.is_live(identity.base)).then_some(run::Kind::UseAfterFree);
        }
        match (window.rights, is_reachable) {
            (Rights::None, _) | (_, false) if is_remote && identity.kind == Kind::Device => {
                Some(run::Kind::PeerNotEnabled)
            }
            (Rights::None, _) => Some(run::Kind::NoAccess),
            (_, false) if self.view.machine.memory[window.allocation].is_intermittent => Some(run::Kind::UseAfterFree),
            (_, false) => Some(run::Kind::WrongContext),
            _ => None,
        }
    }

    fn place(&self, allocation: &Identity, address: u64, size: u64) -> Place {
        let module = &self.launch.kernel.module;
        let variable = module.variables.iter().position(|&base| base == allocation.base);
        let (name, note) = match variable.map(|index| &module.module.ir.variables[index]) {
            Some(variable) => {
                let name = format!("variable `{}`", run::demangle(&variable.name));
                (name.clone(), format!("{name}: {} bytes", variable.size))
            }
            None => (allocation.label.to_string(), allocation.provenance()),
        };
        let offset = address.wrapping_sub(allocation.base) as i64;
        Place { name: format!("bytes {offset}..{} of {name}", offset.saturating_add_unsigned(size)), notes: vec![note] }
    }
}

// SAFETY: a view's chunk is valid until its slice ends, and nothing is freed during one. `peek` leaves alone the
// memory whose lock the view would keep, which is all that ties it to a thread.
unsafe impl run::Host for Host<'_, '_> {
    fn open(&mut self, address: u64) -> Result<Window, Stray> {
        let target = self.view.resolve(address).map_err(|why| self.absent(address, why))?;
        let allocation = target.window.allocation.number();
        if let Some(kind) = self.refusal(&target) {
            return Err(Stray { kind, allocation, fatal: kind != run::Kind::UseAfterFree });
        }
        let Target { window, identity, .. } = target;
        let offset = window.offset + (address - window.addresses.start);
        let (first, chunk) = (offset / CHUNK * CHUNK, self.view.chunk(window.allocation, offset / CHUNK));
        // A mapping may hold only part of a chunk.
        let start = first.max(window.offset);
        let end = (first + chunk.size as u64).min(window.offset + (window.addresses.end - window.addresses.start));
        let (skipped, size) = ((start - first) as usize, (end - start) as usize);
        let unwritten = Some(chunk.unwritten).filter(|it| !it.is_empty()).map(|it| {
            let moved = if skipped == 0 { it } else { it.moved(start - first..end - first, 0) };
            (0..size.div_ceil(32)).map(|half| (moved.word(half / 2) >> (half % 2 * 32)) as u32).collect()
        });
        self.opened.insert(allocation, (window.allocation, identity));
        Ok(Window {
            key: (allocation, start),
            address: address - (offset - start),
            size,
            bytes: chunk.bytes.wrapping_add(skipped),
            writable: window.rights == Rights::ReadWrite && identity.purpose != Purpose::Constant,
            unwritten,
        })
    }

    fn peek(&mut self, address: u64) -> Option<Window> {
        let Target { window, identity, .. } = self.view.resolve(address).ok()?;
        let is_watched = self.view.machine.sources.are_watched();
        let is_plain = identity.kind == Kind::Device || (identity.kind != Kind::Registered && !is_watched);
        // Another block may free what is on the heap.
        let stays = identity.purpose != Purpose::Heap && self.opened.contains_key(&window.allocation.number());
        (is_plain && stays).then(|| self.open(address).ok())?
    }

    fn extent(&mut self, address: u64) -> Option<(u64, std::ops::Range<u64>)> {
        let Target { window, identity, .. } = self.view.resolve(address).ok()?;
        // Mappings that lie side by side are one array to the program.
        (identity.base == window.addresses.start && identity.kind != Kind::Registered)
            .then(|| (window.allocation.number(), window.addresses))
    }

    fn describe(&self, address: u64, size: u64, meant: Option<u64>) -> Place {
        let memory = &self.view.machine.memory;
        let holder = |address| {
            let opened = self.opened.values().map(|(_, it)| *it).find(|it| (it.base..it.end()).contains(&address));
            memory.at(address).map(|it| **it).or(opened)
        };
        if let Some(allocation) = meant.and_then(holder).or_else(|| holder(address)) {
            return self.place(&allocation, address, size);
        }
        if let Some((_, allocation)) = self.meant(address).filter(|_| memory.absence(address) == Unusable::Unknown) {
            return self.place(&allocation, address, size);
        }
        let Description { name, mut notes } = self.view.describe(address);
        let name = match address {
            1..0x1_0000 => format!("{size} bytes at {address} bytes past null"),
            _ if memory.absence(address) == Unusable::Unmapped && memory.window(address, 0).is_none() => {
                format!("{size} bytes at {name}, which is not mapped")
            }
            _ => format!("{size} bytes at {name}"),
        };
        if notes.is_empty() && (0x1_0000..1 << 47).contains(&address) && !memory.is_reserved(address, 1) {
            notes.push("note: a kernel cannot use the host's ordinary memory, unless that is registered".into());
        }
        Place { name, notes }
    }

    fn object(&mut self, handle: u64) -> Option<Object> {
        self.launch.objects.as_ref()?.get(&handle).cloned()
    }

    fn print(&mut self, stream: Stream, text: &[u8]) {
        self.view.machine.device_code.print(self.view.point, stream, text);
    }

    fn allocate(&mut self, size: u64) -> u64 {
        let context = self.view.queue().context;
        // It comes from the launch, whichever call happens to run that.
        let (launch, machine) = (self.view.actor.origin, &mut *self.view.machine);
        let running = std::mem::replace(&mut machine.journal.call, launch);
        let address = machine.allocate_on_heap(context, self.launch.heap, size);
        machine.journal.call = running;
        address.unwrap_or(0)
    }

    fn free(&mut self, address: u64) -> Result<(), Stray> {
        if self.view.machine.free_on_heap(address) {
            return Ok(());
        }
        let was_given = match self.view.resolve(address) {
            Ok(Target { identity, .. }) => identity.purpose == Purpose::Heap && identity.base == address,
            Err(why) => why == Unusable::Freed,
        };
        let kind = if was_given { run::Kind::DoubleFree } else { run::Kind::Undefined };
        Err(Stray { kind, allocation: NOWHERE, fatal: false })
    }
}

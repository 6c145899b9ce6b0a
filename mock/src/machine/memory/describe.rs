//! Names pointers and regions for people, without addresses.

use drygpu_spec::FindingKind;

use super::{BlockId, Identity, Kind, Memory};
use crate::Finding;
use crate::machine::{Description, Region};

impl Memory {
    /// The name of an address, and where its allocation came from and went.
    pub fn describe(&self, address: u64) -> Description {
        let inside = |block: &Identity| match address - block.base {
            0 => block.label.to_string(),
            offset => format!("byte {offset} of {}", block.label),
        };
        if let Some(block) = self.at(address) {
            return Description { name: inside(block), notes: vec![block.provenance()] };
        }
        match self.was_freed(address).then(|| self.tombstone(address)) {
            Some(Some((block, by))) => {
                Description { name: inside(block), notes: vec![block.provenance(), format!("freed by: {by}")] }
            }
            Some(None) => Description::plain("an allocation that was freed long ago"),
            None => Description::plain(if address == 0 { "null" } else { "an unknown address" }),
        }
    }

    /// A region as the trace shows it.
    pub(in crate::machine) fn show(&self, region: Region) -> String {
        let block = &self[region.block];
        if block.is_pageable() {
            return format!("{} bytes of pageable memory", region.area.size());
        }
        let place = block.device.filter(|_| block.kind == Kind::Device).map(|device| format!(" on device {device}"));
        format!("{}[{}]{}", block.label, region.area, place.unwrap_or_default())
    }

    /// The finding for a block that is still there when it should not be.
    pub fn leak(&self, id: BlockId) -> Finding {
        let block = &self[id];
        let ending = if block.kind == Kind::Registered { "unregistered" } else { "freed" };
        Finding::new(FindingKind::Leak, format!("{} is never {ending}", block.label)).with_notes([block.provenance()])
    }
}

//! Devices, sub-devices and the links between them.

mod affinity;
mod fabric;
pub(crate) mod properties;

use std::fmt;

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Entry, Out, OutArray, Room};
use drygpu_mock::machine::Failure;
use drygpu_mock::validation::{Face, Outcome};
use drygpu_mock::{Gpu, Link};

use crate::records::{Properties, enumerate};
use crate::spec::{Facts, calls};
use crate::{LevelZero, Session};

pub(crate) fn all_entries() -> Vec<Entry> {
    [entries(), fabric::entries(), properties::entries()].concat()
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Device {
    /// Its root device in the machine.
    pub gpu: usize,
    /// Which part of that it is, unless it is more than one.
    pub tile: Option<usize>,
    /// The device that lists it as a sub-device, or null.
    pub parent: u64,
    /// Its share of the root device's memory.
    pub memory: u64,
    /// How many parts it has, at least one.
    pub tiles: usize,
}

impl Device {
    fn uuid(&self) -> [u8; 16] {
        let mut id = *b"drygpu-device\0\0\0";
        (id[14], id[15]) = (self.gpu as u8, self.tile.map_or(0, |tile| tile as u8 + 1));
        id
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "device {}", self.gpu)?;
        self.tile.map_or(Ok(()), |tile| write!(f, ".{tile}"))
    }
}

impl LevelZero {
    /// Makes the handles of the devices that the affinity mask lets through.
    pub(crate) fn find_devices(&mut self) -> Result<(), Failure> {
        let variable = std::env::var("ZE_AFFINITY_MASK").ok().filter(|_| self.reads_environment);
        let mask = self.visible_devices.clone().or(variable).unwrap_or_default();
        let hierarchy = std::env::var("ZE_FLAT_DEVICE_HIERARCHY").ok().filter(|_| self.reads_environment);
        if let Some(mode @ ("FLAT" | "COMBINED")) = hierarchy.as_deref() {
            return self.find_tiles(&mask, mode == "COMBINED");
        }
        let counts: Vec<usize> = self.machine.layout().devices.iter().map(|gpu| gpu.sub_devices).collect();
        for (gpu, tiles) in affinity::visible(&mask, &counts).into_iter().enumerate() {
            let Some(tiles) = tiles else { continue };
            let whole = self.machine.layout().devices[gpu].memory;
            let part = |tile, parent| Device { gpu, tile, parent, memory: whole / counts[gpu].max(1) as u64, tiles: 1 };
            // A sub-device that is the only visible one of its device takes that device's place.
            let (root, children) = match tiles[..] {
                [] => (part(None, 0), &[][..]),
                [only] if counts[gpu] > 1 => (part(Some(only), 0), &[][..]),
                _ => {
                    let memory = whole * tiles.len() as u64 / counts[gpu] as u64;
                    (Device { memory, tiles: tiles.len(), ..part(None, 0) }, &tiles[..])
                }
            };
            let root = self.add(|ze| &mut ze.devices, root)?;
            self.roots.push(root);
            for &tile in children {
                self.add(|ze| &mut ze.devices, part(Some(tile), root))?;
            }
        }
        Ok(())
    }

    /// The same where each tile is listed as a device, and the mask counts those. `has_cards` lets a tile name its card.
    fn find_tiles(&mut self, mask: &str, has_cards: bool) -> Result<(), Failure> {
        let cards: Vec<_> =
            self.machine.layout().devices.iter().map(|gpu| (gpu.sub_devices.max(1), gpu.memory)).collect();
        let mut visible = affinity::visible(mask, &vec![0; cards.iter().map(|card| card.0).sum()]).into_iter();
        for (gpu, (tiles, memory)) in cards.into_iter().enumerate() {
            let card = Device { gpu, tile: None, parent: 0, memory, tiles };
            let parent = if has_cards && tiles > 1 { self.add(|ze| &mut ze.devices, card)? } else { 0 };
            for tile in (0..tiles).filter(|_| visible.next().flatten().is_some()) {
                let part =
                    Device { tile: (tiles > 1).then_some(tile), parent, memory: memory / tiles as u64, tiles: 1, gpu };
                let handle = self.add(|ze| &mut ze.devices, part)?;
                self.roots.push(handle);
            }
        }
        Ok(())
    }

    /// The machine's description of a device.
    pub(crate) fn gpu(&self, device: u64) -> Option<&Gpu> {
        self.devices.get(device).map(|device| &self.machine.layout().devices[device.gpu])
    }

    /// Whether the link from `device` to `peer` passes `test`. Parts of one device need none.
    pub(crate) fn has_link(&self, device: u64, peer: u64, test: fn(Link) -> bool) -> bool {
        let passes = |from, to| from == to || self.machine.layout().link(from, to).is_some_and(test);
        self.devices.get(device).zip(self.devices.get(peer)).is_some_and(|(from, to)| passes(from.gpu, to.gpu))
    }
}

fn get(ze: &mut Session<'_>, driver: u64, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeDeviceGet(driver, count.given()))?;
    enumerate(count, out, &ze.roots);
    Ok(())
}

fn get_root(ze: &mut Session<'_>, device: u64, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeDeviceGetRootDevice(device, out.given()))?;
    out.set(ze.devices.need(device)?.parent);
    Ok(())
}

fn get_sub_devices(ze: &mut Session<'_>, device: u64, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeDeviceGetSubDevices(device, count.given()))?;
    enumerate(count, out, &ze.devices.handles_where(|child| child.parent == device));
    Ok(())
}

fn get_link(ze: &mut Session<'_>, device: u64, peer: u64, out: Properties<ze_device_p2p_properties_t>) -> Outcome {
    ze.admit(calls::zeDeviceGetP2PProperties(device, peer, out.given()))?;
    let access = u32::from(ze.can_access(device, peer)) * ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS;
    let atomics = u32::from(ze.has_link(device, peer, |link| link.atomics)) * ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    out.fill(ze_device_p2p_properties_t { flags: access | atomics, ..Default::default() });
    Ok(())
}

fn can_access_peer(ze: &mut Session<'_>, device: u64, peer: u64, out: Out<u8>) -> Outcome {
    ze.admit(calls::zeDeviceCanAccessPeer(device, peer, out.given()))?;
    out.set(ze.can_access(device, peer).into());
    Ok(())
}

entries! {
    zeDeviceGet => get,
    zeDeviceGetRootDevice => get_root,
    zeDeviceGetSubDevices => get_sub_devices,
    zeDeviceGetP2PProperties => get_link,
    zeDeviceCanAccessPeer => can_access_peer,
    zeDeviceGetStatus => |ze: &mut Session<'_>, device: u64| ze.admit(calls::zeDeviceGetStatus(device)).map(drop),
}

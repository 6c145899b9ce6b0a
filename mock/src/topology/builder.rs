//! Builds a topology in Rust, and checks it. Machine files go through the same checks.

use std::collections::BTreeMap;
use std::sync::Arc;

use drygpu_spec::Diagnostic;

use super::{Layout, Topology, Vendor};

pub(super) const MAX_DEVICES: usize = 256;
const MAX_SUB_DEVICES: usize = 64;
const MAX_MEMORY: u64 = 4 << 40;
/// With its terminator, the room that Level Zero has for a name.
const MAX_NAME: usize = 255;

/// One root device of a [`Topology`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// The product name.
    pub name: String,
    /// Device memory in bytes.
    pub memory: u64,
    /// How many sub-devices it has.
    pub sub_devices: usize,
    /// Whether it can use shared allocations.
    pub shared_memory: bool,
    /// Whether it can use images.
    pub images: bool,
    /// Whether it can use registered host memory.
    pub host_registration: bool,
    /// Whether that memory can be read-only.
    pub read_only_registration: bool,
    /// Values of `cuDeviceGetAttribute`, by number, where they are not an H200's.
    pub cuda_attributes: BTreeMap<u32, i32>,
}

impl Gpu {
    /// A device with `memory` bytes, every capability and no sub-devices.
    pub fn new(memory: u64) -> Self {
        Self {
            name: "Simulated GPU".into(),
            memory,
            sub_devices: 0,
            shared_memory: true,
            images: true,
            host_registration: true,
            read_only_registration: true,
            cuda_attributes: BTreeMap::new(),
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if !(1..=MAX_MEMORY).contains(&self.memory) {
            return Err(format!("a device has from 1 byte to {} TiB of memory", MAX_MEMORY >> 40));
        }
        if self.name.len() > MAX_NAME || self.name.contains('\0') {
            return Err(format!("a device's name has at most {MAX_NAME} bytes, and no NUL"));
        }
        if self.sub_devices > MAX_SUB_DEVICES {
            return Err(format!("a device has at most {MAX_SUB_DEVICES} sub-devices"));
        }
        Ok(())
    }
}

/// What one device can do with another's memory. Any link lets it fetch by a direct copy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Whether access can be enabled.
    pub access: bool,
    /// Whether atomic operations work over it.
    pub atomics: bool,
    /// Whether both devices use the same memory. This holds both ways or not at all.
    pub unified: bool,
    /// How many times faster it is than staging through the host.
    pub speed: f64,
}

impl Link {
    /// A link with access and without atomics.
    pub fn new(speed: f64) -> Self {
        Self { access: true, atomics: false, unified: false, speed }
    }
}

/// Describes a machine in Rust.
///
/// ```
/// # use drygpu_mock::{Gpu, Link, Topology};
/// let one_way = Topology::builder("one-way")
///     .device(Gpu::new(8 << 30))
///     .device(Gpu::new(8 << 30))
///     .link(0, 1, Link::new(3.0))
///     .build()?;
/// assert_eq!(one_way.device_count(), 2);
/// # Ok::<(), drygpu_spec::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TopologyBuilder {
    pub(super) layout: Layout,
    pub(super) links: Vec<(usize, usize, Link)>,
}

/// A mistake, and the index of the link that it is in.
pub(super) type Mistake = (Option<usize>, String);

impl Topology {
    /// Starts a machine with no devices, 4 KiB pages, 1 TiB of host memory, and a driver that has
    /// a default context and host events.
    pub fn builder(name: impl Into<String>) -> TopologyBuilder {
        let layout = Layout {
            name: name.into(),
            about: String::new(),
            measured: String::new(),
            vendor: Vendor::Any,
            page_size: 4096,
            host_memory: 1 << 40,
            peer_limit: None,
            driver_version: (1, 0),
            driver_release: None,
            default_context: true,
            host_events: true,
            peer_copy: false,
            devices: Vec::new(),
            links: Vec::new(),
        };
        TopologyBuilder { layout, links: Vec::new() }
    }
}

impl TopologyBuilder {
    /// Adds a root device. They are numbered from 0 in this order.
    pub fn device(mut self, gpu: Gpu) -> Self {
        self.layout.devices.push(gpu);
        self
    }

    /// Lets `device` use `peer`'s memory. The other direction is a link of its own.
    pub fn link(mut self, device: usize, peer: usize, link: Link) -> Self {
        self.links.push((device, peer, link));
        self
    }

    /// Says whether the driver copies between any two contexts and devices, as CUDA's does.
    pub fn peer_copy(mut self, has: bool) -> Self {
        self.layout.peer_copy = has;
        self
    }

    /// Limits how many peers one device may enable.
    pub fn peer_limit(mut self, peers: usize) -> Self {
        self.layout.peer_limit = Some(peers);
        self
    }

    /// Sets the host's page size.
    pub fn page_size(mut self, bytes: u64) -> Self {
        self.layout.page_size = bytes;
        self
    }

    /// Sets whether the driver has a default context.
    pub fn default_context(mut self, present: bool) -> Self {
        self.layout.default_context = present;
        self
    }

    /// Checks the description.
    pub fn build(self) -> Result<Topology, Diagnostic> {
        let name = self.layout.name.clone();
        self.finish().map_err(|(_, message)| Diagnostic::new(format!("machine `{name}`: {message}")))
    }

    pub(super) fn finish(self) -> Result<Topology, Mistake> {
        let Self { mut layout, links } = self;
        let count = layout.devices.len();
        check_device_count(count).and(check_page_size(layout.page_size)).map_err(|message| (None, message))?;
        layout.devices.iter().try_for_each(Gpu::check).map_err(|message| (None, message))?;
        layout.links = vec![None; count * count];
        for (index, &(device, peer, link)) in links.iter().enumerate() {
            add_link(&mut layout, device, peer, link).map_err(|message| (Some(index), message))?;
        }
        let unified = |a, b| a == b || layout.link(a, b).is_some_and(|link| link.unified);
        for (index, &(device, peer, _)) in links.iter().enumerate().filter(|(_, (.., link))| link.unified) {
            if !unified(peer, device) || (0..count).any(|third| unified(peer, third) != unified(device, third)) {
                return Err((Some(index), "devices that use one memory need unified links among all of them".into()));
            }
        }
        Ok(Topology(Arc::new(layout)))
    }
}

pub(super) fn check_device_count(count: usize) -> Result<(), String> {
    if (1..=MAX_DEVICES).contains(&count) { Ok(()) } else { Err(format!("a machine has 1 to {MAX_DEVICES} devices")) }
}

pub(super) fn check_page_size(bytes: u64) -> Result<(), String> {
    let usable = bytes.is_power_of_two() && (4 << 10..=64 << 10).contains(&bytes);
    if usable { Ok(()) } else { Err("the page size must be a power of two from 4 KiB to 64 KiB".into()) }
}

fn add_link(layout: &mut Layout, device: usize, peer: usize, link: Link) -> Result<(), String> {
    let count = layout.devices.len();
    if device.max(peer) >= count {
        Err(format!("there is no device {}; they are numbered 0 to {}", device.max(peer), count - 1))
    } else if device == peer {
        Err(format!("device {device} cannot be its own peer"))
    } else if !(link.speed.is_finite() && link.speed > 0.0) {
        Err("a link's speed must be above zero".into())
    } else if link.atomics && !link.access {
        Err("a link with atomics needs access".into())
    } else if layout.links[device * count + peer].replace(link).is_some() {
        Err(format!("device {device} already has a link to device {peer}"))
    } else {
        Ok(())
    }
}

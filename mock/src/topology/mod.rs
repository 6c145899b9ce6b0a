//! What a machine is made of: devices, links and a driver.

mod builder;
mod capture;
mod file;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use builder::{Gpu, Link, TopologyBuilder};
use drygpu_spec::text::{Source, suggest};
use drygpu_spec::{Connection, Diagnostic};
pub(crate) use file::driver_version;
#[cfg(feature = "schema")]
pub use file::schema;
use serde::Deserialize;

const BUILTIN: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/machines.rs"));

/// Cases take an H200's attributes for granted, and these NVIDIA machines have others. The Intel ones meet no further needs.
const ON_REQUEST: [&str; 7] = ["2gib", "arc", "b200", "host-alias", "max-26.18", "max-flat", "t4"];

/// The description of a machine. It is cheap to clone.
///
/// ```
/// # use drygpu_mock::Topology;
/// let machine = Topology::open("4xislands")?;
/// assert_eq!(machine.device_count(), 4);
/// # Ok::<(), drygpu_spec::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Topology(Arc<Layout>);

/// Which vendor's simulated driver can present a machine. The portable mock presents any.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Vendor {
    #[default]
    Any,
    Nvidia,
    Intel,
}

/// The contents of a [`Topology`].
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub name: String,
    pub about: String,
    pub measured: String,
    pub vendor: Vendor,
    pub page_size: u64,
    pub host_memory: u64,
    pub peer_limit: Option<usize>,
    /// The API version that the driver reports, as major and minor.
    pub driver_version: (u32, u32),
    /// The release of Intel's driver, as year and week, if it is not the latest.
    pub driver_release: Option<(u32, u32)>,
    pub default_context: bool,
    pub host_events: bool,
    /// Whether the driver copies between any two contexts and devices.
    pub peer_copy: bool,
    pub devices: Vec<Gpu>,
    /// What each device can do with each other device's memory, row by row.
    links: Vec<Option<Link>>,
}

impl Topology {
    /// The names of the built-in machines that cases run on by default.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        Self::all_builtin_names().filter(|name| !ON_REQUEST.contains(name))
    }

    /// Those, and the names of the ones that are used only on request.
    pub fn all_builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTIN.iter().map(|&(name, _)| name)
    }

    /// A built-in machine by its name, or else a machine file by its path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        static PARSED: [OnceLock<Result<Topology, Diagnostic>>; BUILTIN.len()] = [const { OnceLock::new() }; _];
        let path = name_or_path.as_ref();
        if let Some(index) = BUILTIN.iter().position(|(name, _)| path.as_os_str() == *name) {
            let (name, text) = BUILTIN[index];
            let parse = || file::parse(name, &Source::new(format!("fixtures/machines/{name}.yaml"), text));
            return PARSED[index].get_or_init(parse).clone();
        }
        if path.try_exists().is_ok_and(|exists| !exists) {
            let name = path.to_string_lossy();
            let hint = suggest(&name, Self::all_builtin_names());
            return Err(Diagnostic::new(format!("`{name}` is neither a built-in machine nor a file{hint}")));
        }
        file::parse(&path.file_stem().unwrap_or_default().to_string_lossy(), &Source::read(path)?)
    }

    /// A machine file that is already in memory.
    #[doc(hidden)]
    pub fn parse(name: &str, source: &Source) -> Result<Self, Diagnostic> {
        file::parse(name, source)
    }

    /// The built-in name, the file's name without its extension, or the name given to the builder.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The number of root devices.
    pub fn device_count(&self) -> usize {
        self.0.devices.len()
    }

    #[doc(hidden)]
    pub fn layout(&self) -> &Layout {
        &self.0
    }

    #[doc(hidden)]
    pub fn layout_mut(&mut self) -> &mut Layout {
        Arc::make_mut(&mut self.0)
    }
}

impl Layout {
    /// What `device` can do with `peer`'s memory.
    pub fn link(&self, device: usize, peer: usize) -> Option<Link> {
        let count = self.devices.len();
        if device < count && peer < count { self.links[device * count + peer] } else { None }
    }

    /// The first of the devices that use the same memory as `device`.
    pub fn domain(&self, device: usize) -> usize {
        (0..device).find(|&other| self.link(device, other).is_some_and(|link| link.unified)).unwrap_or(device)
    }

    /// How data gets from one root device to another inside one context.
    pub fn connection(&self, from: usize, to: usize) -> Connection {
        match self.link(to, from) {
            _ if from == to => Connection::Unified,
            Some(link) if link.unified => Connection::Unified,
            Some(_) => Connection::Migratable,
            None => Connection::None,
        }
    }
}

//! Reads a machine file.

use std::collections::BTreeMap;

use drygpu_spec::Diagnostic;
use drygpu_spec::text::{Size, Source, Text};
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::builder::{MAX_DEVICES, check_device_count, check_page_size};
use super::{Gpu, Link, Topology, Vendor};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    #[cfg_attr(feature = "schema", schemars(with = "u32", extend("const" = drygpu_spec::text::VERSION)))]
    _version: u32,
    /// What the machine is.
    #[serde(default)]
    about: String,
    /// Which of its values are measured.
    #[serde(default)]
    measured: String,
    #[serde(default)]
    vendor: Vendor,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Size>"))]
    page_size: Option<Spanned<Size>>,
    host_memory: Option<Size>,
    /// How many peers one device can enable.
    peer_limit: Option<usize>,
    #[serde(default)]
    driver: Driver,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Device>"))]
    devices: Spanned<Vec<Spanned<Device>>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Links>"))]
    links: Vec<Spanned<Links>>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Driver {
    /// As in 13.0.
    #[cfg_attr(feature = "schema", schemars(with = "Option<drygpu_spec::text::Scalar>"))]
    version: Option<Text>,
    /// The release of Intel's driver, as in 26.18.
    #[cfg_attr(feature = "schema", schemars(with = "Option<drygpu_spec::text::Scalar>"))]
    release: Option<Text>,
    default_context: Option<bool>,
    #[serde(default)]
    host_events: bool,
    /// Whether it copies between any two contexts and devices.
    peer_copy: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Device {
    name: Option<String>,
    memory: Size,
    /// How many such devices there are.
    count: Option<usize>,
    #[serde(default)]
    sub_devices: usize,
    shared_memory: Option<bool>,
    images: Option<bool>,
    host_registration: Option<bool>,
    read_only_registration: Option<bool>,
    /// Values of CUDA's attributes, by number.
    #[serde(default)]
    cuda_attributes: BTreeMap<u32, i32>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Links {
    /// Devices that are all linked, both ways.
    among: Option<Vec<usize>>,
    /// With `peer`, one direction of a link.
    device: Option<usize>,
    peer: Option<usize>,
    access: Option<bool>,
    #[serde(default)]
    atomics: bool,
    #[serde(default)]
    unified: bool,
    speed: f64,
}

/// The JSON Schema of a machine file.
#[cfg(feature = "schema")]
pub fn schema() -> schemars::Schema {
    drygpu_spec::text::schema::<File>("drygpu machine")
}

/// Reads `13.0` as (13, 0).
pub(crate) fn driver_version(text: &str) -> Result<(u32, u32), String> {
    let number = |part: &str| part.parse::<u16>().ok().map(u32::from);
    let parts = text.split_once('.').and_then(|(major, minor)| number(major).zip(number(minor)));
    parts.ok_or_else(|| format!("`{text}` is not a driver version; write it as in 13.0"))
}

pub(super) fn parse(name: &str, source: &Source) -> Result<Topology, Diagnostic> {
    let file: File = source.parse()?;
    let mut builder = Topology::builder(name);
    let layout = &mut builder.layout;
    (layout.about, layout.measured, layout.vendor) = (file.about, file.measured, file.vendor);
    layout.peer_limit = file.peer_limit;
    layout.host_memory = file.host_memory.map_or(layout.host_memory, |size| size.0);
    layout.host_events = file.driver.host_events;
    layout.peer_copy = file.driver.peer_copy.unwrap_or(file.vendor == Vendor::Nvidia);
    if let Some(size) = &file.page_size {
        check_page_size(size.value.0).map_err(|message| source.error(size, message))?;
        layout.page_size = size.value.0;
    }
    layout.driver_version = match (&file.driver.version, file.vendor) {
        (Some(version), _) => driver_version(&version.value).map_err(|message| source.error(version, message))?,
        (None, Vendor::Nvidia) => (13, 0),
        (None, Vendor::Intel) => (1, 17),
        (None, Vendor::Any) => layout.driver_version,
    };
    let release = |it: &Text| driver_version(&it.value).map_err(|message| source.error(it, message));
    layout.driver_release = file.driver.release.as_ref().map(release).transpose()?;
    let usual = file.vendor != Vendor::Intel || layout.driver_version >= (1, 14);
    layout.default_context = file.driver.default_context.unwrap_or(usual);
    for device in &file.devices.value {
        let (gpu, count) = (device.value.gpu(), device.value.count.unwrap_or(1));
        let total = check_device_count(count).and(check_device_count(layout.devices.len().saturating_add(count)));
        gpu.check().and(total).map_err(|message| source.error(device, message))?;
        layout.devices.extend(std::iter::repeat_n(gpu, count));
    }
    let mut written = Vec::new();
    for links in &file.links {
        builder.links.extend(links.value.expand().map_err(|message| source.error(links, message))?);
        written.resize(builder.links.len(), links);
        // More links than pairs: one is repeated, which `finish` reports.
        if written.len() > MAX_DEVICES * MAX_DEVICES {
            break;
        }
    }
    builder.finish().map_err(|(link, message)| match link {
        Some(index) => source.error(written[index], message),
        None => source.error(&file.devices, message),
    })
}

impl Device {
    fn gpu(&self) -> Gpu {
        let usual = Gpu::new(self.memory.0);
        let host_registration = self.host_registration.unwrap_or(true);
        Gpu {
            name: self.name.clone().unwrap_or(usual.name),
            sub_devices: self.sub_devices,
            shared_memory: self.shared_memory.unwrap_or(true),
            images: self.images.unwrap_or(true),
            host_registration,
            read_only_registration: self.read_only_registration.unwrap_or(host_registration),
            cuda_attributes: self.cuda_attributes.clone(),
            ..usual
        }
    }
}

impl Links {
    fn expand(&self) -> Result<Vec<(usize, usize, Link)>, String> {
        let Self { atomics, unified, speed, .. } = *self;
        let link = Link { access: self.access.unwrap_or(true), atomics, unified, speed };
        match (&self.among, self.device, self.peer) {
            (None, Some(device), Some(peer)) => Ok(vec![(device, peer, link)]),
            (Some(all), None, None) if (2..=MAX_DEVICES).contains(&all.len()) => {
                let others = |a| (0..all.len()).filter(move |&b| a != b).map(move |b| (all[a], all[b], link));
                Ok((0..all.len()).flat_map(others).collect())
            }
            _ => Err(format!("a link has either `device` and `peer`, or `among` with 2 to {MAX_DEVICES} devices")),
        }
    }
}

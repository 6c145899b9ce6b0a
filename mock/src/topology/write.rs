//! Writes a machine file.

use std::fmt::{self, Write};

use drygpu_spec::text::{Size, VERSION};

use super::{Layout, Link, Topology};

impl Topology {
    /// The text of a machine file that describes this machine.
    pub fn to_yaml(&self) -> String {
        fmt::from_fn(|out| write(out, self.layout())).to_string()
    }
}

/// A YAML string in double quotes, in ASCII.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.into(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn write(out: &mut impl Write, layout: &Layout) -> fmt::Result {
    writeln!(out, "version: {VERSION}\nabout: {}\nmeasured: {}", quoted(&layout.about), quoted(&layout.measured))?;
    writeln!(out, "vendor: {}", format!("{:?}", layout.vendor).to_lowercase())?;
    writeln!(out, "page_size: {}\nhost_memory: {}", Size(layout.page_size), Size(layout.host_memory))?;
    if let Some(limit) = layout.peer_limit {
        writeln!(out, "peer_limit: {limit}")?;
    }
    writeln!(out, "driver:\n  version: \"{}.{}\"", layout.driver_version.0, layout.driver_version.1)?;
    if let Some((year, week)) = layout.driver_release {
        writeln!(out, "  release: \"{year}.{week:02}\"")?;
    }
    writeln!(out, "  default_context: {}\n  host_events: {}", layout.default_context, layout.host_events)?;
    writeln!(out, "  peer_copy: {}\ndevices:", layout.peer_copy)?;
    for alike in layout.devices.chunk_by(|a, b| a == b) {
        let gpu = &alike[0];
        writeln!(out, "  - name: {}\n    count: {}\n    memory: {}", quoted(&gpu.name), alike.len(), Size(gpu.memory))?;
        writeln!(out, "    sub_devices: {}\n    shared_memory: {}", gpu.sub_devices, gpu.shared_memory)?;
        writeln!(out, "    images: {}\n    host_registration: {}", gpu.images, gpu.host_registration)?;
        writeln!(out, "    read_only_registration: {}", gpu.read_only_registration)?;
        if !gpu.cuda_attributes.is_empty() {
            writeln!(out, "    cuda_attributes: {:?}", gpu.cuda_attributes)?;
        }
    }
    writeln!(out, "links:{}", if layout.links.iter().any(Option::is_some) { "" } else { " []" })?;
    let (count, mut left) = (layout.devices.len(), layout.links.clone());
    for at in 0..left.len() {
        let (device, peer, Some(link)) = (at / count, at % count, left[at]) else { continue };
        // Pair by pair, the links of a large machine would pass the limits of a file.
        let mut among = vec![device];
        for other in peer..count {
            if among
                .iter()
                .all(|member| [left[member * count + other], left[other * count + member]] == [Some(link); 2])
            {
                among.push(other);
            }
        }
        if among.contains(&peer) {
            among.iter().for_each(|a| among.iter().for_each(|b| left[a * count + b] = None));
            write!(out, "  - {{among: {among:?}, ")?;
        } else {
            write!(out, "  - {{device: {device}, peer: {peer}, ")?;
        }
        let Link { access, atomics, unified, speed } = link;
        writeln!(out, "access: {access}, atomics: {atomics}, unified: {unified}, speed: {speed}}}")?;
    }
    Ok(())
}

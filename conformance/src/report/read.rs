//! Reads a report, however it was saved.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use drygpu_spec::Diagnostic;
use drygpu_spec::text::Source;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::{DeviceReport, Report, Summary, VERSION};

/// In bytes: room for about half a million cases.
const MAX_SIZE: u64 = 256 << 20;

impl Report {
    /// Reads a report that this release or an older one wrote. The summary is counted anew from the cases.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Versioned {
            version: u32,
        }
        let source = Source::read_up_to(path.as_ref(), MAX_SIZE)?;
        let (name, text) = (source.name(), source.text());
        let Versioned { version } = parse(&source)?;
        if version != VERSION {
            let cause = format!("{name} has version {version}, and this drygpu reads version {VERSION}");
            return Err(error_at(&source, text.find("\"version\""), cause));
        }
        let mut report: Self = parse(&source)?;
        let mut ids = BTreeSet::new();
        if let Some(twice) = report.cases.iter().find(|case| !ids.insert(&case.id)) {
            let id = serde_json::Value::from(twice.id.as_str()).to_string();
            return Err(error_at(&source, text.rfind(&id), format!("{name} has two results for the case {id}")));
        }
        if let Some(shard) = report.shard.as_ref().filter(|shard| !(1..=shard.count).contains(&shard.index)) {
            let cause = format!("{name} says that it is shard {}/{}, which no run has", shard.index, shard.count);
            return Err(error_at(&source, text.find("\"shard\""), cause));
        }
        report.summary = Summary::default();
        mem::take(&mut report.cases).into_iter().for_each(|case| report.push(case));
        Ok(report)
    }
}

fn parse<T: DeserializeOwned>(source: &Source) -> Result<T, Diagnostic> {
    serde_json::from_str(source.text()).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let line: usize = source.text().split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = line + error.column().saturating_sub(1);
        error_at(source, Some(offset), format!("{} is not a report: {cause}", source.name()))
    })
}

fn error_at(source: &Source, offset: Option<usize>, message: String) -> Diagnostic {
    let before = &source.text()[..source.text().floor_char_boundary(offset.unwrap_or(0))];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    source.error_at(before.matches('\n').count() + 1, column, message)
}

/// A report that another tool wrote may give only each device's name.
pub(super) fn devices<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<DeviceReport>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a device is a name, or an object with `name` and `memory`")]
    enum Device {
        Name(String),
        Whole(DeviceReport),
    }
    let whole = |device| match device {
        Device::Name(name) => DeviceReport { name, ..DeviceReport::default() },
        Device::Whole(device) => device,
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().map(whole).collect())
}

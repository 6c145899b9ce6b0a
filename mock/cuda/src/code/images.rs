//! Reads what a program hands the driver, and chooses the part of it that a device would run.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CString, c_void};
use std::sync::{Arc, LazyLock};

use drygpu_kernel::image::{self, Cubin, Format};
use drygpu_kernel::ir;
use drygpu_kernel::ptx::{self, ErrorKind, Header, Target, Unit};
use drygpu_mock::driver::{In, Text};
use drygpu_mock::machine::{DeviceModule, Failure, Kernel};
use drygpu_mock::validation::{Face, Outcome};

use crate::Cuda;
use crate::spec::{calls, device_attribute, flaw, image as form};

static BUILT_IN: LazyLock<Option<Unit>> = LazyLock::new(|| Unit::parse(drygpu_spec::PTX.as_bytes()).ok());

/// The bytes of an image, or else the value of the vocabulary's `image` that says why there are none.
pub(super) type Source<'a> = Result<Cow<'a, [u8]>, u64>;

/// # Safety
///
/// `data` is null, or is a whole image for as long as `'a`.
pub(super) unsafe fn at<'a>(data: In<c_void>) -> Source<'a> {
    // SAFETY: the caller vouches for it.
    data.given()
        .then(|| unsafe { image::at(data.address().cast()) })
        .ok_or(form::NONE)?
        .map(Cow::from)
        .or(Err(form::UNKNOWN))
}

pub(super) fn in_file(path: Text) -> Source<'static> {
    let path = path.get().ok_or(form::NONE)?;
    let file = std::fs::File::open(&path).and_then(|file| file.metadata()).or(Err(form::MISSING))?;
    if !file.is_file() || file.len() > image::MAX_BYTES {
        return Err(form::UNKNOWN);
    }
    std::fs::read(path).map(Cow::from).or(Err(form::MISSING))
}

/// What the first bytes tell, as a value of the vocabulary's `image`.
pub(super) fn form_of(source: &Source<'_>) -> u64 {
    match source {
        Err(form) => *form,
        Ok(bytes) if Format::of(bytes) != Format::Ptx => form::COMPILED,
        Ok(text) => match Header::parse(text).map_err(|error| error.kind) {
            Ok(_) => form::PTX,
            Err(ErrorKind::NotPtx) => form::UNKNOWN,
            Err(_) => form::BROKEN_PTX,
        },
    }
}

/// What is wrong with an image: a value of the vocabulary's `flaw`, and a line for the log.
#[derive(Clone, Debug)]
pub(super) struct Flaw(pub u64, pub String);

impl From<ptx::Error> for Flaw {
    fn from(error: ptx::Error) -> Self {
        let flaw = match error.kind {
            ErrorKind::NotPtx => flaw::NO_IMAGE,
            ErrorKind::Invalid => flaw::SYNTAX,
            ErrorKind::TooLarge => flaw::TOO_LARGE,
            ErrorKind::Unresolved => flaw::UNRESOLVED,
            ErrorKind::Duplicate => flaw::LINK,
        };
        Self(flaw, error.to_string())
    }
}

impl From<image::Error> for Flaw {
    fn from(error: image::Error) -> Self {
        Self(flaw::NO_IMAGE, error.0)
    }
}

/// The part of an image that a device would run.
#[derive(Debug, Default)]
pub(super) struct Choice {
    /// Texts of PTX that are linked together.
    pub texts: Vec<Vec<u8>>,
    /// The machine code that they stand in for, if a device would not compile them.
    pub cubin: Option<Cubin>,
}

impl Choice {
    pub(super) fn of(bytes: &[u8], sm: u32) -> Result<Self, Flaw> {
        let lacking = |all: String| Flaw(flaw::NO_CODE, format!("the device is sm_{sm}, and the image has {all}"));
        match Format::of(bytes) {
            Format::Ptx | Format::Lto => Ok(Self { texts: vec![bytes.into()], cubin: None }),
            Format::Cubin => match Cubin::parse(bytes)? {
                mut cubin if cubin.target.runs_on(sm) => {
                    Ok(Self { texts: std::mem::take(&mut cubin.ptx), cubin: Some(cubin) })
                }
                other => Err(lacking(format!("machine code for {}", other.target))),
            },
            Format::Fatbin => {
                let entries = image::entries(bytes)?;
                let best = |format, suits: fn(Target, u32) -> bool| {
                    let suitable = entries.iter().filter(|it| it.format == format && suits(it.target, sm));
                    suitable.max_by_key(|it| (it.target.sm, it.target.suffix)).map(image::Entry::bytes).transpose()
                };
                let (cubin, text) = (best(Format::Cubin, Target::runs_on)?, best(Format::Ptx, Target::compiles_on)?);
                let mut cubin = cubin.map(|bytes| Cubin::parse(&bytes)).transpose()?;
                // The cubin's own PTX is for the newer architecture, where they differ.
                let is_older =
                    |text: &[u8], cubin: &Cubin| Header::parse(text).is_ok_and(|it| it.target.sm < cubin.target.sm);
                let texts = match (text, &mut cubin) {
                    (Some(text), Some(it)) if it.ptx.is_empty() || !is_older(&text, it) => vec![text.into()],
                    (_, Some(it)) => std::mem::take(&mut it.ptx),
                    (Some(text), None) => vec![text.into()],
                    (None, None) => {
                        let targets: Vec<_> = entries.iter().map(|it| it.target.to_string()).collect();
                        return Err(lacking(format!("code for [{}]", targets.join(", "))));
                    }
                };
                Ok(Self { texts, cubin })
            }
        }
    }

    /// The header of the PTX that a driver would compile.
    pub(super) fn header(&self) -> Option<Header> {
        self.texts.first().filter(|_| self.cubin.is_none()).and_then(|text| Header::parse(text).ok())
    }

    pub(super) fn units(&self) -> Result<Vec<Unit>, ptx::Error> {
        self.texts.iter().map(|text| Unit::parse(text)).collect()
    }
}

/// Device code for one architecture, before it has any memory.
#[derive(Debug)]
pub(super) struct Image {
    pub module: Arc<DeviceModule>,
    /// For each kernel, its name, and its signature if it is built in.
    pub kernels: Vec<(CString, Option<Arc<Kernel>>)>,
    /// The architectures of its PTX and of its machine code.
    pub architectures: (u32, u32),
}

/// What the rules need to know of an image, and what it holds.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub header: Option<Header>,
    pub image: Result<Arc<Image>, Flaw>,
}

impl Reading {
    pub(super) fn of(bytes: &[u8], sm: u32) -> Self {
        let choice = Choice::of(bytes, sm);
        let header = choice.as_ref().ok().and_then(Choice::header);
        let image = choice.and_then(|choice| {
            let units = choice.units();
            let first = units.as_ref().ok().and_then(|units| units.first().cloned());
            let module: ir::Module = match &choice.cubin {
                Some(cubin) => cubin.module(units),
                None => ptx::link(&units?)?,
            };
            // Other code under a built-in kernel's name is not that kernel.
            let is_built_in = |name| first.iter().zip(&*BUILT_IN).any(|(own, other)| own.has_same_kernel(other, name));
            let kernels = module.kernels.iter().map(|it| {
                (
                    CString::new(&*it.name).unwrap_or_default(),
                    Kernel::of_symbol(&it.name).filter(|_| is_built_in(&it.name)),
                )
            });
            let (kernels, binary) = (kernels.collect(), choice.cubin.map_or(sm, |it| it.target.sm));
            let architectures = (first.map_or(binary, |it| it.header().target.sm), binary);
            Ok(Arc::new(Image { module: Arc::new(DeviceModule::new(module)), kernels, architectures }))
        });
        Self { header, image }
    }
}

impl Cuda {
    /// Ten times a device's major compute capability, plus the minor.
    pub(crate) fn capability_of(&self, device: i64) -> u32 {
        let part = |number: u64| self.attribute_of(device, number as u32).unwrap_or(0).unsigned_abs();
        10 * part(device_attribute::MAJOR) + part(device_attribute::MINOR)
    }

    /// The newest version of PTX that the driver compiles, as ten times the major plus the minor.
    pub(crate) fn newest_ptx_version(&self) -> u64 {
        match (self.version() / 1000, self.version() % 1000 / 10) {
            (12, minor @ 6..) => 79 + minor,
            (major, minor) => 10 * (major - 4).max(1) + minor,
        }
        .unsigned_abs()
        .into()
    }

    /// Puts device code before the rules. `log` gets what is wrong with it.
    pub(super) fn admit_code(
        &mut self,
        device: i64,
        header: Option<Header>,
        flaw: Option<&Flaw>,
        log: impl FnOnce(&str),
    ) -> Outcome {
        let Header { version: (major, minor), target } =
            header.unwrap_or(Header { version: (0, 0), target: Target::default() });
        let (version, is_specific) = (u64::from(major) * 10 + u64::from(minor.min(9)), target.suffix == Some('a'));
        let call = calls::device_code(device, flaw.map_or(flaw::NONE, |it| it.0), version, target.sm, is_specific);
        let Err(stop) = self.admit(call) else { return Ok(()) };
        let is_about_flaw = self.last_rule().is_some_and(|rule| rule.id.starts_with("cuda/code/flaw"));
        let stop = match flaw.filter(|_| is_about_flaw) {
            Some(Flaw(_, text)) => stop.with_note(text),
            None => stop.with_note(&format!("the PTX has version {major}.{minor}, and is for {target}")),
        };
        log(stop.message());
        Err(stop)
    }

    pub(super) fn admit_image(&mut self, device: i64, reading: Reading, log: impl FnOnce(&str)) -> Outcome<Arc<Image>> {
        self.admit_code(device, reading.header, reading.image.as_ref().err(), log)?;
        reading.image.map_err(|_| Failure::Unsound("the image cannot be read").into())
    }
}

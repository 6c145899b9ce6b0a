//! A simulated driver for an executable that has the simulator in it, as a Rust test does.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use drygpu_spec::Diagnostic;

use super::library::Library;
use super::{Folder, Setup, cannot_prepare};

/// The folder from which one process loads shims in place of the driver's libraries, until this is dropped.
pub struct Hosted(Folder);

impl Hosted {
    /// Makes `command` load them. `shims` has the bytes that stand for each library's binary.
    pub fn new(
        mut setup: Setup,
        shims: &[(&str, &[u8])],
        stamp: &str,
        command: &mut Command,
    ) -> Result<Self, Diagnostic> {
        let (plan, folder) = (super::plan(&mut setup, None)?, Folder::new().map_err(cannot_prepare)?);
        let write = |library: &Library| {
            let (path, shim) = (folder.path().join(library.binary), shims.iter().find(|it| it.0 == library.binary));
            fs::write(&path, shim.ok_or(io::ErrorKind::NotFound)?.1).map(|()| path)
        };
        let mut prepare = || {
            let client = plan.client.as_ref().map(write).transpose()?;
            plan.offer(&write(&plan.library)?, client, &folder, command)?;
            setup.write(folder.path(), stamp)
        };
        prepare().map_err(cannot_prepare)?;
        Ok(Self(folder))
    }

    /// What the process gives to [`Host::start`](crate::inside::hosted::Host::start).
    pub fn folder(&self) -> &Path {
        self.0.path()
    }
}

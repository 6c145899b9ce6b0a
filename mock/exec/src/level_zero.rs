//! What `exec` knows of the Level Zero driver before the program starts.

use std::path::Path;

use drygpu_mock_level_zero::{NO_POOLING, Simulator};
use drygpu_spec::Diagnostic;
use drygpu_spec::rules::Rules;
use drygpu_spec::text::SpecFiles;

use super::library::Library;
use super::{Plan, Setup};

pub(super) const LIBRARY: Library = Library { binary: "drygpu-level-zero", names: &["libze_drygpu.so.1"] };

/// The loader opens the drivers that this lists, and no others.
const VARIABLE: &str = "ZE_ENABLE_ALT_DRIVERS";

/// Completes the setup, and tries it here so that a mistake is found before the program starts.
pub(super) fn plan(setup: &mut Setup, spec: Option<&Path>) -> Result<Plan, Diagnostic> {
    if let Some(spec) = spec {
        setup.rules = Some(Rules::load(&SpecFiles::read(spec)?, "level-zero")?.into());
    }
    let simulator = Simulator::new(setup.settings()).map_err(Diagnostic::new)?;
    Ok(Plan {
        library: LIBRARY,
        client: None,
        named_by: Some(VARIABLE),
        defaults: &[NO_POOLING],
        appended: &[],
        absent: Vec::new(),
        pending_faults: simulator.unfired_faults().iter().map(ToString::to_string).collect(),
    })
}

//! What `exec` knows of the CUDA driver before the program starts.

use std::path::Path;

use drygpu_mock::Fault;
use drygpu_mock_cuda::Simulator;
use drygpu_mock_cuda_runtime::{modelled, names};
use drygpu_spec::Diagnostic;
use drygpu_spec::rules::Rules;
use drygpu_spec::text::{SpecFiles, suggest};

use super::library::Library;
use super::{Plan, Setup};

pub(super) const LIBRARY: Library = Library { binary: "drygpu-libcuda", names: &["libcuda.so.1", "libcuda.so"] };

pub(super) const RUNTIME: Library = Library { binary: "drygpu-libcudart", names: &["libcudart.so.13"] };

/// Completes the setup, and tries it here so that a mistake is found before the program starts.
pub(super) fn plan(setup: &mut Setup, spec: Option<&Path>) -> Result<Plan, Diagnostic> {
    if let Some(spec) = spec {
        setup.rules = Some(Rules::load(&SpecFiles::read(spec)?, "cuda")?.into());
    }
    let modelled =
        || names().filter(|name| modelled(name).is_some() && !name.ends_with("_ptsz") && !name.ends_with("_ptds"));
    let mut of_runtime = setup.faults.iter().filter_map(Fault::call).filter(|name| name.starts_with("cuda"));
    if let Some(name) = of_runtime.find(|&name| modelled().all(|known| known != name)) {
        return Err(Diagnostic::new(format!("unknown call `{name}`{}", suggest(name, modelled()))));
    }
    let simulator = Simulator::new(setup.settings()).map_err(Diagnostic::new)?;
    let _bound = simulator.bind();
    Ok(Plan {
        library: LIBRARY,
        client: Some(RUNTIME),
        named_by: None,
        // PyCUDA's cache does not know of nvcc's variable, so it would mix cubins with and without their PTX.
        defaults: &[("PYCUDA_DISABLE_CACHE", "1")],
        // With line information a cubin keeps the PTX that it was made from.
        // NVIDIA's runtime library cannot start here, and a shared one can be replaced.
        appended: &[("NVCC_APPEND_FLAGS", "-lineinfo -cudart shared")],
        absent: drygpu_mock_cuda::symbols::newer_than(drygpu_mock_cuda::driver_version()).collect(),
        pending_faults: simulator.unfired_faults().iter().map(ToString::to_string).collect(),
    })
}

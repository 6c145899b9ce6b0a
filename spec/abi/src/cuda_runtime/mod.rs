//! The CUDA runtime API, as far as cases call it. Where a handle is the driver's, it has the driver's name.
#![allow(missing_docs, non_camel_case_types, non_snake_case, non_upper_case_globals)]

crate::declare::topics! {
    /// The runtime library's functions, by topic. One that it lacks is `None`.
    Functions -> cudaError_t;
    device: DeviceFunctions,
    memory: MemoryFunctions,
    work: WorkFunctions,
}

//! Run and check GPU programs with no GPU, and prove that the stand-in tells the truth.
//!
//! The attribute `#[drygpu::test]` gives a test that uses CUDA or Level Zero a simulated machine.
//!
//! Code written against [`Adapter`] runs on a [`MockAdapter`] in tests and on
//! [`cuda::CudaAdapter`] in production. A [`Suite`] holds either, or an adapter of your own, to
//! the same cases.
//!
//! With `default-features = false` this crate is the mock alone. The default feature `full` adds
//! the real adapters, the suite, reports, fuzzing and the command.
//!
//! ```
//! use drygpu::{Adapter, Code, ContextFlags, MockAdapter, Topology};
//!
//! let mut gpu = MockAdapter::new(&Topology::open("h100")?);
//! let refusal = gpu.context_create(&[], ContextFlags::empty()).unwrap_err();
//! assert_eq!(refusal.code, Code::InvalidSize);
//! # Ok::<(), drygpu::Diagnostic>(())
//! ```
#![deny(unsafe_code)]

#[cfg(feature = "full")]
mod audit;
#[cfg(feature = "full")]
mod deviations;
#[cfg(feature = "full")]
mod fuzz;
#[cfg(feature = "full")]
mod os;
#[cfg(feature = "full")]
mod report;
#[cfg(feature = "full")]
mod review;
#[cfg(feature = "full")]
mod run;
#[cfg(feature = "full")]
mod suite;
#[cfg(feature = "full")]
mod suppressions;
#[cfg(feature = "full")]
mod sweeps;
#[cfg(feature = "full")]
mod target;
#[cfg(feature = "full")]
mod worker;

#[doc(hidden)]
#[cfg(feature = "full")]
pub mod attribute;
#[doc(hidden)]
#[cfg(feature = "full")]
pub mod cli;

#[cfg(feature = "full")]
pub use attribute::{is_simulated, take_findings, take_trace};
/// Runs a test on a simulated machine of its own, whichever binding of CUDA or Level Zero it uses.
///
/// A finding, or a call that is not modelled, fails the test. Each option is text, as `drygpu exec` takes it.
///
/// | Option | Meaning |
/// |---|---|
/// | `machine = "4xislands"` | A built-in machine or a machine file. The default is `h200` |
/// | `fault = "fail:cuMemAlloc:2"` | A fault to inject; can be repeated |
/// | `schedule = "eager"` | When queued work runs |
/// | `allow = "leak"` | Kinds of finding to tolerate; can be repeated |
/// | `sweep` | Runs the test again for each call that can fail. It must then not panic, hang or have a finding |
///
/// With `DRYGPU_HARDWARE=1` the test uses the installed driver, and nothing is checked.
#[cfg(feature = "full")]
pub use drygpu_macros::test;
pub use drygpu_mock::{
    ErrorPath, Fault, Finding, Gpu, Launch, Link, MockAdapter, Schedule, Sweep, Topology, TopologyBuilder, sweep,
};
#[cfg(feature = "full")]
pub use drygpu_real::{cuda, level_zero};
pub use drygpu_spec::{
    Adapter, Arg, Buffer, Code, Connection, Context, ContextFlags, ContextInfo, Device, DeviceCode, DeviceInfo,
    Diagnostic, Error, Event, FindingKind, Grid, HostPages, Image, ImageFormat, ImageShape, Layer, MapFlags,
    MemoryFlags, MemoryInfo, MemoryKind, Module, Param, PeerInfo, Platform, PointerInfo, Ptr, Queue, QueueFlags,
    QueueInfo, Reach, Rect, RegisterFlags, Result, Statistics, builtin_kernel, page_size,
};
#[cfg(feature = "full")]
pub use fuzz::{Difference, Fuzz, FuzzReport};
#[cfg(feature = "full")]
pub use report::{Answerer, CaseReport, DeviceReport, Failure, RanOn, Refusal, Report, Status, Summary};
#[cfg(feature = "full")]
pub use suite::Suite;

//! A simulated GPU machine, and [`MockAdapter`], which presents it as the portable contract.
//!
//! The mock holds real bytes, runs queued work as late as it may, and reports the bugs that
//! hardware hides as [`Finding`]s. It has no validation but the YAML rules of `drygpu-spec`.
//!
//! Modules that are hidden from this documentation serve the simulated drivers. They are not part
//! of the stable interface.
#![deny(unsafe_code)]

mod adapter;
mod finding;
mod mock_adapter;
mod sweep;

#[doc(hidden)]
pub mod driver;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod topology;
#[doc(hidden)]
pub mod validation;

pub use finding::Finding;
pub use machine::{Fault, Launch, Schedule};
pub use mock_adapter::MockAdapter;
pub use sweep::{ErrorPath, Sweep, panic_message, sweep};
pub use topology::{Gpu, Link, Topology, TopologyBuilder};

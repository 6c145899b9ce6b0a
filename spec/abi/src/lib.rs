//! C types, constants and function tables of GPU driver APIs. Nothing here links to a driver.
//!
//! Names are the vendor's, so the vendor's reference documents them.

mod declare;

pub mod cuda;
pub mod cuda_runtime;
pub mod level_zero;
#[doc(hidden)]
pub mod unified_runtime;

pub use declare::{Declaration, Parameter, Record, TypeKind};

//! The [`Adapter`](drygpu_spec::Adapter) contract over real drivers.
//!
//! A call passes three layers. `runtime` validates it and keeps the handles, `engine` orders
//! commands and moves data between devices, and a `Backend` such as [`cuda`] calls the driver.
//! The first two are the same for every driver.

mod backend;
mod engine;
mod geometry;
mod library;
mod refusal;
mod runtime;
#[cfg(test)]
mod tests;

pub mod cuda;
pub mod level_zero;
#[doc(hidden)]
pub mod unified_runtime;

//! Device code: front ends lower it to [`ir`], which [`run`] executes and checks.
//!
//! This crate knows no API and no machine. It serves `drygpu-mock`, and is not part of drygpu's stable interface.
#![deny(unsafe_code)]

#[cfg(feature = "images")]
pub mod image;
pub mod ir;
pub mod ops;
pub mod ptx;
pub mod run;
pub mod spirv;

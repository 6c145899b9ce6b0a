//! What is right: the [`Adapter`] trait, and the YAML rules and cases that give it meaning.
#![deny(unsafe_code)]

mod adapter;

pub use adapter::*;

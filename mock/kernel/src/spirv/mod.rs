//! SPIR-V for OpenCL and Level Zero, as a front end.
//!
//! [`Unit::parse`] reads a module's declarations and [`link`] joins units. A kernel is lowered when it is first needed,
//! with the functions that it calls inlined. Every pointer is a generic address, and a composite is a list of scalars.
//! A warp always has 32 lanes, and holds as many sub-groups as fit.

mod arithmetic;
mod atomic;
mod body;
mod builder;
mod builtins;
mod composite;
mod constants;
mod groups;
mod images;
mod library;
mod lines;
mod link;
mod lower;
mod memory;
mod opencl;
mod types;
mod unit;
mod words;

pub use link::{Argument, Linked, Signature, link};
pub use unit::{MAX_BYTES, Unit};

/// The sizes that a sub-group may have. A kernel that asks for none has the last.
pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];

/// The [environment](crate::run::Config::environment) of a launch.
pub fn environment([x, y, z]: [u64; 3], sub_group: u32) -> Vec<u64> {
    vec![x, y, z, sub_group.into()]
}

/// Where the size of a sub-group is in that, after the global offset.
const SUB_GROUP: u8 = 3;

type Id = u32;
/// An error says what is wrong or not implemented, as a noun phrase.
type Result<T> = std::result::Result<T, String>;

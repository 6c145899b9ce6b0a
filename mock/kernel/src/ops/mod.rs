//! The operations on registers that front ends lower arithmetic to. Each gives the bits that NVIDIA's hardware does.

pub mod approximate;
pub mod atomic;
pub mod collective;
pub mod compare;
pub mod convert;
mod exact;
pub mod float;
mod format;
pub mod image;
pub mod integer;
pub mod matrix;
#[allow(unsafe_code)]
pub mod print;
pub mod texture;

pub use exact::{Exact, Number, Rounding};
pub use format::Format;
pub use integer::Int;

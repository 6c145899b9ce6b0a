//! Runs a kernel, a warp at a time, with every check on.
//!
//! [`Code`] is a kernel made ready to run. A [`Launch`] runs it in slices, and reaches memory only through its [`Host`].
//! Blocks run one after the other, unless one waits: then more are started beside it, as many as the device would hold.
//! Other cores run later blocks ahead of their turn, in a way that changes no result.

#[allow(unsafe_code)]
mod ahead;
mod barrier;
mod block;
mod calls;
mod collective;
mod compile;
#[allow(unsafe_code)]
mod execute;
#[allow(unsafe_code)]
mod host;
mod launch;
#[allow(unsafe_code)]
mod memory;
mod race;
#[allow(unsafe_code)]
mod registers;
mod report;
mod state;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;
#[allow(unsafe_code)]
mod unwritten;
mod warp;

pub use compile::Code;
pub use host::{Bitmap, CHUNK, Host, Key, Place, Stray, Touched, Window};
pub use launch::{Ending, Launch, Progress};
pub use report::{Kind, Report, demangle};
pub use state::Config;

//! The adapter over the Level Zero core API.

mod backend;
mod backlog;
mod context;
mod copy;
mod driver;
mod event;
mod event_pools;
mod kernels;
mod list;
mod memory;
mod module;
mod programs;
mod spirv;
mod topology;
mod unmapped;

use drygpu_spec::Result;

pub use driver::Driver;
#[doc(hidden)]
pub use spirv::module as spirv;

use crate::runtime::{Runtime, forward_adapter};

/// The portable contract on the GPUs of one Level Zero driver.
///
/// Dropping the adapter waits for its commands and releases everything that it made. The driver's
/// default context stays.
///
/// ```
/// use drygpu_real::level_zero::{Driver, LevelZeroAdapter};
/// use drygpu_spec::Adapter;
///
/// match Driver::load() {
///     Ok(driver) => println!("{:?}", LevelZeroAdapter::new(driver)?.devices()?),
///     Err(missing) => println!("no GPU: {missing}"),
/// }
/// # Ok::<(), drygpu_spec::Error>(())
/// ```
pub struct LevelZeroAdapter(Runtime<backend::LevelZero>);

impl LevelZeroAdapter {
    /// Asks the driver about its devices and its default context.
    pub fn new(driver: Driver) -> Result<Self> {
        Ok(Self(Runtime::new(backend::LevelZero::new(&driver)?)))
    }
}

forward_adapter!(LevelZeroAdapter);

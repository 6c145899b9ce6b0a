//! The one function that returns a handle in place of a result.

use super::*;

crate::declare::topic! {
    handles {}
    integers {}
    constants {}
    structs {}
    /// The default context.
    functions DefaultContextFunctions -> ze_context_handle_t {
        zeDriverGetDefaultContext(driver: ze_driver_handle_t);
    }
}

impl From<ze_context_handle_t> for u64 {
    fn from(context: ze_context_handle_t) -> Self {
        context.0 as u64
    }
}

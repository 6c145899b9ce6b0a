//! The CUDA driver API. A function has the name of its symbol, version suffix included.
#![allow(missing_docs, non_camel_case_types, non_snake_case)]

use std::ffi::{CStr, c_void};

use crate::Declaration;

macro_rules! topics {
    ($($topic:ident: $table:ident,)*) => {
        $(
            mod $topic;
            pub use $topic::*;
        )*

        /// A driver's functions, by topic. One that the driver lacks is `None`.
        ///
        /// ```
        /// // SAFETY: null is always a valid answer.
        /// let table = unsafe { drygpu_abi::cuda::Functions::from_lookup(|_| std::ptr::null()) };
        /// assert!(table.device.cuInit.is_none());
        /// ```
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        pub struct Functions {
            $(pub $topic: $table,)*
        }

        impl Functions {
            /// Asks `lookup` for each function by its symbol's name.
            ///
            /// # Safety
            ///
            /// Each answer must be null, or the address of a function with that symbol's signature.
            pub unsafe fn from_lookup(lookup: impl Fn(&CStr) -> *const c_void) -> Self {
                // SAFETY: the caller's promise is the one that each table needs.
                unsafe { Self { $($topic: $table::from_lookup(&lookup),)* } }
            }

            /// Calls the function of that symbol with the bytes of each argument; `None` if the driver lacks it.
            ///
            /// # Safety
            ///
            /// The arguments must meet that function's own requirements.
            ///
            /// # Panics
            ///
            /// If their number or sizes are not those of the declaration.
            pub unsafe fn call(&self, symbol: &str, arguments: &[&[u8]]) -> Option<CUresult> {
                // SAFETY: the caller's promise is the one that each table needs.
                unsafe { None$(.or_else(|| self.$topic.call(symbol, arguments)))* }
            }
        }

        /// Everything that this module claims about `cuda.h`.
        pub fn declarations() -> impl Iterator<Item = &'static Declaration> {
            [$($topic::DECLARATIONS),*].into_iter().flatten()
        }
    };
}

topics! {
    error: ErrorFunctions,
    device: DeviceFunctions,
    context: ContextFunctions,
    stream: StreamFunctions,
    memory: MemoryFunctions,
    pool: PoolFunctions,
    array: ArrayFunctions,
    copy: CopyFunctions,
    kernel: KernelFunctions,
}

//! Gives a wrapper of a `Runtime` the `Adapter` trait, whose methods the runtime has as its own.

/// Implements `Adapter` and `Debug` for a tuple struct whose first field is a `Runtime`.
macro_rules! forward_adapter {
    ($adapter:ty) => {
        const _: () = {
            use drygpu_spec::*;

            adapter_methods!($crate::runtime::forward_adapter, $adapter:);

            impl std::fmt::Debug for $adapter {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.debug_struct(stringify!($adapter)).finish_non_exhaustive()
                }
            }

            const fn can_change_threads<T: Send>() {}
            can_change_threads::<$adapter>();
        };
    };
    ($adapter:ty: $($method:ident($($param:ident: $ty:ty),*) -> $output:ty;)*) => {
        // A method added to the trait with a default body must not be forgotten here.
        #[warn(clippy::missing_trait_methods)]
        impl drygpu_spec::Adapter for $adapter {
            $(fn $method(&mut self, $($param: $ty),*) -> drygpu_spec::Result<$output> {
                self.0.$method($($param),*)
            })*
        }
    };
}

pub(crate) use forward_adapter;

//! Macros that declare a piece of a C API once, as Rust items and as data for the header check.

/// One claim about a vendor's header. Types are spelled as in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Declaration {
    /// A type has this size and alignment.
    Type { name: &'static str, size: usize, align: usize },
    /// A struct has a field of this type at this offset.
    Field { of: &'static str, name: &'static str, ty: &'static str, offset: usize },
    /// A constant has this value.
    Constant { name: &'static str, value: i128 },
    /// A function has this signature.
    Function { name: &'static str, params: &'static [&'static str], returns: &'static str },
}

/// Declares one topic of an API: its handles, integer types, constants, structs and functions.
macro_rules! topic {
    (
        handles { $($handle:ident),* $(,)? }
        integers { $($integer:ident = $repr:ty;)* }
        constants { $($kind:ty { $($constant:ident = $value:expr,)* })* }
        structs { $($record:ident { $($field:ident: $field_ty:ty,)* })* }
        $(#[$doc:meta])*
        functions $table:ident -> $returns:ty { $($function:ident($($param:ident: $param_ty:ty),* $(,)?);)* }
    ) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
            #[repr(transparent)]
            pub struct $handle(pub *mut ::std::ffi::c_void);

            // SAFETY: a handle is a name that only the driver looks behind.
            unsafe impl Send for $handle {}
            // SAFETY: as above.
            unsafe impl Sync for $handle {}
        )*
        $(pub type $integer = $repr;)*
        $($(pub const $constant: $kind = $value;)*)*
        $(
            #[derive(Clone, Copy, Debug, Default)]
            #[repr(C)]
            pub struct $record { $(pub $field: $field_ty,)* }
        )*

        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        pub struct $table {
            $(pub $function: Option<unsafe extern "C" fn($($param: $param_ty),*) -> $returns>,)*
        }

        impl $table {
            /// Asks `lookup` for each function by its symbol's name.
            ///
            /// # Safety
            ///
            /// Each answer must be null, or the address of a function with that symbol's signature.
            pub unsafe fn from_lookup(lookup: &dyn Fn(&::std::ffi::CStr) -> *const ::std::ffi::c_void) -> Self {
                Self {
                    $($function: {
                        let name = const { $crate::declare::symbol(concat!(stringify!($function), "\0")) };
                        // SAFETY: null becomes `None`, and the caller vouches for any other address.
                        unsafe {
                            ::std::mem::transmute::<
                                *const ::std::ffi::c_void,
                                Option<unsafe extern "C" fn($($param_ty),*) -> $returns>,
                            >(lookup(name))
                        }
                    },)*
                }
            }
        }

        pub(super) const DECLARATIONS: &[$crate::Declaration] = &[
            $($crate::declare::layout::<$handle>(stringify!($handle)),)*
            $($crate::declare::layout::<$integer>(stringify!($integer)),)*
            $($($crate::Declaration::Constant { name: stringify!($constant), value: $constant as i128 },)*)*
            $(
                $crate::declare::layout::<$record>(stringify!($record)),
                $($crate::Declaration::Field {
                    of: stringify!($record),
                    name: stringify!($field),
                    ty: stringify!($field_ty),
                    offset: ::std::mem::offset_of!($record, $field),
                },)*
            )*
            $($crate::Declaration::Function {
                name: stringify!($function),
                params: &[$(stringify!($param_ty)),*],
                returns: stringify!($returns),
            },)*
        ];
    };
}
pub(crate) use topic;

pub(crate) const fn layout<T>(name: &'static str) -> Declaration {
    Declaration::Type { name, size: size_of::<T>(), align: align_of::<T>() }
}

pub(crate) const fn symbol(name: &'static str) -> &'static std::ffi::CStr {
    match std::ffi::CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(symbol) => symbol,
        Err(_) => panic!("a symbol's name ends with its only zero byte"),
    }
}

//! Macros that declare a piece of a C API once, as Rust items and as data for the header check.

/// One claim about a vendor's header. Types are spelled as in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Declaration {
    /// A type has this size and alignment.
    Type { name: &'static str, kind: TypeKind, size: usize, align: usize },
    /// A struct has a field of this type at this offset.
    Field { of: &'static str, name: &'static str, ty: &'static str, offset: usize },
    /// A constant has this value.
    Constant { name: &'static str, value: i128 },
    /// A function has this signature.
    Function { name: &'static str, params: &'static [Parameter], returns: &'static str },
    /// A type is a pointer to a function that has these parameters and returns nothing.
    Callback { name: &'static str, params: &'static [Parameter], returns: &'static str },
}

/// What a declared type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// A pointer that only the driver looks behind.
    Handle,
    /// An integer or an enumeration.
    Integer {
        /// Whether it can be negative.
        signed: bool,
    },
    /// A struct, whose fields are declared too.
    Struct,
}

/// A parameter of a declared function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, which need not be the header's.
    pub name: &'static str,
    /// Its type, spelled as in Rust.
    pub ty: &'static str,
    /// Where the type alone would mislead: `input`, `output`, `updated` for one value that the function reads and
    /// may change, `filled` for an array of the caller's that it writes, or `address` for any address.
    pub direction: Option<&'static str>,
}

impl Parameter {
    /// Whether the function gives a result through it. Unless marked, that is each `*mut` to other than `c_void`.
    pub fn is_output(&self) -> bool {
        match self.direction {
            Some(direction) => direction == "output",
            None => self.ty.strip_prefix("*mut ").is_some_and(|target| target != "c_void"),
        }
    }
}

/// A declared struct.
pub trait Record: Copy {
    /// Stores each field, and leaves the padding between them as it is. Programs compare whole structs byte by byte.
    ///
    /// # Safety
    ///
    /// `to` must have room for one. It need not be aligned.
    unsafe fn store_fields(self, to: *mut Self);
}

/// Declares one topic of an API: its handles, integer types, constants, structs and functions.
///
/// Under `unions` goes a type whose fields overlap, with its size in 8-byte words. Each field has its offset, and in
/// brackets the members that lead to it in C, if any do.
macro_rules! topic {
    (
        handles { $($handle:ident),* $(,)? }
        integers { $($integer:ident = $repr:ty;)* }
        constants { $($kind:ty { $($constant:ident = $value:expr,)* })* }
        structs { $($record:ident { $($field:ident: $field_ty:ty,)* })* }
        $(unions {
            $($union:ident[$words:literal] { $($member:ident $([$path:literal])? @ $at:literal: $member_ty:ty,)* })*
        })?
        $(opaque { $($opaque:ident),* })?
        $(callbacks { $($callback:ident($($given:ident: $given_ty:ty),*) $(-> $gives:ty)?;)* })?
        $(#[$doc:meta])*
        functions $table:ident -> $returns:ty {
            $($function:ident($($(#[$direction:ident])? $param:ident: $param_ty:ty),* $(,)?);)*
        }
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
            #[derive(Clone, Copy, Debug)]
            #[repr(C)]
            pub struct $record { $(pub $field: $field_ty,)* }

            impl Default for $record {
                fn default() -> Self {
                    // SAFETY: a C struct holds only numbers and raw pointers, for which zero is valid.
                    unsafe { ::std::mem::zeroed() }
                }
            }

            impl $crate::Record for $record {
                #[inline]
                unsafe fn store_fields(self, to: *mut Self) {
                    // SAFETY: the caller vouches for the room.
                    unsafe { $((&raw mut (*to).$field).write_unaligned(self.$field);)* }
                }
            }
        )*
        $($(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            #[repr(C)]
            pub struct $union([u64; $words]);

            impl $union {
                $(pub fn $member(&mut self) -> &mut $member_ty {
                    const { assert!($at + size_of::<$member_ty>() <= 8 * $words && $at % align_of::<$member_ty>() == 0) };
                    // SAFETY: the member is inside and aligned, and any bytes are valid for a type of C's.
                    unsafe { &mut *self.0.as_mut_ptr().byte_add($at).cast() }
                })*
            }
        )*)?
        $($(
            /// A struct that is only ever pointed to.
            #[repr(C)]
            #[derive(Debug)]
            pub struct $opaque([u8; 0]);
        )*)?
        $($(pub type $callback = Option<unsafe extern "C" fn($($given: $given_ty),*) $(-> $gives)?>;)*)?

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

            pub(super) unsafe fn call(&self, symbol: &str, arguments: &[&[u8]]) -> Option<$returns> {
                match symbol {
                    $(stringify!($function) => {
                        let [$($param),*] = arguments else { panic!("{symbol} was given the wrong number of arguments") };
                        // SAFETY: the caller vouches for the arguments.
                        Some(unsafe { self.$function?($($crate::declare::from_bytes($param)),*) })
                    })*
                    _ => None,
                }
            }
        }

        pub(super) const DECLARATIONS: &[$crate::Declaration] = &[
            $($crate::declare::layout::<$handle>(stringify!($handle), $crate::TypeKind::Handle),)*
            $($crate::declare::layout::<$integer>(
                stringify!($integer),
                $crate::TypeKind::Integer { signed: <$integer>::MIN != 0 },
            ),)*
            $($($crate::Declaration::Constant { name: stringify!($constant), value: $constant as i128 },)*)*
            $(
                $crate::declare::layout::<$record>(stringify!($record), $crate::TypeKind::Struct),
                $($crate::Declaration::Field {
                    of: stringify!($record),
                    name: stringify!($field),
                    ty: stringify!($field_ty),
                    offset: ::std::mem::offset_of!($record, $field),
                },)*
            )*
            $($(
                $crate::declare::layout::<$union>(stringify!($union), $crate::TypeKind::Struct),
                $($crate::Declaration::Field {
                    of: stringify!($union),
                    name: concat!($($path, ".",)? stringify!($member)),
                    ty: stringify!($member_ty),
                    offset: $at,
                },)*
            )*)?
            $($crate::Declaration::Function {
                name: stringify!($function),
                params: &[$($crate::Parameter {
                    name: stringify!($param),
                    ty: stringify!($param_ty),
                    direction: [$(stringify!($direction))?].first().copied(),
                }),*],
                returns: stringify!($returns),
            },)*
            $($($crate::Declaration::Callback {
                name: stringify!($callback),
                returns: [$(stringify!($gives),)? "c_void"][0],
                params: &[$($crate::Parameter { name: stringify!($given), ty: stringify!($given_ty), direction: None }),*],
            },)*)?
        ];
    };
}
pub(crate) use topic;

/// Gathers the topics of one API.
macro_rules! topics {
    ($(#[$doc:meta])* Functions -> $returns:ty; $($topic:ident: $table:ident,)*) => {
        $(
            mod $topic;
            pub use $topic::*;
        )*

        $(#[$doc])*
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
            pub unsafe fn from_lookup(lookup: impl Fn(&::std::ffi::CStr) -> *const ::std::ffi::c_void) -> Self {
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
            pub unsafe fn call(&self, symbol: &str, arguments: &[&[u8]]) -> Option<$returns> {
                // SAFETY: the caller's promise is the one that each table needs.
                unsafe { None$(.or_else(|| self.$topic.call(symbol, arguments).map(Into::into)))* }
            }
        }

        /// Everything that this module claims about the vendor's header.
        pub fn declarations() -> impl Iterator<Item = &'static $crate::Declaration> {
            [$($topic::DECLARATIONS),*].into_iter().flatten()
        }
    };
}
pub(crate) use topics;

pub(crate) const fn layout<T>(name: &'static str, kind: TypeKind) -> Declaration {
    Declaration::Type { name, kind, size: size_of::<T>(), align: align_of::<T>() }
}

/// # Safety
///
/// The bytes must be a valid `T`.
pub(crate) unsafe fn from_bytes<T>(bytes: &[u8]) -> T {
    assert_eq!(bytes.len(), size_of::<T>(), "an argument has the size of its parameter");
    // SAFETY: there are enough bytes, and the caller vouches for them.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

pub(crate) const fn symbol(name: &'static str) -> &'static std::ffi::CStr {
    match std::ffi::CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(symbol) => symbol,
        Err(_) => panic!("a symbol's name ends with its only zero byte"),
    }
}

/// The name of the first constant with that value.
pub(crate) fn constant_name(declarations: &[Declaration], wanted: u32) -> Option<&'static str> {
    declarations.iter().find_map(|declaration| match *declaration {
        Declaration::Constant { name, value } if value == i128::from(wanted) => Some(name),
        _ => None,
    })
}

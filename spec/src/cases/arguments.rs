//! The arguments of a call, and their conversion to Rust types.

use super::{Bytes, Signature, Value};
use crate::{Ptr, Rect};

/// One call's values, in the order of its parameters however they were written.
#[derive(Debug)]
pub struct Arguments {
    signature: &'static Signature,
    values: std::iter::Enumerate<std::vec::IntoIter<Value>>,
}

impl Arguments {
    /// `values` has [`Value::Null`] for each argument that was left out, or for an output [`Value::Nothing`].
    pub(super) fn new(signature: &'static Signature, values: Vec<Value>) -> Self {
        Self { signature, values: values.into_iter().enumerate() }
    }

    /// The name of the call.
    pub fn name(&self) -> &'static str {
        self.signature.name
    }

    /// The arguments that have not been taken.
    pub fn into_values(self) -> Vec<Value> {
        self.values.map(|(_, value)| value).collect()
    }

    /// Takes the next argument.
    pub fn take<T: FromValue>(&mut self) -> Result<T, String> {
        let name = self.name();
        let (index, value) = self.values.next().ok_or_else(|| format!("`{name}` has no more arguments"))?;
        T::from_value(value).map_err(|cause| format!("`{}` of `{name}`: {cause}", self.signature.params[index].0))
    }
}

/// A Rust type that a case's value can stand for.
pub trait FromValue: Sized {
    /// Converts, or says why not. Nothing is cut to fit.
    fn from_value(value: Value) -> Result<Self, String>;
}

macro_rules! from_value {
    ($($type:ty, $wanted:literal: { $($pattern:pat $(if $guard:expr)? => $made:expr),* $(,)? })*) => {$(
        impl FromValue for $type {
            fn from_value(value: Value) -> Result<Self, String> {
                match value {
                    $($pattern $(if $guard)? => Ok($made),)*
                    other => Err(format!("expected {}, found {other}", $wanted)),
                }
            }
        }
    )*};
}
pub(super) use from_value;

from_value! {
    i128, "an integer": { Value::Int(n) => n }
    u8, "an integer from 0 to 255": { Value::Int(n) if Self::try_from(n).is_ok() => n as Self }
    u32, "an unsigned 32-bit integer": { Value::Int(n) if Self::try_from(n).is_ok() => n as Self }
    u64, "an unsigned 64-bit integer": { Value::Int(n) if Self::try_from(n).is_ok() => n as Self }
    usize, "an unsigned 64-bit integer": { Value::Int(n) if Self::try_from(n).is_ok() => n as Self }
    bool, "a truth value": { Value::Bool(value) => value }
    String, "a string": { Value::Str(text) => text }
    Bytes, "bytes": { Value::Bytes(bytes) => bytes }
    Ptr, "a pointer": { Value::Pointer(address) => Self::from_raw(address), Value::Null => Self::NULL }
    Rect, "a rect": {
        record @ Value::Record(_) => Self {
            origin: FromValue::from_value(record.field("origin")?)?,
            row_pitch: FromValue::from_value(record.field("row_pitch")?)?,
            slice_pitch: FromValue::from_value(record.field("slice_pitch")?)?,
        }
    }
    [usize; 3], "a list of three integers": {
        Value::List(items) if items.len() == 3 => {
            let items = Vec::from_value(Value::List(items))?;
            [items[0], items[1], items[2]]
        }
    }
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self, String> {
        Ok(value)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self, String> {
        if let Value::Null = value { Ok(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self, String> {
        let Value::List(items) = value else { return Err(format!("expected a list, found {value}")) };
        items.into_iter().map(T::from_value).collect()
    }
}

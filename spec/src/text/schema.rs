//! JSON Schema for the values that drygpu's files write in a way of their own.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{OneOrMany, Size};
use crate::FindingKind;

/// In a schema, text that YAML may also read as a number or a truth value.
pub enum Scalar {}

/// The schema of a file that is read as `T`, in the draft that editors know best.
pub fn schema<T: JsonSchema>(title: &str) -> Schema {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema
}

macro_rules! schemas {
    ($($type:ty => $schema:tt),* $(,)?) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    Scalar => {"type": ["string", "number", "boolean"]},
    OneOrMany => {"type": ["string", "array"], "items": {"type": "string"}},
    Size => {"type": ["string", "integer"], "minimum": 0, "description": "Bytes, as in 4096 or 2 MiB."},
    FindingKind => {"enum": FindingKind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>()},
}

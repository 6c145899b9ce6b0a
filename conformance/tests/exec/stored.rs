//! Compares what is written today with a stored sample.

use serde_json::Value;

/// Whether `new` has all that `old` has. It may have more keys.
pub(crate) fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(key, old)| keeps(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(n, o)| keeps(n, o))
        }
        _ => new == old,
    }
}

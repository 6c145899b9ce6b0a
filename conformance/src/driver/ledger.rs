//! Remembers what a case has made in a driver, so that the next case finds none of it.

use drygpu_spec::cases::Value;

/// How one kind of object comes and goes.
pub(super) struct Lifetime {
    /// Calls whose first output is a new object, or with no output their first argument.
    pub(super) made_by: &'static [&'static str],
    /// Calls that end the object in their first argument. The runner uses the first.
    pub(super) ended_by: &'static [&'static str],
    /// Whether it is memory that the host can use, of the size in the first argument.
    pub(super) on_host: bool,
}

struct Object {
    lifetime: &'static Lifetime,
    value: Value,
    size: u64,
}

/// The live objects of one case, oldest first.
#[derive(Default)]
pub(super) struct Ledger(Vec<Object>);

fn raw(value: &Value) -> u64 {
    match *value {
        Value::Pointer(raw) | Value::Handle(_, raw) => raw,
        Value::Int(n) => n as u64,
        _ => 0,
    }
}

impl Ledger {
    /// Notes a call that succeeded.
    pub(super) fn note(&mut self, lifetimes: &'static [Lifetime], call: &str, inputs: &[Value], outputs: &[Value]) {
        let first = inputs.first().map_or(0, raw);
        self.0.retain(|object| !(object.lifetime.ended_by.contains(&call) && raw(&object.value) == first));
        if let Some(lifetime) = lifetimes.iter().find(|lifetime| lifetime.made_by.contains(&call))
            && let Some(value) = outputs.first().or(inputs.first()).filter(|value| raw(value) != 0)
        {
            self.0.push(Object { lifetime, value: value.clone(), size: first });
        }
    }

    /// Whether the range lies in memory that the driver gave to the host.
    pub(super) fn is_on_host(&self, address: u64, size: usize) -> bool {
        self.0.iter().filter(|object| object.lifetime.on_host).any(|object| {
            let end = address.checked_sub(raw(&object.value)).and_then(|offset| offset.checked_add(size as u64));
            end.is_some_and(|end| end <= object.size)
        })
    }

    /// The newest object, and the call that ends it.
    pub(super) fn pop(&mut self) -> Option<(&'static str, Value)> {
        self.0.pop().map(|object| (object.lifetime.ended_by[0], object.value))
    }
}

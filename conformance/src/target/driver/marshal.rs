//! Turns a case's values into the bytes of C arguments, and outputs back into values.

use drygpu_spec::Ptr;
use drygpu_spec::cases::driver::{CType, Function, Layout};
use drygpu_spec::cases::{Bytes, FromValue, Value};

/// What an output holds beforehand, so that one that is not written does not pass for zero.
const UNWRITTEN: u8 = 0xa5;

/// The least size of what an argument points to. A list that is too short goes on with zeros.
const ROOM: usize = 4096;

/// Gives the address of the runner's callback of this name.
pub(super) type Callbacks = fn(&str) -> Option<u64>;

/// The arguments of one call, and the memory that they point to.
pub(super) struct Frame {
    pub(super) arguments: Vec<Vec<u8>>,
    /// Words, so that any C type is aligned.
    pointees: Vec<Vec<u64>>,
    /// Each output's type, and its place in `pointees` unless it is null.
    outputs: Vec<(&'static CType, Option<usize>)>,
    /// The places in `pointees` of those that were inputs too.
    updated: Vec<usize>,
    /// The items that the output after a count has room for.
    room: usize,
    callbacks: Callbacks,
}

impl Frame {
    fn empty(callbacks: Callbacks) -> Self {
        let (arguments, pointees, outputs, updated) = Default::default();
        Self { arguments, pointees, outputs, updated, room: 0, callbacks }
    }

    /// `values` has the inputs, then for each output [`Value::Null`], or else nothing to have it filled.
    pub(super) fn new(function: &'static Function, values: &[Value], callbacks: Callbacks) -> Result<Self, String> {
        let mut frame = Self::empty(callbacks);
        let (inputs, outputs) = values.split_at(function.slots.iter().filter(|slot| !slot.output).count());
        let (mut inputs, mut outputs) = (inputs.iter(), outputs.iter());
        for slot in &function.slots {
            let value = if slot.output { outputs.next() } else { inputs.next() };
            let value = value.unwrap_or(&Value::Nothing);
            let bytes = match &slot.ty {
                CType::Count => frame.count(value),
                CType::Updated(ty) => frame.updated(ty, value),
                ty if slot.output => frame.output(ty, value),
                ty => frame.encode(ty, value),
            };
            frame.arguments.push(bytes.map_err(|cause| format!("`{}` of `{}`: {cause}", slot.name, function.name))?);
        }
        Ok(frame)
    }

    fn keep(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.resize((bytes.len() + 1).next_multiple_of(ROOM), 0);
        let mut words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
        let address = words.as_mut_ptr() as u64;
        self.pointees.push(words);
        address.to_le_bytes().into()
    }

    fn count(&mut self, value: &Value) -> Result<Vec<u8>, String> {
        let given = !matches!(value, Value::Null);
        self.room = if given { usize::from_value(value.clone())? } else { 0 };
        if self.room > ROOM {
            return Err(format!("there is room for {ROOM} items at most"));
        }
        self.outputs.push((&CType::Count, given.then_some(self.pointees.len())));
        Ok(if given { self.keep(self.room.to_le_bytes().into()) } else { vec![0; 8] })
    }

    fn updated(&mut self, ty: &'static CType, value: &Value) -> Result<Vec<u8>, String> {
        let (given, bytes) = (!matches!(value, Value::Null), self.encode(ty, value)?);
        let address = match ty {
            _ if !given => vec![0; 8],
            CType::Pointer(_) => bytes,
            _ => self.keep(bytes),
        };
        if let Value::List(items) = value {
            self.room = items.len();
        }
        self.outputs.push((ty, given.then(|| self.pointees.len() - 1)));
        self.updated.extend(given.then(|| self.pointees.len() - 1));
        Ok(address)
    }

    fn output(&mut self, ty: &'static CType, value: &Value) -> Result<Vec<u8>, String> {
        let (place, address) = match value {
            Value::Null => (None, vec![0; 8]),
            Value::Nothing => (Some(self.pointees.len()), self.keep(blank(ty, self.room))),
            _ => return Err("an output is either left out or `null`".into()),
        };
        self.outputs.push((ty, place));
        Ok(address)
    }

    fn encode(&mut self, ty: &CType, value: &Value) -> Result<Vec<u8>, String> {
        Ok(match (ty, value) {
            (_, Value::Null | Value::Nothing) => vec![0; ty.size()],
            (&CType::Int { size, signed }, &Value::Int(n)) => {
                let (low, bits) = (if signed { -1 << (size * 8 - 1) } else { 0 }, size * 8);
                if !(low..low + (1 << bits)).contains(&n) {
                    return Err(format!(
                        "{n} does not fit in {bits} {} bits",
                        if signed { "signed" } else { "unsigned" }
                    ));
                }
                n.to_le_bytes()[..size].into()
            }
            (CType::Float, &Value::Int(thousandths)) => (thousandths as f32 / 1000.0).to_le_bytes().into(),
            (CType::Address, Value::Pointer(raw)) => raw.to_le_bytes().into(),
            (CType::Handle(name), Value::Handle(kind, raw)) if kind.is_none_or(|kind| kind == *name) => {
                raw.to_le_bytes().into()
            }
            (CType::Callback(name), Value::Word(set, word)) if name == set => {
                (self.callbacks)(word).ok_or_else(|| format!("the runner has no {name}"))?.to_le_bytes().into()
            }
            (&CType::Bytes(size), Value::Bytes(bytes)) if bytes.len() == size => bytes.to_vec(),
            (CType::Struct(layout), Value::Record(given)) if given.len() == layout.fields.len() => {
                let mut bytes = vec![0; layout.size];
                for ((name, offset, ty), (field, value)) in layout.fields.iter().zip(given) {
                    // In a union, a field that is left out must not clear one that is given.
                    if name == field && matches!(value, Value::Null | Value::Nothing) {
                        continue;
                    }
                    let part = if name == field { self.encode(ty, value) } else { Err("it is missing".into()) };
                    bytes[*offset..][..ty.size()].copy_from_slice(&part.map_err(|cause| format!("`{name}`: {cause}"))?);
                }
                if let Some(tag) = layout.tag.filter(|_| matches!(given[0].1, Value::Null | Value::Nothing)) {
                    bytes[..4].copy_from_slice(&tag.to_le_bytes());
                }
                bytes
            }
            (CType::Pointer(target), Value::Str(text)) if **target == CType::Char => self.keep(text.clone().into()),
            (CType::Pointer(target), Value::Pointer(raw)) if **target == CType::Opaque => raw.to_le_bytes().into(),
            (CType::Pointer(target), Value::List(items)) => {
                let items: Result<Vec<_>, _> = items.iter().map(|item| self.encode(target, item)).collect();
                self.keep(items?.concat())
            }
            (CType::Pointer(target), Value::Record(_)) => {
                let bytes = self.encode(target, value)?;
                self.keep(bytes)
            }
            _ => return Err(format!("{value} is not of its type")),
        })
    }

    fn bytes(&self, place: usize) -> Vec<u8> {
        Vec::from_iter(self.pointees[place].iter().map(|word| word.to_le_bytes())).into_flattened()
    }

    fn written(&self, place: usize) -> Vec<u8> {
        let mut bytes = self.bytes(place);
        bytes.truncate(ROOM - 1);
        bytes
    }

    /// What each output holds, or null where it was passed as null.
    pub(super) fn results(&self) -> Vec<Value> {
        let mut count = 0;
        let mut result = |ty: &CType, place: usize| match ty {
            CType::Count => {
                count = self.pointees[place][0] as usize;
                count.into()
            }
            CType::Items(item) => {
                let bytes = self.bytes(place);
                Value::List(bytes.chunks(item.size()).take(count.min(self.room)).map(|at| decode(item, at)).collect())
            }
            CType::Pointer(item) if self.updated.contains(&place) => Value::List(
                self.written(place).chunks(item.size()).take(self.room).map(|at| decode(item, at)).collect(),
            ),
            _ => decode(ty, &self.written(place)),
        };
        self.outputs.iter().map(|&(ty, place)| place.map_or(Value::Null, |place| result(ty, place))).collect()
    }

    /// Whether the call changed any output.
    pub(super) fn wrote(&self) -> bool {
        let changed = |ty, place| blank(ty, self.room).iter().zip(self.written(place)).any(|(old, new)| *old != new);
        self.outputs.iter().any(|&(ty, place)| {
            *ty != CType::Count && place.is_some_and(|place| !self.updated.contains(&place) && changed(ty, place))
        })
    }
}

/// An output before the call. A struct that says its type does so, and has no next one.
fn blank(ty: &CType, items: usize) -> Vec<u8> {
    let mut bytes = vec![UNWRITTEN; ROOM - 1];
    match ty {
        CType::Items(item) => return blank(item, 0)[..item.size()].repeat(items),
        CType::Struct(Layout { tag: Some(tag), .. }) => bytes[..16].copy_from_slice(&u128::from(*tag).to_le_bytes()),
        _ => {}
    }
    bytes
}

/// The bytes of a struct that holds no list, text or callback.
pub(super) fn flat(layout: &'static Layout, value: &Value) -> Result<Vec<u8>, String> {
    Frame::empty(|_| None).encode(&CType::Struct(layout), value)
}

/// How many bytes there are up to the last one that was written.
fn width(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| byte != UNWRITTEN).map_or(0, |last| last + 1)
}

fn decode(ty: &CType, bytes: &[u8]) -> Value {
    let unsigned = |size: usize| bytes[..size].iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
    match ty {
        &CType::Int { size, signed: true } => {
            Value::Int((unsigned(size) as i128) << (128 - size * 8) >> (128 - size * 8))
        }
        &CType::Int { size, signed: false } => unsigned(size).into(),
        CType::Untyped => unsigned(width(&bytes[..8]).next_power_of_two()).into(),
        CType::Float => {
            let thousandths = f64::from(f32::from_bits(unsigned(4) as u32)) * 1000.0;
            Value::Int(thousandths.abs().ceil().copysign(thousandths) as i128)
        }
        CType::Address | CType::Callback(_) => Value::Pointer(unsigned(8)),
        CType::Handle(name) => Value::Handle(Some(name), unsigned(8)),
        CType::Char => text(&bytes[..width(bytes)]),
        CType::Bytes(size) => bytes[..*size].to_vec().into(),
        CType::Struct(layout) => Value::Record(
            layout.fields.iter().map(|(name, offset, ty)| (*name, decode(ty, &bytes[*offset..]))).collect(),
        ),
        CType::Pointer(target) if **target == CType::Char && width(&bytes[..8]) > 0 => static_text(unsigned(8)),
        CType::Pointer(_) | CType::Opaque | CType::Count | CType::Items(_) | CType::Updated(_) => Value::Null,
    }
}

fn text(bytes: &[u8]) -> Value {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned().into()
}

#[allow(unsafe_code)]
fn static_text(address: u64) -> Value {
    // SAFETY: the driver wrote this address, and documents it as that of a string that it keeps.
    (address != 0).then(|| text(unsafe { std::ffi::CStr::from_ptr(address as *const _) }.to_bytes())).into()
}

/// The bytes of a value that a case wants the address of.
pub(super) fn cell(value: Value) -> Result<Bytes, String> {
    Ok(match value {
        Value::Bytes(bytes) => bytes,
        Value::Str(text) => (text + "\0").into_bytes().into(),
        Value::Int(_) => u64::from_value(value)?.to_le_bytes().to_vec().into(),
        Value::Handle(_, raw) => raw.to_le_bytes().to_vec().into(),
        _ => Ptr::from_value(value)?.raw().to_le_bytes().to_vec().into(),
    })
}

//! The values that cases compute with.

use std::fmt;
use std::sync::Arc;

use super::language::{ANY, Kind, Type};

/// Bytes that are cheap to pass around.
pub type Bytes = Arc<Vec<u8>>;

/// How many bytes a message shows.
const SHOWN: usize = 24;

/// One value.
#[derive(Clone, Debug)]
pub enum Value {
    /// What a call with no result gives.
    Nothing,
    /// A null handle or pointer, an absent field, or an argument that was left out.
    Null,
    /// An integer.
    Int(i128),
    /// A truth value.
    Bool(bool),
    /// A string.
    Str(String),
    /// Bytes.
    Bytes(Bytes),
    /// A list.
    List(Vec<Value>),
    /// An address.
    Pointer(u64),
    /// A handle and its kind. One that is made up has no kind.
    Handle(Option<&'static str>, u64),
    /// The name of a set such as `connection`, and one of its members.
    Word(&'static str, &'static str),
    /// Named fields.
    Record(Vec<(&'static str, Value)>),
}

impl Value {
    pub(super) fn ty(&self) -> Type {
        Type::of(match self {
            Self::Nothing => Kind::Nothing,
            Self::Null => Kind::Null,
            Self::Int(_) => Kind::Int,
            Self::Bool(_) => Kind::Bool,
            Self::Str(_) => Kind::Str,
            Self::Bytes(_) => Kind::Bytes,
            Self::List(_) => return ANY.list(),
            Self::Pointer(_) => Kind::Pointer,
            Self::Handle(kind, _) => Kind::Handle(*kind),
            Self::Word(set, _) => Kind::Word(set),
            Self::Record(_) => Kind::Record(&[]),
        })
    }

    /// Whether the two are equal. It is an error if they are not of one type.
    pub(super) fn equals(&self, other: &Self) -> Result<bool, String> {
        let all = |pairs: &mut dyn Iterator<Item = (&Self, &Self)>| {
            pairs.map(|(a, b)| a.equals(b)).try_fold(true, |all, equal| equal.map(|equal| all && equal))
        };
        Ok(match (self, other) {
            // An absent field is compared with what it would hold, so null goes with any type.
            (Self::Null, value) | (value, Self::Null) => {
                matches!(value, Self::Null | Self::Pointer(0) | Self::Handle(_, 0))
            }
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Pointer(a), Self::Pointer(b)) => a == b,
            (Self::Handle(_, a), Self::Handle(_, b)) if self.ty().fits(other.ty()) => a == b,
            (Self::Word(_, a), Self::Word(_, b)) if self.ty() == other.ty() => a == b,
            (Self::List(a), Self::List(b)) => all(&mut a.iter().zip(b))? && a.len() == b.len(),
            (Self::Record(a), Self::Record(b)) if a.iter().map(|f| f.0).eq(b.iter().map(|f| f.0)) => {
                all(&mut a.iter().zip(b).map(|(a, b)| (&a.1, &b.1)))?
            }
            _ => return Err(format!("cannot compare {} with {}", self.ty(), other.ty())),
        })
    }

    pub(super) fn field(&self, name: &str) -> Result<Self, String> {
        let fields = if let Self::Record(fields) = self { &fields[..] } else { &[] };
        let found = fields.iter().find(|(field, _)| *field == name);
        found.map(|(_, value)| value.clone()).ok_or_else(|| format!("{self} has no field `{name}`"))
    }
}

/// Close to how a case would write it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Null => f.write_str("null"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Str(text) => write!(f, "{text:?}"),
            Self::Bytes(bytes) => {
                let digits: String = bytes.iter().take(SHOWN).map(|byte| format!("{byte:02x}")).collect();
                match bytes.len() {
                    0..=SHOWN => write!(f, "hex(\"{digits}\")"),
                    size => write!(f, "hex(\"{digits}...\") ({size} bytes)"),
                }
            }
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Pointer(address) => write!(f, "pointer({address:#x})"),
            Self::Handle(kind, raw) => write!(f, "{} {raw:#x}", kind.unwrap_or("handle")),
            Self::Word(_, word) => f.write_str(word),
            Self::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
        }
    }
}

macro_rules! into_value {
    ($($type:ty: $value:pat => $made:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $made
            }
        }
    )*};
}
pub(super) use into_value;

into_value! {
    (): () => Self::Nothing,
    bool: value => Self::Bool(value),
    u32: value => Self::Int(value.into()),
    u64: value => Self::Int(value.into()),
    usize: value => Self::Int(value as i128),
    String: text => Self::Str(text),
    Vec<u8>: bytes => Self::Bytes(bytes.into()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

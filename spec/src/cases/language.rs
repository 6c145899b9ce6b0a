//! What the cases of one API may name, and the types of those things.

use std::fmt;

use super::Value;

/// The cases' view of one API.
#[derive(Debug)]
pub struct Language {
    /// The name of its folder under `cases/`.
    pub api: &'static str,
    /// For a driver's own API, what its calls are.
    pub abi: Option<&'static super::driver::Abi>,
    /// Every id starts with one of these.
    pub(super) prefixes: &'static [&'static str],
    /// The ways in which a call can fail.
    pub(super) codes: fn() -> Vec<&'static str>,
    /// The words of steps.
    pub steps: Words,
    /// The words of `needs`.
    pub needs: Words,
}

impl Language {
    /// The language of `api`, if it has cases.
    pub fn of(api: &str) -> Option<&'static Self> {
        match api {
            "adapter" => Some(&super::adapter::LANGUAGE),
            "cuda" => Some(&super::driver::cuda::LANGUAGE),
            "level-zero" => Some(&super::driver::level_zero::LANGUAGE),
            _ => None,
        }
    }
}

/// The names that one kind of expression may use, besides the built-in functions.
#[derive(Debug)]
pub struct Words {
    pub(super) constants: &'static [(&'static str, Value)],
    /// Names whose values the [`World`](super::World) gives.
    pub(super) facts: &'static [(&'static str, Type)],
    /// Functions that the [`World`](super::World) answers.
    pub calls: &'static [Signature],
}

impl Words {
    pub(super) fn constant(&self, name: &str) -> Option<&'static Value> {
        self.constants.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub(super) fn call(&self, name: &str) -> Option<&'static Signature> {
        self.calls.iter().find(|call| call.name == name)
    }
}

/// The parameters and result of a call or a function.
#[derive(Debug)]
pub struct Signature {
    /// Its name.
    pub name: &'static str,
    pub(super) params: &'static [(&'static str, Type)],
    /// The parameters after so many may be left out.
    pub(super) required: usize,
    pub(super) gives: Type,
    /// Whether it is a C function: any pointer may be null, and an output that is left out is not.
    pub(super) foreign: bool,
}

pub(super) const fn signature(name: &'static str, params: &'static [(&'static str, Type)], gives: Type) -> Signature {
    Signature { name, params, required: params.len(), gives, foreign: false }
}

impl Signature {
    pub(super) const fn last_optional(mut self) -> Self {
        self.required -= 1;
        self
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.params.iter().map(|(name, _)| *name).collect();
        write!(f, "{}({})", self.name, names.join(", "))
    }
}

/// What is known of a value before the case runs: so many levels of list around one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) kind: Kind,
    pub(super) lists: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Known only when the case runs.
    Any,
    Nothing,
    Null,
    Int,
    Bool,
    Str,
    Bytes,
    Pointer,
    /// With no name it is made up, and fits any handle.
    Handle(Option<&'static str>),
    Word(&'static str),
    Record(&'static [(&'static str, Type)]),
}

pub(super) const ANY: Type = Type::of(Kind::Any);
pub(super) const NOTHING: Type = Type::of(Kind::Nothing);
pub(super) const NULL: Type = Type::of(Kind::Null);
pub(super) const INT: Type = Type::of(Kind::Int);
pub(super) const BOOL: Type = Type::of(Kind::Bool);
pub(super) const STR: Type = Type::of(Kind::Str);
pub(super) const BYTES: Type = Type::of(Kind::Bytes);
pub(super) const POINTER: Type = Type::of(Kind::Pointer);
pub(super) const RECT: Type =
    Type::of(Kind::Record(&[("origin", INT.list()), ("row_pitch", INT), ("slice_pitch", INT)]));

impl Type {
    pub(super) const fn of(kind: Kind) -> Self {
        Self { kind, lists: 0 }
    }

    pub(super) const fn list(self) -> Self {
        Self { kind: self.kind, lists: self.lists + 1 }
    }

    /// The type of a list's items.
    pub(super) fn item(self) -> Option<Self> {
        if self == ANY { Some(ANY) } else { Some(Self { kind: self.kind, lists: self.lists.checked_sub(1)? }) }
    }

    /// Whether a value could have both types.
    pub(super) fn fits(self, other: Self) -> bool {
        let covers = |a: Self, b: Self| match (a.kind, b.kind) {
            (Kind::Any, _) => a.lists <= b.lists,
            (Kind::Null, Kind::Pointer) | (Kind::Null | Kind::Handle(None), Kind::Handle(_)) => a.lists == b.lists,
            _ => a == b,
        };
        covers(self, other) || covers(other, self)
    }

    /// A type that describes the values of both.
    pub(super) fn join(self, other: Self) -> Self {
        match (self.kind, other.kind) {
            _ if self == other => self,
            (Kind::Null | Kind::Handle(None), Kind::Pointer | Kind::Handle(_)) if self.fits(other) => other,
            (Kind::Pointer | Kind::Handle(_), Kind::Null | Kind::Handle(None)) if self.fits(other) => self,
            _ => Self { kind: Kind::Any, lists: self.lists.min(other.lists) },
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&"list of ".repeat(self.lists))?;
        f.write_str(match self.kind {
            Kind::Any => "value",
            Kind::Nothing => "nothing",
            Kind::Null => "null",
            Kind::Int => "integer",
            Kind::Bool => "truth value",
            Kind::Str => "string",
            Kind::Bytes => "bytes",
            Kind::Pointer => "pointer",
            Kind::Handle(name) => name.unwrap_or("handle"),
            Kind::Word(set) => set,
            Kind::Record(_) => "record",
        })
    }
}

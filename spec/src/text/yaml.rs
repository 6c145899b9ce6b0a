//! Strict YAML: every key is known, every file has a version, and every error has a place.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Error, MessageFormatter, Spanned, UserMessageFormatter};

use super::survey::Survey;
use super::{Diagnostic, Position, Source, suggest};

/// The version of the YAML formats that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

const MAX_NODES: usize = 250_000;
const MAX_DEPTH: usize = 64;

/// A scalar with its place in the file.
pub type Text = Spanned<String>;

impl Source {
    /// Reads the file as one YAML document with a `version` key, which `T` must also accept.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        // The version is read first, because a newer file's unknown keys are not the cause.
        let Survey { keys, empty, .. } = self.deserialize()?;
        let keys = keys.ok_or_else(|| {
            self.error_at(1, 1, format!("expected keys and values, starting with `version: {VERSION}`"))
        })?;
        let Some((_, version)) = keys.iter().find(|(key, _)| key.value == "version") else {
            return Err(
                match keys.iter().find(|(key, _)| strsim::osa_distance(&key.value.to_lowercase(), "version") <= 2) {
                    Some((key, _)) => self.error(key, format!("unknown key `{}`; did you mean `version`?", key.value)),
                    None => {
                        self.error_at(1, 1, format!("this file has no `version`; start it with `version: {VERSION}`"))
                    }
                },
            );
        };
        match (version.value.filter(|&number| number > 0), empty) {
            (None, _) => {
                Err(self.error(version, format!("a version is a whole number from 1, as in `version: {VERSION}`")))
            }
            (Some(newer), _) if newer > VERSION.into() => {
                Err(self
                    .error(version, format!("version {newer} needs a newer drygpu; this one reads version {VERSION}")))
            }
            (_, Some(key)) => Err(self.error(&key, format!("`{}` has no value; give it one or remove it", key.value))),
            (_, None) => self.deserialize(),
        }
    }

    /// The text without document markers at its end, which would start a second, empty document.
    fn document(&self) -> &str {
        let is_filler =
            |line: &str| matches!(line.split('#').next().unwrap_or_default().trim_end(), "" | "---" | "...");
        let filler = self.text().split_inclusive('\n').rev().take_while(|line| is_filler(line));
        let tail = filler.scan(0, |length, line| {
            *length += line.len();
            Some((*length, line))
        });
        let cut = tail.filter(|(_, line)| line.starts_with("---")).last().map_or(0, |(length, _)| length);
        &self.text()[..self.text().len() - cut]
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let budget =
            serde_saphyr::budget! { max_nodes: MAX_NODES, max_depth: MAX_DEPTH, enforce_alias_anchor_ratio: false };
        let options = serde_saphyr::options! { strict_booleans: true, reject_unsupported_tags: true, budget: budget };
        serde_saphyr::from_str_with_options(self.document(), options).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &Error) -> Diagnostic {
        let message = match error.original_error() {
            Error::SerdeUnknownField { field, expected, .. } => {
                format!("unknown key `{field}`{}", suggest(field, expected.iter().copied()))
            }
            Error::SerdeUnknownVariant { variant, expected, .. } => {
                format!("unknown value `{variant}`{}", suggest(variant, expected.iter().copied()))
            }
            Error::InvalidScalar { ty: "u8" | "u16" | "u32" | "u64" | "usize", .. } => {
                "expected a whole number that is not negative, with no quotes or leading zero".into()
            }
            Error::InvalidScalar { ty: "i32" | "i64", .. } => {
                "expected a whole number, with no quotes or leading zero".into()
            }
            Error::InvalidScalar { ty: "floating point", .. } => "expected a number, as in 1.5".into(),
            Error::Unexpected { expected: "string scalar", .. } => {
                "expected text; quote it if it has `: `, or starts with `[` or `{`".into()
            }
            Error::Unexpected { expected: "sequence start", .. } => "expected a list".into(),
            Error::Unexpected { expected: "mapping start", .. } => "expected keys and values".into(),
            Error::Budget { .. } => {
                format!(
                    "this is past the limits of {MAX_NODES} values, with aliases expanded, and {MAX_DEPTH} levels of nesting"
                )
            }
            cause => UserMessageFormatter.format_message(cause).into_owned(),
        };
        let (line, column) = error.location().map_or((1, 1), |at| (at.line() as usize, at.column() as usize));
        // Text from a web page has these. YAML takes one for a letter, and complains nearby of something else.
        let is_structure = |before: &str| before.ends_with(':') || before.chars().all(|c| " -".contains(c));
        let nearby = self.text().lines().zip(1..).skip(line.saturating_sub(2)).take(3);
        let mut spaces = nearby.filter_map(|(text, line)| Some((text.split_once('\u{a0}')?.0, line)));
        match spaces.find(|(before, _)| is_structure(before) && !before.contains('#')) {
            Some((before, line)) => self.error_at(
                line,
                before.chars().count() + 1,
                "this is a no-break space; replace it with an ordinary one",
            ),
            None => self.error_at(line, column, message),
        }
    }

    /// Where `value` was written.
    pub fn position<T>(&self, value: &Spanned<T>) -> Position {
        let at = value.defined;
        Position { file: self.name().to_owned(), line: at.line() as usize, column: at.column() as usize }
    }

    /// An error at `value`.
    pub fn error<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> Diagnostic {
        self.error_at(value.defined.line() as usize, value.defined.column() as usize, message)
    }

    /// An error at byte `offset` of the scalar `text`.
    pub fn error_in(&self, text: &Text, offset: usize, message: impl Into<String>) -> Diagnostic {
        let Position { line, column, .. } = self.position(text);
        let line_start: usize = self.text().split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let mut written = self.text()[line_start..].char_indices().skip(column.saturating_sub(1));
        // Quotes and folded lines make the file differ from the value, so match up the visible characters.
        let upto = text.value.ceil_char_boundary(offset.saturating_add(1));
        let mut found = None;
        for wanted in text.value[..upto].chars().filter(|c| !c.is_whitespace()) {
            found = written.find(|&(_, c)| c == wanted);
        }
        match found {
            Some((at, c)) if offset >= text.value.len() => {
                self.error_at_offset(line_start + at + c.len_utf8(), message)
            }
            Some((at, _)) => self.error_at_offset(line_start + at, message),
            None => self.error(text, message),
        }
    }
}

/// A mapping in the order in which it was written.
#[derive(Clone, Debug)]
pub struct Entries<V>(pub Vec<(Text, V)>);

impl<V> Default for Entries<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<V>(PhantomData<V>);
        impl<'de, V: Deserialize<'de>> de::Visitor<'de> for Visitor<V> {
            type Value = Entries<V>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a mapping")
            }
            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
            }
        }
        deserializer.deserialize_map(Visitor(PhantomData))
    }
}

/// A name, or a list of names.
#[derive(Clone, Debug, Default)]
pub struct OneOrMany(pub Vec<String>);

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = OneOrMany;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name or a list of names")
            }
            fn visit_str<E: de::Error>(self, name: &str) -> Result<OneOrMany, E> {
                String::deserialize(name.into_deserializer()).map(|name| OneOrMany(vec![name]))
            }
            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<OneOrMany, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(OneOrMany)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

//! A text file in memory, however it was saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Diagnostic, Position};

/// The largest file that is read, in bytes.
const MAX_SIZE: u64 = 4 << 20;

/// A file's name and its text, as UTF-8 with `\n` line ends.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: Cow<'static, str>,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        let mut text = text.into();
        if text.contains('\r') || text.starts_with('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into();
        }
        Self { name: name.into(), text }
    }

    /// Reads a UTF-8 or UTF-16 file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_up_to(path, MAX_SIZE)
    }

    /// As [`read`](Self::read), with another limit on the size in bytes.
    pub fn read_up_to(path: &Path, limit: u64) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > limit {
            return Err(Diagnostic::new(format!("{name} is larger than the limit of {} MiB", limit >> 20)));
        }
        match decode(&bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(readable) => {
                let source = Self::new(name, readable);
                Err(source
                    .error_at_offset(source.text.len(), "this is neither UTF-8 nor UTF-16; save the file as UTF-8"))
            }
        }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error at a line and column, which count from 1.
    pub fn error_at(&self, line: usize, column: usize, message: impl Into<String>) -> Diagnostic {
        let (line, column) = (line.max(1), column.max(1));
        let text = self.text.split('\n').nth(line - 1).unwrap_or_default();
        Diagnostic::at(Position { file: self.name.clone(), line, column }, text, message.into())
    }

    pub(super) fn error_at_offset(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        self.error_at(before.matches('\n').count() + 1, column, message)
    }
}

/// The text, or as much of it as comes before the first bad byte.
fn decode(bytes: &[u8]) -> Result<String, String> {
    // Without a byte-order mark, the zero beside a first ASCII character gives the order, as in YAML 1.2.
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => u16::from_be_bytes,
        _ => {
            let valid = |end: usize| String::from_utf8_lossy(&bytes[..end]).into_owned();
            return str::from_utf8(bytes).map(str::to_owned).map_err(|error| valid(error.valid_up_to()));
        }
    };
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) if character != '\0' => text.push(character),
            _ => return Err(text),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err(text) }
}

//! Sizes as people write them: `4096`, `0x1000`, `2 MiB`, `80GB`.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

const UNITS: [(&str, u64); 10] = [
    ("B", 1),
    ("kB", 1_000),
    ("KB", 1_000),
    ("MB", 1_000_000),
    ("GB", 1_000_000_000),
    ("TB", 1_000_000_000_000),
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
    ("TiB", 1 << 40),
];

/// The bytes in a unit such as `MiB`.
pub fn unit(name: &str) -> Option<u64> {
    UNITS.iter().find(|(unit, _)| *unit == name).map(|&(_, bytes)| bytes)
}

/// Reads a size. `GB` is 10⁹ bytes and `GiB` is 2³⁰; a bare `G` could be either, and is refused.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let too_large = || format!("`{text}` does not fit in 64 bits");
    let plain = text.replace('_', "");
    if let Some(digits) = plain.strip_prefix("0x").filter(|d| !d.is_empty() && d.bytes().all(|b| b.is_ascii_hexdigit()))
    {
        return u64::from_str_radix(digits, 16).map_err(|_| too_large());
    }
    let (number, name) = plain.split_at(plain.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(plain.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scale = if name.is_empty() { Some(1) } else { unit(name.trim_start()) };
    let Some(scale) = scale.filter(|_| !whole.is_empty() && !fraction.contains('.')) else {
        return Err(format!("`{text}` is not a size; write it as in 4096, 0x1000, 2 MiB or 80GB"));
    };
    if whole.len() > 1 && whole.starts_with('0') {
        return Err(format!("`{text}` could be octal or decimal; drop the leading zero"));
    }
    if scale == 1 && number.contains('.') {
        return Err(format!("`{text}` has a point and no unit above bytes; write it as in 1000 or 1.5 KiB"));
    }
    let digits: u128 = format!("{whole}{fraction}").parse().map_err(|_| too_large())?;
    let scaled = digits.checked_mul(scale.into()).ok_or_else(too_large)?;
    let divisor = 10u128.checked_pow(fraction.len() as u32).ok_or_else(too_large)?;
    if !scaled.is_multiple_of(divisor) {
        return Err(format!("`{text}` is not a whole number of bytes"));
    }
    u64::try_from(scaled / divisor).map_err(|_| too_large())
}

/// A size in a YAML file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_size(&String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

/// In the largest binary unit that is exact.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS[6..].iter().rev().find(|(_, bytes)| self.0 != 0 && self.0.is_multiple_of(*bytes)) {
            Some((name, bytes)) => write!(f, "{} {name}", self.0 / bytes),
            None => write!(f, "{}", self.0),
        }
    }
}

//! The functions for which hardware only promises an error bound. Here they are rounded from double precision.

use super::float::Mode;
use super::{Format, Rounding};
use crate::ir::Routine;

/// A function of the first two sources, by a library whose results are the same on every host.
pub fn function(mode: Mode, function: fn(f64, f64) -> f64) -> Routine {
    let format = mode.format;
    mode.each(move |[a, b, _]| {
        if format == Format::F64 && format.is_nan(a) {
            return a | format.quiet();
        }
        mode.finish(rounded(format, function(format.widen(a), format.widen(b))))
    })
}

/// The bits of the value that is nearest to one of double precision.
pub fn rounded(format: Format, wide: f64) -> u64 {
    format.narrow(wide).unwrap_or_else(|| format.encode(Format::F64.decode(wide.to_bits()), Rounding::Nearest))
}

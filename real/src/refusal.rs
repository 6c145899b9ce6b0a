//! Errors that the adapter gives by its own checks.

/// An error of the adapter's layer, from a code's name and a format string.
macro_rules! refusal {
    ($code:ident, $($message:tt)+) => {
        drygpu_spec::Error::new(drygpu_spec::Code::$code, drygpu_spec::Layer::Adapter, format!($($message)+))
    };
}

/// Returns a [`refusal!`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($refusal:tt)+) => {
        if !$condition {
            return Err($crate::refusal::refusal!($($refusal)+));
        }
    };
}

pub(crate) use {refusal, require};

//! What the Level Zero driver library calls.

use std::ffi::c_void;

use drygpu_mock_level_zero::{LevelZero, table_getters};

use super::Exports;

/// The function behind an exported symbol, in the library that has this build stamp.
#[inline(never)]
pub fn resolve(name: &str, _: Exports, stamp: &str) -> *const c_void {
    super::start::<LevelZero>(stamp);
    let getter = table_getters().iter().find(|getter| getter.name == name).map(|getter| getter.address);
    getter.or_else(|| super::kept::resolve::<LevelZero>(name)).expect("nothing else is exported")
}

/// The library's destructor.
#[inline(never)]
pub extern "C" fn unload() {
    super::finish_last::<LevelZero>();
}

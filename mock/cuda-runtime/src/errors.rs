//! The runtime's errors, and the calls that give them.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_void};
use std::sync::LazyLock;

use crate::call::{LAST_ERROR, recall};

/// Each one's name, and that name in plain words.
static TEXTS: LazyLock<BTreeMap<u32, [CString; 2]>> = LazyLock::new(|| {
    let row = |line: &str| {
        let (code, name) = line.split_once(' ')?;
        let letters = name.strip_prefix("cudaError").unwrap_or("NoError").chars();
        let words: String = letters
            .flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it.to_ascii_lowercase()]))
            .collect();
        Some((code.parse().ok()?, [CString::new(name).ok()?, CString::new(words.trim()).ok()?]))
    };
    crate::rows(include_str!("errors.txt")).filter_map(row).collect()
});

extern "C" fn text<const WHICH: usize>(code: u32) -> *const c_char {
    TEXTS.get(&code).map_or(c"unrecognized error code".as_ptr(), |texts| texts[WHICH].as_ptr())
}

extern "C" fn last<const CLEARS: bool>() -> u32 {
    let (code, origin) = if CLEARS { LAST_ERROR.take() } else { LAST_ERROR.get() };
    if let Some([name, _]) = (code != 0).then(|| TEXTS.get(&code)).flatten() {
        recall(if CLEARS { "cudaGetLastError" } else { "cudaPeekAtLastError" }, name.as_bytes(), origin);
    }
    code
}

pub(crate) fn find(name: &str) -> Option<*const c_void> {
    Some(match name {
        "cudaGetErrorName" => text::<0> as _,
        "cudaGetErrorString" => text::<1> as _,
        "cudaGetLastError" => last::<true> as _,
        "cudaPeekAtLastError" => last::<false> as _,
        _ => return None,
    })
}

//! The simulated device's native binary: the SPIR-V that a module was built from, with its specialisation constants.
//!
//! Programs keep these in caches, so the format has a version. Each number is a little-endian `u64`.

use std::sync::Arc;

use drygpu_kernel::spirv::Unit;

const MAGIC: &[u8; 8] = b"drygpuze";
const VERSION: u64 = 1;

/// How the binaries of Intel's compiler start: as an ELF file, or as an archive of those.
const FOREIGN: [&[u8]; 2] = [b"\x7fELF", b"!<arch>\n"];

/// After the version and the count, each unit is its number of constants, their ids and values, its size and its bytes.
pub(super) fn write(units: &[Arc<Unit>]) -> Vec<u8> {
    let mut bytes = [*MAGIC, VERSION.to_le_bytes(), (units.len() as u64).to_le_bytes()].concat();
    for (words, constants) in units.iter().map(|unit| unit.source()) {
        let pairs = constants.iter().flat_map(|&(id, value)| [id.into(), value]);
        let numbers = [constants.len() as u64].into_iter().chain(pairs).chain([size_of_val(words) as u64]);
        bytes.extend(numbers.flat_map(u64::to_le_bytes).chain(words.iter().flat_map(|word| word.to_le_bytes())));
    }
    bytes
}

/// The units of a binary, or none if it is machine code.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Arc<Unit>>, String> {
    const SHORT: &str = "a native binary that is cut short";
    if FOREIGN.iter().any(|start| bytes.starts_with(start)) {
        return Ok(Vec::new());
    }
    let rest = &mut bytes.strip_prefix(MAGIC).ok_or("bytes that are no native binary")?;
    let number = |rest: &mut &[u8]| {
        rest.split_off(..8).and_then(<[u8]>::first_chunk).map(|&it| u64::from_le_bytes(it)).ok_or(SHORT)
    };
    if let version @ (0 | 2..) = number(rest)? {
        return Err(format!("a native binary of version {version}, where this release reads {VERSION}"));
    }
    let count = number(rest)?;
    let unit = |_| {
        let constants =
            (0..number(rest)?).map(|_| Ok((number(rest)?, number(rest)?))).collect::<Result<Vec<_>, &str>>()?;
        let size = number(rest)? as usize;
        let given = |id: u32, _| constants.iter().find(|it| it.0 == u64::from(id)).map(|it| it.1);
        Unit::parse(rest.split_off(..size).ok_or(SHORT)?, given).map(Arc::new)
    };
    (0..count).map(unit).collect()
}

#[test]
fn version_1_reads_back_and_no_part_of_it_does() {
    let sample = include_bytes!("binary-v1.bin");
    assert_eq!(write(&read(sample).unwrap()), sample);
    assert!((0..sample.len()).all(|length| read(&sample[..length]).is_err()));
}

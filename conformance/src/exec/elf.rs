//! Reads and edits the exported symbols of a 64-bit library that was built for this computer.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

const SECTION_SIZE: usize = 64;
const SYMBOL_SIZE: usize = 24;
const DYNAMIC_SYMBOLS: u32 = 11;
/// Where a symbol keeps its binding and type, and the value of that byte for a local function.
const INFO: u64 = 4;
const LOCAL_FUNCTION: u8 = 2;

fn malformed() -> io::Error {
    io::Error::other("it is not a 64-bit shared library")
}

fn field<const N: usize>(record: &[u8], at: usize) -> io::Result<[u8; N]> {
    record.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or_else(malformed)
}

fn read(mut file: &File, at: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(at))?;
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The name of each dynamic symbol, and its place in the file.
fn symbols(file: &File) -> io::Result<Vec<(String, u64)>> {
    let header = read(file, 0, 64)?;
    if !header.starts_with(b"\x7fELF\x02") {
        return Err(malformed());
    }
    let (start, count) = (u64::from_ne_bytes(field(&header, 40)?), u16::from_ne_bytes(field(&header, 60)?));
    let sections = read(file, start, u64::from(count) * SECTION_SIZE as u64)?;
    let sections: Vec<_> = sections.chunks_exact(SECTION_SIZE).collect();
    let contents = |section| {
        let at = u64::from_ne_bytes(field(section, 24)?);
        io::Result::Ok((at, read(file, at, u64::from_ne_bytes(field(section, 32)?))?))
    };
    let table = sections.iter().find(|section| section[4..8] == DYNAMIC_SYMBOLS.to_ne_bytes()).ok_or_else(malformed)?;
    let names = sections.get(u32::from_ne_bytes(field(table, 40)?) as usize).ok_or_else(malformed)?;
    let ((start, table), (_, names)) = (contents(table)?, contents(names)?);
    let symbol = |(symbol, at)| {
        let name = names.get(u32::from_ne_bytes(field(symbol, 0)?) as usize..).ok_or_else(malformed)?;
        Ok((CStr::from_bytes_until_nul(name).map_err(|_| malformed())?.to_string_lossy().into_owned(), at))
    };
    table.chunks_exact(SYMBOL_SIZE).zip((start..).step_by(SYMBOL_SIZE)).map(symbol).collect()
}

pub(super) fn has_symbol(library: &Path, name: &str) -> io::Result<bool> {
    Ok(symbols(&File::open(library)?)?.iter().any(|(symbol, _)| symbol == name))
}

/// Makes functions local, so that neither `dlsym` nor the loader finds them.
pub(super) fn hide(library: &Path, names: &[&str]) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(library)?;
    let mut hidden = symbols(&file)?.into_iter().filter(|(name, _)| names.contains(&name.as_str()));
    hidden.try_for_each(|(_, at)| file.write_all_at(&[LOCAL_FUNCTION], at + INFO))
}

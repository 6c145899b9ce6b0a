//! Gives the PTX in a cubin its lines of source back.
//!
//! The assembler blanks each `.loc`. It keeps two DWARF tables instead, which give the line of PTX and the line of
//! source for each address of machine code.

use std::collections::BTreeMap;

use gimli::{DebugLine, DebugLineOffset, LineInstruction, LineRow, LittleEndian, Reader};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use crate::ptx::is_library;

pub(super) type Elf<'a> = object::read::elf::ElfFile64<'a, object::LittleEndian>;

/// NVIDIA's opcode that names the row from which the following ones were inlined.
const INLINED_AT: u8 = 0x90;

/// A section of machine code, and an offset in it.
type Address = (usize, u64);

/// One table. A place is the index of a file and a line.
#[derive(Default)]
struct Table {
    files: Vec<String>,
    places: BTreeMap<Address, (usize, u64)>,
}

fn table(elf: &Elf<'_>, name: &str) -> Option<Table> {
    let section = elf.section_by_name(name)?;
    let start = |(_, relocation): (u64, object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let symbol = elf.symbol_by_index(index).ok()?;
        Some((symbol.section_index()?.0, symbol.address().wrapping_add_signed(relocation.addend())))
    };
    // Each sequence starts with an address that is relocated.
    let mut starts = section.relocations().collect::<BTreeMap<_, _>>().into_iter().map(start);
    let (data, mut offset, mut table) = (section.data().ok()?, 0, Table::default());
    while offset < data.len() {
        let program = DebugLine::new(data, LittleEndian).program(DebugLineOffset(offset), 8, None, None).ok()?;
        let (header, first_file) = (program.header().clone(), table.files.len());
        offset += 4 + header.unit_length();
        let text = |value| {
            if let gimli::AttributeValue::String(it) = value {
                Some(gimli::EndianSlice::to_string_lossy(&it))
            } else {
                None
            }
        };
        for file in header.file_names() {
            let folder = file.directory(&header).and_then(text).unwrap_or_default();
            table.files.push(std::path::Path::new(&*folder).join(&*text(file.path_name())?).to_string_lossy().into());
        }
        let (mut program, mut instructions, mut row) = (program, header.instructions(), LineRow::new(&header));
        let (mut base, mut rows, mut caller) = ((0, 0), Vec::new(), 0);
        while let Some(instruction) = instructions.next_instruction(&header).ok()? {
            match instruction {
                LineInstruction::SetAddress(_) => (base, rows, caller) = (starts.next()??, Vec::new(), 0),
                LineInstruction::UnknownExtended(gimli::DwLne(INLINED_AT), mut operands) => {
                    caller = operands.read_uleb128().ok()?
                }
                _ => {}
            }
            if row.execute(instruction, &mut program).ok()? {
                let own = ((first_file + row.file_index() as usize).saturating_sub(1), row.line().map_or(0, u64::from));
                let is_hidden = table.files.get(own.0).is_some_and(|path| is_library(path));
                let shown = rows.get((caller as usize).wrapping_sub(1)).copied().filter(|_| is_hidden).unwrap_or(own);
                rows.push(shown);
                table
                    .places
                    .extend((!row.end_sequence()).then_some(((base.0, base.1.wrapping_add(row.address())), shown)));
                row.reset(&header);
            }
        }
    }
    Some(table)
}

/// The units of PTX in some sections, given by name and contents. Zeros end their lines.
pub(super) fn texts(elf: &Elf<'_>, sections: &[(&str, &[u8])]) -> Vec<Vec<u8>> {
    let (source, ptx) =
        (table(elf, ".debug_line").unwrap_or_default(), table(elf, ".nv_debug_line_sass").unwrap_or_default());
    let mut known = BTreeMap::new();
    for (&address, &(file, line)) in &ptx.places {
        // With several texts, each is the file that has its section's name.
        let name = ptx.files.get(file).filter(|_| sections.len() > 1).map(String::as_str);
        let place = source.places.range((address.0, 0)..=address).next_back();
        place.map(|(_, place)| known.entry((name, line)).or_insert(*place));
    }
    let files: String = source
        .files
        .iter()
        .enumerate()
        .map(|(at, path)| format!(".file {at} \"{}\"\n", path.replace('"', "'")))
        .collect();
    let mut texts: Vec<Vec<u8>> = Vec::new();
    for &(name, data) in sections {
        let (name, mut has_place) = (Some(name).filter(|_| sections.len() > 1), false);
        for (line, number) in data.split(|&byte| byte == 0 || byte == b'\n').zip(1..) {
            if line.trim_ascii_start().starts_with(b".version") {
                texts.push(vec![b'\n'; if texts.is_empty() { number as usize - 1 } else { 0 }]);
            }
            let Some(text) = texts.last_mut() else { continue };
            // What follows a blank line, up to the next, comes from one line of source.
            has_place &= !line.is_empty();
            match known.get(&(name, number)).filter(|_| is_instruction(line)) {
                Some((file, line)) => {
                    has_place = true;
                    text.extend(format!(".loc {file} {line} 0 ").bytes());
                }
                None if !has_place && !known.is_empty() && is_instruction(line) => text.extend(b".loc 0 0 0 "),
                None => {}
            }
            text.extend(line.iter().chain(b"\n"));
        }
    }
    texts.iter_mut().for_each(|text| text.extend(files.bytes()));
    texts
}

/// Whether a line is one whole instruction.
fn is_instruction(line: &[u8]) -> bool {
    let mnemonic = line.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    line.ends_with(b";") && (line[0] == b'@' || (line[0].is_ascii_lowercase() && mnemonic.contains(&b'.')))
}

//! Reads the names and the numbers of parameters of a SPIR-V module's kernels, and nothing else.

use std::ffi::CString;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_PARAMETER: u32 = 55;

/// A kernel of a module.
#[derive(Debug)]
pub(super) struct EntryPoint {
    pub name: CString,
    pub arity: u64,
    function: u32,
}

/// The kernels, unless the bytes are not a whole module.
pub(super) fn entry_points(bytes: &[u8]) -> Option<Vec<EntryPoint>> {
    let (words, []) = bytes.as_chunks::<4>() else { return None };
    let read = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| words.first().is_some_and(|&first| read(first) == MAGIC))?;
    let words: Vec<u32> = words.iter().copied().map(read).collect();
    let (mut rest, mut found, mut current) = (words.get(HEADER_WORDS..)?, Vec::<EntryPoint>::new(), 0);
    while let Some(&first) = rest.first() {
        match (first & 0xffff, rest.split_off(..(first >> 16) as usize)?) {
            (_, []) => return None,
            (OP_ENTRY_POINT, &[_, _, function, ref name @ ..]) => {
                let name: Vec<u8> =
                    name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
                found.push(EntryPoint { name: CString::new(name).ok()?, arity: 0, function });
            }
            (OP_FUNCTION, &[_, _, function, ..]) => current = function,
            (OP_FUNCTION_PARAMETER, _) => {
                found.iter_mut().filter(|entry| entry.function == current).for_each(|entry| entry.arity += 1);
            }
            _ => {}
        }
    }
    Some(found)
}

#[test]
fn only_a_whole_module_has_kernels() {
    let entry = [4 << 16 | OP_ENTRY_POINT, 6, 9, u32::from_le_bytes(*b"abc\0")];
    let (function, parameter) = (|id| [5 << 16 | OP_FUNCTION, 1, id, 0, 2], [3 << 16 | OP_FUNCTION_PARAMETER, 3, 4]);
    let words =
        [&[MAGIC, 0, 0, 0, 0][..], &entry, &function(8), &parameter, &function(9), &parameter, &parameter].concat();
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let found = entry_points(&bytes).unwrap();
    assert_eq!(found.iter().map(|entry| (&*entry.name, entry.arity)).collect::<Vec<_>>(), [(c"abc", 2)]);
    for broken in [&bytes[4..], &bytes[..bytes.len() - 4], &bytes[..bytes.len() - 1], &[&bytes[..], &[0; 4]].concat()] {
        assert!(entry_points(broken).is_none());
    }
}

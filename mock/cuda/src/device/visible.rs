//! `CUDA_VISIBLE_DEVICES`, and the names by which it and the PCI calls find a device.

/// A device's UUID, which only its number decides.
pub(super) fn uuid(gpu: usize) -> [u8; 16] {
    let mut bytes = *b"\xd0\x00drygpu-device\x00";
    bytes[1] = gpu as u8;
    bytes
}

fn uuid_text(gpu: usize) -> String {
    let digits: String = uuid(gpu).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("GPU-{}-{}-{}-{}-{}", &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..])
}

/// The device that one entry names: a number, whatever follows it, or the start of one UUID.
fn entry(text: &str, count: usize) -> Option<usize> {
    let text = text.trim_start();
    if text.len() > "GPU-".len() && text.starts_with("GPU-") {
        let mut matches =
            (0..count).filter(|&gpu| uuid_text(gpu).to_lowercase().starts_with(&text.trim_end().to_lowercase()));
        return matches.next().filter(|_| matches.next().is_none());
    }
    let digits = text.strip_prefix('+').unwrap_or(text);
    digits[..digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len())].parse().ok().filter(|&gpu| gpu < count)
}

/// The devices that the variable lists, up to its first entry that names none.
pub(super) fn listed(variable: &str, count: usize) -> Vec<usize> {
    variable.split(',').map_while(|text| entry(text, count)).collect()
}

/// The domain, bus and device of `[domain:]bus:device[.function]`.
pub(super) fn pci_position(text: &str) -> Option<[i32; 3]> {
    let numbers = text.split('.').next()?.split(':').map(|part| i32::from_str_radix(part, 16).ok());
    match numbers.collect::<Option<Vec<_>>>()?[..] {
        [domain, bus, device] => Some([domain, bus, device]),
        [bus, device] => Some([0, bus, device]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_at_its_first_bad_entry() {
        for (variable, expected) in
            [("2,0", &[2, 0][..]), ("", &[]), ("0,-1,1", &[0]), ("1,4,2", &[1]), (" +01x,", &[1]), (",0", &[])]
        {
            assert_eq!(listed(variable, 4), expected, "{variable:?}");
        }
    }

    #[test]
    fn a_uuid_may_be_cut_short_while_it_is_unique() {
        assert_eq!(listed(&format!("{},GPU-d001,GPU-d0", uuid_text(3)), 4), [3, 1]);
    }
}

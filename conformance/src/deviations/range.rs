//! Ranges of driver versions.

use std::str::FromStr;

/// Both ends belong to it, and an end with fewer parts stands for all versions that start so.
#[derive(Clone, Default)]
pub(super) struct Range {
    from: Vec<u32>,
    to: Vec<u32>,
}

fn version(text: &str) -> Option<Vec<u32>> {
    text.split('.').map(|part| part.parse().ok()).collect()
}

impl Range {
    /// Whether it holds the first version that `driver` mentions. With none, only the range of all versions does.
    pub(super) fn holds(&self, driver: &str) -> bool {
        let Some(found) = driver.split([' ', ',', '(', ')']).find_map(version) else {
            return self.from.is_empty() && self.to.is_empty();
        };
        let cut = |end: &[u32]| found.iter().copied().chain(std::iter::repeat(0)).take(end.len()).collect::<Vec<_>>();
        cut(&self.from) >= self.from && cut(&self.to) <= self.to
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (from, to) = text.split_once("..").unwrap_or((text, text));
        let end = |part: &str| if part.is_empty() && !text.is_empty() { Some(Vec::new()) } else { version(part) };
        let wrong =
            || format!("`{text}` is not a range of versions; write it as in 13.0, 12.8..13.0, 12.8.. or ..13.0");
        let (from, to) = end(from.trim()).zip(end(to.trim())).ok_or_else(wrong)?;
        let shared = from.len().min(to.len());
        if from[..shared] > to[..shared] { Err(format!("`{text}` holds no version")) } else { Ok(Self { from, to }) }
    }
}

#[test]
fn ends_belong_to_the_range_and_compare_as_numbers() {
    let holds = |range: &str| range.parse::<Range>().unwrap().holds("2026.10.1 (Level Zero 1.17)");
    assert!(["2026.10.1", "2026", "2026.9..", "..2026.10", "2026.10.1..2027", ".."].into_iter().all(holds));
    assert!(!["2026.1", "1.17", "..2026.9", "2026.10.2..", "2026.10.1.1"].into_iter().any(holds));
    assert!(["", "new", "2..1", "1...2", "1..2..3"].iter().all(|range| range.parse::<Range>().is_err()));
}

//! `ZE_AFFINITY_MASK`.

/// For each device, whose number of sub-devices is given: its visible sub-devices, or `None` if it is hidden.
///
/// An entry that names nothing is ignored, and an empty mask hides nothing.
pub(super) fn visible(mask: &str, tiles: &[usize]) -> Vec<Option<Vec<usize>>> {
    let entry = |text: &str| text.trim().split('.').map(|part| part.parse().ok()).collect::<Option<Vec<usize>>>();
    let entries: Vec<Vec<usize>> = mask.split(',').filter_map(entry).collect();
    let names = |wanted: &[usize]| entries.iter().any(|entry| entry == wanted);
    let of_device = |(gpu, &count): (usize, &usize)| {
        // A device that has no sub-devices counts as its own first one.
        let whole = mask.is_empty() || names(&[gpu]) || count == 0 && names(&[gpu, 0]);
        let chosen: Vec<usize> = (0..count).filter(|&tile| whole || names(&[gpu, tile])).collect();
        (whole || !chosen.is_empty()).then_some(chosen)
    };
    tiles.iter().enumerate().map(of_device).collect()
}

#[test]
fn a_mask_picks_devices_and_sub_devices_in_their_own_order() {
    let all = || Some(vec![0, 1, 2]);
    for (mask, expected) in [
        ("", [all(), Some(vec![])]),
        ("1,0", [all(), Some(vec![])]),
        ("1", [None, Some(vec![])]),
        ("0.2, 0.1", [Some(vec![1, 2]), None]),
        ("0.1,0", [all(), None]),
        ("1.0", [None, Some(vec![])]),
        ("2,0.3,1.1,x", [None, None]),
    ] {
        assert_eq!(visible(mask, &[3, 0]), expected, "{mask:?}");
    }
}

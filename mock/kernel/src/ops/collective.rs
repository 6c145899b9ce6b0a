//! Operations across the lanes of a warp, for [`Op::Collective`](crate::ir::Op::Collective).
//!
//! The first source of each is a mask. Each lane works with the running lanes of its own mask, its *members*.

use crate::ir::{LANES, Lanes, Role, Routine, Row, lanes};

/// Calls `visit` once for each mask, with the lanes that gave it and their members.
#[inline(always)]
fn each_mask(active: u32, masks: &Row, mut visit: impl FnMut(u32, u32)) {
    let mut left = active;
    while let Some(first) = lanes(left).next() {
        let same = lanes_where(masks, |mask| mask as u32 == masks[first] as u32) & left;
        visit(same, masks[first] as u32 & active);
        left &= !same;
    }
}

#[inline(always)]
fn lanes_where(row: &Row, test: impl Fn(u64) -> bool) -> u32 {
    row.iter().enumerate().fold(0, |found, (lane, &value)| found | u32::from(test(value)) << lane)
}

/// Gives every lane what `summary` makes of its members and the second source, if there is one.
pub fn summarize<const N: usize>(summary: impl Fn(u32, &Row) -> [u64; N] + Send + Sync + 'static) -> Routine {
    Routine::warp(move |Lanes { active, sources, results, .. }| {
        each_mask(*active, &sources[0], |same, members| {
            let values = summary(members, sources.get(1).unwrap_or(&sources[0]));
            results.iter_mut().zip(values).for_each(|(row, value)| lanes(same).for_each(|lane| row[lane] = value));
        });
    })
}

/// What is asked of the members' flags.
#[derive(Clone, Copy, Debug)]
pub enum Vote {
    /// Whether all are set.
    All,
    /// Whether any is.
    Any,
    /// Whether they are all alike.
    Uniform,
    /// The members whose flag is set.
    Ballot,
}

/// A vote on the second source.
pub fn vote(question: Vote) -> Routine {
    summarize(move |members, flags| {
        let set = lanes_where(flags, |flag| flag & 1 != 0) & members;
        [match question {
            Vote::All => (set == members).into(),
            Vote::Any => (set != 0).into(),
            Vote::Uniform => (set == members || set == 0).into(),
            Vote::Ballot => set.into(),
        }]
    })
}

/// Combines the members' values of the second source, lowest lane first.
pub fn reduce(combine: impl Fn(u64, u64) -> u64 + Send + Sync + 'static) -> Routine {
    summarize(move |members, values| [lanes(members).map(|lane| values[lane]).reduce(&combine).unwrap_or(0)])
}

/// Gives the lowest member, and whether that is the lane itself.
pub fn elect() -> Routine {
    Routine::warp(|Lanes { active, sources, results, .. }| {
        for lane in lanes(*active) {
            let leader = (sources[0][lane] as u32 & *active).trailing_zeros();
            (results[0][lane], results[1][lane]) = (leader.into(), (leader as usize == lane).into());
        }
    })
}

/// Gives the members that have the lane's own value of the second source, in the bits of `kept`.
pub fn match_any(kept: u64) -> Routine {
    Routine::warp(move |Lanes { active, sources, results, .. }| {
        for lane in lanes(*active) {
            let same = lanes_where(&sources[1], |value| (value ^ sources[1][lane]) & kept == 0);
            results[0][lane] = (same & sources[0][lane] as u32 & *active).into();
        }
    })
}

/// Gives the members and a set flag if they all have one value in the bits of `kept`, and else zeros.
pub fn match_all(kept: u64) -> Routine {
    summarize(move |members, values| {
        let first = values[members.trailing_zeros() as usize % LANES];
        let alike = members & !lanes_where(values, |value| (value ^ first) & kept == 0) == 0;
        if alike { [members.into(), 1] } else { [0, 0] }
    })
}

/// Gives the second source of the lane that the third names. The value of another lane that is no member is not defined.
pub fn shuffle() -> Routine {
    Routine::warp(|warp| {
        let Some([masks, values, chosen]) = warp.sources.first_chunk() else { return };
        for lane in lanes(warp.active) {
            let (members, from) = (masks[lane] & u64::from(warp.active) | 1 << lane, chosen[lane].min(LANES as u64));
            warp.results[0][lane] = if members >> from & 1 != 0 { values[from as usize] } else { warp.garbage() };
        }
    })
    .with_role(Role::Shuffle)
}

/// Gives the lanes that are running. It is no collective, and has no source.
pub fn active_lanes() -> Routine {
    Routine::warp(|warp| warp.results[0].fill(warp.active.into())).with_role(Role::ActiveLanes)
}

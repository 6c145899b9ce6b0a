//! Special registers.

use super::{Builder, Lowered, Refusal};
use crate::ir::{Op, Operand, Routine, SharedVariable, Special, Width};

/// The names of all, without their `%` and without a number or an axis.
const NAMES: &str = "tid ntid laneid warpid nwarpid ctaid nctaid smid nsmid gridid is_explicit_cluster clusterid \
    nclusterid cluster_ctaid cluster_nctaid cluster_ctarank cluster_nctarank lanemask_eq lanemask_le lanemask_lt \
    lanemask_ge lanemask_gt clock clock_hi pm envreg globaltimer globaltimer_lo globaltimer_hi total_smem_size \
    aggr_smem_size dynamic_smem_size current_graph_exec reserved_smem_offset reserved_smem_offset_begin \
    reserved_smem_offset_end reserved_smem_offset_cap";

pub(super) fn exists(name: &str) -> bool {
    let stem = name.strip_prefix('%').unwrap_or("").trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    NAMES.split(' ').any(|known| known == stem)
}

/// Each module's first shared variable. The headers of cooperative groups count on so many bytes, for tiles of several warps.
pub(super) fn reserved_shared() -> SharedVariable {
    SharedVariable { name: "%reserved_smem_offset_1".into(), size: Some(288), align: 16, is_reserved: true }
}

impl Builder<'_> {
    /// A block is a cluster of its own.
    pub(super) fn special(&mut self, name: &str) -> Lowered<Operand> {
        let (stem, axis) = name[1..].split_once('.').unwrap_or((&name[1..], ""));
        let axis = ["x", "y", "z"].into_iter().position(|it| it == axis).map(|axis| axis as u8);
        let environment = stem.strip_prefix("envreg").and_then(|number| number.parse().ok());
        let mut of_lane = |routine| Ok(self.value(routine, Width::Word, &[Operand::Special(Special::Lane)]).into());
        Ok(Operand::Special(match (stem, axis, environment) {
            ("tid", Some(axis), _) => Special::Thread(axis),
            ("ntid", Some(axis), _) => Special::BlockSize(axis),
            ("ctaid" | "clusterid", Some(axis), _) => Special::Block(axis),
            ("nctaid" | "nclusterid", Some(axis), _) => Special::GridSize(axis),
            (_, _, Some(number)) => Special::Environment(number),
            ("laneid", ..) => Special::Lane,
            ("warpid", ..) => Special::Warp,
            ("smid", ..) => Special::Multiprocessor,
            ("nsmid", ..) => Special::Multiprocessors,
            ("dynamic_smem_size", ..) => Special::DynamicShared,
            ("total_smem_size", ..) => Special::TotalShared,
            ("reserved_smem_offset_1", ..) => return Ok(Operand::Shared(0)),
            ("nwarpid", ..) => return Ok(Operand::Constant(64)),
            ("cluster_nctaid" | "cluster_nctarank", ..) => return Ok(Operand::Constant(1)),
            ("cluster_ctaid" | "cluster_ctarank" | "is_explicit_cluster", ..) => return Ok(Operand::Constant(0)),
            ("lanemask_eq", ..) => return of_lane(Routine::scalar(|lane: u32| 1u32 << lane)),
            ("lanemask_lt", ..) => return of_lane(Routine::scalar(|lane: u32| !(u32::MAX << lane))),
            ("lanemask_le", ..) => return of_lane(Routine::scalar(|lane: u32| u32::MAX >> (31 - lane))),
            ("lanemask_ge", ..) => return of_lane(Routine::scalar(|lane: u32| u32::MAX << lane)),
            ("lanemask_gt", ..) => return of_lane(Routine::scalar(|lane: u32| !(u32::MAX >> (31 - lane)))),
            ("clock" | "clock64" | "globaltimer" | "globaltimer_lo" | "clock_hi" | "globaltimer_hi", ..) => {
                let now = self.temporary(Width::Wide);
                self.emit(Op::Clock, &[now], &[]);
                if stem.ends_with("_hi") {
                    self.compute(Routine::scalar(|now: u64| now >> 32), now, &[now.into()]);
                }
                return Ok(now.into());
            }
            _ => return Err(Refusal::Other(format!("the special register `{name}`"))),
        }))
    }
}

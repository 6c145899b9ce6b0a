//! Random kernels that are well synchronised get no finding, and get one without any one of their guards.

use drygpu_mock::{MockAdapter, Schedule};
use drygpu_spec::{Adapter, FindingKind, Grid, Result};
use proptest::prelude::*;

use crate::random::config;
use crate::rig::{Rig, show};

/// The bytes of global memory that each phase has for itself.
const ROOM: usize = 4096;

/// Each `«guard»` is needed. `STEP` is from 1 to 31, `INDEX` is the thread's place in the grid, and `v` is its value.
const PHASES: [(FindingKind, &str); 13] = [
    // Through shared memory, between any two threads of a block.
    (
        FindingKind::Race,
        ".shared .b32 tile[128]; mov.u32 s, tile; mad.lo.u32 i, t, 4, s; add.u32 w, t, STEP; rem.u32 w, w, THREADS;
        mad.lo.u32 w, w, 4, s; st.shared.u32 [i], INDEX; «bar.sync 0;» ld.shared.u32 w, [w]; add.u32 v, v, w; «bar.sync 0;»
        st.shared.u32 [i], -1;",
    ),
    // The same, with the barrier of a cluster.
    (
        FindingKind::Race,
        ".shared .b32 own_tile[128]; mov.u32 s, own_tile; mad.lo.u32 i, t, 4, s; add.u32 w, t, STEP; rem.u32 w, w, THREADS; mad.lo.u32 w, w, 4, s;
        st.shared.u32 [i], INDEX; barrier.cluster.arrive; «barrier.cluster.wait;» ld.shared.u32 w, [w]; add.u32 v, v, w;",
    ),
    // Threads that are left over copy the last word again, which is no race unless they bring another value.
    (
        FindingKind::Race,
        ".shared .b32 copied[32]; mad.wide.u32 c, INDEX, 4, own; st.global.u32 [c], t; bar.sync 0; min.u32 w, t, STEP - 1;
        mov.u32 s, copied; mad.lo.u32 s, w, 4, s; «sub.u32 i, INDEX, t; add.u32 i, i, w; mad.wide.u32 c, i, 4, own;»
        cp.async.ca.shared.global [s], [c], 4; cp.async.wait_all; bar.sync 0; ld.shared.u32 w, [s]; add.u32 v, v, w;",
    ),
    // Through shared memory, within a warp.
    (
        FindingKind::Race,
        ".shared .b32 row[128]; mov.u32 s, row; mad.lo.u32 i, t, 4, s; xor.b32 w, t, STEP; mad.lo.u32 w, w, 4, s;
        st.shared.u32 [i], INDEX; «bar.warp.sync -1;» ld.shared.u32 w, [w]; add.u32 v, v, w;",
    ),
    // Through global memory.
    (
        FindingKind::Race,
        "mad.wide.u32 c, INDEX, 4, own; add.u32 w, INDEX, 1; st.global.u32 [c], w; «bar.sync 0;» sub.u32 i, INDEX, t;
        add.u32 w, t, STEP; rem.u32 w, w, THREADS; add.u32 i, i, w; mad.wide.u32 c, i, 4, own; ld.global.u32 w, [c]; add.u32 v, v, w;",
    ),
    // The last block to arrive reads what the first one left, and the first one reads the second's.
    (
        FindingKind::Race,
        "setp.ne.u32 p, t, 0; @p bra END; mov.u32 i, %ctaid.x; mad.wide.u32 c, i, 4, own; st.global.u32 [c + 4], 7;
        «fence.acq_rel.gpu;» atom.global.add.u32 w, [own], 1; setp.ne.u32 p, w, BLOCKS - 1; @p bra END; fence.acq_rel.gpu;
        ld.global.v2.u32 {w, i}, [own + 8]; ld.global.u32 s, [own + 4]; add.u32 v, v, w; add.u32 v, v, s; END:",
    ),
    // Every thread takes a ticket, and the last one reads what a lane of its own warp left.
    (
        FindingKind::Race,
        "mad.wide.u32 c, INDEX, 4, own; st.global.u32 [c + 4], INDEX; «fence.acq_rel.gpu;» atom.global.add.u32 w, [own], 1;
        setp.ne.u32 p, w, BLOCKS * THREADS - 1; @p bra END; fence.acq_rel.gpu; xor.b32 w, INDEX, STEP;
        mad.wide.u32 c, w, 4, own; ld.global.u32 w, [c + 4]; add.u32 v, v, w; END:",
    ),
    // The last block to arrive has seen the others' tickets, so it may reset their counter with no fence.
    (
        FindingKind::Race,
        "setp.ne.u32 p, t, 0; @p bra END; atom.global.add.u32 w, [own], 1; «setp.ne.u32 p, w, BLOCKS - 1; @p bra END;»
        ld.global.u32 i, [own]; add.u32 v, w, i; st.global.u32 [own], 0; END:",
    ),
    // It has not seen a thread that only looks at the counter.
    (
        FindingKind::Race,
        "setp.eq.u32 p, INDEX, 1; @!p bra COUNT; «bra END;» ld.relaxed.gpu.global.u32 v, [own];
        COUNT: setp.ne.u32 p, t, 0; @p bra END; atom.global.add.u32 w, [own], 1; setp.ne.u32 p, w, BLOCKS - 1; @p bra END;
        st.global.u32 [own], 0; END:",
    ),
    // Each block overwrites what the one before has read, and a barrier is all that completes those reads.
    (
        FindingKind::Race,
        "mad.wide.u32 c, INDEX, 4, own; ld.global.u32 w, [c + 1024]; add.u32 v, v, w; «bar.sync 0;» mov.u32 i, %ctaid.x;
        setp.ne.u32 p, t, 0; @p bra MEET; mad.wide.u32 c, i, 4, own; st.relaxed.gpu.global.u32 [c + 4], 1; setp.eq.u32 p, i, 0; @p bra MEET;
        SPIN: ld.relaxed.gpu.global.u32 w, [c]; setp.eq.u32 p, w, 0; @p bra SPIN;
        MEET: bar.sync 0; setp.ne.u32 p, i, 0; mad.wide.u32 c, INDEX, 4, own; @p st.global.u32 [c + 1024 - 4 * THREADS], 5;",
    ),
    // A spin lock round a counter.
    (
        FindingKind::Race,
        "and.b32 w, t, 31; setp.ne.u32 p, w, STEP; @p bra END;
        SPIN: atom.acquire.gpu.global.cas.b32 w, [own], 0, 1; setp.ne.u32 p, w, 0; @p bra SPIN;
        ld.global.u32 w, [own + 4]; add.u32 w, w, 1; st.global.u32 [own + 4], w; «fence.acq_rel.gpu;»
        atom.global.exch.b32 w, [own], 0; END:",
    ),
    // The grid is longer than the allocation.
    (
        FindingKind::OutOfBounds,
        "setp.ge.u32 p, INDEX, 16; «@p bra END;» mad.wide.u32 c, INDEX, 4, b; ld.global.u32 w, [c]; add.u32 v, v, w; END:",
    ),
    // The block is longer than a shared array.
    (
        FindingKind::OutOfBounds,
        ".shared .b32 short[STEP]; setp.ge.u32 p, t, STEP; «@p bra END;» mov.u32 s, short; mad.lo.u32 i, t, 4, s;
        st.shared.u32 [i], t; END:",
    ),
];

fn run(phases: &[(String, u32)], blocks: u32, threads: u32, schedule: Schedule) -> Result<Vec<drygpu_mock::Finding>> {
    let mut body =
        ".reg .b32 INDEX, i, s; .reg .b64 own; mov.u32 v, 0; mov.u32 i, %ctaid.x; mad.lo.u32 INDEX, i, THREADS, t;"
            .to_owned();
    for (at, (phase, step)) in phases.iter().enumerate() {
        let phase = phase.replace(['«', '»'], "").replace("STEP", &step.to_string());
        body += &format!("\n{{ add.u64 own, a, {}; {phase} }}", ROOM * (at + 1));
    }
    body += "mad.wide.u32 c, INDEX, 4, a; st.global.u32 [c], v;";
    let body = body.replace("THREADS", &threads.to_string()).replace("BLOCKS", &blocks.to_string());
    let (mut rig, size) = (Rig::new(MockAdapter::on("h100").with_schedule(schedule)), ROOM * (phases.len() + 1));
    let (all, short) = (rig.gpu.usm_device_alloc(rig.context, rig.devices[0], size, 0)?, rig.device_memory(0)?);
    rig.gpu.usm_fill(rig.a, all, &[0], size)?;
    rig.gpu.usm_fill(rig.a, short, &[1], 64)?;
    rig.launch(rig.a, &body, Grid::new([blocks, 1, 1], [threads, 1, 1]), [all, short])?;
    // A stray access may lose the device, which `finish` allows.
    let _ = rig.gpu.queue_finish(rig.a);
    rig.gpu.usm_free(rig.context, all)?;
    Ok(rig.finish())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn each_guard_is_needed_and_all_are_enough(
        chosen in prop::collection::vec((0..PHASES.len(), 1..32_u32), 1..6),
        (blocks, warps) in (2..5_u32, 1..5_u32),
        (phase, guard, seed) in any::<(prop::sample::Index, prop::sample::Index, u64)>(),
    ) {
        let whole: Vec<_> = chosen.iter().map(|&(index, step)| (PHASES[index].1.to_owned(), step)).collect();
        let (at, mut broken) = (phase.index(whole.len()), whole.clone());
        let (kind, text) = PHASES[chosen[at].0];
        let (start, _) = *guard.get(&text.match_indices('«').collect::<Vec<_>>());
        broken[at].0 = format!("{}{}", &text[..start], text[start..].split_once('»').unwrap().1);
        for schedule in [Schedule::Late, Schedule::Eager, Schedule::Seeded(seed)] {
            prop_assert_eq!(show(&run(&whole, blocks, 32 * warps, schedule)?), "");
            let findings = run(&broken, blocks, 32 * warps, schedule)?;
            prop_assert!(findings.iter().any(|it| it.kind == kind), "{}\n{}", broken[at].0, show(&findings));
        }
    }
}

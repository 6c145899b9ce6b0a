//! Bugs between a kernel of PTX and the rest of a program. `conformance/clients/bugs` has those inside kernels.

use drygpu_mock::{MockAdapter, Schedule};
use drygpu_spec::FindingKind::{OutOfBounds, PeerNotEnabled, Race, ReadOnlyWrite, UninitializedRead, UseAfterFree};
use drygpu_spec::{Adapter, Code, Grid, RegisterFlags};
use insta::assert_snapshot;

use crate::rig::{Rig, SIZE, refusal, twins};

const STORE: &str = "mad.wide.u32 c, t, 4, a; st.global.u32 [c], t;";

fn threads(count: u32) -> Grid {
    Grid::new([1; 3], [count, 1, 1])
}

#[test]
fn only_the_bytes_that_a_kernel_touches_race_with_a_fill() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_fill(rig.b, data + if fixed { 32 } else { 31 }, &[9], 32)?;
        rig.launch(rig.a, STORE, threads(8), [data; 2])
    }));
}

#[test]
fn the_host_reads_what_a_pending_kernel_writes() {
    // The message starts with whichever of the two came second.
    for (schedule, fixed) in [Schedule::Late, Schedule::Eager].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut rig = Rig::new(MockAdapter::on("h100").with_schedule(schedule));
        let data = rig.host_memory().unwrap();
        rig.launch(rig.a, STORE, threads(16), [data; 2]).unwrap();
        if fixed {
            rig.gpu.queue_finish(rig.a).unwrap();
        }
        rig.gpu.host_read(data, &mut [0; SIZE]).unwrap();
        assert_eq!(rig.finish().iter().map(|finding| finding.kind).collect::<Vec<_>>(), [Race][usize::from(fixed)..]);
    }
}

#[test]
fn a_kernel_uses_a_peer_that_is_not_enabled() {
    assert_snapshot!(twins("2xintel", PeerNotEnabled, |rig, fixed| {
        let remote = rig.device_memory(1)?;
        if fixed {
            rig.gpu.peer_enable(rig.devices[0], rig.devices[1])?;
        }
        rig.launch(rig.a, STORE, threads(16), [remote; 2])
    }));
}

#[test]
fn a_kernel_writes_pages_that_are_registered_for_reading() {
    assert_snapshot!(twins("h100", ReadOnlyWrite, |rig, fixed| {
        let pages = rig.registered_pages(if fixed { RegisterFlags::empty() } else { RegisterFlags::READ_ONLY })?;
        rig.launch(rig.a, STORE, threads(16), [pages.ptr(); 2])
    }));
}

#[test]
fn a_kernel_is_given_freed_memory() {
    assert_snapshot!(twins("h100", UseAfterFree, |rig, fixed| {
        let (freed, live) = (rig.gpu.usm_device_alloc(rig.context, rig.devices[0], SIZE, 0)?, rig.device_memory(0)?);
        rig.gpu.usm_free(rig.context, freed)?;
        rig.launch(rig.a, STORE, threads(16), [if fixed { live } else { freed }; 2])
    }));
}

#[test]
fn a_kernel_leaves_part_of_its_output_unwritten() {
    assert_snapshot!(twins("h100", UninitializedRead, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.launch(rig.a, STORE, threads(if fixed { 16 } else { 15 }), [data; 2])?;
        rig.gpu.usm_read(rig.a, data, &mut [0; SIZE])
    }));
}

#[test]
fn a_bit_field_is_written_but_a_masked_copy_of_unwritten_bits_is_not() {
    let set = "ld.global.u32 v, [a]; and.b32 v, v, -1024; or.b32 v, v, 0x2a5; st.global.u32 [a], v;";
    let bodies = [
        (format!("{set} ld.global.u32 v, [a]; and.b32 v, v, 0x3ff;"), false),
        (format!("{set} ld.global.u32 v, [a]; shr.u32 v, v, 16;"), true),
        (
            "ld.global.u32 v, [a]; add.u32 v, v, 1; and.b32 v, v, 15; st.global.u32 [a], v; ld.global.u32 v, [a];"
                .into(),
            true,
        ),
        ("ld.global.u32 v, [a]; and.b32 v, v, 1;".into(), true),
        ("red.global.or.b32 [a], 1; red.global.and.b32 [a], -3; ld.global.u32 v, [a]; and.b32 v, v, 3;".into(), false),
        ("red.global.or.b32 [a], 15; red.global.or.b32 [a], 240; ld.global.u8 v, [a];".into(), false),
        ("red.global.or.b32 [a], 1; ld.global.u8 v, [a];".into(), true),
    ];
    for (body, is_bug) in bodies {
        let mut rig = Rig::new(MockAdapter::on("h100"));
        let both = [0; 2].map(|device| rig.device_memory(device).unwrap());
        rig.launch(rig.a, &format!("{body} st.global.u32 [b], v;"), threads(1), both).unwrap();
        rig.gpu.usm_read(rig.a, both[1], &mut [0; 4]).unwrap();
        let kinds: Vec<_> = rig.finish().iter().map(|finding| finding.kind).collect();
        assert_eq!(kinds, [UninitializedRead][usize::from(!is_bug)..], "{body}");
    }
}

#[test]
fn the_padding_of_a_structure_may_reach_the_host() {
    let through_shared = ".shared .align 16 .b8 s[16]; st.shared.u8 [s], 1; st.shared.u64 [s + 8], 2;";
    let bodies: [(String, _, _); _] = [
        ("st.global.u8 [a], 1; st.global.u64 [a + 8], 2;".into(), 16, false),
        ("st.global.u64 [a], 1; st.global.u16 [a + 8], 2; st.global.u8 [a + 10], 3;".into(), 16, false),
        ("st.global.u8 [a], 1; st.global.u16 [a + 2], 2;".into(), 4, false),
        ("st.global.v4.u32 [a], {t, t, t, t}; st.global.u32 [a + 16], 1;".into(), 32, false),
        (format!("{through_shared} ld.shared.v2.u64 {{b, c}}, [s]; st.global.v2.u64 [a], {{b, c}};"), 16, false),
        (format!("{through_shared} ld.shared.v2.u32 {{v, w}}, [s]; st.global.v2.u32 [a], {{v, w}};"), 8, true),
        ("st.global.u32 [a], 1; st.global.u32 [a + 8], 2; st.global.u32 [a + 12], 3;".into(), 16, true),
        ("st.global.u32 [a + 4], 1; st.global.u64 [a + 8], 2;".into(), 16, true),
        ("st.global.u8 [a], 1; st.global.u32 [a + 8], 2;".into(), 12, true),
        ("st.global.u8 [a], 1;".into(), 2, true),
    ];
    for (body, size, is_bug) in bodies {
        let mut rig = Rig::new(MockAdapter::on("h100"));
        let data = rig.device_memory(0).unwrap();
        rig.launch(rig.a, &body, threads(1), [data; 2]).unwrap();
        rig.gpu.usm_read(rig.a, data, &mut vec![0; size]).unwrap();
        let kinds: Vec<_> = rig.finish().iter().map(|finding| finding.kind).collect();
        assert_eq!(kinds, [UninitializedRead][usize::from(!is_bug)..], "{body}");
    }
}

#[test]
fn a_kernel_cannot_touch_the_process() {
    let (mut rig, own) = (Rig::on("h100"), Box::new([7_u32; 16]));
    rig.launch(rig.a, STORE, threads(16), [drygpu_spec::Ptr::from_raw(own.as_ptr() as u64); 2]).unwrap();
    refusal(rig.gpu.queue_finish(rig.a), Code::DeviceLost);
    assert_eq!(*std::hint::black_box(own), [7; 16]);
    assert_eq!(rig.finish().iter().map(|finding| finding.kind).collect::<Vec<_>>(), [OutOfBounds]);
}

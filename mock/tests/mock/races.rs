//! Unordered accesses, each beside its corrected twin.

use drygpu_spec::FindingKind::{Race, SourceChanged};
use drygpu_spec::{Adapter, Arg, MapFlags, MemoryFlags, RegisterFlags};
use insta::assert_snapshot;
use rstest::rstest;

use crate::rig::{Rig, SIZE, twins};

#[rstest]
#[case("read_after_write", true, false)]
#[case("write_after_read", false, true)]
#[case("write_after_write", true, true)]
fn two_queues(#[case] name: &str, #[case] first_writes: bool, #[case] second_writes: bool) {
    let message = twins("h100", Race, |rig, fixed| {
        let (data, scratch) = (rig.device_memory(0)?, rig.device_memory(0)?);
        rig.gpu.usm_fill(rig.a, data, &[0], SIZE)?;
        rig.gpu.queue_finish(rig.a)?;
        let touch = |rig: &mut Rig, queue, writes| match writes {
            true => rig.gpu.usm_fill(queue, data, &[1], SIZE),
            false => rig.gpu.usm_copy(queue, scratch, data, SIZE),
        };
        touch(rig, rig.a, first_writes)?;
        if fixed {
            rig.order(rig.a, rig.b)?;
        }
        touch(rig, rig.b, second_writes)
    });
    assert_snapshot!(name, message);
}

#[test]
fn one_byte_in_common() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_fill(rig.a, data, &[1], if fixed { 32 } else { 33 })?;
        rig.gpu.usm_fill(rig.b, data + 32, &[2], 32)
    }));
}

#[test]
fn rows_that_leave_their_gaps() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_fill_2d(rig.a, data, 16, &[1], 8, 4)?;
        rig.gpu.usm_fill_2d(rig.b, data + 8, 16, &[2], if fixed { 8 } else { 9 }, 3)
    }));
}

#[test]
fn a_peer_copy_that_does_not_wait() {
    assert_snapshot!(twins("2xintel", Race, |rig, fixed| {
        let (src, dst) = (rig.device_memory(0)?, rig.device_memory(1)?);
        rig.gpu.kernel_launch(rig.a, "iota", SIZE / 4, &[Arg::Ptr(src), Arg::U32(0)])?;
        if fixed {
            rig.order(rig.a, rig.b)?;
        }
        rig.gpu.usm_copy(rig.b, dst, src, SIZE)
    }));
}

#[test]
fn migration_is_no_wait() {
    assert_snapshot!(twins("2xintel", Race, |rig, fixed| {
        let buffer = rig.buffer()?;
        rig.gpu.buffer_write(rig.a, buffer, 8, &[1; 8])?;
        if fixed {
            rig.order(rig.a, rig.b)?;
        }
        rig.gpu.buffer_read(rig.b, buffer, 0, &mut [0; SIZE])
    }));
}

#[test]
fn sub_buffers_that_overlap() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let buffer = rig.buffer()?;
        let low = rig.view(buffer, MemoryFlags::empty(), 0, 32)?;
        let high = rig.view(buffer, MemoryFlags::empty(), if fixed { 32 } else { 28 }, 32)?;
        rig.gpu.buffer_fill(rig.a, low, 0, &[1], 32)?;
        rig.gpu.buffer_fill(rig.b, high, 0, &[2], 32)
    }));
}

#[test]
fn a_command_on_mapped_bytes() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let buffer = rig.buffer()?;
        let mapping = rig.gpu.buffer_map(rig.a, buffer, MapFlags::WRITE, 0, 16)?;
        rig.gpu.buffer_fill(rig.a, buffer, if fixed { 16 } else { 8 }, &[1], 16)?;
        rig.gpu.buffer_unmap(rig.a, buffer, mapping)
    }));
}

#[test]
fn the_host_reads_a_result_too_soon() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let result = rig.host_memory()?;
        rig.gpu.usm_fill(rig.a, result, &[1], SIZE)?;
        if fixed {
            rig.gpu.queue_finish(rig.a)?;
        }
        rig.gpu.host_read(result, &mut [0; SIZE])
    }));
}

#[test]
fn a_staging_buffer_is_reused() {
    assert_snapshot!(twins("h100", SourceChanged, |rig, fixed| {
        let (staging, data) = (rig.host_memory()?, rig.device_memory(0)?);
        rig.gpu.host_write(staging, &[1; SIZE])?;
        rig.gpu.usm_copy(rig.a, data, staging, SIZE)?;
        if fixed {
            rig.gpu.queue_finish(rig.a)?;
        }
        rig.gpu.host_write(staging, &[2; SIZE])
    }));
}

#[rstest]
fn registered_pages_are_changed_behind_the_adapter(#[values(false, true)] fixed: bool) {
    let mut rig = Rig::on("h100");
    let (pages, data) = (rig.registered_pages(RegisterFlags::empty()).unwrap(), rig.device_memory(0).unwrap());
    rig.gpu.usm_copy(rig.a, data, pages.ptr(), SIZE).unwrap();
    pages.write(if fixed { SIZE } else { SIZE - 1 }, &[1]);
    match &rig.finish()[..] {
        [] if fixed => {}
        [finding] if !fixed => assert_snapshot!("pages_changed", finding),
        findings => panic!("{findings:?}"),
    }
}

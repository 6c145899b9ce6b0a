//! The other kinds of finding, each beside its corrected twin.

use drygpu_spec::FindingKind::{
    EndlessWait, OutOfBounds, PeerNotEnabled, ReadOnlyWrite, UndefinedUse, UninitializedRead,
};
use drygpu_spec::{Adapter, Arg, MemoryFlags, RegisterFlags};
use insta::assert_snapshot;

use crate::rig::{SIZE, twins};

#[test]
fn unwritten_bytes_reach_the_host() {
    assert_snapshot!(twins("h100", UninitializedRead, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_fill(rig.a, data, &[1], if fixed { SIZE } else { SIZE - 4 })?;
        rig.gpu.usm_read(rig.a, data, &mut [0; SIZE])
    }));
}

#[test]
fn unwritten_bytes_reach_a_kernel_through_a_copy() {
    assert_snapshot!(twins("h100", UninitializedRead, |rig, fixed| {
        let (src, dst) = (rig.device_memory(0)?, rig.device_memory(0)?);
        rig.gpu.usm_fill(rig.a, src, &[1], 32)?;
        rig.gpu.usm_copy(rig.a, dst, src, SIZE)?;
        rig.gpu.kernel_launch(rig.a, "add", if fixed { 8 } else { 9 }, &[Arg::Ptr(dst), Arg::U32(1)])
    }));
}

#[test]
fn a_device_writes_read_only_pages() {
    assert_snapshot!(twins("h100", ReadOnlyWrite, |rig, fixed| {
        let pages = rig.registered_pages(if fixed { RegisterFlags::empty() } else { RegisterFlags::READ_ONLY })?;
        rig.gpu.usm_fill(rig.a, pages.ptr(), &[1], SIZE)
    }));
}

#[test]
fn a_kernel_writes_a_read_only_buffer() {
    assert_snapshot!(twins("h100", ReadOnlyWrite, |rig, fixed| {
        let buffer = rig.buffer()?;
        let view = rig.view(buffer, if fixed { MemoryFlags::READ_WRITE } else { MemoryFlags::READ_ONLY }, 0, SIZE)?;
        rig.gpu.kernel_launch(rig.a, "add", 4, &[Arg::Buffer(view), Arg::U32(1)])
    }));
}

#[test]
fn peer_access_is_enabled_the_wrong_way_round() {
    assert_snapshot!(twins("2xintel", PeerNotEnabled, |rig, fixed| {
        let remote = rig.device_memory(1)?;
        let (device, peer) = if fixed { (0, 1) } else { (1, 0) };
        rig.gpu.peer_enable(rig.devices[device], rig.devices[peer])?;
        rig.gpu.kernel_launch(rig.a, "iota", 4, &[Arg::Ptr(remote), Arg::U32(0)])
    }));
}

#[test]
fn the_host_waits_for_a_signal_that_it_has_not_given() {
    assert_snapshot!(twins("2xintel", EndlessWait, |rig, fixed| {
        let go = rig.gpu.host_event_create(rig.context)?;
        rig.gpu.queue_wait(rig.a, &[go])?;
        rig.order(rig.a, rig.b)?;
        let early = if fixed { Ok(()) } else { rig.gpu.queue_finish(rig.b) };
        rig.gpu.host_event_signal(go)?;
        rig.gpu.queue_finish(rig.b)?;
        rig.gpu.event_release(go).and(early)
    }));
}

#[test]
fn a_kernel_runs_past_its_allocation() {
    assert_snapshot!(twins("h100", OutOfBounds, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.kernel_launch(rig.a, "iota", if fixed { 16 } else { 17 }, &[Arg::Ptr(data), Arg::U32(0)])
    }));
}

#[test]
fn a_copy_overlaps_itself() {
    assert_snapshot!(twins("h100", UndefinedUse, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_copy(rig.a, data + if fixed { 32 } else { 31 }, data, 32)
    }));
}

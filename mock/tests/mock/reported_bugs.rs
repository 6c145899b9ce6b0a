//! Bugs that people have reported against GPU runtimes, reduced to a few calls of the portable contract.
//!
//! The reused staging buffer is in `races`, and the lost device and the leaky error path are in `faults`.

use drygpu_mock::MockAdapter;
use drygpu_spec::FindingKind::{Race, UndefinedUse, UseAfterFree, WrongContext};
use drygpu_spec::{Adapter, Code, ContextFlags, HostPages, QueueFlags, RegisterFlags, Result};
use insta::assert_snapshot;

use crate::rig::{Rig, SIZE, refusal, show, twins};

#[test]
fn empty_allocation() -> Result<()> {
    let mut rig = Rig::on("h100");
    assert_snapshot!(refusal(rig.gpu.usm_device_alloc(rig.context, rig.devices[0], 0, 0), Code::InvalidUsmSize));
    rig.device_memory(0)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn event_of_another_context() -> Result<()> {
    let mut rig = Rig::on("2xintel");
    let context = rig.gpu.context_create(&rig.devices[1..], ContextFlags::empty())?;
    let queue = rig.gpu.queue_create(context, rig.devices[1], QueueFlags::empty())?;
    let event = rig.gpu.event_record(rig.a)?;
    assert_snapshot!(refusal(rig.gpu.queue_wait(queue, &[event]), Code::InvalidContext));
    rig.gpu.queue_wait(rig.b, &[event])?;
    rig.gpu.event_release(event)?;
    rig.gpu.queue_release(queue)?;
    rig.gpu.context_release(context)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn released_context_still_in_use() {
    assert_snapshot!(twins("2xintel", UseAfterFree, |rig, fixed| {
        let other = rig.gpu.context_create(&rig.devices[1..], ContextFlags::empty())?;
        rig.gpu.context_release(other)?;
        let context = if fixed { rig.context } else { other };
        let ptr = rig.gpu.usm_host_alloc(context, SIZE, 0)?;
        rig.gpu.usm_free(context, ptr)
    }));
}

#[test]
fn free_after_the_context_has_ended() -> Result<()> {
    let run = |fixed: bool| {
        let mut rig = Rig::on("2xintel");
        let context = rig.gpu.context_create(&rig.devices[1..], ContextFlags::empty())?;
        let ptr = rig.gpu.usm_device_alloc(context, rig.devices[1], SIZE, 0)?;
        if !fixed {
            rig.gpu.context_release(context)?;
        }
        _ = rig.gpu.usm_free(context, ptr).and_then(|()| rig.gpu.context_release(context));
        Result::<_>::Ok(show(&rig.finish()))
    };
    assert_snapshot!(run(false)?);
    assert_eq!(run(true)?, "");
    Ok(())
}

#[test]
fn only_the_last_record_is_waited_for() {
    assert_snapshot!(twins("h100", Race, |rig, fixed| {
        let data = rig.device_memory(0)?;
        rig.gpu.usm_fill(rig.a, data, &[1], SIZE)?;
        let events = [rig.gpu.event_record(rig.a)?, rig.gpu.event_record(rig.b)?];
        rig.gpu.queue_wait(rig.b, if fixed { &events } else { &events[1..] })?;
        rig.gpu.usm_read(rig.b, data, &mut [0; SIZE])?;
        events.into_iter().try_for_each(|event| rig.gpu.event_release(event))
    }));
}

#[test]
fn every_pair_assumed_linked() -> Result<()> {
    let mut gpu = MockAdapter::on("4xislands");
    let devices = gpu.devices()?;
    assert!(!gpu.peer_info(devices[0], devices[2])?.access);
    assert_snapshot!(refusal(gpu.peer_enable(devices[0], devices[2]), Code::UnsupportedFeature));
    gpu.peer_enable(devices[0], devices[1])
}

#[test]
fn peer_access_enabled_twice() -> Result<()> {
    let mut gpu = MockAdapter::on("2xintel");
    let devices = gpu.devices()?;
    gpu.peer_enable(devices[0], devices[1])?;
    assert_snapshot!(refusal(gpu.peer_enable(devices[0], devices[1]), Code::InvalidOperation));
    gpu.peer_enable(devices[1], devices[0])
}

#[test]
fn too_many_peers() -> Result<()> {
    let mut gpu = MockAdapter::on("10xpcie");
    let devices = gpu.devices()?;
    devices[1..9].iter().try_for_each(|&peer| gpu.peer_enable(devices[0], peer))?;
    assert!(gpu.peer_info(devices[0], devices[9])?.access);
    assert_snapshot!(refusal(gpu.peer_enable(devices[0], devices[9]), Code::OutOfResources));
    gpu.peer_disable(devices[0], devices[1])?;
    gpu.peer_enable(devices[0], devices[9])
}

#[test]
fn registered_again() {
    assert_snapshot!(twins("h100", UndefinedUse, |rig, fixed| {
        let pages = rig.registered_pages(RegisterFlags::empty())?;
        if fixed {
            rig.gpu.unregister_host_memory(rig.context, pages.ptr())?;
        }
        rig.gpu.register_host_memory(rig.context, &pages, RegisterFlags::empty())
    }));
}

#[test]
fn read_only_pinning_unsupported() {
    let message = twins("2xpcie-no-peer", UndefinedUse, |rig, fixed| {
        let pages = HostPages::read_only(&[1; 64 << 10]).unwrap();
        refusal(rig.gpu.register_host_memory(rig.context, &pages, RegisterFlags::READ_ONLY), Code::UnsupportedFeature);
        let fallback = if fixed { HostPages::new(pages.size()).unwrap() } else { pages };
        rig.gpu.register_host_memory(rig.context, &fallback, RegisterFlags::empty())?;
        rig.gpu.unregister_host_memory(rig.context, fallback.ptr())
    });
    assert_snapshot!(message);
}

#[test]
fn memory_of_another_context() {
    assert_snapshot!(twins("2xintel", WrongContext, |rig, fixed| {
        let data = rig.device_memory(0)?;
        let context = rig.gpu.context_create(&rig.devices[usize::from(!fixed)..], ContextFlags::empty())?;
        let staging = rig.gpu.usm_host_alloc(context, SIZE, 0)?;
        let copied = rig.gpu.usm_copy(rig.a, data, staging, SIZE);
        rig.gpu.queue_finish(rig.a)?;
        rig.gpu.usm_free(context, staging)?;
        rig.gpu.context_release(context).and(copied)
    }));
}

#[test]
fn migration_with_no_link_honours_the_wait_list() -> Result<()> {
    let mut rig = Rig::on("2xpcie-no-peer");
    let (buffer, mut bytes) = (rig.buffer()?, [0; SIZE]);
    rig.gpu.buffer_write(rig.a, buffer, 0, &[7; SIZE])?;
    rig.order(rig.a, rig.b)?;
    rig.gpu.buffer_read(rig.b, buffer, 0, &mut bytes)?;
    assert_eq!((bytes, rig.gpu.statistics()?.staged_transfers), ([7; SIZE], 1));
    rig.assert_clean();
    Ok(())
}

//! The native calls behind the contract's main behaviours, so that an extra copy or context shows in a diff.

use drygpu_mock::MockAdapter;
use drygpu_spec::{Adapter, Arg, ContextFlags, HostPages, RegisterFlags, Result};
use insta::assert_snapshot;
use rstest::rstest;

use crate::rig::{Rig, SIZE};

/// The trace of `program` alone.
fn trace(machine: &str, program: impl Fn(&mut Rig) -> Result<()>) -> String {
    let mut rig = Rig::new(MockAdapter::on(machine).with_trace());
    let start = rig.gpu.trace().len();
    program(&mut rig).unwrap();
    let trace = rig.gpu.trace().split_off(start);
    rig.assert_clean();
    trace
}

#[rstest]
#[case("default_context", "2xintel")]
#[case("default_context_on_an_old_driver", "2xintel-old-driver")]
fn contexts(#[case] name: &str, #[case] machine: &str) -> Result<()> {
    let mut gpu = MockAdapter::on(machine).with_trace();
    let devices = gpu.devices()?;
    let (first, second, tile) = (devices[0], devices[1], gpu.sub_devices(devices[1])?[0]);
    for devices in [&[first, second][..], &[second, first, second], &[first], &[first, tile]] {
        let context = gpu.context_create(devices, ContextFlags::empty())?;
        gpu.context_release(context)?;
    }
    assert_snapshot!(name, gpu.trace());
    Ok(())
}

#[rstest]
#[case("peer_copy_direct", "2xintel")]
#[case("peer_copy_staged", "2xpcie-no-peer")]
fn peer_copy(#[case] name: &str, #[case] machine: &str) {
    let trace = trace(machine, |rig| {
        let (src, dst, mut bytes) = (rig.device_memory(0)?, rig.device_memory(1)?, [0; SIZE]);
        rig.gpu.usm_fill(rig.a, src, &[7], SIZE)?;
        rig.gpu.usm_copy(rig.a, dst, src, SIZE)?;
        rig.order(rig.a, rig.b)?;
        rig.gpu.usm_read(rig.b, dst, &mut bytes)?;
        assert_eq!(bytes, [7; SIZE]);
        Ok(())
    });
    assert_snapshot!(name, trace);
}

#[rstest]
#[case("migration_none", "2xpcie-no-peer")]
#[case("migration_migratable", "2xintel")]
#[case("migration_unified", "2xunified")]
fn migration(#[case] name: &str, #[case] machine: &str) {
    let trace = trace(machine, |rig| {
        let (buffer, mut bytes) = (rig.buffer()?, [0; 4]);
        rig.gpu.buffer_fill(rig.a, buffer, 0, &[1], SIZE)?;
        rig.order(rig.a, rig.b)?;
        rig.gpu.buffer_write(rig.b, buffer, 1, &[2, 2])?;
        rig.order(rig.b, rig.a)?;
        for queue in [rig.a, rig.a, rig.b] {
            rig.gpu.buffer_read(queue, buffer, 0, &mut bytes)?;
            assert_eq!(bytes, [1, 2, 2, 1]);
        }
        Ok(())
    });
    assert_snapshot!(name, trace);
}

#[test]
fn registration() {
    assert_snapshot!(trace("2xintel", |rig| {
        let (pages, device) = (HostPages::new(64 << 10).unwrap(), rig.device_memory(0)?);
        let ragged = pages.slice(0, 100).unwrap();
        rig.gpu.register_host_memory(rig.context, &ragged, RegisterFlags::empty()).unwrap_err();
        rig.gpu.register_host_memory(rig.context, &pages, RegisterFlags::empty())?;
        rig.gpu.kernel_launch(rig.a, "iota", 2, &[Arg::Ptr(pages.ptr()), Arg::U32(5)])?;
        rig.gpu.usm_copy(rig.a, device, pages.ptr(), 8)?;
        rig.gpu.queue_finish(rig.a)?;
        rig.gpu.unregister_host_memory(rig.context, pages.ptr())?;
        assert_eq!(pages.read(0, 8), [5, 0, 0, 0, 6, 0, 0, 0]);
        Ok(())
    }));
}

//! Injected failures, and sweeps over them.

use drygpu_mock::{Fault, MockAdapter, sweep};
use drygpu_spec::{Adapter, Arg, Code, ContextFlags, QueueFlags, RegisterFlags, Result};
use insta::assert_snapshot;

use crate::rig::{Rig, SIZE, panic_message, refusal};

fn rig(fault: &str) -> Rig {
    Rig::new(MockAdapter::on("2xintel").with_fault(fault.parse().unwrap()))
}

#[test]
fn only_the_nth_valid_call_fails_and_it_has_no_effect() -> Result<()> {
    let mut rig = rig("fail:usm_fill:2");
    let (data, mut byte) = (rig.device_memory(0)?, [0]);
    rig.gpu.usm_fill(rig.a, data, &[1], 1)?;
    refusal(rig.gpu.usm_fill(rig.a, data, &[1], 0), Code::InvalidSize);
    assert_snapshot!(refusal(rig.gpu.usm_fill(rig.a, data, &[2], 1), Code::OutOfResources));
    rig.gpu.usm_read(rig.a, data, &mut byte)?;
    assert_eq!(byte, [1]);
    rig.gpu.usm_fill(rig.a, data, &[3], 1)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn memory_runs_out_on_each_device_and_comes_back() -> Result<()> {
    let mut rig = rig("oom:1MiB");
    let all = rig.gpu.usm_device_alloc(rig.context, rig.devices[0], 1 << 20, 0)?;
    refusal(rig.device_memory(0), Code::OutOfDeviceMemory);
    let buffer = rig.buffer()?;
    refusal(rig.gpu.buffer_fill(rig.a, buffer, 0, &[1], SIZE), Code::OutOfDeviceMemory);
    rig.device_memory(1)?;
    rig.gpu.usm_free(rig.context, all)?;
    rig.gpu.buffer_fill(rig.a, buffer, 0, &[1], SIZE)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn a_lost_device_stays_lost_ends_waits_and_can_be_cleaned_up() -> Result<()> {
    let mut rig = rig("lose:0:kernel_launch:1");
    let (lost, alive) = (rig.device_memory(0)?, rig.device_memory(1)?);
    rig.gpu.usm_fill(rig.a, lost, &[1], SIZE)?;
    let event = rig.gpu.event_record(rig.a)?;
    let launched = rig.gpu.kernel_launch(rig.a, "add", 1, &[Arg::Ptr(lost), Arg::U32(1)]);
    assert_snapshot!(refusal(launched, Code::DeviceLost));
    refusal(rig.gpu.event_wait(&[event]), Code::DeviceLost);
    refusal(rig.gpu.queue_finish(rig.a), Code::DeviceLost);
    refusal(rig.device_memory(0), Code::DeviceLost);
    rig.gpu.usm_fill(rig.b, alive, &[1], SIZE)?;
    rig.gpu.queue_finish(rig.b)?;
    rig.gpu.event_release(event)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn an_old_driver_lacks_the_newer_features() -> Result<()> {
    for (mut rig, new) in [(Rig::on("2xintel"), true), (rig("old-driver"), false)] {
        assert_eq!(rig.gpu.platform()?.default_context, new);
        let code = rig.registered_pages(RegisterFlags::empty()).err().map(|error| error.code);
        assert_eq!(code, (!new).then_some(Code::UnsupportedFeature));
        rig.assert_clean();
    }
    Ok(())
}

#[test]
fn bad_faults_are_explained() {
    let unreadable = ["", "fail:usm_copy", "fail:usm_copy:0", "lose:first:*:1", "oom:lots", "old-driver:x"];
    let impossible = ["fail:usm_cpy:1", "fail:usm_copy:1:device_lots", "fail:usm_free:1", "lose:2:*:1"];
    let mut messages = unreadable.map(|text| text.parse::<Fault>().unwrap_err()).to_vec();
    messages.extend(impossible.map(|text| panic_message(|| drop(rig(text)))));
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_fault_that_never_happens_fails_the_test() {
    assert_snapshot!(panic_message(|| drop(MockAdapter::on("h100").with_fault(Fault::fail("usm_copy", 1)))));
}

fn upload(gpu: &mut MockAdapter, fixed: bool) -> Result<()> {
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices, ContextFlags::empty())?;
    let outcome = gpu.queue_create(context, devices[0], QueueFlags::empty()).and_then(|queue| {
        let outcome = gpu.usm_device_alloc(context, devices[0], SIZE, 0).and_then(|ptr| {
            let written = gpu.usm_write(queue, ptr, &[1; SIZE]);
            if written.is_err() && !fixed {
                return written;
            }
            written.and(gpu.queue_finish(queue)).and(gpu.usm_free(context, ptr))
        });
        outcome.and(gpu.queue_release(queue))
    });
    outcome.and(gpu.context_release(context))
}

#[test]
fn a_sweep_finds_the_one_error_path_that_leaks() {
    let run = |fixed| sweep(|| MockAdapter::on("h100"), |gpu| upload(gpu, fixed));
    run(true).assert_clean();
    let report = run(false);
    assert_snapshot!(panic_message(|| report.assert_clean()));

    let path = report.paths.iter().find(|path| !path.is_clean()).unwrap();
    let mut gpu = MockAdapter::on("h100").with_fault(path.fault.clone());
    upload(&mut gpu, false).unwrap_err();
    assert_eq!(gpu.finish(), path.findings);
}

#[test]
fn a_sweep_reports_panics_and_swallowed_errors() {
    let swallowing = sweep(|| MockAdapter::on("h100"), |gpu| Result::<_>::Ok(upload(gpu, true).is_ok()));
    assert!(swallowing.paths.iter().all(|path| path.recovered && path.is_clean()));
    let panicking = sweep(|| MockAdapter::on("h100"), |gpu| upload(gpu, true).inspect_err(|_| panic!("gave up")));
    assert!(panicking.paths.iter().all(|path| path.panic.as_deref() == Some("gave up") && !path.is_clean()));
}

#[test]
fn a_sweep_with_nothing_to_fail_is_refused() {
    let empty = std::panic::catch_unwind(|| sweep(|| MockAdapter::on("h100"), |gpu| gpu.devices()));
    assert_eq!(empty.unwrap_err().downcast_ref(), Some(&"the test makes no call that can fail"));
}

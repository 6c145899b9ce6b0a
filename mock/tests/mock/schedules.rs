//! When queued work runs, and how a run is repeated.

use std::collections::BTreeSet;

use drygpu_mock::{MockAdapter, Schedule};
use drygpu_spec::{Adapter, FindingKind, Result};

use crate::rig::{Rig, is_child, rerun};

/// Queues eight writes of one byte, and reads it after each without waiting.
fn peek(gpu: MockAdapter) -> Result<Vec<u8>> {
    let mut rig = Rig::new(gpu.allowing(FindingKind::Race));
    let (ptr, mut seen) = (rig.host_memory()?, vec![0; 8]);
    rig.gpu.host_write(ptr, &[0])?;
    for (value, byte) in (1..).zip(seen.chunks_mut(1)) {
        rig.gpu.usm_fill(rig.a, ptr, &[value], 1)?;
        rig.gpu.host_read(ptr, byte)?;
    }
    rig.assert_clean();
    Ok(seen)
}

fn peek_under(schedule: Schedule) -> Vec<u8> {
    peek(MockAdapter::on("h100").with_schedule(schedule)).unwrap()
}

#[test]
fn by_default_a_missing_wait_sees_stale_bytes() {
    assert_eq!(peek(MockAdapter::on("h100")).unwrap(), [0; 8]);
}

#[test]
fn eager_work_runs_at_once() {
    assert_eq!(peek_under(Schedule::Eager), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_seed_repeats_and_seeds_differ() {
    let runs = || (0..16).map(|seed| peek_under(Schedule::Seeded(seed))).collect::<Vec<_>>();
    assert_eq!(runs(), runs());
    assert!(BTreeSet::from_iter(runs()).len() > 8);
}

#[test]
fn a_polling_loop_sees_both_answers_and_counts_as_a_wait() -> Result<()> {
    let mut rig = Rig::on("h100");
    let (ptr, mut byte) = (rig.host_memory()?, [0]);
    rig.gpu.usm_fill(rig.a, ptr, &[1], 1)?;
    let event = rig.gpu.event_record(rig.a)?;
    assert_eq!([rig.gpu.event_complete(event)?, rig.gpu.event_complete(event)?], [false, true]);
    rig.gpu.host_read(ptr, &mut byte)?;
    assert_eq!(byte, [1]);
    rig.gpu.event_release(event)?;
    rig.assert_clean();
    Ok(())
}

#[test]
fn a_failure_prints_the_setting_that_repeats_it() {
    if is_child() {
        let schedule = Schedule::random();
        println!("saw {:?}", peek_under(schedule));
        drop(Rig::new(MockAdapter::on("h100").with_schedule(schedule)));
        return;
    }
    let run = |variables: &[(&str, &str)]| {
        let output = rerun("schedules::a_failure_prints_the_setting_that_repeats_it", variables);
        assert!(!output.status.success());
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let after = |text: &str, prefix| text.split_once(prefix).expect(text).1.lines().next().unwrap().to_owned();
    let first = run(&[]);
    let setting = after(&first, "DRYGPU_SCHEDULE=");
    let second = run(&[("DRYGPU_SCHEDULE", &setting)]);
    assert_eq!((after(&second, "saw "), after(&second, "DRYGPU_SCHEDULE=")), (after(&first, "saw "), setting));
    assert!(run(&[("DRYGPU_SCHEDULE", "soon")]).contains("DRYGPU_SCHEDULE: `soon` is not a schedule"));
}
